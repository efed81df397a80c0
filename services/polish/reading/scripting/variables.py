"""A name that is both in `state` and a `VAR` is one variable."""

from collections.abc import Iterable, Iterator, Mapping

from fablewire.polish.codes import Code, Report, line_at
from fablewire.polish.ink import Script
from fablewire.polish.reading.fields import Fields
from fablewire.polish.reading.syntax.tree import Series, Word
from fablewire.polish.story import distinct
from fablewire.shared.plot.expressions import LARGEST, Variable
from fablewire.shared.plot.program import Assign, Instruction, expressions_of
from fablewire.shared.plot.values.data import Datum, Decimal, Items, spell


def complete(name: str, fields: Fields, script: Script) -> None:
    """Fills in what the story file may leave to the script: its kind, its start and its words."""
    start, line = script.program.variables[name], fields.line
    stated = {key for key in ("start", "of", "min", "max") if key in fields.values}
    if (
        type(start) is int
        and not stated & {"of", "max"}
        and fields.text("start", "0")[-1].isdigit()
    ):
        fields.put("max", Word(line, str(LARGEST)))
        fields.values.setdefault("min", Word(line, str(-LARGEST)))
    if type(start) is str and stated <= {"start"} and "text" not in fields.values:
        is_own = fields.text("set_by", "story").lower() == "story"
        given = words_given(script, name) if is_own else ()
        words = given[1:] if start == "" else given
        if words and all(word and word == word.strip() for word in words):
            fields.put("of", Series(line, [Word(line, each) for each in words]))
        else:
            fields.put("text", fields.values.pop("start", Word(line, "", bare=True)))


def words_given(script: Script, name: str) -> tuple[str, ...]:
    """All that a variable that starts as a text can be. None, if the script works any out."""
    given = [step.value for step in _assignments(script, name)]
    if name in _lent(script.program.steps) or any(each.op != "value" for each in given):
        return ()
    values = (script.program.variables[name], *(each.value for each in given))
    return distinct(each for each in values if isinstance(each, str))


def shared(name: str, variable: Variable, fields: Fields, script: Script) -> Variable:
    """As the story file has it, with the script's start. A clash is reported."""
    start, (file, line, _) = script.program.variables[name], script.variables[name]
    if start == "" and variable.of:
        # A script may begin with no word, though `of` cannot list that.
        variable = variable.but(of=("", *variable.of))
    there = f"on line {line} of {file}"
    if not isinstance(start, bool | int | str) or start in script.program.routines:
        kind = "a divert" if isinstance(start, str) else _kind(start)
        message = f"{fields.what} is {kind} {there}, which `state` cannot hold."
        fix = "Take it out of `state`. The script can use it as it is."
    elif type(start) is not type(variable.start):
        message = f"{fields.what} is {_kind(variable.start)} here, and {_kind(start)} {there}."
        fix = "Make them the same kind. `state` needs only what it adds, such as `show`."
    elif (fields.has("start") or fields.has("text")) and start != variable.start:
        message = f"{fields.what} starts as {spell(variable.start)} here, "
        message += f"and as {spell(start)} {there}."
        fix = "Make them the same" + ("." if variable.text else ", or leave out the `start`.")
    elif not variable.admits(start):
        message = f"{fields.what} is {variable.holds} here, and starts as {spell(start)} {there}."
        fix = "Widen it here, or change the `VAR`."
    else:
        return variable.but(start=start)
    fields.report.add(Code.AT_ODDS, fields.line, message, fix)
    return variable


def check_assignments(state: Mapping[str, Variable], script: Script, report: Report) -> None:
    """What can be seen before play. The proof finds the rest."""
    for step in script.program.steps:
        if not isinstance(step, Assign) or step.local or step.value.op != "value":
            continue
        if (variable := state.get(step.name)) is None:
            continue
        given = step.value.value
        if variable.text:
            is_misfit = not variable.admits(spell(given))
        else:
            is_misfit = given not in variable.of if variable.of else isinstance(given, str)
        if is_misfit:
            message = f'"{step.name}" is {variable.holds}, so it cannot be "{spell(given)}".'
            fix = report.guess(spell(given), variable.of) or "Mend this, or its `state`."
            report.add(Code.TYPE, line_at(step.at), message, fix)


def _lent(steps: Iterable[Instruction]) -> set[object]:
    """The variables that are passed by `ref`."""
    parts = (x for step in steps for each in expressions_of(step) for x in each.parts())
    return {part.value for part in parts if part.op == "var_ref"}


def _assignments(script: Script, name: str) -> Iterator[Assign]:
    steps = script.program.steps
    return (each for each in steps if type(each) is Assign and each.name == name and not each.local)


def _kind(value: Datum) -> str:
    kinds = {bool: "true or false", int: "a whole number", Decimal: "a decimal", Items: "a list"}
    return kinds.get(type(value), "a text")
