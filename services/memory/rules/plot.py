"""Where an action leads in the plot, and what the author has said happens there."""

from dataclasses import dataclass
from typing import Final

from fablewire.memory.standing import Standing
from fablewire.shared.api.context import ArcSoFar, Decision, Plot, Reading
from fablewire.shared.api.turns import Action, Offer
from fablewire.shared.domain import play
from fablewire.shared.domain.canon import fold
from fablewire.shared.domain.changes import Change, Move, Set
from fablewire.shared.domain.playbook import Beat, Choice, Ending, Passage, Playbook
from fablewire.shared.domain.world import Character, World

READ_ON: Final = "read-on"
"""The id of the choice that tells what an upgrade added to the current passage."""


@dataclass(frozen=True)
class Step:
    """An action's move in the plot. Most actions make none, and stay in their passage."""

    standing: Standing
    world: World
    readings: tuple[Reading, ...]
    entering: bool = False
    granted: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()

    @property
    def beats_told(self) -> list[Beat]:
        return [beat for each in self.readings for beat in each.beats] if self.entering else []


def step(playbook: Playbook, standing: Standing, world: World, action: Action) -> Step:
    if action.kind not in ("opening", "choice"):
        readings = _readings(playbook, standing)
        read = (_only(each, set(each.passage.beats) - set(standing.unread)) for each in readings)
        return Step(standing, world, tuple(each for each in read if each.beats))

    choice = next((c for c in choices(playbook, standing) if c.id == action.choice_id), None)
    position = play.take(standing.position, choice) if choice else standing.position
    after = standing.but(position=position, unread=())
    readings = _readings(playbook, after)
    if standing.unread:
        readings = (_only(readings[-1], set(standing.unread)),)
    granted = tuple(flag for flag in position.flags if flag not in standing.position.flags)
    changes = (
        *(_arrivals(playbook.passage(position.passage), world) if position.passage else ()),
        *overlays(playbook, position.flags, granted),
        *(
            effect.but(evidence=effect.evidence or beat.id)
            for reading in readings
            for beat in reading.beats
            for effect in beat.effects
        ),
    )
    return Step(after, fold(world, changes), readings, True, granted, changes)


def choices(playbook: Playbook, standing: Standing) -> list[Choice]:
    here = standing.position.passage
    if here and standing.unread:
        return [Choice(id=READ_ON, from_=here, to=here, label="Continue")]
    return play.open_choices(playbook, standing.position)


def offers(playbook: Playbook, standing: Standing) -> tuple[Offer, ...]:
    return tuple(Offer(id=each.id, label=each.label) for each in choices(playbook, standing))


def ending(playbook: Playbook, standing: Standing) -> Ending | None:
    here = standing.position.passage
    if here is None or standing.unread or not playbook.passage(here).ending:
        return None
    beats = [playbook.beat(beat_id) for beat_id in playbook.passage(here).beats]
    return next((b.ending for b in beats if b.ending), Ending(id=here, title=playbook.title))


def overlays(playbook: Playbook, flags: tuple[str, ...], granted: tuple[str, ...]) -> list[Change]:
    """The overlays that the flags just granted bring into force."""
    held, new = set(flags), set(granted)
    return [
        Set(entity_id=o.entity_id, field=key, value=value, firm=True, evidence=", ".join(o.when))
        for o in playbook.overlays
        if held.issuperset(o.when) and new.intersection(o.when)
        for key, value in o.details.items()
    ]


def present(taken: Step, world: World) -> tuple[str, ...]:
    """The player, the passage's cast, and whoever else is where the player is."""
    here = world.player.location_id
    cast = [
        member
        for reading in taken.readings[-1:]
        for key in reading.passage.entities
        if (member := world.find(Character, key))
        # In a passage that has a place, the cast and the player can walk away from one another.
        and (taken.entering or not reading.passage.location or member.location_id == here)
    ]
    living = (each.id for each in (*cast, *world.characters_at(here)) if each.alive)
    return tuple(dict.fromkeys((world.player_id, *living)))


