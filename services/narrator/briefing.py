"""Canon as lines for a prompt, ranked so that what matters least is left out first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, get_args

from fablewire.narrator.budget import pick
from fablewire.narrator.surroundings import company, here, is_seen, lying_about, target_of, ways_out
from fablewire.narrator.wording import key_words, listed, sentence, the
from fablewire.shared.api.context import Recollection, TurnContext
from fablewire.shared.api.turns import Finding, Shown
from fablewire.shared.domain.clock import time_of_day
from fablewire.shared.domain.expressions import spell
from fablewire.shared.domain.names import Names
from fablewire.shared.domain.prose import sentences
from fablewire.shared.domain.world import Character, Entity, Importance, Item, Location, World
from fablewire.shared.model import estimate_tokens

Line = tuple[int, str]
VITAL, CLOSE, USEFUL, SPARE = range(4)
_LATEST: Final = 4
"""How many of a growing list are worth a place: beliefs, claims, loops, happenings."""


def scene_facts(context: TurnContext, subject: str, room: int) -> list[str]:
    """The scene, and whatever `subject` names. `context` must have been made `knowable`."""
    world, place, target = context.world, here(context), target_of(context)
    people = company(context)
    named = {mention.entity_id for mention in Names(world).mentions(subject)}
    if context.plot.entering:
        named |= {key for reading in context.plot.readings for key in reading.passage.entities}
    ranks = {world.player_id: CLOSE} | {person.id: CLOSE for person in people}
    if place:
        ranks = {place.id: CLOSE if context.plot.entering else USEFUL} | ranks
    ranks |= dict.fromkeys(sorted(named), CLOSE)
    ranks |= {key: VITAL for key in (target and target.id, context.action.to) if key}
    lines = list(_whereabouts(context))
    for key, rank in ranks.items():
        if key in world.entities:
            lines += _record(world.entities[key], rank, context)
    lines += _bounds(context, set(ranks))
    lines += _bonds(world, set(ranks))
    lines += _loose_ends(context)
    return pick(lines, room)


def _whereabouts(context: TurnContext) -> Iterator[Line]:
    world, place = context.world, here(context)
    # A turn can leave some of its cast behind, or send them off. This is how it ends.
    living = [
        person
        for person in company(context)
        if person.alive and (not place or person.location_id in (None, place.id))
    ]
    where = f" at {the(place)}" if place else ""
    yield VITAL, f"{world.player.name} is{where} {f'with {listed(living)}' if living else 'alone'}."
    if time := time_of_day(world.starts_at, context.clock_seconds):
        yield VITAL, f"It is {time}."
    if shown := context.plot.shown:
        values = "; ".join(map(_value, shown))
        yield VITAL, f"The game keeps count of these, and the prose cannot change them. {values}."
    if place and (loose := lying_about(context)):
        yield USEFUL, f"Lying here: {listed(loose)}."
    if exits := ways_out(context):
        yield USEFUL, f"The ways out lead to {listed(exits)}."


def _bounds(context: TurnContext, in_play: set[str]) -> Iterator[Line]:
    """What this turn must not do."""
    world, plot, place = context.world, context.plot, here(context)
    if plot.entering:
        if back := world.entities.get(plot.returns_to or ""):
            yield VITAL, f"The player has wandered off, and first comes back to {the(back)}."
        if known := [each for each in company(context) if each.id in (context.met or ())]:
            yield CLOSE, f"The player has met {listed(known)} already, so needs no introduction."
        return
    if plot.stay and place:
        yield VITAL, f"Whatever is tried, the player does not leave {the(place)} now."
    if fixed := [item for item in lying_about(context) if item.fixed]:
        yield CLOSE, f"Not to be moved or carried off: {listed(fixed)}."
    in_play |= {item.id for item in lying_about(context)}
    if kept := [world.entities[key] for key in plot.reserved if key in in_play]:
        yield (
            CLOSE,
            f"Leave unexplored, with nothing new found and nothing ruled out: {listed(kept)}.",
        )


def _value(shown: Shown) -> str:
    change = "" if shown.was is None else f" (it was {spell(shown.was)} before this turn)"
    return f"{shown.label} is {spell(shown.value)}{change}"


def _record(entity: Entity, rank: int, context: TurnContext) -> Iterator[Line]:
    world, name, listener = context.world, entity.name, context.action.to
    traits = [f"{key}: {value}" for key, value in (entity.facts | entity.details).items()]
    match entity:
        case Character():
            if not entity.alive:
                yield VITAL, f"{name} is dead."
            away = entity.id != world.player_id and entity not in company(context)
            held = [] if away else world.items_at(entity.id)
            traits += [entity.physical_state, entity.emotional_state, "not here" if away else ""]
            seen = [item for item in held if is_seen(item, context)]
            unseen = [item for item in held if item not in seen]
            traits.append(f"carries {listed(seen)}" if seen else "")
            traits.append(f"has {listed(unseen)} out of sight" if unseen else "")
        case Location():
            traits += [entity.atmosphere, *entity.features[-2 * _LATEST :]]
        case Item():
            keeper = world.entities.get(entity.place_id or "")
            near = keeper and world.location_of(entity.id) == world.player.location_id
            traits.append("used up" if entity.gone else "" if near or not keeper else "not here")
            traits.append(f"in {the(keeper)}" if near and isinstance(keeper, Item) else "")
            traits.append(f"there are {entity.count}" if entity.count else "")
            if inside := [item for item in world.items_at(entity.id) if item.place_id == entity.id]:
                traits.append(f"holds {listed(inside)}")
    # A line that began "Name:" would look like a speech, and be copied as one.
    if state := "; ".join(filter(None, traits)):
        yield max(VITAL, rank - 1), f"About {name}, now: {state}"
    # The player's own description is in the system prompt, where it is cached.
    if entity.description and entity.id != world.player_id:
        yield rank, f"About {name}: {entity.description}"
    if isinstance(entity, Character) and entity.alive and (entity.id == listener or not away):
        yield from _mind(entity, rank)
    elif isinstance(entity, Character):
        learnt = (secret.text for secret in entity.secrets if secret.disclosed)
        yield from ((rank, f"{name}'s secret, which the player has learnt: {x}") for x in learnt)


def _mind(character: Character, rank: int) -> Iterator[Line]:
    name = character.name
    for secret in character.secrets:
        if secret.disclosed:
            yield rank, f"{name}'s secret, which the player has learnt: {secret.text}"
        elif secret.text:
            yield rank, f"Known only to {name}, who guards it: {secret.text}"
        if secret.cover and not secret.disclosed:
            yield rank, f"What {name} lets people think: {secret.cover}"
    for verb, members in (
        ("wants", character.goals),
        ("believes", character.beliefs),
        ("has claimed, truly or not", character.claims),
    ):
        if members:
            yield rank + 1, f"{name} {verb}: {' | '.join(members[-_LATEST:])}"


def _bonds(world: World, among: set[str]) -> Iterator[Line]:
    for bond in world.relationships:
        if bond.character_a in among and bond.character_b in among:
            one, other = (world.entities[key].name for key in (bond.character_a, bond.character_b))
            parts = {
                "trust": bond.trust_level,
                "tone": bond.emotional_tone,
                f"as {one} sees it": bond.perspective_a,
                f"as {other} sees it": bond.perspective_b,
            }
            said = "; ".join(f"{what}: {value}" for what, value in parts.items() if value)
            yield USEFUL, f"Between {one} and {other}, {said}"


def _loose_ends(context: TurnContext) -> Iterator[Line]:
    world, weight = context.world, get_args(Importance).index
    loops = [loop for loop in world.open_loops.values() if loop.status == "open"]
    for loop in sorted(loops, key=lambda loop: weight(loop.importance))[: -_LATEST - 1 : -1]:
        yield USEFUL if weight(loop.importance) > 1 else SPARE, f"Unresolved: {loop.description}"
    for text in list(world.happenings.values())[: -_LATEST - 1 : -1]:
        yield SPARE, f"Told earlier, and not to be told again: {text}"
    for decision in reversed(context.plot.decisions):
        if decision.relevant:
            chosen = f"The player chose: {sentence(decision.label)} {decision.consequence}"
            yield CLOSE if context.plot.entering else SPARE, chosen.strip()


def reminders(recalled: Iterable[Recollection], subject: str, room: int) -> list[str]:
    """The best recollections that fit. A long one is cut to its sentences on the subject."""
    texts = dict.fromkeys(
        _excerpt(each.text, subject, room // min(3 + place, 6))
        for place, each in enumerate(recalled)
    )
    return pick(list(enumerate(texts)), room)


def _excerpt(text: str, subject: str, tokens: int) -> str:
    text = " ".join(text.split())
    if estimate_tokens(text) <= tokens:
        return text
    wanted, parts = key_words(subject), sentences(text)
    best = max(range(len(parts)), key=lambda place: len(wanted & key_words(parts[place])))
    excerpt = parts[best]
    # What follows a match is often the answer to it.
    for part in parts[best + 1 :]:
        if estimate_tokens(f"{excerpt} {part}") > tokens:
            break
        excerpt += f" {part}"
    return excerpt


def corrections(findings: Sequence[Finding], world: World, room: int) -> list[str]:
    lines = []
    for finding in findings:
        entity = world.entities.get(finding.entity_id or "")
        who = the(entity) if entity else "someone in it"
        truth = {
            "plot_conflict": f"The story still needs {who}.",
            "unwitnessed_knowledge": sentence(f"{who} could not have known that"),
        }.get(finding.code, finding.fact)
        lines.append((VITAL, f"“{finding.sentence}” {truth}"))
    return pick(lines, room)
