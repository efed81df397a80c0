"""What is within the player's reach, and which thing an action means."""

import re

from fablewire.narrator.action.intent import intent_of
from fablewire.shared.api.context import TurnContext
from fablewire.shared.text.words import name_words
from fablewire.shared.typed.nouns import meant_by, named_outright
from fablewire.shared.world.entities import Character, Entity, Item, Location
from fablewire.shared.world.names import Names

_ONESELF = {("me",), ("myself",), ("self",), ("yourself",)}
_HERE = {(), ("here",), ("room",), ("surroundings",)}


def here(context: TurnContext) -> Location | None:
    return context.world.find(Location, context.world.player.location_id)


def company(context: TurnContext) -> list[Character]:
    """Everyone in the scene but the player, the dead included."""
    world = context.world
    ids = [*context.present, *(c.id for c in world.characters_at(world.player.location_id))]
    listener = context.action.to
    if (
        context.action.kind == "text"
        and listener
        and not world.are_apart(listener, world.player_id)
    ):
        ids.append(listener)
    found = (world.find(Character, key) for key in dict.fromkeys(ids) if key != world.player_id)
    return [character for character in found if character]


def authors_cast(context: TurnContext, words: str) -> set[str]:
    """Those in the author's words or effects for this turn, who may speak and then die or leave."""
    plot, named = context.plot, Names(context.world).mentions(words)
    beats = (beat for reading in plot.readings if plot.entering for beat in reading.beats)
    changes = (*plot.changes, *(each for due in context.injections for each in due.effects))
    return {*context.present, *(x.entity_id for x in (*named, *changes))}.union(
        *(beat.entities for beat in beats)
    )


def lying_about(context: TurnContext) -> list[Item]:
    """The objects here that nobody holds. One with no known place is here if the passage has it."""
    world = context.world
    cast = {key for reading in context.plot.readings for key in reading.passage.entities}
    return [
        item
        for item in world.every(Item)
        if not item.gone
        and (item.place_id == world.player.location_id or (not item.place_id and item.id in cast))
    ]


def stowed(context: TurnContext) -> list[Item]:
    """What is inside the objects that lie here."""
    return [item for outer in lying_about(context) for item in context.world.items_at(outer.id)]


def ways_out(context: TurnContext) -> list[Location]:
    place = here(context)
    found = (context.world.find(Location, key) for key in (place.exits if place else ()))
    return [location for location in found if location]


def has_met(entity: Entity, context: TurnContext) -> bool:
    """Before this turn, or in a beat of it."""
    told = context.plot.readings if context.plot.entering else ()
    is_cast = any(entity.id in reading.passage.entities for reading in told)
    return context.met is None or entity.id in context.met or is_cast


def is_seen(item: Item, context: TurnContext) -> bool:
    """What someone living carries is not, until the prose has shown it."""
    holder = context.world.holder_of(item)
    is_kept = holder is not None and holder.alive and holder.id != context.world.player_id
    return not is_kept or has_met(item, context) or item.pile_id in (context.met or ())


def in_sight(context: TurnContext) -> list[Entity]:
    people = [context.world.player, *company(context)]
    held = [item for person in people for item in context.world.items_at(person.id)]
    held, place = [item for item in held if is_seen(item, context)], here(context)
    return [
        *([place] if place else []),
        *people,
        *held,
        *lying_about(context),
        *stowed(context),
        *ways_out(context),
    ]


def lately(context: TurnContext) -> list[str]:
    """The prose since the plot last moved, the newest first."""
    told = []
    for turn in reversed(context.thread.turns):
        told.append("".join(chunk.text for chunk in turn.dialogue_chunks))
        if turn.action.choice_id or turn.action.kind == "opening":
            break
    return told


def lately_named(context: TurnContext) -> list[Entity]:
    world, names = context.world, Names(context.world)
    found = ((m, text) for text in lately(context) for m in names.mentions(text))
    named = ((world.entities[m.entity_id], text[m.start : m.end]) for m, text in found)
    return [
        entity for entity, phrase in named if named_outright(re.sub("['’]s$", "", phrase), entity)
    ]


def looked_at(phrase: str, context: TurnContext) -> list[Entity]:
    """What a look may mean. It can be at something far off, if the prose has just named it."""
    world, action = context.world, context.action
    if action.kind == "click" and action.target_id in world.entities:
        return [world.entities[action.target_id]]
    if found := meant_by(phrase, in_sight(context), world, in_part=True):
        return found
    if action.kind == "click":
        return [entity for entity in world.entities.values() if named_outright(phrase, entity)]
    if found := meant_by(phrase, lately_named(context), world, in_part=True):
        return found
    if name_words(phrase) in _ONESELF:
        return [world.player]
    place = here(context)
    return [place] if place and name_words(phrase) in _HERE else []


def target_of(context: TurnContext) -> Entity | None:
    """The one entity that the action is aimed at, if there is one."""
    intent = intent_of(context.action)
    if intent.verb == "look":
        found = looked_at(intent.thing, context)
    else:
        found = meant_by(intent.thing, in_sight(context), context.world) if intent.thing else []
    return found[0] if len(found) == 1 else context.world.entities.get(context.action.to or "")
