"""The processor time of a turn, as a ratio to an earlier commit's.

    python -m benchmarks.processor [--against COMMIT] [--rounds N]

`fablewire up` runs twice: from this checkout, and from the first release. On each, 100 players act
every 20 s in games that are 30 turns old, as in the latency benchmark. The two crowds take turns,
three times, and the server's time is counted until it is idle again. It needs Linux and git.
"""

import argparse
import subprocess
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.players import EVERY_SECONDS, crowd, seat_veterans, type_a_line
from benchmarks.stand_in import embedded_game, example_story, playing_with, processor_time, stand_in
from benchmarks.table import row
from tests.support.programs import ROOT

FIRST_RELEASE = "c57f5af"
PLAYERS, TARGET = 100, 0.6


def unpacked(commit: str, folder: str) -> Path:
    """The folder from which that commit's package is imported."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return Path(folder, ".dev")


async def measure(commit: str, rounds: int) -> None:
    async with AsyncExitStack() as stack:
        settings = playing_with(stack.enter_context(stand_in()), prefetch=0)
        earlier = unpacked(commit, stack.enter_context(TemporaryDirectory()))
        timers = []
        for source in (ROOT / ".dev", earlier):
            game, pid = await stack.enter_async_context(embedded_game(settings, source))
            players = await seat_veterans(stack, game, await game.upload(example_story()), PLAYERS)
            acts = [partial(type_a_line, each) for each in players]
            timers.append(partial(processor_time, pid, partial(crowd, acts, EVERY_SECONDS)))
        spent = [[1000 * await timer() / PLAYERS for timer in timers] for _ in range(rounds)]
    ours, theirs = map(median, zip(*spent, strict=True))
    figure = f"{ours / theirs:.2f} ({ours:.1f} ms to {theirs:.1f} ms)"
    row(f"Processor time of a turn, against {commit}", figure, str(TARGET), ours / theirs <= TARGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--against", default=FIRST_RELEASE, metavar="COMMIT")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each player")
    options = parser.parse_args()
    uvloop.run(measure(options.against, options.rounds))


if __name__ == "__main__":
    main()
