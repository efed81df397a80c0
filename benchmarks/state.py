"""Times `fablewire check` on stories with state, against one without, in the same run.

    python -m benchmarks.state [--plain FILE] [--sound FILE...] [--dead-end FILE...]

The plain story has 2,000 beats and 12 dilemmas. Each design of tests/support/designs.py is checked
once as it is, and once with its way out shut. Then this checkout is timed against an earlier
commit, both compiled to bytecode, by the least of three runs taken in turn: on the plain story, on
a sound one of 40 chapters, and on one of 20 with a narrow dead end. Times are by the clock. Last,
seeded random games look for that dead end, each by a player who takes what they have tried least.
"""

import argparse
import compileall
import json
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.polish import POLISH, run, saga
from benchmarks.table import row
from fablewire.polish.proving.random_play import wander
from fablewire.shared.plot.game import Game
from tests.support.designs import DESIGNS
from tests.support.programs import ROOT
from tests.support.voyage import unchecked, voyage

EARLIER = "4b2e263"
MOST_TIMES, MOST_MEGABYTES = 5, 400
CHECK, DEAD_END = ("check",), "FW501"

Cost = tuple[float, float]
"""Seconds and megabytes."""
Case = tuple[Path, str | None]
"""A story, and the refusal that it must get."""


def written(folder: str, name: str, story: object) -> Path:
    path = Path(folder, name)
    path.write_text(story if isinstance(story, str) else json.dumps(story))
    return path


def designs(folder: str) -> list[Case]:
    return [
        (written(folder, f"{name}{ending}.json", design(size, shut=bool(refusal))), refusal)
        for design, size in DESIGNS.items()
        for name in [f"{design.__name__.replace('_', '-')}-{size}"]
        for ending, refusal in (("", None), ("-shut", DEAD_END))
    ]


def compiled(source: Path) -> Path:
    """A source with no bytecode would be compiled in every run, if none may be written."""
    for package in (source / "fablewire").iterdir():
        if package.is_dir():
            compileall.compile_dir(package, quiet=1)
    return source


def in_turn(commands: Sequence[Callable[[], Cost]], runs: int) -> list[Cost]:
    """The least time that each takes, and the most memory."""
    rounds = [[command() for command in commands] for _ in range(runs)]
    return [
        (min(seconds for seconds, _ in costs), max(megabytes for _, megabytes in costs))
        for costs in zip(*rounds, strict=True)
    ]


def against_plain(plain: Path, cases: Sequence[Case], folder: str, runs: int) -> None:
    checks = [partial(run, story, folder, CHECK, code) for story, code in [(plain, None), *cases]]
    (unit, megabytes), *costs = in_turn(checks, runs)
    row(f"Check: {plain.name}", f"{unit:.2f} s, {megabytes:.0f} MB")
    for (story, _), (seconds, megabytes) in zip(cases, costs, strict=True):
        figure = f"{seconds:.2f} s, {seconds / unit:.1f} times, {megabytes:.0f} MB"
        met = seconds <= MOST_TIMES * unit and megabytes <= MOST_MEGABYTES
        row(f"Check: {story.name}", figure, f"{MOST_TIMES} times, {MOST_MEGABYTES} MB", met)


def against_commit(commit: str, plain: Path, folder: str, runs: int) -> None:
    # It loads a server, and a child's peak memory starts at its parent's, so this comes last.
    from benchmarks.stand_in import source_of

    with source_of(commit) as earlier:
        sources = ROOT / ".dev", compiled(earlier)
        for verb, story, refusal in (
            (POLISH, plain, None),
            (CHECK, plain, None),
            (CHECK, written(folder, "40-chapters.json", voyage(40)), None),
            (CHECK, written(folder, "20-chapters-trapped.json", voyage(20, trap=True)), DEAD_END),
        ):
            commands = [partial(run, story, folder, verb, refusal, source) for source in sources]
            (ours, _), (theirs, _) = in_turn(commands, runs)
            measure = f"{verb[0].title()}: {story.name}, against {commit}"
            figure = f"{ours / theirs:.2f} ({ours:.2f} s to {theirs:.2f} s)"
            row(measure, figure, "1", ours <= theirs)


def play_at_random(games: int) -> None:
    start, chance = Game.new(unchecked(voyage(20, trap=True))), Random(0)
    lasts = (deque(wander(start, chance), 1)[0].outcome.game for _ in range(games))
    stuck = sum(not (game.ending or game.choices()) for game in lasts)
    row("Random games that find the dead end in 20 chapters", f"{stuck} of {games:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--plain", type=Path, metavar="FILE", help="a story with no state")
    files = {"type": Path, "nargs": "+", "default": [], "metavar": "FILE"}
    parser.add_argument("--sound", **files, help="in place of the designs; each must pass")
    parser.add_argument("--dead-end", **files, help=f"likewise; each must get {DEAD_END}")
    parser.add_argument("--against", default=EARLIER, metavar="COMMIT")
    parser.add_argument("--runs", type=int, default=1, help="of each design; the least counts")
    parser.add_argument("--rounds", type=int, default=3, help="against the commit; likewise")
    parser.add_argument("--games", type=int, default=200)
    options = parser.parse_args()
    named = [(story.resolve(), None) for story in options.sound]
    named += [(story.resolve(), DEAD_END) for story in options.dead_end]
    compiled(ROOT / ".dev")
    with tempfile.TemporaryDirectory() as folder:
        plain = (options.plain or written(folder, "2000-beats.yaml", saga(2000, 12))).resolve()
        if options.runs:
            against_plain(plain, named or designs(folder), folder, options.runs)
        if options.rounds:
            against_commit(options.against, plain, folder, options.rounds)
    if options.games:
        play_at_random(options.games)


if __name__ == "__main__":
    main()
