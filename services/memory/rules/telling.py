"""Making a complete turn out of a take: prose, changes, flags and position, all at once."""

from collections.abc import Iterable
from typing import NamedTuple

from fablewire.memory.rules import plot, schedule
from fablewire.memory.rules.accepting import accept
from fablewire.memory.standing import Snapshot, Standing
from fablewire.shared.api.turns import Clickable, Take, Turn
from fablewire.shared.domain.changes import Change, Happen, Move, Recast
from fablewire.shared.domain.names import Names
from fablewire.shared.domain.playbook import Injection, Playbook
from fablewire.shared.domain.staging import restaged
from fablewire.shared.domain.world import Location, World


class Audience(NamedTuple):
    witnesses: tuple[str, ...]
    confidential: bool


def complete(
    playbook: Playbook,
    before: Snapshot,
    standing: Standing,
    turn: Turn,
    take: Take,
    told: Iterable[Injection] = (),
    audience: Audience | None = None,
) -> tuple[Turn, Standing]:
    """The turn as it is stored, and where things stand after it.

    Its audience is whoever is present, unless one is given.
    """
    taken = plot.step(playbook, standing, before.world, turn.action)
    authored = accept(before.world, taken.changes, turn.id)
    own = accept(authored.world, take.mutation_batch.mutations, turn.id, authored.changes)
    injected = accept(own.world, _happenings(told), turn.id)
    world = injected.world

    company = (*plot.present(taken, taken.world), *plot.present(taken, world))
    if audience is None:
        heard = (world.player_id, turn.action.to, *(() if turn.action.private else company))
        audience = Audience(tuple(dict.fromkeys(filter(None, heard))), turn.action.private)
    witnesses, confidential = audience
    offstage = confidential and world.player_id not in witnesses
    in_view = _in_view(taken.world, company) | _in_view(world, company)
    in_view |= {mention.entity_id for mention in Names(world).mentions(take.prose)}
    in_view |= {key for beat in taken.beats_told for key in beat.entities}

    def witnessed(change: Change) -> Change:
        subject = change.entity_id
        unseen = change.firm and subject in world.entities and subject not in in_view
        return change.but(witnesses=() if unseen else witnesses)

    def renamed(clickables: tuple[Clickable, ...]) -> tuple[Clickable, ...]:
        return tuple(
            c.but(entity_id=own.ids.get(c.entity_id or "", c.entity_id)) for c in clickables
        )

    in_view |= {c.value for c in own.changes if isinstance(c, Recast) and c.entity_id in before.met}
    beats = tuple(beat.id for beat in taken.beats_told if beat.role not in plot.ASIDES)
    clock = standing.clock_seconds + (take.metadata.time_elapsed or 0)
    started = (*beats, None) if turn.action.kind == "opening" else beats
    now = clock + world.seconds_skipped
    timers = standing.timers | schedule.set_going(playbook.schedule, started, now)
    by_the_author = (change for change in (*own.changes, *injected.changes) if change.firm)
    position = restaged(taken.standing.position, by_the_author, world.player_id)
    after = taken.standing.but(
        position=position,
        clock_seconds=clock,
        timers={key: due for key, due in timers.items() if key not in world.happenings},
        witnesses=witnesses,
        confidential=confidential,
        met=() if offstage else tuple(sorted(in_view - before.met)),
        needs_reading=take.needs_reading and bool(take.prose or turn.action.kind == "reread"),
        restated=(),
    )
    mutations = tuple(map(witnessed, (*authored.changes, *own.changes, *injected.changes)))
    thread_id = turn.metadata.thread_id
    return turn.but(
        status="complete",
        dialogue_chunks=take.dialogue_chunks,
        mutation_batch=take.mutation_batch.but(mutations=mutations, origin_thread=thread_id),
        scene=take.scene.but(clickables=renamed(take.scene.clickables)),
        metadata=take.metadata.but(thread_id=thread_id),
        clickables=renamed(take.clickables),
        offstage=offstage,
        degraded=take.degraded,
        usage=take.usage,
        choices=plot.offers(playbook, after, world),
        beats=beats,
        tags=tuple(dict.fromkeys(tag for beat in taken.beats_told for tag in beat.tags)),
        granted=taken.granted,
        options=tuple(beat.id for beat in taken.beats_told if beat.role == "option"),
        hub=position.hub,
        state=position.values,
        shown=taken.shown,
        ending=plot.ending(playbook, after),
    ), after


def entities_named(changes: Iterable[Change]) -> set[str]:
    moves = {c.value for c in changes if isinstance(c, Move) and c.value}
    return moves | {change.entity_id for change in changes}


def _happenings(told: Iterable[Injection]) -> list[Change]:
    return [
        change.but(source="injected", firm=True, evidence=injection.text)
        for injection in told
        for change in (Happen(entity_id=injection.id, value=injection.text), *injection.effects)
    ]


def _in_view(world: World, company: Iterable[str]) -> set[str]:
    seen = {*company, *(item.id for item in world.items_at(world.player_id))}
    if here := world.find(Location, world.player.location_id):
        loose = (item.id for item in world.items_at(here.id) if item.place_id == here.id)
        seen |= {here.id, *here.exits, *loose}
    return seen
