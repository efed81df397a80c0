"""Finding entities by name.

A name matches by id, name, alias or a part of the name, whatever its case, accents, article or
possessive, and only on word boundaries. A whole name beats a part of another, and a name that fits
two entities equally well names neither. Another title, given name or ordinal makes it someone
else's: Mrs. Ash is not Mr. Ash, nor is a second guard the guard.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Literal, Self, TypeAlias

import regex

from fablewire.shared.text import english
from fablewire.shared.text.patterns import deferred
from fablewire.shared.text.words import (
    BEFORE_A_NOUN,
    KATAKANA,
    UNSPACED,
    NameWords,
    fold,
    folded_words,
    name_words,
    uninflected,
    word_pattern,
)
from fablewire.shared.world.entities import Entity, EntityKind, Item, World

_Span: TypeAlias = "re.Match[str] | regex.Match[str]"
_Naming = tuple[str, EntityKind, str, tuple[str, ...], str]
"""An id, a kind, a name, aliases, and what one of a pile is called."""


_LINKS = english.words("the of and in on at to from with for")
_NAME_PARTICLES = english.words(
    "de del della der den di da du la le van von bin ibn ben al el jr sr ii iii"
)
_RANKS = english.words(
    """captain commander general colonel major sergeant lieutenant corporal admiral inspector
    detective constable sheriff marshal officer agent doctor professor judge mayor governor warden
    king queen prince princess duke duchess count countess baron baroness emperor empress abbot
    abbess bishop reverend chief elder widow nurse keeper"""
)
TITLES = _RANKS | english.words(
    """mr mister mrs ms miss dr prof capt sgt lt st saint sir dame lord lady madam madame master
    mistress father mother brother sister uncle aunt auntie cousin granny grandma grandpa old young
    little big long tall fat mad poor good wise blind great dear black white red grey gray one"""
)
IN_FULL = {"dr": "doctor", "prof": "professor", "capt": "captain", "sgt": "sergeant"}
IN_FULL.update(lt="lieutenant", st="saint", madame="madam", auntie="aunt", mister="mr")
_EPITHETS = english.words("long tall fat mad poor good wise blind great dear one")
_AGES, _COLOURS = english.words("old young little big"), english.words("black white red grey gray")
_RIVAL_TITLES = (TITLES - _EPITHETS - _AGES - _COLOURS, _AGES, _COLOURS)
"""Two names that each have a title of one of these sets, and not the same one, are two people's."""
_FAMILY_TITLES = _RIVAL_TITLES[0] - _RANKS | {"widow"}
"""With a family name, these may mean any of the family."""
_WIVES = english.words("mrs lady madam widow")
_ORDINALS = english.words(
    "other another different ii iii iv jr sr junior senior younger elder"
).union(english.ORDINALS[1:])
# Names that are also words of the language, and so name someone only with a capital.
_EVERYDAY = english.words(
    """will may can do so an he no hope faith grace joy mercy charity patience rose lily ivy daisy
    violet heather holly hazel willow rowan reed ash fern moss flint stone clay brook river lake
    dawn summer winter spring autumn june april august rain storm snow frost sky star mark bill
    jack pat rob sue chase hunter mason cook smith baker miller porter page ward guy frank earnest
    rich sandy rusty amber ruby pearl jade crystal penny cliff dale glen heath hill wood fox wolf
    crow raven robin hawk drew grant miles art ray don nick chip buck wade lance pike price sage
    brown green gold silver bell cross marsh field hall lane west north south east swift sharp"""
)
_ASKED_OF = BEFORE_A_NOUN | english.words("i you he she it we they there anyone someone")


@dataclass(frozen=True, slots=True)
class Mention:
    entity_id: str
    start: int
    end: int
    """Past the possessive or particle, if there is one."""


def _head(words: NameWords) -> NameWords:
    """The key, for the key of the tower."""
    return words[: next((n for n, word in enumerate(words) if n and word in _LINKS), len(words))]


