"""Times the language server on an ink story, against a whole `fablewire check`.

    python -m benchmarks.editing [STORY.ink] [--runs N]

The story is one file, and by default The Intercept from FABLEWIRE_CORPUS. pygls's client talks to
`fablewire lsp` over its pipes. A keystroke is timed from being sent until its first diagnostics
come back: one that opens a brace in the last knot, and one that leaves the story sound, which must
be compiled to its end. Each is typed while the proof of the text before it is running, and the
time until that proof's process has gone is taken too. Each figure is a median.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.ink import named_or_intercept
from benchmarks.polish import run
from benchmarks.state import CHECK, compiled
from benchmarks.table import row
from tests.support.editor import editing
from tests.support.programs import ROOT

MOST_SHARE = 1 / 5
INTO_THE_PROOF = 0.5


async def gone(pids: set[int], began: float) -> float:
    while any(Path(f"/proc/{pid}").exists() for pid in pids):
        await asyncio.sleep(0.002)
    return time.perf_counter() - began


async def typed(story: Path, folder: Path, runs: int) -> dict[str, list[float]]:
    text, path = story.read_text("utf-8-sig"), folder / story.name
    times = {name: [] for name in ("check", "mistake", "sound", "cancel", "proof")}
    async with editing(folder) as editor:
        editor.type(path, text)
        await editor.proved()
        for number in range(runs):
            times["check"].append((await asyncio.to_thread(run, story, folder, CHECK))[0])
            for name, key in (("mistake", "{"), ("sound", "")):
                begun = editor.proofs.count("begun")
                editor.type(path, f"{text}\n// {name} {number}\n")
                await editor.until(lambda begun=begun: editor.proofs.count("begun") > begun)
                await asyncio.sleep(INTO_THE_PROOF)
                workers, ended = editor.workers(), len(editor.proofs)
                began = time.perf_counter()
                editor.type(path, f"{text}\n{key}")
                cancelling = asyncio.create_task(gone(workers, began))
                found = await editor.answered(path)
                times[name].append(time.perf_counter() - began)
                if any(each.code == "FW701" for each in found) != bool(key):
                    sys.exit(f"The diagnostics after typing {key!r} were wrong: {found}")
                if not workers or editor.proofs[ended : ended + 1] != ["cancelled"]:
                    sys.exit("The proof was not cancelled, or was over before the keystroke.")
                times["cancel"].append(await cancelling)
                await editor.proved()
            times["proof"].append(time.perf_counter() - began)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("story", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    story = named_or_intercept(options.story)
    compiled(ROOT / ".dev")
    with tempfile.TemporaryDirectory() as folder:
        times = asyncio.run(typed(story, Path(folder).resolve(), options.runs))
    check, mistake, sound, cancel, proof = map(median, times.values())
    row(f"A whole check: {story.name}", f"{check:.2f} s")
    for what, seconds in (("a mistake", mistake), ("a sound edit", sound)):
        figure, met = f"{seconds:.2f} s, {seconds / check:.0%}", seconds <= MOST_SHARE * check
        row(f"First diagnostics after {what}", figure, f"{MOST_SHARE:.0%} of a check", met)
    row("The proof in hand is killed after", f"{cancel * 1000:.0f} ms")
    row("The new proof's diagnostics come after", f"{proof:.2f} s")


if __name__ == "__main__":
    main()
