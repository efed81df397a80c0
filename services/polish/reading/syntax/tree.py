"""A YAML or JSON document with its line numbers, in which every value is the text as typed."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Final

from fablewire.polish.codes import Code, Fatal, Line, Report, file_of
from fablewire.polish.decoding import UNSAFE, unsafe
from fablewire.shared.api.stories import STORY_BYTES
from fablewire.shared.process.workers import checkpoint
from fablewire.shared.text.patterns import deferred

DEEPEST: Final = 50
MOST_VALUES: Final = 500_000
_LISTS: Final = ("beats", "options", "schedule", "secrets", "effects")
"""Where one item may stand with no dash, so that two with none read as one."""
_TOKEN: Final = deferred(r"\w+|\S")
_ESCAPE: Final = re.compile(r"\\[\\a-zA-Z]")


@dataclass(slots=True)
class Word:
    line: int = field(compare=False)
    text: str
    bare: bool = False
    """It was not in quotes."""
    column: int = field(default=1, compare=False)
    comment: "Word | None" = field(default=None, compare=False)
    """What YAML took for a comment, though only one space parts it from this unquoted text."""
    tight: bool = field(default=False, compare=False)
    """It follows a comma, with no space between."""
    has_colon: bool = field(default=True, compare=False)
    """In braces, YAML takes a word with no colon after it for a key too."""
    typed: str = field(default="", compare=False)
    """As the file has it from its line and column on, with its quotes, escapes and indents."""
    _tokens: "list[_Token] | None" = field(default=None, init=False, compare=False, repr=False)

    @property
    def null(self) -> bool:
        return self.bare and self.text in ("", "~", "null", "Null", "NULL")

    def typed_span(self, start: int, end: int) -> tuple[int, int] | None:
        """Where `typed` has this part of `text`, less its spaces. None if an escape hides it."""
        part = self.text[start:end]
        if not part.strip():
            return None
        start, end = start + len(part) - len(part.lstrip()), start + len(part.rstrip())
        self._tokens = self._tokens or _aligned(self.text, self.typed)
        first, last = (
            self._tokens[bisect_right(self._tokens, at, key=itemgetter(0)) - 1]
            for at in (start, end - 1)
        )
        if not (first[2] and last[2]):
            return None
        return first[2][0] + start - first[0], last[2][1] + end - last[1]

    def place(self, start: int, end: int) -> int:
        """The line of this part of its text, or failing that its own."""
        if not (span := self.typed_span(start, end)):
            return self.line
        place = Line.at(*self._line_and_column(span[0]), file_of(self.line))
        place.end = self._line_and_column(span[1])
        return place

    def _line_and_column(self, offset: int) -> tuple[int, int]:
        breaks = self.typed.count("\n", 0, offset)
        column = offset - self.typed.rfind("\n", 0, offset) if breaks else self.column + offset
        return self.line + breaks, column


_Token = tuple[int, int, tuple[int, int] | None]
"""Its start and end in a text, and in that text as it was typed."""


def _aligned(text: str, typed: str) -> list[_Token]:
    """A token's repeats are paired from the end, since an anchor or a comment may come first."""
    spans = defaultdict(list)
    for found in _TOKEN().finditer(_ESCAPE.sub("  ", typed) if typed.endswith('"') else typed):
        spans[unicodedata.normalize("NFC", found[0])].append(found.span())
    backwards = reversed(list(_TOKEN().finditer(text)))
    return [(*x.span(), spans[x[0]].pop() if spans[x[0]] else None) for x in backwards][::-1]


@dataclass(slots=True)
class Series:
    line: int = field(compare=False)
    items: list["Node"] = field(default_factory=list)
    column: int = field(default=1, compare=False)


@dataclass(slots=True)
class Table:
    line: int = field(compare=False)
    entries: dict[str, "Node"] = field(default_factory=dict)
    keys: dict[str, Word] = field(default_factory=dict, compare=False)
    """Each key as it was typed, and where."""
    inline: bool = False
    """It was written in braces, where a comma ends a bare value."""
    colonless: set[str] = field(default_factory=set, compare=False)
    """Its keys that had no colon, and may be words that a comma cut off."""
    column: int = field(default=1, compare=False)


@dataclass(slots=True)
class Joined(Series):
    """What several files each give for one key."""

    pieces: list["Node"] = field(default_factory=list)


Node = Word | Series | Table


def within(node: Node) -> Iterator[Node]:
    """Itself and all that it holds, keys and comments too."""
    yield node
    if isinstance(node, Word):
        yield from [node.comment] if node.comment else ()
    elif isinstance(node, Series):
        yield from (each for item in node.items for each in within(item))
    else:
        held = (*node.keys.values(), *node.entries.values())
        yield from (each for item in held for each in within(item))


def too_deep(line: int) -> Fatal:
    return Fatal(Code.LIMIT, line, f"the file is nested more than {DEEPEST} deep.")


def too_many(line: int) -> Fatal:
    message = f"the file holds over {MOST_VALUES:,} values or {STORY_BYTES >> 20} MiB of text, "
    return Fatal(Code.LIMIT, line, f"{message}counting each alias as what it stands for.")


def plain(node: Node) -> object:
    match node:
        case Table():
            return {key: plain(value) for key, value in node.entries.items()}
        case Series():
            return [plain(item) for item in node.items]
    return None if node.null else node.text


@dataclass(slots=True)
class _Open:
    node: Series | Table
    anchor: str | None
    before: tuple[int, int]
    key: Word | None = None
    height: int = 1
    first_repeat: int = 0


