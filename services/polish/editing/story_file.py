"""The names in a story file and in those that it includes.

The tables of `reading/format/keys.py` say what keys a thing has, and those here what a key names.
Mentions are looked up only once every file has made its declarations.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Final

from fablewire.polish.editing.documents import LISTED, Place
from fablewire.polish.editing.expressions import add_expression
from fablewire.polish.editing.index import ENTITIES, PLACES, STEPS, Index, Part, Symbol, Wanted
from fablewire.polish.editing.trees import Tree, entries_of, keys_of, words_in
from fablewire.polish.reading.fields import as_text, is_one_member, is_sentence, listed
from fablewire.polish.reading.format import keys
from fablewire.polish.reading.format.shapes import Thing, members
from fablewire.polish.reading.state import JSON_TAG
from fablewire.polish.reading.syntax.tree import Node, Series, Table, Word
from fablewire.polish.story import IMPACTS
from fablewire.shared.api.sources import inside
from fablewire.shared.text.naming import slug, spoken
from fablewire.shared.world.effects import FORMS

_THINGS: Final = {thing.name: thing for thing in keys.THINGS}
_NAMES: Final[Mapping[str, tuple[str, ...]]] = {
    **dict.fromkeys(("after", "after_beat", "same_scene_as"), ("beat",)),
    **dict.fromkeys(("path", "requires"), ("path",)),
    **dict.fromkeys(IMPACTS, ("dilemma",)),
    **dict.fromkeys(("at", "exits"), ("location",)),
    **dict.fromkeys(("with", "dilemma.about"), ENTITIES),
    "object.at": ("location", "character", "object"),
    "carries": ("object",),
    "player": ("character",),
    "discloses": ("secret",),
    "go": ("hub",),
    "draw": ("deck",),
    "run": PLACES,
    "entries": ("hub", *PLACES),
}
"""By key, or by a thing's name and its key."""
_KEYED_BY: Final = {"overlays": ENTITIES, "splits": ("beat",)}
_IN_EFFECTS: Final[Mapping[str, tuple[str, ...]]] = {
    **dict.fromkeys(("give", "lose", "use_up"), ("object",)),
    **dict.fromkeys(("move", "to", "from", "set", "add", "remove", "relate", "reveal"), ENTITIES),
    "exits": ("location",),
    "disclose": ("secret",),
    "resolve_loop": ("loop",),
}
_WAYS: Final = {"back": "To where the player came from.", "onward": "On to the next beat."}
_EXPRESSIONS: Final = ("if", "until", "do")
_GOALS: Final = ("always_possible", "never")
_BRACED: Final = ("opening", "summary", "text", "choice", "consequence", "tags")
_SCOPES: Final = {
    **dict.fromkeys(ENTITIES, ("entity",)),
    **dict.fromkeys(STEPS, ("value",)),
    "card": ("value", "hub"),
    "hub": ("hub", "entry"),
    "variable": ("value", "ink"),
}
_LONGEST_TITLE: Final = 60


