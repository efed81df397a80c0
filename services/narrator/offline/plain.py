"""Telling a turn with no model: the author's words, canon's answers and a few verbs.

No answer repeats what the player typed, so nothing of theirs can become prose.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from fablewire.narrator.action.intent import first_command, intent_of
from fablewire.narrator.action.outline import Cue, follows_the_plot, outline
from fablewire.narrator.action.surroundings import (
    company,
    has_met,
    here,
    in_sight,
    lately,
    looked_at,
    lying_about,
    stowed,
    ways_out,
)
from fablewire.narrator.action.wording import in_a_list, listed, say, sentence
from fablewire.narrator.offline.describing import describe, inventory, survey, values, ways_on
from fablewire.narrator.offline.leads import lead_on, next_lead
from fablewire.narrator.reply.take import PARAGRAPH, Narration, verbatim
from fablewire.shared.api.context import TurnContext
from fablewire.shared.api.turns import DialogueChunk
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.language.tags import is_english
from fablewire.shared.text.clock import NUMBER, number
from fablewire.shared.text.english import DETERMINERS, FUNCTION_WORDS
from fablewire.shared.text.stemming import stem
from fablewire.shared.text.words import folded_words, name_words
from fablewire.shared.typed.commands import Command, command_in
from fablewire.shared.typed.nouns import EVERYTHING, gift_in, meant_by, sum_in, things_in
from fablewire.shared.world import canon
from fablewire.shared.world.acquaintance import as_known
from fablewire.shared.world.changes import Move
from fablewire.shared.world.entities import MOST_IN_A_PILE, Character, Entity, Item
from fablewire.shared.world.names import Names


@dataclass(frozen=True, slots=True)
class _Answer:
    text: str
    moves: tuple[Move, ...] = ()
    is_refusal: bool = False
    paid: tuple[tuple[str, int], ...] = ()


class _Cannot(Exception):
    """The action is not carried out. The message tells the player why."""


def _cannot(
    context: TurnContext, phrase: Phrase, /, **values: Entity | list[Entity] | str
) -> _Cannot:
    return _Cannot(say(context.manner, phrase, **values))


def _reply(context: TurnContext, phrase: Phrase, /, **values: Entity | str) -> _Answer:
    return _Answer(say(context.manner, phrase, **values))


def needs_a_model(context: TurnContext) -> bool:
    """Whether the turn should fail, rather than be told plainly, when a model is set and down."""
    if context.replaces_a_telling:
        return True
    action = context.action
    if action.kind != "text" or action.choice_id or action.means or action.nearest:
        return False
    return intent_of(action).verb not in ("look", "inventory", "exits", "help", "undo")


def is_carried_out(context: TurnContext) -> bool:
    """Whether the action, with no model, moves the plot, changes canon or is answered from it."""
    if follows_the_plot(context) and not context.action.rest:
        return True
    intent = _understood(context)
    return intent.verb != "undo" and not _answer(intent, context).is_refusal


def may_mean_a_choice(context: TurnContext) -> bool:
    """A question may, even if a lead shares a word with it."""
    intent = _understood(context)
    return bool(intent.topic) or intent.verb == "other" or not is_carried_out(context)


def tell_plainly(context: TurnContext) -> Narration:
    context = context.but(world=as_known(context.world, context.named))
    is_plot, intent, rest = follows_the_plot(context), _understood(context), context.action.rest
    cues = [cue for cue in outline(context) if cue.kind != "bridge"]
    answer = _Answer("", is_refusal=True)
    if not is_plot:
        answer = _answer(intent, context)
        cues = [Cue("fixed", answer.text) if c.kind == "action" else c for c in cues]
    elif rest and intent.verb not in ("other", "wait"):
        # Only the scene that the options have led to is at hand.
        answer = _answer(intent, context.but(present=()))
        cues += [Cue("fixed", answer.text)] * (context.action.barred or not answer.is_refusal)
    if back := context.world.entities.get(context.plot.returns_to or ""):
        returning = Cue("fixed", say(context.manner, Phrase.COME_BACK, place=back))
        cues.insert(0 in context.plot.picked.values(), returning)
    prose, placed = verbatim(cues)
    is_guessed = context.action.nearest and not is_plot
    return Narration(
        chunks=(DialogueChunk(text=prose),),
        changes=answer.moves,
        audit_tags=(f"reason:{intent.verb}", "action:text") if answer.moves else (),
        needs_reading=is_plot,
        quoted=tuple(cue.text for cue in cues if cue.text) if is_plot else (),
        placed=placed,
        takes_no_time=answer.is_refusal and not is_plot and intent.verb != "wait",
        moved=dict(answer.paid),
        undone=() if is_guessed else rest[not (is_plot and answer.is_refusal) :],
    )


def _understood(context: TurnContext) -> Command:
    action = context.action
    is_look = action.kind == "click" and not (action.choice_id or action.barred)
    return Command("look", action.phrase or "") if is_look else first_command(action)


def _answer(intent: Command, context: TurnContext) -> _Answer:
    for offer in (each for each in context.plot.choices if each.id == context.action.means):
        return _Answer(say(context.manner, Phrase.CHOOSE, choice=offer.label), is_refusal=True)
    try:
        match intent.verb:
            case "read" if not intent.thing:
                return _reply(context, Phrase.WHICH)
            case "look" | "read":
                return _look(intent.thing, context)
            case "search":
                return _search(intent.thing, context)
            case "sense":
                return _sense(intent.thing, context)
            case "talk":
                return _talk(intent, context)
            case "go":
                return _go(intent.thing, context)
            case "leave" if not intent.thing:
                return _go("", context)
            case "take":
                return _take(intent.thing, context)
            case "drop":
                return _drop(intent.thing, context)
            case "give":
                return _give(intent, context)
            case "wait":
                # What is waited for may be a choice's to bring.
                return _Answer(say(context.manner, Phrase.TIME_PASSES), (), bool(intent.thing))
            case "inventory":
                return _Answer(inventory(context))
            case "exits":
                return _Answer(_ways_out(context))
            case "help":
                return _reply(context, Phrase.HELP)
            case "undo":
                return _reply(context, Phrase.UNDO)
            case "leave" | "again" | "yes" | "other":
                return _other(context)
        assert_never(intent.verb)
    except _Cannot as refusal:
        said, guess = str(refusal), context.action.nearest
        near = [x.label for x in context.plot.choices if x.id == guess and x.label not in said]
        return _Answer(f"{said} {_could_choose(near, context)}".strip(), is_refusal=True)


def _look(phrase: str, context: TurnContext) -> _Answer:
    found, place = looked_at(phrase, context), here(context)
    if (place and found == [place]) or not (phrase or found):
        return _Answer(survey(context))
    if not found and (find := values(context, phrase) or lead_on(phrase, place, context)):
        return _Answer(find)
    if not found and (context.action.kind == "click" or _is_scenery(phrase, context)):
        return _reply(context, Phrase.NOTHING_MORE)
    if not found and (shown := values(context)):
        # What the story counts is no thing of canon's, and may be what was meant.
        raise _Cannot(f"{say(context.manner, Phrase.NO_SUCH_NAME)} {shown}")
    thing = _one(found, Phrase.NOT_HERE, context, phrase)
    if isinstance(thing, Character) and not (has_met(thing, context) or thing in in_sight(context)):
        return _reply(context, Phrase.ONLY_THE_NAME)
    return _Answer(describe(thing, context))


def _search(phrase: str, context: TurnContext) -> _Answer:
    place = here(context)
    if phrase and looked_at(phrase, context) != [place]:
        find = lead_on(phrase, place, context)
        return _Answer(find) if find else _look(phrase, context)
    return _Answer(next_lead(place, context) or say(context.manner, Phrase.NOTHING_SENSED))


def _sense(phrase: str, context: TurnContext) -> _Answer:
    if phrase and not (looked_at(phrase, context) or _is_scenery(phrase, context)):
        raise _unknown(phrase, Phrase.NOT_HERE, context)
    place = None if phrase else here(context)
    if place and place.atmosphere:
        return _Answer(sentence(place.atmosphere))
    return _reply(context, Phrase.NOTHING_SENSED)


def _talk(intent: Command, context: TurnContext) -> _Answer:
    people: list[Entity] = [person for person in company(context) if person.alive]
    found = meant_by(intent.thing, people, context.world) if intent.thing else people
    if not found and intent.thing:
        names = Names(context.world)
        if any(x.entity_id == each.id for x in names.mentions(intent.thing) for each in people):
            raise _not_understood(context)
        is_mute = _is_scenery(intent.thing, context) and not names.candidates(intent.thing)
        raise _unknown(intent.thing, Phrase.NO_ANSWER if is_mute else Phrase.THEY_ARE_AWAY, context)
    person = _one(found, Phrase.NOBODY, context)

    def is_theirs(label: str) -> bool:
        named = {each.entity_id for each in Names(context.world, ["character"]).mentions(label)}
        is_speech = label.startswith(('"', "“", "«")) or command_in(label).verb == "talk"
        return person.id in named or (is_speech and not command_in(label).thing)

    topics = [offer.label for offer in context.plot.choices if is_theirs(offer.label)]
    lead = lead_on(intent.other, person, context)
    lead = lead or ("" if intent.topic else next_lead(person, context))
    if lead or topics:
        told = lead + PARAGRAPH + _could_choose(topics, context)
        return _Answer(told.strip(), is_refusal=not lead)
    if intent.topic:
        raise _not_understood(context)
    raise _cannot(context, Phrase.NO_MORE_TO_SAY, person=person)


def _could_choose(labels: Sequence[str], context: TurnContext) -> str:
    quoted = [say(context.manner, Phrase.QUOTED, choice=label) for label in labels]
    choices = quoted and in_a_list(quoted, "or", context.manner.language)
    return say(context.manner, Phrase.COULD_CHOOSE, choices=choices) if choices else ""


def _other(context: TurnContext) -> _Answer:
    """Words said to someone are talk, whatever they are."""
    if listener := context.world.entities.get(context.action.to or ""):
        return _talk(Command("talk", listener.name, context.action.text), context)
    raise _not_understood(context)


def _not_understood(context: TurnContext) -> _Cannot:
    why = () if context.action.nearest else (Phrase.NEEDS_A_MODEL,)
    return _Cannot(" ".join(map(context.manner.say, (Phrase.NOT_UNDERSTOOD, *why))))


def _unknown(phrase: str, if_a_name: Phrase, context: TurnContext) -> _Cannot:
    """That there is no such thing is said only of words that are a thing's name, and no more."""
    first, *others = folded_words(phrase) or [""]
    is_a_name = first not in FUNCTION_WORDS - DETERMINERS | {"a", "an"}
    is_a_name &= FUNCTION_WORDS.isdisjoint(others)
    return _cannot(context, if_a_name) if is_a_name else _not_understood(context)


