"""The tree of a YAML or JSON file that may be half typed, and where its words stand.

A file that does not parse is tried again with a line closed or blanked. Nothing moves by that.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from fablewire.polish.codes import Code, Fatal, Report
from fablewire.polish.decoding import UNSAFE
from fablewire.polish.editing.documents import LISTED, Document, Place
from fablewire.polish.editing.index import Index, Symbol, Wanted
from fablewire.polish.reading import parsed
from fablewire.polish.reading.fields import canonical, listed
from fablewire.polish.reading.syntax.tree import Node, Table, Word, within
from fablewire.polish.reading.syntax.yaml_text import yaml_tree

_MOST_REPAIRS: Final = 8
_UNREADABLE: Final = re.compile(f"{UNSAFE.pattern}|[\u2028\u2029]|^```.*", re.MULTILINE)
_SIGN: Final = re.compile(
    r"""(?:^|(?<=[:\[{,-]))\s*+(?:"(?:[^"\\]|\\.)*+("?)|'(?:[^']|'')*+('?)|([\[{]))|([\]}])|\s#.*"""
)
_CLOSED: Final = re.compile(r"[\s,:\[{]*+[\]}]")
_CLOSING: Final = {"[": "]", "{": "}"}


class _Reading(NamedTuple):
    rows: list[str]
    tree: Node | None = None
    fault: int = 0
    """The line at which it stopped."""
    passed_over: tuple[int, ...] = ()


class Tree:
    """One file's, with the means to put its words in the index."""

    def __init__(self, index: Index, path: str) -> None:
        self.index, self.path, self.document = index, path, index.documents[path]
        self.root = self._read(self.document)

    def _read(self, document: Document) -> Node | None:
        text = _UNREADABLE.sub(lambda found: " " * len(found[0]), document.text)
        reading = _reading(text.split("\n"), ())
        for _ in range(_MOST_REPAIRS):
            if reading.fault:
                reading = _repaired(reading)
        if reading.fault:
            self.index.unread.append(Place(self.path, 0, len(text)))
        self.index.unread += (self._with_its_value(line) for line in reading.passed_over)
        return reading.tree

    def _with_its_value(self, line: int) -> Place:
        _, start, end = self.document.row(line)
        row = self.document.text[start:end]
        deeper = re.compile(rf"(?:\n(?:[ \t]{{{len(row) - len(row.lstrip()) + 1}}}.*)?)*+")
        found = deeper.match(self.document.text, end)
        return Place(self.path, start, found.end() if found else end)

    def place(self, word: Word, start: int = 0, end: int | None = None) -> Place | None:
        """Of part of its text. If an escape hides that, the whole word is noted as unread."""
        span = word.typed_span(start, len(word.text) if end is None else end)
        at = self.document.offset(word.line, word.column)
        if span is None:
            self.index.unread.append(Place(self.path, at, at + len(word.typed)))
        return span and Place(self.path, at + span[0], at + span[1])

    def extent(self, *nodes: Node) -> Place:
        start = end = self.document.offset(nodes[0].line, nodes[0].column)
        for word in (each for node in nodes for each in within(node) if isinstance(each, Word)):
            if word.typed:
                end = max(end, self.document.offset(word.line, word.column) + len(word.typed))
        last: Node | None = nodes[-1]
        while last and not isinstance(last, Word):
            text, opened = self.document.text, self.document.offset(last.line, last.column)
            if text[opened : opened + 1] in _CLOSING and (closed := _CLOSED.match(text, end)):
                end = closed.end()
            held = last.entries.values() if isinstance(last, Table) else last.items
            last = next(reversed(held), None)
        return self.document.trimmed(start, end)

    def add(self, word: Word, start: int, end: int, symbol: Symbol | None) -> None:
        if symbol and (place := self.place(word, start, end)):
            self.index.add(place, symbol)

    def name(
        self, word: Word, start: int, end: int, wanted: Wanted, *, is_exact: bool = False
    ) -> None:
        """One name, which may be a dotted path."""
        typed, index = word.text[start:end], self.index
        found = (index.exactly if is_exact else index.find)(typed, wanted.kinds)
        if found is None:
            index.unknown.setdefault(typed, wanted)
        elif "." in typed and "." not in found.name:
            outer = "dilemma", "list", "knot", "stitch"
            dot = start + typed.rindex(".")
            self.name(word, start, dot, Wanted(outer))
            start = dot + 1
        self.add(word, start, end, found)

    def names(self, node: Node | None, wanted: Wanted, *, is_exact: bool = False) -> None:
        """A list of them, whose brackets may have been left off."""
        for word in words_in(node):
            text = word.text
            whole = len(text) - len(text.lstrip("-> \n") if "->" in text else text.lstrip())
            spans = [(whole, len(text.rstrip()))]
            if "," in text and not (is_exact or self.index.find(text.strip(), wanted.kinds)):
                spans = [each.span() for each in LISTED.finditer(text)]
            for start, end in spans:
                self.name(word, start, end, wanted, is_exact=is_exact)


def words_in(node: Node | None) -> list[Word]:
    return [each for each in listed(node) if isinstance(each, Word)]


def entries_of(node: Node | None) -> Iterator[tuple[str, Word, Node]]:
    """Each key as the readers spell it and as it was typed, and its value."""
    if isinstance(node, Table):
        yield from ((canonical(key), node.keys[key], x) for key, x in node.entries.items())


def keys_of(node: Node | None) -> list[Word]:
    return [key for _, key, _ in entries_of(node)]


def _reading(rows: list[str], blanked: tuple[int, ...]) -> _Reading:
    text, report = "\n".join(rows), Report()
    try:
        is_json = text.lstrip().startswith(("{", "//"))
        tree = parsed(text, report) if is_json else yaml_tree(text, report)
    except Fatal as fatal:
        return _Reading(rows, None, fatal.diagnostic.line or 1, blanked)
    twice = (x.line or 1 for x in report.diagnostics if x.code == Code.DUPLICATE_KEY.number)
    return _Reading(rows, tree if isinstance(tree, Node) else None, 0, (*blanked, *twice))


def _repaired(broken: _Reading) -> _Reading:
    """The first repair after which it parses, or else the one with which it gets furthest."""
    best = broken
    for number, row in _repairs(broken.rows, broken.fault):
        rows = [*broken.rows[:number], row, *broken.rows[number + 1 :]]
        reading = _reading(rows, (*broken.passed_over, *[number + 1] * (not row)))
        if not reading.fault:
            return reading
        if best is broken or reading.fault > best.fault:
            best = reading
    return best


def _repairs(rows: Sequence[str], fault: int) -> Iterator[tuple[int, str]]:
    """A parser may notice a fault only some way below it."""
    above = [n for n in range(min(fault, len(rows)))[::-1] if rows[n].strip()]
    if (unclosed := next((n for n in above if _closers(rows[n])), None)) is not None:
        yield unclosed, rows[unclosed] + _closers(rows[unclosed])
    yield from ((n, "") for n in above[:2])


def _closers(row: str) -> str:
    waiting: list[str] = []
    for sign in _SIGN.finditer(row):
        if sign[3]:
            waiting.append(_CLOSING[sign[3]])
        elif sign[4]:
            del waiting[-1:]
        elif "" in (sign[1], sign[2]):
            waiting.append('"' if sign[1] == "" else "'")
    return "".join(reversed(waiting))
