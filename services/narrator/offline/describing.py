"""Canon as plain sentences, for a player with no model."""

from typing import Final

from fablewire.narrator.action.surroundings import company, here, is_seen, lying_about, ways_out
from fablewire.narrator.action.wording import key_words, listed, say, sentence, the
from fablewire.shared.api.context import TurnContext
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.language.tags import is_english
from fablewire.shared.language.wording import TRAIT
from fablewire.shared.plot.playbook import Manner
from fablewire.shared.text.english import words
from fablewire.shared.world.entities import Character, Entity, Location

_VERBS: Final = words(
    """has is keeps wears carries holds owns likes loves hates fears needs wants knows lives works
    speaks says reads shows smells tastes sounds feels weighs costs runs opens leads"""
)


def inventory(context: TurnContext) -> str:
    if held := context.world.items_at(context.world.player_id):
        return say(context.manner, Phrase.CARRYING, things=held)
    return values(context) or say(context.manner, Phrase.CARRYING_NOTHING)


def values(context: TurnContext, named: str = "") -> str:
    """The numbers that the player is shown, or those whose labels share a word with these."""
    wanted = key_words(named)
    shown = (each for each in context.plot.shown if not named or wanted & key_words(each.label))
    return " ".join(
        sentence(say(context.manner, Phrase.TRAIT, trait=each.label, value=str(each.value)))
        for each in shown
        if type(each.value) is int
    )


def ways_on(exits: list[Location], manner: Manner) -> str:
    return say(manner, Phrase.EXITS, places=listed(exits, manner.language, "or"))


def survey(context: TurnContext, *, named: bool = True) -> str:
    place, people, exits = here(context), company(context), ways_out(context)
    manner, living = context.manner, [person for person in people if person.alive]
    said = [sentence(place.name)] if place and named else []
    said += _traits(place, manner) if place else []
    if living:
        phrase = Phrase.ARE_HERE if living[1:] else Phrase.IS_HERE
        said.append(say(manner, phrase, person=living, people=living))
    said += [say(manner, Phrase.LIES_DEAD, person=each) for each in people if not each.alive]
    if place and (loose := lying_about(context)):
        said.append(say(manner, Phrase.IN_VIEW, things=loose))
    if exits and not context.plot.stay:
        said.append(ways_on(exits, manner))
    return " ".join(said) or say(manner, Phrase.NOTHING_OF_NOTE)


def describe(entity: Entity, context: TurnContext) -> str:
    manner = context.manner
    said = _traits(entity, manner)
    if entity.id == context.world.player_id:
        said.append(inventory(context))
    elif entity.kind == "object" or entity in company(context):
        held = [item for item in context.world.items_at(entity.id) if is_seen(item, context)]
        phrase = Phrase.HOLDS if entity.kind == "object" else Phrase.HAS
        said += [say(manner, phrase, container=entity, person=entity, things=held)] if held else []
    return " ".join(said) or say(manner, Phrase.NOTHING_MORE_ABOUT, thing=entity)


def _traits(entity: Entity, manner: Manner) -> list[str]:
    """What anyone could see. Secrets, goals and beliefs are not among it."""
    said = [entity.description]
    if isinstance(entity, Character) and not entity.alive:
        said.append(say(manner, Phrase.IS_DEAD, person=entity))
    elif isinstance(entity, Character):
        state = ", ".join(filter(None, (entity.physical_state, entity.emotional_state)))
        said.append(state and say(manner, Phrase.SEEMS, person=entity, state=state.rstrip(".")))
    elif isinstance(entity, Location):
        said += [entity.atmosphere, *entity.features]
    for key, value in (entity.facts | entity.details).items():
        if value.casefold() not in ("", "false", "no"):
            said.append(_as_sentence(entity, key.replace("_", " "), value, manner))
    return [sentence(each) for each in said if each.strip()]


def _as_sentence(entity: Entity, trait: str, value: str, manner: Manner) -> str:
    """A trait's name may be a verb, a participle, an adjective or a noun, if it is English."""
    trait, is_switch = manner.phrases.get(TRAIT + trait, trait), value.casefold() in ("true", "yes")
    if not is_english(manner.language):
        return trait if is_switch else say(manner, Phrase.TRAIT, trait=trait, value=value)
    name, first = the(entity), trait.partition(" ")[0].casefold()
    if is_switch:
        return f"{name} {trait}" if first in _VERBS else f"{name} is {trait}"
    if first in _VERBS:
        return f"{name} {trait} {value}"
    if first in ("born", "built", "made") or (first.endswith("ed") and not first.endswith("eed")):
        return f"{name} was {trait} {'in ' * (value.isdecimal() and len(value) == 4)}{value}"
    owner = "your" if name.casefold() == "you" else f"{name}'s"
    is_plural = first.endswith("s") and not first.endswith(("ss", "us"))
    return f"{owner} {trait} {'are' if is_plural else 'is'} {value}"