def _is_scenery(phrase: str, context: TurnContext) -> bool:
    """Whether the prose or a description has just spoken of it, though canon has no such thing."""
    texts = lately(context)
    for entity in in_sight(context):
        texts += [entity.description, getattr(entity, "atmosphere", "")]
        texts += getattr(entity, "features", ())
    seen = {stem(word) for text in texts for word in folded_words(text) if len(word) > 2}
    return any(stem(noun) in seen for noun in folded_words(phrase)[-1:])


def _ways_out(context: TurnContext) -> str:
    action, stays = context.action, context.plot.stay
    exits = [] if stays else [each for each in ways_out(context) if each.id not in action.shut]
    said = (exits and ways_on(exits, context.manner), _could_choose(action.ways, context))
    if not any(said):
        raise _cannot(context, Phrase.MUST_STAY if stays or action.shut else Phrase.NO_EXITS)
    return " ".join(each for each in said if each)


def _go(phrase: str, context: TurnContext) -> _Answer:
    place, found = here(context), meant_by(phrase, ways_out(context), context.world)
    if context.action.barred:
        way_out = _could_choose(context.action.ways, context)
        raise _Cannot(f"{say(context.manner, Phrase.BARRED)} {way_out}".strip())
    if not found and (near := meant_by(phrase, in_sight(context), context.world)):
        if place in near:
            raise _cannot(context, Phrase.THERE_ALREADY, place=place)
        raise _not_understood(context)
    if context.plot.stay or not found:
        ways, why = _ways_out(context), _unknown(phrase, Phrase.NO_WAY, context)
        raise _Cannot(f"{why} {ways}" if phrase and not found else ways)
    there = _one(found, Phrase.NO_WAY, context)
    told = say(context.manner, Phrase.GO, place=there)
    move = _move(context.world.player, there.id, told, context)
    arrived = context.but(world=canon.apply(context.world, move), present=())
    return _Answer(f"{move.evidence}{PARAGRAPH}{survey(arrived, named=False)}", (move,))


