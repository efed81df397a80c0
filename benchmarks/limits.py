"""What one caller's costly input does to another player, and how cost grows with a world.

    python -m benchmarks.limits [--only WORD]

A bystander types one turn after another on `fablewire up`, against a stand-in model that takes
0.3 s over a turn, with no embedding model. The slowest of their turns while an input runs is
divided by the mean of five turns just before it. Every process has 2 GB of address space.
Growth is in the server's processor time, as the median of five requests, with no model.
"""

import argparse
import asyncio
import json
import os
import resource
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from statistics import mean, median

import uvloop

from benchmarks.players import typed
from benchmarks.polish import saga
from benchmarks.stand_in import embedded_game, playing_with, processor_time, stand_in
from benchmarks.table import row
from tests.support import stress
from tests.support.game import Game, Play, body

SLOWER_AT_MOST, GROWTH_AT_MOST = 3, 15
ADDRESS_SPACE = 2 * 10**9

Work = Callable[[], Awaitable[object]]


async def fetched(play: Play, path: str) -> bytes:
    """Not parsed, since the bystander shares this event loop."""
    response = await play.request("GET", path)
    assert response.status_code == 200, response.text
    return response.content


async def imported(game: Game, save: bytes) -> Play:
    return Play(game, body(await game.http.post("/v1/playthroughs/import", content=save))["id"])


async def begun(game: Game, story: dict | str, **fields: str) -> Play:
    play = await game.start(await game.upload(story), **fields)
    await play.settled()
    return play


async def inputs(game: Game) -> AsyncIterator[tuple[str, Work]]:
    """Each is made ready, untimed, just before it is yielded."""
    plain = await begun(game, stress.story())
    save = await plain.get("/export")

    async def played(content: bytes) -> None:
        assert (await (await imported(game, content)).say("I wait."))["status"] == "complete"

    for name, template in stress.TEMPLATES.items():
        story = stress.story(prompts={"lead_in": template})
        yield f"A template with {name}, uploaded", partial(begun, game, story)
        # With a space, so that it is not known for the one that has just overrun.
        save["playbooks"][0]["manner"]["prompts"] = {"lead_in": template + " "}
        yield f"A template with {name}, in a save", partial(played, stress.sealed(save))

    async def delete_in_mid_turn() -> None:
        leaver = await game.start((await plain.get())["story_id"], owner="leaver")
        await leaver.post("/turns", typed())
        body(await game.http.delete("/v1/playthroughs", params={"owner": "leaver"}))

    async def fork_and_act() -> None:
        forks = [await plain.fork(plain.turn) for _ in range(10)]
        await asyncio.gather(*(each.say("I wait.") for each in (plain, *forks)))

    async def avoid_many_words() -> None:
        story = stress.story(content={"avoid": "\n".join(stress.words(3000))})
        await (await begun(game, story)).say("I wait.")

    yield "Deleting an owner in mid-turn", delete_in_mid_turn
    yield "Eleven forks that act at once", fork_and_act
    yield "3,000 words to avoid", avoid_many_words
    yield "Polishing 5,000 beats", partial(game.upload, saga(5000, 40))

    smaller, larger = (json.dumps(stress.crowded_story(9000, added)) for added in (0, 300))
    crowded = await begun(game, smaller)
    story_id = (await crowded.get())["story_id"]
    yield "A turn among 9,000 entities", partial(crowded.say, "I wait.")
    await crowded.settled()
    yield (
        "Six reads at once of 9,000 entities",
        lambda: asyncio.gather(*(fetched(crowded, "/world") for _ in range(6))),
    )
    await game.upload(larger, replacing=story_id)
    yield "Upgrading 9,000 entities with 300 more", partial(crowded.post, "/upgrade")

    long = stress.sealed(stress.long_save(await plain.get("/export"), 13_000, 4_000))
    assert len(long) > 65 << 20

    async def in_and_out() -> None:
        play = await imported(game, long)
        await fetched(play, "/export")
        await fetched(play, "/tree")

    yield "Importing a save of 65 MiB, exporting it and reading its tree", in_and_out


async def timed_turn(play: Play) -> float:
    began = time.perf_counter()
    assert (await play.act(**typed()))["status"] == "complete"
    return time.perf_counter() - began


async def beside(bystander: Play, name: str, work: Work) -> None:
    usual = mean([await timed_turn(bystander) for _ in range(5)])
    running, times = asyncio.ensure_future(work()), []
    while not running.done():
        times.append(await timed_turn(bystander))
    await running
    slowest = max(times) / usual
    figure = f"{slowest:.1f} times, and the mean of {len(times)}, {mean(times) / usual:.1f}"
    row(name, figure, f"{SLOWER_AT_MOST} times", slowest <= SLOWER_AT_MOST)


async def fairness(only: str) -> None:
    with stand_in(first_token=0.2, tokens=20, rate=200) as model_url:
        settings = playing_with(model_url, embedding_model="none", prefetch=0)
        async with embedded_game(settings) as (game, _):
            bystander = (await begun(game, stress.story())).as_player()
            await timed_turn(bystander)
            async for name, work in inputs(game):
                if only in name:
                    await beside(bystander, name, work)


async def costs(entities: int) -> tuple[float, float]:
    async with embedded_game({"embedding_model": "none", "examples": False}) as (game, pid):
        first = await begun(game, stress.crowded_story(entities))
        plays = [await first.fork(first.turn) for _ in range(5)]
        reads = [await processor_time(pid, partial(fetched, each, "/world")) for each in plays]
        newer = stress.crowded_story(entities, added=entities // 30)
        await game.upload(newer, replacing=(await first.get())["story_id"])
        upgrades = [await processor_time(pid, partial(each.post, "/upgrade")) for each in plays]
    return median(reads), median(upgrades)


async def growth() -> None:
    few, many = await costs(1_000), await costs(10_000)
    for name, low, high in zip(("Reading the world", "Upgrading"), few, many, strict=True):
        figure = f"{high / low:.1f} times: {high * 1000:.0f} ms over {low * 1000:.0f} ms"
        met = high / low <= GROWTH_AT_MOST
        row(f"{name}, 10,000 entities over 1,000", figure, f"{GROWTH_AT_MOST} times", met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help='"growth", or a word of an input\'s name')
    only = parser.parse_args().only
    # Or else each thread would reserve address space for a heap of its own.
    os.environ["MALLOC_ARENA_MAX"] = "2"
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    if only in ("", "growth"):
        uvloop.run(growth())
    if only != "growth":
        uvloop.run(fairness(only))


if __name__ == "__main__":
    main()
