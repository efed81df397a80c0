"""Every name in a story's files, and the thing that it stands for."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from fablewire.polish.editing.documents import Document, Place
from fablewire.polish.reading.fields import Directory
from fablewire.shared.api.drafts import Span
from fablewire.shared.process.workers import checkpoint

ENTITIES: Final = ("character", "location", "object", "faction")
STEPS: Final = ("option", "path", "card")
PLACES: Final = ("knot", "stitch")
CANON: Final = {
    "carrying": ("object",),
    "alive": ("character",),
    "here": ENTITIES,
    "at": ("location",),
}
"""What each test of canon may be asked about."""


@dataclass(eq=False)
class Symbol:
    name: str
    kind: str
    scopes: set[str] = field(default_factory=set)
    """No two that share one of these may have the same name."""
    declared: list[Place] = field(default_factory=list)
    detail: str = ""
    aliases: tuple[str, ...] = ()
    """Other names that it was given, which a rename leaves as they are."""
    words: tuple[str, ...] = ()
    """Those that a variable may be."""
    is_in_ink: bool = False
    fixed: str = ""
    """Why it cannot be renamed."""


class Mention(NamedTuple):
    place: Place
    symbol: Symbol


class Part(NamedTuple):
    """An item of the outline."""

    title: str
    kind: str
    name: Place
    extent: Place
    children: list["Part"]


class Wanted(NamedTuple):
    """What could stand where something unknown does."""

    kinds: Sequence[str] = ()
    words: Mapping[str, str] = {}
    """Each with its meaning."""
    keys: Mapping[str, str] = {}


class Index:
    def __init__(self, documents: Mapping[str, Document], main: str) -> None:
        self.documents, self.main = documents, main
        self.named: dict[str, dict[str, Symbol]] = defaultdict(dict)
        """By kind, and by each name or dotted path that leads to it from a story file."""
        self.mentions: dict[Mention, None] = {}
        """Declarations too."""
        self.parts: dict[str, list[Part]] = defaultdict(list)
        self.unknown: dict[str, Wanted] = {}
        self.unread: list[Place] = []
        """What could not be parsed, and so may hold names that are not here."""
        self.clashes: list[str] = []
        self.scripts: list[str] = []
        """The ink files that are read first, and that may include others."""
        self.visible: Callable[[Place, Sequence[str]], Iterator[Symbol]] = lambda *_: iter(())
        """What a script may name at a place, after the first parts of a dotted path."""
        self.in_ink: set[str] = set()
        self._directories: dict[Sequence[str], Directory] = {}

    def text(self, place: Place) -> str:
        return self.documents[place.file].text[place.start : place.end]

    def span(self, place: Place) -> Span:
        return self.documents[place.file].span(place.start, place.end)

    def declare(self, name: str, kind: str, place: Place, *scopes: str) -> Symbol:
        """Two declarations of one kind and name are of one thing, as a `VAR` in `state` is."""
        symbol = self.named[kind].setdefault(name, Symbol(name, kind))
        symbol.scopes.update(scopes)
        self.add(place, symbol, declares=True)
        return symbol

    def add(self, place: Place, symbol: Symbol | None, *, declares: bool = False) -> None:
        checkpoint()
        if symbol and (mention := Mention(place, symbol)) not in self.mentions:
            self.mentions[mention] = None
            if declares:
                symbol.declared.append(place)

    def add_file(self, place: Place, path: str | None) -> None:
        if path in self.documents and path is not None:
            fixed = "To rename a file, move it, and change the lines that name it."
            self.add(place, Symbol(path, "file", declared=[Place(path, 0, 0)], fixed=fixed))

    def exactly(self, name: str, kinds: Sequence[str]) -> Symbol | None:
        return next((self.named[kind][name] for kind in kinds if name in self.named[kind]), None)

    def find(self, name: str, kinds: Sequence[str]) -> Symbol | None:
        """As a story file finds it: by its other names too, and in any letter case."""
        if found := self.exactly(name, kinds):
            return found
        if kinds not in self._directories:
            every = [each for kind in kinds for each in self.named[kind].items()]
            others = (
                (alias, key)
                for key, symbol in every
                for alias in (*symbol.aliases, *[symbol.detail] * (symbol.kind in ENTITIES))
            )
            self._directories[kinds] = Directory("", (key for key, _ in every), others)
        return self.exactly(self._directories[kinds].find(name) or "", kinds)

    def mention_at(self, file: str, offset: int) -> Mention | None:
        """The cursor may be at either end of a name."""
        here = (x for x in self.mentions if x.place.file == file and x.place.start <= offset)
        touched = (each for each in here if offset <= each.place.end)
        return max(touched, key=lambda each: each.place.start, default=None)

    def places_of(self, symbol: Symbol) -> list[Place]:
        return sorted(each.place for each in self.mentions if each.symbol is symbol)
