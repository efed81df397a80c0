"""What every exporter needs of a playbook: its prose, and names that any language accepts."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from fablewire.shared.domain.playbook import Ending, Passage, Playbook


class Script:
    def __init__(self, playbook: Playbook) -> None:
        self.playbook = playbook
        self.passages = _identifiers("passage", (passage.id for passage in playbook.passages))
        """Each passage's name in an export, by its id."""
        granted = (flag for choice in playbook.choices for flag in choice.grants)
        required = (flag for p in playbook.passages for flag in p.requires)
        gating = (flag for choice in playbook.choices for flag in choice.requires)
        self.flags = _identifiers("flag", (*granted, *required, *gating))
        """Each flag's variable, by its id."""

    def prose(self, passage: Passage) -> list[str]:
        """The lines that a player with no model reads."""
        beats = map(self.playbook.beat, passage.beats)
        told = ((beat.text or "").strip() or beat.summary for beat in beats)
        return lines(passage.colour, *told)

    def tags(self, passage: Passage) -> list[str]:
        beats = map(self.playbook.beat, passage.beats)
        return list(dict.fromkeys(tag for beat in beats for tag in beat.tags))

    def ending(self, passage: Passage) -> Ending | None:
        """The name that the author gave to the ending that a passage is."""
        endings = (self.playbook.beat(beat).ending for beat in reversed(passage.beats))
        return next(filter(None, endings), None) if passage.ending else None


def is_entered(passage: Passage) -> bool:
    """Choices lead here. Residue and variants are only read on the way in."""
    return passage.variant_of is None and passage.precedes is None


def lines(*texts: str) -> list[str]:
    return [line for text in texts for line in map(one_line, text.splitlines()) if line]


def one_line(text: str) -> str:
    return re.sub("[ \x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text).strip()


def _identifiers(prefix: str, ids: Iterable[str]) -> dict[str, str]:
    """The prefix keeps a name clear of keywords, of special passages and of the other kind."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for each in dict.fromkeys(ids):
        plain = unicodedata.normalize("NFKD", each).encode("ascii", "ignore").decode().lower()
        words = re.findall("[a-z0-9]+", plain)
        name = stem = "_".join(words if words[:1] == [prefix] else [prefix, *words])
        numbers = count(2)
        while name in taken:
            name = f"{stem}_{next(numbers)}"
        names[each] = name
        taken.add(name)
    return names
