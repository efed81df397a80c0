"""YAML, as people type it.

A file that parses is taken as it is. One that does not is tried again with the slips mended that
have only one meaning: tabs for indentation, no space after a key, and prose that needed quotes.
"""

import json
import re
from collections.abc import Iterator

import yaml

from fablewire.polish.codes import Code, Fatal, Report
from fablewire.polish.reading.story_file import KEYS
from fablewire.polish.reading.syntax.indents import indent_slip, missing_dash
from fablewire.polish.reading.syntax.tree import Node, Series, Table, TreeBuilder, Word, too_deep
from fablewire.polish.story import within_limit

_INDENT = re.compile(r"^[ \t\xa0]*(?:-[ \t\xa0]+)*", re.MULTILINE)
_KEY_GAP = re.compile(r"^( *+(?:- ++)?[\w-]++:)\xa0", re.MULTILINE)
_PROSE_KEY = (
    r"(?i:title|voice|opening|name|about|question|choice|consequence|summary|text|cover|guidance)"
)
_PROSE = re.compile(
    rf"(?P<key> *(?:- +)?{_PROSE_KEY} *: +)(?P<value>\S.*?)(?P<comment> +#(?: .*)?)?"
)
_BRACED_PROSE = re.compile(
    rf"(?P<key>[{{,] *{_PROSE_KEY}: +)(?P<value>\w[^{{}}]*?)(?= *}}|, *[\w-]+:|,$)"
)
_TIGHT_KEY = re.compile(r"^ *(?:- +)?(\w+):(?=[^\s/])")
_BLOCK = re.compile(r"( *(?:- +)*)(?:.*: +)?[|>][-+\d]* *(?:#.*)?")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+') *(?P<rest>.*)""")
_COLON = re.compile(r"\s*:")
_LINE_END = re.compile("[\n\u2028\u2029]")
"""As YAML counts them."""
_MOST_LINES = 300_000
_TAB_WIDTHS = (2, 4, 8)


def yaml_tree(text: str, report: Report) -> Node | None:
    within_limit(text.count("\n"), _MOST_LINES, "lines", _MOST_LINES)
    # Word processors indent with no-break spaces, which YAML would take for part of a key.
    if "\xa0" in text:
        text = _INDENT.sub(lambda indent: indent.group().replace("\xa0", " "), text)
        text = _KEY_GAP.sub(r"\1 ", text)
    try:
        readings = [_parse(text, text, text)]
    except yaml.MarkedYAMLError as error:
        readings = _mended_readings(text, error.with_traceback(None))
    tree, faults = readings[0]
    if any(other != tree for other, _ in readings):
        line = text.count("\n", 0, text.index("\t")) + 1
        message = "tabs and spaces are mixed, so the meaning depends on the width of a tab."
        raise Fatal(Code.SYNTAX, line, message, "Indent with spaces alone.")
    report.extend(faults.diagnostics)
    return tree


def _mended_readings(text: str, error: yaml.MarkedYAMLError) -> list[tuple[Node | None, Report]]:
    readings, errors = [], []
    for untabbed in dict.fromkeys(_untab(text, width) for width in _TAB_WIDTHS):
        try:
            if (mended := _quote_prose(untabbed)) != text:
                readings.append(_parse(mended, untabbed, text))
        except yaml.MarkedYAMLError as later:
            errors.append(later.with_traceback(None))
    if not readings:
        raise _explained(max(errors or [error], key=_line), text)
    return readings


