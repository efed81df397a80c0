"""Whether anyone can be stuck, a component at a time.

Going backwards from a component's exits finds the states that can leave it, by what can be counted
on. Usually that is every state, reachable or not, and there is nothing more to ask. Otherwise a
player is stuck if they can reach one of the rest. No edge leads back to an earlier component, so if
every reachable state can leave its own, all can reach an ending.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from math import inf
from typing import Final, NamedTuple

import networkx as nx

from fablewire.polish.proving.closure import Closure, Growth, Work, advance
from fablewire.polish.proving.model.graph import Component, Edge, Node, SetByGame
from fablewire.polish.proving.model.lifetimes import Key
from fablewire.polish.proving.model.sets.arithmetic import States
from fablewire.polish.proving.model.system import Sets, System
from fablewire.polish.proving.playing import GuidedPlay
from fablewire.polish.proving.reach import Reach
from fablewire.shared.plot.decks.steps import DECK

FIRST_ALLOWANCE: Final = 300_000
_TO_TRY_BLIND: Final = 600_000
_TO_ENTER: Final = 20_000
_TO_PLAY_ON: Final = 600_000
_TO_FOLLOW: Final = 50_000
_TO_FIND_ALL: Final = 1_000_000
"""All are in units of the budget's work."""
_MOST_TRIED_ALONE: Final = 8


class Visit(NamedTuple):
    """What was found in one component."""

    component: Component
    trapped: Sets
    """States that cannot leave it, if somebody is known to come to one."""
    in_play: int
    """The mask of the variables that they depend on."""
    relies_on: frozenset[str]
    """The game's variables without which someone would be stuck, here or before."""


class Doubt(NamedTuple):
    """A player may be stuck here, if what the proof has lost track of goes against them."""

    component: Component


def visits(reach: Reach) -> Iterator[Visit | Doubt]:
    system, space = reach.system, reach.system.space
    theirs = frozenset(name for name, each in system.playbook.state.items() if each.is_settable)
    relies_on, judge = frozenset[str](), _Judge(reach, theirs)
    for component in system.flow.components:
        stuck = judge.stuck(component, Terms(relies_on))
        if stuck and theirs != relies_on and not (stuck := judge.stuck(component, Terms(theirs))):
            needed = theirs
            for name in sorted(theirs - relies_on):
                needed = (
                    needed if judge.stuck(component, Terms(needed - {name})) else needed - {name}
                )
            relies_on = needed
        if stuck and (space.vague or space.guesses != space.all):
            stuck = judge.stuck(component, Terms(theirs, is_hopeful=True))
            if not stuck:
                yield Doubt(component)
        yield Visit(component, stuck, judge.in_play, relies_on)


class Terms(NamedTuple):
    """What is counted on, beside offered choices and dice."""

    set_by_game: Collection[str]
    is_hopeful: bool = False
    """Whatever the proof has lost track of goes the player's way."""
    whatever: frozenset[Key] = frozenset()
    """Variables that are taken to be as bad as they can be at each node, as canon is."""


