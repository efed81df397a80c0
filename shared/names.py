"""Finding entities by name.

A name matches by id, name, alias or a part of the name, whatever its case, article or possessive,
and only on word boundaries. A name that fits two entities equally well names neither.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from fablewire.shared.world import Entity, EntityKind, World

# Scripts written without spaces have no word boundaries, so each character is a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+(?:['’]s\b)?")
_ARTICLES = frozenset(
    {"the", "a", "an", "my", "your", "his", "her", "its", "our", "their", "this", "that", "some"}
)
_LINKS = _ARTICLES | {"of", "and", "in", "on", "at", "to", "de", "van", "von"}

Words = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Mention:
    entity_id: str
    start: int
    end: int


def _fold(word: str) -> str:
    plain = unicodedata.normalize("NFKD", word.casefold()).removesuffix("'s").removesuffix("’s")
    return re.sub("[\u0300-\u036f]", "", plain)


@lru_cache(maxsize=8192)
def name_words(name: str) -> Words:
    """A name as it is compared."""
    words = tuple(_fold(word) for word in _WORD.findall(name))
    return words[1:] if len(words) > 1 and words[0] in _ARTICLES else words


def _parts(entity: Entity) -> list[Words]:
    """Ilse or Varn for Ilse Varn; letter for the sealed letter, but not sealed."""
    words = name_words(entity.name)
    if len(words) < 2 or re.search(f"[{_UNSPACED}]", entity.name):
        return []
    if entity.kind == "character":
        return [(word,) for word in words if word not in _LINKS and len(word) > 1]
    head = words[: next((n for n, word in enumerate(words) if n and word in _LINKS), len(words))]
    return [head[n:] for n in range(len(head))]


class Names:
    """The names of a world's entities, indexed."""

    def __init__(self, world: World, kinds: Collection[EntityKind] | None = None) -> None:
        self._entities = {
            key: each for key, each in world.entities.items() if not kinds or each.kind in kinds
        }
        whole, partial = defaultdict(set), defaultdict(set)
        for entity in self._entities.values():
            for name in (entity.name, *entity.aliases):
                whole[name_words(name)].add(entity.id)
            for part in _parts(entity):
                partial[part].add(entity.id)
        self._fits: dict[Words, set[str]] = {**partial, **whole}
        self._longest = max(map(len, self._fits), default=0)

    def candidates(self, name: str) -> set[str]:
        """Every entity that a name could mean."""
        if name in self._entities:
            return {name}
        words = name_words(name)
        if not words:
            return set()
        if words in self._fits:
            return self._fits[words]
        by_id = {key for key in self._entities if name_words(key.split("::")[-1]) == words}
        # "Ilse the ferrywoman" is Ilse, and so is "Ilse the bold".
        if not by_id and "the" in words[1:]:
            return self._fits.get(words[: words.index("the", 1)], set())
        return by_id

    def resolve(self, name: str) -> str | None:
        candidates = self.candidates(name)
        return next(iter(candidates)) if len(candidates) == 1 else None

    def mentions(self, text: str) -> list[Mention]:
        """Each place where the text names an entity, taking the longest name that fits."""
        spans = list(_WORD.finditer(text))
        words = [_fold(span.group()) for span in spans]
        found, at = [], 0
        while at < len(words):
            lengths = range(min(self._longest, len(words) - at), 0, -1)
            length = next((n for n in lengths if tuple(words[at : at + n]) in self._fits), 0)
            fits = self._fits[tuple(words[at : at + length])] if length else set()
            if len(fits) == 1:
                found.append(Mention(min(fits), spans[at].start(), spans[at + length - 1].end()))
            at += length or 1
        return found


def resolve_name(
    world: World, name: str, kinds: Collection[EntityKind] | None = None
) -> str | None:
    """The id of the one entity that a name means, if there is exactly one."""
    return Names(world, kinds).resolve(name)
