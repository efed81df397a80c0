"""A story's variables, and the conditions, statements and words that use them, as trees.

Polish reads and type-checks what the author wrote. Nothing here parses, and nothing is executed:
a tree is walked, and can only read what it is given.
"""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Final, Literal

import regex

from fablewire.shared.plot.values.data import Datum, Items, Value, as_datum, spell
from fablewire.shared.plot.values.lists import NO_LISTS, Lists
from fablewire.shared.plot.values.operators import COMPARISONS, OPERATORS, operate
from fablewire.shared.plot.values.plurals import PLURAL_OPS
from fablewire.shared.schema import Record, optional

CanonTest = Literal["carrying", "alive", "here", "at"]
Leaf = Literal["value", "decimal", "routine", "var", "local", "took", "holds", "count", "roll"]
InkLeaf = Literal["list", "void", "var_ref", "local_ref", "turns", "since", "offered"]
Comparison = Literal["==", "!=", "<", "<=", ">", ">="]
Arithmetic = Literal["sum", "minus", "*", "/", "%"]
Operator = Literal["not", "and", "or", "set", "has", "without"] | Comparison | Arithmetic
InkOperator = Literal[
    "-", "pow", "min", "max", "floor", "ceiling", "int", "float", "no_text", "no_divert"
]
WordOperator = Literal["plural", "ordinal", "named", "safely"]
"""Only a translation has these."""
ListOperator = Literal[
    "list_common",
    "list_count",
    "list_value",
    "list_min",
    "list_max",
    "list_all",
    "list_invert",
    "list_range",
    "list_item",
    "list_nth",
]

IN_NAME: Final = r"[\p{XID_Continue}\p{Join_Control}\u05f3\u05f4\u0f0b]"
"""As in a Unicode identifier, with the marks that Hebrew and Tibetan write inside a word."""
NAME: Final = rf"[\p{{XID_Start}}_]{IN_NAME}*+"

BREAK: Final = re.compile(r"\n\s*")
"""What ends a paragraph of the author's."""

CANON_TESTS: Final = ("carrying", "alive", "here", "at")
PRODUCTS: Final = ("*", "/", "%")
LONGEST_TEXT: Final = 200
"""That a variable holds, in code points."""

LARGEST: Final = 999_999_999
"""A number of the story's, either way."""

Setter = Literal["story", "game", "server"]
Freedom = Literal["down", "up", "both"]
Unit = Literal["minutes", "hours", "days"]


class Variable(Record):
    """True or false, a whole number from `min` to `max`, one of the words `of`, or any `text`."""

    start: Value
    min: int = optional(0)
    max: int = optional(0)
    of: tuple[str, ...] = optional(())
    text: bool = optional(False)
    show: str = optional("")
    """Its label. A player is shown only the variables that have one."""
    set_by: Setter = optional("story")
    """Who may set it besides the story: any client of the game's, or only one with the API key."""
    names: dict[str, str] = optional({})
    """In a translation, what each word of `of` is shown as."""
    free: Freedom | None = optional(None)
    """Which way free play may move it, if it is a number."""
    unit: Unit | None = optional(None)
    """It counts time, so free play moves it by what actions take, and by nothing else."""

    @property
    def is_number(self) -> bool:
        return type(self.start) is int

    @property
    def is_settable(self) -> bool:
        """From outside the story, between turns."""
        return self.set_by != "story"

    @property
    def floor(self) -> int:
        """How low free play may take it. A script's number that has no `min` stops at nothing."""
        return 0 if self.min == -LARGEST else self.min

    def moved_freely(self, value: int, by: int) -> int:
        least = min(value, self.floor) if self.free in ("down", "both") else value
        most = self.max if self.free in ("up", "both") else value
        return max(least, min(most, value + by))

    @property
    def holds(self) -> str:
        """What it may hold, in words."""
        if self.text:
            return f"a text of at most {LONGEST_TEXT} characters"
        if self.is_number:
            return f"a whole number from {self.min} to {self.max}"
        return f"one of {', '.join(self.of)}" if self.of else "true or false"

    def admits(self, value: Value) -> bool:
        same_type = type(value) is type(self.start)
        return same_type and self.clamp(value) == value and (not self.of or value in self.of)

    def clamp(self, value: Any) -> Value:
        if self.text:
            return spell(value)[:LONGEST_TEXT]
        held: Value = max(self.min, min(self.max, int(value))) if self.is_number else value
        return held