class TreeBuilder:
    """Takes a parser's events, and stops it as soon as the document is past a limit."""

    def __init__(self, report: Report, *, has_dashes: bool = False) -> None:
        self.root: Node | None = None
        self._report, self._has_dashes = report, has_dashes
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._values = self._characters = 0

    def word(self, word: Word, anchor: str | None = None) -> None:
        line, text = word.line, word.text
        if not text.isprintable() and (found := UNSAFE.search(text)):
            raise unsafe(found.group(), line)
        # An accent can be typed two ways, and an id must match itself.
        word.text = unicodedata.normalize("NFC", text)
        if anchor:
            self._anchors[anchor] = (word, 1, len(text), 0)
        self._count(line, 1, len(text))
        self._place(word)

    def begin(self, node: Series | Table, anchor: str | None = None) -> None:
        if len(self._open) == DEEPEST:
            raise too_deep(node.line)
        self._open.append(_Open(node, anchor, (self._values, self._characters)))
        self._count(node.line, 1, 0)

    def end(self) -> None:
        done = self._open.pop()
        if isinstance(done.node, Table) and "<<" in done.node.entries:
            _merge(done.node)
        if done.anchor:
            values, characters = self._values - done.before[0], self._characters - done.before[1]
            self._anchors[done.anchor] = (done.node, values, characters, done.height)
        self._place_whole(done.node, done.height)

    def alias(self, line: int, anchor: str) -> None:
        if anchor not in self._anchors:
            message = f'"*{anchor}" stands for an anchor, and there is no "&{anchor}" before it.'
            raise Fatal(Code.SYNTAX, line, message, "Put text that starts with * in quotes.")
        node, values, characters, height = self._anchors[anchor]
        if len(self._open) + height > DEEPEST:
            raise too_deep(line)
        self._count(line, values, characters)
        self._place_whole(node, height)

    def _count(self, line: int, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MOST_VALUES or self._characters > STORY_BYTES:
            raise too_many(line)

    def _place_whole(self, node: Node, height: int) -> None:
        """A collection that has ended, or whatever an alias stands for."""
        # Aliases can make a large story of a small file.
        checkpoint(
            is_large=self._values > MOST_VALUES // 20 or self._characters > STORY_BYTES // 20
        )
        if self._open:
            self._open[-1].height = max(self._open[-1].height, height + 1)
        self._place(node)

    def _place(self, node: Node) -> None:
        if not self._open:
            if self.root is not None and not (isinstance(node, Word) and node.null):
                fix = "Remove the --- line above it."
                raise Fatal(Code.SYNTAX, node.line, "a second document starts here.", fix)
            self.root = self.root or (None if isinstance(node, Word) and node.null else node)
            return
        parent = self._open[-1]
        if isinstance(parent.node, Series):
            parent.node.items.append(node)
        elif parent.key is not None:
            self._enter(parent.node, parent.key, node)
            parent.key = None
        elif isinstance(node, Word):
            parent.key = node
        else:
            fix = "Put text that starts with { or [ in quotes."
            raise Fatal(Code.SYNTAX, node.line, "a key must be plain text.", fix)

    def _enter(self, table: Table, key: Word, value: Node) -> None:
        name = key.text.strip()
        lone = table.inline and key.bare and value == Word(0, "", bare=True)
        if lone and (tight := re.fullmatch(r"([A-Za-z_]+):([^\s/].*)", name)):
            # In {path:pay} YAML sees a key "path:pay" that has no value.
            name, value = tight[1], replace(key, text=tight[2], tight=False)
        elif lone and table.entries:
            # In {summary: You pay, and go.} YAML sees a key "and go." that has no value.
            last = next(reversed(table.entries))
            before = table.entries[last]
            if isinstance(before, Word) and before.bare and before.text and _is_prose(name):
                text = f"{before.text}{',' if key.tight else ', '}{name}"
                breaks = key.line - before.line - before.typed.count("\n")
                head = before.typed + "\n" * breaks
                width = len(head) - head.rfind("\n") - 1 + ("\n" not in head) * (before.column - 1)
                typed = head + " " * (key.column - 1 - width) + key.typed
                table.entries[last] = replace(before, text=text, comment=key.comment, typed=typed)
                self._count(key.line, 0, len(before.text))
                return
            if not key.has_colon:
                table.colonless.add(name)
        if name in table.entries:
            message = f'"{name}" is given twice; the first is on line {table.keys[name].line}.'
            self._report.add(Code.DUPLICATE_KEY, key.line, message, self._dash_fix(table, key.line))
            return
        table.entries[name], table.keys[name] = value, key

    def _dash_fix(self, table: Table, line: int) -> str:
        """An item that lacks its dash runs on from the one above, and repeats its keys."""
        if not self._has_dashes or table.inline or len(self._open) < 2:
            return ""
        holder, item = self._open[-2:]
        if not (isinstance(holder.node, Series) or (holder.key and holder.key.text in _LISTS)):
            return ""
        item.first_repeat = item.first_repeat or line
        return (
            f"If a new item starts at line {item.first_repeat} or just above, it lacks its dash: "
            'write "- " before its first key. If not, join the two.'
        )


def _is_prose(key: str) -> bool:
    """One bare word might be a key whose value was left out."""
    return not key.replace("-", "_").isidentifier()


def _merge(table: Table) -> None:
    """YAML's `<<: *defaults`."""
    merged, line = table.entries.pop("<<"), table.keys.pop("<<").line
    for source in merged.items if isinstance(merged, Series) else [merged]:
        if not isinstance(source, Table):
            raise Fatal(Code.SYNTAX, line, '"<<" can only merge keys.', "Remove it.")
        for key, value in source.entries.items():
            table.entries.setdefault(key, value)
            table.keys.setdefault(key, source.keys[key])
