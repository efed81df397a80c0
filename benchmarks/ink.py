"""Times `fablewire check` on an ink story, against a plain story and against random play.

    python -m benchmarks.ink [STORY.ink] [--plain FILE] [--runs N]

The story is one file, and by default The Intercept from FABLEWIRE_CORPUS. The plain story has 2,000
beats and 12 dilemmas. Ten copies are made by giving each its own names, with every ending leading
to the next copy. Each time is the least of three by the clock. inkjs then plays at random for as
long as `check` took, its own start and compiling aside. Readable text is each run of words on a
line that has no FW520.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.polish import run, saga
from benchmarks.state import CHECK, compiled, in_turn, written
from benchmarks.table import row
from fablewire.polish.compiler import compile_story
from fablewire.shared.api.gathering import gathered
from tests.support.node import FOLDER
from tests.support.programs import ROOT

MOST_TIMES, MOST_MEGABYTES, COPIES, MOST_TIMES_FOR_COPIES = 3, 300, 10, 15
DECLARED = re.compile(r"^\s*(?:VAR|CONST|LIST|==+\s*(?:function\b)?)\s*(\w+)", re.MULTILINE)


def in_a_row(text: str, copies: int) -> str:
    names = re.compile(rf"\b(?:{'|'.join(DECLARED.findall(text))})\b")
    parts = ["-> copy0"]
    for n in range(copies):
        own = names.sub(rf"\g<0>_{n}", text)
        onward = f"-> copy{n + 1}" if n + 1 < copies else "-> END"
        parts += f"=== copy{n}", re.sub(r"->\s*END\b", onward, own)
    return "\n".join(parts)


def share_read_at_random(story: Path, seconds: float) -> str:
    warnings = compile_story(gathered(story).to_bytes()).warnings
    runs = (range(each.line, each.end_line + 1) for each in warnings if each.code == "FW520")
    dead = {line for lines in runs for line in lines}
    given = json.dumps({"text": story.read_text("utf-8"), "seconds": seconds})
    command = ["node", FOLDER / "read-at-random.js"]
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    played = json.loads(done.stdout)
    readable = [each["isMet"] for each in played["pieces"] if each["line"] not in dead]
    met = sum(readable)
    return f"{met / len(readable):.0%} ({met:,} of {len(readable):,}, in {played['games']} games)"


def named_or_intercept(story: Path | None) -> Path:
    corpus = os.environ.get("FABLEWIRE_CORPUS")
    if not (story or corpus):
        sys.exit("Name an ink story, or set FABLEWIRE_CORPUS.")
    return (story or Path(corpus, "ink/the-intercept/TheIntercept.ink")).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("story", nargs="?", type=Path)
    parser.add_argument("--plain", type=Path, metavar="FILE", help="a story with no state")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    story = named_or_intercept(options.story)
    compiled(ROOT / ".dev")
    with tempfile.TemporaryDirectory() as folder:
        plain = (options.plain or written(folder, "2000-beats.yaml", saga(2000, 12))).resolve()
        many = written(folder, "copies.ink", in_a_row(story.read_text("utf-8-sig"), COPIES))
        checks = [partial(run, each, folder, CHECK) for each in (plain, story, many)]
        (unit, _), (one, megabytes), (ten, peak) = in_turn(checks, options.runs)
    row(f"Check: {plain.name}", f"{unit:.2f} s")
    met = one <= MOST_TIMES * unit and megabytes <= MOST_MEGABYTES
    figure = f"{one:.2f} s, {one / unit:.1f} times, {megabytes:.0f} MB"
    row(f"Check: {story.name}", figure, f"{MOST_TIMES} times, {MOST_MEGABYTES} MB", met)
    figure, met = (
        f"{ten:.2f} s, {ten / one:.1f} times, {peak:.0f} MB",
        ten <= MOST_TIMES_FOR_COPIES * one,
    )
    row(f"Check: {COPIES} copies in a row", figure, f"{MOST_TIMES_FOR_COPIES} times", met)
    row("Readable text that random play meets in as long", share_read_at_random(story, one))


if __name__ == "__main__":
    main()
