"""Conditions and statements, from what the author typed to a checked tree.

Here are the story file's operators, what its names stand for, and the checks of type.
"""

import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Final, Literal, NamedTuple, cast

import regex

from fablewire.polish.codes import Code
from fablewire.polish.reading.fields import Directory
from fablewire.polish.reading.syntax.expression_text import (
    SPACE,
    Call,
    Chain,
    Grammar,
    Level,
    Prefixed,
    Token,
    TooDeep,
    Tree,
    Unreadable,
)
from fablewire.shared.language.plurals import in_category
from fablewire.shared.plot.expressions import (
    IN_NAME,
    LARGEST,
    LONGEST_TEXT,
    PRODUCTS,
    CanonTest,
    Expression,
    Operator,
    Statement,
    Variable,
    constant,
    is_name,
)
from fablewire.shared.plot.values.bounds import bounds
from fablewire.shared.plot.values.data import LARGEST_EXACT
from fablewire.shared.plot.values.operators import COMPARISONS
from fablewire.shared.text.patterns import deferred

LONGEST: Final = 2_000
DEEPEST: Final = 20
MOST_SIDES: Final = 1_000
PLAIN_SIGNS: Final = str.maketrans("“”‘’−", "\"\"''-")

LEVELS: Final = (
    Level(infix=("or",)),
    Level(infix=("and",)),
    Level(prefix=("not",)),
    Level(infix=tuple(COMPARISONS)),
    Level(infix=("+", "-")),
    Level(infix=PRODUCTS),
    Level(prefix=("+", "-")),
)
_SLIPS: Final = (
    (r"=[<>]", "Write `>=` or `<=`."),
    (r"===|(?<![=!<>])=(?!=)", "To compare two values, write `==`."),
    (r"&", "Write `and`."),
    (r"\|", "Write `or`."),
    (r"!(?!=)", "Write `not`."),
    (r"\+\+|--", "Write `+= 1` or `-= 1`."),
    (r"//|÷", "Write `/`, which drops the fraction."),
    (r"\*\*|\^|×", "To multiply, write `*`. There are no powers."),
)
_ALLOWED: Final = (
    "Use names, whole numbers, `and`, `or`, `not`, comparisons, `+ - * / %` and brackets."
)
_DONE: Final = {"+": "added", "-": "added", "*": "multiplied", "/": "divided", "%": "divided"}
_SETS: Final = rf"{SPACE}*+((?:\w|\p{{N}}|{IN_NAME})++){SPACE}*+([-+*/%]?)=(?!=)"
_CATEGORY: Final = r"(plural|ordinal)\((.*)\) == (\w+)"
_STATEMENT: Final = deferred(f"{_SETS}(.*)")
_BETWEEN_STATEMENTS: Final = deferred(f"[,;\n](?={_SETS})")

Kind = Literal["number", "truth", "text", "list"] | frozenset[str]
"""A set is of the words that a value may be."""


