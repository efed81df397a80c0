"""Which offered choice a typed line is, judged with no model.

It answers only when it is sure. A line must start with the label's verb, and every word of it must
be the label's own or one that changes nothing. So a refusal, a question or a mere mention needs no
rule of its own: each has some word that the label lacks.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final, NamedTuple

import regex

from fablewire.shared.text.english import (
    ARTICLES,
    CARDINALS,
    DEMONSTRATIVES,
    DENIALS,
    IRREGULAR_VERBS,
    ORDINALS,
    words,
)
from fablewire.shared.text.stemming import stem
from fablewire.shared.text.words import name_words
from fablewire.shared.typed.words import bare_command, is_one_letter_off, is_slip

_LONGEST: Final = 300
_LETTERS_FOR_A_GUESS: Final = 12
"""A wrong letter is forgiven only in a line that has this many."""


_EMPTY: Final = (
    ARTICLES | DEMONSTRATIVES | words("my your our own some do now then please just instead anyway")
)
_LIGHT: Final = words("to of for about at with and him her his them their it")
"""A label's own may be left out."""
_PARTICLES: Final = words("in out up down on off away back over under through from behind")
_HEDGES: Final = words(
    "hardly barely nearly only scarcely mentally possibly probably hypothetically"
)
_TOLD_IN_THE_PAST: Final = words(
    """break bring buy catch choose come dig draw drink drive eat feed fight find flee fly get give
    go hang hide hold keep light make pay ride ring run say sell send shoot sing sit sleep speak
    stand steal strike swim take tell throw wear write"""
)
"""Not every irregular verb, since "left", "saw" and "fell" are other words too."""
_ALIKE: Final = {
    **{"into": "in", "onto": "on", "towards": "to", "toward": "to"},
    **{"me": "you", "myself": "yourself"},
    **{IRREGULAR_VERBS[verb].tense: verb for verb in _TOLD_IN_THE_PAST},
}
_ORDINALS, _CARDINALS = ORDINALS[:8], CARDINALS[:8]
_BY_PLACE: Final = re.compile(
    r"(?:(?:take|pick|choose|select|do|go with|go for) )?(?:the )?(?:"
    rf"(?P<ordinal>{'|'.join(_ORDINALS)}|last|\d{{1,3}}(?:st|nd|rd|th)) (?:one|option|choice)"
    rf"|(?:option|choice|number|no\.?|#) ?(?P<number>\d{{1,3}}|{'|'.join(_CARDINALS)})"
    r")(?:,? please)?"
)
_SPEECH: Final = re.compile(
    r"(?:say|shout|whisper|speak|utter|cry|call out)(?: the words?)?[:,]? ", re.I
)
_ASIDE: Final = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CLAUSE_END: Final = re.compile(r"[,;:—]|(?:(?<=\w{4})|(?<=[”\"]))\. | (?:and|before|after|while) ")


class _Word(NamedTuple):
    text: str
    stem: str
    is_sure: bool = False


def choice_meant(typed: str, labels: Sequence[str], scene: str) -> int | None:
    """The place of the one label that the line surely is. No word of `scene` is a typo."""
    if len(typed) > _LONGEST:
        return None
    is_question = typed.rstrip(" !\"'”’").endswith(("?", "？"))
    command = bare_command(typed)
    if not is_question and (place := _BY_PLACE.fullmatch(command.casefold())):
        number = _number(place["ordinal"] or place["number"], len(labels))
        return number - 1 if 1 <= number <= len(labels) else None
    spelt = set(re.findall(r"\w+", scene.casefold()))
    said = [word._replace(is_sure=word.text in spelt) for word in _words(command)]
    faults = {
        n: found
        for n, label in enumerate(labels)
        if ("?" in label or not is_question) and (found := _faults_in(said, label)) is not None
    }
    exact = [n for n, found in faults.items() if not found]
    return min(exact or faults) if len(exact or faults) == 1 else None


def says(typed: str, phrase: str) -> bool:
    """Whether a line is this phrase, starts with it, or speaks it."""
    if typed.rstrip().endswith("?") and "?" not in phrase:
        return False
    command, wanted = bare_command(typed[:_LONGEST]), _words(bare_command(phrase))
    spoken = _SPEECH.sub("", command, count=1) if _SPEECH.match(command) else command
    if not wanted:
        # It has only words that a command may do without, such as "please".
        return _letters(phrase) in (_letters(typed[:_LONGEST]), _letters(spoken))
    return any(
        _faults(said[:end], wanted) is not None and not _is_taken_back(said[end:])
        for said in map(_words, (command, spoken))
        for end in (len(said), len(wanted))
    )


