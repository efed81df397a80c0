"""A route that the search has found, played by the interpreter as turns that an author can read."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Final, cast

from fablewire.polish.proving.model.flow import Flow
from fablewire.polish.proving.model.graph import Dealt, Edge, MovedFreely, Node, Rolled, SetByGame
from fablewire.polish.proving.model.sets.arithmetic import States
from fablewire.polish.proving.model.system import Sets, System
from fablewire.polish.proving.reach import Leg, Reach
from fablewire.polish.proving.replays import Replay, described
from fablewire.shared.diagnostics import RouteStep
from fablewire.shared.plot.decks.dealing import face_for
from fablewire.shared.plot.expressions import CANON_TESTS, Expression
from fablewire.shared.plot.game import Game, PlayedTurn
from fablewire.shared.plot.interpreter import StoryFault
from fablewire.shared.plot.position import Offered
from fablewire.shared.plot.program import Assign, Draw
from fablewire.shared.plot.values.data import Value, spell

_LONGEST_TURN: Final = 2_000
_FOR_A_PLAINER_ROUTE: Final = 300_000

_Needs = dict[tuple[str, str], bool]


class Astray(Exception):
    """The interpreter could not follow a route."""


@dataclass
class _Turn:
    edge: Edge | None
    """None for the turn that the route starts in."""
    opens_with: _Needs = field(default_factory=dict)
    needs: _Needs = field(default_factory=dict)
    answers: dict[int, deque[bool]] = field(default_factory=lambda: defaultdict(deque))
    """By the identity of the leaf that asks, since canon may change within a turn."""
    rolls: list[int] = field(default_factory=list)
    values: dict[str, Value] = field(default_factory=dict)
    """What the game sets, or free play makes of the numbers that it moves."""

    def answer(self, leaf: Expression) -> bool | None:
        own = self.answers.get(id(leaf))
        return own.popleft() if own else self.needs.get((leaf.op, str(leaf.value)))


class Walker:
    """One player, in one state, and the turns that they must take."""

    def __init__(self, system: System, node: Node, state: States) -> None:
        self._system, self._space = system, system.space
        self.node, self.state = node, state
        self._turns = [_Turn(None)]
        self.is_sure = True
        """It has depended on nothing that the proof has lost track of."""
        self._is_under_way = False
        """Something is told before the first choice."""

    def is_in(self, sets: Sets) -> bool:
        return (self.state & sets.get(self.node, self._space.none)).satisfiable()

    def follow(self, leg: Leg) -> None:
        system, edge = self._system, leg.edge
        taking, faces = self.state & system.guard(edge), list[int]()
        if isinstance(edge.decides, Draw) and edge.kind != "forced":
            taking, faces = self._dealing(edge, edge.decides, taking)
        needs = self._ask(taking, edge)
        self.is_sure &= taking == taking.exists(self._space.guesses)
        if edge.offer or edge.entry or edge.kind in ("set", "free"):
            self._turns.append(_Turn(edge, needs))
        self._is_under_way |= len(self._turns) == 1 and edge.kind == "forced"
        turn, changes = self._turns[-1], system.changes(edge)
        if edge.kind == "set":
            # The interpreter goes through the stop once more before it sets anything.
            self._ask(self.state & system.guard(edge), edge)
        turn.needs |= needs
        turn.rolls += faces
        for step in edge.steps:
            done = next((n for n, each in enumerate(changes, 1) if each is step), 0)
            dice = [p for p in step.value.parts() if p.op == "roll"] if type(step) is Assign else []
            if not done:
                turn.rolls += [step.face] if isinstance(step, Rolled) else [1] * len(dice)
                continue
            was, self.state = self.state, self._space.after(step, self.state)
            key = "var", getattr(step, "name", "")
            is_given = isinstance(step, SetByGame | MovedFreely)
            if dice or is_given or key in self._space.vague:
                wanted = self.state & system.before(edge, leg.states, done)
                if isinstance(step, MovedFreely) and (was & wanted).satisfiable():
                    self.state = was
                    continue
                value = self._space.example(key, wanted)
                possible, self.state = self.state, self.state & self._space.exactly({key: value})
                if is_given:
                    turn.values[key[1]] = cast(Value, value)
                elif isinstance(step, Assign) and dice:
                    turn.rolls += self._space.rolls(step, was, self.state)
                else:
                    self.is_sure &= possible == self.state
        self.node, self.state = edge.target or self.node, system.onward(edge, self.state)

    def finish_turn(self) -> None:
        """Goes on, with any fall of the dice, to where the turn can end or fails."""
        system = self._system
        for _ in range(_LONGEST_TURN):
            resting = self.state & system.unforced(self.node)
            if self.node.fails or (self.node.offers and resting.satisfiable()):
                self._ask(resting, None)
                return
            edges = (edge for edge in self.node.edges if edge.kind not in ("set", "free"))
            edge = next((e for e in edges if (self.state & system.may(e)).satisfiable()), None)
            if edge is None:
                raise Astray
            self.follow(Leg(edge, self._space.all))
            if edge.target is None:
                return

    def replay(self, game: Game) -> Replay:
        """Plays it from where it began. It has an opening only if that game has had none."""
        steps: list[RouteStep] = []
        for turn in self._turns[0 if game.position.routine is None or self._is_under_way else 1 :]:
            if turn.edge and turn.edge.kind == "free" and not turn.values:
                continue
            needs = (f"{'' if so else 'not '}{op}({key})" for (op, key), so in turn.needs.items())
            step, rolled = _move(turn, game, self._system.flow).but(canon=tuple(needs)), list[int]()
            try:
                played = _play(turn, step, game, rolled)
            except StoryFault as fault:
                return Replay([*steps, step.but(rolls=tuple(rolled))], game, fault)
            steps.append(described(step.but(rolls=tuple(rolled)), game, played))
            game = played.game
        return Replay(steps, game)

    def _dealing(self, edge: Edge, draw: Draw, taking: States) -> tuple[States, list[int]]:
        """The rolls that deal its card depend on which others are open, so canon must say."""
        cards = {}
        for each in self.node.edges:
            both = taking & self._system.guard(each)
            if each.kind != "forced" and both.satisfiable():
                taking, cards[each] = both, cast(Dealt, each.steps[0]).card
        others = min(draw.hand, len(cards)) - 1
        return taking, [face_for(cards[edge].id, list(cards.values())), *[1] * others]

    def _ask(self, states: States, last: Edge | None) -> _Needs:
        """Notes what canon must say to the node's forced edges, as far as one of them."""
        needs = self._space.assumptions(states)
        for edge in (edge for edge in self.node.edges if edge.kind == "forced"):
            for leaf in _canon_tests(edge.guard):
                self._turns[-1].answers[id(leaf)].append(
                    needs.get((leaf.op, str(leaf.value)), False)
                )
            if edge is last:
                break
        return needs


