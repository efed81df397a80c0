"""Takes the markup out of a model's reply as it streams, and notes its `[[phrase|line]]` marks.

Each piece of markup is known by its first character, and its pattern matches only once no more text
could change the match. Until then it is held back, so how the reply is split changes nothing.
"""

import re
from typing import Final

import regex

from fablewire.narrator.reply.clickables import MarkedPhrase
from fablewire.shared.text.english import words

EMPHASIS: Final = ("\x0e", "\x0f")
"""What stands for the asterisks around *some words*. No reply's own control character is kept."""
_CONTROL: Final = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
"""A database may refuse a NUL or half a surrogate pair, and a terminal obeys an escape."""
_LONGEST_PHRASE: Final = 80
_PLAIN_UNTIL: Final = re.compile(r"[<\[(*`_|\]]|\Z")
_NOTE: Final = r"OOC\b.|out of character|(?:(?:author|narrator)['’]s |[GD]M )?note:|A/N:"
_BRACKETS: Final = r"[(\[](?:[^()\[\]]++|" * 6 + "(?!)" + r")*+[)\]]" * 6
_FORMS: Final = {
    # Anything else in angle brackets is prose: <ACCESS DENIED>.
    "<": r"<(?P<closing>/)?(?P<name>[A-Za-z][\w:-]{0,40})"
    r"(?P<rest> [\w-]{1,40} ?=[^<>\n]{0,200}| ?/)? ?>|<[|｜!][^<>\n]{1,80}>",
    "[(": rf"(?i)\[\[|(?P<label>. ?OOC[)\]])|(?=\(\(|. ?(?:{_NOTE})){_BRACKETS}",
    "|]": r"(?:\|(?P<speaks>[^\]\n]{0,240}+))?+(?:(?P<closed>\](?:\]|(?=[^\]])))|(?=[^\]]))",
    "*": r"(?s)\*++(?=(?P<next>.))",
    "_": r"(?s)_(?=(?P<next>.))",
    "`": r"(?s)(?:```[a-z`]*+|``?+(?!`))(?=.)",
}
_MARKUP: Final = {char: regex.compile(form) for chars, form in _FORMS.items() for char in chars}
_INLINE: Final = words("a b br code del div em i mark p q s small span strong sub sup u")
_UNSHOWN: Final = words("think thinking thought reasoning action scene note script style count")
"""Elements whose content goes too: the model's reasoning, its echoes of the prompt, its sums."""
_SUM: Final = re.compile(r"([^,;]+?)[ :=]*([-+−–]) ?\$?(\d{1,9})\b")
_LONGEST_SUMS: Final = 240


class Markup:
    def __init__(self, *, keep_emphasis: bool = False) -> None:
        self.marks: list[MarkedPhrase] = []
        self.moved: dict[str, int] = {}
        self._keep_emphasis, self._emphasised = keep_emphasis, False
        self._shown = self._held = self._unshown = ""
        self._last = "\n"
        self._phrase: str | None = None
        """What has been shown of the mark that is open."""

    def feed(self, text: str) -> str:
        text, at = self._held + _CONTROL.sub("", text), 0
        while at < len(text) and (end := self._read(text, at)) > at:
            at = end
        shown, self._shown, self._held = self._shown, "", text[at:]
        return shown

    def finish(self) -> str:
        return self.feed("\n")

    def _read(self, text: str, at: int) -> int:
        """Gives how far it has got, which is no further if it must wait for more."""
        if self._unshown:
            return self._skip(text, at)
        form = None if text[at] in "|]" and self._phrase is None else _MARKUP.get(text[at])
        found = form.match(text, at, partial=True) if form else None
        if found and (found.partial or self._take(found)):
            return at if found.partial else found.end()
        end = next(_PLAIN_UNTIL.finditer(text, at + 1)).start()
        self._show(text[at:end])
        return end

    def _skip(self, text: str, at: int) -> int:
        closed = re.compile(f"</{self._unshown}>", re.IGNORECASE).search(text, at)
        start = max(at, (closed.start() if closed else len(text) - 20) - _LONGEST_SUMS)
        if closed and self._unshown == "count":
            for name, sign, by in _SUM.findall(text[start : closed.start()].lower()):
                self.moved[name.strip()] = int(by) * (1 if sign == "+" else -1)
        self._unshown = "" if closed else self._unshown
        return closed.end() if closed else start

    def _take(self, found: regex.Match[str]) -> bool:
        """Whether it is markup after all."""
        match found[0][0]:
            case "<":
                return self._tag(found)
            case "[" | "(" if found["label"]:
                self._show("OOC:")
            case "[" if found[0] == "[[":
                self._phrase = ""
            case "|" | "]":
                phrase, self._phrase = " ".join((self._phrase or "").split()), None
                if phrase and found["closed"]:
                    self.marks.append(MarkedPhrase(phrase, plain_line(found["speaks"] or "")))
            case "_":
                return not (self._last.isalnum() and found["next"].isalnum())
            case "*" if found[0] == "*":
                if found["next"] == " " and self._last in "\n " and not self._emphasised:
                    self._show("-" if self._last == "\n" else "*")
                elif self._keep_emphasis:
                    self._shown += EMPHASIS[self._emphasised]
                    self._emphasised = not self._emphasised
        return True

    def _tag(self, tag: regex.Match[str]) -> bool:
        """One bare word may be prose too, as in: The sign says <closed>."""
        name = (tag["name"] or "").lower()
        if name in _UNSHOWN and not tag["closing"] and not tag[0].endswith("/>"):
            self._unshown = name
        elif name == "br" or (name == "p" and tag["closing"]):
            self._show("\n" if name == "br" else "\n\n")
        is_known = not name or tag["closing"] or tag["rest"] or name in _INLINE | _UNSHOWN
        return bool(is_known) or (tag["name"].islower() and self._last == "\n")

    def _show(self, text: str) -> None:
        self._shown, self._last = self._shown + text, text[-1]
        self._emphasised &= "\n" not in text
        if self._phrase is not None:
            is_over = "\n" in text or len(self._phrase + text) > _LONGEST_PHRASE
            self._phrase = None if is_over else self._phrase + text


def plain_line(text: str) -> str:
    """A whole text without its markup, on one line."""
    markup = Markup()
    return " ".join((markup.feed(text) + markup.finish()).split())