class _Judge:
    def __init__(self, reach: Reach, theirs: Collection[str]) -> None:
        self._reach, self._system, self._space = reach, reach.system, reach.system.space
        self._entered = self.in_play = 0
        self._theirs = theirs
        self._going_on: dict[bool, Sets] = {}

    def stuck(self, component: Component, terms: Terms) -> Sets:
        rank = component[0].rank
        is_reached = rank >= self._reach.exhausted or any(
            n in self._reach.known.sets for n in component
        )
        if not (is_reached and any(node.is_real for node in component)):
            return {}
        beyond = self._not_in_vain(terms.is_hopeful)
        for whatever in _to_disregard(self._system.carried[rank]):
            blind = Leaving(self._system, component, terms._replace(whatever=whatever), beyond)
            if advance(self._space, blind.work, _TO_TRY_BLIND) and not blind.trapped():
                return {}
        leaving = Leaving(self._system, component, terms, beyond)
        if not (trapped := self._trapped(leaving)):
            return {}
        self._enter(component)
        self.in_play = leaving.in_play
        # Whoever is trapped in the middle of a turn is still trapped at its end, if it has one.
        goal = (
            trapped if self._system.playbook.program.has_script else self._system.at_rest(trapped)
        )
        return trapped if self._reach.reaches(goal, in_play=leaving.in_play) else {}

    def _not_in_vain(self, is_hopeful: bool) -> Sets:
        """At each node where choices have been passed over, the states in which another comes."""
        if is_hopeful not in self._going_on:
            sets = self._going_on[is_hopeful] = {}
            for component in reversed(self._system.flow.components):
                if unreal := [node for node in component if not node.is_real]:
                    leaving = Leaving(
                        self._system, component, Terms(self._theirs, is_hopeful), sets
                    )
                    if any(edge.leaves for node in unreal for edge in node.into):
                        advance(self._space, leaving.work, inf)
                        sets |= {node: leaving.can_leave(node) for node in unreal}
        return self._going_on[is_hopeful]

    def _trapped(self, leaving: "Leaving") -> Sets:
        """Working out who can leave may be dear, as when one purse must stretch over many wares.
        So by turns it is asked of fewer: all who can be reached, and players who have run wild."""
        reach, space, allowance = self._reach, self._space, FIRST_ALLOWANCE
        seeds = count()
        while not advance(space, leaving.work, allowance):
            advance(space, reach.forwards, allowance)
            if reach.exhausted > leaving.component[0].rank:
                return leaving.among(reach.known)
            if some := self._run_wild(leaving, seeds, space.work + allowance // 2):
                # With all of them, a route can stop at the point of no return.
                return leaving.trapped() if advance(space, leaving.work, _TO_FIND_ALL) else some
            allowance *= 2
        return leaving.trapped()

    def _run_wild(self, leaving: "Leaving", seeds: Iterator[int], until: int) -> Sets:
        reach, space, component = self._reach, self._space, leaving.component
        self._enter(component)
        first = next((node for node in component if node in reach.known.sets), None)
        while first and space.work < until:
            start = first, reach.known.earliest(first, space.all).states.pick_cube_dd()
            play = GuidedPlay(self._system, reach.known, reach.open_to)
            followed = Growth(
                space, dict([play.at_random(component, start, next(seeds), until + _TO_PLAY_ON)])
            )
            is_closed = advance(space, reach.spread(component, followed), _TO_FOLLOW)
            if is_closed and (trapped := leaving.among(followed)):
                return trapped
        return {}

    def _enter(self, last: Component) -> None:
        """A search back from here then has only to meet a short route, and not the opening."""
        components = self._system.flow.components
        for component in components[self._entered : last[0].rank + 1]:
            ways_in = (edge for node in component for edge in node.into if edge.leaves)
            if any(edge.source in self._reach.known.sets for edge in ways_in):
                self._reach.reaches(dict.fromkeys(component, self._space.all), _TO_ENTER)
        self._entered = max(self._entered, last[0].rank + 1)


class Leaving:
    """A state can leave if, whatever canon says, a sure edge leads out, or to one that can."""

    def __init__(
        self,
        system: System,
        component: Component,
        terms: Terms,
        beyond: Sets,
        among: Growth | None = None,
        goal: States | None = None,
    ) -> None:
        """At a node that is `beyond`, only those states count as having left. With a `goal`, it
        is as good as leaving for a turn to end with that true, and no ending is."""
        self.component, self.in_play = component, 0
        self._system, self._terms, space = system, terms, system.space
        self._beyond, self._goal, self._whatever = beyond, goal, space.cube(terms.whatever)
        self._asked: Sets = {node: among[node] if among else space.all for node in component}
        self._ways = dict.fromkeys(component, space.none)
        sure = [edge for node in component for edge in node.edges if self._is_sure(edge)]
        sure += (Edge(node, None, "goal") for node in component if node.rests and goal is not None)
        self._zone = _zones(system, component, () if among else sure)
        self._can = dict.fromkeys(self._zone.values(), space.none)
        self._into: dict[Node, list[Edge]] = defaultdict(list)
        for edge in sure:
            if edge.target and not edge.leaves:
                zone = self._zone[edge.target]
                if system.changes(edge) or zone is not self._zone[edge.source]:
                    self._into[zone].append(edge)
        self._closure = Closure(system)
        self._closure.queue(edge for edge in sure if edge.leaves)
        self.work: Work = self._closure.run(self._adds)

    def can_leave(self, node: Node) -> States:
        return self._can[self._zone[node]]

    def trapped(self) -> Sets:
        rest = {
            node: own & ~self.can_leave(node) for node, own in self._asked.items() if node.is_real
        }
        return {node: states for node, states in rest.items() if states.satisfiable()}

    def among(self, closed: Growth) -> Sets:
        """The trapped ones of some states, which hold all that follows from them here."""
        leaving = Leaving(self._system, self.component, self._terms, self._beyond, closed)
        advance(self._system.space, leaving.work, inf)
        return leaving.trapped()

    def _is_sure(self, edge: Edge) -> bool:
        """Whether the proof counts on it."""
        theirs = (step.name for step in edge.steps if isinstance(step, SetByGame))
        is_free_play = edge.kind in ("hidden", "free")
        return not is_free_play and all(name in self._terms.set_by_game for name in theirs)

    def _adds(self, edge: Edge) -> bool:
        system, node, zone = self._system, edge.source, self._zone[edge.source]
        if self._can[zone] == self._asked[node]:
            return False
        ways = system.guard(edge) & self._asked[node]
        surely = not self._terms.is_hopeful
        if edge.target and not edge.leaves:
            ways &= system.before(edge, self.can_leave(edge.target), surely=surely)
        elif edge.target in self._beyond:
            ways &= system.before(edge, self._beyond[edge.target], surely=surely)
        elif self._goal is not None:
            ways &= self._goal if edge.kind == "goal" else system.space.none
        if not (unsure := system.space.canon & self._whatever).valid():
            self._ways[node] |= ways if surely else ways.exists(system.space.guesses)
            ways = self._ways[node].forall(unsure)
        if self._can[zone] == (more := self._can[zone] | ways):
            return False
        self._can[zone], self.in_play = more, self.in_play | system.depends_on(edge)
        self._closure.queue(self._into[zone])
        return True


def _to_disregard(carried: frozenset[Key]) -> Iterator[frozenset[Key]]:
    """Which cards are cooling multiplies the states by millions, and seldom matters. So the proof
    first asks whether play can always end whichever they are, by one number or by all the rest."""
    cooling = frozenset(key for key in carried if key[1].startswith(DECK))
    if cooling:
        variables = sorted(key for key in carried - cooling if key[0] == "var")
        yield from (carried - {key} for key in variables[:_MOST_TRIED_ALONE])
        yield cooling


def _zones(system: System, component: Component, sure: Iterable[Edge]) -> dict[Node, Node]:
    """One node to stand for all those that a player can always walk between, changing nothing."""
    free = [
        (edge.source, edge.target)
        for edge in sure
        if edge.target and not (edge.leaves or system.changes(edge)) and system.guard(edge).valid()
    ]
    zones = nx.strongly_connected_components(nx.DiGraph(free)) if free else ()
    merged = {node: one for zone in zones for one in [next(iter(zone))] for node in zone}
    return {node: merged.get(node, node) for node in component}