def walked(reach: Reach, goal: Sets, until: Sets, in_play: int) -> Walker:
    """Along a route to a goal that has been met, as far as the first state that it is `until`."""
    playbook = reach.system.playbook
    if playbook.program.entries or playbook.has_free_numbers:
        # The search lets either interrupt at any time, which an author need not be shown.
        plain = Reach(reach.system, reach.start, is_aided=False)
        reach = plain if plain.reaches(goal, _FOR_A_PLAINER_ROUTE, in_play=in_play) else reach
    node, legs = reach.route(goal)
    walker = Walker(reach.system, node, reach.start[node])
    for leg in legs:
        if not walker.is_in(until):
            walker.follow(leg)
    return walker


def _move(turn: _Turn, game: Game, flow: Flow) -> RouteStep:
    playbook, edge = game.playbook, turn.edge

    def is_meant(offer: Offered) -> bool:
        """One knot may have been threaded twice."""
        return edge is not None and edge.source in flow.nodes_at(game.position.but(offers=(offer,)))

    if edge is None and game.position.routine is None:
        return RouteStep(kind="opening")
    if edge is None:
        return RouteStep(kind="choice", id=playbook.program.read_on, label="Continue")
    if edge.entry:
        return RouteStep(kind="enter", id=edge.entry, label=f"enter {edge.entry}")
    given = ", ".join(f"{name} = {spell(value)}" for name, value in turn.values.items())
    if edge.kind == "free":
        return RouteStep(kind="free", label=f"free play makes {given}", moved=turn.values)
    if edge.offer is None:
        name = next(step.name for step in edge.steps if isinstance(step, SetByGame))
        value = turn.values.setdefault(name, False)
        return RouteStep(kind="set", id=name, label=f"set {name} = {spell(value)}")
    outlook = game.turn(canon=lambda leaf: turn.opens_with.get((leaf.op, str(leaf.value)))).look()
    alike = [each for each in outlook.offers if (each.offer or each.id) == edge.offer.id]
    if not (offer := next((each for each in alike if not alike[1:] or is_meant(each)), None)):
        raise Astray
    option = playbook.option(offer.id)
    cue = next(iter(option.says), option.when_player) if option else ""
    return RouteStep(
        kind="hidden" if offer.hidden else "choice", id=offer.id, label=offer.label or cue
    )


def _play(turn: _Turn, step: RouteStep, game: Game, rolled: list[int]) -> PlayedTurn:
    """A route may stop short of the end of its last turn, whose other dice then show 1."""
    rolls = iter(turn.rolls)

    def dice(sides: int) -> int:
        rolled.append(min(sides, next(rolls, 1)))
        return rolled[-1]

    if step.kind == "free":
        moved = game.position.but(values=game.position.values | turn.values)
        return replace(game, position=moved).turn(dice, turn.answer).go_on()
    played = game.turn(dice, turn.answer)
    if step.kind == "set":
        return played.set(turn.values)
    if step.kind == "enter":
        return played.enter(step.id)
    return played.begin() if step.kind == "opening" else played.take(step.id)


def _canon_tests(guard: Iterable[Expression]) -> Iterator[Expression]:
    return (part for test in guard for part in test.parts() if part.op in CANON_TESTS)
