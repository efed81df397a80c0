"""Small turns of phrase, and a rough measure of whether two texts speak of one thing."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from fablewire.shared.language.phrases import Phrase, filled
from fablewire.shared.language.tags import is_english, locale_of
from fablewire.shared.plot.playbook import Manner
from fablewire.shared.text.english import ARTICLES, FUNCTION_WORDS, POSSESSIVES, any_of
from fablewire.shared.text.stemming import stem
from fablewire.shared.text.words import name_words
from fablewire.shared.world.entities import Entity, Item

_DETERMINED = re.compile(rf"{any_of(ARTICLES | POSSESSIVES | {'some'})}\s")


def the(entity: Entity, language: str = "") -> str:
    """Its name within a sentence: "the sealed letter", but "Ilse Varn". In any language but
    English, a name brings its own article."""
    common = entity.name[:1].islower() and not _DETERMINED.match(entity.name)
    return f"the {entity.name}" if common and is_english(language) else entity.name


def listed(entities: Iterable[Entity], language: str, conjunction: str = "and") -> str:
    def counted(entity: Entity) -> str:
        count = f" ({entity.count})" if isinstance(entity, Item) and entity.count else ""
        return the(entity, language) + count

    return in_a_list([*map(counted, entities)], conjunction, language)


def in_a_list(texts: Sequence[str], conjunction: str, language: str) -> str:
    *others, last = texts
    if is_english(language):
        return f"{', '.join(others)} {conjunction} {last}" if others else last
    if (locale := locale_of(language)) is None:
        return ", ".join(texts)
    from babel.lists import format_list

    return format_list(texts, "or" if conjunction == "or" else "standard", locale)


def say(manner: Manner, phrase: Phrase, /, **values: Entity | Sequence[Entity] | str) -> str:
    """One of the engine's phrases, in the story's language."""

    def spelt(value: Entity | Sequence[Entity] | str) -> str:
        if isinstance(value, Sequence):
            return value if isinstance(value, str) else listed(value, language=manner.language)
        return the(value, manner.language)

    text = filled(manner.say(phrase), **{name: spelt(value) for name, value in values.items()})
    return text[:1].upper() + text[1:]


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
    return set().union(*map(_keys_in, text.split()))


@lru_cache(maxsize=8192)
def _keys_in(chunk: str) -> tuple[str, ...]:
    found = (word for word in name_words(chunk) if word not in FUNCTION_WORDS)
    return tuple(stem(word)[:5] for word in found if len(word) > 2 or not word.isascii())
