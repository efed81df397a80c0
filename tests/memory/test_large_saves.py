"""Whatever is exported can be imported, and no save costs more than its size."""

import pytest

from fablewire.memory import _transfers
from fablewire.memory.rules import _save_pieces
from fablewire.memory.store import attachments
from tests.memory.test_saves import imported
from tests.support import errands, stress
from tests.support.game import body, refused


@pytest.fixture
async def play(game):
    play = await game.start(await game.upload(stress.story()))
    await play.settled()
    return play


async def test_a_save_of_65_mib_goes_out_and_comes_back(play):
    save = stress.long_save(await play.get("/export"), 70, 1_000_000)
    long = await imported(play.game, stress.sealed(save))
    exported = (await long.request("GET", "/export")).content
    assert len(exported) > 65 << 20
    copy = await imported(play.game, exported)
    assert (copy.turn["number"], copy.turn["dialogue_chunks"]) == (70, long.turn["dialogue_chunks"])


async def test_a_save_that_could_not_be_imported_is_not_exported(play, monkeypatch):
    size = len((await play.request("GET", "/export")).content)
    monkeypatch.setattr(_save_pieces, "SAVE_BYTES", size)
    body(await play.request("GET", "/export"))
    monkeypatch.setattr(_save_pieces, "SAVE_BYTES", size - 1)
    assert "could not be imported" in refused(
        await play.request("GET", "/export"), 413, "too_large"
    )


async def test_a_save_cannot_ask_for_a_copy_of_the_world_at_every_turn(play, monkeypatch):
    save, kept, add = await play.get("/export"), [], attachments.add_snapshot
    save["turns"][0]["standing"]["since_snapshot"] = 0
    monkeypatch.setattr(attachments, "add_snapshot", lambda *given: kept.append(add(*given)))
    copy = await imported(play.game, stress.sealed(stress.long_save(save, 50, 20)))
    assert len(kept) == 3
    assert (await copy.choose("Pay"))["ending"]


async def test_a_save_that_kills_its_workers_is_given_up(play, monkeypatch):
    save = (await play.request("GET", "/export")).content
    monkeypatch.setattr(_transfers, "_SMALL_BYTES", 0)
    monkeypatch.setattr(_save_pieces, "checked", errands.die)
    response = await play.game.http.post("/v1/playthroughs/import", content=save)
    assert "killed 2 worker processes" in refused(response, 413, "too_large")
