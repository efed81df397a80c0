"""`fablewire new`, `schema`, `check` and `polish`."""

import gc
import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fablewire.cli.commands.arguments import (
    AcceptDeadEnds,
    AcceptSplits,
    AcceptUnproved,
    StoryName,
    StoryNames,
    accepting,
)
from fablewire.cli.compiling import (
    printable_name,
    proved,
    read_sources,
    refused,
    show,
    without_collection,
)
from fablewire.cli.console import counted, fail, find_story, load_settings, note, say
from fablewire.cli.files import Kind, Output, has, json_kind
from fablewire.cli.several import Outcome, each_story

if TYPE_CHECKING:
    from fablewire.polish.estimate import RouteCost
    from fablewire.shared.diagnostics import Diagnostic
    from fablewire.shared.plot.playbook import Playbook

_SCHEMA_FILE = "story.schema.json"
_SCHEMA = json_kind("a story's schema", lambda top: has(top, "$schema", title="Fablewire story"))
_PLAYBOOK = json_kind("a playbook", lambda top: has(top, format="fablewire.playbook"))
_NEW = Kind("new", lambda content: False)


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put story.yaml.")],
    ink: Annotated[bool, typer.Option("--ink", help="Start from a script in ink.")] = False,
    script: Annotated[
        Path | None,
        typer.Option("--from", metavar="MAIN.ink", help="Write a story file round this script."),
    ] = None,
) -> None:
    """Write a small commented story to start from, its tests, and the schema for editors."""
    from importlib.resources import files

    from fablewire.polish.reading.format.schema import story_schema

    story = folder / "story.yaml"
    if os.path.lexists(story):
        fail(f"{story} exists already, and was left as it is.")
    heading = f"# yaml-language-server: $schema={_SCHEMA_FILE}\n".encode()
    if script:
        from fablewire.cli.starting.adopting import adopted

        text, contents = adopted(script, folder)
        if contents:
            note(
                f"The script is copied into {folder}, and those are the files that the story reads."
            )
    else:
        starter = files("fablewire.polish") / "starters" / ("ink" if ink else "beats")
        contents = {folder / each.name: each.read_bytes() for each in starter.iterdir()}
        text = contents.pop(story)
        if ink and os.path.lexists(own := folder / "story.ink"):
            fail(f"{own} exists already. To write a story file round it, use `--from {own}`.")
    contents |= {folder / _SCHEMA_FILE: f"{story_schema()}\n".encode(), story: heading + text}
    for path, content in contents.items():
        if not os.path.lexists(path):
            Output(path, _NEW).write(content)
    commands = (f"check {story}", f"play {story}", f"test {story}{' --write' * bool(script)}")
    steps = "".join(f"\n  fablewire {command}" for command in commands)
    other = "" if ink or script else "\nTo write in ink instead, use `fablewire new DIR --ink`."
    say(f"Wrote {story}. Next:{steps}{other}")


def schema(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write it to this file.")
    ] = None,
) -> None:
    """Print the JSON Schema of a story file, with which an editor completes and checks it."""
    from fablewire.polish.reading.format.schema import story_schema

    if output:
        Output(output, _SCHEMA).write(f"{story_schema()}\n".encode())
    else:
        say(story_schema())


def check(
    stories: StoryNames,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    accept_splits: AcceptSplits = False,
    accept_unproved: AcceptUnproved = False,
    accept_dead_ends: AcceptDeadEnds = False,
    replay: Annotated[
        bool, typer.Option("--replay", help="Print the playing of each route to a dead end.")
    ] = False,
) -> None:
    """Find a story's faults and prove that every route can be played. Uses no model."""
    accepted = accepting(accept_splits, accept_unproved, accept_dead_ends)
    each_story(stories, partial(_check, accepted, as_json, replay), as_json=as_json)


