"""What each open option does, found by trying it, and the routes that the author's ways make.

- Only what is on offer is tried, so nothing is learnt of a hidden option.
- A trial never rolls the game's dice. It is made with each face, and keeps what they all agree on.
- All of one line's trials share the work that a single turn is allowed.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, NamedTuple

from fablewire.shared.plot.game import Game, PlayedTurn
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.lines import Said, speakers
from fablewire.shared.plot.lookahead import yet_to_tell
from fablewire.shared.plot.playbook import Option
from fablewire.shared.plot.position import Offered, Position, Scene
from fablewire.shared.plot.program import Stage
from fablewire.shared.plot.running.machine import MOST_WORK
from fablewire.shared.plot.staging import must_stay, scene_at
from fablewire.shared.typed.commands import Command, command_in
from fablewire.shared.typed.foreign import in_english
from fablewire.shared.world.changes import Move, UseUp
from fablewire.shared.world.entities import Character, Item, Location

MOST_TAKEN: Final = 3
"""Options, in one turn."""
_MOST_FACES: Final = 20
_WORK_OF_A_TRIAL: Final = 1_000
"""Besides its steps, so that a line has at most 250."""


class Deeds(NamedTuple):
    """What taking an option does."""

    place: str | None = None
    """Where it takes the player, if out of the scene's place."""
    cast: frozenset[str] = frozenset()
    """Whom it is with."""
    moves: frozenset[tuple[str, str | None]] = frozenset()
    """Each object that it moves, and where to. One that it uses up goes nowhere."""
    spends: frozenset[tuple[str, int]] = frozenset()
    """The label of each shown number that it lowers, and by how much."""
    stop: Hashable = None
    """The list of choices that it leads to, if that is another."""
    returns: bool = False
    """It goes back from a hub, or out of a tunnel."""
    is_repeatable: bool = False
    decides: bool = False
    """It takes a path."""
    cost: int = 0
    """0 if it changes no value, 1 if only what is not shown, and otherwise 2."""
    is_grave: bool = False
    """It may end the story, fail, or decide a hard dilemma. None is taken on typed words."""


@dataclass(frozen=True)
class Way:
    id: str
    label: str
    command: Command
    """Its label, read as one."""
    does: Deeds
    beyond: "Crossroads | None"
    """None if that is for dice to say."""

    @property
    def is_a_step(self) -> bool:
        """Whether it may be taken merely on the way to somewhere else."""
        does, travels = self.does, self.command.verb in ("go", "leave")
        only_moves = does.cost < 2 and not does.moves
        is_passage = does.returns or bool(does.place and does.is_repeatable)
        is_open = bool(does.stop) and not (does.is_grave or does.decides)
        return is_open and (travels or (is_passage and only_moves))

    @property
    def rank(self) -> tuple[int, bool]:
        """Of several that lead to one place, the least is the one that does nothing else."""
        return self.does.cost, self.command.verb not in ("go", "leave", "talk")


Route = tuple[Way, ...]


@dataclass
class _Allowance:
    work: int = MOST_WORK


