"""Telling a turn with no model: the author's words, canon's answers and a few verbs.

No answer repeats what the player typed, so nothing of theirs can become prose.
"""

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
from fablewire.narrator.action.wording import in_a_list, key_words, listed, say, sentence
from fablewire.narrator.offline.describing import describe, inventory, survey, values, ways_on
from fablewire.narrator.offline.leads import lead_on, next_lead
from fablewire.narrator.reply.take import PARAGRAPH, Narration, verbatim
from fablewire.shared.api.context import Trigger, TurnContext
from fablewire.shared.api.turns import DialogueChunk
from fablewire.shared.language.phrases import Phrase
from fablewire.shared.language.tags import is_english
from fablewire.shared.text.stemming import stem
from fablewire.shared.text.words import folded_words
from fablewire.shared.typed import nouns
from fablewire.shared.typed.commands import Command
from fablewire.shared.typed.nouns import EVERYTHING, gift_in, meant_by, sum_in, things_in
from fablewire.shared.typed.words import unquoted
from fablewire.shared.world import canon
from fablewire.shared.world.acquaintance import as_known
from fablewire.shared.world.changes import Move
from fablewire.shared.world.entities import MOST_IN_A_PILE, Character, Entity, Item, Location
from fablewire.shared.world.names import Names


@dataclass(frozen=True, slots=True)
class _Answer:
    text: str
    moves: tuple[Move, ...] = ()
    is_refusal: bool = False
    paid: tuple[tuple[str, int], ...] = ()
    is_idle: bool = False
    """It has nothing to tell, where a choice may have."""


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


def choices_it_may_mean(context: TurnContext) -> list[Trigger]:
    """A question may mean any. A refusal that is surely true leaves those that name its object."""
    intent = _understood(context)
    offers = [each for each in context.plot.triggers if not each.is_deed]
    if intent.topic or intent.verb == "other":
        return offers
    if is_carried_out(context) and not _answer(intent, context).is_idle:
        return []
    if context.action.ways and not intent.thing:
        return [each for each in offers if each.words in context.action.ways]
    sure = here(context) if intent.verb == "go" else Names(context.world).candidates(intent.thing)
    about = key_words(f"{intent.thing} {intent.other}") if sure else None
    return [each for each in offers if not about or about & key_words(each.words)]


def tell_plainly(context: TurnContext) -> Narration:
    context = context.but(world=as_known(context.world, context.named))
    is_plot, intent, rest = follows_the_plot(context), _understood(context), context.action.rest
    plot, cues = context.plot, [cue for cue in outline(context) if cue.kind != "bridge"]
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
        cues.insert(sum(0 in x.values() for x in (plot.picked, plot.dropped)), returning)
    prose, placed = verbatim(cues)
    is_guessed = context.action.nearest and not is_plot
    return Narration(
        chunks=(DialogueChunk(text=prose),),
        changes=answer.moves,
        audit_tags=(f"reason:{intent.verb}", "action:text") if answer.moves else (),
        needs_reading=is_plot,
        quoted=tuple(cue.text for cue in cues if cue.text) if is_plot else (),
        placed=placed,
        takes_no_time=answer.is_refusal and not is_plot,
        moved=dict(answer.paid),
        undone=() if is_guessed else rest[not (is_plot and answer.is_refusal) :],
    )


def _understood(context: TurnContext) -> Command:
    action = context.action
    is_look = action.kind == "click" and not (action.choice_id or action.barred)
    return Command("look", action.phrase or "") if is_look else first_command(action)


def _answer(intent: Command, context: TurnContext) -> _Answer:
    for offer in (each for each in context.plot.choices if each.id == context.action.means):
        said = say(context.manner, Phrase.CHOOSE, choice=unquoted(offer.label))
        return _Answer(said, is_refusal=True)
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
                return _idle(Phrase.TIME_PASSES, context, bool(intent.thing))
            case "inventory":
                return _Answer(inventory(context))
            case "exits":
                return _Answer(f"{_ways_out(context)} {_could_choose(context)}".strip())
            case "help":
                return _reply(context, Phrase.HELP)
            case "undo":
                return _reply(context, Phrase.UNDO)
            case "leave" | "again" | "yes" | "other":
                # Words said to someone are talk, whatever they are.
                if listener := context.world.entities.get(context.action.to or ""):
                    return _talk(Command("talk", listener.name, context.action.text), context)
                raise _not_understood(context)
        assert_never(intent.verb)
    except _Cannot as refusal:
        return _Answer(f"{refusal} {_could_choose(context)}".strip(), is_refusal=True)


