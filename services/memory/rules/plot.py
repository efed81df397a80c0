"""Where an action leads in the plot, and what the author has said happens there."""

from collections.abc import Collection
from dataclasses import dataclass, field

from fablewire.memory.records.standing import Standing
from fablewire.shared.api.context import Reading
from fablewire.shared.api.turns import Action, Offer, Shown
from fablewire.shared.plot import spine
from fablewire.shared.plot.game import Game, PlayedTurn, answering
from fablewire.shared.plot.lines import Script
from fablewire.shared.plot.playbook import Beat, Ending, Passage, Playbook
from fablewire.shared.plot.position import Position, Scene
from fablewire.shared.plot.staging import scene_at
from fablewire.shared.plot.telling import as_read, as_told, aside_as_passage
from fablewire.shared.world.canon import fold
from fablewire.shared.world.changes import Change, Move
from fablewire.shared.world.entities import Character, Item, World


@dataclass(frozen=True)
class PlotMove:
    """An action's move in the plot. Most actions make none, and stay in their passage."""

    standing: Standing
    world: World
    readings: tuple[Reading, ...]
    entering: bool = False
    granted: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    shown: tuple[Shown, ...] = ()
    script: Script = ()
    overruled: tuple[Character, ...] = ()
    """As free play had left them, before the author's words had them otherwise."""
    picked: dict[str, int] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)

    @property
    def beats_told(self) -> list[Beat]:
        return [beat for each in self.readings for beat in each.beats] if self.entering else []


def is_the_games(action: Action) -> bool:
    """Such an action is no deed of the player's, and may have nothing to tell."""
    return action.kind in ("enter", "set")


def moves_the_plot(action: Action) -> bool:
    return action.kind == "opening" or is_the_games(action) or action.choice_id is not None


def step(playbook: Playbook, standing: Standing, world: World, action: Action) -> PlotMove:
    game, before = Game(playbook, standing.position, world), standing.position
    if not moves_the_plot(action):
        values = shown(playbook, before, before)
        staged = standing.but(position=before.but(scene=scene_at(playbook, before)))
        return PlotMove(staged, world, _situation(game, standing.unread), shown=values)
    canon = answering(standing.answers)
    changes: list[Change] = []
    picked: dict[str, int] = {}
    dropped: dict[str, int] = {}
    told: list[tuple[Passage, tuple[Beat, ...]]] = []

    def begun(at: Position, world: World, taken: int) -> PlayedTurn:
        ups = picking_up(world, [key for key, n in action.picked.items() if n == taken])
        downs = putting_down(world, [key for key, n in action.dropped.items() if n == taken])
        picked.update((move.entity_id, len(told)) for move in ups)
        dropped.update((move.entity_id, len(told)) for move in downs)
        changes.extend(moves := [*ups, *downs])
        return Game(playbook, at, fold(world, moves) if moves else world).turn(canon=canon)

    outcome = begun(resumed(playbook, standing), world, 0)
    # What a free number has brought due is told before an entry, as the proof takes it to be.
    if standing.unread or (action.kind == "enter" and playbook.has_free_numbers):
        outcome.go_on()
    if action.kind == "opening":
        outcome.begin()
    elif action.kind == "set":
        outcome.set(action.values)
    elif action.kind == "enter":
        outcome.enter(action.entry)
    elif action.choice_id and not standing.unread:
        outcome.take(action.choice_id)
    outcomes = [outcome]
    told += outcome.told
    changes += outcome.changes
    for taken, key in enumerate(action.then, 1):
        outcomes.append(outcome := begun(outcome.position, outcome.world, taken).take(key))
        told += outcome.told
        changes += outcome.changes
    position = outcome.position
    answers = tuple(answer for each in outcomes for answer in each.answers)
    return PlotMove(
        standing.but(position=position, unread=(), answers=answers),
        outcome.world,
        tuple(Reading(passage=passage, beats=beats) for passage, beats in told),
        entering=not is_the_games(action) or bool(told),
        granted=tuple(flag for flag in position.flags if flag not in before.flags),
        changes=tuple(changes),
        shown=shown(playbook, position if action.kind == "opening" else before, position),
        script=[said for each in outcomes for said in each.script],
        picked=picked,
        dropped=dropped,
    )


