"""Whom the player knows before the story starts, and whose names they have yet to learn."""

from collections.abc import Collection, Mapping

from fablewire.shared.text.english import words
from fablewire.shared.text.words import folded_words, name_words
from fablewire.shared.world.entities import Character, World
from fablewire.shared.world.names import Names

_OWN = words("my your our")


def acquaintances(world: World) -> set[str]:
    """Those who have a relationship with the player, or are called "my partner" or "your aunt"."""
    return {
        person.id
        for person in world.every(Character)
        if world.relationship(world.player_id, person.id)
        or any(_OWN.intersection(folded_words(x)[:1]) for x in (person.name, *person.aliases))
    }


def introductions(
    world: World, text: str, named: Mapping[str, bool], met: Collection[str]
) -> dict[str, bool]:
    """What a text adds to `named`: True for those whom it calls by name, and False for those
    whom it brings in by a description, such as "a girl"."""
    found: dict[str, bool] = {}
    for mention in Names(world).mentions(text):
        person = world.find(Character, mention.entity_id)
        if person and not named.get(person.id) and (descriptions := _descriptions(person)):
            if name_words(text[mention.start : mention.end]) not in map(name_words, descriptions):
                found[person.id] = True
            elif person.id not in met and person.id not in named:
                found.setdefault(person.id, False)
    return found


def as_known(world: World, named: Mapping[str, bool]) -> World:
    """With each stranger called by their description."""
    strangers = (world.find(Character, key) for key, is_named in named.items() if not is_named)
    renamed = {
        person.id: person.but(name=known[0], aliases=known[1:])
        for person in strangers
        if person and person.id != world.player_id and (known := _descriptions(person))
    }
    return world.but(entities=world.entities | renamed) if renamed else world


def _descriptions(person: Character) -> tuple[str, ...]:
    """The aliases that are no names, of someone who has one."""
    return () if person.name.islower() else tuple(x for x in person.aliases if x.islower())
