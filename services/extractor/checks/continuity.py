"""Where prose and canon disagree. Canon that is silent disagrees with nothing."""

from typing import NamedTuple

from fablewire.extractor.deeds import Deed
from fablewire.shared.api.turns import FindingCode
from fablewire.shared.world.canon import Breach
from fablewire.shared.world.changes import Change, Move
from fablewire.shared.world.entities import Character, Item, Location, World


class Conflict(NamedTuple):
    """A finding, short of its sentence."""

    code: FindingCode
    message: str
    fact: str
    entity_id: str


def dead_acts(world: World, deed: Deed) -> Conflict | None:
    actor = world.find(Character, deed.actor_id)
    # Things do fall from dead hands.
    if actor is None or actor.alive or deed.verb in ("die", "drop", "lose", "use"):
        return None
    message = f"{actor.name} acts, but is dead."
    return Conflict("contradiction", message, f"{actor.name} is dead.", actor.id)


def not_held(world: World, deed: Deed) -> Conflict | None:
    """Whoever gives, drops or uses a thing must hold it, or stand where it lies."""
    item = world.find(Item, deed.item_id)
    holder = world.find(Character, deed.other_id if deed.verb == "take" else deed.actor_id)
    if item is None or holder is None:
        return None
    # A sentence may tell again of what has just happened.
    within_reach = (holder.id, holder.location_id, deed.actor_id if deed.verb == "take" else None)
    if any(world.share_at(item, place) for place in within_reach if place):
        return None
    if item.gone:
        fact = f"Nothing is left of {item.name}."
    elif keeper := world.holder_of(item):
        fact = f"{_capital(keeper.name)} holds {item.name}."
    elif holder.location_id and (place := world.find(Location, world.location_of(item.id))):
        fact = f"Canon has {item.name} at {place.name}."
    else:
        return None
    return Conflict("item_not_held", f"{holder.name} does not have {item.name}.", fact, item.id)


def no_route(world: World, change: Change) -> Conflict | None:
    """Prose may skip a journey, so any chain of exits will do."""
    walker = world.find(Character, change.entity_id)
    if walker is None or not isinstance(change, Move):
        return None
    start, goal = world.find(Location, walker.location_id), world.find(Location, change.value)
    if not (start and goal and start.exits and goal.exits):
        return None
    reached, frontier = {start.id}, [start]
    while frontier:
        fresh = set(frontier.pop().exits) - reached
        reached |= fresh
        frontier += filter(None, (world.find(Location, key) for key in fresh))
    if goal.id in reached:
        return None
    message = f"{walker.name} cannot get to {goal.name}."
    fact = f"No exits lead from {start.name} to {goal.name}."
    return Conflict("unreachable_location", message, fact, walker.id)


def of_breach(world: World, change: Change, breach: Breach) -> Conflict | None:
    """The finding for a change that canon refused, unless the fault was only the reader's."""
    entity = world.entities.get(change.entity_id)
    if entity is None:
        return None
    fact = _capital(str(breach))
    match breach.rule:
        case "essential":
            message = f"The prose parts the story from {entity.name}."
            return Conflict("plot_conflict", message, fact, entity.id)
        case "dead" | "gone":
            message = f"The prose tells of what can no longer happen to {entity.name}."
            return Conflict("contradiction", message, fact, entity.id)
        case "fixed" if entity.facts:
            message = f'The prose gives {entity.name}\'s {change.field} as "{change.value}".'
            return Conflict("contradiction", message, fact, entity.id)
    return None


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
