"""The keywords of a text, in any script.

Keywords are stored, so a change to what this module returns needs a migration that empties the
index.
"""

import hashlib
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import Final

import regex
import snowballstemmer

# These scripts put no space between words, or none before a particle.
_UNSPACED: Final = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)
_LETTER: Final = r"[\p{L}\p{M}\p{N}]"
_SPACED: Final = rf"[{_LETTER}--{_UNSPACED}]"
_WORD: Final = regex.compile(
    rf"(?V1)([{_LETTER}&&{_UNSPACED}]+)|({_SPACED}+(?:['’]{_SPACED}+)*|\p{{Emoji_Presentation}})"
)
_CLITIC: Final = regex.compile(r"^(?:[cdjlmnst]|qu|dell|all|un)'(?=..)|'(?:s|d|m|ll|re|ve)$")
# Accents and vowel points, which writers and players often leave out.
_OPTIONAL_MARK: Final = regex.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_LONGEST_WORD: Final = 40

_STEMMERS: Final = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
    "ARMENIAN": "armenian",
}

_COMMON: Final = """
    a about after again all also am an and any are aren't as at be because been before being both
    but by can can't could couldn't did didn't do does doesn't doing don't during each for from had
    hadn't has hasn't have haven't having he her here hers herself him himself his how i if in into
    is isn't it its itself just me might more most my myself no nor not of off on or other our ours
    ourselves out over shall she should so some such than that the their theirs them themselves
    then there these they this those through to too up us very was wasn't we were weren't what when
    where which while who whom whose why will with won't would wouldn't you your yours yourself
"""
_STOP_WORDS: Final = frozenset(_COMMON.split())

# A story says "gave" where a question says "did give", and no stemmer joins the two.
_IRREGULAR: Final = """
    arise arose arisen, awake awoke awoken, become became, begin began begun, bend bent,
    bite bitten, bleed bled, blow blew blown, break broke broken, bring brought, build built,
    burn burnt, buy bought, catch caught, choose chose chosen, cling clung, come came, creep crept,
    deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
    fling flung, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
    forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given, go went gone,
    grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, kneel knelt,
    know knew known, lead led, leap leapt, learn learnt, leave left, lend lent, light lit,
    lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, ring rang rung,
    rise risen, run ran, say said, see saw seen, seek sought, sell sold, send sent,
    shake shook shaken, shine shone, shoot shot, show shown, sing sang sung, sink sank sunk,
    sit sat, slay slew slain, sleep slept, slide slid, speak spoke spoken, spend spent, spin spun,
    spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung, strike struck,
    swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken, teach taught,
    tear tore torn, tell told, think thought, throw threw thrown, understand understood,
    wake woke woken, wear wore worn, weave wove woven, weep wept, win won, write wrote written,
    child children, foot feet, knife knives, man men, mouse mice, thief thieves, tooth teeth,
    wife wives, wolf wolves, woman women
"""
_PLAIN_FORM: Final = {
    form: forms[0] for forms in map(str.split, _IRREGULAR.split(",")) for form in forms[1:]
}


def keywords(text: str) -> list[str]:
    """Each word that says something, in order, without its case, accents or inflection."""
    found: list[str] = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if run:
            found += [one + other for one, other in pairwise(run)]
            found += [letter for letter in run if len(run) == 1 or _is_a_word(letter)]
        elif stem := _stem(word[:_LONGEST_WORD]):
            found.append(stem)
    return found


def key(term: str) -> int:
    """The 64 bits that stand for a term in the index."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest())


def _is_a_word(letter: str) -> bool:
    return unicodedata.name(letter, "").startswith(("CJK", "HANGUL"))


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    word = _CLITIC.sub("", word.replace("’", "'"))
    if word in _STOP_WORDS:
        return ""
    language = _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0])
    if language != "russian":
        word = _unmarked(word)
    if language:
        # A stemmer keeps its place in the word, so threads cannot share one.
        word = snowballstemmer.stemmer(language).stemWord(_PLAIN_FORM.get(word, word))
    return word


def _unmarked(word: str) -> str:
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare)