def beats_ahead(playbook: Playbook, position: play.Position) -> list[str]:
    """The beats of later passages that the player's decisions do not rule out, nearest first."""
    held = set(position.flags)
    barred = {
        flag
        for dilemma in playbook.dilemmas
        if any(path.id in held for path in dilemma.paths)
        for path in dilemma.paths
        for flag in (path.id, *path.flags)
    } - held
    reached = [position.passage] if position.passage else []
    seen = set(reached)
    for passage_id in reached:
        for choice in playbook.exits(passage_id):
            if choice.to not in seen and barred.isdisjoint(choice.requires):
                seen.add(choice.to)
                reached.append(choice.to)
    return [beat for passage_id in reached[1:] for beat in playbook.passage(passage_id).beats]


def needed(playbook: Playbook, standing: Standing) -> dict[str, str]:
    """The entities of the beats that the player may yet read, each with the nearest such beat."""
    beats = (*standing.unread, *beats_ahead(playbook, standing.position))
    return {key: beat for beat in reversed(beats) for key in playbook.beat(beat).entities}


def brief(playbook: Playbook, taken: Step, must_survive: tuple[str, ...]) -> Plot:
    """What the narrator may know of the plot."""
    flags = set(taken.standing.position.flags)
    aside = {flag for each in taken.readings[-1:] for flag in each.passage.irrelevant_flags}
    end = ending(playbook, taken.standing)
    return Plot(
        entering=taken.entering,
        readings=taken.readings,
        changes=taken.changes,
        arcs=_arcs(playbook, taken, flags, at_end=end is not None),
        decisions=tuple(
            Decision(
                path_id=path.id,
                question=dilemma.question,
                label=path.label,
                consequence=path.consequence,
                relevant=aside.isdisjoint((path.id, *path.flags)),
            )
            for dilemma in playbook.dilemmas
            for path in dilemma.paths
            if path.id in flags
        ),
        choices=offers(playbook, taken.standing),
        ending=end,
        must_survive=must_survive,
    )


def _readings(playbook: Playbook, standing: Standing) -> tuple[Reading, ...]:
    return tuple(
        Reading(passage=passage, beats=tuple(map(playbook.beat, passage.beats)))
        for passage in play.readings(playbook, standing.position)
    )


def _only(reading: Reading, beat_ids: set[str]) -> Reading:
    beats = tuple(beat for beat in reading.beats if beat.id in beat_ids)
    if len(beats) == len(reading.beats):
        return reading
    passage = reading.passage.but(
        beats=tuple(beat.id for beat in beats),
        summary=" ".join(beat.summary for beat in beats),
        colour="",
    )
    return Reading(passage=passage, beats=beats)


def _arrivals(passage: Passage, world: World) -> list[Change]:
    # Kept even for someone who is there already: the turn before may yet be read as moving them.
    cast = (
        world.find(Character, key) for key in dict.fromkeys((world.player_id, *passage.entities))
    )
    return [
        Move(entity_id=member.id, value=passage.location, evidence=passage.beats[0])
        for member in cast
        if passage.location and member and member.alive
    ]


def _arcs(
    playbook: Playbook, taken: Step, flags: set[str], *, at_end: bool
) -> tuple[ArcSoFar, ...]:
    cast = {key for reading in taken.readings for key in reading.passage.entities}
    beats = {beat.id for reading in taken.readings for beat in reading.beats}
    return tuple(
        ArcSoFar(
            entity_id=arc.entity_id,
            start=arc.start if arc.start_beat_id in {None, *beats} else "",
            pivots=tuple(pivot.description for pivot in arc.pivots if pivot.beat_id in beats),
            end=" ".join(end for path, end in arc.end_per_path.items() if at_end and path in flags),
        )
        for arc in playbook.character_arcs
        if arc.entity_id in cast
    )
