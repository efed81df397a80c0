"""Takes the markup out of a model's reply as it streams, and notes its `[[phrase|line]]` marks.

It reads one character at a time, so how the reply is split cannot change the result. It holds a
character back only while that may yet turn out to be markup.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import Final

import regex

from fablewire.narrator.reply.clickables import MarkedPhrase

_LONGEST_PHRASE: Final = 80
_LONGEST_LINE: Final = 240
_NO_MARKUP: Final = re.compile(r"[^<\[(*`_\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
"""Outside a mark, each of these would only be shown."""
_TAG: Final = regex.compile(
    r"<(?P<closing>/)?(?P<name>[A-Za-z][\w:-]{0,40})(?P<rest> [\w-]+ ?=[^<>\n]*| ?/)? ?>"
    r"|<[|｜!][^<>\n]{1,80}>"
)
"""Anything else in angle brackets is prose: <ACCESS DENIED>."""
_INLINE: Final = frozenset(
    [
        "a",
        "b",
        "br",
        "code",
        "del",
        "div",
        "em",
        "i",
        "mark",
        "p",
        "q",
        "s",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "u",
    ]
)
_NOTE: Final = regex.compile(
    r"\(\(|[(\[] ?(?:OOC\b.|out of character|(?:author['’]s |narrator['’]s |GM |DM )?note:|A/N:)",
    regex.IGNORECASE,
)
"""The start of a note to the player."""
EMPHASIS: Final = ("\x0e", "\x0f")
"""What stands for the asterisks around *some words*. No reply's own control character is kept."""
_UNSHOWN: Final = frozenset(
    "think thinking thought reasoning action scene note script style count".split()  # noqa: SIM905
)
"""Elements whose content goes too: the model's reasoning, its echoes of the prompt, its sums."""
_SUM: Final = re.compile(r"([^,;]+?)[ :=]*([-+−–]) ?\$?(\d{1,9})\b")


class Markup:
    def __init__(self, *, keep_emphasis: bool = False) -> None:
        self.marks: list[MarkedPhrase] = []
        self.moved: dict[str, int] = {}
        self._keep_emphasis = keep_emphasis
        self._emphasised = False
        self._depth = 0
        self._state: Callable[[str], None] = self._in_prose
        self._shown: list[str] = []
        self._last = "\n"
        self._held = ""
        self._phrase: str | None = None
        """What has been shown of the mark that is open."""
        self._awaited = ""

    def feed(self, text: str) -> str:
        at = 0
        while at < len(text):
            is_plain = self._state == self._in_prose and self._phrase is None
            if is_plain and (run := _NO_MARKUP.match(text, at)):
                self._show(run[0])
                at = run.end()
                continue
            char, at = text[at], at + 1
            # A database may refuse a NUL or half a surrogate pair, and a terminal obeys an escape.
            if char in "\n\t" or unicodedata.category(char) not in ("Cc", "Cs"):
                self._state(char)
        shown, self._shown = "".join(self._shown), []
        return shown

    def finish(self) -> str:
        return self.feed("\n")

    def _show(self, text: str) -> None:
        self._shown.append(text)
        self._last = text[-1]
        self._emphasised &= self._last != "\n"
        if self._phrase is not None:
            self._phrase += text
            if "\n" in text or len(self._phrase) > _LONGEST_PHRASE:
                self._phrase = None

    def _hold(self, text: str, state: Callable[[str], None]) -> None:
        self._held, self._state = text, state

    def _resume(self, text: str) -> None:
        self._hold("", self._in_prose)
        for char in text:
            self._state(char)

    def _in_prose(self, char: str) -> None:
        if char == "<":
            self._hold(char, self._in_tag)
        elif char in "[(":
            self._hold(char, self._after_bracket)
        elif char == "*":
            self._hold(char, self._in_asterisks)
        elif char == "]" and self._phrase is not None:
            self._close_mark("")
        elif char == "|" and self._phrase is not None:
            self._hold("", self._in_spoken_line)
        elif char == "`":
            self._hold(char, self._in_backticks)
        elif char == "_" and self._last.isalnum():
            self._hold(char, self._after_underscore)
        elif char != "_":
            self._show(char)

    def _in_tag(self, char: str) -> None:
        held = self._held + char
        tag = _TAG.fullmatch(held, partial=True)
        if tag and not tag.partial and self._is_markup(tag):
            name = (tag["name"] or "").lower()
            self._awaited = f"</{name}>"
            hides = name in _UNSHOWN and not tag["closing"] and not held.endswith("/>")
            self._hold("", self._in_unshown if hides else self._in_prose)
            if name == "br" or (name == "p" and tag["closing"]):
                self._show("\n" if name == "br" else "\n\n")
        elif tag and tag.partial and len(held) < _LONGEST_LINE:
            self._held = held
        else:
            self._show("<")
            self._resume(held[1:])

    def _is_markup(self, tag: regex.Match[str]) -> bool:
        """One bare word may be prose too, as in: The sign says <closed>."""
        name = tag["name"]
        if not name or tag["closing"] or tag["rest"] or name.lower() in _INLINE | _UNSHOWN:
            return True
        return name.islower() and self._last == "\n"

    def _in_unshown(self, char: str) -> None:
        self._held = (self._held + char.lower())[-_LONGEST_LINE:]
        if self._held.endswith(self._awaited):
            for name, sign, by in _SUM.findall(self._held) if self._awaited == "</count>" else ():
                self.moved[name.strip()] = int(by) * (1 if sign == "+" else -1)
            self._resume("")

    def _after_bracket(self, char: str) -> None:
        held = self._held + char
        if held == "[[":
            self._phrase = ""
            self._resume("")
        elif not (note := _NOTE.fullmatch(held, partial=True)):
            self._show(held[0])
            self._resume(held[1:])
        elif note.partial:
            self._held = held
        elif held[-1] in ")]":
            # "[OOC]" labels the rest of its line.
            self._resume("OOC:")
        else:
            self._depth = 0
            self._state = self._in_note
            for each in held:
                self._state(each)

    def _in_note(self, char: str) -> None:
        self._depth += (char in "([") - (char in ")]")
        if not self._depth:
            self._resume("")

    def _in_asterisks(self, char: str) -> None:
        if char == "*":
            self._held += char
            return
        if self._held == "*" and char == " " and self._last in "\n " and not self._emphasised:
            self._show("-" if self._last == "\n" else "*")
        elif self._held == "*" and self._keep_emphasis:
            self._shown.append(EMPHASIS[self._emphasised])
            self._emphasised = not self._emphasised
        self._resume(char)

    def _in_spoken_line(self, char: str) -> None:
        if char == "]":
            self._close_mark(self._held)
        elif char == "\n" or len(self._held) > _LONGEST_LINE:
            self._phrase = None
            self._resume(char)
        else:
            self._held += char

    def _close_mark(self, speaks: str) -> None:
        if phrase := " ".join((self._phrase or "").split()):
            self.marks.append(MarkedPhrase(phrase, plain_line(speaks)))
        self._phrase = None
        self._hold("", self._after_mark)

    def _after_mark(self, char: str) -> None:
        self._resume("" if char == "]" else char)

    def _in_backticks(self, char: str) -> None:
        names_a_language = self._held.startswith("```") and char.isascii() and char.islower()
        if char == "`" or names_a_language:
            self._held += char
        else:
            self._resume(char)

    def _after_underscore(self, char: str) -> None:
        if char.isalnum():
            self._show("_")
        self._resume(char)


def plain_line(text: str) -> str:
    """A whole text without its markup, on one line."""
    markup = Markup()
    return " ".join((markup.feed(text) + markup.finish()).split())
