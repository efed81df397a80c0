"""Expressions as decision diagrams over the bits of the variables.

Numbers of a declared range are added and compared bit by bit, however large the range. Anything
else is taken case by case.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from typing import Final, NamedTuple

from oxidd.bcdd import BCDDManager

from fablewire.polish.proving.model.cases import FAULT, UNKNOWN, Case, cases, shape, truth_of
from fablewire.polish.proving.model.domains import MOST_VALUES, Domain
from fablewire.polish.proving.model.graph import Unprovable
from fablewire.polish.proving.model.lifetimes import Key, key_of
from fablewire.polish.proving.model.sets.arithmetic import Arithmetic, Number, States
from fablewire.shared.plot.expressions import CANON_TESTS, Expression
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.plot.values.operators import COMPARISONS

_LOGIC: Final = ("not", "and", "or")
_OF_NUMBERS: Final = ("roll", "sum", "-", "minus", "*", "/", "%")
_FLAGS: Final = ("took", "holds", *CANON_TESTS)


class Bits(NamedTuple):
    """A variable's value is the one at the place that its bits spell, or else the last."""

    values: Sequence[Case]
    now: list[int]
    after: list[int]
    domain: Domain | None = None
    """Unless its range is declared."""


class Formulas:
    def __init__(
        self,
        playbook: Playbook,
        manager: BCDDManager,
        bits: Mapping[Key, Bits],
        canon: Mapping[Key, int],
        spend: Callable[[], None],
    ) -> None:
        self._manager, self._bits, self._canon, self._spend = manager, bits, canon, spend
        self._all, self._none = manager.true(), manager.false()
        self._lists, self.sums = playbook.program.list_table, Arithmetic(self._none, spend)
        self.guesses = self._all
        """A cube, of a bit for each condition whose answer may be unknown."""
        self._atoms: dict[Hashable, States] = {}
        self._cases: dict[Key, dict[Case, States]] = {}

    def truth(self, expression: Expression, dice: list[Number]) -> States:
        op, args, key = expression.op, expression.args, key_of(expression)
        if op in _LOGIC:
            parts = [self.truth(each, dice) for each in args]
            if op == "or":
                return reduce(States.__or__, parts)
            return ~parts[0] if op == "not" else reduce(States.__and__, parts, self._all)
        if op in _FLAGS:
            return self._manager.var(
                self._canon[key] if key in self._canon else self._bits[key].now[0]
            )
        if op in COMPARISONS and all(map(self._is_number, args)):
            return self.sums.compare(op, self._sum(args[0], dice), self._sum(args[1], dice))
        if op == "var" and self._bits[key].values == (False, True):
            return self._manager.var(self._bits[key].now[0])
        if (atom := shape(expression)) not in self._atoms:
            self._atoms[atom] = self._truth_by_cases(expression)
        return self._atoms[atom]

    def assigned(self, key: Key, value: Expression, dice: list[Number]) -> tuple[States, bool]:
        """How the variable's bits stand afterwards, and whether that may be in doubt."""
        bits = self._bits[key]
        if bits.values == (False, True) and self._is_number(value):
            return self._manager.var(bits.after[0]).equiv(self.truth(value, dice)), False
        if isinstance(bits.values, range) and self._is_number(value):
            least, greatest, number = bits.values[0], bits.values[-1], self._sum(value, dice)
            same = self.sums.compare("==", number, self.number(least, bits.after))
            capped = self.sums.below(number, greatest).ite(
                same, self.spelling(bits.after, bits, greatest)
            )
            return self.sums.below(number, least).ite(
                self.spelling(bits.after, bits, least), capped
            ), False
        ways, is_vague = self._none, False
        for result, where in self._by_cases(value).items():
            held = _held_as(bits, result)
            spelt = (self.spelling(bits.after, bits, each) for each in held or ())
            # A fault never comes to be assigned, so any value will do for it.
            ways |= where & (reduce(States.__or__, spelt) if held else self.fits(bits.after, bits))
            is_vague |= result is not FAULT and len(held) != 1
            self._spend()
        return ways, is_vague

    def number(self, least: int, bits: Sequence[int]) -> Number:
        return Number(least, [self._manager.var(bit) for bit in bits])

    def fits(self, own: Sequence[int], bits: Bits) -> States:
        return self.sums.below(self.number(0, own), len(bits.values))

    def spelling(self, own: Sequence[int], bits: Bits, value: Case) -> States:
        place, manager = bits.values.index(value), self._manager
        literals = (
            manager.var(b) if place >> n & 1 else manager.not_var(b) for n, b in enumerate(own)
        )
        return reduce(States.__and__, literals)

    def _is_number(self, expression: Expression) -> bool:
        """Whether it is a number or a truth, made only of what has a declared range."""
        op = expression.op
        if op == "var":
            values = self._bits[key_of(expression)].values
            return isinstance(values, range) or values == (False, True)
        if op == "value":
            return isinstance(expression.value, int)
        if op in ("==", "!=") and all(each.op in ("var", "value") for each in expression.args):
            return not any(self._bits[key_of(e)].domain for e in expression.args if e.op == "var")
        is_ours = op in (*_LOGIC, *_OF_NUMBERS, *_FLAGS, *COMPARISONS)
        return is_ours and all(map(self._is_number, expression.args))

    def _sum(self, expression: Expression, dice: list[Number]) -> Number:
        op = expression.op
        if op == "value":
            return Number(int(expression.value or 0))
        if op == "roll":
            return dice.pop()
        if op == "var":
            values, now, _, _ = self._bits[key_of(expression)]
            return self.number(values.start if isinstance(values, range) else 0, now)
        if op not in _OF_NUMBERS:
            return Number(0, [self.truth(expression, dice)])
        parts = [self._sum(each, dice) for each in expression.args]
        if op in ("/", "%"):
            return self.sums.divide(*parts)[op == "%"]
        if op == "minus":
            return self.sums.negated(parts[0])
        if op == "-":
            return self.sums.add(parts[0], self.sums.negated(parts[1]))
        return reduce(self.sums.add if op == "sum" else self.sums.multiply, parts)

    def _truth_by_cases(self, expression: Expression) -> States:
        holds = self._none
        for value, where in self._by_cases(expression).items():
            if truth_of(value):
                holds |= where
            elif truth_of(value) is None and value is not FAULT:
                guess = self._manager.var(self._manager.add_vars(1)[0])
                holds, self.guesses = holds | (where & guess), self.guesses & guess
        return holds

    def _by_cases(self, expression: Expression) -> Mapping[Case, States]:
        def is_somewhere(where: States) -> bool:
            self._spend()
            return where.satisfiable()

        return cases(expression, self._cases_of, self._lists, self._all, is_somewhere)

    def _cases_of(self, leaf: Expression) -> Mapping[Case, States]:
        if leaf.op in _FLAGS:
            return {True: (holds := self.truth(leaf, [])), False: ~holds}
        if leaf.op != "var":
            raise Unprovable
        if (key := key_of(leaf)) not in self._cases:
            bits = self._bits[key]
            if len(bits.values) > MOST_VALUES + len(getattr(bits.domain, "values", ())):
                return {UNKNOWN: self._all}
            *others, last = bits.values
            self._cases[key] = {value: self.spelling(bits.now, bits, value) for value in others}
            self._cases[key][last] = ~self.sums.below(self.number(0, bits.now), len(others))
        return self._cases[key]


def _held_as(bits: Bits, value: Case) -> Sequence[Case]:
    """Nothing, if it could be any of the variable's values."""
    if bits.domain:
        return [each for each in bits.domain.held_as(value) if each in bits.domain.values]
    if isinstance(bits.values, range):
        # Never `in`: a range is searched one by one for anything but a whole number.
        least, greatest = bits.values[0], bits.values[-1]
        return [max(least, min(greatest, int(value)))] if isinstance(value, int) else []
    is_truth = bits.values == (False, True) and isinstance(value, int)
    return [bool(value)] if is_truth else [value] * (value in bits.values and value is not UNKNOWN)