@lru_cache(maxsize=8192)
def _parts(kind: EntityKind, name: str) -> tuple[NameWords, ...]:
    """Ilse or Varn for Ilse Varn; letter for the sealed letter, but not sealed."""
    pieces = [piece for piece in regex.split(r"[\s・·]+", name.split(",")[0]) if piece]
    if regex.search(rf"[{UNSPACED}{KATAKANA}\p{{Hangul}}]", name):
        if kind != "character":
            return (folded_words(pieces[-1]),) if pieces else ()
        given = [name[1:]] if regex.fullmatch(r"[\p{Han}\p{Hangul}]{3}", name) else []
        return tuple(folded_words(piece) for piece in pieces + given if len(piece) > 1)
    head = _head(name_words(" ".join(pieces)))
    # Ilse's brother must not take Ilse's name from her.
    if kind != "character" or name[:1].islower() or regex.match(r"[^'‘’]*(?:['’]s|s['’]) ", name):
        return tuple(head[n:] for n in range(len(head)))
    own = tuple(word for word in head if word not in TITLES)
    # Of "The lame pedlar", only the last word names him.
    singles = own[-1:] if head != _head(folded_words(name)) or name[1:].islower() else own
    return (
        own,
        *((word,) for word in singles if len(word) > 1 and word not in _NAME_PARTICLES),
        *(("the", word) for word in head if word in _RANKS),
    )


@dataclass(frozen=True, slots=True)
class _Index:
    kinds: dict[str, EntityKind]
    whole: dict[NameWords, set[str]]
    fits: dict[NameWords, set[str]]
    by_id: dict[NameWords, set[str]]
    longest: dict[str, int]
    """The length of the longest name that starts with a word."""
    vocabulary: frozenset[str]
    proper: frozenset[str]
    """The words of people's own names."""
    names: dict[str, tuple[NameWords, ...]]
    """Each entity's name, and then its aliases."""


def _index(namings: tuple[_Naming, ...]) -> _Index:
    tables: list[dict[NameWords, set[str]]] = [defaultdict(set) for _ in range(3)]
    whole, partial, by_id = tables
    proper: set[str] = set()
    for key, kind, name, aliases, singular in namings:
        by_id[name_words(key.split("::")[-1])] |= {key}
        for part in (*_parts(kind, name), *_parts(kind, singular)):
            partial[part] |= {key}
        for each in (name, *aliases):
            whole[name_words(each)] |= {key}
            if (
                kind == "character"
                and each[:1].isupper()
                and name_words(each) == folded_words(each)
            ):
                proper.update(name_words(each))
    fits = {words: keys for words, keys in {**partial, **whole}.items() if words}
    return _Index(
        kinds={key: kind for key, kind, *_ in namings},
        whole={words: keys for words, keys in whole.items() if words},
        fits=fits,
        by_id=dict(by_id),
        longest={words[0]: len(words) for words in sorted(fits, key=len)},
        vocabulary=frozenset(word for words in fits for word in words),
        proper=frozenset(proper - _LINKS - _RANKS),
        names={
            key: tuple(map(name_words, (name, *aliases))) for key, _, name, aliases, _ in namings
        },
    )


# An index takes about a kilobyte for each entity, so few large ones are kept.
_small_index, _large_index = lru_cache(maxsize=128)(_index), lru_cache(maxsize=12)(_index)


@dataclass(frozen=True, eq=False)
class _Same:
    """A world as a key, by the identity of its entities, which are never altered."""

    world: World

    def __hash__(self) -> int:
        return id(self.world.entities)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.world.entities is self.world.entities


@lru_cache(maxsize=8)
def _index_of(key: _Same, kinds: frozenset[EntityKind]) -> _Index:
    named = (each for each in key.world.entities.values() if not kinds or each.kind in kinds)
    namings = tuple(_naming(each, key.world) for each in named)
    return (_small_index if len(namings) < 1000 else _large_index)(namings)


def _titles(words: Iterable[str]) -> set[str]:
    return {IN_FULL.get(word, word) for word in words if word in TITLES}


def _leading_titles(words: NameWords) -> NameWords:
    return tuple(takewhile(TITLES.__contains__, words[:-1]))


def _naming(entity: Entity, world: World) -> _Naming:
    # The name of a pile means the pile. A share that was split from it goes by its id.
    if isinstance(entity, Item) and entity.pile_id in world.entities:
        return entity.id, entity.kind, "", (), ""
    is_pile = isinstance(entity, Item) and entity.count and entity.name.endswith("s")
    return entity.id, entity.kind, entity.name, entity.aliases, entity.name[:-1] if is_pile else ""