def _check(
    accepted: dict[str, bool], as_json: bool, replay: bool, path: Path, title: str
) -> Outcome:
    with without_collection():
        from fablewire.polish.codes import in_file
        from fablewire.polish.estimate import typical_cost
        from fablewire.polish.passes.passages.plan import Options
        from fablewire.shared.errors import Refusal

        settings = load_settings()
        try:
            _, playbook = proved(path, Options.of(settings, **accepted), title)
        except Refusal as refusal:
            if as_json:
                return _reported(ok=False, diagnostics=refusal.problem.diagnostics)
            _replay(refusal.problem.diagnostics if replay else ())
            refused(refusal.problem.diagnostics)
        warnings = in_file(playbook.warnings, printable_name(path))
        cost = typical_cost(playbook, settings)
    if as_json:
        facts = {"title": playbook.title, **_counts(playbook), "typical_route": cost.model_dump()}
        proof = {"proved": not playbook.unproved, "relies_on": playbook.relies_on}
        facts["languages"] = playbook.languages
        return _reported(ok=True, diagnostics=warnings, **facts, **proof)
    _replay(warnings if replay else ())
    show(warnings)
    say(f"{_described(playbook)}.{_proved(playbook)}\n{_costed(cost)}")
    return Outcome(passed=True)


def polish(
    story: StoryName,
    output: Annotated[Path, typer.Option("--output", "-o", help="The playbook to write.")],
    review: Annotated[
        bool, typer.Option("--review", help="Stop to show the beats before they are frozen.")
    ] = False,
    accept_splits: AcceptSplits = False,
    accept_unproved: AcceptUnproved = False,
    accept_dead_ends: AcceptDeadEnds = False,
) -> None:
    """Compile a story into a playbook, with the model's help if one is set."""
    path, settings = find_story(story), load_settings()
    target = Output(output, _PLAYBOOK)
    with without_collection():
        from fablewire.polish.codes import in_file
        from fablewire.polish.compiler import enter, finished, run_phases
        from fablewire.polish.passes.passages.plan import Options
        from fablewire.shared.errors import Refusal

        name, source = printable_name(path), read_sources(path)
        try:
            accepted = accepting(accept_splits, accept_unproved, accept_dead_ends)
            draft = enter(source, name, Options.of(settings, **accepted))
            kept = output.with_name(f"{output.name}.review")
            if review or settings.model_for("polish") or kept.exists():
                from fablewire.cli.polishing import SavedGate, polish_with_help

                gc.enable()
                gate = SavedGate(kept, source)
                playbook, state = polish_with_help(draft, name, settings, gate, review=review)
            else:
                gate, playbook = None, finished(run_phases(draft, name), name)
        except Refusal as refusal:
            refused(refusal.problem.diagnostics)
        target.write(playbook.to_bytes())
    if gate:
        gate.close(state)
    show(in_file(playbook.warnings, name))
    note(f"Wrote {output}. {_described(playbook)}.")


def _reported(*, ok: bool, diagnostics: Iterable["Diagnostic"], **facts: object) -> Outcome:
    listed = [diagnostic.model_dump() for diagnostic in diagnostics]
    return Outcome(ok, {"ok": ok, **facts, "diagnostics": listed})


def _proved(playbook: "Playbook") -> str:
    if playbook.unproved or playbook.is_open_world:
        return ""
    if not playbook.has_state:
        return " Every route can be played to an ending."
    claim = "No player can be stranded"
    if not _counts(playbook)["endings"] and playbook.program.entries:
        claim = "Every conversation can be left"
    elif not _counts(playbook)["endings"] and playbook.is_scripted:
        claim = "No player can meet an error"
    goals = ", and the goals hold" if playbook.always_possible or playbook.never else ""
    theirs = ", ".join(playbook.relies_on)
    return f" {claim}{goals}{f', so long as the game sets {theirs}' if theirs else ''}."


def _replay(diagnostics: Iterable["Diagnostic"]) -> None:
    for dead_end in (each for each in diagnostics if each.steps):
        say(_replayed(dead_end))