class Mistake(ValueError):
    def __init__(self, code: Code, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.code, self.fix = code, fix or code.fix
        self.at: tuple[int, int] | None = None
        """The part of a text that is at fault, if it is not the whole."""


class Typed(NamedTuple):
    tree: Expression
    type: Kind


@dataclass(frozen=True)
class Vocabulary:
    """All that an expression may name."""

    state: Mapping[str, Variable]
    variables: Directory
    words: Directory
    steps: Directory
    """Options, paths and cards."""
    unrivalled: Collection[str]
    entities: Mapping[str, Directory]
    """By the test of canon that may ask about them."""
    guess: Callable[[str, Collection[str]], str]
    cards: Collection[str] = ()
    """One that is called as a variable is can be named only with `took`."""
    language: str = ""
    """That of a translation, which may ask for a number's plural category."""

    def condition(self, text: str) -> Expression:
        if self.language and (asked := regex.fullmatch(_CATEGORY, text)):
            number = Reader(self, asked[2]).read("number").tree
            return in_category(asked[1], number, self.language, asked[3])
        return Reader(self, text).read("truth").tree

    def value(self, text: str) -> Expression:
        return Reader(self, text).read(None).tree

    def statement(self, text: str) -> Statement:
        parts = _STATEMENT().fullmatch(_one_line(text))
        if parts is None:
            fix = "Write it as `x = 1`, `x += 1` or `x -= 1`."
            raise Mistake(Code.EXPRESSION, "it does not set a variable", fix)
        typed, sign, source = parts[1], parts[2], " ".join(text.split())[parts.start(3) :]
        if (name := self.variables.find(typed)) is None:
            fix = self.guess(typed, self.variables.ids) or "Declare it under `state`."
            raise Mistake(Code.UNKNOWN_ID, f'there is no variable "{typed}"', fix)
        variable = self.state[name]
        if sign and not variable.is_number:
            fix = f"Write `{name} = ...`."
            message = f'"{name}" is {variable.holds}, so it cannot be {_DONE[sign]}'
            raise Mistake(Code.TYPE, message + " to" * (sign not in PRODUCTS), fix)
        reader = Reader(self, source, in_statement=True)
        if not sign:
            return Statement(name=name, value=reader.read(_type_of(variable)).tree)
        return Statement(name=name, value=reader.applied(sign, Expression(op="var", value=name)))


def split_statements(text: str) -> list[str]:
    """A comma, a semicolon or a new line parts two, where a statement follows it."""
    return _BETWEEN_STATEMENTS().split(text)[:: _BETWEEN_STATEMENTS().groups + 1]


def _one_line(text: str) -> str:
    if len(text) > LONGEST:
        fix = "Keep part of it in a variable."
        raise Mistake(Code.LIMIT, f"it is over the limit of {LONGEST:,} characters", fix)
    return " ".join(text.translate(PLAIN_SIGNS).split())


def _type_of(variable: Variable) -> Kind:
    if variable.text:
        return "text"
    return "number" if variable.is_number else frozenset(variable.of) or "truth"


def _described(kind: Kind) -> str:
    if isinstance(kind, frozenset):
        return f"one of {', '.join(sorted(kind))}" if len(kind) > 1 else f"the word {min(kind)}"
    return "true or false" if kind == "truth" else f"a {kind}"


def _too_deep() -> Mistake:
    fix = "Keep part of it in a variable."
    return Mistake(Code.LIMIT, f"it is nested more than {DEEPEST} deep", fix)


def _check_arithmetic(expression: Expression, state: Mapping[str, Variable]) -> None:
    """Innermost first. A sum is added from the left, so each subtotal must be exact too."""
    for argument in expression.args:
        _check_arithmetic(argument, state)
    if expression.op in ("/", "%") and bounds(expression.args[1], state) == (0, 0):
        raise Mistake(Code.TYPE, f"`{expression}` divides by zero", "Divide by something else.")
    if expression.op in ("sum", "*"):
        terms = expression.args if expression.op == "sum" else (expression,)
        lows, highs = zip(*(bounds(term, state) for term in terms), strict=True)
        if max(map(abs, (*accumulate(lows), *accumulate(highs)))) > LARGEST_EXACT:
            message = f"`{expression}` could pass the limit of {LARGEST_EXACT:,}"
            fix = "Give its variables a narrower `min` and `max`, or divide before you multiply."
            raise Mistake(Code.LIMIT, message, fix)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower()


class Reader:
    """Of one expression. A subclass may know more names and operators."""

    grammar = Grammar(*LEVELS)

    def __init__(self, known: Vocabulary, text: str, *, in_statement: bool = False) -> None:
        self._known, self._in_statement = known, in_statement
        self._text, self._as_typed = _one_line(text), " ".join(text.split())
        try:
            self._root = self.grammar.parse(self._text)
        except TooDeep:
            raise _too_deep() from None
        except Unreadable as error:
            if regex.match(r"(?:is|in|not in)\b", self._text, pos=error.token.at):
                message = "`is` and `in` compare nothing here"
                raise Mistake(Code.EXPRESSION, message, "Write `==`.") from None
            raise self._unreadable() from None

    def read(self, wanted: Kind | None) -> Typed:
        found = self._as(wanted, self._root, 0)
        _check_arithmetic(found.tree, self._known.state)
        return found

    def applied(self, sign: str, variable: Expression) -> Expression:
        """The variable's new value, if the text is what follows `+=` or the like."""
        op = cast(Operator, sign if sign in PRODUCTS else "sum")
        value = Expression(op=op, args=(variable, self._term(sign, self._root, 0)))
        _check_arithmetic(value, self._known.state)
        return value

    def _unreadable(self) -> Mistake:
        slips = (fix for slip, fix in _SLIPS if regex.search(slip, self._text))
        fix = self._awkward_id() or next(slips, _ALLOWED)
        return Mistake(Code.EXPRESSION, "it cannot be read" if self._text else "it is empty", fix)

    def _awkward_id(self) -> str:
        """`ask-mara` reads as a subtraction, and `not` as an operator."""
        for typed in regex.findall(r"(?<![\w\"'-])[\w-]+", self._text):
            if (key := self._known.steps.find(typed)) and not is_name(key):
                return f'Write `took("{key}")`.'
        return ""

    def _as(self, wanted: Kind | None, node: Tree, depth: int) -> Typed:
        words = wanted if isinstance(wanted, frozenset) else frozenset()
        found = (
            self._text_in(node, depth) if wanted == "text" else self._read(node, depth + 1, words)
        )
        are_words = isinstance(wanted, frozenset) and isinstance(found.type, frozenset)
        if wanted in (None, found.type) or (are_words and set(found.type) <= set(wanted or ())):
            return found
        fix = f"Write {_described(wanted or 'truth')} here."
        if wanted == "truth":
            example = "> 0" if found.type == "number" else f"== {min(found.type)}"
            example = '!= ""' if found.type == "text" else example
            fix = f"Compare it, as in `{found.tree} {example}`."
        message = f"`{found.tree}` is {_described(found.type)}, not {_described(wanted or 'truth')}"
        raise Mistake(Code.TYPE, message, fix)

    def _text_in(self, node: Tree, depth: int) -> Typed:
        """Where a text is expected, a word is one too, and quotes hold any."""
        if isinstance(node, Token) and node.kind == "quoted":
            if len(node.text) > LONGEST_TEXT:
                message = f"a text has at most {LONGEST_TEXT} characters"
                raise Mistake(Code.LIMIT, message, "Shorten it.")
            start = self._text.index(node.text, node.at + 1)
            return Typed(constant(self._as_typed[start : start + len(node.text)]), "text")
        try:
            found = self._read(node, depth + 1)
        except Mistake as mistake:
            if isinstance(node, Token) and mistake.code is Code.UNKNOWN_ID:
                mistake.fix = f'Put a text in quotes: `"{node.text}"`.'
            raise
        return Typed(found.tree, "text") if isinstance(found.type, frozenset) else found

    def _read(self, node: Tree, depth: int, words: frozenset[str] = frozenset()) -> Typed:
        """`words` are those expected here. They win over anything else of the same name."""
        if depth > DEEPEST:
            raise _too_deep()
        match node:
            case Token("name", "True" | "False" as truth):
                return Typed(constant(truth == "True"), "truth")
            case Token("name" | "quoted", name):
                return self._name(name, words)
            case Token("whole") if node.number <= LARGEST:
                return Typed(constant(node.number), "number")
            case Token():
                fix = f"Use a whole number, up to {LARGEST}."
                raise Mistake(Code.TYPE, "it has a fraction, or too large a number", fix)
            case Prefixed("not", operand):
                denied = self._as("truth", operand, depth).tree
                return Typed(Expression(op="not", args=(denied,)), "truth")
            case Prefixed(sign, operand):
                signed = self._term(sign, operand, depth)
                return Typed(Expression(op="sum", args=(signed,)), "number")
            case Chain():
                return self._chain(node, depth)
            case Call(function, (argument,)):
                return self._call(_folded(function), argument)
        raise self._unreadable()

    def _chain(self, chain: Chain, depth: int) -> Typed:
        sign = chain.signs[0]
        if sign in ("and", "or"):
            parts = tuple(self._as("truth", each, depth).tree for each in chain.operands)
            return Typed(Expression(op=cast(Operator, sign), args=parts), "truth")
        if sign in COMPARISONS:
            return Typed(self._comparisons(chain, depth), "truth")
        return Typed((self._product if sign in PRODUCTS else self._sum)(chain, depth), "number")

    def _product(self, chain: Chain, depth: int) -> Expression:
        """`a * b / c` is `(a * b) / c`, so each operator nests those before it one deeper."""
        deepest = depth + len(chain.signs) - 1
        tree = self._term(chain.signs[0], chain.operands[0], deepest)
        for n, (sign, operand) in enumerate(zip(chain.signs, chain.operands[1:], strict=True)):
            args = tree, self._term(sign, operand, deepest - n)
            tree = Expression(op=cast(Operator, sign), args=args)
        return tree

    def _sum(self, chain: Chain, depth: int) -> Expression:
        """`(a + b) + c` is one sum."""
        node: Tree = chain
        rest: list[tuple[str, Tree]] = []
        while isinstance(node, Chain) and node.signs[0] in ("+", "-"):
            rest[:0] = zip(node.signs, node.operands[1:], strict=True)
            node = node.operands[0]
        terms = (self._term(sign, each, depth) for sign, each in [("+", node), *rest])
        return Expression(op="sum", args=tuple(terms))

    def _term(self, sign: str, node: Tree, depth: int) -> Expression:
        """In arithmetic, true counts as 1."""
        term = self._read(node, depth + 1)
        if term.type not in ("number", "truth"):
            message = f"`{term.tree}` is {_described(term.type)}, so it cannot be {_DONE[sign]}"
            raise Mistake(Code.TYPE, message, "Compare it with `==`.")
        return Expression(op="minus", args=(term.tree,)) if sign == "-" else term.tree

    def _comparisons(self, chain: Chain, depth: int) -> Expression:
        """`a < b < c` is `a < b and b < c`, which reads `b` twice."""
        pairs = zip(chain.operands, chain.signs, chain.operands[1:], strict=False)
        tests = tuple(self._compare(a, cast(Operator, op), b, depth) for a, op, b in pairs)
        if any(part.op == "roll" for test in tests[1:] for part in test.args[0].parts()):
            fix = "Roll into a variable, and compare that."
            raise Mistake(Code.TYPE, "a die cannot stand between two comparisons", fix)
        return Expression(op="and", args=tests) if tests[1:] else tests[0]

    def _compare(self, one: Tree, op: Operator, other: Tree, depth: int) -> Expression:
        if op not in ("==", "!="):
            kind = self._ordered(one)
            return Expression(
                op=op, args=tuple(self._as(kind, x, depth).tree for x in (one, other))
            )
        if any(map(self._is_text, (one, other))):
            return Expression(
                op=op, args=tuple(self._as("text", x, depth).tree for x in (one, other))
            )
        left = self._read(one, depth + 1)
        words = left.type if isinstance(left.type, frozenset) else frozenset()
        right = self._read(other, depth + 1, words)
        if left.type != right.type and words.isdisjoint(right.type if words else ()):
            message = f"`{left.tree}` is {_described(left.type)}, so it can never be `{right.tree}`"
            raise Mistake(Code.TYPE, message, f"Compare it with {_described(left.type)}.")
        return Expression(op=op, args=(left.tree, right.tree))

    def _ordered(self, node: Tree) -> Kind:
        """What `<` and its kin compare, if this is their left side."""
        return "number"

    def _is_text(self, node: Tree) -> bool:
        name = isinstance(node, Token) and node.kind == "name" and node.text
        return bool(
            name and (key := self._known.variables.find(name)) and self._known.state[key].text
        )

    def _names(self) -> Iterator[str]:
        """What a name that means nothing may have been meant for."""
        yield from (*self._known.variables.ids, *self._known.steps.ids)

    def _name(self, name: str, words: frozenset[str]) -> Typed:
        known = self._known
        word, variable, step = (x.find(name) for x in (known.words, known.variables, known.steps))
        if word and (word in words or not (variable or step)):
            return Typed(constant(word), frozenset([word]))
        if _folded(name) in ("true", "false"):
            return Typed(constant(_folded(name) == "true"), "truth")
        if variable and step in known.cards:
            step = None
        if variable and step and (variable == name) == (step == name):
            message = f'"{name}" is both a variable and an option or a path'
            raise Mistake(Code.DUPLICATE_ID, message)
        if variable and step != name:
            return Typed(Expression(op="var", value=variable), _type_of(known.state[variable]))
        return self._step(name, words)

    def _step(self, name: str, likely: Collection[str]) -> Typed:
        key = self._known.steps.find(name)
        if key is None:
            fix = self._awkward_id() or self._known.guess(name, likely or set(self._names()))
            if self._known.entities["carrying"].find(name):
                fix = f"For the object, write `carrying({name})`."
            message = f'there is no variable, word, option or path "{name}"'
            raise Mistake(Code.UNKNOWN_ID, message, fix or "Declare it under `state`.")
        if key in self._known.unrivalled:
            fix = "Give it a rival, or set a variable on its beat."
            raise Mistake(Code.TYPE, f'path "{key}" has no rival, so it is never chosen', fix)
        return Typed(Expression(op="took", value=key), "truth")

    def _call(self, function: str, argument: Tree) -> Typed:
        given: int | str | None = None
        if isinstance(argument, Token) and argument.kind != "decimal":
            given = argument.number if argument.kind == "whole" else argument.text
        if function == "roll":
            if not self._in_statement:
                fix = "Roll into a variable with `do`, and test that."
                raise Mistake(Code.TYPE, "a die can be rolled only in a statement", fix)
            if type(given) is not int or not 1 <= given <= MOST_SIDES:
                message = f"a die has from 1 to {MOST_SIDES} sides"
                raise Mistake(Code.TYPE, message, "Write it as `roll(6)`.")
            return Typed(Expression(op="roll", value=given), "number")
        functions = ["took", *self._known.entities]
        if function not in functions:
            fix = self._known.guess(function, functions) or f"Use roll, {', '.join(functions)}."
            raise Mistake(Code.UNKNOWN_ID, f'there is no function "{function}"', fix)
        if not isinstance(given, str):
            fix = f'Put it in quotes, as in `{function}("an-id")`.'
            raise Mistake(Code.EXPRESSION, f"`{function}` takes one id", fix)
        if function == "took":
            return self._step(given, self._known.steps.ids)
        if self._in_statement:
            fix = "Test it in the `if` of an option or a beat."
            raise Mistake(Code.TYPE, "canon can be tested only in a condition", fix)
        among = self._known.entities[function]
        if (key := among.find(given)) is None:
            message = f'there is no {among.kind} "{given}"'
            raise Mistake(Code.UNKNOWN_ID, message, self._known.guess(given, among.ids))
        return Typed(Expression(op=cast(CanonTest, function), value=key), "truth")
