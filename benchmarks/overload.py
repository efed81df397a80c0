"""What happens to players when there are more of them than the machine can carry.

    python -m benchmarks.overload [--wiring embedded distributed] [--players N]

500 players each try to act every 20 s for 40 s, as in the latency benchmark, and ask again when a
503 tells them to. The first word is timed from the request that was accepted.
"""

import argparse
from contextlib import AsyncExitStack
from functools import partial
from statistics import quantiles

import uvloop

from benchmarks.players import crowd, seat_many, turn, typed
from benchmarks.stand_in import WIRINGS, example_story, playing_with, stand_in, wiring
from benchmarks.table import row


async def measure(name: str, count: int) -> None:
    with stand_in() as model_url, wiring(name) as deploy:
        async with deploy(playing_with(model_url, prefetch=0)) as game, AsyncExitStack() as stack:
            players = await seat_many(stack, game, await game.upload(example_story()), count)
            acts = [partial(lambda player: turn(player, typed()), each) for each in players]
            timings = await crowd(acts, seconds=40)
    what = f"{name.title()}, {count} players"
    refused, restarted = sum(t.refusals > 0 for t in timings), sum(t.restarts for t in timings)
    wait = quantiles([t.first_word - t.accepted for t in timings], n=20)[-1]
    row(f"{what}: turns refused at first", f"{refused:,} of {len(timings):,}")
    row(f"{what}: first word once accepted, 95th percentile", f"{wait:.1f} s")
    row(f"{what}: attempts restarted", f"{restarted:,}", "0", restarted == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wiring", choices=WIRINGS, nargs="+", default=WIRINGS)
    parser.add_argument("--players", type=int, default=500)
    options = parser.parse_args()
    for name in options.wiring:
        uvloop.run(measure(name, options.players))


if __name__ == "__main__":
    main()