def _replayed(dead_end: "Diagnostic") -> str:
    from fablewire.shared.plot.values.data import spell

    lines: list[str] = []
    for step in dead_end.steps:
        changed = ", ".join(f"{name} = {spell(value)}" for name, value in step.changed.items())
        lines += filter(None, (step.label and f"> {step}", step.text, changed and f"[{changed}]"))
    what = dead_end.message[:1].upper() + dead_end.message[1:]
    last = "Here the player is stuck." if what.startswith("A player can be stuck") else what
    return "\n\n".join([*lines, f"{last}\n"])


def _counts(playbook: "Playbook") -> dict[str, int]:
    entries = {"entries": len(playbook.program.entries)} if playbook.program.entries else {}
    cards = {"cards": len(playbook.cards)} if playbook.cards else {}
    if playbook.is_scripted:
        return _counts_of_script(playbook) | cards | entries
    told = (*playbook.beats, *playbook.options)
    hubs = [hub for hub in playbook.hubs if hub.id not in playbook.cards]
    asides = {"options": playbook.options, "hubs": hubs, "variables": playbook.state}
    spine = {
        "beats": len(playbook.beats) - sum(beat.role == "residue_beat" for beat in playbook.beats),
        "dilemmas": len(playbook.dilemmas),
        "passages": len(playbook.passages),
    }
    return {
        **({} if entries and not playbook.beats else spine),
        **{name: len(each) for name, each in asides.items() if each},
        **cards,
        "endings": sum(beat.ending is not None for beat in told),
        **entries,
    }


def _counts_of_script(playbook: "Playbook") -> dict[str, int]:
    from fablewire.shared.plot.decks.steps import DECK
    from fablewire.shared.plot.lookahead import steps_ahead
    from fablewire.shared.plot.position import Position
    from fablewire.shared.plot.program import INK, START, End, Stage, Stop, place_of

    program = playbook.program
    # Only a knot or a stitch has a way in. A label above the first knot is neither.
    places = (place_of(name) for name in program.routines if name.startswith(f"{INK}>"))
    variables = {name for name in program.variables if not name.startswith((INK, DECK))}
    # Where a story has an END, a DONE is likelier to close a thread.
    ahead = steps_ahead(playbook, Position(routine=START))
    done = (step.id for step in ahead if type(step) is Stop and step.empty == "end")
    endings = {step.id for step in program.steps if type(step) is End}
    endings = endings or set(() if program.entries else done)
    named = {step.id for step in program.steps if type(step) is Stage and step.move == "ending"}
    return {
        "knots": len({place.partition(".")[0] for place in places}),
        "choices": sum(not offer.fallback for offer in program.offers.values()),
        "variables": len(variables | playbook.state.keys()),
        "endings": max(len(endings), len(named)),
    }


def _described(playbook: "Playbook") -> str:
    counts = (
        counted(count, re.sub("ie$", "y", name[:-1])) for name, count in _counts(playbook).items()
    )
    title = f"{playbook.title} (unproved)" if playbook.unproved else playbook.title
    languages = f" ({', '.join(playbook.languages)})" if playbook.languages[1:] else ""
    return f"{title}: {'an open world' if playbook.is_open_world else ', '.join(counts)}{languages}"


def _costed(cost: "RouteCost") -> str:
    tokens = int(round(cost.prompt_tokens + cost.completion_tokens, -2))
    turns = counted(cost.turns, "turn")
    route = f"a stretch of {turns}" if cost.is_cut_short else f"a typical route of {turns}"
    text = (
        f"With a model, {route} costs about "
        f"{counted(cost.calls, 'call')} and {tokens:,} tokens, free play aside."
    )
    if cost.prepared_calls:
        text += (
            f"\nReplies prepared ahead (FABLEWIRE_PREFETCH) can add "
            f"{counted(cost.prepared_calls, 'call')} "
            f"and {round(cost.prepared_tokens, -2):,} tokens."
        )
    return text
