"""The world of one playthrough at one turn.

Entities of every kind share one space of ids. An object records where it is, and an inventory is
derived from that, so no object can be in two places.
"""

from typing import Annotated, Literal, TypeVar

from pydantic import Field

from fablewire.shared.schema import Record

EntityKind = Literal["character", "location", "object", "faction"]
Importance = Literal["low", "medium", "high", "critical"]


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
    """The character who holds it or the location where it lies. None if nobody knows."""
    gone: bool = False
    essential: bool = False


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
    """The injections that have been told, by id."""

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
        """What a character holds, or what lies at a location."""
        return [item for item in self.every(Item) if place_id and item.place_id == place_id]

    def characters_at(self, location_id: str | None) -> list[Character]:
        return [c for c in self.every(Character) if location_id and c.location_id == location_id]

    def location_of(self, entity_id: str | None) -> str | None:
        """Where an entity is. A carried object is wherever its holder is."""
        match self.entities.get(entity_id or ""):
            case Location(id=location_id) | Character(location_id=str(location_id)):
                return location_id
            case Item(place_id=place_id):
                return self.location_of(place_id)
        return None

    def relationship(self, one: str, other: str) -> Relationship | None:
        pair = {one, other}
        return next((r for r in self.relationships if {r.character_a, r.character_b} == pair), None)