class Expression(Record):
    """An operator with its `args`, or a leaf with its `value`.

    docs/playbook.md says what each means. `a - b` is `a + (-b)`.
    """

    op: Leaf | CanonTest | Operator | InkLeaf | InkOperator | ListOperator | WordOperator
    value: Value | None = optional(None)
    args: tuple["Expression", ...] = optional(())
    die: str = optional("")
    """Of a roll in a program: each die has a sequence of faces of its own."""
    items: Items | None = optional(None)
    """Of a `list`."""
    names: tuple[tuple[str, str], ...] = optional(())
    """Of `named`: what each text, or each item of a list, is shown as."""

    def parts(self) -> Iterator["Expression"]:
        """Itself and all that is in it, in the order of evaluation."""
        yield self
        for argument in self.args:
            yield from argument.parts()

    def __str__(self) -> str:
        """As an author would write it. `written` in web/studio/rules.js is the same."""
        op, value, level = self.op, self.value, _level(self)
        if not self.args:
            if op in ("var", "local") or (op in ("took", "holds") and is_name(str(value))):
                return str(value)
            spelt = _quoted(value) if isinstance(value, str) and op != "decimal" else spell(value)
            return spelt if op == "value" else f"{'took' if op == 'holds' else op}({spelt})"
        first, *rest = self.args
        if op in PLURAL_OPS:
            return f"{op}({first})"
        if op in ("not", "minus"):
            return ("not " if op == "not" else "-") + _within(first, level + 1)
        if op == "sum" and not rest:
            return str(first) if first.op == "minus" else f"+{_within(first, level + 1)}"
        words = [_within(first, level if op in PRODUCTS else level + 1)]
        for each in rest:
            is_taken = op == "sum" and each.op == "minus"
            sign = "-" if is_taken else "+" if op == "sum" else op
            words += [sign, _within(each.args[0] if is_taken else each, level + 1)]
        return " ".join(words)


_LOOSEST_FIRST: Final = (("or",), ("and",), ("not",), COMPARISONS, ("sum",), PRODUCTS, ("minus",))
_LEVELS: Final = {op: level for level, ops in enumerate(_LOOSEST_FIRST) for op in ops}
_NAME: Final = regex.compile(NAME)


def _level(expression: Expression) -> int:
    """A sum of one term is a sign before it."""
    is_signed = expression.op == "sum" and len(expression.args) == 1
    return _LEVELS.get("minus" if is_signed else expression.op, len(_LOOSEST_FIRST))


def _within(expression: Expression, level: int) -> str:
    return f"({expression})" if _level(expression) < level else str(expression)


def is_name(text: str) -> bool:
    """Whether an expression can hold it without quotes."""
    is_reserved = text in ("and", "or", "not") or text.lower() in ("true", "false")
    return not is_reserved and bool(_NAME.fullmatch(text))


def _quoted(text: str) -> str:
    return text if is_name(text) else f"'{text}'" if '"' in text else f'"{text}"'


class Statement(Record):
    """`x += e` is held as `x = x + e`."""

    name: str
    value: Expression

    def __str__(self) -> str:
        op = self.value.op
        terms = self.value.args if op in ("sum", *PRODUCTS) else ()
        if len(terms) != 2 or (terms[0].op, terms[0].value) != ("var", self.name):
            return f"{self.name} = {self.value}"
        if op == "sum" and terms[1].op == "minus":
            return f"{self.name} -= {terms[1].args[0]}"
        return f"{self.name} {'+' if op == 'sum' else op}= {terms[1]}"


class Slot(Record):
    """Braces in a text. With `either`, it gives the first words if its value is true, or else the
    second. Without, it gives the value itself."""

    value: Expression
    either: tuple["Words", "Words"] | None = optional(None)
    printed: bool = optional(False)
    """Its words are a translation of a value that the story prints, and count as that value."""

    @cached_property
    def breaks(self) -> int:
        """The line breaks that are written in it, on whichever side has more."""
        counts = (
            sum(x.breaks if isinstance(x, Slot) else len(BREAK.findall(x)) for x in side)
            for side in self.either or ()
        )
        return max(counts, default=0)


Words = tuple[str | Slot, ...]

Leaves = Callable[[Expression], Datum]
"""Gives the value of any leaf but a constant."""

