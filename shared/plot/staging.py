"""Keeping canon in step with the scene: whoever a beat is with is brought to where it happens."""

from collections.abc import Iterable, Sequence
from typing import Final, TypeVar

from fablewire.shared.plot.playbook import Beat, Ending, Passage, Playbook
from fablewire.shared.plot.position import Position, Scene, Waiting
from fablewire.shared.plot.program import ApplyEffects, Instruction, Stage
from fablewire.shared.world.canon import fold_into, reveal
from fablewire.shared.world.changes import Change, Move, Set
from fablewire.shared.world.entities import Character, Item, World
from fablewire.shared.world.working_copy import WorkingCopy

_WORK_OF_A_CHANGE: Final = 20
_ENTITIES_A_STEP: Final = 10
_Waiting = TypeVar("_Waiting", bound=Waiting)


def scene_at(playbook: Playbook, position: Position) -> Scene:
    """Positions stored by the first release have no scene, and stand in their passage's."""
    if position.scene or position.passage is None:
        return position.scene or Scene()
    passage = playbook.passage(position.passage)
    return Scene(place=passage.location, cast=passage.entities)


def must_stay(playbook: Playbook, position: Position) -> bool:
    if position.scene and position.scene.stay:
        return True
    if position.hub:
        return playbook.hub(position.hub).stay
    is_at_beat = position.passage and not position.entry
    beats = playbook.passage(position.passage or "").beats if is_at_beat else ()
    return any(playbook.beat(key).stay for key in beats)


def as_beat(step: Instruction) -> Beat | None:
    """A script's tag, as a beat with no words that does the same to canon."""
    if isinstance(step, ApplyEffects):
        return Beat(id=step.id, role="tag", summary="", effects=step.changes)
    if isinstance(step, Stage) and step.move == "scene":
        key = f"{step.at[0]}:{step.at[1]}" if step.at else step.id
        return Beat(id=key, role="tag", summary="", location=step.place, entities=step.cast)
    return None


def restaged(position: _Waiting, changes: Sequence[Change], player_id: str) -> _Waiting:
    """After the author's own changes. The scene follows the player, and loses whoever leaves it.

    An entry's end does not undo such a move of the player.
    """
    scene, behind, stood_at = position.scene, position.beat_scene, position.stood_at
    for move in (change for change in changes if isinstance(change, Move)):
        if move.entity_id == player_id:
            stood_at = None
        if scene and move.entity_id == player_id:
            scene = scene if scene.place == move.value else Scene(place=move.value)
        else:
            scene, behind = _left_by(scene, move), _left_by(behind, move)
    beneath = position.beneath and restaged(position.beneath, changes, player_id)
    return position.but(scene=scene, beat_scene=behind, stood_at=stood_at, beneath=beneath)


def _left_by(scene: Scene | None, move: Move) -> Scene | None:
    if scene is None or scene.place == move.value:
        return scene
    return scene.but(cast=tuple(key for key in scene.cast if key != move.entity_id))


def overlays(playbook: Playbook, flags: tuple[str, ...], granted: tuple[str, ...]) -> list[Change]:
    """The overlays that the flags just granted bring into force."""
    held, new = set(flags), set(granted)
    return [
        Set(entity_id=o.entity_id, field=key, value=value, firm=True, evidence=", ".join(o.when))
        for o in playbook.overlays
        if held.issuperset(o.when) and new.intersection(o.when)
        for key, value in o.details.items()
    ]


def canon_says(world: World, scene: Scene, test: str, entity_id: str) -> bool:
    entity, here = world.entities.get(entity_id), world.player.location_id
    carried = isinstance(entity, Item) and any(
        entity_id in (item.id, item.pile_id) for item in world.items_at(world.player_id)
    )
    if test == "carrying":
        return carried
    if test == "alive":
        return isinstance(entity, Character) and entity.alive
    # In a story with no places, the scene says who is here.
    return carried or (world.location_of(entity_id) == here if here else entity_id in scene.cast)


