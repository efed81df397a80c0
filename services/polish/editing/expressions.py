"""The names in a story file's conditions, statements and braces."""

from collections.abc import Sequence
from typing import Final

from fablewire.polish.editing.index import CANON, PLACES, STEPS, Symbol, Wanted
from fablewire.polish.editing.trees import Tree
from fablewire.polish.reading.driving.goals import WITH_SCRIPT
from fablewire.polish.reading.expressions import LONGEST, PLAIN_SIGNS, Reader
from fablewire.polish.reading.syntax.expression_text import Token
from fablewire.polish.reading.syntax.tree import Word

_CALLS: Final = {"took": STEPS, **CANON}
_BUILT_IN: Final = {
    "took": "Whether an option, a path or a card has been taken.",
    "roll": "A die with so many sides, in a statement.",
    **dict.fromkeys(CANON, "A test of canon."),
    **dict.fromkeys(("and", "or", "not", "true", "false"), ""),
}
_OF_A_SCRIPT: Final = ("constant", "list", *PLACES, "label", "item")
_NOTHING: Final = Token("end", "", 0)


def add_expression(
    tree: Tree, word: Word, start: int, end: int, *, sees_script: bool = False
) -> None:
    text = word.text[start:end].translate(PLAIN_SIGNS)
    grammar = WITH_SCRIPT if sees_script and tree.index.scripts else Reader.grammar
    # A quotation that is not yet closed leaves a stray mark before its name.
    own = (x for x in grammar.tokens(text[: 100 * LONGEST]) if x.text != '"' or x.kind != "stray")
    tokens = [_NOTHING, _NOTHING, *own, _NOTHING]
    kinds = ("variable", *(_OF_A_SCRIPT if sees_script else ()), *STEPS)
    for n, token in enumerate(tokens):
        if token.kind not in ("name", "quoted") or tokens[n + 1].text == "(":
            continue
        first = start + text.index(token.text, token.at + (token.kind == "quoted"))
        span = first, first + len(token.text)
        subject = _compared(tree, tokens[n - 2 : n + 3])
        words = subject.words if subject else ()
        if tokens[n - 1].text == "(" and (asked := _CALLS.get(tokens[n - 2].text.lower())):
            tree.name(word, *span, Wanted(asked))
        elif token.text.casefold() in map(str.casefold, words):
            tree.name(word, *span, Wanted(("word",)))
        elif not (token.kind == "quoted" and subject):
            offered = dict.fromkeys(words, "") or _BUILT_IN
            tree.name(word, *span, Wanted(kinds, offered))


def _compared(tree: Tree, round_it: Sequence[Token]) -> Symbol | None:
    """The variable that the middle token is compared with, or given to."""
    left, before, _, after, right = round_it
    if before.text in ("==", "!=", "="):
        return tree.index.find(left.text, ("variable",))
    return tree.index.find(right.text, ("variable",)) if after.text in ("==", "!=") else None
