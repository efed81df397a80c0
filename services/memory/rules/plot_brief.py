"""What the narrator may know of the plot."""

from dataclasses import replace

from fablewire.memory.records.standing import Snapshot, Standing
from fablewire.memory.rules import ahead, free_numbers, plot
from fablewire.memory.rules.plot import PlotMove
from fablewire.memory.rules.typed import judging
from fablewire.shared.api.context import ArcSoFar, Decision, Plot
from fablewire.shared.api.turns import Action
from fablewire.shared.plot.game import Game, texts_at
from fablewire.shared.plot.playbook import Lead, Playbook
from fablewire.shared.plot.staging import must_stay, scene_at
from fablewire.shared.plot.telling import of_the_outline
from fablewire.shared.world.canon import fold, is_kept_back
from fablewire.shared.world.changes import Move, Set
from fablewire.shared.world.entities import Character, Item, World
from fablewire.shared.world.names import Names


def of_turn(
    playbook: Playbook,
    before: Standing,
    world: World,
    action: Action,
    taken: PlotMove,
    to_come: ahead.EntitiesAhead,
) -> Plot:
    """`before` and `world` are as the action found them, and `to_come` as it left them."""
    seen, used, told = taken.world.visible(), to_come.used, brief(playbook, taken)
    protected = to_come.protected(seen)
    place, left = scene_at(playbook, before.position).place, world.player.location_id
    comes_back = taken.entering and left != place and place == _first_place(taken)
    return told.but(
        changes=tuple(each for each in told.changes if not is_kept_back(taken.world, each)),
        texts=texts_at(playbook, before.position, taken.standing.position),
        triggers=judging.triggers(playbook, before, action, taken),
        reserved=tuple(key for key in seen.entities if key in used and key != seen.player_id),
        leads=_leads(playbook, taken, seen, action) if playbook.leads else (),
        protected=tuple(sorted(key for key in protected if _is_to_be_told_of(seen, key))),
        staying=tuple(sorted(to_come.staying & seen.entities.keys())),
        overruled={each.name: each.physical_state for each in taken.overruled},
        free=free_numbers.left_to_the_teller(playbook, taken, action),
        stay=must_stay(playbook, taken.standing.position),
        returns_to=place if comes_back and action.kind != "opening" else None,
    )


def _leads(playbook: Playbook, taken: PlotMove, seen: World, action: Action) -> tuple[Lead, ...]:
    if action.to:
        listener = seen.find(Character, action.to)
        owners = [listener.id] if listener and listener.alive else []
    else:
        owners = [*plot.present(taken, seen), seen.player.location_id or ""]
    return tuple(Game(playbook, taken.standing.position, taken.world).leads(owners))


def _is_to_be_told_of(world: World, key: str) -> bool:
    """The living, and such things as an action could get at."""
    if person := world.find(Character, key):
        return person.alive
    item, here = world.find(Item, key), world.player.location_id
    return bool(item and not item.gone and here and world.location_of(key) == here)


def overruling(taken: PlotMove, before: Snapshot) -> PlotMove:
    """The author's outcome wins. Whoever free play has left tied up or out cold is so no longer,
    once the author's words have them take part."""
    if not (taken.entering and before.altered):
        return taken
    world, told = taken.world, taken.beats_told
    company = set(plot.present(taken, world)) - {world.player_id}
    said = "\n".join(beat.text or beat.summary for beat in told)
    named = {each.entity_id for each in Names(world).mentions(said)}
    named.update(key for beat in told for key in beat.entities)
    cast = {key for reading in taken.readings for key in reading.passage.entities}
    restated = {each.entity_id for each in taken.changes if each.field == "physical_state"}
    keys = ((company & named) or (company & cast)) & (before.altered - restated)
    people = (world.find(Character, key) for key in sorted(keys))
    overruled = tuple(each for each in people if each and each.physical_state)
    mended = [Set(entity_id=each.id, field="physical_state", value="") for each in overruled]
    changes = (*taken.changes, *mended)
    return replace(taken, world=fold(world, mended), changes=changes, overruled=overruled)


def _first_place(taken: PlotMove) -> str | None:
    moves = (each for each in taken.changes if isinstance(each, Move))
    return next((move.value for move in moves if move.entity_id == taken.world.player_id), None)


def brief(playbook: Playbook, taken: PlotMove) -> Plot:
    game = Game(playbook, taken.standing.position, taken.world)
    flags = set(taken.standing.position.flags)
    aside = {flag for each in taken.readings[-1:] for flag in each.passage.irrelevant_flags}
    end = plot.ending(playbook, taken.standing, taken.world)
    return Plot(
        entering=taken.entering,
        readings=taken.readings,
        changes=taken.changes,
        picked=taken.picked,
        dropped=taken.dropped,
        arcs=_arcs(playbook, taken, flags, at_end=end is not None),
        decisions=tuple(
            Decision(
                path_id=path.id,
                question=dilemma.question,
                label=game.fill(path.label),
                consequence=game.fill(path.consequence),
                relevant=aside.isdisjoint((path.id, *path.flags)),
            )
            for dilemma in playbook.dilemmas
            for path in dilemma.paths
            if path.id in flags
        ),
        choices=plot.offers(playbook, taken.standing, taken.world),
        ending=end,
        shown=taken.shown,
    )


def _arcs(
    playbook: Playbook, taken: PlotMove, flags: set[str], *, at_end: bool
) -> tuple[ArcSoFar, ...]:
    cast = {key for reading in taken.readings for key in reading.passage.entities}
    beats = {beat.id for reading in taken.readings for beat in of_the_outline(reading.beats)}
    # An arc is drawn from the beats that have no `if`. Someone may be met before the first of them,
    # in a hub, an option or another beat, and then the arc's start still lies ahead.
    sure = (beat for beat in map(playbook.beat, beats) if not beat.if_)
    begun = {key for beat in sure for key in beat.entities}

    def own(text: str) -> str:
        """With no model to sketch it, an arc only quotes beats, which are told in their turn."""
        return "" if playbook.is_a_summary(text) or text == "…" else text

    return tuple(
        ArcSoFar(
            entity_id=arc.entity_id,
            start=own(arc.start)
            if arc.entity_id in begun and arc.start_beat_id in {None, *beats}
            else "",
            pivots=tuple(own(each.description) for each in arc.pivots if each.beat_id in beats),
            end=" ".join(
                own(end) for path, end in arc.end_per_path.items() if at_end and path in flags
            ).strip(),
        )
        for arc in playbook.character_arcs
        if arc.entity_id in cast
    )
