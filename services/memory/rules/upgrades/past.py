"""A game's past, in the ids of the version that it is in now.

A turn is never rewritten, and keeps the ids of the version that told it. So each upgrade notes what
became of the ids that came before it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Final, TypeVar

from fablewire.memory.records.standing import Standing
from fablewire.shared.api.turns import Turn
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.program import INK
from fablewire.shared.plot.versions.heirs import Heirs

History = Sequence[tuple[Turn, Standing]]
"""A branch, from its opening."""

_OFFERED: Final = ("option", "choice", "hub", "place")
_Renamed = Mapping[str, Mapping[str, str]]
_Value = TypeVar("_Value")


def in_present_ids(branch: History) -> History:
    """Its beats and its actions. A beat that can never be the same again is left out."""
    since: dict[str, dict[str, str]] = {}
    turns = []
    for turn, standing in reversed(branch):
        turns.append((renamed_turn(turn, since) if since else turn, standing))
        for kind, renamed in standing.renamed.items():
            later = since.get(kind, {})
            since[kind] = later | {key: later.get(heir, heir) for key, heir in renamed.items()}
    return turns[::-1]


def renamed_in(old: Playbook, history: History, heirs: Heirs) -> dict[str, dict[str, str]]:
    """What an upgrade must note."""
    added_by_polish = {beat.id for beat in old.beats if beat.role != "beat"}
    renamed: dict[str, dict[str, str]] = defaultdict(dict)
    for kind, key in dict.fromkeys(each for turn, _ in history for each in _ids(turn)):
        if kind == "offer":
            of = next((each for each in _OFFERED if key in heirs.ids[each][0]), "place")
            heir = heirs.recalled(of, key)
        elif kind == "entry":
            heir = entry_heir(old, key, heirs) or key
        elif kind == "beat" and key in added_by_polish:
            heir = ""
        else:
            # A beat that may have been read must not lie ahead in any later version either.
            heir = next(iter(heirs.might_be(kind, key)), None) or heirs.recalled(kind, key)
        if heir != key:
            renamed[kind][key] = heir
    return dict(renamed)


def renamed_turn(turn: Turn, renamed: _Renamed) -> Turn:
    def now(kind: str, key: str) -> str:
        return renamed.get(kind, {}).get(key, key)

    def offer_now(key: str) -> str:
        offer, number = _offer(key)
        return now("offer", offer) + number

    action = turn.action
    action = action.but(
        choice_id=action.choice_id and offer_now(action.choice_id),
        then=tuple(map(offer_now, action.then)),
        entry=now("entry", action.entry),
        values={now("variable", name): value for name, value in action.values.items()},
    )
    beats = (now("beat", key) for key in turn.beats)
    return turn.but(action=action, beats=tuple(filter(None, beats)))


def renamed_values(values: Mapping[str, _Value], heirs: Heirs) -> dict[str, _Value]:
    """A shuffle keeps what it has yet to deal in a variable that is named for its place."""
    names = (heirs.name(x) if x.startswith(INK) else heirs.of("variable", x) for x in values)
    return {name: value for name, value in zip(names, values.values(), strict=True) if name}


def entry_heir(old: Playbook, entry: str, heirs: Heirs) -> str | None:
    is_knot = old.program.entries.get(entry, "").startswith(INK)
    return heirs.of("hub" if not is_knot else "stitch" if "." in entry else "knot", entry)


def _ids(turn: Turn) -> Iterator[tuple[str, str]]:
    yield from (("beat", key) for key in turn.beats)
    yield from (("variable", name) for name in turn.action.values)
    yield from (("offer", _offer(key)[0]) for key in turn.action.taken)
    if turn.action.entry:
        yield "entry", turn.action.entry


def _offer(key: str) -> tuple[str, str]:
    """One that a script makes twice has a number after it."""
    offer, mark, number = key.partition("#")
    return (offer, mark + number) if key.startswith(INK) else (key, "")
