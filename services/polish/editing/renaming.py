"""Renaming a thing wherever it is named.

The edits are tried before they are given. Every name must then stand for what it stood for, and the
story must have no error that it did not have.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Final, NoReturn

from fablewire.polish.codes import Fatal, Report
from fablewire.polish.editing.documents import Place
from fablewire.polish.editing.index import Index, Symbol
from fablewire.polish.editing.story import holds_tests, indexed
from fablewire.polish.ink.limits import LONGEST_NAME
from fablewire.polish.ink.names import BUILT_IN
from fablewire.polish.ink.parsing.expression_parser import RESERVED
from fablewire.polish.ink.parsing.scanner import NAME
from fablewire.polish.reading import read_story
from fablewire.polish.story import LONGEST_ID
from fablewire.shared.api.sources import Sources
from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.errors import Refusal
from fablewire.shared.plot.expressions import is_name
from fablewire.shared.plot.lines import folded
from fablewire.shared.plot.lowering import BACK, ONWARD
from fablewire.shared.text.naming import spoken

_TAKEN_BY_INK: Final = {*RESERVED, *BUILT_IN, "END", "DONE"}
_TAKEN_BY_YAML: Final = ("null", "true", "false")

Edit = tuple[Place, str]


def renamed(index: Index, symbol: Symbol, name: str) -> list[Edit]:
    """Raises a `Refusal` that says why, if it cannot be done."""
    name = unicodedata.normalize("NFC", name.strip())
    if symbol.fixed:
        _refuse(symbol.fixed)
    if name == symbol.name:
        return []
    _check_name(index, symbol, name)
    _check_unread(index, symbol)
    _check_speaker(index, symbol, name)
    aliases = set(map(folded, symbol.aliases))
    edits = [
        (place, name)
        for place in index.places_of(symbol)
        if (typed := index.text(place)) == symbol.name or folded(typed) not in aliases
    ]
    _try_out(index, edits, name)
    return edits


def _refuse(reason: str) -> NoReturn:
    raise Refusal(422, "cannot_rename", reason)


def _where(index: Index, place: Place) -> str:
    return f"line {index.span(place).line} of {place.file}"


def _check_name(index: Index, symbol: Symbol, name: str) -> None:
    is_in_yaml = any(place.file not in index.in_ink for place in symbol.declared)
    if len(name) > (most := LONGEST_ID if is_in_yaml else LONGEST_NAME):
        _refuse(f"A name has at most {most} characters.")
    if symbol.is_in_ink and not re.fullmatch(NAME, name):
        _refuse(f'"{name}" cannot be a name in ink, which has only letters, digits and _.')
    if symbol.is_in_ink and name in _TAKEN_BY_INK:
        _refuse(f'"{name}" has a meaning of its own in ink.')
    if is_in_yaml:
        ways = (BACK, ONWARD) if "hub" in symbol.scopes else ()
        if name.lower() in (*_TAKEN_BY_YAML, *ways):
            _refuse(f'"{name}" has a meaning of its own in a story file.')
        if symbol.kind == "variable" and not is_name(name):
            _refuse(f'"{name}" cannot be a variable. Use letters, digits and _, a letter first.')
        if not is_name(f"_{name.replace('-', '_')}") or name[:1] in "-":
            _refuse(f'"{name}" cannot be an id. Use letters, digits, - and _.')
    for other in (each.symbol for each in index.mentions):
        if other.name == name and other.scopes & symbol.scopes:
            where = _where(index, other.declared[0])
            _refuse(f'"{name}" is already the name of the {other.kind} on {where}.')


def _check_unread(index: Index, symbol: Symbol) -> None:
    known = {(each.place.file, each.place.start) for each in index.mentions}
    spelt = re.compile(rf"(?<!\w){re.escape(symbol.name)}(?!\w)")
    for file, start, end in index.unread:
        for found in spelt.finditer(index.documents[file].text, start, end):
            if (file, found.start()) not in known:
                where = _where(index, Place(file, *found.span()))
                _refuse(f'Mend {where} first. It cannot be read, and may name "{symbol.name}".')


def _check_speaker(index: Index, symbol: Symbol, name: str) -> None:
    """A line's speaker is prose, which is left as it is."""
    if symbol.kind != "character":
        return
    kept = {folded(each) for each in (*symbol.aliases, name, spoken(name))}
    known = {(each.place.file, each.place.start) for each in index.mentions}
    for label in {symbol.name, spoken(symbol.name)}:
        spelt = re.compile(rf"(?<![\w-]){re.escape(label)}(?= *[:：])", re.IGNORECASE)
        for file, document in index.documents.items() if folded(label) not in kept else ():
            for found in spelt.finditer(document.text):
                if (file, found.start()) not in known:
                    _refuse(
                        f'"{found[0]}" speaks on {_where(index, Place(file, *found.span()))}. '
                        f'Add "{found[0]}" to their `aliases` first, to keep that so.'
                    )


def _try_out(before: Index, edits: Sequence[Edit], name: str) -> None:
    by_file: dict[str, list[Place]] = defaultdict(list)
    for place, _ in edits:
        by_file[place.file].append(place)
    texts = {path: document.text for path, document in before.documents.items()}
    edited = texts | {file: _replaced(texts[file], own, name) for file, own in by_file.items()}
    grown = {
        file: [0, *accumulate(len(name) - (each.end - each.start) for each in own)]
        for file, own in by_file.items()
    }

    def moved(place: Place) -> tuple[str, int]:
        passed = bisect_left(by_file.get(place.file, []), (place.file, place.start))
        return place.file, place.start + grown.get(place.file, [0])[passed]

    after = indexed(edited, before.main)
    for clash in Counter(after.clashes) - Counter(before.clashes):
        if len(after.clashes) > len(before.clashes) and f'"{name}"' in clash:
            _refuse(f"With that name, {clash}")
    meant = {(x.place[:2], x.symbol.declared[0][:2]) for x in after.mentions}
    for place, symbol in before.mentions:
        if (moved(place), moved(symbol.declared[0])) not in meant:
            where = _where(before, place)
            _refuse(f'With "{name}", {where} would no longer name the {symbol.kind} that it does.')
    earlier = Counter((x.code, x.file, x.line) for x in _errors(texts, before.main))
    errors = _errors(edited, before.main)
    for error in errors if len(errors) > earlier.total() else ():
        if not earlier[error.code, error.file, error.line]:
            _refuse(f"With that name, the story would have an error: {error.message}")


def _replaced(text: str, places: Sequence[Place], name: str) -> str:
    starts, ends = [0, *(x.end for x in places)], [*(x.start for x in places), len(text)]
    return name.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _errors(texts: Mapping[str, str], main: str) -> list[Diagnostic]:
    files = {x: text.encode(errors="replace") for x, text in texts.items() if not holds_tests(x)}
    report = Report()
    try:
        read_story(Sources.of(files.pop(main, b""), main, files), report)
    except Fatal as fatal:
        report.extend([fatal.diagnostic])
    return [each for each in report.diagnostics if each.severity == "error"]