def _idle(phrase: Phrase, context: TurnContext, is_idle: bool) -> _Answer:
    if context.action.nearest:
        raise _Cannot("")
    return _Answer(say(context.manner, phrase), is_idle=is_idle)


def _look(phrase: str, context: TurnContext) -> _Answer:
    found, place = looked_at(phrase, context), here(context)
    if (place and found == [place]) or not (phrase or found):
        return _Answer(survey(context))
    if not found and (find := values(context, phrase) or lead_on(phrase, place, context)):
        return _Answer(find)
    if not found and (context.action.kind == "click" or _is_scenery(phrase, context)):
        return _idle(Phrase.NOTHING_MORE, context, context.action.kind != "click")
    if not found and (shown := values(context)):
        # What the story counts is no thing of canon's, and may be what was meant.
        denial = "" if context.action.nearest else say(context.manner, Phrase.NO_SUCH_NAME)
        raise _Cannot(f"{denial} {shown}")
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
        away = meant_by(intent.thing, context.world.every(Character), context.world)
        raise _cannot(context, Phrase.THEY_ARE_AWAY) if away else _not_understood(context)
    if len(found) != 1 and (intent.topic or context.action.ways) and _could_choose(context):
        raise _Cannot("")
    person = _one(found, Phrase.NOBODY, context)
    lead = lead_on(intent.other, person, context)
    lead = lead or ("" if intent.topic else next_lead(person, context))
    if told := (lead + PARAGRAPH + _could_choose(context)).strip():
        return _Answer(told, is_refusal=not lead)
    if intent.topic:
        raise _not_understood(context)
    raise _cannot(context, Phrase.NO_MORE_TO_SAY, person=person)


def _could_choose(context: TurnContext) -> str:
    """The guess, or else the choices that memory has found to bear on the command."""
    action = context.action
    labels = [x.label for x in context.plot.choices if x.id == action.nearest] or action.ways
    quoted = [say(context.manner, Phrase.QUOTED, choice=unquoted(label)) for label in labels]
    choices = quoted and in_a_list(quoted, "or", context.manner.language)
    return say(context.manner, Phrase.COULD_CHOOSE, choices=choices) if choices else ""


def _not_understood(context: TurnContext) -> _Cannot:
    why = () if context.action.nearest else (Phrase.NEEDS_A_MODEL,)
    return _Cannot(" ".join(map(context.manner.say, (Phrase.NOT_UNDERSTOOD, *why))))


def _unknown(phrase: str, if_a_name: Phrase, context: TurnContext) -> _Cannot:
    """That there is no such thing is said only of a bare name, and where canon would know."""
    is_known = if_a_name != Phrase.NOT_HERE or (here(context) and not context.action.nearest)
    is_sure = not phrase or (is_known and nouns.is_a_name(phrase))
    return _cannot(context, if_a_name) if is_sure else _not_understood(context)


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
    if not (exits or action.ways):
        raise _cannot(context, Phrase.MUST_STAY if stays or action.shut else Phrase.NO_EXITS)
    return ways_on(exits, context.manner) if exits else ""


def _go(phrase: str, context: TurnContext) -> _Answer:
    place, far = here(context), context.world.find(Location, context.action.walks_to)
    found = [far] if far else meant_by(phrase, ways_out(context), context.world)
    if context.action.barred:
        raise _cannot(context, Phrase.BARRED)
    if not found and (near := meant_by(phrase, in_sight(context), context.world)):
        if place in near:
            raise _cannot(context, Phrase.THERE_ALREADY, place=place)
        raise _not_understood(context)
    if context.plot.stay or not found:
        ways, why = _ways_out(context), _unknown(phrase, Phrase.NO_WAY, context)
        raise _Cannot(f"{why} {ways}".strip() if phrase and not found else ways)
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
    holder = context.world.holder_of(thing) if isinstance(thing, Item) else None
    if not isinstance(thing, Item) or (thing.fixed and not holder):
        raise _cannot(context, Phrase.CANNOT_TAKE, thing=thing)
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
                raise _miscounted(int(each.value) if count else None, context)
            return ((each.label, -count),)
    return ()


def _part(phrase: str, among: list[Item], context: TurnContext) -> tuple[Item, int] | None:
    part = nouns.part_in(phrase, among, context.world)
    if part and not 0 < part[1] <= (part[0].count or MOST_IN_A_PILE):
        raise _miscounted(part[0].count or None, context)
    return part


def _miscounted(count: int | None, context: TurnContext) -> _Cannot:
    why = {None: Phrase.HOW_MANY, 1: Phrase.ONLY_ONE}.get(count, Phrase.THIS_MANY)
    return _cannot(context, why, count=str(count))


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
