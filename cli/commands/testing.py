"""`fablewire test`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fablewire.cli.commands.arguments import (
    AcceptDeadEnds,
    AcceptSplits,
    AcceptUnproved,
    StoryNames,
    accepting,
)
from fablewire.cli.compiling import printable_name, proved, read_file, refused
from fablewire.cli.console import fail, load_settings
from fablewire.cli.several import Outcome, each_story


def test(
    stories: StoryNames,
    tests: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The tests, if not NAME.test.yaml beside the story."),
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Add tests for whatever no test reaches.")
    ] = False,
    reach_all: Annotated[
        bool, typer.Option("--reach-all", help="Fail if there is anything that no test reaches.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    accept_splits: AcceptSplits = False,
    accept_unproved: AcceptUnproved = False,
    accept_dead_ends: AcceptDeadEnds = False,
) -> None:
    """Play a story's tests, and report what they never reach. Uses no model."""
    if tests and stories[1:]:
        fail("--tests names the tests of one story. Name only that story, or leave it out.")
    accepted = accepting(accept_splits, accept_unproved, accept_dead_ends)
    run = partial(_test, tests, accepted, write=write, reach_all=reach_all, as_json=as_json)
    each_story(stories, run, as_json=as_json)


def _test(
    tests: Path | None,
    accepted: dict[str, bool],
    path: Path,
    title: str,
    *,
    write: bool,
    reach_all: bool,
    as_json: bool,
) -> Outcome:
    settings = load_settings()
    if path.stem.endswith(".test"):
        own = path.with_stem(path.stem.removesuffix(".test"))
        fail(f"{path} holds tests. Name their story, such as {own}.")
    if tests is None:
        beside = [path.with_suffix(suffix) for suffix in (".test.yaml", ".test.yml")]
        tests = next(filter(Path.exists, beside), beside[0])
    if not (write or tests.exists()):
        fail(f"There is no {tests}. Add --write to have it written.")

    from fablewire.cli.story_tests.suite import Suite, run_suite
    from fablewire.polish.passes.passages.plan import Options
    from fablewire.shared.errors import Refusal
    from fablewire.shared.process.logs import configure_logs

    configure_logs("error", "fablewire")
    try:
        draft, playbook = proved(path, Options.of(settings, **accepted), title)
    except Refusal as refusal:
        refused(refusal.problem.diagnostics)
    source = read_file(tests) if tests.exists() else b""
    suite = Suite(printable_name(path), draft.written.story, playbook, tests, source)
    report = run_suite(suite, settings, title, write=write, as_json=as_json)
    return Outcome(bool(report["ok"]) and not (reach_all and report["unreached"]), report)
