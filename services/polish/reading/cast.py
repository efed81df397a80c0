"""The characters, locations and objects of a story file."""

from collections.abc import Iterable, Mapping
from typing import Final

from fablewire.polish.codes import Code, Where, line_in_words
from fablewire.polish.reading.fields import Directory, Fields, as_text
from fablewire.polish.reading.format.keys import CHARACTER, FACTION, LOCATION, OBJECT, SECRET
from fablewire.polish.story import digest, distinct
from fablewire.shared.text.naming import slug, spoken
from fablewire.shared.world.entities import (
    DEEPEST,
    Character,
    Entity,
    EntityKind,
    Faction,
    Item,
    Location,
    Secret,
)

SECTIONS: Final[Mapping[str, tuple[EntityKind, tuple[str, ...]]]] = {
    "characters": ("character", CHARACTER.keys),
    "locations": ("location", LOCATION.keys),
    "objects": ("object", OBJECT.keys),
    "factions": ("faction", FACTION.keys),
}


def directory(entities: Iterable[Entity], *kinds: EntityKind) -> Directory:
    chosen = [entity for entity in entities if not kinds or entity.kind in kinds]
    names = ((name, entity.id) for entity in chosen for name in (entity.name, *entity.aliases))
    return Directory(" or ".join(kinds) or "entity", (entity.id for entity in chosen), names)


def claim(places: dict[tuple[str, str], Where], kind: str, key: str, fields: Fields) -> bool:
    """Notes where an id is declared. False, and reported, if it was declared before."""
    if (kind, key) in places:
        first = line_in_words(places[kind, key], fields.line)
        message = f'the {kind} id "{key}" is used twice; the first is on {first}.'
        fields.report.add(Code.DUPLICATE_ID, fields.line, message)
        return False
    places[kind, key] = fields.line
    return True


def read_cast(
    top: Fields, places: dict[tuple[str, str], Where], made: set[tuple[str, str]]
) -> tuple[dict[str, Entity], dict[str, Fields]]:
    """The entities, and each as it is written."""
    entities: dict[str, Entity] = {}
    declared: dict[str, Fields] = {}
    for section, (kind, keys) in SECTIONS.items():
        for stated, fields in top.members(section, kind, keys, lone="name"):
            key = stated or slug(fields.required("name"))
            if not stated:
                made.add(("entity", key))
            if claim(places, "entity", key, fields):
                entities[key], declared[key] = _entity(kind, key, fields, places), fields
    _put_in_place(entities, declared)
    return entities, declared


def _entity(
    kind: EntityKind, key: str, fields: Fields, places: dict[tuple[str, str], Where]
) -> Entity:
    name = fields.text("name", spoken(key) if kind != "object" else spoken(key).lower())
    entity: Entity
    if kind == "character":
        goals, beliefs = fields.sentences("goals"), fields.sentences("beliefs")
        secrets = _secrets(key, fields, places)
        entity = Character(id=key, name=name, goals=goals, beliefs=beliefs, secrets=secrets)
    elif kind == "location":
        atmosphere, features = fields.text("atmosphere"), fields.sentences("features")
        entity = Location(id=key, name=name, atmosphere=atmosphere, features=features)
    elif kind == "object":
        entity = Item(
            id=key, name=name, essential=fields.switch("essential"), fixed=fields.switch("fixed")
        )
        if fields.has("count"):
            count = fields.number("count")
            entity = entity.but(count=count, gone=not count)
    else:
        entity = Faction(id=key, name=name)
    return entity.but(
        description=fields.text("about"),
        aliases=fields.words("aliases"),
        facts=fields.pairs("facts"),
        hidden=fields.switch("hidden"),
    )


def _secrets(
    keeper: str, fields: Fields, places: dict[tuple[str, str], Where]
) -> tuple[Secret, ...]:
    secrets = []
    for secret in fields.sayings("secrets", f'a secret of "{keeper}"', SECRET):
        text = secret.required("text")
        key = secret.text("id", f"{keeper}-{digest(text)}")
        if claim(places, "secret", key, secret):
            secrets.append(Secret(id=key, text=text, cover=secret.text("cover")))
    return tuple(secrets)


def _put_in_place(entities: dict[str, Entity], declared: Mapping[str, Fields]) -> None:
    locations = directory(entities.values(), "location")
    holders = directory(entities.values(), "location", "character")
    anything = directory(entities.values(), "location", "character", "object")
    objects = directory(entities.values(), "object")
    exits: dict[str, list[str]] = {key: [] for key in locations.ids}
    lies_at: dict[str, str] = {}

    def put(item: str, place: str, line: int) -> None:
        if (other := lies_at.setdefault(item, place)) != place:
            message = f'object "{item}" starts both with "{other}" and with "{place}".'
            declared[item].report.add(Code.WRONG_VALUE, line, message, "Keep one of the two.")

    for key, fields in declared.items():
        if key in objects.ids:
            named = as_text(fields.values["at"]) if fields.has("at") else ""
            # A character or a location comes before an object of the same name.
            among = holders if holders.find(named or "") else anything
            if place := fields.reference("at", among, "is at"):
                put(key, place, fields.line_of("at"))
        elif place := fields.reference("at", locations, "is at"):
            entities[key] = entities[key].but(location_id=place)
        for item in fields.references("carries", objects, "carries"):
            put(item, key, fields.line_of("carries"))
        for far in fields.references("exits", locations, "has an exit to"):
            exits[key].append(far)
            exits[far].append(key)
    for key, place in lies_at.items():
        outer, depth = place, 0
        while outer in objects.ids and depth <= DEEPEST:
            outer, depth = lies_at.get(outer, ""), depth + 1
        if depth > DEEPEST:
            message = f'object "{key}" is inside itself, or inside more than {DEEPEST} others.'
            line, fix = declared[key].line_of("at"), "Put the outermost in a place or with someone."
            declared[key].report.add(Code.WRONG_VALUE, line, message, fix)
        elif not getattr(entities[key], "gone", False):
            entities[key] = entities[key].but(place_id=place)
    for key, near in exits.items():
        entities[key] = entities[key].but(exits=distinct(far for far in near if far != key))
