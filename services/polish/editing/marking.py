"""The columns of each diagnostic, and the text that no player can read.

Both are worked out from the `Line` that a diagnostic was made with, so it must not have been
through JSON.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Final

from fablewire.polish.codes import Code, Line, blamed
from fablewire.polish.editing.documents import Document, Place, text_of
from fablewire.polish.editing.index import Index, Part
from fablewire.polish.editing.story import is_script
from fablewire.polish.editing.story_file import StoryFiles
from fablewire.shared.api.drafts import DraftCheck, MarkedDiagnostic, Span
from fablewire.shared.api.sources import Sources
from fablewire.shared.diagnostics import UNNAMED, Diagnostic

_UNREAD: Final = {
    code.number for code in (Code.UNREAD, Code.UNREACHABLE, Code.NEVER_TAKEN, Code.NEVER_REACHED)
}
_INK_SIGN: Final = re.compile(r"\\.|\|\||[{}|]")


def marked(diagnostics: Iterable[Diagnostic], sources: Sources) -> DraftCheck:
    """Each diagnostic names its file by its path from the story's folder."""
    main, files = sources.name or UNNAMED, dict[str, _File]()
    found, unread = list[MarkedDiagnostic](), list[Span]()
    for each in diagnostics:
        found.append(MarkedDiagnostic.model_construct(**dict(each)))
        if not (each.line and each.file):
            continue
        if each.file not in files:
            content = sources.translations.get(each.language) or sources.file(each.file)
            files[each.file] = _File(each.file, content or b"", main)
        file = files[each.file]
        dead = list(file.unread(each.line)) if each.code in _UNREAD else []
        unread += (file.document.span(start, end) for _, start, end in dead)
        span = file.document.span(*file.fault(each.line, each.message)[1:])
        if each.end_line and dead:
            span = file.document.span(dead[0].start, max(place.end for place in dead))
        found[-1] = found[-1].but(column=span.column, end_column=span.end_column)
    return DraftCheck(diagnostics=tuple(found), unread=tuple(dict.fromkeys(unread)))


class _File:
    def __init__(self, path: str, content: bytes, main: str) -> None:
        self.document = Document(path, text_of(content))
        self._is_ink = is_script(self.document, main)

    def fault(self, line: int, message: str) -> Place:
        """Within its line: what the message quotes, or else all from its column on."""
        document, row = self.document, self.document.row(line)
        start, end = self._start(line), row.end
        if isinstance(line, Line) and line.end:
            return document.trimmed(start, min(document.offset(*line.end), end))
        if not document.text[start:end].strip():
            start = row.start
        if quoted := blamed(message, document.text[start:end]):
            start, end = start + quoted[0], start + quoted[1]
        return document.trimmed(start, end)

    def unread(self, line: int) -> Iterator[Place]:
        if not (isinstance(line, Line) and line.column):
            return
        reached = 0
        for place in (line, *line.others):
            start = self._start(place)
            if place.end:
                end = self.document.offset(*place.end)
            else:
                end = self._end_in_ink(start) if self._is_ink else self._ends.get(start, start)
            if end > max(start, reached):
                yield self.document.trimmed(start, reached := end)

    def _start(self, line: int) -> int:
        column, row = max(line.column, 1) if isinstance(line, Line) else 1, self.document.row(line)
        if not self._is_ink:
            return self.document.offset(line, column)
        read = [n for n in range(row.start, row.end) if self._masked[n] != "\0"]
        return read[column - 1] if column <= len(read) else row.end

    def _end_in_ink(self, start: int) -> int:
        """Nothing can lead into the middle of a line, or of an alternative."""
        end, depth = self.document.row(self.document.line_of(start)).end, 0
        for sign in _INK_SIGN.finditer(self._masked, start, end):
            if not depth and sign[0][0] in "|}":
                return sign.start()
            depth += (sign[0] == "{") - (sign[0] == "}")
        return start + len(self._masked[start:end].rstrip("\0"))

    @cached_property
    def _masked(self) -> str:
        return self.document.as_ink("\0")

    @cached_property
    def _ends(self) -> dict[int, int]:
        """Of the parts of a story file, by their starts."""
        index = Index({self.document.path: self.document}, self.document.path)
        StoryFiles(index).declare(index.main)
        parts: list[Part] = list(index.parts[index.main])
        for part in parts:
            parts += part.children
        return {part.extent.start: part.extent.end for part in parts}
