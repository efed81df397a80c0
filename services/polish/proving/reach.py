"""Which states a player can reach. It is the one search for a route.

Going backwards from a goal involves only what that goal depends on, and is tried first. Going
forwards answers every question at once, but must keep track of how each variable bears on each
other. Either can be far dearer than the other, so once backward searches have had a head start,
the two take turns. A search that is soon over is not held against them.

Every state in `known` is reachable, by way of other known states.
"""

from collections.abc import Iterator, Mapping, Set
from heapq import heappop, heappush
from itertools import chain
from math import inf
from typing import Final, NamedTuple

from fablewire.polish.proving.closure import Closure, Growth, Work, advance
from fablewire.polish.proving.model.graph import Component, Edge, Node
from fablewire.polish.proving.model.sets.arithmetic import States
from fablewire.polish.proving.model.system import Sets, System
from fablewire.polish.proving.playing import GuidedPlay

HEAD_START: Final = 400_000
_TURN: Final = 40_000
_TO_STRAIGHTEN: Final = 400_000
"""All are in units of the budget's work."""


class Leg(NamedTuple):
    """An edge of a route, and states that it can lead to from which the rest can be taken."""

    edge: Edge
    states: States


class Reach:
    def __init__(
        self,
        system: System,
        start: Sets,
        *,
        is_aided: bool = True,
        shut: Set[Edge] = frozenset(),
        canon: States | None = None,
    ) -> None:
        """Unless it `is_aided`, it uses only choices that are offered whatever canon says. It takes
        no edge that is `shut`. `canon` is the answers that canon may give, by default any."""
        self._shut, self._canon = shut, None if canon == system.space.all else canon
        self.system, self._space, self._is_aided = system, system.space, is_aided
        self.start, self.known = start, Growth(system.space, start)
        self.play = GuidedPlay(system, self.known, self.open_to)
        self._first = min((node.rank for node in start), default=0)
        self.exhausted = self._first
        """All that can be reached is known, in the components before this one."""
        self._unreachable: Sets = {}
        self.playing = self.play.through(system.flow.components[self._first :])
        self.forwards: Work = chain(self.playing, self._forwards())
        self._owed = -HEAD_START

    def open_to(self, edge: Edge) -> States:
        if edge in self._shut:
            return self._space.none
        if self._is_aided and self._canon is not None:
            return (self.system.guard(edge) & self._canon).exists(self._space.canon)
        if self._is_aided:
            return self.system.may(edge)
        return (
            self._space.none if edge.is_aid else self.system.guard(edge).forall(self._space.canon)
        )

    def has_met(self, goal: Sets) -> bool:
        return any(self.known.meets(node, states) for node, states in goal.items())

    def reaches(
        self, goal: Sets, allowance: float = inf, *, in_play: int = 0, avoiding: Sets | None = None
    ) -> bool | None:
        """Whether any of these states can be reached. If so, some are now known. None if the
        allowance ran out. `in_play` is the mask of variables that the goal depends on."""
        space, until = self._space, self._space.work + allowance
        first_began = space.work
        search = self._backwards(goal, in_play, avoiding or {})
        while not self.has_met(goal):
            if all(node.rank < self.exhausted for node in goal):
                return False
            if space.work >= until:
                return None
            began = space.work
            if advance(space, search, min(_TURN, until - began)):
                return self.has_met(goal)
            self._owed += (space.work - began) * (space.work - first_began > 2 * _TURN)
            if self._owed > 0:
                began = space.work
                advance(space, self.forwards, self._owed)
                self._owed -= space.work - began
        return True

    def route(self, goal: Sets) -> tuple[Node, list[Leg]]:
        """To one of these states, of which some must be known, and the node that it starts from."""
        met = (node for node in goal if self.known.meets(node, goal[node]))
        node = min(met, key=lambda node: self.known.earliest(node, goal[node]).when)
        states, legs = goal[node], list[Leg]()
        while True:
            _, states, edge = self.known.earliest(node, states)
            if edge is None:
                straight = self._straightened(goal, node, legs)
                return node, legs[::-1] if straight is None else straight
            legs.append(Leg(edge, states))
            node, states = edge.source, self.open_to(edge) & self.system.before(edge, states)

    def spread(self, component: Component, reached: Growth) -> Work:
        """Adds all that follows in a component, and what it hands on, to these and to `known`."""

        def adds(edge: Edge) -> bool:
            states = self.system.after(edge, reached[edge.source] & self.open_to(edge))
            if not (edge.target and reached.add(edge.target, states, edge)):
                return False
            if reached is not self.known:
                self.known.note(edge.target, states, edge)
            closure.queue(() if edge.leaves else inner(edge.target))
            return True

        def inner(node: Node) -> Iterator[Edge]:
            return (edge for edge in node.edges if not edge.leaves)

        closure = Closure(self.system)
        closure.queue(edge for node in component if node in reached.sets for edge in inner(node))
        yield from closure.run(adds)
        yield from (adds(edge) for node in component for edge in node.edges if edge.leaves)

    def _straightened(self, goal: Sets, start: Node, backwards: list[Leg]) -> list[Leg] | None:
        """Guided play wanders. This searches again, along the edges of its route alone."""
        if not self.play.has_begun:
            return None
        wanted = Growth(self._space, goal)
        work = (
            wanted.add(edge.source, self.open_to(edge) & self.system.before(edge, there), edge)
            for edge, _ in backwards
            for there in [wanted[edge.target or edge.source]]
        )
        if not advance(self._space, work, _TO_STRAIGHTEN):
            return None
        again = Reach(self.system, self.start, is_aided=self._is_aided, canon=self._canon)
        again._walk(start, self.start[start], wanted)
        return again.route(goal)[1]

    def _forwards(self) -> Work:
        for component in self.system.flow.components[self._first :]:
            yield from self.spread(component, self.known)
            self.exhausted += 1

    def _backwards(self, goal: Sets, in_play: int, avoiding: Mapping[Node, States]) -> Work:
        """Finds all that leads to the goal, a component at a time, until some of it is known."""
        system, none, wanted = self.system, self._space.none, Growth(self._space, goal)
        closures: dict[int, Closure] = {}
        ranks: list[int] = []

        def look_behind(node: Node) -> None:
            for edge in node.into:
                if (rank := edge.source.rank) >= self.exhausted - 1 and rank >= self._first:
                    if rank not in closures:
                        closures[rank] = Closure(system, in_play)
                        heappush(ranks, -rank)
                    closures[rank].queue([edge])

        def adds(edge: Edge) -> bool:
            node, there = edge.source, wanted[edge.target or edge.source]
            if edge.target is node and not system.changes(edge):
                return False
            states = self.open_to(edge) & system.before(edge, there)
            states &= ~avoiding.get(node, none)
            is_news = (states & ~self._unreachable.get(node, none)).satisfiable()
            return is_news and wanted.add(node, states, edge)

        for node in wanted.sets:
            look_behind(node)
        while ranks:
            for edge in closures[-heappop(ranks)].run(adds):
                if edge and (met := wanted[edge.source] & self.known[edge.source]).satisfiable():
                    return self._walk(edge.source, met, wanted)
                if edge:
                    in_play |= system.depends_on(edge)
                    look_behind(edge.source)
                yield edge
        # Going forwards meanwhile may have come to what had been passed.
        for node, states in wanted.sets.items():
            if (met := states & self.known[node]).satisfiable():
                return self._walk(node, met, wanted)
        for node, states in () if avoiding else wanted.sets.items():
            self._unreachable[node] = states | self._unreachable.get(node, none)
        return None

    def _walk(self, node: Node, states: States, wanted: Growth) -> None:
        while True:
            _, states, edge = wanted.earliest(node, states)
            if edge is None or edge.target is None:
                return
            node, states = edge.target, self.system.after(edge, states) & wanted[edge.target]
            self.known.note(node, states, edge)
