"""The names in a story's ink. Each is found as the compiler finds it, in `ink/values.py`."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Final

from fablewire.polish.codes import Fatal, Report
from fablewire.polish.editing.documents import LISTED, Place
from fablewire.polish.editing.index import CANON, ENTITIES, Index, Part, Symbol
from fablewire.polish.ink import names as ink_names
from fablewire.polish.ink.files import Files
from fablewire.polish.ink.parsing.scanner import NAME
from fablewire.polish.ink.syntax import (
    Address,
    Apply,
    Assignment,
    Constant,
    Divert,
    Flow,
    Included,
    Misread,
    Name,
    Node,
    Sign,
    Tree,
)
from fablewire.polish.reading.fields import canonical
from fablewire.shared.api.sources import inside
from fablewire.shared.plot.program import Source

TAGS: Final = {"at": ("location",), "with": ENTITIES, "effect": ("effects",)}
"""What those tags name that name something."""

_GLOBAL: Final = "ink"
_NAME: Final = re.compile(NAME)
_ARROW: Final = re.compile(rf"(?<!\\)(?:->|<-)[ \t]*+({NAME}(?:\.{NAME})*+)")
_TAG: Final = re.compile(r"#[ \t]*+(\w++)[ \t]*+:((?:(?!->|<-|<>)[^\n#\[\]{}|\\])*+)")
_INCLUDE: Final = re.compile(r"INCLUDE[ \t]*+([^\n]*+)")


def add_script(index: Index, mains: Sequence[str], *, has_story_file: bool) -> None:
    texts: dict[str, str] = {}

    def read(path: str) -> bytes | None:
        if path not in index.documents:
            return None
        return texts.setdefault(path, index.documents[path].as_ink()).encode()

    try:
        tree = Files(read, None, Report(), reads_on=True).tree(mains)
    except Fatal:
        index.unread += (
            Place(path, 0, len(index.documents[path].text)) for path in {*texts, *mains}
        )
    else:
        _Script(index, tree, texts, has_story_file).add()
    index.in_ink.update(texts)


def _within(content: Iterable[Node]) -> Iterator[Node]:
    pending: list[object] = list(content)
    while pending:
        held = pending.pop()
        if isinstance(held, Node):
            yield held
            pending += (getattr(held, each.name) for each in fields(held) if each.name != "at")
        elif isinstance(held, list | tuple):
            pending += held


def _flows(flow: Flow) -> Iterator[Flow]:
    yield flow
    for part in flow.parts:
        yield from _flows(part)


class _Script:
    def __init__(self, index: Index, tree: Tree, texts: dict[str, str], has_story_file: bool):
        self._index, self._tree, self._texts = index, tree, texts
        self._has_story_file = has_story_file
        # Before `Names` weaves them into other shapes.
        self._nodes = {flow: list(_within(flow.content)) for flow in _flows(tree.top)}
        self._report = Report()
        self._names = ink_names.Names(tree, self._report)
        self._symbols: dict[ink_names.Place, Symbol] = {}
        self._locals: dict[ink_names.Place, dict[str, Symbol]] = {}
        self._globals: dict[str, Symbol] = {}
        self._extents: dict[ink_names.Place, Part] = {}

    def add(self) -> None:
        index, names = self._index, self._names
        self._declare_globals()
        for place in names.flows:
            self._declare_flow(place)
        for point, place in names.places.items():
            if point.label:
                self._declare_place(place, "label", point.label)
        for place, symbol in self._symbols.items():
            for key in self._paths_to(place):
                index.named[symbol.kind].setdefault(key, symbol)
        for each in self._tree.externals:
            self._declare_external(each.name, each.at)
        values = list(_within(each.value for each in self._tree.globals))
        for place in names.flows:
            own = self._nodes[place.flow] if place.flow else []
            for node in (*own, *(values if place is names.top else ())):
                self._mention(node, place)
        index.clashes += (each.message for each in self._report.diagnostics)
        index.visible = self._visible

    def _offset(self, at: Source) -> int:
        return self._index.documents[at[0]].offset(at[1], at[2])

    def _spelt(self, at: Source, names: Sequence[str]) -> list[Place]:
        """A node knows where it starts, and its names come in order from there."""
        tokens = _NAME.finditer(self._texts[at[0]], self._offset(at))
        found = (next((each for each in tokens if each[0] == name), None) for name in names)
        return [Place(at[0], *each.span()) for each in found if each]

    # Declarations

    def _declare(self, name: str, kind: str, at: Source, place: Place) -> Symbol:
        symbol = self._index.declare(name, kind, place, _GLOBAL)
        symbol.is_in_ink = True
        self._part(symbol, place, at, at[1], self._index.parts[at[0]])
        return symbol

    def _part(self, symbol: Symbol, name: Place, at: Source, last: int, among: list[Part]) -> Part:
        document = self._index.documents[at[0]]
        end = max(document.row(last).end, name.end)
        extent = document.trimmed(document.row(at[1]).start, end)
        among.append(part := Part(symbol.name, symbol.kind, name, extent, []))
        return part

    def _declare_globals(self) -> None:
        index = self._index
        for each in self._tree.globals:
            kind = "constant" if each.is_constant else "variable"
            for place in self._spelt(each.at, [each.name]):
                self._globals[each.name] = self._declare(each.name, kind, each.at, place)
        for declared in self._tree.lists:
            name = declared.name
            own, *places = self._spelt(declared.at, [name, *declared.items])
            self._globals[name] = self._declare(name, "list", declared.at, own)
            for item, place in zip(declared.items, places, strict=False):
                symbol = Symbol(item, "item", {f"items of {name}"}, detail=name, is_in_ink=True)
                index.add(place, symbol, declares=True)
                for key in (f"{name}.{item}", item):
                    index.named["item"].setdefault(key, symbol)

    def _declare_flow(self, place: ink_names.Place) -> None:
        flow, own = place.flow, self._locals.setdefault(place, {})
        assert flow
        declared = [
            (name, "temporary", self._spelt(at, [name])) for name, at in flow.temporaries.items()
        ]
        if flow.name:
            kind = "knot" if place.within is self._names.top else "stitch"
            symbol = self._declare_place(place, "function" if flow.is_function else kind, flow.name)
            parameters = [each.name for each in flow.parameters]
            symbol.detail = f"({', '.join(parameters)})" if parameters else ""
            places = self._spelt(flow.at, [flow.name, *parameters])[1:]
            declared[:0] = (
                (x, "parameter", [at]) for x, at in zip(parameters, places, strict=False)
            )
        for name, kind, places in declared:
            symbol = own.setdefault(name, Symbol(name, kind, {f"in {place.path}"}, is_in_ink=True))
            for each in places:
                self._index.add(each, symbol, declares=True)

    def _declare_place(self, place: ink_names.Place, kind: str, name: str) -> Symbol:
        outer, at = place.within, place.node.at
        assert outer
        scopes = {f"in {outer.path}"} if outer.path else {_GLOBAL, "entry"}
        symbol = self._symbols[place] = Symbol(name, kind, scopes, is_in_ink=True)
        for spelt in self._spelt(at, [name]):
            self._index.add(spelt, symbol, declares=True)
            holder = self._extents.get(outer)
            is_held = holder and holder.name.file == at[0]
            among = holder.children if holder and is_held else self._index.parts[at[0]]
            last = place.flow.end_line if place.flow else at[1]
            self._extents[place] = self._part(symbol, spelt, at, last, among)
        return symbol

    def _paths_to(self, place: ink_names.Place) -> Iterator[str]:
        """A label in a stitch may be named with the stitch, or with the knot alone."""
        yield place.path
        parts = place.path.split(".")
        if parts[2:]:
            yield f"{parts[0]}.{parts[2]}"

    def _declare_external(self, name: str, at: Source) -> None:
        """It is one thing with its fallback."""
        for place in self._spelt(at, [name]):
            if symbol := self._index.named["function"].get(name):
                self._index.add(place, symbol, declares=True)
                self._index.named["external"][name] = symbol
            else:
                symbol = self._declare(name, "external", at, place)
            if self._has_story_file and name in CANON:
                symbol.fixed = f'"{name}" is a test of canon, which is known by that name.'

    # Mentions

    def _mention(self, node: Node, here: ink_names.Place) -> None:
        match node:
            case Name():
                self._path(node.at, node.path, self._value(node, here), here)
            case Divert() | Address() if node.path and node.path not in (("END",), ("DONE",)):
                self._divert(node.at, node.path, here)
            case Assignment():
                self._path(node.at, (node.name,), [self._variable(node.name, here)], here)
            case Apply() if node.name not in ink_names.BUILT_IN:
                self._call(node, here)
            case Included():
                self._include(node.at)
            case Sign(mark="open_tag") if self._has_story_file:
                self._tag(node.at)
            case Misread():
                self._misread(node, here)

    def _path(
        self,
        at: Source,
        path: Sequence[str],
        meant: Sequence[Symbol | None],
        here: ink_names.Place,
    ) -> None:
        """If it is nothing else, it leads to a place."""
        if not any(meant):
            places = (self._names.place(tuple(path[: n + 1]), here) for n in range(len(path)))
            meant = [self._symbols.get(place) if place else None for place in places]
        for place, symbol in zip(self._spelt(at, path), meant, strict=False):
            self._index.add(place, symbol)

    def _divert(self, at: Source, path: Sequence[str], here: ink_names.Place) -> None:
        self._path(at, path, [self._variable(path[0], here)], here)

    def _variable(self, name: str, here: ink_names.Place) -> Symbol | None:
        scopes = self._globals, self._locals[here], self._locals[self._names.top]
        return next((scope[name] for scope in scopes if name in scope), None)

    def _value(self, node: Name, here: ink_names.Place) -> Sequence[Symbol | None]:
        name, names = ".".join(node.path), self._names
        if name not in names.constants and name not in names.lists and (item := names.item(node)):
            whole = self._globals.get(node.path[0]), self._index.named["item"].get(item)
            return whole[-len(node.path) :]
        # A list's name is its own, even before an item that it lacks.
        return [self._variable(node.path[0] if node.path[0] in names.lists else name, here)]

    def _call(self, node: Apply, here: ink_names.Place) -> None:
        external = self._index.named["external"].get(node.name)
        self._path(node.at, [node.name], [external or self._variable(node.name, here)], here)
        if not (external and self._has_story_file and node.name in CANON and node.args):
            return
        given, kinds = node.args[0], CANON[node.name]
        start, file = self._offset(given.at), given.at[0]
        if isinstance(given, Constant) and isinstance(name := given.value, str):
            if self._texts[file].startswith(name, start + 1):
                place = Place(file, start + 1, start + 1 + len(name))
                self._index.add(place, self._index.find(name, kinds))
        elif isinstance(given, Name) and self._names.item(given):
            self._index.add(
                self._spelt(given.at, given.path)[-1], self._index.find(given.path[-1], kinds)
            )

    def _include(self, at: Source) -> None:
        if at[0] in self._texts and (line := _INCLUDE.match(self._texts[at[0]], self._offset(at))):
            written = line[1].rstrip()
            place = Place(at[0], line.start(1), line.start(1) + len(written))
            paths = (inside(written, posixpath.dirname(main)) for main in self._index.scripts)
            self._index.add_file(place, next((x for x in paths if x in self._texts), None))

    def _tag(self, at: Source) -> None:
        text, index = self._texts[at[0]], self._index
        tag = _TAG.match(text, self._offset(at))
        if not (tag and (kinds := TAGS.get(canonical(tag[1])))):
            return
        whole = index.documents[at[0]].trimmed(*tag.span(2))
        items = (Place(at[0], *each.span()) for each in LISTED.finditer(text, *tag.span(2)))
        for place in [whole] if index.find(index.text(whole), kinds) else items:
            index.add(place, index.find(index.text(place), kinds))

    def _misread(self, node: Misread, here: ink_names.Place) -> None:
        """An arrow is never prose, so a divert is known even in a line that is broken."""
        file, start = node.at[0], self._offset(node.at)
        document = self._index.documents[file]
        self._index.unread.append(Place(file, start, node.end))
        for arrow in _ARROW.finditer(self._texts[file], start, node.end):
            line = document.line_of(arrow.start())
            at = file, line, arrow.start() - document.row(line).start + 1
            self._divert(at, arrow[1].split("."), here)

    # Completion

    def _visible(self, cursor: Place, before: Sequence[str]) -> Iterator[Symbol]:
        names = self._names
        above = (
            (part.extent.start, place)
            for place, part in self._extents.items()
            if place.flow and part.extent.file == cursor.file and part.extent.start <= cursor.start
        )
        _, here = max(above, key=lambda each: each[0], default=(0, names.top))
        items, places = self._index.named["item"], list[ink_names.Place]()
        if not before:
            yield from (*self._locals[here].values(), *self._locals[names.top].values())
            yield from (*self._globals.values(), *items.values())
            yield from self._index.named["external"].values()
            places = [each for scope in here.outwards() for each in scope.children.values()]
        elif before[0] in names.lists:
            yield from (each for each in items.values() if each.detail == before[0])
        elif outer := names.place(tuple(before), here):
            places = list(outer.children.values())
        yield from (self._symbols[place] for place in places if place in self._symbols)