class Names:
    """The names of a world's entities. Cheap to make, since worlds named alike share an index."""

    def __init__(self, world: World, kinds: Collection[EntityKind] | None = None) -> None:
        self._index = _index_of(_Same(world), frozenset(kinds or ()))
        self._favoured: Collection[str] = ()

    def favouring(self, entity_ids: Collection[str]) -> Self:
        """For a scene that has just named these: a name that one of them shares now means them."""
        names = copy(self)
        names._favoured = entity_ids
        return names

    def bearers(self, name: str) -> set[str]:
        """Those whose whole name or alias it is."""
        return set(self._index.whole.get(name_words(name), ()))

    def likeness(self, name: str) -> tuple[str, Literal["same", "likely", "possible"]] | None:
        """Who a name that is offered as new may really be, unless something tells them apart."""
        index, words = self._index, name_words(name)
        if len(bearers := self.bearers(name)) == 1:
            return min(bearers), "same"
        if key := self.resolve(name):
            return key, "possible" if self._may_be_kin(key, words) else "likely"
        mentions = self.mentions(name)
        if len({each.entity_id for each in mentions}) != 1 or re.search(r"['’]s?\s", name):
            return None
        key, before = mentions[0].entity_id, name_words(name[: mentions[0].start])
        own = index.names[key][0]
        # The brother of Ilse is not Ilse.
        if _LINKS.intersection(before) - {"the"} or self._told_apart(key, words):
            return None
        if not self._is_person(key):
            return (key, "likely") if words[-len(own) :] == own else None
        bare = own[len(_leading_titles(own)) :]
        if len(bare) > 1 or not set(before) - BEFORE_A_NOUN:
            # Boatwoman Ilse is Ilse Varn, but Tom Varn is only one of the family.
            return (key, "likely") if bare[0] in words else None
        # Innkeeper Hobb may be Hobb. Sam Oddie lacks the title that alone marks out Mrs Oddie.
        return (key, "possible") if _titles(own) <= _titles(words) else None

    def _told_apart(self, key: str, words: NameWords) -> bool:
        """Whether the titles or ordinals among some words are another's than this entity's."""
        own = {word for name in self._index.names[key] for word in name}
        if _ORDINALS.intersection(words) - own - _titles(words[:1]):
            return True
        ours, theirs = _titles(own), _titles(_leading_titles(words))
        return any(ours & r and theirs & r and not ours & theirs & r for r in _RIVAL_TITLES)

    def _may_be_kin(self, key: str, words: NameWords) -> bool:
        """Mr. Roe may be Anna Roe's father, and Mrs. Hobb is more likely Hobb's wife than Hobb."""
        names = self._index.names[key]
        titles = _titles(_leading_titles(words))
        if titles & _titles(word for name in names for word in name):
            return False
        bare = [word for word in names[0] if word not in TITLES]
        if len(bare) < 2:
            return bool(titles & _WIVES)
        return bool(titles & _FAMILY_TITLES) and bare[0] not in words

    def candidates(self, name: str) -> set[str]:
        """Every entity that a name could mean."""
        index = self._index
        if name in index.kinds:
            return {name}
        words = name_words(name)
        if not words:
            return set()
        found = (
            index.fits.get(words) or index.fits.get(folded_words(name)) or index.by_id.get(words)
        )
        return set(found or self._by_description(name, words))

    def _by_description(self, name: str, words: NameWords) -> Collection[str]:
        """Captain Ilse, Ilse the bold and Wren's letter, but not Ilse's brother."""
        if owned := regex.fullmatch(r"[^'’]{1,80}['’]s?\s+([^'’]+)", name):
            return {key for key in self.candidates(owned[1]) if not self._is_person(key)}
        bare = words[len(_leading_titles(words)) :]
        if "the" in bare[1:]:
            bare = bare[: bare.index("the", 1)]
        fits = self._index.fits.get(bare, ())
        return {key for key in fits if self._is_person(key) and not self._told_apart(key, words)}

    def _is_person(self, key: str) -> bool:
        return self._index.kinds[key] == "character"

    def resolve(self, name: str) -> str | None:
        candidates = self.candidates(name)
        return next(iter(candidates)) if len(candidates) == 1 else None

    def mentions(self, text: str) -> list[Mention]:
        """Each place where the text names an entity, taking the longest name that fits."""
        index = self._index
        words = folded_words(text)
        if not text.isascii():
            words = tuple(word if word.isascii() else self._known(word) for word in words)
        if index.longest.keys().isdisjoint(words):
            return []
        starts = [at for at, word in enumerate(words) if word in index.longest]
        spans: list[_Span] = [*word_pattern(text).finditer(text)]
        found, free = [], 0
        for at in starts:
            if at < free:
                continue
            most = min(index.longest[words[at]], len(words) - at)
            runs = (words[at : at + n] for n in range(most, 0, -1))
            run = next((r for r in runs if r in index.fits and _joined(text, spans, at, r)), ())
            if run:
                span = spans[at].start(), spans[at + len(run) - 1].end()
                key = self._one_of(index.fits[run], text, *span, run)
                if key and self._is_meant(text, mention := Mention(key, *span), run):
                    found.append(mention)
            free = at + len(run)
        return found

    def _one_of(
        self, fits: Collection[str], text: str, start: int, end: int, run: NameWords
    ) -> str:
        """The one entity, of those that some words fit, that the words around them allow."""
        before = _BEFORE_A_NAME().match(text, max(0, start - 60), start)
        after = _AFTER_A_NAME().match(text, end)
        if before or after:
            words = (
                *folded_words(before[0] if before else ""),
                *run,
                *folded_words(after[0] if after else ""),
            )
            fits = [
                key
                for key in fits
                if not self._told_apart(key, words)
                and not (self._is_person(key) and self._may_be_kin(key, words))
            ]
        if len(fits) > 1:
            fits = [key for key in fits if key in self._favoured]
        return min(fits) if len(fits) == 1 else ""

    def _known(self, word: str) -> str:
        vocabulary = self._index.vocabulary
        if word in vocabulary:
            return word
        return next((stem for stem in uninflected(word) if stem in vocabulary), word)

    def _is_meant(self, text: str, mention: Mention, run: NameWords) -> bool:
        """False where the words of a name are doing another job."""
        written = text[mention.start : mention.end]
        if _HYPHENED_BEFORE().match(text, 0, mention.start) or _HYPHENED().match(text, mention.end):
            return False
        if not self._is_person(mention.entity_id):
            return True
        before = found[1] if (found := _WORD_BEFORE().match(text, 0, mention.start)) else ""
        after = found[1] if (found := _WORD_AFTER().match(text, mention.end)) else ""
        if len(run) == 1 and run[0] in self._index.proper:
            if written.islower() and (run[0] in _EVERYDAY or fold(before) in english.ARTICLES):
                return False
            asks = fold(after) in _ASKED_OF or after.istitle()
            if run[0] in ("will", "may", "can") and written.isalpha() and not before and asks:
                return False
        # Ilse Brandt and Tom Varn are not Ilse Varn, and Tamsin Crake is not Tamsin.
        whole = run in self._index.whole
        if whole and (len(run) > 1 or not written[:1].isupper()):
            return True
        mid_sentence = not whole and _NAME_BEFORE().match(text, 0, mention.start)
        neighbours = (before if mid_sentence else "", after if written[-2:-1] not in "'’" else "")
        return not any(self._is_strange_name(word) for word in neighbours)

    def _is_strange_name(self, word: str) -> bool:
        folded = fold(word)
        known = folded in self._index.vocabulary or folded in TITLES
        return len(word) > 1 and word.istitle() and not known


