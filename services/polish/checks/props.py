"""Checks on the people, places and things of a story."""

from collections.abc import Iterable, Iterator

from fablewire.polish.analysis.diagrams import NEVER
from fablewire.polish.analysis.plot import Plot
from fablewire.polish.codes import Code, Report
from fablewire.polish.story import Story
from fablewire.shared.domain.changes import Add, Change, Create, Move, RaiseLoop, Relate, Remove
from fablewire.shared.domain.world import Character, Item, Location


def check_unused(story: Story, report: Report) -> None:
    frame = story.frame
    world = frame.world
    used = {world.player_id, *(key for dilemma in frame.dilemmas for key in dilemma.about)}
    for beat in story.beats.values():
        used.update(beat.mentions, _named(beat.effects))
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
    routes, sets, story = plot.routes, plot.arcs.sets, plot.story
    scheduled = {key for injection in story.frame.schedule for key in _made(injection.effects)}
    made = {key: NEVER for beat in story.beats.values() for key in _made(beat.effects)}
    made = {key: NEVER for key in made if key not in scheduled}
    for beat in plot.beats.values() if made else ():
        told = routes.told[beat.id]
        mentions = [(key, _makes(c)) for c in beat.effects for key in _named([c])]
        for key, makes in [*mentions, *((key, False) for key in beat.mentions)]:
            if key not in made:
                continue
            if makes and (twice := sets.both(told, made[key])):
                message = f'beat "{beat.id}" makes "{key}", which exists already.'
                report.add(Code.EFFECT, beat.where, message, route=routes.route(twice, beat.id))
            if makes:
                made[key] = sets.either(made[key], told)
            elif missing := sets.without(told, made[key]):
                message = f'beat "{beat.id}" names "{key}", which may not have been made yet.'
                route = routes.route(missing, beat.id)
                report.add(Code.NOT_YET_MADE, beat.where, message, route=route)


def _makes(change: Change) -> bool:
    return isinstance(change, Create | RaiseLoop)


def _made(changes: Iterable[Change]) -> list[str]:
    return [change.entity_id for change in changes if _makes(change) and change.entity_id]


def _named(changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        yield change.entity_id
        match change:
            case (
                Move(value=str(other))
                | Relate(other_id=other)
                | Add(field="exits", value=other)
                | Remove(field="exits", value=other)
            ):
                yield other