def _take(phrase: str, context: TurnContext) -> _Answer:
    loose = lying_about(context)
    if not phrase:
        raise _cannot(context, Phrase.TAKE_WHAT)
    if phrase.casefold() in EVERYTHING:
        things: list[Entity] = [item for item in loose if not item.fixed]
    elif part := _part(phrase, [*loose, *stowed(context)], context):
        return _move_part(part, context.world.player_id, Phrase.TAKE, context)
    else:
        missing = Phrase.NO_NEED if _is_scenery(phrase, context) else Phrase.NOT_HERE
        things = _each(phrase, missing, context, [*loose, *stowed(context)], in_sight(context))
    if not things:
        raise _cannot(context, Phrase.NOTHING_TO_TAKE)
    for thing in things:
        _must_be_free(thing, context)
    text = say(context.manner, Phrase.TAKE, things=things)
    return _Answer(text, tuple(_move(t, context.world.player_id, text, context) for t in things))


def _must_be_free(thing: Entity, context: TurnContext) -> None:
    if not isinstance(thing, Item):
        raise _cannot(context, Phrase.CANNOT_TAKE, thing=thing)
    holder = context.world.holder_of(thing)
    if thing.fixed and not holder:
        raise _cannot(context, Phrase.FIXED, thing=thing)
    if holder and holder.id == context.world.player_id:
        raise _cannot(context, Phrase.HELD_ALREADY, thing=thing)
    if holder and holder.alive:
        raise _cannot(context, Phrase.HAS, person=holder, things=thing)


