"""The control-flow graph of a program.

Control is concrete: a node is a step at which something is decided, with the calls that led there
and their local variables. An edge is a guard on the story's state, and the operations that follow.
At any node the `forced` edges are tried in order, and the first whose guard holds is taken. If none
holds, the player or a die picks among the rest.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple

import networkx as nx

from fablewire.shared.plot.expressions import Expression
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.position import Position
from fablewire.shared.plot.program import (
    Assign,
    Count,
    Drawable,
    Instruction,
    OfferChoice,
    Tell,
    Write,
    WriteTag,
)

Guard = tuple[Expression, ...]
EdgeKind = Literal["forced", "choice", "hidden", "set", "free", "rest", "goal"]
"""A `rest` leads nowhere. Whoever comes to one is not stuck, though they have had no ending.
A `goal` is in no graph, and stands for stopping there because what was wanted is true."""


class Unprovable(Exception):
    """The program does something that the proof cannot follow. Nothing that polish writes does."""


class OverBudget(Exception):
    """The proof would take more time or memory than any story is given."""


class SetByGame(NamedTuple):
    name: str


class MovedFreely(NamedTuple):
    """Free play moves a number as far as it likes, within its `free`, or leaves it be."""

    name: str


class Rolled(NamedTuple):
    """A die of a script's, each face of which has an edge of its own."""

    face: int


class Dealt(NamedTuple):
    card: Drawable


class Shown(NamedTuple):
    """Something is told, to those for whom `given` holds. It changes no state."""

    step: Tell | Write | WriteTag
    given: Guard = ()


Operation = Assign | Count | SetByGame | MovedFreely | Rolled | Dealt | Shown
"""A `Count` marks an option or a path as taken."""


@dataclass(eq=False, slots=True)
class Node:
    routine: str
    edges: list["Edge"] = field(default_factory=list, repr=False)
    into: list["Edge"] = field(default_factory=list, repr=False)
    rank: int = 0
    """The place of its component, in an order that no edge runs against."""
    fails: bool = False
    """The story faults here."""
    offers: bool = False
    """Choices are offered here, to a player who has yet to pick one."""
    rests: bool = False
    """A turn is over here, unless a forced edge is open."""
    is_real: bool = True
    """False once a player has passed over an open choice, in the hope of a later one in the same
    turn. If none comes, nobody was ever here."""


@dataclass(eq=False, slots=True)
class Edge:
    source: Node
    target: Node | None
    """None at an ending."""
    kind: EdgeKind
    guard: Guard = ()
    steps: tuple[Operation, ...] = ()
    offer: OfferChoice | None = None
    """The choice that it takes, and so starts a turn with."""
    decides: Instruction | None = None
    """The branch, the offer or the draw that its guard comes from."""
    entry: str = ""
    """The one that it starts, and so starts a turn with."""
    number: int = 0
    """Those nearer the start come first."""

    @property
    def is_aid(self) -> bool:
        """It is no offered choice, and so a route does without it if it can."""
        return self.kind in ("hidden", "set", "free")

    @property
    def leaves(self) -> bool:
        return self.target is None or self.target.rank != self.source.rank


Component = list[Node]
"""Nodes that can all lead to one another, whatever the guards say."""


def drop_idle_marks(playbook: Playbook, position: Position, edges: Sequence[Edge]) -> None:
    """Takes "not yet taken" out of a guard where nobody can have taken the option, and where taking
    it again would do nothing. Most options then need no variable at all."""
    reads = Counter(str(each.value) for each in playbook.expressions if each.op == "took")
    idle = {name for name, count in reads.items() if count == 1}
    taken_by: dict[str, float] = {}
    for edge in edges:
        changes = [step for step in edge.steps if not isinstance(step, Shown | Dealt)]
        for name in (step.name for step in changes if isinstance(step, Count)):
            taken_by[name] = min(taken_by.get(name, inf), edge.target.rank if edge.target else inf)
            if changes[1:] or edge.target is not edge.source or edge.kind == "forced":
                idle.discard(name)
    for edge in edges:
        name = next((step.name for step in edge.steps if isinstance(step, Count)), "")
        if name and not position.took(name) and (name in idle or taken_by[name] > edge.source.rank):
            edge.guard = tuple(each for each in edge.guard if not _is_untaken(each, name))


def _is_untaken(test: Expression, name: str) -> bool:
    return test.op == "not" and (test.args[0].op, test.args[0].value) == ("took", name)


def components(nodes: Sequence[Node], edges: Sequence[Edge]) -> list[Component]:
    graph: nx.DiGraph[Node] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    for edge in edges:
        if edge.target:
            edge.target.into.append(edge)
            graph.add_edge(edge.source, edge.target)
    found = {node: n for n, node in enumerate(graph)}
    condensed = nx.condensation(graph)
    members = {n: sorted(condensed.nodes[n]["members"], key=found.__getitem__) for n in condensed}
    order = nx.lexicographical_topological_sort(condensed, key=lambda n: found[members[n][0]])
    ranked = [members[n] for n in order]
    for rank, component in enumerate(ranked):
        for node in component:
            node.rank = rank
    return ranked
