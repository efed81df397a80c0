"""`always_possible` and `never`: a story file's conditions, which may also name a script's things.

They keep the story file's grammar, so that a goal means the same whatever it names.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Final

import regex

from fablewire.polish.codes import Code, Line
from fablewire.polish.ink import Script
from fablewire.polish.reading.expressions import (
    LEVELS,
    Kind,
    Mistake,
    Reader,
    Typed,
    Vocabulary,
)
from fablewire.polish.reading.fields import Fields, as_text, listed
from fablewire.polish.reading.scripting.variables import words_given
from fablewire.polish.reading.state import Rules
from fablewire.polish.reading.syntax.expression_text import Chain, Grammar, Level, Token, Tree
from fablewire.polish.story import within_limit
from fablewire.shared.plot.expressions import CANON_TESTS, NAME, Expression, constant, denied
from fablewire.shared.plot.playbook import Claim
from fablewire.shared.plot.values.data import Datum, Items

KEYS: Final = ("always_possible", "never")

_MOST_GOALS: Final = 100
_PATH: Final = rf"{NAME}(?:\.{NAME})*+"
_HAS: Final = Level(infix=("has", "?", "hasnt", "!?"))
WITH_SCRIPT: Final = Grammar(*LEVELS[:4], _HAS, *LEVELS[4:], name=_PATH)


def names_in_tests(top: Fields, leads: Iterable[Fields]) -> set[str]:
    """Before the script is compiled, since it counts only the visits that something reads."""
    tests = (*map(top.values.get, KEYS), *(lead.values.get("if") for lead in leads))
    texts = (as_text(node) or "" for test in tests for node in listed(test))
    return {name for text in texts for name in regex.findall(_PATH, text)}


def read_goals(
    top: Fields, key: str, rules: Rules, known: Vocabulary, script: Script | None
) -> tuple[Claim, ...]:
    within_limit(top.count(key), _MOST_GOALS, f"conditions in `{key}`", top.line_of(key))
    return tuple(
        Claim(test=test, text=text, at=(at.file, int(at), at.column))
        for text, line, test in rules.each(top, key, partial(_goal, known, script))
        for at in [line if isinstance(line, Line) else Line(line)]
    )


def read_test(known: Vocabulary, script: Script | None, text: str) -> Expression:
    """A condition that no step of the program holds: a goal, or the `if` of a lead."""
    reader = _ScriptReader(known, text, script) if script else Reader(known, text)
    return reader.read("truth").tree


def _goal(known: Vocabulary, script: Script | None, text: str) -> Expression:
    test = read_test(known, script, text)
    if canon := next((part for part in test.parts() if part.op in CANON_TESTS), None):
        fix = "Set a variable where the story changes it, and test that."
        raise Mistake(Code.TYPE, f"free play can change `{canon}`, so it cannot be proved", fix)
    return test


class _ScriptReader(Reader):
    grammar = WITH_SCRIPT

    def __init__(self, known: Vocabulary, text: str, script: Script) -> None:
        super().__init__(known, text)
        self._script = script

    def read(self, wanted: Kind | None) -> Typed:
        """A script's numbers have no range, so its arithmetic is left to the proof."""
        return self._as(wanted, self._root, 0)

    def _as(self, wanted: Kind | None, node: Tree, depth: int) -> Typed:
        """As in ink, a script's number or list is true unless it is zero or empty."""
        if wanted == "truth" and isinstance(node, Token) and (own := self._own(node.text)):
            if own.type == "list":
                own = Typed(Expression(op="list_count", args=(own.tree,)), "number")
            if own.type == "number":
                return Typed(Expression(op="!=", args=(own.tree, constant(0))), "truth")
        return super()._as(wanted, node, depth)

    def _chain(self, chain: Chain, depth: int) -> Typed:
        if chain.signs[0] not in _HAS.infix:
            return super()._chain(chain, depth)
        if chain.signs[1:]:
            raise self._unreadable()
        test = Expression(
            op="has", args=tuple(self._as("list", x, depth).tree for x in chain.operands)
        )
        return Typed(test if chain.signs[0] in ("has", "?") else denied(test), "truth")

    def _ordered(self, node: Tree) -> Kind:
        return "list" if self._kind(node) == "list" else "number"

    def _is_text(self, node: Tree) -> bool:
        return self._kind(node) == "text" or super()._is_text(node)

    def _kind(self, node: Tree) -> Kind | None:
        own = isinstance(node, Token) and node.kind == "name" and self._own(node.text)
        return own.type if own else None

    def _name(self, name: str, words: frozenset[str]) -> Typed:
        if name in words:
            return Typed(constant(name), frozenset([name]))
        if (own := self._own(name)) is None:
            return super()._name(name, words)
        if name in self._known.steps.ids:
            message = f'"{name}" is both an option or a path, and a name in the script'
            raise Mistake(Code.DUPLICATE_ID, message, f'Rename one, or write `took("{name}")`.')
        return own

    def _names(self) -> Iterator[str]:
        script = self._script
        yield from (*super()._names(), *script.variables, *script.constants, *script.knots)
        yield from (item for items in script.program.lists.values() for item in items)

    def _own(self, name: str) -> Typed | None:
        """What the script means by a name that is not in `state`."""
        script, program = self._script, self._script.program
        if name in self._known.state:
            return None
        if value := script.constants.get(name):
            kind = "number" if value.op == "decimal" else _kind_of(value.value, value.items)
            return Typed(value, frozenset([str(value.value)]) if kind == "text" else kind)
        if name in script.variables:
            kind = _kind_of(program.variables[name])
            words = frozenset(words_given(script, name)) if kind == "text" else None
            return Typed(Expression(op="var", value=name), words or kind)
        if name in script.counts:
            return Typed(Expression(op="count", value=script.counts[name]), "number")
        among, _, item = name.rpartition(".")
        lists = [key for key, own in program.lists.items() if item in own and among in ("", key)]
        if lists[1:]:
            message = f'"{name}" is an item of more than one list'
            raise Mistake(Code.UNKNOWN_ID, message, f"Say which: `{lists[0]}.{item}`.")
        items = Items(items=tuple(f"{key}.{item}" for key in lists))
        return Typed(Expression(op="list", items=items), "list") if items else None


def _kind_of(value: Datum, items: Items | None = None) -> Kind:
    if items is not None or isinstance(value, Items):
        return "list"
    return "truth" if isinstance(value, bool) else "text" if isinstance(value, str) else "number"
