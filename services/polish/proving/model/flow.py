"""Building a program's graph: a node for each control at which something is decided."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import inf
from typing import Final

from fablewire.polish.proving.model.cases import (
    FAULT,
    Beyond,
    Case,
    has_value,
    literal,
)
from fablewire.polish.proving.model.control import IDLE, Control, Entered, Frame, Pending
from fablewire.polish.proving.model.domains import value_at
from fablewire.polish.proving.model.effects import has_effects
from fablewire.polish.proving.model.graph import (
    Dealt,
    Edge,
    EdgeKind,
    Guard,
    MovedFreely,
    Node,
    Operation,
    Rolled,
    SetByGame,
    Shown,
    Unprovable,
    components,
    drop_idle_marks,
)
from fablewire.polish.proving.model.stepping import Over, Run, Stepper
from fablewire.polish.proving.model.wide_lists import TooWide
from fablewire.shared.plot.expressions import Expression, denied, every
from fablewire.shared.plot.lowering import SCRIPT_GOES_ON, STOP
from fablewire.shared.plot.playbook import Claim, Playbook
from fablewire.shared.plot.position import Position, Waiting
from fablewire.shared.plot.program import (
    INK,
    START,
    Assign,
    Branch,
    Count,
    Draw,
    End,
    Gather,
    Instruction,
    Jump,
    OfferChoice,
    Stop,
)
from fablewire.shared.process.workers import checkpoint

_FEW_FACES: Final = 20
_MOST_FACES: Final = 1_200
"""Of one larger die, wherever it is rolled. After that, only a few are told apart."""
_MOST_ALIKE: Final = 300
"""Ways for locals to stand at one step. After that, their numbers are not followed there."""

_ENDED: Final = Control(Frame(""))
"""Goals are asked of the state in which a story ends, too."""
_RESTED: Final = Control(Frame("", 1))
"""After a bark that interrupted some conversation, and can make no difference to it."""


class Flow(Stepper):
    """All that may follow a position."""

    @classmethod
    def of(cls, playbook: Playbook, position: Position) -> "Flow":
        wide: dict[str, frozenset[str]] = {}
        while True:
            try:
                return cls(playbook, position, wide)
            except TooWide as found:
                start = value_at(playbook, position, found.name)
                wide[found.name] = found.items.union(
                    wide.get(found.name, ()), getattr(start, "items", ())
                )

    def __init__(
        self, playbook: Playbook, position: Position, wide: Mapping[str, frozenset[str]]
    ) -> None:
        super().__init__(playbook, position, wide)
        self._theirs = [name for name, each in playbook.state.items() if each.is_settable]
        self._free = tuple(MovedFreely(name) for name, each in playbook.state.items() if each.free)
        """One turn may move them all, so they share an edge."""
        self._has_goals = bool(playbook.always_possible or playbook.never)
        self._due: list[Control] = []
        self._faces = Counter[int]()
        self._alike: dict[tuple[str, int], set[Frame]] = defaultdict(set)
        self._interrupting: list[str] = []
        """The barks that a conversation may go differently for."""
        self.first = self._start(position)
        self._build()
        nodes = list(dict.fromkeys([self.first, *self._nodes.values()]))
        endings = (e for node in nodes for e in node.edges if not e.target and e.kind != "rest")
        self.has_ending = any(endings) or any(isinstance(s, End) for s in self._program.steps)
        for control, node in self._nodes.items():
            if control == IDLE or (node.rests and not (self.has_ending or control.entered)):
                node.edges.append(Edge(node, None, "rest"))
        self.controls = {node: control for control, node in self._nodes.items()}
        self.edges = [edge for node in nodes for edge in node.edges]
        for number, edge in enumerate(self.edges):
            edge.number = number
        self.components = components(nodes, self.edges)
        drop_idle_marks(playbook, position, self.edges)

    def nodes_at(self, position: Position) -> list[Node]:
        """Where the player waits, or a node for each choice that they have been offered."""
        return [self._nodes[each] for each in self._controls(position) if each in self._nodes]

    def test_of(self, claim: Claim) -> Expression:
        return self._wide.as_truth(self._locals.residual(claim.test, IDLE))

    def _controls(self, at: Waiting) -> list[Control]:
        frame, routine = self._locals.frame, at.routine or START
        beneath = list(map(Entered, self._controls(at.beneath))) if at.beneath else [None]
        if at.offers:
            offers = map(self._locals.pending, at.offers)
            return [Control.taking(*pair) for pair in product(offers, beneath)]
        here = Control(frame(routine, at.step, at.locals))
        if (
            at.routine
            and self._program.entries
            and routine not in self._stops
            and isinstance(self._at(here)[0], Stop)
        ):
            return [IDLE]
        stack = tuple(frame(each.routine, each.step, each.locals) for each in at.stack)
        return [here._replace(stack=stack, entered=each) for each in beneath]

    def _start(self, position: Position) -> Node:
        controls = self._controls(position)
        if not (position.offers or controls[1:]):
            return self._node(controls[0])
        first = Node(position.routine or START, offers=True)
        for each in controls:
            kind = _kind(self._program.offers[each.picked.id]) if each.picked else "choice"
            first.edges.append(Edge(first, self._node(each), kind))
        return first

    def _node(self, control: Control) -> Node:
        control = control._replace(here=self._locals.trimmed(control.here))
        if control.here.locals and control.here not in (alike := self._alike[control.here[:2]]):
            if len(alike) < _MOST_ALIKE:
                alike.add(control.here)
            else:
                control = control._replace(here=control.here.blurred())
        if control not in self._nodes:
            self._nodes[control] = Node(control.here.routine, is_real=not control.has_passed)
            self._due.append(control)
        return self._nodes[control]

    def _build(self) -> None:
        """A node is worked out again when something that it depended on turns out otherwise."""
        while self._due:
            barks = set(self._barks)
            for control in self._due:
                checkpoint()
                self._control, self._source = control, self._nodes[control]
                self._source.edges = []
                self._expand(control)
            stale = self._outdated()
            if more := [e for e in sorted(self._barks - barks) if has_effects(self._playbook, e)]:
                self._interrupting += more
                stale |= {each for each, node in self._nodes.items() if node.rests and each.entered}
            self._due = [each for each in self._nodes if each in stale] if stale else []

    # Nodes

    def _expand(self, control: Control) -> None:
        if control in (_ENDED, _RESTED):
            self._source.rests = control == _ENDED
            kind: EdgeKind = "choice" if control == _ENDED else "rest"
            return self._source.edges.append(Edge(self._source, None, kind))
        if control.is_waiting:
            return self._take(control)
        if control.here.routine in self._stops and not control.here.step:
            return self._wait(control)
        step, following, otherwise = self._at(control)
        if isinstance(step, OfferChoice):
            return self._offer(control)
        self._may_fail(step, control)
        if isinstance(step, Draw):
            return self._draw(step, control)
        if isinstance(step, Branch):
            self._add("forced", self._guard(step.if_, control), control.at(following), decides=step)
            return self._add("forced", (), control.at(otherwise), decides=step)
        needed = self._needed(step, control)
        for values in product(*(self._possible(each) for each in needed)):
            if FAULT not in values:
                tests = (has_value(*pair) for pair in zip(needed, values, strict=True))
                guard = tuple(test for test in tests if test.args[0].op != "value")
                self._perform(step, control, guard, values)
        return None

    def _perform(
        self, step: Instruction, control: Control, guard: Guard, values: Sequence[Case]
    ) -> None:
        if not (isinstance(step, Assign) and step.local and step.value.op == "roll"):
            return self._add("forced", guard, control, values=values)
        sides = values[0]
        if isinstance(sides, int) and sides < 1:
            return self._source.edges.append(Edge(self._source, self._failure(), "forced", guard))
        after = control.at(self._at(control)[1])
        faces: Sequence[int] = ()
        if isinstance(sides, int) and step.name in self._locals.tested:
            self._faces[id(step)] += sides
            is_affordable = sides <= _FEW_FACES or self._faces[id(step)] <= _MOST_FACES
            faces = range(1, sides + 1) if is_affordable else sorted({1, sides // 2 + 1, sides})
        for face in faces:
            self._add("choice", guard, after.with_locals({step.name: face}), [Rolled(face)])
        if len(faces) != sides:
            any_face = Beyond(1, sides if isinstance(sides, int) else inf)
            self._add("choice", guard, after.with_locals({step.name: any_face}), [Rolled(1)])
        return None

    def _draw(self, step: Draw, control: Control) -> None:
        """Any card that is open may come, in a hand as much as alone."""
        guards = [self._guard(card.if_, control) for card in step.cards]
        self._add("forced", _none_of(guards), control.at(0, step.empty), decides=step)
        self._source.offers = bool(step.hand)
        for card, guard in zip(step.cards, guards, strict=True):
            onward = control.at(0, card.to)
            if step.hand:
                picked = Pending(card.id, self._locals.trimmed(onward.here), control.stack)
                onward = control.at(self._at(control)[1])._replace(picked=picked)
            self._add("choice", guard, onward, [Dealt(card)], decides=step)

    def _take(self, control: Control) -> None:
        if picked := control.picked:
            self._deal_afresh(control, picked)
            onward = Control(picked.frame, picked.stack, entered=control.entered)
            self._add("choice", (), onward, self._new_turn(), offer=self._program.offers[picked.id])
            self._interrupt(control, picked)
        elif control.entered:
            return self._enter(self._program.entries, "choice", control.entered)
        self._source.offers = not picked
        return self._let_the_game_act(control)

    def _interrupt(self, control: Control, picked: Pending) -> None:
        """One of the story's own hidden options is told, and the script's choices still stand."""
        for offer in self._program.asides.values() if picked.id.startswith(INK) else ():
            self._may_fail(offer, control)
            told = Frame(offer.to).with_locals({STOP: SCRIPT_GOES_ON})
            onward = Control(told, picked=picked, entered=control.entered)
            self._add("hidden", self._guard(offer.if_, control), onward, offer=offer, decides=offer)

    def _deal_afresh(self, control: Control, picked: Pending) -> None:
        """An entry may have drawn the card that the player was going to pick."""
        if draw := self._program.dealt_once.get(picked.frame.routine):
            spent = self._guard(Expression(op="took", value=picked.id), control)
            self._add("forced", spent, control.at(0, draw)._replace(picked=None, is_waiting=False))

    def _let_the_game_act(self, control: Control) -> None:
        """An entry is counted on only between conversations, so each needs a way out of its own.

        Which conversation it interrupts does not matter, unless that goes on afterwards and can
        tell. So all of them share one node from which any entry may start.
        """
        node, entered = self._source, control.entered
        node.rests = True
        node.edges += (Edge(node, node, "set", steps=(SetByGame(name),)) for name in self._theirs)
        node.edges += [Edge(node, node, "free", steps=self._free)] if self._free else []
        if not entered:
            return self._enter(self._program.entries, "choice", Entered(control))
        shared = IDLE._replace(entered=entered._replace(is_for_anyone=True))
        node.edges.append(Edge(node, self._node(shared), "hidden"))
        return self._enter(self._interrupting, "hidden", entered._replace(interrupted=control))

    def _enter(self, entries: Iterable[str], kind: EdgeKind, entered: Entered) -> None:
        for name in entries:
            first = Frame(self._program.entries[name])
            control = Control(first, entered=entered._replace(beginning=name))
            self._add(kind, (), control, self._new_turn(), entry=name)

    def _open(self, control: Control, entered: Entered, guards: Sequence[Guard | None]) -> None:
        """A hub that has nothing to offer when it is entered is a bark."""
        over = control.at(len(self._program.code(control.here.routine)))
        self._add("forced", _none_of(guards), over)
        self._add("forced", (), control._replace(entered=Entered(entered.plot)))

    def _new_turn(self) -> Run:
        steps: Run = []
        for name in sorted(name for name in self._clocks if name.startswith("@")):
            clock = Expression(op="var", value=name)
            has_begun = Expression(op=">=", args=(clock, literal(0)))
            self._assign(name, Expression(op="sum", args=(clock, has_begun)), steps)
        return steps

    def _offer(self, control: Control) -> None:
        """Offers that are made one after another make one node, unless they must be counted."""
        offers: list[tuple[OfferChoice, Guard]] = []
        first, label, control = self._at(control)[0], control.label, control._replace(label=())
        while isinstance(step := self._at(control)[0], OfferChoice):
            if offers and (step.fallback or offers[0][0].fallback or "offered" in self._ops):
                break
            self._may_fail(step, control)
            if (guard := self._guard(step.if_, control)) is not None:
                offers.append((step, guard))
            control = control.at(self._at(control)[1])
        made = control._replace(offered=control.offered + ("offered" in self._ops))
        tests = [every(*guard) for _, guard in offers]
        some = Expression(op="or", args=tuple(filter(None, tests))) if all(tests) else None
        self._source.offers = not control.picked
        for offer, guard in () if control.picked else offers:
            frame = self._locals.trimmed(Frame(offer.to, 0, control.here.locals))
            pending = Pending(offer.id, frame, control.stack)
            if not offer.fallback:
                picked = made._replace(picked=pending, has_passed=False, fallback=None)
                picked = picked if self._counts_offers else picked._replace(offered=0)
                shown = map(Shown, label if offer is first else ())
                self._add(_kind(offer), guard, picked, shown, decides=offer)
                made = made._replace(has_passed=True, fallback=None)
            elif not (control.has_passed or control.fallback):
                made = made._replace(fallback=pending)
        if made == control or not offers:
            return self._add("choice", (), control)
        self._add("choice", (some,) if some else (), made, decides=offers[0][0])
        return self._add("choice", (denied(some),) if some else None, control)

    def _wait(self, control: Control) -> None:
        """At a stop that makes its offers again. Canon answers all of its conditions at once."""
        start, routine = control, control.here.routine
        offers, gatherers, seen = list[OfferChoice](), list[Frame](), {routine}
        while True:
            if gatherers and control.here.step == len(self._program.code(control.here.routine)):
                control = control._replace(here=gatherers.pop())
                continue
            step, following, otherwise = self._at(control)
            self._may_fail(step, control)
            if isinstance(step, OfferChoice):
                offers.append(step)
                control = control.at(following)
            elif isinstance(step, Branch) and not offers:
                self._add(
                    "forced", self._guard(step.if_, control), control.at(following), decides=step
                )
                control = control.at(otherwise)
            elif isinstance(step, Gather) and step.to not in seen:
                seen.add(step.to)
                gatherers.append(control.at(following).here)
                control = control.at(0, step.to)
            elif isinstance(step, Stop) and step.resume == routine and not gatherers:
                break
            elif isinstance(step, Jump) or (isinstance(step, Assign) and step.local):
                control = self._do(step, control, self._known(step, control) or [], [])
            else:
                raise Unprovable
        if start.entered and start.entered.beginning:
            return self._open(start, start.entered, [self._guard(o.if_, control) for o in offers])
        self._source.offers = True
        for offer in offers:
            steps: Run = [Count(name=flag) for flag in offer.grants]
            guard, kind = self._guard(offer.if_, control), _kind(offer)
            self._add(kind, guard, control.at(0, offer.to), steps, offer=offer, decides=offer)
        return self._let_the_game_act(start)

    # Edges

    def _add(
        self,
        kind: EdgeKind,
        guard: Guard | None,
        control: Control,
        steps: Iterable[Operation] = (),
        *,
        values: Sequence[Case] | None = None,
        offer: OfferChoice | None = None,
        decides: Instruction | None = None,
        entry: str = "",
    ) -> None:
        """An edge that runs until something must be decided. `values` are for its first step."""
        if guard is None:
            return
        run, target = list(steps), None
        try:
            target = self._node(self._run(control, run, values))
        except Over as over:
            if over.how == "nowhere":
                return
            if over.how == "rest":
                target = self._node(_RESTED)
            elif over.how == "fault":
                target = self._failure()
            elif self._has_goals:
                target = self._node(_ENDED)
        edge = Edge(self._source, target, kind, guard, tuple(run), offer, decides, entry)
        self._source.edges.append(edge)

    def _may_fail(self, step: Instruction, control: Control) -> None:
        for risk in self._risks(step, control):
            self._source.edges.append(Edge(self._source, self._failure(), "forced", (risk,)))

    def _failure(self) -> Node:
        return Node(self._source.routine, fails=True)


def _none_of(guards: Iterable[Guard | None]) -> Guard | None:
    tests = [every(*guard) for guard in guards if guard is not None]
    return tuple(denied(test) for test in tests if test) if all(tests) else None


def _kind(offer: OfferChoice) -> EdgeKind:
    return "hidden" if offer.hidden else "choice"
