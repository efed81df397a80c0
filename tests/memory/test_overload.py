import asyncio
import threading
from contextlib import asynccontextmanager

import pytest

from fablewire.shared.api.turns import Action
from fablewire.shared.messages.narration import PreviewTurn, Wanted
from tests.support.game import FERRY, body, refused
from tests.support.model import until

LIMIT = 0.05
HUM = {"kind": "text", "text": "I hum."}


@asynccontextmanager
async def backlog(database, writes):
    """So many writes are in hand, and the latest to begin had waited for longer than the limit."""
    first, rest, begun = threading.Event(), threading.Event(), []

    def hold(_connection):
        begun.append(True)
        rest.wait(30)

    ahead = [database.write(lambda _: first.wait(30)) for _ in range(8)]
    queue = asyncio.gather(*ahead, *(database.write(hold) for _ in range(writes)))
    try:
        await asyncio.sleep(2 * LIMIT)
        first.set()
        await until(lambda: begun)
        yield
    finally:
        rest.set()
        await queue


async def test_new_turns_are_refused_while_memory_is_behind(launch, database_url):
    game = await launch(database_url=database_url, backlog_seconds=LIMIT)
    story_id = await game.upload(FERRY)
    play, once = await game.start(story_id), {"Idempotency-Key": "hum"}
    async with backlog(game.wires.database, 50):
        for response in (
            await play.request("POST", "/turns", HUM, once),
            await play.request("POST", "/retry"),
            await game.http.post("/v1/playthroughs", json={"story_id": story_id}),
        ):
            refused(response, 503, "overloaded")
            assert int(response.headers["retry-after"]) >= 1
        assert len(await play.transcript()) == 1

    assert body(await play.request("POST", "/turns", HUM, once, wait=True))["number"] == 2


@pytest.mark.parametrize(("limit", "writes"), [(0, 50), (600, 50), (LIMIT, 5)])
async def test_a_turn_waits_if_the_backlog_is_allowed_or_small(launch, limit, writes):
    game = await launch(backlog_seconds=limit)
    play = await game.start(await game.upload(FERRY))
    async with backlog(game.wires.database, writes):
        acting = asyncio.create_task(play.act(**HUM))
        assert not (await asyncio.wait([acting], timeout=0.3))[0]
    assert (await acting)["status"] == "complete"


async def test_no_reply_is_prepared_while_memory_is_behind(launch):
    game = await launch(backlog_seconds=LIMIT)
    play = await game.start(await game.upload(FERRY))
    action = Action(kind="choice", choice_id=play.turn["choices"][0]["id"])
    preview = PreviewTurn(
        playthrough_id=play.id, parent_id=play.turn["id"], action=action, wanted=Wanted()
    )
    async with backlog(game.wires.database, 50):
        assert await game.wires.bus.ask(preview) is None
    assert await game.wires.bus.ask(preview)