class Staging:
    """The scene and the world, as one turn changes them."""

    def __init__(self, playbook: Playbook, position: Position, world: World) -> None:
        self._draft, self._playbook = WorkingCopy(world), playbook
        self.changes: list[Change] = []
        self._at = position
        """Only its place in the outline is kept up."""
        self._brought: set[tuple[str, str]] = set()
        self._work = 0
        self._has_changed = False

    @property
    def world(self) -> World:
        return self._draft.world

    def take_work(self) -> int:
        """What canon has cost since this was last asked, in steps. A world that has changed is
        copied and indexed again."""
        copying = self._has_changed * len(self.world.entities) // _ENTITIES_A_STEP
        work, self._work, self._has_changed = self._work + copying, 0, False
        return work

    @property
    def place(self) -> dict[str, object]:
        kept = ("passage", "hub", "scene", "beat_scene", "ending", "entry", "beneath")
        return {key: getattr(self._at, key) for key in kept}

    @property
    def ending(self) -> Ending | None:
        """The one that a script has named."""
        return Ending(id=named[0], title=named[1]) if (named := self._at.ending) else None

    @property
    def scene(self) -> Scene:
        return scene_at(self._playbook, self._at)

    @property
    def passage(self) -> Passage | None:
        return self._playbook.passage(self._at.passage) if self._at.passage else None

    def says(self, test: str, entity_id: str) -> bool:
        self._work += len(self.world.items_at(self.world.player_id)) // _ENTITIES_A_STEP
        return canon_says(self.world, self.scene, test, entity_id)

    def begin(self) -> None:
        self._at = self._at.but(scene=Scene() if self._at.passage else None)

    @property
    def entry(self) -> str:
        return self._at.entry

    def set_aside(self, waiting: Waiting, entry: str) -> None:
        """An entry starts with no scene, wherever the player is."""
        beneath = waiting.but(stood_at=self.world.player.location_id)
        self._at = self._at.but(
            entry=entry, beneath=beneath, hub=None, scene=Scene(), beat_scene=None
        )

    def replace_entry(self) -> None:
        """The entry in hand takes the place of the one that it interrupted, if any."""
        if (earlier := self._at.beneath) and earlier.beneath:
            self._at = self._at.but(beneath=earlier.beneath)

    def take_up(self) -> Waiting:
        """Ends the entry in hand, and gives what was beneath it."""
        waiting, entry = self._at.beneath, self._at.entry
        if waiting is None:
            raise LookupError
        self._at, place = self._at.in_plot, waiting.stood_at
        if place and place != self.world.player.location_id:
            self._gather(self.scene if self.scene.place == place else Scene(place=place), entry)
        return waiting

    def move(self, step: Stage) -> None:
        at, scene = self._at, self.scene
        if beat := as_beat(step):
            scene = Scene(place=step.place) if step.place else scene
            self._at = at.but(scene=scene)
            self.tell(beat)
            self._at = self._at.but(scene=self.scene.but(stay=step.stay or scene.stay))
            return
        if step.move == "ending":
            self._at = at.but(ending=(step.id, step.title))
            return
        if step.move == "rejoin":
            self._rejoin(step.id)
            return
        if step.move == "aside":
            self._at = at if at.hub else at.but(beat_scene=scene)
            return
        passage = at.passage
        if step.move == "enter":
            passage, scene = step.id, Scene(place=step.place or scene.place)
        elif step.move == "back":
            scene = at.beat_scene or scene
            self._gather(scene, step.id)
        self._at = at.but(passage=passage, hub=None, scene=scene, beat_scene=None)

    def _rejoin(self, hub: str) -> None:
        place, behind = self.scene.place, self._at.beat_scene
        cast = behind.cast if behind and behind.place == place else ()
        self._at = self._at.but(scene=Scene(place=place, cast=cast))
        if hub:
            self.tell(self._playbook.hub(hub).but(effects=()))

    def tell(self, beat: Beat) -> None:
        """Unless an option or a hub goes elsewhere, the scene's cast stays for it."""
        was = self.scene
        leaves = beat.role in ("option", "hub") and beat.location not in (None, was.place)
        cast = tuple(dict.fromkeys((*(() if leaves else was.cast), *beat.entities)))
        place = beat.location or was.place or self.world.player.location_id
        hub, scene = beat.id if beat.role == "hub" else self._at.hub, self._at.scene
        if scene is None or (scene.place, scene.cast, self._at.hub) != (place, cast, hub):
            stays = was.stay and beat.role == "option" and not leaves
            scene = Scene(place=place, cast=cast, stay=stays)
            self._at = self._at.but(scene=scene, hub=hub)
        self._show((beat.location, *beat.entities))
        self._gather(scene, beat.id)
        if beat.effects:
            self.apply_own(beat.effects, beat.id)

    def apply_own(self, effects: Sequence[Change], evidence: str) -> None:
        self._apply(each.but(evidence=each.evidence or evidence) for each in effects)
        self._at = restaged(self._at, effects, self.world.player_id)

    def overlay(self, flags: tuple[str, ...], granted: tuple[str, ...]) -> None:
        self._apply(overlays(self._playbook, flags, granted))

    def _apply(self, changes: Iterable[Change]) -> None:
        if changes := list(changes):
            fold_into(self._draft, changes, None)
            self.changes += changes
            self._work += _WORK_OF_A_CHANGE * len(changes)
            self._has_changed = True

    def _show(self, entity_ids: Iterable[str | None]) -> None:
        known = self.world.entities
        self._apply([reveal(key) for key in entity_ids if key in known and known[key].hidden])

    def _gather(self, scene: Scene, evidence: str) -> None:
        """Even someone who is there already is moved: the turn before may yet be read as their
        leaving. The dead are not, except the player, without whom the scene would not move."""
        self._work += len(scene.cast)
        if not (place := scene.place):
            return
        moves = []
        for key in dict.fromkeys((self.world.player_id, *scene.cast)):
            member = self.world.find(Character, key)
            comes = member and (member.alive or key == self.world.player_id)
            if member and comes and not self._is_brought(member, place):
                self._brought.add((key, place))
                moves.append(Move(entity_id=key, value=place, evidence=evidence))
        self._apply(moves)

    def _is_brought(self, member: Character, place: str) -> bool:
        return (member.id, place) in self._brought and member.location_id == place