def _parse(text: str, as_typed: str, with_tabs: str) -> tuple[Node | None, Report]:
    report = Report()
    builder = TreeBuilder(report, has_dashes=True)
    lines, typed_lines = _LINE_END.split(text), _LINE_END.split(as_typed)
    own_lines = typed_lines if with_tabs == as_typed else _LINE_END.split(with_tabs)
    brackets = 0

    def place(row: int, column: int) -> tuple[int, int]:
        if row >= len(lines):
            return len(lines) - 1, len(own_lines[-1])
        is_own = lines[row] == own_lines[row]
        return row, column if is_own else _unmended(column, lines[row], own_lines[row])

    parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(text)
    while event := parser.get_event():
        if isinstance(event, yaml.CollectionEndEvent):
            builder.end()
            brackets -= bool(brackets)
            continue
        start, end = event.start_mark, event.end_mark
        first = place(start.line, start.column) if start else (0, 0)
        line, column = first[0] + 1, first[1] + 1
        if isinstance(event, yaml.ScalarEvent):
            if event.tag and not event.tag.startswith("tag:yaml.org"):
                fix = "Put text that starts with ! in quotes."
                raise Fatal(Code.SYNTAX, line, f'"{event.tag}" is read as a YAML tag.', fix)
            word = Word(line, event.value, not event.style, column)
            word.typed = _between(own_lines, first, place(end.line, end.column) if end else first)
            _note_surroundings(word, event, lines, typed_lines, brackets)
            builder.word(word, event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            inline = bool(event.flow_style)
            if isinstance(event, yaml.MappingStartEvent):
                builder.begin(Table(line, inline=inline, column=column), event.anchor)
            else:
                builder.begin(Series(line, column=column), event.anchor)
            brackets += inline
        elif isinstance(event, yaml.AliasEvent):
            builder.alias(line, str(event.anchor))
    return builder.root, report


def _unmended(column: int, mended: str, own: str) -> int:
    """Mending changes a line's indent, and puts quotes, backslashes and spaces into the rest."""
    indent, own_indent = (len(_INDENT.findall(line)[0]) for line in (mended, own))
    at = own_indent if column >= indent else min(column, own_indent)
    for sign in mended[indent:column]:
        at += own.startswith(sign, at)
    return at


def _between(lines: list[str], start: tuple[int, int], end: tuple[int, int]) -> str:
    if start[0] == end[0]:
        return lines[start[0]][start[1] : end[1]]
    return "\n".join((*lines[start[0] : end[0]], lines[end[0]][: end[1]]))[start[1] :]


def _note_surroundings(
    word: Word, event: yaml.ScalarEvent, lines: list[str], as_typed: list[str], brackets: int
) -> None:
    """To YAML, "Pier #4 is dark" is "Pier" and a comment."""
    start, end = event.start_mark, event.end_mark
    if start and end and end.line < len(lines):
        last = lines[end.line]
        if brackets:
            word.tight = lines[start.line].endswith(",", 0, start.column)
            word.has_colon = bool(_COLON.match(last, end.column))
        # A line that was mended had no quotes round its prose.
        if last.startswith(" #", end.column) and (word.bare or last != as_typed[end.line]):
            word.comment = Word(end.line + 1, last[end.column :].strip())


def _untab(text: str, width: int) -> str:
    if "\t" not in text:
        return text
    return _INDENT.sub(lambda indent: indent.group().expandtabs(width), text)


def _quote_prose(text: str) -> str:
    return "\n".join(_quoted_lines(text.split("\n")))


def _quoted_lines(lines: list[str]) -> Iterator[str]:
    block_indent: int | None = None
    braces = 0
    for line in lines:
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is not None and (indent > block_indent or not line.strip()):
            yield line
            continue
        # These patterns backtrack, and no line that a person typed is this long.
        typed = line.rstrip(" ") if len(line) < 5_000 and "  " * 60 not in line else ""
        if (tight := _TIGHT_KEY.match(typed)) and tight[1].lower() in KEYS:
            line = typed = f"{tight[0]} {typed[tight.end() :]}"
        block = _BLOCK.fullmatch(typed)
        block_indent = None if block is None else len(block[1]) if ":" in typed else indent
        prose = None if block or braces else _PROSE.fullmatch(typed)
        if prose and _trips_yaml(prose["value"]):
            quoted = json.dumps(prose["value"], ensure_ascii=False)
            yield prose["key"] + quoted + (prose["comment"] or "")
        else:
            in_braces = typed and (braces or "{" in typed)
            braces = max(0, braces + line.count("{") - line.count("}"))
            yield _BRACED_PROSE.sub(_quote_braced, typed) if in_braces else line


def _quote_braced(prose: re.Match[str]) -> str:
    """In {summary: You pay. path: pay} the slip is a missing comma, and must not become prose."""
    before_colons = re.findall(r"\b(\w+): ", prose["value"])
    if not before_colons or not KEYS.isdisjoint(word.lower() for word in before_colons):
        return prose[0]
    return prose["key"] + json.dumps(prose["value"], ensure_ascii=False)


def _trips_yaml(value: str) -> bool:
    if quoted := _QUOTED.fullmatch(value):
        return bool(quoted["rest"]) and not quoted["rest"].startswith("#")
    if re.match(r"\[[^][]*\] +\w|\*+\w[^*]*\*", value):
        return True
    if value[0] in "\"'[{&#":
        return False
    bare = value.partition(" #")[0]
    return ": " in bare or bare.endswith(":") or value[0] in "@`%"


def _line(error: yaml.MarkedYAMLError) -> int:
    return error.problem_mark.line + 1 if error.problem_mark else 1


def _explained(error: yaml.MarkedYAMLError, text: str) -> Fatal:
    line, problem, fix = _line(error), error.problem, ""
    if "nesting depth" in (problem or ""):
        return too_deep(line)
    lines = text.rstrip("\n").split("\n")
    opened = error.context_mark.line + 1 if error.context_mark else line
    if "\t" in "".join(_INDENT.findall("\n".join(lines[line - 1 : line]))):
        problem, fix = "the line is indented with a tab", "Indent with spaces alone."
    elif "quoted scalar" in (error.context or "") and "end of" in (problem or ""):
        line, problem, fix = opened, "a quotation is never closed", "Close the quotes."
    elif "flow" not in (error.context or "") and (
        dashless := missing_dash(lines[: opened if "simple key" in (error.context or "") else line])
    ):
        fix = 'Write "- " before it, with the dash under those of the other items.'
        return Fatal(Code.SYNTAX, dashless, "an item starts here, and lacks its dash.", fix)
    elif "simple key" in (error.context or ""):
        line, problem = opened, "this line has no `key: `"
        fix = "If it goes on from the line above, indent it further than that line's key."
    elif "flow" in (error.context or ""):
        problem = f"{problem}, in the brackets opened on line {opened}"
        fix = "Close the brackets. Inside them, put text that has : ? [ or { in it in quotes."
    elif slip := indent_slip(lines[:line]):
        return Fatal(Code.SYNTAX, min(line, len(lines)), *slip)
    return Fatal(Code.SYNTAX, min(line, len(lines)), f"this is not valid YAML: {problem}.", fix)
