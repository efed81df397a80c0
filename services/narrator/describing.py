"""Canon as plain sentences, for a player with no model."""

from typing import Final

from fablewire.narrator.surroundings import company, here, is_seen, lying_about, ways_out
from fablewire.narrator.wording import listed, sentence, the
from fablewire.shared.api.context import TurnContext
from fablewire.shared.domain.world import Character, Entity, Location

_VERBS: Final = frozenset(
    [
        "has",
        "is",
        "keeps",
        "wears",
        "carries",
        "holds",
        "owns",
        "likes",
        "loves",
        "hates",
        "fears",
        "needs",
        "wants",
        "knows",
        "lives",
        "works",
        "speaks",
        "says",
        "reads",
        "shows",
        "smells",
        "tastes",
        "sounds",
        "feels",
        "weighs",
        "costs",
        "runs",
        "opens",
        "leads",
    ]
)


def inventory(context: TurnContext) -> str:
    held = context.world.items_at(context.world.player_id)
    return f"You are carrying {listed(held) if held else 'nothing'}."


def ways_on(exits: list[Location]) -> str:
    return f"From here you can go to {listed(exits, 'or')}."


def survey(context: TurnContext, *, named: bool = True) -> str:
    place, people, exits = here(context), company(context), ways_out(context)
    said = [sentence(place.name)] if place and named else []
    said += _traits(place) if place else []
    if living := [person for person in people if person.alive]:
        said.append(sentence(f"{listed(living)} {'is' if len(living) == 1 else 'are'} here"))
    said += [sentence(f"{the(person)} lies dead") for person in people if not person.alive]
    if place and (loose := lying_about(context)):
        said.append(f"You can see {listed(loose)}.")
    if exits and not context.plot.stay:
        said.append(ways_on(exits))
    return " ".join(said) or "You see nothing of note."


def describe(entity: Entity, context: TurnContext) -> str:
    said = _traits(entity)
    if entity.id == context.world.player_id:
        said.append(inventory(context))
    elif entity.kind == "object" or entity in company(context):
        held = [item for item in context.world.items_at(entity.id) if is_seen(item, context)]
        verb = "holds" if entity.kind == "object" else "has"
        said += [sentence(f"{the(entity)} {verb} {listed(held)}")] if held else []
    return " ".join(said) or f"You notice nothing more about {the(entity)}."


def _traits(entity: Entity) -> list[str]:
    """What anyone could see. Secrets, goals and beliefs are not among it."""
    said = [entity.description]
    if isinstance(entity, Character) and not entity.alive:
        said.append(f"{the(entity)} is dead")
    elif isinstance(entity, Character):
        states = ", ".join(filter(None, (entity.physical_state, entity.emotional_state)))
        said.append(states and f"{the(entity)} seems {states}")
    elif isinstance(entity, Location):
        said += [entity.atmosphere, *entity.features]
    traits = entity.facts | entity.details
    said += [_as_sentence(entity, key.replace("_", " "), value) for key, value in traits.items()]
    return [sentence(each) for each in said if each.strip()]


def _as_sentence(entity: Entity, trait: str, value: str) -> str:
    """A trait's name may be a verb, a participle, an adjective or a noun."""
    name, first = the(entity), trait.partition(" ")[0].casefold()
    if value.casefold() in ("", "false", "no"):
        return ""
    if value.casefold() in ("true", "yes"):
        return f"{name} {trait}" if first in _VERBS else f"{name} is {trait}"
    if first in _VERBS:
        return f"{name} {trait} {value}"
    if first in ("born", "built", "made") or (first.endswith("ed") and not first.endswith("eed")):
        return f"{name} was {trait} {'in ' * (value.isdecimal() and len(value) == 4)}{value}"
    owner = "your" if name.casefold() == "you" else f"{name}'s"
    is_plural = first.endswith("s") and not first.endswith(("ss", "us"))
    return f"{owner} {trait} {'are' if is_plural else 'is'} {value}"
