"""A check's findings, as the protocol has them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import takewhile
from operator import eq
from typing import Final

from lsprotocol import types

from fablewire.shared.api.drafts import DraftCheck, MarkedDiagnostic, Span

_SOURCE: Final = "fablewire"
_SEVERITIES: Final = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
}

Findings = dict[str, list[types.Diagnostic]]
"""By the name of their file."""


def range_of(span: Span) -> types.Range:
    start = types.Position(span.line - 1, span.column - 1)
    return types.Range(start, types.Position(span.end_line - 1, span.end_column - 1))


def findings_of(check: DraftCheck) -> Findings:
    """A warning fades the unreadable text that it starts at. Hints fade the rest."""
    found: Findings = defaultdict(list)
    unread = {(span.file, span.line, span.column): span for span in check.unread}
    for each in check.diagnostics:
        span = _span_of(each)
        faded = unread.pop((span.file, span.line, span.column), None)
        found[span.file].append(
            types.Diagnostic(
                range_of(faded or span),
                "\n".join(filter(None, (_placed(each), each.route_in_words, each.fix))),
                _SEVERITIES[each.severity],
                each.code,
                source=_SOURCE,
                tags=[types.DiagnosticTag.Unnecessary] if faded else None,
            )
        )
    for span in unread.values():
        found[span.file].append(
            types.Diagnostic(
                range_of(span),
                "No player can read this.",
                types.DiagnosticSeverity.Hint,
                source=_SOURCE,
                tags=[types.DiagnosticTag.Unnecessary],
            )
        )
    return dict(found)


def moved(
    diagnostics: Iterable[types.Diagnostic], old: str, new: str
) -> Iterator[types.Diagnostic]:
    """Those on lines that an edit has not touched, where those lines now are."""
    before, after = old.split("\n"), new.split("\n")
    head = sum(takewhile(bool, map(eq, before, after)))
    tail = sum(takewhile(bool, map(eq, before[head:][::-1], after[head:][::-1])))
    for each in diagnostics:
        if each.range.end.line < head:
            yield each
        elif each.range.start.line >= len(before) - tail:
            yield _shifted(each, len(after) - len(before), 0)


def past_mark(diagnostic: types.Diagnostic) -> types.Diagnostic:
    """In a buffer that has kept its byte order mark, which a check does not count."""
    return _shifted(diagnostic, 0, 1)


def _shifted(diagnostic: types.Diagnostic, lines: int, on_first_line: int) -> types.Diagnostic:
    start, end = (
        types.Position(at.line + lines, at.character + on_first_line * (at.line == 0))
        for at in (diagnostic.range.start, diagnostic.range.end)
    )
    shifted = copy(diagnostic)
    shifted.range = types.Range(start, end)
    return shifted


def _span_of(diagnostic: MarkedDiagnostic) -> Span:
    line = diagnostic.line or 1
    return Span(
        file=diagnostic.file or "",
        line=line,
        column=diagnostic.column or 1,
        end_line=diagnostic.end_line or line,
        end_column=diagnostic.end_column or 1,
    )


def _placed(diagnostic: MarkedDiagnostic) -> str:
    """A graph has no lines."""
    is_in_graph = diagnostic.node and not diagnostic.line
    return f"{diagnostic.node}: {diagnostic.message}" if is_in_graph else diagnostic.message