Meter = Callable[[Sequence[Datum]], None]
"""Is shown values before any work is done on them, and may refuse with an `ArithmeticError`."""


def evaluate(
    expression: Expression, leaves: Leaves, meter: Meter | None = None, lists: Lists = NO_LISTS
) -> Datum:
    """Every leaf is read, left to right, so a statement always rolls the same number of dice.

    Raises `ArithmeticError`, with the reason, if it has no value, and `TypeError` if an operator is
    given the wrong kind of value.
    """
    op = expression.op
    if op in OPERATORS:
        values = [evaluate(argument, leaves, meter, lists) for argument in expression.args]
        if meter:
            meter(values)
        value = operate(op, values, lists)
        if meter and op in ("list_all", "list_invert"):
            meter((operate("list_all", values, lists),))
        return value
    if op in ("value", "routine") and expression.value is not None:
        return expression.value
    if op in ("list", "void"):
        return expression.items
    if op == "named":
        return _named(evaluate(expression.args[0], leaves, meter, lists), dict(expression.names))
    if op == "safely":
        try:
            return evaluate(expression.args[0], leaves, meter, lists)
        except (ArithmeticError, TypeError):
            return ""
    if op == "roll" and expression.args:
        sides = evaluate(expression.args[0], leaves, meter, lists)
        if type(sides) is not int or sides < 1:
            raise ArithmeticError("it drew at random from a range that has no whole numbers")
        return leaves(Expression(op="roll", value=sides, die=expression.die))
    return as_datum(float(str(expression.value))) if op == "decimal" else leaves(expression)


def _named(value: Datum, names: Mapping[str, str]) -> Datum:
    if isinstance(value, Items):
        return ", ".join(names.get(item, item) for item in value.names)
    return names.get(value, value) if isinstance(value, str) else value


def constant(value: Value) -> Expression:
    return Expression(op="value", value=value)


def denied(test: Expression) -> Expression:
    return test.args[0] if test.op == "not" else Expression(op="not", args=(test,))


def conjuncts(test: Expression | None) -> Sequence[Expression]:
    return () if test is None else test.args if test.op == "and" else (test,)


def every(*tests: Expression | None) -> Expression | None:
    """None, here and in what it gives, is a condition that always holds."""
    parts = tuple(filter(None, tests))
    return Expression(op="and", args=parts) if parts[1:] else next(iter(parts), None)


def says_something(words: Words, texts: Container[object] = ()) -> Expression | None:
    """When the words come to more than spaces. `texts` are the variables that may be empty."""
    ways: list[Expression] = []
    for part in words:
        if isinstance(part, Slot) and part.either:
            for test, side in zip((part.value, denied(part.value)), part.either, strict=True):
                if (says := says_something(side, texts)) != constant(False):
                    ways.append(every(test, says) or test)
            if ways[-2:] == [part.value, denied(part.value)]:
                return None
        elif isinstance(part, Slot) and part.value.op == "var" and part.value.value in texts:
            ways.append(Expression(op="!=", args=(part.value, constant(""))))
        elif isinstance(part, Slot) or part.strip():
            return None
    return Expression(op="or", args=tuple(ways)) if ways[1:] else next(iter(ways), constant(False))


def is_blank(words: Words) -> bool:
    """Whether they are never more than spaces."""
    return says_something(words) == constant(False)


def fill(words: Words, leaves: Leaves, meter: Meter | None = None, lists: Lists = NO_LISTS) -> str:
    def told(slot: Slot) -> Datum:
        value = evaluate(slot.value, leaves, meter, lists)
        return fill(slot.either[not value], leaves, meter, lists) if slot.either else value

    parts = [part if isinstance(part, str) else told(part) for part in words]
    if meter:
        meter(parts)
    return "".join(map(spell, parts))


def joined(between: str, texts: Sequence[str], words: dict[str, Words]) -> str:
    """The texts as one. If any has a tree in `words`, the whole is given one there."""
    whole = between.join(texts)
    if any(text in words for text in texts):
        parts = [part for text in texts for part in (between, *words.get(text, [text]))]
        words[whole] = tuple(filter(None, parts[1:]))
    return whole


def slots(words: Words) -> Iterator[Slot]:
    for part in words:
        if isinstance(part, Slot):
            yield part
            for branch in part.either or ():
                yield from slots(branch)