def _letters(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold()) or [text.strip()]


def _is_taken_back(rest: Sequence[_Word]) -> bool:
    return any(word.text in DENIALS | {"is", "was", "would", "if"} for word in rest)


def _number(word: str, count: int) -> int:
    if digits := re.match(r"\d+", word):
        return int(digits[0])
    return count if word == "last" else (*_ORDINALS, *_CARDINALS).index(word) % len(_ORDINALS) + 1


def _faults_in(said: Sequence[_Word], label: str) -> int | None:
    """A long label may be typed as far as the end of its first clause."""
    whole = bare_command(_ASIDE.sub(" ", label))
    if (found := _faults(said, _words(whole))) is not None:
        return found
    clause = _words(_CLAUSE_END.split(whole, maxsplit=1)[0])
    found = _faults(said, clause) if len(clause) > 1 else None
    return None if found is None else found + 1


def _faults(said: Sequence[_Word], label: Sequence[_Word]) -> int | None:
    """How many words were mistyped or left out, or None if the line is something else."""
    own = {word.stem for word in label}
    said = [word for word in said if word.stem in own or not _is_manner(word.text)]
    may_guess = sum(len(word.text) for word in said) >= _LETTERS_FOR_A_GUESS
    left, furthest, faults = dict(enumerate(label)), 0, 0
    for word in said:
        is_verb = len(left) == len(label)
        # A particle may stand anywhere: "wind back the watch".
        places = [n for n in left if n >= furthest or left[n].text in _PARTICLES]
        places = places[:1] if is_verb else places
        found = next((n for n in places if left[n].stem == word.stem), None)
        if found is None and not word.is_sure:
            near = (n for n in places if _is_typo(word.text, left[n].text, is_verb, may_guess))
            found, faults = next(near, None), faults + 1
        if found is not None:
            furthest = furthest if left.pop(found).text in _PARTICLES else found
        elif not _adds_nothing(word.text, label, follows_verb=len(left) == len(label) - 1):
            return None
    has_particle = any(each.text in _PARTICLES for n, each in enumerate(label) if n not in left)
    spare = _LIGHT | _PARTICLES if has_particle else _LIGHT
    missing = [n for n, word in left.items() if word.text not in spare]
    is_bare_verb = len(label) > 1 and len(left) == len(label) - 1
    if not said or 0 in left or is_bare_verb or not all(_only_describes(label, n) for n in missing):
        return None
    return faults + len(left)


def _adds_nothing(word: str, label: Sequence[_Word], *, follows_verb: bool) -> bool:
    """As in "climb up the wall" and "ask her about Tuesday"."""
    if word in ("to", "of") or is_slip(word, "the"):
        return True
    if not follows_verb or len(label) < 2:
        return False
    if label[1].text in ("about", "for"):
        return word in ("him", "her", "them")
    return word in ("up", "over") and (_LIGHT | _PARTICLES).isdisjoint(w.text for w in label)


def _only_describes(label: Sequence[_Word], place: int) -> bool:
    """As "forged" does, in "the forged passport"."""
    pair = {word.text for word in label[place : place + 2]}
    return len(pair) == 2 and pair.isdisjoint(_LIGHT | _PARTICLES | DENIALS)


def _is_typo(typed: str, word: str, is_verb: bool, may_guess: bool) -> bool:
    # With a letter left out, a short word is often another: "coat" and "cat".
    slipped = is_slip(typed, word) and (len(word) > 4 or len(typed) >= len(word))
    guessed = may_guess and (len(word) > 5 or not is_verb) and is_one_letter_off(typed, word)
    return word.isalpha() and (slipped or guessed)


def _is_manner(word: str) -> bool:
    return len(word) > 5 and word.endswith("ly") and word not in _HEDGES


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[_Word, ...]:
    spelt = regex.sub(r"(?i)n['’]t\b|(?<=\bdo)nt\b", " not", text)
    spelt = re.sub(r"(?i)^(?:x|inspect|look at) ", "examine ", spelt)
    folded = (word for part in spelt.split() for word in name_words(part))
    plain = [_ALIKE.get(word, word) for word in folded if word not in _EMPTY]
    return tuple(_Word(word, stem(word)) for word in plain)
