"""The world of one playthrough at one turn.

Entities of every kind share one space of ids. An object records where it is, and an inventory is
derived from that, so no object can be in two places.
"""

from collections import defaultdict
from functools import cached_property
from typing import Annotated, Final, Literal, Self, TypeVar

from pydantic import Field

from fablewire.shared.schema import Record, optional

EntityKind = Literal["character", "location", "object", "faction"]
Importance = Literal["low", "medium", "high", "critical"]
DEEPEST: Final = 10
"""How many objects one may be inside."""
MOST_IN_A_PILE: Final = 999_999_999


class Secret(Record):
    id: str
    text: str
    cover: str = ""
    withheld: bool = False
    """A beat discloses it, so until then even the narrator is given only the cover."""
    disclosed: bool = False


class _Entity(Record):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    facts: dict[str, str] = Field(default_factory=dict)
    """Fixed by the author: prose cannot change them."""
    details: dict[str, str] = Field(default_factory=dict)
    """Traits that may change, set by overlays and by play."""
    hidden: bool = optional(False)
    """The plot has yet to show it. Until then it is in no prompt, command or player's view."""


class Character(_Entity):
    kind: Literal["character"] = "character"
    alive: bool = True
    location_id: str | None = None
    emotional_state: str = ""
    physical_state: str = ""
    goals: tuple[str, ...] = ()
    beliefs: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    """The latest things they have asserted, true or not. Older ones stay in the history."""
    secrets: tuple[Secret, ...] = ()


class Location(_Entity):
    kind: Literal["location"] = "location"
    atmosphere: str = ""
    features: tuple[str, ...] = ()
    exits: tuple[str, ...] = ()


class Item(_Entity):
    kind: Literal["object"] = "object"
    place_id: str | None = None
    """Who holds it, where it lies or the object that it is in. None if nobody knows."""
    gone: bool = False
    essential: bool = False
    fixed: bool = optional(False)
    """Only an effect can move it from its place."""
    count: int | None = Field(default=None, exclude_if=lambda count: count is None)
    """How many there are, if it is a pile that has been counted."""
    pile_id: str | None = Field(default=None, exclude_if=lambda key: key is None)
    """The pile that it was split from."""


class Faction(_Entity):
    kind: Literal["faction"] = "faction"


Entity = Annotated[Character | Location | Item | Faction, Field(discriminator="kind")]
_Kind = TypeVar("_Kind", Character, Location, Item, Faction)


class OpenLoop(Record):
    id: str
    description: str
    importance: Importance = "medium"
    category: str = ""
    status: Literal["open", "resolved"] = "open"
    created_in_scene: str | None = None
    resolved_in_scene: str | None = None
    resolution_summary: str = ""
    witnesses: tuple[str, ...] = ()


class Relationship(Record):
    """One record for a pair, whichever way round it is named."""

    character_a: str
    character_b: str
    trust_level: str = ""
    emotional_tone: str = ""
    perspective_a: str = ""
    perspective_b: str = ""


