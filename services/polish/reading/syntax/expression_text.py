"""An expression, from text to a tree: a tokenizer, and precedence climbing.

A `Grammar` is a table of operators. What the operators and names mean is for its caller to say.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple, cast

import regex

from fablewire.shared.plot.expressions import NAME

SPACE: Final = r"[\s\p{Bidi_Control}]"
"""Editors put unseen marks of direction beside a name that runs from right to left."""

_DEEPEST: Final = 250
"""It keeps the parser within Python's stack. Brackets count, though they add nothing to a tree."""
_DIGITS: Final = "[0-9](?:_?[0-9])*+"
_POWER: Final = f"[eE][-+]?{_DIGITS}"
_OPERANDS: Final = {
    "decimal": rf"(?:{_DIGITS}\.(?:{_DIGITS})?|\.{_DIGITS})(?:{_POWER})?|{_DIGITS}{_POWER}",
    "whole": f"0[xX](?:_?[0-9a-fA-F])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|{_DIGITS}",
    "quoted": "[rRuU]?(?P<quote>\"{3}|'{3}|[\"'])(?P<inside>.*?)(?P=quote)",
    "name": NAME,
}

Kind = Literal["decimal", "whole", "quoted", "name", "sign", "stray", "end"]


class Token(NamedTuple):
    kind: Kind
    text: str
    """Without its quotes."""
    at: int

    @property
    def number(self) -> int:
        """Of a whole number."""
        return int(self.text, 0 if self.text[1:2].isalpha() else 10)


class Prefixed(NamedTuple):
    sign: str
    operand: "Tree"


class Chain(NamedTuple):
    """Operands, with a sign between each two. The signs are all of one level."""

    operands: tuple["Tree", ...]
    signs: tuple[str, ...]


class Call(NamedTuple):
    function: str
    arguments: tuple["Tree", ...]


Tree = Token | Prefixed | Chain | Call


class Unreadable(ValueError):
    def __init__(self, token: Token) -> None:
        super().__init__(f"unexpected {token.text or token.kind}")
        self.token = token


class TooDeep(ValueError):
    pass


@dataclass(frozen=True)
class Level:
    """Operators that bind equally tightly. One that is spelt as a name is reserved."""

    infix: tuple[str, ...] = ()
    prefix: tuple[str, ...] = ()


class Grammar:
    def __init__(self, *loosest_first: Level, name: str = NAME) -> None:
        self.infix = {sign: n for n, level in enumerate(loosest_first) for sign in level.infix}
        self.prefix = {sign: n for n, level in enumerate(loosest_first) for sign in level.prefix}
        self._signs = {*self.infix, *self.prefix, "(", ")", ","}
        kinds = _OPERANDS | {"name": name, "sign": r"\L<signs>", "stray": f"(?!{SPACE})."}
        pattern = "|".join(f"(?P<{kind}>{spelt})" for kind, spelt in kinds.items())
        self._token = regex.compile(pattern, regex.DOTALL, signs=self._signs)

    def parse(self, text: str) -> Tree:
        """Raises `Unreadable` or `TooDeep`."""
        return _Parser(self, self.tokens(text)).whole()

    def tokens(self, text: str) -> Iterator[Token]:
        for found in self._token.finditer(text):
            if found["quoted"]:
                yield Token("quoted", found["inside"], found.start())
            else:
                kind = "sign" if found[0] in self._signs else cast(Kind, found.lastgroup)
                yield Token(kind, found[0], found.start())
        yield Token("end", "", len(text))


class _Parser:
    def __init__(self, grammar: Grammar, tokens: Iterator[Token]) -> None:
        self._grammar, self._tokens = grammar, tokens
        self._next = next(tokens)

    def whole(self) -> Tree:
        tree = self._expression(0, 0)
        if self._next.kind != "end":
            raise Unreadable(self._next)
        return tree

    def _expression(self, loosest: int, depth: int) -> Tree:
        """As far as the first operator whose level is below `loosest`."""
        if depth > _DEEPEST:
            raise TooDeep
        tree, infix = self._operand(loosest, depth + 1), self._grammar.infix
        while (level := infix.get(self._sign, -1)) >= loosest:
            operands, signs = [tree], []
            while infix.get(self._sign) == level:
                signs.append(self._take().text)
                operands.append(self._expression(level + 1, depth + 1))
            tree = Chain(tuple(operands), tuple(signs))
        return tree

    def _operand(self, loosest: int, depth: int) -> Tree:
        if (level := self._grammar.prefix.get(self._sign, -1)) >= loosest:
            return Prefixed(self._take().text, self._expression(level, depth))
        if self._skip("("):
            tree = self._expression(0, depth)
            self._close()
        else:
            tree = self._leaf()
        if not (isinstance(tree, Token) and tree.kind == "name" and self._skip("(")):
            return tree
        arguments = []
        while self._sign != ")":
            arguments.append(self._expression(0, depth))
            if not self._skip(","):
                break
        self._close()
        return Call(tree.text, tuple(arguments))

    def _leaf(self) -> Token:
        """Quoted texts side by side are one."""
        if self._next.kind not in _OPERANDS:
            raise Unreadable(self._next)
        leaf = self._take()
        while leaf.kind == self._next.kind == "quoted":
            leaf = leaf._replace(text=leaf.text + self._take().text)
        return leaf

    @property
    def _sign(self) -> str:
        return self._next.text if self._next.kind == "sign" else ""

    def _take(self) -> Token:
        taken, self._next = self._next, next(self._tokens)
        return taken

    def _skip(self, sign: str) -> bool:
        return self._sign == sign and bool(self._take())

    def _close(self) -> None:
        if not self._skip(")"):
            raise Unreadable(self._next)
