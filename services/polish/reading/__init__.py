"""From a story's files to a story. Unless it is named .ink, its content tells its format.

Each format's reader is imported when a file needs it, so that commands start sooner.
"""

import re

from fablewire.polish.codes import Code, Fatal, Report
from fablewire.polish.decoding import decode
from fablewire.polish.reading.graph import is_graph, read_graph
from fablewire.polish.reading.syntax.json_text import json_tree, load_json
from fablewire.polish.reading.syntax.tree import Node, Table, plain
from fablewire.polish.story import Story, within_limit
from fablewire.shared.api.sources import MOST_FILES, Sources, is_ink
from fablewire.shared.api.stories import STORY_BYTES

_SQLITE_MAGIC = b"SQLite format 3\0"
_COMMENT_LINE = re.compile(r"^[ \t]*+//.*", re.MULTILINE)
_OUR_KEYS = re.compile(
    r"""(?:^ *+|[{,] *+)["']?(?:beats|nodes|title|opening|script|include)["']? *:""",
    re.MULTILINE | re.IGNORECASE,
)
_INK = re.compile(
    r"^[ \t]*+(?:==++ *\w|VAR \w++ *=|INCLUDE |[*+][ \t*+]*+[\[{(])|-> *\w++[ \t]*$", re.MULTILINE
)
_OTHER_LANGUAGES = {
    r"^:: ?\w": (
        "Twee, which Fablewire can export but does not read",
        "Start from `fablewire new`.",
    ),
    r'"inkVersion"': ("compiled ink", "Give the .ink file that it was compiled from."),
}


def read_story(sources: Sources, report: Report) -> Story:
    """Reports the faults that it can read past, and raises `Fatal` at one that it cannot."""
    source = sources.story or b""
    within_limit(len(sources.files), MOST_FILES, "files beside the main one", 1)
    if sources.files and sum(map(len, (source, *sources.files.values()))) > STORY_BYTES:
        raise Fatal(Code.LIMIT, 1, f"its files are over the limit of {STORY_BYTES >> 20} MiB.")
    if len(source) > STORY_BYTES:
        raise Fatal(Code.LIMIT, 1, f"the file is over the limit of {STORY_BYTES >> 20} MiB.")
    if is_ink(sources.name):
        return _ink(sources, report)
    if source.startswith(_SQLITE_MAGIC):
        from fablewire.polish.reading.graph_db import load_graph_db

        return read_graph(load_graph_db(source), report)
    text = decode(source)
    return _ink(sources, report) if reads_as_ink(text) else _from_text(text, report, sources)


def reads_as_ink(text: str) -> bool:
    """Of a file whose name does not say. Refuses the other languages that it knows."""
    if _OUR_KEYS.search(text):
        return False
    for sign, (language, fix) in _OTHER_LANGUAGES.items():
        if found := re.search(sign, text, re.MULTILINE):
            line = text.count("\n", 0, found.start()) + 1
            raise Fatal(Code.NOT_A_STORY, line, f"this is {language}.", fix)
    return bool(_INK.search(text))


def _from_text(text: str, report: Report, sources: Sources) -> Story:
    tree = parsed(text, report)
    if not isinstance(tree, Table):
        return read_graph(tree, report)
    if is_graph(tree.entries):
        return read_graph(plain(tree), report)
    from fablewire.polish.reading.story_file import read_story_file

    return read_story_file(tree, report, sources, _included)


def _included(source: bytes, report: Report) -> Table:
    tree = parsed(decode(source), report)
    if not isinstance(tree, Table) or is_graph(tree.entries):
        raise Fatal(Code.NOT_A_STORY, 1, "this is a graph, which no story file can include.")
    return tree


def parsed(text: str, report: Report) -> Table | object:
    """Graphs are large and have no use for lines, so they skip the tree if they can."""
    if not text.lstrip().startswith(("{", "//")):
        return _table(_yaml(text, report))
    text = _COMMENT_LINE.sub("", text) if "//" in text else text
    try:
        document, has_twins = load_json(text)
    except Fatal as not_json:
        return _table(_braced_yaml(text, not_json, report))
    return document if is_graph(document) and not has_twins else _table(json_tree(text, report))


def _ink(sources: Sources, report: Report) -> Story:
    from fablewire.polish.reading.script import read_ink

    return read_ink(sources, report)


def _yaml(text: str, report: Report) -> Node | None:
    from fablewire.polish.reading.syntax.yaml_text import yaml_tree

    return yaml_tree(text, report)


def _braced_yaml(text: str, not_json: Fatal, report: Report) -> Node | None:
    """YAML may open with a brace too, and forgives a trailing comma."""
    if not_json.diagnostic.code == Code.SYNTAX.number:
        try:
            return _yaml(text, report)
        except Fatal as not_yaml:
            if not_yaml.diagnostic.code != Code.SYNTAX.number:
                raise
    raise not_json


def _table(tree: Node | None) -> Table:
    if not isinstance(tree, Table):
        what = "is empty" if tree is None else "holds no keys, such as `title` and `beats`"
        raise Fatal(Code.NOT_A_STORY, tree.line if tree else 1, f"the file {what}.")
    return tree
