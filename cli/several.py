"""Running a command on each of several stories, and showing how long work is going."""

import gc
import json
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final, NamedTuple

from fablewire.cli.console import counted, fail, find_story, note, printable, say

_UNSEEN_SECONDS: Final = 0.5
"""Work that is done in this time shows no progress, and never imports rich."""


class Outcome(NamedTuple):
    passed: bool
    report: dict[str, object] | None = None
    """What `--json` prints."""


def each_story(names: Sequence[str], run: Callable[[Path, str], Outcome], *, as_json: bool) -> None:
    """`run` is given a story and what to call it in its progress. One that fails stops no other."""
    if len(names) == 1:
        outcome = run(find_story(names[0]), names[0])
        if as_json:
            say(json.dumps(outcome.report, indent=2))
        if not outcome.passed:
            raise SystemExit(1)
        return
    outcomes, names = dict[str, Outcome](), _whole_stories(names)
    for number, name in enumerate(names, 1):
        if not as_json:
            say(f"{name}:")
        outcomes[name] = Outcome(passed=False)
        # Whatever ends the command for one story has said why.
        with suppress(SystemExit):
            outcomes[name] = run(find_story(name), f"{name} ({number} of {len(names)})")
        if not as_json:
            say("")
        # A proof's graph has cycles, which compiling kept from the collector.
        gc.unfreeze()
        gc.collect()
    failed = [name for name, each in outcomes.items() if not each.passed]
    if as_json:
        reports = [{"story": k, **(x.report or {"ok": False})} for k, x in outcomes.items()]
        say(json.dumps({"ok": not failed, "stories": reports}, indent=2))
    if failed:
        fail(f"{len(failed):,} of {counted(len(names), 'story')} failed: {', '.join(failed)}.")
    note(f"{counted(len(names), 'story')} passed.")


def _whole_stories(names: Sequence[str]) -> list[str]:
    """A pattern such as `*.yaml` also matches a story's tests, and the files that it includes."""
    from fablewire.shared.api.gathering import gathered

    parts: dict[str, set[Path]] = {}
    for name in names:
        path = Path(name)
        parts[name] = {path, *(path.parent / f"{path.stem}.test.{x}" for x in ("yaml", "yml"))}
        with suppress(OSError):
            parts[name].update(path.parent / each for each in gathered(path).files)
    whole, covered = set[str](), set[Path]()
    for name in sorted(parts, key=lambda name: (-len(parts[name]), len(name))):
        if Path(name).absolute() not in covered:
            whole.add(name)
            covered.update(each.absolute() for each in parts[name])
    return [name for name in parts if name in whole]


@contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
    """Gives a function to call with each step. Only a terminal is shown them, on stderr."""
    steps, done = [""], threading.Event()

    def show() -> None:
        if done.wait(_UNSEEN_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner, console = Spinner("line"), Console(stderr=True)
        with Live(
            spinner, console=console, auto_refresh=False, transient=True, redirect_stdout=False
        ) as live:
            while not done.is_set():
                seconds = time.monotonic() - began
                spinner.update(text=Text(printable(f"{title}: {steps[-1]}, {seconds:.0f} s")))
                live.refresh()
                done.wait(0.2)

    shower, began = threading.Thread(target=show, daemon=True), time.monotonic()
    if is_seen := sys.stderr.isatty():
        shower.start()
    try:
        yield steps.append
    finally:
        done.set()
        if is_seen:
            shower.join()
