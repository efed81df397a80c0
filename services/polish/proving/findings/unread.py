"""The text of a script that no player can read, and the condition that shuts it off."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from oxidd.util import DDMemoryError

from fablewire.polish.codes import Code, Line
from fablewire.polish.proving.findings.sightings import Sighting, goal_of
from fablewire.polish.proving.findings.wording import condition_of
from fablewire.polish.proving.model.graph import Edge, OverBudget, Shown
from fablewire.polish.proving.reach import Reach
from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.plot.program import Branch, Instruction, OfferChoice, Write, within

_QUOTED: Final = 40
_MOST_GATES: Final = 6
_ALLOWANCE: Final = 20_000
"""For showing that one condition is shut."""
_VALUE: Final = "…"
"""Stands for a value that is printed, which is no text of the author's."""


class Piece(NamedTuple):
    """A run of the author's text, or a choice. Several steps may tell one."""

    file: str
    line: int
    column: int
    words: str


def pieces(steps: Sequence[Instruction], edges: Sequence[Edge]) -> dict[Piece, list[Sighting]]:
    found: dict[Piece, list[Sighting]] = {piece: [] for step in steps if (piece := _piece(step))}
    for edge in edges:
        if edge.offer and (piece := _piece(edge.offer)):
            found[piece].append(Sighting(edge))
        for done, step in enumerate(edge.steps):
            if isinstance(step, Shown) and (piece := _piece(step.step)):
                found[piece].append(Sighting(edge, done, step.given))
    return found


def warnings(
    reach: Reach, seen: Mapping[Piece, list[Sighting]], answers: Mapping[Piece, bool]
) -> Iterator[Diagnostic]:
    """One for each run of such pieces. Those that share a line are one run, whatever is between."""
    runs: list[list[Piece]] = []
    is_broken = True
    for piece in sorted(seen):
        if answers.get(piece) is not False:
            is_broken = True
        elif piece.words != _VALUE:
            last = runs[-1][-1] if runs else None
            goes_on = (
                last and last.file == piece.file and (last.line == piece.line or not is_broken)
            )
            runs += [] if goes_on else [[]]
            runs[-1].append(piece)
            is_broken = False
    for first, *rest in runs:
        words = first.words[:_QUOTED] + "…" * (len(first.words) > _QUOTED)
        what = (f"“{words}”" if words else "this choice") + " or what follows" * bool(rest)
        message = f"no player can read {what}: {_why(reach, first, seen[first])}."
        place, *others = (Line.at(x.line, x.column, x.file) for x in (first, *rest))
        place.others = tuple(others)
        yield Code.UNREAD.at(place, message).but(end_line=(first, *rest)[-1].line)


def _piece(step: Instruction) -> Piece | None:
    if not step.at or not isinstance(step, Write | OfferChoice):
        return None
    parts = step.words if isinstance(step, Write) else step.label
    spelt = "".join(part if isinstance(part, str) else _VALUE for part in parts or ())
    words = " ".join(spelt.split())
    has_own_words = bool(words.strip(f"{_VALUE} "))
    if isinstance(step, Write):
        return Piece(*step.at, words if has_own_words else _VALUE) if words else None
    return None if parts is None or step.fallback else Piece(*step.at, words * has_own_words)


def _why(reach: Reach, piece: Piece, seen: Sequence[Sighting]) -> str:
    frontier = _frontier(reach, seen)
    shut = [edge for edge in frontier[:_MOST_GATES] if _is_shut(reach, edge)]
    gate = next((edge for edge in shut if edge.decides), None)
    step = gate and gate.decides
    if not step and any(edge.source.offers for edge in shut):
        return "another choice is always open before it"
    if not (step := step or _around(reach, piece)):
        return (
            "the conditions on the way to it never all hold" if frontier else "nothing leads there"
        )
    place = f" at line {step.at[1]}" if step.at and step.at[1] != piece.line else ""
    place += f" of {step.at[0] or 'the main file'}" if step.at and step.at[0] != piece.file else ""
    if written := condition_of(step):
        is_else = isinstance(step, Branch) and (
            not gate.guard if gate else piece in map(_piece, within(step.otherwise))
        )
        return f"`{written}`{place} {'is always true' if is_else else 'never lets anyone by'}"
    what = "choice" if isinstance(step, OfferChoice) else "condition or sequence"
    return f"the {what}{place or ' there'} never lets anyone by"


def _is_shut(reach: Reach, edge: Edge) -> bool:
    """To everyone, by whatever calls they come to its condition."""
    twins = (
        each
        for each in (reach.system.flow.edges if edge.decides else [edge])
        if each.decides is edge.decides and bool(each.guard) == bool(edge.guard)
    )
    goal, in_play = goal_of(reach.system, list(map(Sighting, twins)))
    with suppress(OverBudget, DDMemoryError):
        return reach.reaches(goal, _ALLOWANCE, in_play=in_play) is False
    return False


def _frontier(reach: Reach, seen: Sequence[Sighting]) -> list[Edge]:
    """The nearest edges on the way to it that start where somebody is known to come."""
    edges = list(dict.fromkeys(each.edge for each in seen))
    visited = set(edges)
    for edge in (each for each in edges if each.source not in reach.known.sets):
        edges += (each for each in edge.source.into if each not in visited)
        visited.update(edge.source.into)
    return [edge for edge in edges if edge.source in reach.known.sets]


def _around(reach: Reach, piece: Piece) -> Branch | None:
    """The innermost condition that it is written within."""
    branches = (step for step in reach.system.playbook.program.steps if isinstance(step, Branch))
    around = [each for each in branches if piece in map(_piece, within([each]))]
    return around[-1] if around else None
