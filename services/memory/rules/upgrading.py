"""Carrying a playthrough over to a newer version of its story.

The player's place is the last beat that they read. It is found again by walking the new playbook
with the decisions that they have made. Beats added behind that place are missed; none that they
have read may lie ahead of it.
"""

from collections.abc import Iterator, Sequence

from fablewire.memory.rules import plot, schedule
from fablewire.memory.standing import Standing
from fablewire.shared.domain import play
from fablewire.shared.domain.canon import COUNTED, FIXED, fold
from fablewire.shared.domain.changes import (
    Add,
    Change,
    Create,
    KeepSecret,
    ListField,
    Move,
    Recast,
    Remove,
    Set,
)
from fablewire.shared.domain.names import Names
from fablewire.shared.domain.play import Position
from fablewire.shared.domain.playbook import Playbook
from fablewire.shared.domain.world import Character, Entity, Item, World
from fablewire.shared.errors import Refusal

_TRAITS = ("name", "description", "atmosphere", "emotional_state", "physical_state")
_LISTS: tuple[ListField, ...] = ("aliases", "goals", "beliefs", "features", "exits")


def relocate(old: Playbook, new: Playbook, standing: Standing, read: Sequence[str]) -> Standing:
    """Where the player stands in the new playbook, given the author's beats read so far."""
    position, unread = _find_place(new, _paths_held(old, standing.position), read)
    scheduled = {injection.id for injection in old.schedule}
    added = [injection for injection in new.schedule if injection.id not in scheduled]
    timers = standing.timers | schedule.set_going(added, (*read, None), standing.clock_seconds)
    return standing.but(position=position, unread=unread, timers=timers)


def revisions(old: Playbook, new: Playbook, world: World, flags: tuple[str, ...]) -> list[Change]:
    """New entities, and the author's corrections to whatever play has left as it was."""
    defined = list(new.world.entities.values())
    for entity in defined:
        if (known := world.entities.get(entity.id)) and known.kind != entity.kind:
            raise _incompatible(f'"{entity.id}" was a {known.kind} and is now a {entity.kind}.')
    changes: list[Change] = []
    for entity in defined:
        if entity.id not in world.entities:
            twin = Names(world, [entity.kind]).resolve(entity.name)
            made_up = twin and twin not in old.world.entities and twin not in new.world.entities
            changes.append(
                Recast(entity_id=twin, value=entity.id)
                if twin and made_up
                else Create(entity_id=entity.id, field=entity.kind, value=entity.name)
            )
            world = fold(world, changes[-1:])
    for entity in defined:
        blank = type(entity)(id=entity.id, name=entity.name)
        was, now = old.world.entities.get(entity.id, blank), world.entities.get(entity.id, blank)
        changes.extend(_corrections(was, now, entity))
    in_force = plot.overlays(old, flags, flags)
    changes.extend(each for each in plot.overlays(new, flags, flags) if each not in in_force)
    return [change.but(firm=True) for change in changes]


def _incompatible(reason: str) -> Refusal:
    return Refusal(409, "incompatible", f"This playthrough cannot be upgraded. {reason}")


def _paths(playbook: Playbook) -> set[str]:
    return {path.id for dilemma in playbook.dilemmas for path in dilemma.paths}


def _paths_held(playbook: Playbook, position: Position) -> set[str]:
    return _paths(playbook).intersection(position.flags)


def _find_place(
    playbook: Playbook, taken: set[str], read: Sequence[str]
) -> tuple[Position, tuple[str, ...]]:
    if not read:
        return play.start(playbook), playbook.passage(
            playbook.start
        ).beats if playbook.start else ()
    if gone := taken - _paths(playbook):
        raise _incompatible(f'The path "{min(gone)}", which the player took, is gone.')
    if all(beat.id != read[-1] for beat in playbook.beats):
        raise _incompatible(f'The beat "{read[-1]}", where the player is, is gone.')

    for position in _walk(playbook, play.start(playbook), taken):
        beats = playbook.passage(position.passage or "").beats
        if read[-1] in beats:
            break
    else:
        raise _incompatible(f'The player\'s decisions no longer lead to the beat "{read[-1]}".')
    if undecided := taken - _paths_held(playbook, position):
        raise _incompatible(f'The path "{min(undecided)}" is no longer taken by this point.')

    unread = beats[beats.index(read[-1]) + 1 :]
    ahead = plot.beats_ahead(playbook, position)
    if again := set(read).intersection((*unread, *ahead)):
        raise _incompatible(f'The beat "{min(again)}", which the player has read, now lies ahead.')
    return position, unread if any(playbook.beat(b).role == "beat" for b in unread) else ()


def _walk(playbook: Playbook, start: Position, taken: set[str]) -> list[Position]:
    """Every position that can be reached with no decisions but those already made."""
    undecided = _paths(playbook) - taken
    reached, seen = [start], {start}
    for position in reached:
        for choice in play.open_choices(playbook, position):
            if (
                undecided.isdisjoint(choice.grants)
                and (to := play.take(position, choice)) not in seen
            ):
                seen.add(to)
                reached.append(to)
    return reached


def _corrections(was: Entity, now: Entity, entity: Entity) -> Iterator[Change]:
    def corrected(trait: str) -> bool:
        old = getattr(was, trait, None)
        return getattr(now, trait, None) == old != getattr(entity, trait, None)

    key = entity.id
    for trait in filter(corrected, (*_TRAITS, "alive", "essential")):
        yield Set(entity_id=key, field=trait, value=getattr(entity, trait))
    if isinstance(entity, Item) and entity.count and corrected("count"):
        yield Set(entity_id=key, field=COUNTED, value=str(entity.count))
    for name, value in (dict.fromkeys(was.facts, "") | entity.facts).items():
        if was.facts.get(name) != value:
            yield Set(entity_id=key, field=FIXED + name, value=value)
    for name, value in entity.details.items():
        if now.details.get(name) == was.details.get(name) != value:
            yield Set(entity_id=key, field=name, value=value)
    for field in _LISTS:
        before, after = getattr(was, field, ()), getattr(entity, field, ())
        yield from (Remove(entity_id=key, field=field, value=m) for m in before if m not in after)
        yield from (Add(entity_id=key, field=field, value=m) for m in after if m not in before)
    if isinstance(entity, Character):
        if corrected("location_id") and getattr(was, "location_id", None) is None:
            yield Move(entity_id=key, value=entity.location_id)
        kept = {secret.id: secret for secret in getattr(was, "secrets", ())}
        written = dict.fromkeys(kept) | {secret.id: secret for secret in entity.secrets}
        for secret_id, secret in written.items():
            if secret != kept.get(secret_id):
                yield KeepSecret(entity_id=key, value=secret_id, secret=secret)
    elif isinstance(entity, Item) and corrected("place_id") and not getattr(now, "gone", False):
        yield Move(entity_id=key, value=entity.place_id)
