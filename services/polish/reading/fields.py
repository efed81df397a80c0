"""Reading typed values out of a tree. A fault is reported, and the reading goes on."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from fablewire.polish.codes import Code, Line, Report, blamed
from fablewire.polish.reading.format.keys import PROSE
from fablewire.polish.reading.format.shapes import Thing
from fablewire.polish.reading.slips import check_uncut, check_unsplit, unknown_key_fix
from fablewire.polish.reading.syntax.tree import Joined, Node, Series, Table, Word
from fablewire.polish.story import LONGEST_ID, distinct

_Option = TypeVar("_Option", bound=str)
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def canonical(key: str) -> str:
    """`Same Scene As`, `same-scene-as` and `sameSceneAs` are all `same_scene_as`."""
    if key.islower() and key.isidentifier():
        return key
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", key).lower()


def is_null(node: Node | None) -> bool:
    return node is None or (isinstance(node, Word) and node.null)


def listed(node: Node | None) -> list[Node]:
    """A lone value is a list of one."""
    if node is None:
        return []
    if isinstance(node, Series):
        return [item for item in node.items if not is_null(item)]
    return [] if is_null(node) else [node]


def as_text(node: Node) -> str | None:
    if isinstance(node, Word):
        return "" if node.null else node.text.strip()
    # YAML takes "- The river: never frozen" for a key and a value.
    if isinstance(node, Table) and len(node.entries) == 1 and not node.inline:
        ((before, after),) = node.entries.items()
        if isinstance(after, Word):
            return f"{before}: {after.text}".strip()
    return None


def _loose(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


class Directory:
    """The ids of one kind of thing, found also by their other names and in any letter case."""

    def __init__(self, kind: str, ids: Iterable[str], names: Iterable[tuple[str, str]] = ()):
        self.kind, self.ids = kind, dict.fromkeys(ids)
        self.missed = False
        self._loosely = defaultdict(set)
        for name, key in (*((key, key) for key in self.ids), *names):
            self._loosely[_loose(name)].add(key)

    def find(self, name: str) -> str | None:
        if name in self.ids:
            return name
        if (spelt := unicodedata.normalize("NFKC", name)) in self.ids:
            return spelt
        matches = self._loosely.get(_loose(name), set())
        return min(matches) if len(matches) == 1 else None


class Fields:
    """The keys of one thing in the file. `lone` is the key that a bare value stands for.

    `prose` are the keys whose words a comment must not cut short.
    """

    def __init__(
        self,
        node: Node | None,
        what: str,
        keys: Sequence[str],
        report: Report,
        lone: str = "",
        prose: Collection[str] = PROSE,
    ) -> None:
        self.what, self.report, self._prose = what, report, prose
        self.line = node.line if node else 1
        self.values: dict[str, Node] = {}
        if node is None or is_null(node):
            return
        if isinstance(node, Table) and not (lone and is_sentence(node, keys)):
            self._take(node, keys)
        elif lone and not isinstance(node, Series):
            self.put(lone, node)
        else:
            fix = f"Write it as keys and values, such as `{keys[0]}: ...`."
            report.add(Code.WRONG_VALUE, node.line, f"{what} has no keys.", fix)

    def _take(self, table: Table, keys: Sequence[str]) -> None:
        for typed, value in table.entries.items():
            key, line = canonical(typed), table.keys[typed].line
            if key in self.values:
                self.report.add(Code.DUPLICATE_KEY, line, f'{self.what} has "{key}" twice.')
            elif key in keys and typed not in table.colonless:
                self.put(key, value)
            elif table.inline and (" " in typed or is_null(value)):
                message = f'in {self.what}, a comma cuts "{typed}" off from the text before it.'
                or_else = f", or write `{key}: ...`" if key in keys else ""
                self.report.add(
                    Code.SYNTAX, line, message, f"Put the whole text in quotes{or_else}."
                )
            elif not key.startswith("x_") and key != "$schema":
                message = f'{self.what} has a key "{typed}", which means nothing.'
                fix = unknown_key_fix(key, keys, self.report)
                self.report.add(Code.UNKNOWN_KEY, line, message, fix)

    def put(self, key: str, value: Node) -> None:
        self.values[key] = value
        if key in self._prose or key == "tags":
            check_uncut(value, self.report, may_be_id=key not in self._prose)

    def has(self, key: str) -> bool:
        return key in self.values and not is_null(self.values[key])

    def pieces(self, key: str) -> Iterator["Fields"]:
        """Itself, or if several files give this key, one for each of them."""
        node = self.values.get(key)
        if not isinstance(node, Joined):
            yield self
            return
        for piece in node.pieces:
            own = Fields(None, self.what, (), self.report)
            own.values[key] = piece
            yield own

    def count(self, key: str) -> int:
        node = self.values.get(key)
        if isinstance(node, Joined):
            return sum(piece.count(key) for piece in self.pieces(key))
        return len(node.entries if isinstance(node, Table) else listed(node))

    def line_of(self, key: str) -> int:
        return self.values[key].line if key in self.values else self.line

    def wrong(self, key: str, should_be: str, line: int | None = None) -> None:
        message = f'"{key}" of {self.what} must be {should_be}.'
        self.report.add(Code.WRONG_VALUE, line or self.line_of(key), message, f"Write {should_be}.")

    def text(self, key: str, default: str = "") -> str:
        text = as_text(self.values[key]) if key in self.values else ""
        if text is None:
            self.wrong(key, "text, in quotes if it starts with a bracket")
        return text or default

    def required(self, key: str) -> str:
        text = self.text(key)
        if not text and isinstance(self.values.get(key), Word | None):
            message = f"{self.what} has no {key}."
            self.report.add(Code.MISSING, self.line, message, f"Add `{key}: ...`.")
        return text

    def texts(self, key: str) -> tuple[str, ...]:
        texts = []
        for item in listed(self.values.get(key)):
            if (text := as_text(item)) is None:
                self.wrong(key, "a list of texts", item.line)
            elif text:
                texts.append(text)
        return tuple(texts)

    def sentences(self, key: str) -> tuple[str, ...]:
        """A list of texts that may well have commas in them."""
        check_unsplit(listed(self.values.get(key)), self.report)
        return self.texts(key)

    def sayings(self, key: str, what: str, thing: Thing) -> Iterator["Fields"]:
        """A list of things that are each a sentence, or keys with that sentence as the lone one."""
        items = listed(self.values.get(key))
        check_unsplit(items, self.report)
        for item in items:
            if isinstance(item, Table) and not {*map(canonical, item.entries)} & {*thing.keys}:
                saying = Fields(None, what, thing.keys, self.report)
                saying.line = item.line
                saying.put(thing.lone, item)
                yield saying
            else:
                yield Fields(item, what, thing.keys, self.report, thing.lone)

    def words(self, key: str) -> tuple[str, ...]:
        """A list of short things, whose brackets may have been left off."""
        if isinstance(self.values.get(key), Joined):
            return distinct(word for piece in self.pieces(key) for word in piece.words(key))
        texts = self.texts(key)
        if isinstance(self.values.get(key), Word):
            texts = tuple(word.strip() for text in texts for word in text.split(","))
        return distinct(filter(None, texts))

    def option(self, key: str, options: Sequence[_Option], default: _Option) -> _Option:
        typed = canonical(self.text(key, default))
        for option in options:
            if option == typed:
                return option
        self.wrong(key, f"one of {', '.join(options)}")
        return default

    def switch(self, key: str) -> bool:
        if key not in self.values:
            return False
        typed = self.text(key, "false").lower()
        if typed not in _SWITCH:
            self.wrong(key, "true or false")
        return _SWITCH.get(typed, False)

    def number(self, key: str) -> int:
        whole = re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", self.text(key, "0").replace("_", ""))
        if not whole:
            self.wrong(key, "a whole number, from 0 to 999999999")
        return int(whole[1]) if whole else 0

    def table(self, key: str) -> Mapping[str, Node]:
        node = self.values.get(key)
        if not isinstance(node, Table) and listed(node):
            self.wrong(key, "keys and values")
        return node.entries if isinstance(node, Table) else {}

    def pairs(self, key: str) -> dict[str, str]:
        return self.pairs_in(key, self.table(key))

    def pairs_in(self, key: str, entries: Mapping[str, Node]) -> dict[str, str]:
        for value in entries.values():
            if not isinstance(value, Word):
                self.wrong(key, "keys that each have one text", value.line)
        return {name: as_text(value) or "" for name, value in entries.items()}

    def find(self, name: str, among: Directory, verb: str, line: int) -> str | None:
        found = among.find(name)
        if found is None:
            among.missed = True
            message = f'{self.what} {verb} "{name}", but there is no such {among.kind}.'
            self.report.add(Code.UNKNOWN_ID, line, message, self.report.guess(name, among.ids))
        return found

    def reference(self, key: str, among: Directory, verb: str) -> str | None:
        found = self.references(key, among, verb)
        if len(found) > 1:
            self.wrong(key, f"one {among.kind}")
        return found[0] if found else None

    def references(self, key: str, among: Directory, verb: str) -> tuple[str, ...]:
        if key not in self.values:
            return ()
        if isinstance(self.values[key], Joined):
            return distinct(x for own in self.pieces(key) for x in own.references(key, among, verb))
        names = self.texts(key)
        if all(map(among.ids.__contains__, names)):
            return distinct(names)
        if not all(map(among.find, names)):
            names = self.words(key)
        found = (
            among.find(name) or self.find(name, among, verb, self._line_with(name, key))
            for name in names
        )
        return distinct(filter(None, found))

    def _line_with(self, name: str, key: str) -> int:
        """In a list, or a text of several lines, each name has a line of its own."""
        if self.report.is_full(Code.UNKNOWN_ID):
            return self.line_of(key)
        for item in listed(self.values[key]):
            if isinstance(item, Word) and (span := blamed(f'"{name}"', item.text)):
                return item.place(*span)
        return self.line_of(key)

    def members(
        self, key: str, kind: str, keys: Sequence[str], lone: str
    ) -> Iterator[tuple[str, "Fields"]]:
        """Things written under their ids, or listed each with an `id`, which may then be empty."""
        node = self.values.get(key)
        if isinstance(node, Joined):
            yield from (x for own in self.pieces(key) for x in own.members(key, kind, keys, lone))
            return
        named: list[tuple[str, Node, Node]]
        if isinstance(node, Table) and not is_one_member(node, lone):
            named = [(name, node.keys[name], value) for name, value in node.entries.items()]
        elif isinstance(node, Word) and node.bare and lone == "name":
            check_uncut(node, self.report)
            named = [("", node, Word(node.line, name)) for name in self.words(key)]
        else:
            named = [("", item, item) for item in listed(node)]
        keys = distinct((*keys, "id"))
        for name, start, value in named:
            name = name or _stated_id(value)
            what = f'{kind} "{name}"' if name else f"this {kind}"
            member = Fields(value, what, keys, self.report, lone)
            member.line = Line.at(start.line, start.column)
            if member.text("id", name) != name or len(name) > LONGEST_ID:
                member.wrong("id", f"given once, in at most {LONGEST_ID} characters")
            yield name, member


def _stated_id(node: Node) -> str:
    for key, value in node.entries.items() if isinstance(node, Table) else ():
        if canonical(key) == "id":
            return as_text(value) or ""
    return ""


def is_one_member(table: Table, lone: str) -> bool:
    """Whether this is a list of one whose dash was left off, rather than things by id."""
    return any(
        canonical(key) in ("id", lone) and isinstance(value, Word) and not value.null
        for key, value in table.entries.items()
    )


def is_sentence(table: Table, keys: Sequence[str]) -> bool:
    first = next(iter(table.entries), "")
    return " " in first and canonical(first) not in keys and as_text(table) is not None