class World(Record):
    player_id: str
    entities: dict[str, Entity]
    open_loops: dict[str, OpenLoop] = Field(default_factory=dict)
    relationships: tuple[Relationship, ...] = ()
    happenings: dict[str, str] = Field(default_factory=dict)
    """The injections that have been told, and the author's events, by id."""
    starts_at: int | None = Field(default=None, exclude_if=lambda seconds: seconds is None)
    """The time of day when the story starts, in seconds after midnight."""
    seconds_skipped: int = Field(default=0, exclude_if=lambda seconds: not seconds)
    """Time that prose and effects have let pass. The clock is this and what the actions took."""
    gleaned: dict[str, tuple[str, ...]] = Field(default_factory=dict, exclude_if=lambda d: not d)
    """By `entity/list`, the members that came from prose and so give way to newer ones."""

    def but(self, **fields: object) -> Self:
        copy = super().but(**fields)
        for index in ("_contents", "_shares"):
            vars(copy).pop(index, None)
        return copy

    def visible(self) -> "World":
        """Without what is hidden, what that holds, or any reference to either."""
        gone = {key for key, entity in self.entities.items() if entity.hidden}
        if not gone:
            return self
        gone |= {i.id for i in self.every(Item) if any(at.hidden for at in self.around(i))}
        gone.discard(self.player_id)

        def unlinked(entity: Entity) -> Entity:
            if isinstance(entity, Location):
                return entity.but(exits=tuple(key for key in entity.exits if key not in gone))
            is_lost = isinstance(entity, Character) and entity.location_id in gone
            return entity.but(location_id=None) if is_lost else entity

        return self.but(
            entities={key: unlinked(e) for key, e in self.entities.items() if key not in gone},
            relationships=tuple(
                r for r in self.relationships if gone.isdisjoint((r.character_a, r.character_b))
            ),
        )

    def find(self, kind: type[_Kind], entity_id: str | None) -> _Kind | None:
        entity = self.entities.get(entity_id or "")
        return entity if isinstance(entity, kind) else None

    def every(self, kind: type[_Kind]) -> list[_Kind]:
        return [entity for entity in self.entities.values() if isinstance(entity, kind)]

    @property
    def player(self) -> Character:
        player = self.find(Character, self.player_id)
        if player is None:
            raise LookupError(f'The player, "{self.player_id}", is not a character of this world.')
        return player

    def items_at(self, place_id: str | None) -> list[Item]:
        """What a character holds, or lies at a location or in an object, and all inside that."""
        found = list(self._contents.get(place_id or "", ()))
        for item in found:
            # Only a forged world has an object that is inside itself.
            found += self._contents.get(item.id, ()) if item.id != place_id else ()
        return found

    def around(self, item: Item) -> list[Entity]:
        """The objects that it is inside, from the nearest, and then their holder or place."""
        around: list[Entity] = []
        inner: Entity = item
        while isinstance(inner, Item) and inner.place_id in self.entities:
            around.append(inner := self.entities[inner.place_id])
            if len(around) > DEEPEST + 1:
                break
        return around

    def holder_of(self, item: Item) -> Character | None:
        """Who carries it, even inside something else."""
        return next((each for each in self.around(item) if isinstance(each, Character)), None)

    def shares(self, item: Item) -> list[Item]:
        """All that is left of the pile that it is, or that it was split from."""
        return list(self._shares.get(item.pile_id or item.id, ()))

    def share_at(self, item: Item, place_id: str | None) -> Item | None:
        """The share of its pile that someone has, or that is in some place."""
        shares = self.shares(item)
        return next((i for i in shares if any(at.id == place_id for at in self.around(i))), None)

    def are_apart(self, one: str, other: str) -> bool:
        """Not if canon is silent on where either is."""
        return len({self.location_of(one), self.location_of(other)} - {None}) == 2

    def characters_at(self, location_id: str | None) -> list[Character]:
        return [c for c in self.every(Character) if location_id and c.location_id == location_id]

    def location_of(self, entity_id: str | None) -> str | None:
        """Where an entity is. A carried object is wherever its holder is."""
        entity = self.entities.get(entity_id or "")
        match [entity, *self.around(entity)][-1] if isinstance(entity, Item) else entity:
            case Location(id=location_id) | Character(location_id=str(location_id)):
                return location_id
        return None

    def relationship(self, one: str, other: str) -> Relationship | None:
        pair = {one, other}
        return next((r for r in self.relationships if {r.character_a, r.character_b} == pair), None)

    @cached_property
    def _contents(self) -> dict[str, list[Item]]:
        contents = defaultdict(list)
        for item in self.every(Item):
            if item.place_id:
                contents[item.place_id].append(item)
        return contents

    @cached_property
    def _shares(self) -> dict[str, list[Item]]:
        shares = defaultdict(list)
        for item in self.every(Item):
            if not item.gone:
                shares[item.pile_id or item.id].append(item)
        return shares