def _drop(phrase: str, context: TurnContext) -> _Answer:
    held = context.world.items_at(context.world.player_id)
    if not phrase:
        raise _cannot(context, Phrase.DROP_WHAT)
    if phrase.casefold() in EVERYTHING and held:
        outer = [item for item in held if item.place_id == context.world.player_id]
        things: list[Entity] = [*([item for item in outer if not item.essential] or outer)]
    elif part := _part(phrase, held, context):
        return _move_part(part, context.world.player.location_id, Phrase.DROP, context)
    else:
        things = _each(phrase, Phrase.NOT_HELD, context, [*held])
    text = say(context.manner, Phrase.DROP, things=things)
    place_id = context.world.player.location_id
    return _Answer(text, tuple(_move(thing, place_id, text, context) for thing in things))


def _give(intent: Command, context: TurnContext) -> _Answer:
    world = context.world
    what, whom = gift_in(intent, world)
    if not what:
        raise _cannot(context, Phrase.GIVE_WHAT)
    people = [person for person in company(context) if person.alive]
    held = world.items_at(world.player_id)
    part, paid = _part(what, held, context), _payment(what, context)
    meant = [part[0]] if part else meant_by(what, held, world)
    thing = None if paid else _one(meant, Phrase.NOT_HELD, context, what)
    is_named = whom.casefold() not in ("", "him", "her", "them")
    addressed = [person for person in people if context.action.to in (None, person.id)]
    found = meant_by(whom, people, world) if is_named else addressed
    taker = _one(found, Phrase.NO_TAKER, context, whom)
    if thing is None:
        ((label, by),) = paid
        some = f"{-by} {label.lower().removesuffix('s' * (by == -1))}"
        return _Answer(say(context.manner, Phrase.GIVE, things=some, person=taker), paid=paid)
    if part:
        return _move_part(part, taker.id, Phrase.GIVE, context, person=taker)
    text = say(context.manner, Phrase.GIVE, things=thing, person=taker)
    return _Answer(text, (_move(thing, taker.id, text, context),))


