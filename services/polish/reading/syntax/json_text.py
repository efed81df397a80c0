"""JSON, within limits."""

import json
import re

from fablewire.polish.codes import Code, Fatal, Report
from fablewire.polish.decoding import UNSAFE, unsafe
from fablewire.polish.reading.syntax.tree import (
    DEEPEST,
    MOST_VALUES,
    Node,
    Series,
    Table,
    TreeBuilder,
    Word,
    too_deep,
    too_many,
)

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?'
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}}\n]|[^\s,:\[\]{{}}"]+')
_SUSPECT_ESCAPE = re.compile(r"\\(?:[bf]|u(?:00[0189]|007f|d[89a-f]|fff))", re.IGNORECASE)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b"[]{},"))


def load_json(text: str) -> tuple[object, bool]:
    """The document, with numbers as text, and whether any object in it repeats a key."""
    _check_size(text)
    has_twins = False

    def as_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
        nonlocal has_twins
        entries = dict(pairs)
        has_twins |= len(entries) < len(pairs)
        return entries

    try:
        document = json.loads(text, object_pairs_hook=as_object, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON at column {error.colno}: {error.msg.lower()}."
        fix = "Look for a missing comma, quote or bracket just before it."
        raise Fatal(Code.SYNTAX, error.lineno, message, fix) from None
    if _SUSPECT_ESCAPE.search(text):
        for string in re.finditer(_STRING, text):
            if "\\" in string.group() and (found := UNSAFE.search(json.loads(string.group()))):
                raise unsafe(found.group(), text.count("\n", 0, string.start()) + 1)
    return document, has_twins


def json_tree(text: str, report: Report) -> Node | None:
    """The tree of text that `load_json` has accepted."""
    builder, line, last_break = TreeBuilder(report), 1, -1
    for match in _TOKEN.finditer(text):
        token, column = match.group(), match.start() - last_break
        if token == "\n":
            line, last_break = line + 1, match.start()
        elif token in "[{":
            builder.begin((Series if token == "[" else Table)(line, column=column))
        elif token in "]}":
            builder.end()
        elif token[0] == '"':
            builder.word(Word(line, json.loads(token), column=column, typed=token))
        else:
            builder.word(Word(line, token, bare=True, column=column, typed=token))
    return builder.root


def _check_size(text: str) -> None:
    """Measures the document before anything is built from it."""
    structure = re.sub(_STRING, "", text).encode().translate(None, _NOT_STRUCTURE)
    if len(structure) - structure.count(b"]") - structure.count(b"}") > 2 * MOST_VALUES:
        raise too_many(1)
    depth = 0
    for mark in structure.replace(b",", b""):
        depth += 1 if mark in b"[{" else -1
        if depth > DEEPEST:
            raise too_deep(1)
