"""A story as its author gave it, whichever format it came in."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Final, Literal, NamedTuple

from fablewire.polish.codes import Code, Fatal, Line, Where, line_at
from fablewire.shared.plot.expressions import Expression, Statement, Words
from fablewire.shared.plot.lowering import Sources
from fablewire.shared.plot.playbook import Beat, Dilemma, Ending, Playbook, Rewrite
from fablewire.shared.plot.staging import as_beat
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import Character, Entity, World

MOST_BEATS: Final = 10_000
MOST_ENTITIES: Final = 10_000
MOST_DILEMMAS: Final = 500
MOST_PATHS: Final = 50
MOST_HUBS: Final = 1_000
MOST_VARIABLES: Final = 1_000
MOST_STATEMENTS: Final = 100
LONGEST_ID: Final = 200

Impact = Literal["advances", "reveals", "commits", "complicates"]
IMPACTS: Final[tuple[Impact, ...]] = ("advances", "reveals", "commits", "complicates")


class StoryBeat(NamedTuple):
    id: str
    where: Where
    summary: str
    after: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    impacts: tuple[tuple[Impact, str], ...] = ()
    """What it does, and to which dilemma."""
    entities: tuple[str, ...] = ()
    location: str | None = None
    scene_type: str | None = None
    role: str = "beat"
    text: str | None = None
    choice: str = ""
    """The label of the step into it, where that step takes no path."""
    effects: tuple[Change, ...] = ()
    tags: tuple[str, ...] = ()
    ending: Ending | None = None
    if_: Expression | None = None
    do: tuple[Statement, ...] = ()
    until: Expression | None = None
    has_options: bool = False
    stay: bool = False
    run: str = ""
    draw: str = ""

    @property
    def lingers(self) -> bool:
        """Whether the player stops here, and may not be free to go on."""
        return self.has_options or self.until is not None or bool(self.run or self.draw)

    @property
    def commits(self) -> list[str]:
        return [dilemma for impact, dilemma in self.impacts if impact == "commits"]

    @property
    def mentions(self) -> tuple[str, ...]:
        """Its cast and its place."""
        return distinct((*self.entities, self.location)) if self.location else self.entities


class Brace(NamedTuple):
    """A pair of braces that prints a value, or tests one."""

    spelt: str
    value: Expression
    is_test: bool


class Rewritten(NamedTuple):
    """A line of ink in a translation."""

    steps: dict[int, Rewrite]
    ours: Sequence[Brace]
    theirs: Sequence[Brace]
    handed: Sequence[Expression]
    """The values that it prints by way of a function."""


LineRewriter = Callable[[str, str, str, Set[str]], Rewritten]
"""Takes a line's key, its translation, their language and the names in `state`.
Raises ValueError if they do not fit."""


def no_script(key: str, text: str, language: str, state: Set[str]) -> Rewritten:
    raise ValueError("the story has no script")


@dataclass(frozen=True)
class Story:
    frame: Playbook
    """All of the playbook that needs no polishing: the world, the dilemmas, the schedule."""
    beats: Mapping[str, StoryBeat]
    """In file order."""
    intersections: tuple[tuple[str, ...], ...] = ()
    accepted_splits: frozenset[str] = frozenset()
    own_labels: frozenset[str] = frozenset()
    """The paths whose labels the author wrote, which are never rewritten."""
    unstated_roles: frozenset[str] = frozenset()
    """The dilemmas that are hard or soft according to what their paths do."""
    places: Mapping[tuple[str, str], Where] = field(default_factory=dict)
    """Where each entity, dilemma, path and injection is declared, by its kind and id."""
    lore_at: Where = None
    made_ids: frozenset[str] = frozenset()
    """Those that were made from words, for things that the author gave no id."""
    made_parts: frozenset[tuple[str, str]] = frozenset()
    """The kind and id of each of those things."""
    imported: bool = False
    whole: bool = True
    """False if a fault cost it a beat, a link or a path, so that its routes would mislead."""
    path_conditions: Mapping[str, Expression] = field(default_factory=dict)
    read_words: Callable[[str], Words | None] = lambda _: None
    """What the braces of a text mean, if it has any. Raises ValueError at a mistake in them."""
    read_translation: Callable[[str, str], Words | None] = lambda text, language: None
    """The same, where conditions may ask for a number's plural category."""
    rewrite_line: LineRewriter = no_script
    place_of_words: Callable[[Where, Sequence[tuple[Expression, bool]]], Where] = lambda at, _: at
    """Where a part has the words that it tells only if these conditions come out so."""

    def where(self, kind: str, key: str) -> Where:
        return self.places.get((kind, key))

    @property
    def sources(self) -> Sources:
        places = {**self.places, **{("beat", key): each.where for key, each in self.beats.items()}}
        return {
            part: (at.file, int(at), at.column)
            for part, at in places.items()
            if isinstance(at, Line)
        }

    @property
    def tags(self) -> list[tuple[Where, Beat]]:
        """Each tag of its script that bears on canon, as a beat."""
        return [
            (line_at(step.at), beat) for step in self.frame.program.steps if (beat := as_beat(step))
        ]

    def gist(self, text: str) -> str:
        """What a text says to every player. A model that is shown no more can give nothing away."""
        if (words := self.frame.words.get(text)) is None:
            return text
        return "".join(part if isinstance(part, str) else "…" for part in words)

    @property
    def forks(self) -> list[Dilemma]:
        return [dilemma for dilemma in self.frame.dilemmas if len(dilemma.paths) > 1]

    def names(self, entity_ids: Iterable[str]) -> list[str]:
        entities = self.frame.world.entities
        return [entities[key].name if key in entities else key for key in entity_ids]

    def among(self, entity_ids: Sequence[str], names: Iterable[str]) -> tuple[str, ...]:
        """Those of these entities that a model has named."""
        said = set(map(label_key, names))
        known = zip(entity_ids, self.names(entity_ids), strict=True)
        return tuple(key for key, name in known if said & {label_key(key), label_key(name)})

    def new_id(self, beat: str, suffix: str) -> str:
        """An id for a beat that polish adds beside one of the author's."""
        made = f"{beat}~{suffix}"
        while made in self.beats:
            made += "~"
        return made


def starting_world(
    entities: Mapping[str, Entity],
    player_id: str | None,
    beats: Iterable[StoryBeat],
    others: Collection[str] = (),
) -> World:
    """The player is the one named, or the character in most beats, or else a nameless "You".

    It is none of the `others`.
    """
    characters = [
        key
        for key, entity in entities.items()
        if entity.kind == "character" and not entity.hidden and key not in others
    ]
    if player_id is None and characters:
        appearances = Counter(entity for beat in beats for entity in beat.entities)
        player_id = max(characters, key=appearances.__getitem__)
    if player_id is None:
        player_id = "player" if "player" not in entities else f"player~{digest(*entities)}"
        entities = {player_id: Character(id=player_id, name="You"), **entities}
    return World(player_id=player_id, entities=dict(entities))


def within_limit(count: int, most: int, what: str, where: Where) -> None:
    if count > most:
        raise Fatal(Code.LIMIT, where, f"there are {count:,} {what}; the limit is {most:,}.")


def distinct(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ids))


def digest(*parts: str) -> str:
    """A short name for these parts, the same in every run."""
    return sha256("\0".join(parts).encode()).hexdigest()[:10]


def label_key(label: str) -> str:
    """Labels with one key look alike to a player."""
    return " ".join(label.casefold().split())
