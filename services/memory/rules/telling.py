"""Making a complete turn out of a take: prose, changes, flags and position, all at once."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from fablewire.memory.records import habit
from fablewire.memory.records.standing import Snapshot, Standing
from fablewire.memory.rules import free_numbers, lines, plot, plot_brief, schedule
from fablewire.memory.rules.accepting import accept, piles
from fablewire.shared.api.turns import Action, Clickable, Offer, Take, Turn
from fablewire.shared.language.phrases import Phrase, filled
from fablewire.shared.plot.lines import speakers
from fablewire.shared.plot.playbook import Injection, Playbook
from fablewire.shared.plot.staging import must_stay, restaged, scene_at
from fablewire.shared.plot.telling import of_the_outline
from fablewire.shared.typed.words import unquoted
from fablewire.shared.world.acquaintance import acquaintances, as_known, introductions
from fablewire.shared.world.canon import HIDDEN, is_kept_back
from fablewire.shared.world.changes import Change, Create, Happen, Move, Recast
from fablewire.shared.world.entities import Character, Item, Location, World
from fablewire.shared.world.names import Names

MOST_CLICKABLES: Final = 16


class Audience(NamedTuple):
    witnesses: tuple[str, ...]
    confidential: bool


def complete(
    playbook: Playbook,
    before: Snapshot,
    standing: Standing,
    turn: Turn,
    take: Take,
    told: Sequence[Injection],
    audience: Audience | None,
    earlier: Turn | None,
) -> tuple[Turn, Standing]:
    """The turn as it is stored, and where things stand after it.

    Its audience is whoever is present, unless one is given. `earlier` is the turn before it.
    """
    taken = plot.step(playbook, standing, before.world, turn.action)
    elapsed = take.metadata.time_elapsed or 0
    taken = free_numbers.moved(playbook, taken, turn.action, elapsed, take.moved)
    taken = plot_brief.overruling(taken, before)
    authored = accept(before.world, taken.changes, turn.id)
    held = [*authored.changes, *pinned(playbook, taken.standing)]
    invented = take.mutation_batch.mutations
    own = accept(authored.world, invented, turn.id, held, barred=piles(playbook, invented))
    injected = accept(own.world, _happenings(told), turn.id)
    world = injected.world

    company = (*plot.present(taken, taken.world), *plot.present(taken, world))
    if audience is None:
        heard = (world.player_id, turn.action.to, *(() if turn.action.private else company))
        audience = Audience(tuple(dict.fromkeys(filter(None, heard))), turn.action.private)
    witnesses, confidential = audience
    offstage = confidential and world.player_id not in witnesses
    seen = world.visible()
    in_view = _in_view(taken.world.visible(), company) | _in_view(seen, company)
    # Being named is not being met. But prose that names what someone here holds has shown it.
    named = {each.entity_id for each in Names(seen).mentions(take.prose)} if take.prose else set()
    in_view |= {key for key in named if _is_at_hand(seen, key, company)}
    in_view |= {key for beat in taken.beats_told for key in (*beat.entities, beat.location) if key}
    made = (*authored.changes, *own.changes, *injected.changes)
    in_view |= {c.entity_id for c in made if c.field == HIDDEN and turn.action.kind != "upgrade"}
    in_view |= {c.entity_id for c in own.changes if c.source == "invented"}
    in_view |= acquaintances(seen) if turn.action.kind == "opening" else set()
    in_view &= seen.entities.keys()
    introduced = {} if offstage else introductions(seen, take.prose, before.named, before.met)
    take = _as_known(take, seen, before.named | introduced)

    def witnessed(change: Change) -> Change:
        subject = change.entity_id
        unseen = change.firm and subject in world.entities and subject not in in_view
        return change.but(witnesses=() if unseen or is_kept_back(world, change) else witnesses)

    def renamed(clickables: tuple[Clickable, ...]) -> tuple[Clickable, ...]:
        """One that stood for an invention which canon refused is only a phrase."""
        keys = (own.ids.get(c.entity_id or "", c.entity_id) for c in clickables)
        return tuple(
            c.but(entity_id=key if key in seen.entities else None)
            for c, key in zip(clickables, keys, strict=True)
        )

    in_view |= {c.value for c in own.changes if isinstance(c, Recast) and c.entity_id in before.met}
    beats = tuple(beat.id for beat in of_the_outline(taken.beats_told))
    clock = standing.clock_seconds + elapsed
    started = (*beats, None) if turn.action.kind == "opening" else beats
    now = clock + world.seconds_skipped
    timers = standing.timers | schedule.set_going(playbook.schedule, started, now)
    by_the_author = [change for change in (*own.changes, *injected.changes) if change.firm]
    position = restaged(taken.standing.position, by_the_author, world.player_id)
    script = (*taken.script, *(schedule.as_said(playbook, standing, each) for each in told))
    after = taken.standing.but(
        position=position,
        clock_seconds=clock,
        timers={key: due for key, due in timers.items() if key not in world.happenings},
        witnesses=witnesses,
        confidential=confidential,
        met=() if offstage else tuple(sorted(in_view - before.met)),
        named=introduced,
        habit=habit.after(standing.habit, turn.action.kind),
        needs_reading=take.needs_reading and bool(take.prose or turn.action.kind == "reread"),
        quoted=_spans(take.quoted, take.prose),
        spans=lines.of_take(take, script, speakers(playbook.speakers, world)),
        restated=(),
        retold=False,
    )
    mutations = tuple(map(witnessed, made))
    choices = plot.offers(playbook, after, world)
    stays = not taken.entering and world.player.location_id == before.world.player.location_id
    thread_id, meant = turn.metadata.thread_id, turn.action.means or turn.action.nearest
    meant = meant or _only_one_named(playbook, turn.action, choices, take.prose)
    return turn.but(
        status="complete",
        dialogue_chunks=take.dialogue_chunks,
        mutation_batch=take.mutation_batch.but(mutations=mutations, origin_thread=thread_id),
        scene=take.scene.but(clickables=renamed(take.scene.clickables)),
        metadata=take.metadata.but(thread_id=thread_id),
        clickables=_with_earlier(renamed(take.clickables), turn, earlier if stays else None),
        offstage=offstage,
        degraded=take.degraded,
        usage=take.usage,
        undone=take.undone,
        choices=choices,
        suggested=next((each for each in choices if each.id == meant), None),
        beats=beats,
        tags=tuple(tag for beat in taken.beats_told for tag in beat.tags),
        granted=taken.granted,
        options=tuple(beat.id for beat in taken.beats_told if beat.role == "option"),
        cards=tuple(x.id for x in taken.beats_told if x.role == "hub" and x.id in playbook.cards),
        hub=position.hub,
        entry=position.entry or None,
        state=position.values,
        shown=taken.shown,
        ending=plot.ending(playbook, after, taken.world),
    ), after


def _as_known(take: Take, world: World, named: Mapping[str, bool]) -> Take:
    """Neither a click nor the scene's tree gives away a stranger's name."""
    if (known := as_known(world, named)) is world:
        return take

    def worded(text: str, key: str | None) -> str:
        person = world.find(Character, key)
        return text.replace(person.name, known.entities[person.id].name) if person else text

    def clicks(each: Iterable[Clickable]) -> tuple[Clickable, ...]:
        return tuple(c.but(speaks=worded(c.speaks, c.entity_id)) for c in each)

    nodes = tuple(node.but(name=worded(node.name, node.id)) for node in take.scene.nodes)
    scene = take.scene.but(nodes=nodes, clickables=clicks(take.scene.clickables))
    return take.but(scene=scene, clickables=clicks(take.clickables))


def _spans(texts: Iterable[str], prose: str) -> tuple[tuple[int, int], ...]:
    return tuple((at, at + len(text)) for text in texts if (at := prose.find(text)) >= 0)


def pinned(playbook: Playbook, standing: Standing) -> list[Change]:
    """Where the player must stay, it is as if an effect of the turn had put them there."""
    at = standing.position
    there = Move(entity_id=standing.player_id, value=scene_at(playbook, at).place, firm=True)
    return [there] if must_stay(playbook, at) else []


def met_by_reading(world: World, standing: Standing, changes: Sequence[Change]) -> set[str]:
    """Whom and what a reading of the prose has put before the player. What it made up has no
    record but what the prose said."""
    seen = world.visible()
    named = entities_named(changes) & seen.entities.keys()
    made = {change.entity_id for change in changes if isinstance(change, Create)}
    return {key for key in named if key in made or _is_at_hand(seen, key, standing.witnesses)}


def _is_at_hand(world: World, key: str, company: Collection[str]) -> bool:
    item, here = world.find(Item, key), world.player.location_id
    holder = world.holder_of(item) if item else None
    return (holder.id if holder else key) in company or bool(
        here and world.location_of(key) == here
    )


def _with_earlier(
    own: tuple[Clickable, ...], turn: Turn, earlier: Turn | None
) -> tuple[Clickable, ...]:
    """Until the scene moves on, the phrases that have not been clicked can still be."""
    spent = {turn.action.clickable_id, *(each.id for each in own)}
    kept = (each for each in (earlier.clickables if earlier else ()) if each.id not in spent)
    return (*own, *kept)[:MOST_CLICKABLES]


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
        seen |= {here.id, *loose}
    return seen


def _only_one_named(
    playbook: Playbook, action: Action, choices: tuple[Offer, ...], prose: str
) -> str | None:
    """A reply that names one choice to take suggests it, so that "yes" accepts it."""
    if len(action.ways) != 1 or playbook.typed_choices == "never":
        return None
    say, (label,) = playbook.manner.say, action.ways
    quoted = filled(say(Phrase.QUOTED), choice=unquoted(label))
    is_named = filled(say(Phrase.COULD_CHOOSE), choices=quoted) in prose
    return next((each.id for each in choices if is_named and each.label == label), None)
