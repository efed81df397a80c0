"""What statistics count. A mark is one thing that a game can have done."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Final, Literal, NamedTuple

from fablewire.memory.records.standing import Standing
from fablewire.shared.api.turns import Turn
from fablewire.shared.plot import spine
from fablewire.shared.plot.lowering import BACK, ONWARD, way_into
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.position import Position
from fablewire.shared.plot.program import INK, place_of
from fablewire.shared.plot.versions.lineage import Lineage

Kind = Literal[
    "games",
    "finished",
    "passages",
    "hubs",
    "choices",
    "options",
    "paths",
    "endings",
    "stopped",
    "stopped_in_hubs",
]
"""The fields of `Statistics`."""

ANY_VERSION: Final = 0
"""Each mark is also made under this, so that a game which was upgraded is one game in the total."""


class Mark(NamedTuple):
    version: int
    kind: Kind
    id: str = ""

    @property
    def digest(self) -> str:
        """Stands for it in an index, which an id may be too long for."""
        return sha256(f"{self.version} {self.kind} {self.id}".encode()).hexdigest()[:24]


NAMED_FOR: Final[dict[Kind, tuple[str, ...]]] = {
    **dict.fromkeys(("passages", "stopped"), ("passage", "knot")),
    **dict.fromkeys(("hubs", "stopped_in_hubs"), ("hub",)),
    "choices": ("choice", "place"),
    "options": ("option",),
    "paths": ("path",),
    "endings": ("ending",),
}
"""The kinds of part whose ids each figure has."""


def lasting(marks: Iterable[Mark], lineage: Lineage) -> tuple[Mark, ...]:
    """The total of all versions goes by names that a rewording does not change."""
    return tuple(
        mark._replace(id=lineage.lasting(mark.id, *NAMED_FOR.get(mark.kind, ())))
        if lineage.names and mark.version == ANY_VERSION
        else mark
        for mark in marks
    )


def made_by(playbook: Playbook, turn: Turn, standing: Standing) -> set[Mark]:
    """Reads only what every release has stored of a complete turn."""
    return {mark for each in _deeds(playbook, turn, standing) for mark in _both(standing, *each)}


def stop_at(turn: Turn, standing: Standing) -> tuple[Mark, ...]:
    """The marks that a game has only while this turn is its head."""
    at = standing.position
    if turn.ending:
        return ()
    if at.hub:
        return _both(standing, "stopped_in_hubs", at.hub)
    if not at.passage:
        return _both(standing, "stopped", _knot(at.routine)) if at.routine and at.offers else ()
    return _both(standing, "stopped", at.passage)


def _both(standing: Standing, kind: Kind, key: str) -> tuple[Mark, ...]:
    return Mark(ANY_VERSION, kind, key), Mark(standing.story_version, kind, key)


def _deeds(playbook: Playbook, turn: Turn, standing: Standing) -> Iterator[tuple[Kind, str]]:
    yield "games", ""
    yield from (("passages", key) for key in _passages(playbook, turn, standing.position))
    at = standing.position
    lines = (playbook.program.knot_of_line.get(span.id or "", span.id) for span in standing.spans)
    seen = (at.routine, *lines, *(offer.id for offer in at.offers))
    yield from (("passages", _knot(key)) for key in seen if key and key.startswith(INK))
    yield from (("hubs", key) for key in turn.cards)
    others = (playbook.program.read_on, *turn.options, *turn.cards)
    for key in (key for key in turn.action.taken if key not in others):
        yield "choices", key.partition("#")[0] if key.startswith(INK) else key
    if (key := turn.action.entry) and playbook.program.entries.get(key) == way_into(key):
        yield "hubs", key
    for key in turn.options:
        yield "options", key
        if (option := playbook.option(key)) and option.go not in (None, BACK, ONWARD):
            yield "hubs", str(option.go)
    paths = {path.id for each in playbook.dilemmas for path in each.paths} if turn.granted else ()
    yield from (("paths", flag) for flag in turn.granted if flag in paths)
    if turn.ending:
        yield "finished", ""
        yield "endings", turn.ending.id


def _knot(name: str) -> str:
    """In a script, knots stand for passages. What comes before the first is `ink:`."""
    return place_of(name).partition(".")[0] or INK


def _passages(playbook: Playbook, turn: Turn, at: Position) -> Iterator[str]:
    """Where the turn ends, and any other passage that it told on its way there."""
    if at.passage is None:
        return
    yield at.passage
    if not turn.beats:
        return
    elsewhere = set(turn.beats).difference(*(each.beats for each in spine.readings(playbook, at)))
    passed = playbook.passages if elsewhere else ()
    plain = (each for each in passed if not (each.variant_of or each.alternative_of))
    told = {each.precedes or each.id for each in plain if not elsewhere.isdisjoint(each.beats)}
    for key in {at.passage, *told}:
        yield key
        yield from (each.id for each in spine.readings(playbook, at.but(passage=key)))
