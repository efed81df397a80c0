"""What every exporter needs of a playbook: its prose, and names that any language accepts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Final

from fablewire.shared.plot.lowering import ANYWHERE, SCRIPT_GOES_ON
from fablewire.shared.plot.playbook import Ending, Passage, Playbook
from fablewire.shared.plot.program import ASIDES, INK, Stop

_UNPROVED: Final = "Unproved: a player of this story may get stuck."


class Script:
    def __init__(self, playbook: Playbook, taken: Iterable[str] = ()) -> None:
        self.playbook = playbook
        self.caution = _UNPROVED if playbook.unproved else ""
        self._taken = set(taken)
        self._clashes = Counter[str]()
        self.passages = self._names("passage", (passage.id for passage in playbook.passages))
        """Each passage's name in an export, by its id."""
        granted = (flag for choice in playbook.choices for flag in choice.grants)
        required = (flag for p in playbook.passages for flag in p.requires)
        gating = (flag for choice in playbook.choices for flag in choice.requires)
        self.flags = self._names("flag", (*granted, *required, *gating))
        """Each flag's variable, by its id."""

    def name(self, prefix: str, key: str) -> str:
        """A new identifier. The prefix keeps it clear of keywords and of special passages."""
        plain = unicodedata.normalize("NFKD", key).encode("ascii", "ignore").decode().lower()
        words = re.findall("[a-z0-9]+", plain)
        name = stem = "_".join(words if words[:1] == [prefix] else [prefix, *words])
        while name in self._taken:
            self._clashes[stem] += 1
            name = f"{stem}_{self._clashes[stem] + 1}"
        self._taken.add(name)
        return name

    def prose(self, passage: Passage) -> list[str]:
        """The lines that a player with no model reads."""
        beats = map(self.playbook.beat, passage.beats)
        told = ((beat.text or "").strip() or beat.summary for beat in beats)
        return lines(passage.colour, *told)

    def ending(self, passage: Passage) -> Ending | None:
        """The name that the author gave to the ending that a passage is."""
        endings = (self.playbook.beat(beat).ending for beat in reversed(passage.beats))
        return next(filter(None, endings), None) if passage.ending else None

    def _names(self, prefix: str, keys: Iterable[str]) -> dict[str, str]:
        return {key: self.name(prefix, key) for key in dict.fromkeys(keys)}


def without_script(playbook: Playbook) -> Playbook:
    """With only the routines that its story file makes, and none that needs a script's choices."""
    program, left_out = playbook.program, {ASIDES, SCRIPT_GOES_ON}
    if program.asides and not any(isinstance(s, Stop) and s.resume for s in program.steps):
        left_out |= {ANYWHERE, *(offer.to for offer in program.asides.values())}
    own = {k: v for k, v in program.routines.items() if not (k.startswith(INK) or k in left_out)}
    return playbook.but(program=program.with_routines(own))


def is_entered(passage: Passage) -> bool:
    """Choices lead here. Residue and variants are only read on the way in."""
    return passage.variant_of is None and passage.precedes is None


def lines(*texts: str) -> list[str]:
    return [line for text in texts for line in map(one_line, text.splitlines()) if line]


def one_line(text: str) -> str:
    return spaced(text).strip()


def spaced(text: str) -> str:
    return re.sub("[ \x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def spaced_lines(text: str) -> list[str]:
    """For a part of a line, whose ends matter: a break at its end leaves an empty line there."""
    return [spaced(line) for line in re.split("\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]", text)]