@dataclass(frozen=True)
class Crossroads:
    """A game that waits for the player. Nothing is tried until it is asked about."""

    game: Game
    must_read_on: bool = False
    """An upgrade has left beats to be told before anything is open."""
    _allowance: _Allowance = field(default_factory=_Allowance)
    _tried: dict[str, Way] = field(default_factory=dict)

    @cached_property
    def offers(self) -> list[Offered]:
        book = self.game.playbook
        if self.must_read_on:
            return [Offered(id=book.program.read_on, label=book.manner.say("Continue"))]
        return self.game.choices()

    @cached_property
    def options(self) -> list[Option]:
        """Hidden ones too."""
        return [] if self.must_read_on else self.game.open_options()

    @property
    def scene(self) -> Scene:
        return scene_at(self.game.playbook, self.game.position)

    @property
    def place(self) -> str | None:
        return self.scene.place or self.game.world.player.location_id

    @property
    def ways(self) -> list[Way]:
        return [self.way(offer) for offer in self.offers]

    def way(self, offer: Offered) -> Way:
        if offer.id not in self._tried:
            does, game = self._try(offer)
            beyond = Crossroads(game, _allowance=self._allowance) if game else None
            english = in_english(offer.label, self.game.playbook.manner.phrases)
            command = command_in(english or offer.label)
            self._tried[offer.id] = Way(offer.id, offer.label, command, does, beyond)
        return self._tried[offer.id]

    def routes(self, arrives: Callable[[Way], bool], most: int = MOST_TAKEN) -> list[Route]:
        """The shortest that end in such a way, and of those the ones that do least besides."""
        seen = {_stop_of(self.game.position)}
        paths: list[tuple[Route, Crossroads]] = [((), self)]
        for _ in range(most):
            onward = [(*path, way) for path, at in paths for way in at.ways]
            onward = [route for route in onward if route[-1].does.stop not in seen]
            if found := [route for route in onward if arrives(route[-1])]:
                best = min(map(_rank, found))
                return [route for route in found if _rank(route) == best]
            steps = [route for route in onward if route[-1].is_a_step]
            paths = [(route, at) for route in steps if (at := route[-1].beyond)]
            seen.update(route[-1].does.stop for route in steps)
        return []

    def routes_to(self, place: str | None) -> list[Route]:
        is_away = place and place != self.place
        return self.routes(lambda way: way.does.place == place) if is_away else []

    def ways_out(self) -> list[Way]:
        """Those that go back, or else those that set out for another place."""
        open_ways = [way for way in self.ways if not way.does.is_grave]
        back = [way for way in open_ways if way.does.returns]
        least = min((way.rank for way in back), default=None)
        if near := [way for way in back if way.rank == least]:
            return near
        routes = self.routes(lambda way: bool(way.does.place) and not way.does.is_grave)
        routes += [(way,) for way in open_ways if way.does.place and way.is_a_step]
        return list({route[0].id: route[0] for route in routes}.values())

    def signposts(self) -> list[Way]:
        """What to name to a player who cannot walk out: the ways out, or else the ways on."""
        onward = [way for way in self.ways if way.does.stop and not way.does.is_grave]
        free = [way for way in onward if way.does.is_repeatable and not way.does.cost]
        return self.ways_out() or free or ([] if self.ways[1:] else onward)

    def is_shut(self, place: str) -> bool:
        """Whether to walk there freely would be to go round the author's ways."""
        book, at, world = self.game.playbook, self.game.position, self.game.world
        if must_stay(book, at):
            return True
        if place == self.place:
            return False
        # A story that asks where the player is, or for a thing from there, counts on walking.
        for test in book.expressions if book.reads_canon else ():
            is_fetched = test.op == "carrying" and world.location_of(str(test.value)) == place
            if is_fetched or test.op in ("at", "here"):
                return False
        return place in self._staged or any(way.does.returns for way in self.ways)

    def can_walk_to(self, place: str) -> bool:
        """By exits alone, through no place that is hidden, shut or reached by an author's way."""
        world = self.game.world.visible()
        reached = [world.player.location_id]
        for key in reached:
            through = world.find(Location, key)
            exits = [each for each in (through.exits if through else ()) if each not in reached]
            if place in exits:
                return True
            reached += [x for x in exits if not (self.is_shut(x) or self.routes_to(x))]
        return False

    @cached_property
    def _staged(self) -> set[str | None]:
        """The places of the hubs and the script's scenes that lie ahead, and of the next beats."""
        book, at = self.game.playbook, self.game.position
        scenes = (each for each in yet_to_tell(book, at) if each.role in ("hub", "tag"))
        following = (book.passage(way.to) for way in book.exits(at.passage or ""))
        places = {each.location for each in scenes if each.id not in book.cards}
        return places | {each.location for each in following}

    def _try(self, offer: Offered) -> tuple[Deeds, Game | None]:
        try:
            turns = [] if self.must_read_on else list(self._falls(offer.id))
        except StoryFault:
            return Deeds(is_grave=True), None
        if not turns:
            return Deeds(is_grave=not self.must_read_on), None
        each = [self._deeds(offer, turn) for turn in turns]
        agreed = {
            name: values[0] if len(set(values)) == 1 else Deeds._field_defaults[name]
            for name, values in zip(Deeds._fields, zip(*each, strict=True), strict=True)
        }
        does = Deeds(**agreed)._replace(
            cost=max(one.cost for one in each), is_grave=any(one.is_grave for one in each)
        )
        return does, turns[0].game if does.stop else None

    def _falls(self, key: str) -> Iterator[PlayedTurn]:
        """The turn that takes it, once for each face that its dice may show."""
        game = Game(self.game.playbook, self.game.position.but(loaded=()), self.game.world)
        face, faces = 0, 1

        def roll(sides: int) -> int:
            nonlocal faces
            faces = max(faces, min(sides, _MOST_FACES))
            return min(face + 1, sides) if face + 1 < _MOST_FACES else sides

        while face < faces:
            if self._allowance.work <= 0:
                raise StoryFault("it was too long to try", None)
            turn = game.turn(dice=roll)
            try:
                yield turn.take(key)
            finally:
                self._allowance.work -= turn.work + _WORK_OF_A_TRIAL
            face += 1

    def _deeds(self, offer: Offered, turn: PlayedTurn) -> Deeds:
        book, before, after = self.game.playbook, self.game.position, turn.game
        at, place = after.position, after.world.player.location_id
        granted = set(at.flags).difference(before.flags)
        hard = {path.id for d in book.dilemmas if d.role == "hard" for path in d.paths}
        changed = {name for name, value in at.values.items() if before.values.get(name) != value}
        is_shown = any(book.state[name].show for name in changed)
        step = book.program.offers.get(offer.offer or offer.id)
        tests = step.if_.parts() if step and step.if_ else ()
        counts = (str(each.value) for each in tests if each.op in ("took", "count"))
        is_spent = any(at.counts.get(name) != before.counts.get(name) for name in counts)
        goes_back = any(isinstance(each, Stage) and each.move == "back" for each in turn.performed)
        stays = at.passage == before.passage
        return Deeds(
            place=place if place not in (self.place, self.game.world.player.location_id) else None,
            cast=_cast(turn) or frozenset(self.scene.cast),
            moves=frozenset(
                (change.entity_id, change.value if isinstance(change, Move) else None)
                for change in turn.changes
                if isinstance(change, Move | UseUp) and after.world.find(Item, change.entity_id)
            ),
            spends=frozenset(
                (book.state[name].show, int(before.values[name]) - int(at.values[name]))
                for name in changed
                if book.state[name].show and book.state[name].is_number
                if int(at.values[name]) < int(before.values[name])
            ),
            stop=_stop_of(at) if _stop_of(at) != _stop_of(before) else None,
            returns=stays and (goes_back or _depth(at) < _depth(before)),
            is_repeatable=stays and not is_spent,
            decides=bool(granted),
            cost=2 if is_shown else int(bool(changed) or at.variables != before.variables),
            is_grave=bool(granted & hard or after.ending),
        )


def has_moved_on(before: Position, after: Position) -> bool:
    """Whether another list of choices is in hand."""
    return _stop_of(before) != _stop_of(after)


def _stop_of(at: Position) -> Hashable:
    return at.routine, at.step, at.entry, at.scene and at.scene.place


def _depth(at: Position) -> int:
    return len(at.stack) + bool(at.entry)


def _rank(route: Route) -> list[tuple[int, bool]]:
    return [way.rank for way in route]


def _cast(turn: PlayedTurn) -> frozenset[str]:
    """The people whom its words are `with`, or who speak in them."""
    named = [key for told in turn.told for beat in told.beats for key in beat.entities]
    labels = (each.text.partition(":")[0] for each in turn.script if isinstance(each, Said))
    named += filter(None, map(speakers(turn.playbook.speakers, turn.world), labels))
    people = (key for key in named if turn.world.find(Character, key))
    return frozenset(people) - {turn.world.player_id}
