"""How much memory the embedded process holds.

    python -m benchmarks.footprint [--turns 20000] [--streams 2000]

Memory is the resident set of `fablewire up`, with its embedding model loaded. The turns are free
text from 20 players, told in 20 words by a stand-in model with no delay, with extraction and
indexing on. A player starts afresh every 50 turns, and the old playthrough is kept.
"""

import argparse
import asyncio
import random
import resource
import subprocess
from itertools import count

from benchmarks.stand_in import embedded_game, example_story, playing_with, stand_in
from benchmarks.table import row
from tests.support.game import Game

PLAYERS, TURNS_A_PLAYTHROUGH = 20, 50
THINGS = ("a tune", "a psalm", "the timetable", "my own name", "a nursery rhyme", "the rules")


def megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


async def idle_streams(game: Game, pid: int, story_id: str, streams: int) -> None:
    """Each stream is of a playthrough of its own."""
    first, writers = await game.start(story_id), []
    assert not (await first.get("/recall", q="clock"))["keywords_only"]
    for _ in range(streams):
        play = await first.fork(first.turn)
        reader, writer = await asyncio.open_connection(*game.url.removeprefix("http://").split(":"))
        head = f"GET /v1/playthroughs/{play.id}/events?token={play.token} HTTP/1.1\r\n"
        writer.write(f"{head}Host: localhost\r\nAccept: text/event-stream\r\n\r\n".encode())
        assert b"200 OK" in await reader.readuntil(b"\r\n\r\n")
        writers.append(writer)
    held = megabytes(pid)
    row(f"Memory with {streams:,} idle event streams", f"{held:.0f} MB", "600 MB", held < 600)
    for writer in writers:
        writer.close()


async def long_run(game: Game, pid: int, story_id: str, turns: int) -> None:
    numbers, readings = count(1), []

    async def keep_playing() -> None:
        while True:
            play = await game.start(story_id)
            for _ in range(TURNS_A_PLAYTHROUGH):
                if (number := next(numbers)) > turns:
                    return
                turn = await play.say(f"I hum {random.choice(THINGS)}, for the {number}th time.")
                assert turn["status"] == "complete", turn
                if number % (turns // 8) == 0:
                    readings.append(megabytes(pid))

    await asyncio.gather(*(keep_playing() for _ in range(PLAYERS)))
    growth = readings[-1] / readings[3] - 1
    series = ", ".join(f"{reading:.0f}" for reading in readings)
    what = f"Memory after each eighth of {turns:,} turns"
    row(what, f"{series} MB", "flat: within 5% over the second half", growth <= 0.05)


async def measure(turns: int, streams: int) -> None:
    with stand_in(first_token=0, tokens=20, rate=1e6) as model_url:
        for part, size in ((idle_streams, streams), (long_run, turns)):
            async with embedded_game(playing_with(model_url, prefetch=0)) as (game, pid):
                await part(game, pid, await game.upload(example_story()), size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--turns", type=int, default=20_000)
    parser.add_argument("--streams", type=int, default=2_000)
    options = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 10_000), most))
    asyncio.run(measure(options.turns, options.streams))


if __name__ == "__main__":
    main()
