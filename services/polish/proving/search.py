"""Symbolic model checking of a story, a passage at a time.

Going forwards finds every state that a player can reach, by whatever may happen. Going backwards
from a passage's exits finds the states that can leave it, by what can be counted on. No edge leads
back to an earlier passage, so if every reachable state can leave its own, all can reach an ending.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from fablewire.polish.proving.flow import Edge, Graph, Node, entrance, graph_from
from fablewire.polish.proving.lifetimes import Key, lifetimes
from fablewire.polish.proving.order import variable_order
from fablewire.polish.proving.states import Space, States
from fablewire.shared.domain.expressions import Value
from fablewire.shared.domain.play import Position
from fablewire.shared.domain.playbook import Playbook

Sets = dict[Node, States]


@dataclass(frozen=True)
class Visit:
    """What was found in one passage."""

    graph: Graph
    reached: Sets
    stuck: Sets = field(default_factory=dict)
    relies_on: frozenset[str] = frozenset()


class Search:
    def __init__(self, playbook: Playbook, position: Position, first: Node) -> None:
        self.playbook, self.position, self.first = playbook, position, first
        self.graphs = _graphs(playbook, first)
        edges = {key: [*chain(*graph.values())] for key, graph in self.graphs.items()}
        self.carried = lifetimes(playbook, edges)
        self.space = Space(playbook, variable_order(playbook, edges, self.carried))
        self.entering: dict[str, States] = {first.passage: self._fresh(first.passage, frozenset())}
        """The states at the first node of each passage visited, or next to be."""
        self.ways_into: dict[str, dict[str, list[Edge]]] = {}
        """The edges by which some player enters each passage, by the passage that they leave."""
        self._guards: dict[Edge, States] = {}

    def visits(self) -> Iterator[Visit]:
        relies_on = frozenset[str]()
        for passage, graph in self.graphs.items():
            if passage in self.entering:
                reached = self.spread(graph, {next(iter(graph)): self.entering[passage]})
                self._pass_on(graph, reached)
                stuck, relies_on = self._judge(graph, reached, relies_on)
                yield Visit(graph, reached, stuck, relies_on)

    def guard(self, edge: Edge) -> States:
        """When the edge is open. It may depend on canon."""
        if edge not in self._guards:
            edges, free = self.graphs[edge.source.passage][edge.source], self.space.all
            for each in sorted(edges, key=lambda each: each.kind != "forced"):
                self._guards[each] = free & self.space.where(*each.guard)
                free &= ~self._guards[each] if each.kind == "forced" else free
        return self._guards[edge]

    def may_take(self, edge: Edge, states: States) -> States:
        return states & self.guard(edge).exists(self.space.canon)

    def after(self, edge: Edge, states: States) -> States:
        carried, states = self.carried[edge.source.passage], self.may_take(edge, states)
        for step in edge.steps if states.satisfiable() else ():
            states = self.space.after(step, states, carried)
        if edge.target and edge.leaves:
            later = edge.target.passage
            states = self.space.forget(states, carried - self.carried[later])
            states &= self._fresh(later, carried)
        self.space.spend()
        return states

    def before(self, edge: Edge, states: States, from_step: int = 0) -> States:
        """The states from which an edge's steps can lead to one of these, open or not."""
        carried = self.carried[edge.source.passage]
        if edge.target and edge.leaves:
            later = edge.target.passage
            states &= self._fresh(later, carried)
            states = self.space.forget(states, self.carried[later] - carried)
        for step in reversed(edge.steps[from_step:]):
            states = self.space.before(step, states, carried)
        self.space.spend()
        return states

    def spread(self, graph: Graph, start: Mapping[Node, States]) -> Sets:
        """All that can be reached within a passage.

        It goes depth first, and exhausts one hub before it tries the next. Breadth first, each set
        on the way would also have to count how many hubs had been visited, and be far larger.
        """
        reached = dict(start)
        seen_by: dict[Edge, States] = {}

        def unexplored(node: Node) -> Iterator[Edge]:
            within = [edge for edge in graph[node] if not edge.leaves]
            while any(seen_by.get(edge) != reached[node] for edge in within):
                yield from (edge for edge in within if seen_by.get(edge) != reached[node])

        stack = {node: unexplored(node) for node in start}
        while stack:
            node = next(reversed(stack))
            if (edge := next(stack[node], None)) is None or edge.target is None:
                del stack[node]
                continue
            seen_by[edge], known = reached[node], reached.get(edge.target, self.space.none)
            if (more := known | self.after(edge, reached[node])) != known:
                reached[edge.target] = more
                stack.setdefault(edge.target, unexplored(edge.target))
        return reached

    def start_value(self, key: Key) -> Value:
        kind, name = key
        at = self.position
        return at.values[name] if kind == "var" else name in at.taken or name in at.flags

    def _fresh(self, passage: str, carried: frozenset[Key]) -> States:
        """The variables that are first carried here have their starting values."""
        return self.space.exactly({k: self.start_value(k) for k in self.carried[passage] - carried})

    def _pass_on(self, graph: Graph, reached: Sets) -> None:
        for node, states in reached.items():
            for edge in (edge for edge in graph[node] if edge.leaves):
                if edge.target and (leaving := self.after(edge, states)).satisfiable():
                    later = edge.target.passage
                    self.entering[later] = leaving | self.entering.get(later, self.space.none)
                    self.ways_into.setdefault(later, {}).setdefault(node.passage, []).append(edge)

    def _judge(
        self, graph: Graph, reached: Sets, relies_on: frozenset[str]
    ) -> tuple[Sets, frozenset[str]]:
        """Who is stuck, and which of the game's variables keep others from being so."""
        stuck = self._stuck(graph, reached, relies_on)
        theirs = {name for name, each in self.playbook.state.items() if each.set_by == "game"}
        if not stuck or theirs <= relies_on:
            return stuck, relies_on
        if stuck := self._stuck(graph, reached, theirs):
            return stuck, relies_on
        for name in sorted(theirs - relies_on):
            if not self._stuck(graph, reached, theirs - {name}):
                theirs.remove(name)
        return {}, frozenset(theirs)

    def _stuck(self, graph: Graph, reached: Sets, set_by_game: Collection[str]) -> Sets:
        """A state can leave if, whatever canon says, some sure edge leads to a state that can."""
        space = self.space
        sure = {node: [e for e in graph[node] if is_sure(e, set_by_game)] for node in reached}
        can_leave = dict.fromkeys(reached, space.none)
        worked_out: dict[Edge, tuple[States, States]] = {}

        def by_way_of(edge: Edge) -> States:
            if edge.leaves or edge.target is None:
                return self.guard(edge)
            beyond = can_leave.get(edge.target, space.none)
            if edge not in worked_out or worked_out[edge][0] != beyond:
                worked_out[edge] = beyond, self.guard(edge) & self.before(edge, beyond)
            return worked_out[edge][1]

        while True:
            so_far = dict(can_leave)
            for node in reversed(reached):
                ways = space.none
                for edge in sure[node]:
                    ways |= by_way_of(edge)
                can_leave[node] = ways.forall(space.canon)
            left = {node: reached[node] & ~can_leave[node] for node in reached}
            space.spend()
            stuck = {node: states for node, states in left.items() if states.satisfiable()}
            if not stuck or so_far == can_leave:
                return stuck


def is_sure(edge: Edge, set_by_game: Collection[str]) -> bool:
    """Whether the proof counts on it."""
    if edge.kind == "set":
        return any(getattr(step, "name", None) in set_by_game for step in edge.steps)
    return edge.kind != "hidden"


def _graphs(playbook: Playbook, first: Node) -> dict[str, Graph]:
    graphs, ahead = {}, {first.passage}
    for passage in (passage.id for passage in playbook.passages):
        if passage in ahead:
            start = first if passage == first.passage else entrance(playbook, passage)
            graphs[passage] = graph_from(playbook, start)
            edges = (edge for own in graphs[passage].values() for edge in own)
            ahead.update(edge.target.passage for edge in edges if edge.target)
    return graphs
