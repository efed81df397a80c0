"""Slips that YAML lets pass: a key that means nothing, and prose that a `#` or a comma cuts."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fablewire.polish.codes import Code, Report
from fablewire.polish.reading.format.keys import ALSO_CALLED, STORY, THINGS
from fablewire.polish.reading.syntax.tree import Node, Series, Table, Word


def unknown_key_fix(key: str, keys: Sequence[str], report: Report) -> str:
    meant = next((own for own in keys if key in ALSO_CALLED.get(own, ())), None)
    if guess := f'Did you mean "{meant}"?' if meant else report.guess(key, keys):
        return guess
    if key == "options" and "go" in keys:
        return "An option has none of its own. Put them in a hub, and lead there with `go`."
    owners = [thing.name for thing in (STORY, *THINGS) if key in thing.keys]
    if 0 < len(owners) <= 3:
        advice = f"It belongs to the {' or '.join(owners)}, so check its indent."
    else:
        advice = f'If it is a note of your own, write "x-{key}".'
    return f"{advice} The keys here are: {', '.join(keys)}."


def check_uncut(value: Node, report: Report, *, may_be_id: bool = False) -> None:
    for word in _words(value):
        if not (comment := word.comment):
            continue
        if not word.text:
            # A comment may stand after a key, where `text: #1 fan` is no comment.
            is_prose = bool(comment.text[1:2].strip("# "))
        else:
            is_prose = " " in word.text or not (may_be_id or word.text in ("true", "false"))
        if is_prose:
            message = f'"{comment.text}" would be read as a comment, and left out.'
            report.add(Code.CUT_SHORT, comment.line, message)


def check_unsplit(items: Sequence[Node], report: Report) -> None:
    """Only in brackets do two items share a line. One sentence does not start as another ends."""
    for one, other in pairwise(items):
        if not (isinstance(one, Word) and isinstance(other, Word) and one.bare and other.bare):
            continue
        opens_sentence = one.text.lstrip("“‘«„")[:1].isupper()
        if one.line == other.line and opens_sentence and other.text[:1].islower():
            message = f'a comma makes "{one.text}" and "{other.text}" two items.'
            report.add(Code.CUT_IN_TWO, one.line, message)


def _words(node: Node) -> Iterator[Word]:
    match node:
        case Word():
            yield node
        case Series():
            for item in node.items:
                yield from _words(item)
        case Table():
            for value in node.entries.values():
                yield from _words(value)
