"""The words of a command: where it starts, and which slips of the finger it may have."""

import re
from collections.abc import Iterable
from typing import Final

import regex

from fablewire.shared.text.english import ARTICLES, POSSESSIVES, any_of

_PREAMBLE: Final = re.compile(
    r"(?:(?:(?:i['’]?m|i am|we['’]re|we are)(?= (?:\w+ing|about to|gonna)\b)|i['’]d like to"
    r"|i (?:think|guess) i(?:['’]ll| will)|i(?:['’]ll| will| shall)?|we(?:['’]ll| will| shall)?"
    r"|let['’]?s|let me|please|then|now|just|gonna"
    r"|(?:ok|okay|all ?right|fine|yes|yeah|sure|well|right|so)(?=,| (?:i|we|let['’]?s)\b)|ok|okay"
    r"|(?:try|attempt|want|decide|choose|about) to"
    rf"|going to(?! {any_of(ARTICLES | POSSESSIVES)})"
    r"|carefully|quickly|quietly|slowly)[\s,]+(?=\S))*",
    re.IGNORECASE,
)


def bare_command(text: str) -> str:
    """The text from its verb on: "I quietly open it." is "open it"."""
    spaced = " ".join(text.split()).strip(" >*.!?")
    preamble = _PREAMBLE.match(spaced)
    return spaced[preamble.end() if preamble else 0 :]


def unquoted(label: str) -> str:
    """A label that is one speech, without its quotation marks."""
    speech = re.fullmatch(r'["“«]\s*([^"“”«»]+?)\s*["”»]', label)
    return speech[1] if speech else label


def is_slip(typed: str, word: str) -> bool:
    """Two letters changed places, or one was left out or doubled. That seldom makes a word."""
    if len(word) < 3 or typed == word or typed[:1] != word[:1] or abs(len(typed) - len(word)) > 1:
        return False
    places = range(1, len(word))
    slips = [word[:n] + word[n + 1 : n + 2] + word[n] + word[n + 2 :] for n in places]
    if len(word) > 3:
        slips += (
            slip for n in places for slip in (word[:n] + word[n + 1 :], word[: n + 1] + word[n:])
        )
    return typed in slips


def is_one_letter_off(typed: str, word: str) -> bool:
    """Any one letter is wrong, missing or extra. In a short word that often makes another."""
    if len(word) < 4 or typed[:1] != word[:1] or abs(len(typed) - len(word)) > 1:
        return False
    return bool(regex.fullmatch(f"(?:{regex.escape(word)}){{e<=1}}", typed))


def nearest(typed: str, known: Iterable[str], *, longer_than: int) -> str | None:
    """The one known word that this is a slip for. In a longer word any one letter may be wrong."""
    near = {
        word
        for word in known
        if is_slip(typed, word) or (len(word) > longer_than and is_one_letter_off(typed, word))
    }
    return near.pop() if len(near) == 1 else None
