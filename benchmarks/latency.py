"""What a player waits for, as a ratio to calling the same model directly under the same load.

    python -m benchmarks.latency [--wiring embedded distributed] [--rounds N] [--seconds S]

The stand-in model runs in its own process: a first token after 300 ms, then 100 tokens at 50 a
second. A turn is timed from its POST to events at an SSE client that is already listening, with a
token. "First word" is the first of the model's words, never the lead-in. Extraction and indexing
are on. For one player, turns and direct calls alternate, a random pause apart. The players of a
crowd each act every 20 s, with prefetch off, and so do as many direct callers.
"""

import argparse
import asyncio
import json
import random
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from statistics import median, quantiles

import aiohttp
import uvloop

from benchmarks.stand_in import example_story, playing_with, stand_in, wiring
from benchmarks.table import row
from tests.support.game import Game, Play, eventually

WIRINGS = ("embedded", "distributed")
PLAYERS, EVERY_SECONDS = 200, 20
TARGETS = {
    "lead-in, median, against the direct first word": (0.05, 0.10),
    "first word, one player, median": (1.08, 1.15),
    "whole turn, one player, median": (1.03, 1.05),
    "prepared click, complete, against the direct first word": (0.10, 0.15),
    f"first word, {PLAYERS // 2} players, 95th percentile": (None, None),
    f"first word, {PLAYERS} players, 95th percentile": (1.5, 1.5),
    "first word of a turn that invents (two calls), median": (None, None),
}
ACTIONS = ("I hum a tune.", "I ask about the weather.", "I count my change.", "I stamp my feet.")


@dataclass
class Timing:
    lead_in: float = 0
    first_word: float = 0
    whole: float = 0


async def _data(response: aiohttp.ClientResponse) -> AsyncIterator[dict]:
    assert response.status == 200
    async for line in response.content:
        if line.startswith(b"data: {"):
            yield json.loads(line[5:])


async def direct_call(model: aiohttp.ClientSession) -> Timing:
    asked = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "Go on."}]}
    timing, began = Timing(), time.perf_counter()
    async with model.post("chat/completions", json=asked) as response:
        async for chunk in _data(response):
            if chunk["choices"][0]["delta"].get("content"):
                timing.first_word = timing.first_word or time.perf_counter() - began
    timing.whole = time.perf_counter() - began
    return timing


@dataclass
class Player:
    """Its requests are the timed ones, so it has the lightest client, as a direct caller does."""

    http: aiohttp.ClientSession
    events: AsyncIterator[dict]
    turn: dict | None = None

    async def post(self, action: dict) -> None:
        """Like any client, it asks again when an overloaded server tells it to."""
        once = {"Idempotency-Key": secrets.token_hex(16)}
        for _ in range(20):
            async with self.http.post("turns", json=action, headers=once) as response:
                said = await response.text()
            if response.status != 503:
                break
            await asyncio.sleep(float(response.headers["Retry-After"]))
        assert response.status == 202, said


async def turn(play: Player, action: dict) -> Timing:
    timing, began = Timing(), time.perf_counter()
    posting = asyncio.create_task(play.post(action))
    async for event in play.events:
        now = time.perf_counter() - began
        assert event["type"] not in ("turn.failed", "resync"), event
        if event["type"] == "turn.restarted":
            # An overloaded machine lets a lease lapse, and the player's wait goes on.
            timing.first_word = 0
        elif event["type"] == "turn.chunk" and event["data"]["pending"]:
            timing.lead_in = now
        elif event["type"] == "turn.chunk":
            timing.first_word = timing.first_word or now
        elif event["type"] == "turn.completed":
            timing.whole, play.turn = now, event["data"]
            break
    await posting
    return timing


def typed(text: str | None = None) -> dict:
    # Never the same words twice, or their embedding would come from a cache.
    fresh = f"{random.choice(ACTIONS)} It is the {random.randrange(10**6)}th time."
    return {"kind": "text", "text": text or fresh}


async def seat(stack: AsyncExitStack, game: Game, story_id: str) -> tuple[Play, Player]:
    """A playthrough as its author, and as its player, who is listening."""
    author = await game.start(story_id)
    await author.settled()
    # This waits for the embedding model, so that every timed turn has to embed its query.
    assert not (await author.get("/recall", q="clock"))["keywords_only"]
    address = f"{game.url}/v1/playthroughs/{author.id}/"
    http = await stack.enter_async_context(_client(address, Authorization=f"Bearer {author.token}"))
    headers = {
        "Accept": "text/event-stream",
        "Last-Event-ID": (await author.get())["last_event_id"],
    }
    listening = await stack.enter_async_context(http.get("events", headers=headers))
    return author, Player(http, _data(listening))


def _client(address: str, **headers: str) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=60)
    timeout = aiohttp.ClientTimeout(sock_read=300)
    return aiohttp.ClientSession(address, connector=connector, headers=headers, timeout=timeout)


