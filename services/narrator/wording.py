"""Small turns of English, and a rough measure of whether two texts speak of one thing."""

import re
from collections.abc import Iterable

from fablewire.shared.domain.names import name_words
from fablewire.shared.domain.world import Entity, Item

_DETERMINED = re.compile(r"(?:the|an?|some|my|your|his|her|their|our)\s")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "the and but for you your his her its our their she they them has have had was were are"
        " with from into that this there what when who not will about out over",
    )
)


def the(entity: Entity) -> str:
    """Its name within a sentence: "the sealed letter", but "Ilse Varn"."""
    common = entity.name[:1].islower() and not _DETERMINED.match(entity.name)
    return f"the {entity.name}" if common else entity.name


def _counted(entity: Entity) -> str:
    return the(entity) + (f" ({entity.count})" if isinstance(entity, Item) and entity.count else "")


def listed(entities: Iterable[Entity], conjunction: str = "and") -> str:
    *others, last = map(_counted, entities)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def sentence(text: str) -> str:
    """With a capital and a stop, if it had none."""
    text = text.strip()
    return text[:1].upper() + text[1:] + ("." if text[-1:].isalnum() else "")


def span(seconds: int) -> str:
    """Roughly how long: "5 minutes", "1.5 hours"."""
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    unit, size = next((each for each in units if seconds >= each[1]), ("second", 1))
    count = f"{seconds / size:.1f}".removesuffix(".0")
    return f"{count} {unit}{'' if count == '1' else 's'}"


def key_words(text: str) -> set[str]:
    """The starts of the words that carry its meaning."""
    words = (word for chunk in text.split() for word in name_words(chunk))
    return {w[:4] for w in words if w not in _COMMON and (len(w) > 2 or not w.isascii())}
