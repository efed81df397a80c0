"""The play rule: what a player reads on entering a passage, and may do next.

The proof, the runtime and the exporters all follow it, so what is proved is what is played.
"""

from collections.abc import Iterable
from typing import TypeVar

from fablewire.shared.domain.playbook import Choice, Passage, Playbook
from fablewire.shared.schema import Record

_Gated = TypeVar("_Gated", Passage, Choice)


class Position(Record):
    """Where a player stands in the plot. An open world has no passage."""

    passage: str | None = None
    flags: tuple[str, ...] = ()


def start(playbook: Playbook) -> Position:
    return Position(passage=playbook.start)


def readings(playbook: Playbook, position: Position) -> list[Passage]:
    """The residue that fits, then the one variant that fits, or else the passage itself."""
    if position.passage is None:
        return []
    residue = _held(playbook.residue(position.passage), position)
    variants = _held(playbook.variants(position.passage), position)
    return residue + (variants or [playbook.passage(position.passage)])


def open_choices(playbook: Playbook, position: Position) -> list[Choice]:
    """What the player may choose next. Empty only at an ending, and in an open world."""
    return _held(playbook.exits(position.passage), position) if position.passage else []


def take(position: Position, choice: Choice) -> Position:
    return Position(passage=choice.to, flags=tuple(sorted({*position.flags, *choice.grants})))


def _held(gated: Iterable[_Gated], position: Position) -> list[_Gated]:
    flags = set(position.flags)
    return [each for each in gated if flags.issuperset(each.requires)]