class StoryFiles:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._later: list[Callable[[], None]] = []
        self._fills_braces = False
        self.read: set[str] = set()

    def declare(self, path: str) -> None:
        pending = [path]
        for each in (each for each in pending if each not in self.read):
            self.read.add(each)
            tree = Tree(self._index, each)
            self._thing(tree, tree.root, keys.STORY, self._index.parts[each])
            for key, _, value in entries_of(tree.root):
                if key in ("script", "include"):
                    found = pending if key == "include" else self._index.scripts
                    found += self._files(tree, value)

    def add_mentions(self) -> None:
        self._fills_braces |= any(self._index.named[kind] for kind in ("option", "deck"))
        for add in self._later:
            add()

    def _files(self, tree: Tree, node: Node) -> Iterator[str]:
        folder, index = posixpath.dirname(tree.path), self._index
        for word in words_in(node):
            is_one = inside(word.text.strip(), folder) in index.documents
            for name in re.finditer(".+" if is_one else "[^,]+", word.text):
                path = inside(name[0].strip(), folder)
                if path and path in index.documents and (place := tree.place(word, *name.span())):
                    index.add_file(place, path)
                    yield path
                else:
                    index.unknown[name[0].strip()] = Wanted(("file",))

    def _thing(self, tree: Tree, node: Node | None, thing: Thing, parts: list[Part]) -> None:
        for key, typed, value in _values(node, thing):
            if key in thing.shapes:
                self._value(tree, thing, key, value, parts)
            elif typed:
                left = thing.shapes.keys() - {own for own, _, _ in entries_of(node)}
                meanings = {k: x["description"] for k, x in thing.shapes.items() if k in left}
                self._index.unknown[typed.text] = Wanted(keys=meanings)

    def _value(self, tree: Tree, thing: Thing, key: str, node: Node, parts: list[Part]) -> None:
        shape, later = thing.shapes[key], self._later.append
        if kinds := _NAMES.get(f"{thing.name}.{key}") or _NAMES.get(key):
            later(partial(tree.names, node, Wanted(kinds, _WAYS if key == "go" else {})))
        elif key in _KEYED_BY:
            later(partial(tree.names, Series(0, [*keys_of(node)]), Wanted(_KEYED_BY[key])))
        elif key in (*_EXPRESSIONS, *_GOALS):
            sees_script = key in _GOALS or thing is keys.LEAD
            for word in words_in(node):
                later(
                    partial(add_expression, tree, word, 0, len(word.text), sees_script=sees_script)
                )
        elif key in _BRACED and thing.name not in ("secret", "variable"):
            later(partial(self._braces, tree, node, key))
        elif key == "state":
            self._state(tree, node, parts)
        elif key == "effects":
            self._effects(tree, node, parts if thing is keys.STORY else None)
        elif "enum" in shape:
            words = {str(x).lower(): "" for x in shape["enum"] if x not in (None, "on", "off")}
            later(partial(tree.names, node, Wanted((), words)))
        elif held := _held(shape):
            self._members(tree, node, held, parts, by_id=members(held).items() <= shape.items())

    def _members(
        self, tree: Tree, node: Node, thing: Thing, parts: list[Part], *, by_id: bool
    ) -> None:
        """Things under their ids, or listed, as `Fields.members` reads them."""
        written: list[tuple[Word | None, Node]] = [(None, each) for each in listed(node)]
        if by_id and isinstance(node, Table) and not is_one_member(node, thing.lone):
            written = [(key, value) for _, key, value in entries_of(node)]
        for key, member in written:
            values = {own: value for own, _, value in _values(member, thing)}
            ids = [each for each in (key, *words_in(values.get("id"))) if each]
            children: list[Part] = []
            if ids or by_id:
                extent = tree.extent(*filter(None, (key, member)))
                symbol, name = self._member(tree, ids, thing, values, extent)
                title = symbol.name if ids else symbol.detail or symbol.name
                parts.append(Part(title or thing.name, thing.name, name, extent, children))
            self._thing(tree, member, thing, children)
            for path in (each for each in children if each.kind == "path" and ids):
                known = self._index.named["path"]
                if path.title in known:
                    known[f"{ids[0].text}.{path.title}"] = known[path.title]

    def _member(
        self, tree: Tree, ids: list[Word], thing: Thing, values: Mapping[str, Node], extent: Place
    ) -> tuple[Symbol, Place]:
        texts = (as_text(values[k]) for k in (thing.lone, "text", "run", "draw") if k in values)
        words = " ".join(next(filter(None, texts), "").split())
        declared = [found for each in ids if (found := self._declare(tree, each, thing.name))]
        if declared:
            symbol, name = declared[0]
        else:
            name = extent._replace(end=extent.start)
            fixed = f"This {thing.name} has no `id` of its own. Give it one, and use that."
            symbol = Symbol(slug(words), thing.name, declared=[name], fixed=fixed)
            if thing.name not in ("option", "card"):
                self._index.named[thing.name].setdefault(symbol.name, symbol)
        symbol.detail = words[:_LONGEST_TITLE] + "…" * (len(words) > _LONGEST_TITLE)
        if thing.name in (*ENTITIES, "secret"):
            aliases = (x for word in words_in(values.get("aliases")) for x in word.text.split(","))
            symbol.aliases = tuple(filter(None, (words, *map(str.strip, aliases))))
            symbol.detail = symbol.detail or spoken(symbol.name)
        return symbol, name

    def _declare(self, tree: Tree, word: Word, kind: str) -> tuple[Symbol, Place] | None:
        if not (word.text.strip() and (place := tree.place(word))):
            return None
        scopes = _SCOPES.get(kind, (kind,))
        return self._index.declare(word.text.strip(), kind, place, *scopes), place

    def _outlined(
        self, tree: Tree, node: Node, kind: str, parts: list[Part]
    ) -> Iterator[tuple[Symbol, Node]]:
        """Things that are declared by their keys alone."""
        for _, key, value in entries_of(node):
            if declared := self._declare(tree, key, kind):
                parts.append(Part(key.text, kind, declared[1], tree.extent(key, value), []))
                yield declared[0], value

    def _state(self, tree: Tree, node: Node, parts: list[Part]) -> None:
        for variable, value in self._outlined(tree, node, "variable", parts):
            self._fills_braces = True
            self._thing(tree, value, keys.VARIABLE, [])
            values = {key: held for key, _, held in entries_of(value)}
            words = words_in(value if isinstance(value, Series) else values.get("of"))
            each = [(word, found) for word in words for found in LISTED.finditer(word.text)]
            variable.words = tuple(found[0] for _, found in each)
            for word, found in each:
                if place := tree.place(word, *found.span()):
                    fixed = f'"{found[0]}" is a word that players may read, and not a name.'
                    self._index.declare(found[0], "word", place).fixed = fixed

    def _effects(self, tree: Tree, node: Node, parts: list[Part] | None) -> None:
        """With `parts`, they are lists of effects by name."""
        lists = (
            [node]
            if parts is None
            else [x for _, x in self._outlined(tree, node, "effects", parts)]
        )
        for effect in (each for own in lists for each in listed(own)):
            values = {key: value for key, _, value in entries_of(effect)}
            kind = (as_text(values["kind"]) or "") if "kind" in values else ""
            for key, made in (("create", kind), ("id", "loop" * ("open_loop" in values))):
                for word in words_in(values.get(key)) if made in (*ENTITIES, "loop") else ():
                    if declared := self._declare(tree, word, made):
                        declared[0].aliases = tuple(x.text for x in words_in(values.get("name")))
            self._later.append(partial(add_effect, tree, effect))

    def _braces(self, tree: Tree, node: Node, key: str) -> None:
        for word in words_in(node) if self._fills_braces else ():
            if "{" in word.text and not (key == "tags" and JSON_TAG.search(word.text)):
                # Only a story with braces pays for compiling the patterns of spacing.
                from fablewire.polish.reading.words import heads_in

                for start, end in heads_in(word.text):
                    add_expression(tree, word, start, end)


