"""Recall in the whole product."""

import pytest

from tests.recall.tale import MODEL, SCENES
from tests.support.game import FERRY, body
from tests.support.scoring.recall import TARGET, question_scores


@pytest.fixture
async def game(launch, database_url, model_files):
    return await launch(database_url=database_url, embedding_model=MODEL)


async def best(play, query, **options):
    return (await play.get("/recall", q=query, **options))["results"][0]


async def test_an_imported_save_is_recalled_by_meaning_after_its_original_is_deleted(game):
    play = await game.start(await game.upload(FERRY))
    told = [await play.scene(scene) for scene in SCENES]
    assert (await best(play, "fire"))["turn_id"] == told[1]["id"]
    save = await play.get("/export")
    body(await play.request("DELETE"), 200, 204)

    play.id = body(await game.http.post("/v1/playthroughs/import", json=save), 200, 201)["id"]
    found = await best(play, "fire")
    assert found["text"] == SCENES[1]
    assert found["turn_id"] in {turn["id"] for turn in await play.transcript()}


async def test_a_fork_keeps_what_it_shared_with_a_deleted_playthrough_and_no_more(game):
    play = await game.start(await game.upload(FERRY))
    fork = await play.fork(await play.scene(SCENES[0]))
    await play.scene(SCENES[1])
    assert (await best(play, "fire"))["text"] == SCENES[1]
    body(await play.request("DELETE"), 200, 204)

    assert (await best(fork, "bird"))["text"] == SCENES[0]
    everything = (await fork.get("/recall", q="flames bridge", k=100))["results"]
    assert SCENES[1] not in [each["text"] for each in everything]


async def test_a_long_conversation_is_recalled(launch, corpus, model_files):
    shortest = min((corpus / "recall").glob("*.json"), key=lambda path: path.stat().st_size)
    scores = await question_scores(await launch(embedding_model=MODEL), shortest, with_cast=False)
    assert sum(scores) / len(scores) >= TARGET
