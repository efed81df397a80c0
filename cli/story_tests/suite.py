"""The command's work: read the story and its tests, run them, report, and add to them."""

import asyncio
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fablewire.cli.console import counted, fail, note, say
from fablewire.cli.files import Kind, Output
from fablewire.cli.several import progress
from fablewire.cli.story_tests.cases import Case, read_cases
from fablewire.cli.story_tests.running import CaseFailure, CaseResult, run
from fablewire.cli.story_tests.scratch_game import ScratchStory
from fablewire.cli.story_tests.writing import as_yaml, cases_for
from fablewire.polish.codes import Report, file_of, in_file, line_at, quoted
from fablewire.polish.proving.parts import Part, all_parts
from fablewire.polish.story import Story
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.settings import Settings

_HEADING = "# Run by `fablewire test`. docs/story-tests.md describes every key.\n"
_MOST_LISTED = 50


@dataclass(frozen=True)
class Suite:
    """A story and its tests, with the files that they came from."""

    story_file: str
    story: Story
    playbook: Playbook
    file: Path
    source: bytes

    def cases(self) -> list[Case]:
        """Ends the command if the file has a mistake."""
        report = Report()
        cases = read_cases(self.source, self.playbook, report)
        for diagnostic in in_file(report.diagnostics, str(self.file)):
            note(str(diagnostic))
        if report.failed:
            fail(f"No test was run, since {self.file} has a mistake.")
        return cases


def run_suite(
    suite: Suite, settings: Settings, title: str, *, write: bool, as_json: bool
) -> dict[str, object]:
    """Gives what `--json` prints. Without that flag, it prints the same in words."""
    cards = (Part("hub", key) for key in suite.playbook.cards)
    cases, parts = suite.cases(), list(dict.fromkeys((*all_parts(suite.playbook), *cards)))
    if not (cases or write):
        fail(f"There are no tests in {suite.file}. Add --write to have some written.")
    try:
        with progress(title) as step:
            results, added = asyncio.run(
                _play(suite, cases, parts if write else [], settings, step)
            )
    except StoryFault as fault:
        fail(f"A test could not begin. {fault}")
    passed = not any(result.failures for result in results)
    if added:
        _append(suite, cases, [result.case for result in added])
        note(f"Added {counted(len(added), 'test')} to {suite.file}.")
    elif write:
        note("Nothing was added." if passed else "Nothing is added while a test fails.")
    unread = _unread(parts, [*results, *added])
    if not as_json:
        _show(suite, [*results, *added], parts, unread)
    return _report(suite, [*results, *added], parts, unread)


async def _play(
    suite: Suite,
    cases: Sequence[Case],
    wanted: Sequence[Part],
    settings: Settings,
    step: Callable[[str], None],
) -> tuple[list[CaseResult], list[CaseResult]]:
    step("starting")
    async with ScratchStory.of(suite.playbook, settings) as story:
        results = []
        for number, case in enumerate(cases, 1):
            step(f"test {number:,} of {len(cases):,}")
            results.append(await run(case, story))
        if any(result.failures for result in results):
            return results, []
        step("writing tests" if wanted else "finishing")
        return results, await cases_for(_unread(wanted, results), story, (c.name for c in cases))


def _unread(parts: Iterable[Part], results: Iterable[CaseResult]) -> list[Part]:
    read = set[Part]().union(*(result.read for result in results))
    return [part for part in parts if part not in read]


