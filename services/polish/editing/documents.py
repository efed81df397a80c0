"""A file's text as the parsers read it, and its places as an editor counts them."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Final, NamedTuple

from fablewire.polish.codes import Fatal
from fablewire.polish.decoding import UNSAFE, decode
from fablewire.shared.api.drafts import Span
from fablewire.shared.text.ink_source import COMMENT

LISTED: Final = re.compile(r"[^,\s](?:[^,]*[^,\s])?")
"""One of several names that commas part."""
_UNREAD_BY_INK: Final = re.compile(f"{COMMENT.pattern}|{UNSAFE.pattern}", re.DOTALL)
_WIDE: Final = re.compile("[\U00010000-\U0010ffff]")


def text_of(content: bytes) -> str:
    """As an editor shows a file, even one that polish refuses for its encoding."""
    try:
        return decode(content, may_be_unsafe=True)
    except Fatal:
        return content.decode("utf-8-sig", "replace")


class Place(NamedTuple):
    """Part of a document's `text`."""

    file: str
    start: int
    end: int


class Document:
    def __init__(self, path: str, held: str) -> None:
        """`held` is as the editor holds it, with any line ends and byte order mark."""
        self.path, text = path, held.lstrip("\ufeff")
        self._marks = len(held) - len(text)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._starts = [0, *accumulate(len(row) + 1 for row in self.text.split("\n"))]
        self._wide = [found.start() for found in _WIDE.finditer(self.text)]

    def row(self, line: int) -> Place:
        """Without its line end. A line past the last is the last."""
        line = min(max(line, 1), len(self._starts) - 1)
        return Place(self.path, self._starts[line - 1], self._starts[line] - 1)

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def offset(self, line: int, column: int) -> int:
        """Of a place as the parsers count it, in code points."""
        _, start, end = self.row(line)
        return min(start + column - 1, end)

    def cursor(self, line: int, column: int) -> int:
        """Of a place as a `Span` counts it."""
        _, start, end = self.row(line)
        units = max(0, column - 1 - self._marks * (line == 1))
        encoded = self.text[start:end].encode("utf-16-le", "replace")
        return start + len(encoded[: 2 * units].decode("utf-16-le", "ignore"))

    def span(self, start: int, end: int) -> Span:
        (line, column), (last, past) = self._counted(start), self._counted(end)
        return Span(file=self.path, line=line, column=column, end_line=last, end_column=past)

    def trimmed(self, start: int, end: int) -> Place:
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        return Place(self.path, start, start + len(text.strip()))

    def as_ink(self, filler: str = " ") -> str:
        """With its comments blanked, where the compiler cuts them out and moves what follows."""
        return _UNREAD_BY_INK.sub(lambda cut: re.sub("[^\n]", filler, cut[0]), self.text)

    def _counted(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        start = self._starts[line - 1]
        wide = bisect_left(self._wide, offset) - bisect_left(self._wide, start)
        return line, offset - start + wide + 1 + self._marks * (line == 1)
