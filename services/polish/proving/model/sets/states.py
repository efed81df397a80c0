"""Sets of states as binary decision diagrams, so that no state is ever listed.

Each variable has a few bits, and beside each bit a twin for its value after a statement. A
statement is then a relation between the two. Tests of canon and the faces of dice have bits too,
which never stay in a set of states.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import zip_longest
from typing import Final, NamedTuple

from oxidd.bcdd import BCDDSubstitution
from oxidd.util import BooleanOperator

from fablewire.polish.analysis.manager import new_manager
from fablewire.polish.proving.model.cases import Case, shape
from fablewire.polish.proving.model.domains import Domains, declared_values
from fablewire.polish.proving.model.graph import MovedFreely, Operation, OverBudget
from fablewire.polish.proving.model.lifetimes import Key, changed_by
from fablewire.polish.proving.model.sets.arithmetic import States
from fablewire.polish.proving.model.sets.formulas import Bits, Formulas
from fablewire.shared.plot.expressions import CANON_TESTS, Expression
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.program import Assign, Count
from fablewire.shared.process.workers import checkpoint

MOST_NODES: Final = 1 << 22
MOST_WORK: Final = 16_000_000
"""Nodes made, with a few more for each operation. Unlike time, it is the same on every machine."""

_WORK_OF_AN_OPERATION: Final = 30
_WORK_OF_A_LARGE_PROOF: Final = 1_000_000
_CACHED: Final = 1 << 20


class _Relation(NamedTuple):
    with_dice: States
    whole: States
    now: States
    after: States
    forwards: BCDDSubstitution
    backwards: BCDDSubstitution
    is_vague: bool


class Space:
    """Every state of one story."""

    def __init__(
        self, playbook: Playbook, groups: Sequence[Sequence[Key]], domains: Domains
    ) -> None:
        self._state = playbook.state
        self._manager = new_manager(MOST_NODES, _CACHED)
        self.all, self.none = self._manager.true(), self._manager.false()
        self.cost = Counter[Key]()
        """The work spent on changing each variable."""
        self.work, self._limit = 0, MOST_WORK
        self._held, self._collect_at = 0, MOST_NODES // 4
        tests = {(e.op, str(e.value)): None for e in playbook.expressions if e.op in CANON_TESTS}
        self._canon: dict[Key, int] = dict(
            zip(tests, self._manager.add_vars(len(tests)), strict=True)
        )
        self._asked = self.canon = self._cube(self._canon.values())
        """A cube, of the bits that are answered afresh at each node, and never stay in a set."""
        self._bits: dict[Key, Bits] = {}
        self._formulas = Formulas(playbook, self._manager, self._bits, self._canon, self.spend)
        self._dice: dict[Key, list[list[int]]] = {}
        self._relations: dict[object, _Relation] = {}
        self._conditions: dict[int, tuple[Expression, States]] = {}
        self.vague: set[Key] = set()
        """The variables to which a statement may give any of several values."""
        rolls: dict[Key, list[list[int]]] = {}
        for step in playbook.program.steps:
            if isinstance(step, Assign) and not step.local and step.name in playbook.state:
                rolls.setdefault(("var", step.name), []).append(_sides(step))
        for group in groups:
            own = {key: _unallotted(playbook, domains, key) for key in group}
            self._allot(own, [sides for key in group for sides in rolls.get(key, ())])

    @property
    def guesses(self) -> States:
        """A cube, of the bits in `canon` for answers which the proof has lost track of."""
        return self._formulas.guesses

    def _allot(self, group: Mapping[Key, Bits], rolls: Sequence[Sequence[int]]) -> None:
        lanes: list[tuple[int, list[int]]] = [
            (max(sides).bit_length(), []) for sides in zip_longest(*rolls, fillvalue=0)
        ]
        dice = [bits for _, bits in lanes]
        for key, own in group.items():
            self._bits[key], self._dice[key] = own, dice
            count = max(len(own.values) - 1, 1).bit_length()
            lanes += [(count, own.now), (count, own.after)]
        for place in reversed(range(max(count for count, _ in lanes))):
            for bits in (bits for count, bits in lanes if place < count):
                bits.insert(0, self._manager.add_vars(1)[0])

    def spend(self, on: Key | None = None) -> None:
        """Accounts for the work since the last call."""
        held = self._manager.approx_num_inner_nodes()
        work = max(0, held - self._held) + _WORK_OF_AN_OPERATION
        self.work, self._held = self.work + work, held
        if on:
            self.cost[on] += work
        checkpoint(is_large=self.work > _WORK_OF_A_LARGE_PROOF)
        if self.work > self._limit:
            raise OverBudget
        if held > self._collect_at:
            self._manager.gc()
            self._held = self._manager.approx_num_inner_nodes()
            self._collect_at = self._held + MOST_NODES // 4

    def renew_budget(self, more: int = 0) -> None:
        self._limit = self.work + MOST_WORK + more

    def where(self, *conditions: Expression) -> States:
        states = self.all
        for condition in conditions:
            # By identity, since hashing a tree costs more than most operations.
            if id(condition) not in self._conditions:
                self._conditions[id(condition)] = condition, self._formulas.truth(condition, [])
                self.canon = self._asked & self.guesses
                self.spend()
            states &= self._conditions[id(condition)][1]
        return states

    def exactly(self, values: Mapping[Key, Case]) -> States:
        deepest_first = sorted(values, key=lambda key: -self._bits[key].now[-1])
        parts = (self._is(self._bits[key], values[key]) for key in deepest_first)
        return reduce(States.__and__, parts, self.all)

    def cube(self, keys: Iterable[Key]) -> States:
        return self._cube(bit for key in keys for bit in self._bits[key].now)

    def after(self, step: Operation, states: States) -> States:
        """The states that a step can lead to from these."""
        if (key := changed_by(step)) is None:
            return states
        if isinstance(step, Assign | MovedFreely):
            relation = self._relation(step)
            changed = states.apply_exists(BooleanOperator.AND, relation.whole, relation.now)
            states = changed.substitute(relation.forwards)
        else:
            states = states.exists(self.cube([key])) & self._results(step, key)
        self.spend(key)
        return states

    def before(self, step: Operation, states: States, *, surely: bool = False) -> States:
        """The states from which a step can lead to one of these. If it does so `surely`, only dice
        and the game are counted on, and nothing that the proof has lost track of."""
        if (key := changed_by(step)) is None:
            return states
        if isinstance(step, Assign | MovedFreely):
            relation = self._relation(step)
            if surely and relation.is_vague:
                return ~self.before(step, ~states)
            wanted = states.substitute(relation.backwards)
            if wanted != states:
                states = wanted.apply_exists(BooleanOperator.AND, relation.whole, relation.after)
        else:
            results = self._results(step, key)
            states = states.apply_exists(BooleanOperator.AND, results, self.cube([key]))
        self.spend(key)
        return states

    def rolls(self, statement: Assign, state: States, wanted: States) -> list[int]:
        """A fall of the dice by which a statement leads from one state to a wanted one."""
        relation = self._relation(statement)
        example = (state & relation.with_dice & wanted.substitute(relation.backwards)).pick_cube()
        dice = self._dice["var", statement.name][: len(_sides(statement))]
        return [_unsigned(example, bits) for bits in dice]

    def example(self, key: Key, states: States) -> Case:
        """The variable's value in one of these states."""
        return self._bits[key].values[_unsigned(states.pick_cube(), self._bits[key].now)]

    def assumptions(self, states: States) -> dict[tuple[str, str], bool]:
        """What one of these needs of canon."""
        example = states.pick_cube() or []
        return {test: truth for test, n in self._canon.items() if (truth := example[n]) is not None}

    def _results(self, step: Operation, key: Key) -> States:
        bits = self._bits[key]
        is_mark = isinstance(step, Count)
        return self._manager.var(bits.now[0]) if is_mark else self._formulas.fits(bits.now, bits)

    def _relation(self, statement: Assign | MovedFreely) -> _Relation:
        if isinstance(statement, MovedFreely):
            if statement not in self._relations:
                self._relations[statement] = self._drift(statement.name)
            return self._relations[statement]
        if id(statement) not in self._relations:
            alike = statement.name, shape(statement.value)
            self._relations[id(statement)] = self._relations.get(alike) or self._related(statement)
            self._relations[alike] = self._relations[id(statement)]
        return self._relations[id(statement)]

    def _related(self, statement: Assign) -> _Relation:
        key, formulas = ("var", statement.name), self._formulas
        lanes = list(zip(self._dice[key], _sides(statement), strict=False))
        faces = [formulas.number(0, bits) for bits, _ in lanes]
        holds, is_vague = formulas.assigned(key, statement.value, faces[::-1])
        for face, (_, sides) in zip(faces, lanes, strict=True):
            holds &= formulas.sums.below(face, sides + 1) & ~formulas.sums.below(face, 1)
        self.vague |= {key} if is_vague else set()
        whole = holds.exists(self._cube(bit for bits, _ in lanes for bit in bits))
        return self._between(key, holds, whole, is_vague)

    def _drift(self, name: str) -> _Relation:
        """As `Variable.moved_freely` has it."""
        variable, bits, formulas = self._state[name], self._bits["var", name], self._formulas
        falls = rises = self.none
        for old, new in zip(bits.now, bits.after, strict=True):
            was, now = self._manager.var(old), self._manager.var(new)
            same = was.equiv(now)
            falls, rises = same.ite(falls, was), same.ite(rises, now)
        too_low = formulas.sums.below(formulas.number(variable.min, bits.after), variable.floor)
        moves = ~(falls | rises)
        moves |= falls & ~too_low if variable.free != "up" else self.none
        moves |= rises if variable.free != "down" else self.none
        moves &= formulas.fits(bits.after, bits)
        return self._between(("var", name), moves, moves, False)

    def _between(self, key: Key, with_dice: States, whole: States, is_vague: bool) -> _Relation:
        (_, now, after, _), var = self._bits[key], self._manager.var
        return _Relation(
            with_dice,
            whole,
            self._cube(now),
            self._cube(after),
            BCDDSubstitution(zip(after, map(var, now), strict=True)),
            BCDDSubstitution(zip(now, map(var, after), strict=True)),
            is_vague,
        )

    def _is(self, bits: Bits, value: Case) -> States:
        held = bits.domain.held_as(value)[0] if bits.domain else value
        return self._formulas.spelling(bits.now, bits, held) if held in bits.values else self.none

    def _cube(self, bits: Iterable[int]) -> States:
        return reduce(States.__and__, map(self._manager.var, sorted(bits, reverse=True)), self.all)


def _unallotted(playbook: Playbook, domains: Domains, key: Key) -> Bits:
    kind, name = key
    if kind == "var" and name not in playbook.state:
        values = domains[name].values
        # Numbers in their order make small diagrams of comparisons.
        numbers = sorted(each for each in values if isinstance(each, int))
        return Bits(list(dict.fromkeys([*numbers, *values])), [], [], domains[name])
    return Bits(declared_values(playbook, name) if kind == "var" else (False, True), [], [])


def _sides(statement: Assign) -> list[int]:
    return [int(part.value or 1) for part in statement.value.parts() if part.op == "roll"]


def _unsigned(example: Sequence[bool | None] | None, bits: Sequence[int]) -> int:
    return sum(1 << place for place, bit in enumerate(bits) if example and example[bit])
