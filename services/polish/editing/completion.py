"""What could be typed at the cursor. In prose, nothing.

In ink, the start of the line says what is wanted. In a story file, an unknown word is put at the
cursor, and the index says what it wanted in that word's place.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Final

from fablewire.polish.editing.documents import Document, Place
from fablewire.polish.editing.index import CANON, PLACES, Index, Symbol, Wanted
from fablewire.polish.editing.script import TAGS
from fablewire.polish.editing.story import holds_tests, indexed, is_script
from fablewire.polish.ink.names import BUILT_IN
from fablewire.polish.ink.parsing.scanner import LETTER
from fablewire.polish.reading.fields import canonical
from fablewire.polish.reading.scripting.tags import EXAMPLES, SWITCHES
from fablewire.shared.api.drafts import Assistance, Completion
from fablewire.shared.api.sources import is_ink, is_story_file

_UNKNOWN: Final = "zqcursorqz"
_FAR: Final = 500
"""How much of the line before the cursor is looked at."""
_LETTERS: Final = re.compile(f"{LETTER}*+")
_PATH: Final = rf"((?:{LETTER}++\.)*+)$"
_INCLUDE: Final = re.compile(r"[ \t]*+INCLUDE[ \t]++")
_TAG_VALUE: Final = re.compile(r"#[ \t]*+(\w++)[ \t]*+:(?:[^#\[\]{}|,>]*+,)*+[ \t]*+([\w -]*+)$")
_CANON_TEST: Final = re.compile(r'(\w++)[ \t]*+\([ \t]*+"([^"]*+)$')
_DIVERT: Final = re.compile(rf"(?<!\\)(?:->|<-)[ \t]*+{_PATH}")
_DOTS: Final = re.compile(rf"(?<!{LETTER}){_PATH}")
_LOGIC: Final = re.compile(
    r"^[ \t-]*+~(?![ \t]*+temp[ \t]++$)|^[ \t]*+(?:VAR|CONST)\b[^=]*+="
    r"|(?<!\\)\{(?![&!~$])[^{}:|]*+$"
    rf"|(?:->|<-)[ \t]*+(?:{LETTER}|\.)++[ \t]*+\("
)
_DESTINATIONS: Final = (*PLACES, "label", "variable", "parameter", "temporary")


def completions(
    files: Mapping[str, str], main: str, file: str, line: int, column: int, nearby: Iterable[str]
) -> Assistance:
    document = Document(file, files[file])
    text, cursor = document.text, document.cursor(line, column)
    row = document.row(line)
    before = text[max(row.start, cursor - _FAR) : cursor]
    start = cursor - len(_LETTERS.findall(before[::-1])[0])
    word = Place(file, start, cursor + len(_LETTERS.findall(text[cursor : row.end])[0]))
    paths = (path for source in (files, nearby) for path in source)
    others = (path for path in paths if path not in (file, main) and not holds_tests(path))
    if is_script(document, main):
        word, found = _in_ink(files, main, document, word, others)
    else:
        word, found = _in_story_file(files, main, document, word, others)
    distinct = {each.label: each for each in reversed(list(found))}
    offered = tuple(reversed(distinct.values()))
    return Assistance(completions=offered, replaces=document.span(*word[1:]) if offered else None)


def _in_ink(
    files: Mapping[str, str], main: str, document: Document, word: Place, others: Iterable[str]
) -> tuple[Place, Iterable[Completion]]:
    """Editors ask at every word of prose, for which the story is not read."""
    index = partial(indexed, files, main)
    row, masked = document.row(document.line_of(word.start)), document.as_ink("\0")
    before = masked[max(row.start, word.start - _FAR) : word.start]
    has_story_file = not is_script(Document(main, files[main]), main)
    if before.endswith("\0"):
        return word, ()
    before = before.replace("\0", " ")
    if include := _INCLUDE.match(before):
        folder = posixpath.dirname(next(iter(index().scripts), ""))
        path = masked[row.start + include.end() : row.end].partition("\0")[0].rstrip()
        start = row.start + include.end()
        return Place(word.file, start, start + len(path)), _files(filter(is_ink, others), folder)
    if divert := _DIVERT.search(before):
        path_so_far = divert[1].split(".")[:-1]
        places = (x for x in index().visible(word, path_so_far) if x.kind in _DESTINATIONS)
        ends = () if path_so_far else ("END", "DONE")
        ordered = sorted(places, key=lambda each: each.kind not in (*PLACES, "label"))
        return word, (*map(_symbol, ordered), *(_plain(each, "keyword") for each in ends))
    for pattern, table in ((_TAG_VALUE, TAGS), (_CANON_TEST, CANON)) if has_story_file else ():
        if (found := pattern.search(before)) and (kinds := table.get(canonical(found[1]))):
            return word._replace(start=word.start - len(found[2])), _wanted(index(), Wanted(kinds))
    if _LOGIC.search(before) and not before.count('"') % 2 and (dots := _DOTS.search(before)):
        own = () if dots[1] else (*BUILT_IN, "true", "false", "not")
        values = map(_symbol, index().visible(word, dots[1].split(".")[:-1]))
        return word, (*values, *(_plain(each, "keyword") for each in own))
    if has_story_file and before.rstrip().endswith("#"):
        valued = (_plain(key, "key", f"# {key}: {x}", f"{key}: ") for key, x in EXAMPLES.items())
        return word, (*valued, *(_plain(key, "key") for key in SWITCHES))
    return word, ()


def _in_story_file(
    files: Mapping[str, str], main: str, document: Document, word: Place, others: Iterable[str]
) -> tuple[Place, Iterable[Completion]]:
    text, row = document.text, document.row(document.line_of(word.start))
    before, after = text[row.start : word.start], text[word.end : row.end]
    has_colon = after.lstrip(" \"'").startswith(":")
    may_be_key = not has_colon and not before.strip(" \t-")
    for tried in [f"{_UNKNOWN}: "] * may_be_key + [_UNKNOWN]:
        index = indexed({**files, word.file: text[: word.start] + tried + text[word.end :]}, main)
        for typed, wanted in index.unknown.items():
            lead, found, tail = typed.partition(_UNKNOWN)
            if not found or (wanted.keys and typed != _UNKNOWN):
                continue
            word = Place(word.file, word.start - len(lead), word.end + len(tail))
            if wanted.kinds == ("file",):
                paths = (path for path in others if is_ink(path) or is_story_file(path))
                return word, _files(paths, posixpath.dirname(word.file))
            return word, _wanted(index, wanted, "" if has_colon else ": ")
    return word, ()


def _wanted(index: Index, wanted: Wanted, colon: str = "") -> Iterator[Completion]:
    for kind in wanted.kinds:
        for key, symbol in index.named[kind].items():
            is_other_way = kind == "path" and key != symbol.name
            if not (is_other_way or (symbol.fixed and kind != "external")):
                yield _plain(key, kind, symbol.detail)
    yield from (_plain(word, "word", meaning) for word, meaning in wanted.words.items())
    yield from (_plain(key, "key", meaning, key + colon) for key, meaning in wanted.keys.items())


def _files(paths: Iterable[str], folder: str) -> Iterator[Completion]:
    return (_plain(posixpath.relpath(path, folder or "."), "file") for path in paths)


def _symbol(symbol: Symbol) -> Completion:
    return _plain(symbol.name, symbol.kind, symbol.detail)


def _plain(label: str, kind: str, detail: str = "", text: str = "") -> Completion:
    return Completion(label=label, kind=kind, detail=detail, text=text or label)