_HYPHENED = deferred(r"-(?!(?:san|kun|chan|sama|senpai|sensei)\b)\p{Latin}")
_HYPHENED_BEFORE = deferred(r"(?r)\p{Latin}-")
_WORD_BEFORE = deferred(r"(?r)([\p{L}\p{M}]+) ")
_NAME_BEFORE = deferred(r"(?r)\p{Ll},? [\p{L}\p{M}]+ ")
_WORD_AFTER = deferred(r" ([\p{L}\p{M}]+)")
_SHORT = "mr|mrs|ms|dr|prof|capt|sgt|lt|st"
# A title counts only with its capital, and an ordinal only after an article: "at first Hobb".
_BEFORE_A_NAME = deferred(
    rf"(?r)\b(?:(?:(?i:{_SHORT})\.? |(?:{'|'.join(map(str.title, sorted(TITLES)))}) ){{1,3}}"
    rf"|(?i:(?:an?|the|his|her|your|their) (?:{'|'.join(sorted(_ORDINALS - _RANKS))})|another) "
    r"(?:(?!(?:of|to|at|in|on|for|with|from|by|and|the|an?|day|time) )\p{Ll}+ (?=\p{Ll}))?)"
)
_AFTER_A_NAME = deferred(r",? (?:II|III|IV|Jr|Sr|Junior|Senior)\b| the \p{Lu}\p{Ll}+\b")
_WITHIN_A_NAME = deferred(r"[^!?;:。、，！？]{0,12}")


def _joined(text: str, spans: Sequence[_Span], at: int, run: NameWords) -> bool:
    """Whether the words stand together, as a name's do, and not in two sentences."""
    for n, word in enumerate(run[:-1], at):
        gap = text[spans[n].end() : spans[n + 1].start()]
        if not _WITHIN_A_NAME().fullmatch(gap) or ("." in gap and len(word) > 4):
            return False
    return True
