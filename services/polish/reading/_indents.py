"""What is wrong with the indent of the line at which YAML gave up, in a writer's words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_START = re.compile(r"(?P<indent> *+)(?P<dash>- ++)?(?:\{ *+)?(?:(?P<key>[\w-]++):(?= |$))?")
_AWAITS_VALUE = re.compile(r": *+(?:#.*)?$")


class _Line(NamedTuple):
    number: int
    indent: int
    keys_at: int
    """The column of its key, which is past any dash."""
    key: str | None
    awaits_value: bool

    @property
    def is_item(self) -> bool:
        return self.keys_at > self.indent


def indent_slip(lines: list[str]) -> tuple[str, str] | None:
    """A message and a fix for the last of these lines, unless it lines up as it should."""
    enclosing = list(_enclosing(lines))
    if len(enclosing) < 2 or enclosing[0].number != len(lines):
        return None
    this, *outer = enclosing
    if outer[0].awaits_value and this.indent >= outer[0].keys_at:
        return None
    if this.is_item:
        items = [line for line in outer if line.is_item]
        kin = [line for line in items if line.key and line.key == this.key] or items
        places, what, part = [(line.indent, line) for line in kin], "item", "dash"
    else:
        places = [(line.keys_at, line) for line in outer if line.key and this.key]
        what, part = "key", "first letter"
    if not places or any(column == this.indent for column, _ in places):
        return None
    column, model = min(places, key=lambda place: abs(place[0] - this.indent))
    off = abs(this.indent - column)
    way = "too far" if this.indent > column else "too little"
    return (
        f"this line is indented {way} to line up with the {what} on line {model.number}.",
        f"{'Take out' if this.indent > column else 'Add'} {off} space{'s' * (off > 1)}, so that "
        f"its {part} stands under the one on line {model.number}.",
    )


def _enclosing(lines: list[str]) -> Iterator[_Line]:
    """The last line that says anything, the one before it, and all that this one lies within."""
    within, seen = None, 0
    for number in range(len(lines), 0, -1):
        text = lines[number - 1]
        if not text.strip() or text.lstrip().startswith("#") or not (start := _START.match(text)):
            continue
        indent = len(start["indent"])
        if within is None or indent < within:
            keys_at = indent + len(start["dash"] or "")
            yield _Line(number, indent, keys_at, start["key"], bool(_AWAITS_VALUE.search(text)))
            within, seen = indent if seen else None, seen + 1
