"""Telling a turn with no model: the author's words, canon's answers and a few verbs.

No answer repeats what the player typed, so nothing of theirs can become prose.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, assert_never

from fablewire.narrator.intent import Intent, intent_of
from fablewire.narrator.outline import follows_the_plot, outline
from fablewire.narrator.surroundings import (
    company,
    here,
    in_sight,
    looked_at,
    lying_about,
    meant_by,
    ways_out,
)
from fablewire.narrator.telling import PARAGRAPH, Telling
from fablewire.narrator.wording import listed, sentence, the
from fablewire.shared.api.context import TurnContext
from fablewire.shared.api.turns import DialogueChunk
from fablewire.shared.domain import canon
from fablewire.shared.domain.changes import Move
from fablewire.shared.domain.names import Names
from fablewire.shared.domain.world import Character, Entity, Item, Location

NEEDS_A_MODEL: Final = (
    "Improvising needs a model, and none is set. "
    "You can still look, go, take, drop, give, wait and check your inventory."
)
_NOT_HERE: Final = "You see no such thing here."
_NOT_HELD: Final = "You are not carrying that."
_EVERYTHING: Final = ("all", "everything")


@dataclass(frozen=True, slots=True)
class _Answer:
    text: str
    moves: tuple[Move, ...] = ()


class _Cannot(Exception):
    """The action is not carried out. The message tells the player why."""


def tell_plainly(context: TurnContext) -> Telling:
    intent = intent_of(context.action)
    answer = _Answer("") if follows_the_plot(context) else _answer(intent, context)
    paragraphs = [answer.text if cue.kind == "action" else cue.text for cue in outline(context)]
    return Telling(
        chunks=(DialogueChunk(text=PARAGRAPH.join(paragraphs)),),
        changes=answer.moves,
        audit_tags=(f"reason:{intent.verb}", "action:text") if answer.moves else (),
        needs_reading=follows_the_plot(context),
    )


def _answer(intent: Intent, context: TurnContext) -> _Answer:
    try:
        match intent.verb:
            case "look":
                return _look(intent.thing, context)
            case "go":
                return _go(intent.thing, context)
            case "take":
                return _take(intent.thing, context)
            case "drop":
                return _drop(intent.thing, context)
            case "give":
                return _give(intent, context)
            case "wait":
                return _Answer("Time passes.")
            case "inventory":
                return _Answer(_inventory(context))
            case "other":
                return _Answer(NEEDS_A_MODEL)
        assert_never(intent.verb)
    except _Cannot as refusal:
        return _Answer(str(refusal))


def _look(phrase: str, context: TurnContext) -> _Answer:
    found, place = looked_at(phrase, context), here(context)
    if (place and found == [place]) or not (phrase or found):
        return _Answer(_survey(context))
    if not found and (context.action.kind == "click" or _is_a_feature(phrase, place)):
        return _Answer("You notice nothing more about it.")
    return _Answer(_describe(_one(found, _NOT_HERE), context))


def _is_a_feature(phrase: str, place: Location | None) -> bool:
    noun = phrase.casefold().split()[-1]
    return bool(place and any(noun in feature.casefold().split() for feature in place.features))


def _go(phrase: str, context: TurnContext) -> _Answer:
    place, exits = here(context), ways_out(context)
    found = meant_by(phrase, [*exits], context)
    if place and not found and meant_by(phrase, [place], context):
        raise _Cannot(f"You are at {the(place)} already.")
    lost = _exits(exits) if exits else "There is nowhere to go from here."
    there = _one(found, f"You know no way there. {lost}" if phrase and exits else lost)
    move = _move(context.world.player, there.id, f"You go to {the(there)}.", context)
    arrived = context.but(world=canon.apply(context.world, move), present=())
    return _Answer(f"{move.evidence}{PARAGRAPH}{_survey(arrived, named=False)}", (move,))


def _take(phrase: str, context: TurnContext) -> _Answer:
    loose = lying_about(context)
    if not phrase:
        raise _Cannot("Take what?")
    if phrase.casefold() in _EVERYTHING:
        things: list[Entity] = [*loose]
    else:
        things = _each(phrase, _NOT_HERE, context, [*loose], in_sight(context))
    if not things:
        raise _Cannot("There is nothing here to take.")
    for thing in things:
        _must_be_free(thing, context)
    text = f"You take {listed(things)}."
    return _Answer(text, tuple(_move(t, context.world.player_id, text, context) for t in things))


def _must_be_free(thing: Entity, context: TurnContext) -> None:
    if not isinstance(thing, Item):
        raise _Cannot(f"You cannot take {the(thing)}.")
    holder = context.world.find(Character, thing.place_id)
    if holder and holder.id == context.world.player_id:
        raise _Cannot(f"You have {the(thing)} already.")
    if holder and holder.alive:
        raise _Cannot(sentence(f"{the(holder)} has {the(thing)}"))


def _drop(phrase: str, context: TurnContext) -> _Answer:
    held = context.world.items_at(context.world.player_id)
    if not phrase:
        raise _Cannot("Drop what?")
    if phrase.casefold() in _EVERYTHING and held:
        things: list[Entity] = [*([item for item in held if not item.essential] or held)]
    else:
        things = _each(phrase, _NOT_HELD, context, [*held])
    text, place_id = f"You put down {listed(things)}.", context.world.player.location_id
    return _Answer(text, tuple(_move(thing, place_id, text, context) for thing in things))


def _give(intent: Intent, context: TurnContext) -> _Answer:
    world, what, whom = context.world, intent.thing, intent.other
    if not what:
        raise _Cannot("Give what, and to whom?")
    people = [person for person in company(context) if person.alive]
    named = Names(world, ["character"]).mentions(what)
    if not whom and named and named[0].end < len(what):
        # "Give Ilse the letter."
        whom, what = what[: named[0].end], what[named[0].end :].strip()
    thing = _one(meant_by(what, [*world.items_at(world.player_id)], context), _NOT_HELD)
    if whom.casefold() in ("", "him", "her", "them"):
        found: list[Entity] = [p for p in people if context.action.to in (None, p.id)]
    else:
        found = meant_by(whom, [*people], context)
    taker = _one(found, "They are not here to take it.")
    text = f"You give {the(thing)} to {the(taker)}."
    return _Answer(text, (_move(thing, taker.id, text, context),))


def _each(phrase: str, if_none: str, context: TurnContext, *places: list[Entity]) -> list[Entity]:
    """The things in "the key and the coin", each from the first of the places that has it."""
    one_name = Names(context.world).candidates(phrase)
    things = {}
    for part in [phrase] if one_name else re.split(r",? and |, ", phrase):
        found = (meant_by(part, among, context) for among in places)
        thing = _one(next(filter(None, found), []), if_none)
        things[thing.id] = thing
    return list(things.values())


def _one(found: Sequence[Entity], if_none: str) -> Entity:
    if len(found) > 1:
        raise _Cannot(f"Do you mean {listed(found, 'or')}?")
    if not found:
        raise _Cannot(if_none)
    return found[0]


def _move(entity: Entity, place_id: str | None, told: str, context: TurnContext) -> Move:
    move = Move(entity_id=entity.id, value=place_id, source="invented", evidence=told)
    try:
        canon.apply(context.world, move)
    except canon.Breach as breach:
        needed = f"You had better keep {the(entity)}."
        raise _Cannot(needed if breach.rule == "essential" else str(breach)) from None
    return move


def _inventory(context: TurnContext) -> str:
    held = context.world.items_at(context.world.player_id)
    return f"You are carrying {listed(held) if held else 'nothing'}."


def _exits(exits: list[Location]) -> str:
    return f"From here you can go to {listed(exits, 'or')}."


def _survey(context: TurnContext, *, named: bool = True) -> str:
    place, people, exits = here(context), company(context), ways_out(context)
    said = [sentence(place.name)] if place and named else []
    said += _traits(place) if place else []
    if living := [person for person in people if person.alive]:
        said.append(sentence(f"{listed(living)} {'is' if len(living) == 1 else 'are'} here"))
    said += [sentence(f"{the(person)} lies dead") for person in people if not person.alive]
    if place and (loose := lying_about(context)):
        said.append(f"You can see {listed(loose)}.")
    if exits:
        said.append(_exits(exits))
    return " ".join(said) or "You see nothing of note."


def _describe(entity: Entity, context: TurnContext) -> str:
    said = _traits(entity)
    if entity.id == context.world.player_id:
        said.append(_inventory(context))
    elif entity in company(context) and (held := context.world.items_at(entity.id)):
        said.append(sentence(f"{the(entity)} has {listed(held)}"))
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
    said += [f"{key.replace('_', ' ')}: {value}" for key, value in traits.items() if value]
    return [sentence(each) for each in said if each.strip()]
