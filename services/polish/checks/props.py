"""Checks on the people, places and things of a story."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from fablewire.polish.analysis.diagrams import ALWAYS, NEVER, Condition
from fablewire.polish.analysis.plot import Plot
from fablewire.polish.codes import Code, Report, Where
from fablewire.polish.reading.scripting.speakers import labels_in
from fablewire.polish.story import Story, StoryBeat, distinct
from fablewire.shared.plot.lines import folded
from fablewire.shared.plot.needs import singled_out
from fablewire.shared.plot.playbook import Beat, Injection
from fablewire.shared.world.canon import HIDDEN, named_in
from fablewire.shared.world.changes import Change, Create, Move, RaiseLoop, Set, UseUp
from fablewire.shared.world.entities import Character, Item, Location
from fablewire.shared.world.names import Names


def check_unused(story: Story, report: Report) -> None:
    frame = story.frame
    world = frame.world
    used = {world.player_id, *(key for dilemma in frame.dilemmas for key in dilemma.about)}
    for beat in story.beats.values():
        used.update(beat.mentions, _named(beat.effects))
    used.update(frame.speakers.get(folded(label), "") for label in labels_in(frame.program))
    for aside in (*frame.hubs, *frame.options, *(tag for _, tag in story.tags)):
        used.update(aside.entities, _named(aside.effects), filter(None, [aside.location]))
    for injection in frame.schedule:
        used.update(_named(injection.effects), filter(None, [injection.location_id]))
    # Whatever has a place can be come upon in free play.
    for entity in world.entities.values():
        match entity:
            case Character(location_id=str(place)) | Item(place_id=str(place)):
                used.update((entity.id, place))
            case Location(exits=exits):
                used.update(exits)
    for key, entity in world.entities.items():
        if key not in used and story.beats:
            message = f'{entity.kind} "{key}" is in no beat, and nowhere in the world.'
            report.add(Code.UNUSED_ENTITY, story.places["entity", key], message)

    granted = {flag for fork in story.forks for p in fork.paths for flag in (p.id, *p.flags)}
    for overlay in frame.overlays:
        for flag in (flag for flag in overlay.when if flag not in granted):
            message = f'an overlay of "{overlay.entity_id}" never applies: no fork grants "{flag}".'
            where = story.places.get(("path", flag)) or story.places["entity", overlay.entity_id]
            report.add(Code.IDLE_OVERLAY, where, message)


def check_made_before_use(plot: Plot, report: Report) -> None:
    """An entity or a loop that a beat makes must exist, once, wherever a later beat names it."""
    routes, story = plot.routes, plot.story
    scheduled = set(_made(_at_any_time(story)))
    made = {key: NEVER for beat in story.beats.values() for key in _made(beat.effects)}
    made = {key: NEVER for key in made if key not in scheduled}
    for beat in plot.beats.values() if made else ():
        told = routes.told[beat.id]
        mentions = [(key, _makes(c)) for c in beat.effects for key in _named([c])]
        for key, makes in [*mentions, *((key, False) for key in beat.mentions)]:
            if key not in made:
                continue
            if makes and (twice := told & made[key]):
                message = f'beat "{beat.id}" makes "{key}", which exists already.'
                report.add(Code.EFFECT, beat.where, message, route=routes.route(twice, beat.id))
            if makes:
                made[key] |= told
            elif missing := told - made[key]:
                message = f'beat "{beat.id}" names "{key}", which may not have been made yet.'
                route = routes.route(missing, beat.id)
                report.add(Code.NOT_YET_MADE, beat.where, message, route=route)


def check_sums(story: Story, report: Report) -> None:
    for where, effects in _effects(story):
        for each in (effect for effect in effects if isinstance(effect, Set)):
            if re.fullmatch(r"(?:\+=?|-=?) ?\d+", str(each.value)):
                message = (
                    f'an effect sets "{each.field}" to the text "{each.value}", and adds nothing.'
                )
                report.add(Code.NOT_A_SUM, where, message)


def check_used_up(plot: Plot, report: Report) -> None:
    """What a beat uses up should, on some route, be held by the player or by one of its cast."""
    world, told = plot.story.frame.world, plot.routes.told
    given: dict[str, list[tuple[str | None, Condition]]] = defaultdict(list)
    for item in world.every(Item):
        given[item.id].append((item.place_id, ALWAYS))
    for move in (change for change in _at_any_time(plot.story) if isinstance(change, Move)):
        given[move.entity_id].append((move.value, ALWAYS))

    def is_at_hand(key: str, beat: StoryBeat) -> bool:
        """Or inside an object, which is taken on trust."""
        return any(
            (holder in (world.player_id, *beat.entities) or world.find(Item, holder))
            and readers & told[beat.id]
            for holder, readers in given[key]
        )

    for beat in plot.beats.values():
        for effect in beat.effects:
            if isinstance(effect, Move):
                given[effect.entity_id].append((effect.value, told[beat.id]))
            elif isinstance(effect, UseUp) and not is_at_hand(effect.entity_id, beat):
                message = f'beat "{beat.id}" uses up "{effect.entity_id}", which no route gives '
                report.add(Code.NEVER_HELD, beat.where, f"{message}the player.")


def check_kept_back(story: Story, report: Report) -> None:
    frame, world = story.frame, story.frame.world
    told: list[StoryBeat | Beat] = [*story.beats.values(), *frame.hubs, *frame.options]
    told += (tag for _, tag in story.tags)
    shown = {key for each in told for key in (*each.entities, each.location)}
    for effect in (effect for _, effects in _effects(story) for effect in effects):
        if effect.field == HIDDEN or (isinstance(effect, Move) and effect.value == world.player_id):
            shown.add(effect.entity_id)
    for key in (key for key, entity in world.entities.items() if entity.hidden):
        if key == world.player_id or key == world.player.location_id not in shown:
            message = f'"{key}" is hidden, and is the player or the place where they start.'
            report.add(Code.AT_ODDS, story.where("entity", key), message, "Remove its `hidden`.")
        elif key not in shown:
            message = f'"{key}" is hidden, and nothing ever shows it.'
            report.add(Code.NEVER_SHOWN, story.where("entity", key), message)


def check_given_away(story: Story, report: Report) -> None:
    """`hidden` keeps back a record, and not the words of others that name it."""
    world = story.frame.world
    if not any(entity.hidden for entity in world.entities.values()):
        return
    names = Names(world)
    for what, where, text in _open_words(story):
        for key in distinct(singled_out(text, names, world)):
            if world.entities[key].hidden:
                message = f'"{key}" is hidden, but is named in {what}, which is not.'
                report.add(Code.GIVEN_AWAY, where, message)


def _open_words(story: Story) -> Iterator[tuple[str, Where, str]]:
    """What a player or the narrator can read of the world before the plot has shown anything."""
    frame = story.frame
    yield from (("the lore", story.lore_at, text) for text in frame.lore)
    seen = frame.world.visible().entities
    for number, lead in enumerate(frame.leads):
        if lead.entity_id in seen and not lead.if_ and lead.text not in frame.words:
            yield f'a lead of "{lead.entity_id}"', story.where("lead", str(number)), lead.text
    for key, entity in seen.items():
        texts = {"description": [entity.description], "facts": list(entity.facts.values())}
        if isinstance(entity, Location):
            texts |= {"atmosphere": [entity.atmosphere], "features": list(entity.features)}
        for part, own in texts.items():
            what, where = f'the {part} of "{key}"', story.where("entity", key)
            yield from ((what, where, text) for text in own)


def _effects(story: Story) -> Iterator[tuple[Where, tuple[Change, ...]]]:
    frame = story.frame
    yield from ((beat.where, beat.effects) for beat in story.beats.values())
    yield from (
        (story.where(each.role, each.id), each.effects) for each in (*frame.hubs, *frame.options)
    )
    yield from ((story.where("injection", each.id), each.effects) for each in frame.schedule)
    yield from ((where, tag.effects) for where, tag in story.tags)


def _at_any_time(story: Story) -> list[Change]:
    """The effects that have no fixed place in the order of the beats."""
    frame = story.frame
    holders: tuple[Beat | Injection, ...] = (*frame.schedule, *frame.hubs, *frame.options)
    holders += tuple(tag for _, tag in story.tags)
    return [effect for each in holders for effect in each.effects]


def _makes(change: Change) -> bool:
    return isinstance(change, Create | RaiseLoop)


def _made(changes: Iterable[Change]) -> list[str]:
    return [change.entity_id for change in changes if _makes(change) and change.entity_id]


def _named(changes: Iterable[Change]) -> Iterator[str]:
    return (key for change in changes for key in named_in(change))
