"""The author's own ink as one file, word for word but for two things that a story file adds.

A shared variable is held to its range after each line that sets it. In a story with entries,
`-> END` goes by a knot that tells the game, which could not otherwise tell it from `-> DONE`.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Final

from fablewire.polish.decoding import decode
from fablewire.shared.api.sources import Sources, inside
from fablewire.shared.plot.expressions import LARGEST, Expression, Variable
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.program import INK, Assign, Call, Return, expressions_of, within
from fablewire.shared.plot.values.data import Decimal
from fablewire.shared.plot.values.operators import COMPARISONS
from fablewire.shared.text.ink_source import COMMENT, includes, whole_lines, without_comments

_HEADING: Final = re.compile(r"\s*(?:(?P<knot>==)|=\s*\w)")
_DECLARATION: Final = re.compile(
    r"^[ \t]*(?:=|VAR|CONST|LIST|EXTERNAL).*(?:\n?[ \t]*,\s*.*|(?<=,)\s+.*)*"
    r"|\btemp[ \t]+\w+|^[ \t*+-]+\([ \t]*\w+",
    re.MULTILINE,
)
_END: Final = re.compile(rf"{COMMENT.pattern}|\\[^/]|(?P<arrow>->[ \t]*)END\b", re.DOTALL)
_FRACTIONS: Final = ("decimal", "float", "pow")
_TRUTHS: Final = ("not", "and", "or", "has", *COMPARISONS)


class OwnInk:
    def __init__(self, playbook: Playbook, sources: Sources) -> None:
        self._sources, self._holds = sources, _holds(playbook)
        self._read: set[str] = set()
        self._stitches: list[str] = []
        """Those that are in no knot. They go before every knot, or one would take them in."""
        self._knots: list[str] = []
        self._top = [
            line for main in playbook.script for line in self._file(main, posixpath.dirname(main))
        ]

    @property
    def names(self) -> set[str]:
        """All that it declares, among other words."""
        code = without_comments("".join((*self._top, *self._stitches, *self._knots)))
        return {name for each in _DECLARATION.findall(code) for name in re.findall(r"\w+", each)}

    def text(self, the_end: str | None) -> str:
        whole = "".join((*self._top, *self._stitches, *self._knots)).strip("\n")
        if the_end is None:
            return whole
        return _END.sub(lambda each: each["arrow"] + the_end if each["arrow"] else each[0], whole)

    def _file(self, path: str, folder: str) -> list[str]:
        """Gives what it has before its first knot, which ink reads in place of its INCLUDE."""
        if path in self._read:
            return []
        self._read.add(path)
        top: list[str] = []
        stitches: list[str] = []
        knots: list[str] = []
        part = top
        for numbers, line in whole_lines(decode(self._sources.files[path], may_be_unsafe=True)):
            if heading := _HEADING.match(without_comments(line)):
                part = knots if heading["knot"] or knots else stitches
            if named := includes(line):
                part += self._file(inside(named[0], folder) or "", folder)
                continue
            indent = re.sub(r"\S", " ", line[: max(line.find("~"), 0)].rpartition("\n")[2])
            held = (hold for number in numbers for hold in self._holds.get((path, number), ()))
            part += (line, *(f"{indent}{hold}\n" for hold in held))
        self._stitches += stitches
        self._knots += (f"\n// {path}\n", *knots) if knots else ()
        return [f"\n// {path}\n", *top] if "".join(top).strip() else []


def _holds(playbook: Playbook) -> Mapping[tuple[str, int], Mapping[str, None]]:
    """By file and line, the statements that follow it."""
    program, state = playbook.program, playbook.state
    steps = [s for k, each in program.routines.items() if k.startswith(INK) for s in within(each)]
    parts = [part for step in steps for each in expressions_of(step) for part in each.parts()]
    has_fractions = any(part.op in _FRACTIONS for part in parts) or any(
        isinstance(value, Decimal) for value in program.variables.values()
    )
    # A `ref` parameter may stand for any variable that is ever passed by reference.
    lent = [str(part.value) for part in parts if part.op == "var_ref"]
    given = (
        each for step in steps if isinstance(step, Call | Return) for each in step.args.items()
    )
    references = {name for name, value in given if value.op in ("var_ref", "local_ref")}
    holds = defaultdict[tuple[str, int], dict[str, None]](dict)
    for step in steps:
        if isinstance(step, Assign) and step.at and not step.fresh:
            names = lent * (step.name in references) if step.local else [step.name]
            for name in (each for each in names if each in state):
                is_whole = not has_fractions or all(
                    part.value in state
                    if part.op == "var"
                    else part.op not in (*_FRACTIONS, "local")
                    for part in step.value.parts()
                )
                held = _held(name, state[name], step.value, is_whole)
                holds[step.at[:2]] |= dict.fromkeys(held)
    return holds


def _held(name: str, variable: Variable, value: Expression, is_whole: bool) -> Iterator[str]:
    if value.op == "value" and value.value is not None and variable.admits(value.value):
        return
    if type(variable.start) is bool and value.op not in _TRUTHS:
        yield f"~ {name} = {name} != 0"
    if variable.is_number and not is_whole:
        yield f"~ {name} = INT({name} - {name} % 1)"
    if variable.is_number and (variable.min, variable.max) != (-LARGEST, LARGEST):
        # ink ends the line of prose at any statement that calls a function, even MIN.
        low, high = variable.min, variable.max
        yield (
            f"~ {name} += ({name} < {low}) * ({low} - {name})"
            f" + ({name} > {high}) * ({high} - {name}) // Held from {low} to {high}."
        )