def add_effect(tree: Tree, effect: Node) -> None:
    entries = list(entries_of(effect))
    has_traits = any(key == "set" for key, _, _ in entries)
    for key, typed, value in entries:
        if key in _IN_EFFECTS and (key == "set" or not has_traits):
            for word in words_in(value):
                tree.name(word, 0, len(word.text), Wanted(_IN_EFFECTS[key]))
        elif not has_traits:
            others = dict.fromkeys(("to", "from", "count"), "") if entries[1:] else FORMS
            tree.index.unknown.setdefault(typed.text, Wanted(keys=others))


def _values(node: Node | None, thing: Thing) -> Iterator[tuple[str, Word | None, Node]]:
    """A bare value stands for the thing's lone key."""
    if isinstance(node, Word) and thing.lone:
        yield thing.lone, None, node
    elif isinstance(node, Table) and thing.lone and is_sentence(node, thing.keys):
        for _, key, value in entries_of(node):
            yield thing.lone, None, Series(node.line, [key, value])
    else:
        yield from entries_of(node)


def _held(shape: Any) -> Thing | None:
    """The thing that a key holds one or several of."""
    if isinstance(shape, Mapping) and "$ref" in shape:
        return _THINGS.get(shape["$ref"].rpartition("/")[2])
    inner = shape.values() if isinstance(shape, Mapping) else shape if type(shape) is list else ()
    return next(filter(None, map(_held, inner)), None)
