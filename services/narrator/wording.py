"""Small turns of English."""

import re
from collections.abc import Iterable

from fablewire.shared.world import Entity

_DETERMINED = re.compile(r"(?:the|an?|some|my|your|his|her|their|our)\s")


def the(entity: Entity) -> str:
    """ "the sealed letter", but "Ilse Varn" and "the Dock"."""
    common = entity.name[:1].islower() and not _DETERMINED.match(entity.name)
    return f"the {entity.name}" if common else entity.name


def listed(entities: Iterable[Entity], conjunction: str = "and") -> str:
    *others, last = map(the, entities)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def sentence(text: str) -> str:
    """With a capital and a stop, if it had none."""
    text = text.strip()
    return text[:1].upper() + text[1:] + ("." if text[-1:].isalnum() else "")
