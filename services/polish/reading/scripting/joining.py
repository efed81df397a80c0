"""Putting a script into the playbook that its story file makes."""

from collections.abc import Mapping

from fablewire.polish.codes import Code, Report, Where, line_at
from fablewire.polish.ink import Script
from fablewire.polish.reading.cast import directory
from fablewire.polish.reading.scripting.speakers import speakers_in
from fablewire.polish.reading.scripting.tags import Tagging, names_in, tags_of
from fablewire.polish.story import distinct
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.program import INK, START, Program, Tell
from fablewire.shared.world.entities import Entity

_Places = Mapping[tuple[str, str], Where]


def with_script(frame: Playbook, tagging: Tagging, places: _Places, *, has_beats: bool) -> Playbook:
    program = tagging.rewritten(has_scenes=has_beats)
    _check_ids(places, program, tagging.report)
    if not has_beats:
        _check_state(frame, tagging, places)
        opening = (Tell(part="opening"), *program.routines[START])
        program = program.with_routines(program.routines | {START: opening})
    retold = distinct(tag.text for tag in tags_of(program) if tag.key == "retell")
    return frame.but(program=program, retold=retold)


def not_the_player(script: Script, entities: Mapping[str, Entity]) -> set[str]:
    """Those whom a script has the player meet or hear, unless they are called "you"."""
    cast, program = directory(entities.values(), "character"), script.program
    met = (name for tag in tags_of(program) if tag.key == "with" for name in names_in(tag.value))
    if you := cast.find("you") or cast.find("player"):
        return set(cast.ids) - {you}
    return set(filter(None, map(cast.find, (*met, *speakers_in(program)))))


def _check_ids(places: _Places, program: Program, report: Report) -> None:
    """Counts, offers and lines each have one set of names, in which the script's are marked."""
    for (kind, key), where in places.items():
        if key.startswith(INK) and kind in ("beat", "option", "path"):
            message = f'the {kind} id "{key}" starts with "{INK}", as only a script\'s may.'
            report.add(Code.DUPLICATE_ID, where, message, "Give it another id.")
    for line in (each for each in program.lines if ("beat", each.id) in places):
        message = f'"{line.id}" is the id of this line, and of a beat.'
        report.add(Code.DUPLICATE_ID, line_at(line.at), message)


def _check_state(frame: Playbook, tagging: Tagging, places: _Places) -> None:
    declared, report = tagging.program.variables, tagging.report
    set_by_hubs = {each.name for told in (*frame.hubs, *frame.options) for each in told.do}
    for name, variable in frame.state.items():
        if name not in declared and not (
            variable.is_settable or variable.free or name in set_by_hubs
        ):
            message = f'variable "{name}" is no VAR of the script, so nothing ever changes it.'
            fix = report.guess(name, declared) or "Declare it there too, or remove it."
            report.add(Code.UNUSED_ENTITY, places["variable", name], message, fix)