async def one_player(
    game: Game, model: aiohttp.ClientSession, rounds: int
) -> dict[str, list[Timing]]:
    timings: dict[str, list[Timing]] = {"direct": [], "turn": [], "click": [], "invention": []}
    async with AsyncExitStack() as stack:
        author, player = await seat(stack, game, await game.upload(example_story()))
        for _ in range(rounds):
            timings["direct"].append(await direct_call(model))
            # Or every turn would come just as a prepared reply, which takes as long, was ending.
            await asyncio.sleep(random.uniform(0, 2))
            timings["turn"].append(await turn(player, typed()))
            await author.settled()

        open_world = await game.upload(example_story(with_plot=False))
        author, player = await seat(stack, game, open_world)
        await turn(player, typed())
        for _ in range(rounds):
            await eventually(partial(_is_prepared, author, player.turn))
            click = {"kind": "click", "clickable_id": player.turn["clickables"][0]["id"]}
            timings["click"].append(await turn(player, click))
            assert player.turn["prepared"]

        for thing in ("kettle", "bollard", "umbrella"):
            await author.edit({"create": thing, "kind": "object"}, {"give": thing, "to": "tolley"})
            while (await anext(player.events))["type"] != "turn.completed":
                pass
            timings["invention"].append(await turn(player, typed(f"look at the {thing}")))
            assert player.turn["usage"]["calls"] == 2, player.turn["usage"]
    return timings


async def _is_prepared(author: Play, head: dict) -> bool:
    await asyncio.sleep(0.2)
    spent = (await author.get(f"/turns/{head['id']}/prompt"))["usage"]
    # A prepared turn's own telling was billed to its parent, so this is the next layer's.
    return await asyncio.sleep(0.2, "prepared_reply" in spent)


async def crowd(acts: list[Callable[[], Awaitable[Timing]]], seconds: float) -> float:
    """Each player acts every 20 s from a random start. Returns the 95th percentile first word."""
    began, chance = time.perf_counter(), random.Random(1)

    async def keep_acting(act: Callable[[], Awaitable[Timing]], due: float) -> list[float]:
        waits = []
        while due < seconds:
            await asyncio.sleep(began + due - time.perf_counter())
            waits.append((await act()).first_word)
            due += EVERY_SECONDS
        return waits

    players = (keep_acting(act, chance.uniform(0, EVERY_SECONDS)) for act in acts)
    return quantiles([wait for waits in await asyncio.gather(*players) for wait in waits], n=20)[-1]


async def many_players(
    game: Game, model: aiohttp.ClientSession, seconds: float
) -> list[tuple[float, float]]:
    story_id, acts = await game.upload(example_story()), []
    async with AsyncExitStack() as stack:
        while len(acts) < PLAYERS:
            for _, player in await asyncio.gather(
                *(seat(stack, game, story_id) for _ in range(50))
            ):
                acts.append(lambda player=player: turn(player, typed()))
        pairs = []
        for players in (PLAYERS // 2, PLAYERS):
            direct = await crowd([partial(direct_call, model)] * players, seconds)
            pairs.append((await crowd(acts[:players], seconds), direct))
        return pairs


async def measure(name: str, rounds: int, seconds: float) -> None:
    with stand_in() as model_url, wiring(name) as deploy:
        async with _client(f"{model_url}/") as model:
            async with deploy(playing_with(model_url)) as game:
                alone = await one_player(game, model, rounds)
            async with deploy(playing_with(model_url, prefetch=0)) as game:
                crowded = await many_players(game, model, seconds)

    def middle(kind: str, moment: str) -> float:
        return median(getattr(timing, moment) for timing in alone[kind])

    direct = middle("direct", "first_word")
    pairs = [
        (middle("turn", "lead_in"), direct),
        (middle("turn", "first_word"), direct),
        (middle("turn", "whole"), middle("direct", "whole")),
        (middle("click", "whole"), direct),
        *crowded,
        (middle("invention", "first_word"), direct),
    ]
    for (what, targets), (ours, theirs) in zip(TARGETS.items(), pairs, strict=True):
        ratio, target = ours / theirs, targets[WIRINGS.index(name)]
        figure = f"{ratio:.3f} ({ours * 1000:,.0f} ms to {theirs * 1000:,.0f} ms)"
        row(f"{name.title()}: {what}", figure, str(target or ""), target and ratio <= target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wiring", choices=WIRINGS, nargs="+", default=WIRINGS)
    parser.add_argument("--rounds", type=int, default=11, help="turns of each kind, for one player")
    parser.add_argument("--seconds", type=float, default=40, help="of play by the crowd")
    options = parser.parse_args()
    for name in options.wiring:
        uvloop.run(measure(name, options.rounds, options.seconds))


if __name__ == "__main__":
    main()