def _append(suite: Suite, old: Sequence[Case], new: Sequence[Case]) -> None:
    """The file's own bytes stay as they are, comments and all."""
    encoding = json.detect_encoding(suite.source).removesuffix("-sig")
    text, written = suite.source.decode(encoding), "".join(f"\n{as_yaml(case)}" for case in new)
    indent = next(iter(re.findall(r"(?m)^\ufeff?( *)-\s", text)), "")
    more = re.sub(r"(?m)^(?=.)", indent, written)
    more = _HEADING + more if not text else more if text.endswith("\n") else f"\n{more}"
    more = more.replace("\n", "\r\n") if "\r\n" in text else more
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if suite.source.startswith(b"\xff\xfe") else "-be"
    source, report = suite.source + more.encode(encoding), Report()
    cases = read_cases(source, suite.playbook, report)
    if report.failed or cases[: len(old)] != old or len(cases) != len(old) + len(new):
        say(written)
        fail(
            f"{suite.file} was left as it is: tests can be added only to a list that has a dash "
            "before each. Those that it lacks are printed above."
        )
    Output(suite.file, Kind("as it was when its tests began", suite.source.__eq__)).write(source)


def _show(
    suite: Suite, results: Sequence[CaseResult], parts: Sequence[Part], unread: Sequence[Part]
) -> None:
    for part in unread[:_MOST_LISTED]:
        file, line, what = _described(part, suite)
        say(f"{file}{f':{line}' if line else ''}: no test reaches {what}.")
    if unread[_MOST_LISTED:]:
        say(f"No test reaches {len(unread) - _MOST_LISTED:,} more, which --json lists.")
    for result in (result for result in results if result.failures):
        for failure in result.failures:
            say(f'{suite.file}:{failure.line}: "{result.case.name}" fails {_fault(failure)}')
        offers = ", ".join(f'"{label}"' for label in failure.offers)
        say(f"  Last read: {failure.last_read}\n  On offer: {offers or 'nothing'}")
    failed = sum(bool(result.failures) for result in results)
    tally = f"{counted(len(results) - failed, 'test')} passed{f', {failed} failed' * bool(failed)}."
    kinds = {
        "passage": "passage",
        "beat": "conditional beat",
        "hub": "card",
        "option": "option",
        "choice": "choice",
    }
    reached = [
        f"{total - sum(part.kind == kind for part in unread):,} of {counted(total, noun)}"
        for kind, noun in kinds.items()
        if (total := sum(part.kind == kind for part in parts))
    ]
    say(f"{tally} Reached: {', '.join(reached)}." if reached else tally)


def _report(
    suite: Suite, results: Sequence[CaseResult], parts: Sequence[Part], unread: Sequence[Part]
) -> dict[str, object]:
    tests = [
        {"name": each.case.name, "failures": list(map(asdict, each.failures))} for each in results
    ]
    unreached = [
        part._asdict() | {"file": file, "line": line}
        for part in unread
        for file, line, _ in [_described(part, suite)]
    ]
    ok = not any(result.failures for result in results)
    return {"ok": ok, "tests": tests, "parts": len(parts), "unreached": unreached}


def _fault(failure: CaseFailure) -> str:
    return f"{f'at step {failure.step}' if failure.step else 'at its end'}: {failure.reason}"


def _described(part: Part, suite: Suite) -> tuple[str, int | None, str]:
    """Its file and line, and what to call it."""
    playbook, what = suite.playbook, f'{part.kind} "{part.id}"'
    line = suite.story.where(*part)
    if part.kind == "choice":
        offer = playbook.program.offers[part.id]
        line = line_at(offer.at)
        label = "".join(x if isinstance(x, str) else "…" for x in offer.label or ()).strip()
        what = f'the choice "{label}"' if label.strip("…") else "this choice"
    elif part.kind == "option" and (option := playbook.option(part.id)) and option.label:
        what = f'the option "{option.label}"'
    elif part.kind == "hub":
        what = f'the card "{part.id}"'
    elif part.kind == "passage":
        passage = playbook.passage(part.id)
        first = playbook.passage(passage.precedes or part.id).beats[0]
        line, what = suite.story.where("beat", first), f'the passage at beat "{first}"'
        if passage.requires:
            what = f"{what}, as it is told after {quoted(passage.requires)}"
    own = file_of(line)
    file = str(Path(suite.story_file).parent / own) if own else suite.story_file
    return file, int(line) if isinstance(line, int) else None, what