def lying_loose(world: World) -> list[Item]:
    """What anyone here could pick up."""
    here = world.player.location_id
    things = (each for each in world.items_at(here) if each.place_id == here)
    return [each for each in things if not (each.fixed or each.hidden)]


def picking_up(world: World, keys: Collection[str]) -> list[Move]:
    things = (each for each in (lying_loose(world) if keys else ()) if each.id in keys)
    return [Move(entity_id=each.id, value=world.player_id, source="invented") for each in things]


def putting_down(world: World, keys: Collection[str]) -> list[Move]:
    """Nothing that is essential, or holds what is."""
    here = world.player.location_id
    held = world.items_at(world.player_id) if keys and here else ()
    return [
        Move(entity_id=each.id, value=here, source="invented")
        for each in held
        if each.id in keys and not any(x.essential for x in (each, *world.items_at(each.id)))
    ]


def resumed(playbook: Playbook, standing: Standing) -> Position:
    """Where the program goes on from. An upgrade may have added beats to the player's passage."""
    at = standing.position
    return spine.at_beat(playbook, at, standing.unread[0]) if standing.unread else at


def offers(playbook: Playbook, standing: Standing, world: World) -> tuple[Offer, ...]:
    if standing.unread:
        return (Offer(id=playbook.program.read_on, label=playbook.manner.say("Continue")),)
    choices = Game(playbook, standing.position, world).choices()
    return tuple(Offer(id=each.id, label=each.label, tags=each.tags) for each in choices)


def ending(playbook: Playbook, standing: Standing, world: World) -> Ending | None:
    return None if standing.unread else Game(playbook, standing.position, world).ending


def present(taken: PlotMove, world: World) -> tuple[str, ...]:
    """The player, the scene's cast, and whoever else is where the player is."""
    here, scene = world.player.location_id, taken.standing.position.scene or Scene()
    told = taken.readings if taken.entering else ()
    cast = [key for reading in told for key in reading.passage.entities]
    # In a scene that has a place, the cast and the player can walk away from one another.
    cast += (key for key in scene.cast if not scene.place or world.location_of(key) == here)
    people = (*(world.find(Character, key) for key in cast), *world.characters_at(here))
    living = (each.id for each in people if each and each.alive)
    return tuple(dict.fromkeys((world.player_id, *living)))


def shown(playbook: Playbook, before: Position, after: Position) -> tuple[Shown, ...]:
    old, new = before.values, after.values
    return tuple(
        Shown(
            name=name,
            label=v.show,
            value=new[name],
            names={
                str(word): v.names.get(str(word), str(word))
                for word in (old[name], new[name])
                if v.text or word in v.names
            },
            was=None if old[name] == new[name] else old[name],
        )
        for name, v in playbook.state.items()
        if v.show
    )


def _situation(game: Game, unread: tuple[str, ...]) -> tuple[Reading, ...]:
    """What the player has read here. Nobody noted whether a beat with an `if` was told."""
    playbook, at = game.playbook, game.position
    if at.hub:
        hub = as_read(playbook.hub(at.hub), game.fill)
        return (Reading(passage=aside_as_passage(hub, scene_at(playbook, at)), beats=(hub,)),)
    readings = []
    for passage in spine.readings(playbook, at):
        sure = (playbook.beat(key) for key in passage.beats if key not in unread)
        beats = tuple(as_read(beat, game.fill) for beat in sure if not beat.if_)
        passage = passage.but(colour=game.fill(passage.colour))
        readings += [Reading(passage=as_told(passage, beats), beats=beats)] if beats else []
    return tuple(readings)