def _payment(phrase: str, context: TurnContext) -> tuple[tuple[str, int], ...]:
    """What "my last eight dollars" takes from a number that free play may lower."""
    for each in (x for x in context.plot.shown if context.plot.free.get(x.label, "up") != "up"):
        if (count := sum_in(phrase, each.label)) is not None:
            if not 0 < count <= int(each.value):
                why = Phrase.THIS_MANY if count else Phrase.HOW_MANY
                raise _cannot(context, why, count=str(each.value))
            return ((each.label, -count),)
    return ()


def _part(phrase: str, among: list[Item], context: TurnContext) -> tuple[Item, int] | None:
    """The pile and the number in "two coins", "a coin" or "3 of my arrows"."""
    counted = re.fullmatch(rf"({NUMBER}) (of )?(.+)", phrase.lower())
    if counted and Names(context.world).bearers(phrase):
        return None
    found = meant_by(counted[3] if counted else phrase, among, context.world)
    if len(found) != 1 or not isinstance(pile := found[0], Item):
        return None
    if not counted:
        is_singular = name_words(f"{phrase}s")[-1:] == name_words(pile.name)[-1:]
        return (pile, 1) if pile.count and is_singular else None
    count = number(counted[1])
    if not (pile.count or (pile.name.endswith("s") and (count > 1 or counted[2]))):
        return None
    if not 0 < count <= (pile.count or MOST_IN_A_PILE):
        why = Phrase.THIS_MANY if pile.count else Phrase.HOW_MANY
        raise _cannot(context, why, count=str(pile.count))
    return pile, count


def _move_part(
    part: tuple[Item, int],
    place_id: str | None,
    form: Phrase,
    context: TurnContext,
    **others: Entity,
) -> _Answer:
    pile, count = part
    some = say(context.manner, Phrase.SOME_OF, count=str(count), things=pile)
    text = say(context.manner, form, things=some, **others)
    return _Answer(text, (_move(pile, place_id, text, context, count),))


def _each(
    phrase: str, if_none: Phrase, context: TurnContext, *places: list[Entity]
) -> list[Entity]:
    """The things in "the key and the coin", each from the first of the places that has it."""
    things = {}
    for part in things_in(phrase, context.world):
        found = (meant_by(part, among, context.world) for among in places)
        thing = _one(next(filter(None, found), []), if_none, context, part)
        things[thing.id] = thing
    return list(things.values())


def _one(
    found: Sequence[Entity], if_none: Phrase, context: TurnContext, phrase: str = ""
) -> Entity:
    if len(found) > 1:
        raise _cannot(context, Phrase.WHICH_OF, things=listed(found, context.manner.language, "or"))
    if not found:
        raise _unknown(phrase, if_none, context)
    return found[0]


def _move(
    entity: Entity, place_id: str | None, told: str, context: TurnContext, count: int | None = None
) -> Move:
    move = Move(entity_id=entity.id, value=place_id, count=count, source="invented", evidence=told)
    try:
        canon.apply(context.world, move)
    except canon.Breach as breach:
        if breach.rule != "essential" and is_english(context.manner.language):
            raise _Cannot(str(breach)) from None
        why = Phrase.ESSENTIAL if breach.rule == "essential" else Phrase.CANNOT
        raise _cannot(context, why, thing=entity) from None
    return move
