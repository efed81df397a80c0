"""Symbolic model checking of a story, a passage at a time.

Going backwards from a passage's exits finds the states that can leave it, by what can be counted
on. A player is stuck if they can reach any other. No edge leads back to an earlier passage, so if
every reachable state can leave its own, all can reach an ending.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from fablewire.polish.proving.flow import Edge, Graph
from fablewire.polish.proving.reach import Reach
from fablewire.polish.proving.states import States
from fablewire.polish.proving.system import Sets


@dataclass(frozen=True)
class Visit:
    """What was found in one passage that somebody reaches."""

    graph: Graph
    trapped: Sets
    """The states that cannot leave it, if somebody is known to come to rest in one."""
    relies_on: frozenset[str]
    """The game's variables without which someone would be stuck, here or before."""


def visits(reach: Reach) -> Iterator[Visit]:
    state = reach.system.playbook.state
    theirs = frozenset(name for name, each in state.items() if each.set_by == "game")
    relies_on = frozenset[str]()
    for graph in reach.system.graphs.values():
        reach.explore(graph)
        if next(iter(graph)) not in reach.known:
            continue
        stuck = _stuck(reach, graph, relies_on)
        if stuck and theirs != relies_on and not (stuck := _stuck(reach, graph, theirs)):
            needed = theirs
            for name in sorted(theirs - relies_on):
                needed = needed if _stuck(reach, graph, needed - {name}) else needed - {name}
            relies_on = needed
        yield Visit(graph, stuck, relies_on)


def _stuck(reach: Reach, graph: Graph, set_by_game: Collection[str]) -> Sets:
    is_exhausted = next(iter(graph)).passage in reach.exhausted
    for can_leave in _can_leave(reach, graph, set_by_game):
        trapped = {node: ~states for node, states in can_leave.items()}
        if is_exhausted and not reach.reaches(trapped):
            return {}
    # Whoever is trapped in the middle of a turn is still trapped at its end.
    return trapped if reach.reaches(reach.system.at_rest(trapped)) else {}


def _can_leave(reach: Reach, graph: Graph, set_by_game: Collection[str]) -> Iterator[Sets]:
    """Ever more states, up to a fixed point. A state can leave if, whatever canon says, some sure
    edge leads out, or to a state that can."""
    system, space = reach.system, reach.system.space
    can_leave = dict.fromkeys(graph, space.none)
    worked_out: dict[Edge, tuple[States, States]] = {}

    def by_way_of(edge: Edge) -> States:
        if edge.leaves or edge.target is None:
            return system.guard(edge)
        beyond = can_leave[edge.target]
        if edge not in worked_out or worked_out[edge][0] != beyond:
            worked_out[edge] = beyond, system.guard(edge) & system.before(edge, beyond)
        return worked_out[edge][1]

    so_far: Sets = {}
    while so_far != can_leave:
        so_far = dict(can_leave)
        for node in reversed(graph):
            ways = space.none
            for edge in (edge for edge in graph[node] if _is_sure(edge, set_by_game)):
                ways |= by_way_of(edge)
                space.spend()
            can_leave[node] = ways.forall(space.canon)
        yield can_leave


def _is_sure(edge: Edge, set_by_game: Collection[str]) -> bool:
    """Whether the proof counts on it."""
    if edge.kind == "set":
        return any(getattr(step, "name", None) in set_by_game for step in edge.steps)
    return edge.kind != "hidden"
