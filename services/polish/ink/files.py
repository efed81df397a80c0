"""A story's files, read into one tree by following their INCLUDEs."""

import posixpath
from collections.abc import Callable, Sequence

from fablewire.polish.codes import Code, Fatal, Report
from fablewire.polish.decoding import UNSAFE, decode
from fablewire.polish.ink.limits import (
    DEEPEST_INCLUDES,
    MOST_INCLUDES,
    Reading,
    complain,
    past_limit,
)
from fablewire.polish.ink.parsing.parser import Parser
from fablewire.polish.ink.syntax import Divert, Flow, Included, Node, Point, Tree
from fablewire.shared.api.sources import inside
from fablewire.shared.api.stories import STORY_BYTES
from fablewire.shared.plot.program import Source
from fablewire.shared.text.ink_source import without_comments

Read = Callable[[str], bytes | None]
"""Gives a file, by its path from the story's folder."""


class Files:
    def __init__(
        self, read: Read, unnamed: str | None, report: Report, *, reads_on: bool = False
    ) -> None:
        self.paths: dict[str, None] = {}
        """Those that it has read, in order."""
        self._read, self._unnamed, self._report = read, unnamed, report
        self._reading = Reading(reads_on=reads_on)
        self._open: list[str] = []
        self._earlier: set[str] = set()
        """Those that another main file brought in."""
        self._bytes = self._includes = 0
        self._tree = Tree(Flow(("", 1, 1), ""))

    def tree(self, mains: Sequence[str]) -> Tree:
        top = self._tree.top
        for main in mains:
            at = self._name(main), 1, 1
            self._earlier = set(self.paths)
            content = self._parse(main, at)
            if main == mains[0]:
                top.at, top.content = at, top.content + content
            else:
                top.content.append(Included(at, content))
        # Loose ends at the top of a story are gathered, and it is done.
        last = (top, *top.content[-1:])[-1].at
        top.content += (Point(last, 1, "", ""), Divert(last, "jump", ("DONE",), []))
        return self._tree

    def _name(self, path: str) -> str:
        return "" if path == self._unnamed else path

    def _include(self, written: str, at: Source) -> list[Node]:
        self._includes += 1
        if self._includes > MOST_INCLUDES:
            raise past_limit(at, f"the story has over {MOST_INCLUDES:,} INCLUDEs.")
        if len(self._open) > DEEPEST_INCLUDES:
            message = f"INCLUDEs are nested over {DEEPEST_INCLUDES} deep."
            raise past_limit(at, message, "Include each file from the main one.")
        path = inside(written, posixpath.dirname(self._open[0]))
        if path is None:
            message = f'"{written}" is outside the story\'s folder.'
            return self._refuse(at, message, "Move the file in, and give its path from there.")
        if path in self._open:
            message = f'"{written}" includes itself, directly or through other files.'
            return self._refuse(at, message, "Remove this line: every file sees all the others.")
        return self._parse(path, at)

    def _parse(self, path: str, at: Source) -> list[Node]:
        if path in self._earlier:
            return []
        if (content := self._read(path)) is None:
            return self._refuse(at, f'there is no file "{path}".')
        self._bytes += len(content)
        if self._bytes > STORY_BYTES:
            raise past_limit(
                at, f"the story, with all it includes, is over {STORY_BYTES >> 20} MiB."
            )
        name, self.paths[path] = self._name(path), None
        try:
            text = self._printable(without_comments(decode(content, may_be_unsafe=True)), name)
        except Fatal as fatal:
            fatal.diagnostic = fatal.diagnostic.but(file=name or None)
            raise
        self._open.append(path)
        opening = Parser(text, name, self._reading, self._tree, self._include, self._report).parse()
        self._open.pop()
        return opening

    def _printable(self, text: str, name: str) -> str:
        """ink takes any character, so none is an error."""
        if found := UNSAFE.search(text):
            at = name, text.count("\n", 0, found.start()) + 1, 1
            message = f"U+{ord(found[0]):04X} is not printable, so it and any like it are left out."
            complain(self._report, Code.INK_CUT_OFF, at, message, "Remove the character.")
        return UNSAFE.sub("", text)

    def _refuse(self, at: Source, message: str, fix: str = "") -> list[Node]:
        complain(self._report, Code.INK_INCLUDE, at, message, fix)
        return []
