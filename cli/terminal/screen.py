"""Writing to a terminal or a pipe. Text is wrapped as it arrives, and is never taken as markup."""

import importlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from typing import Final, Literal

from rich.cells import cell_len, chop_cells

from fablewire.cli.console import printable

Style = Literal["plain", "bold", "dim"]

_WIDEST: Final = 88
_CODES: Final[dict[Style, str]] = {"bold": "\x1b[1m", "dim": "\x1b[2m"}
_PROMPT: Final = "> "
_CLEAR_LINE: Final = "\r\x1b[K"
_TOKEN: Final = re.compile(r"\n|[ \t]+|[^ \t\n]+")


class Screen:
    def __init__(self) -> None:
        self.interactive = sys.stdin.isatty() and sys.stdout.isatty()
        self._live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._styled = self._live and not os.environ.get("NO_COLOR")
        self._word = ""
        self._style: Style = "plain"
        self._column = 0
        self._indent = 0
        self._spaced = False
        self._line_ends = 2
        self._has_status = False
        for stream in (sys.stdin, sys.stdout):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(errors="replace")
        self._typed_so_far: Callable[[], str] = str
        if self.interactive:
            # Importing it is what gives `input` its arrow keys and history. Windows has none.
            with suppress(ImportError):
                self._typed_so_far = importlib.import_module("readline").get_line_buffer

    @property
    def at_line_start(self) -> bool:
        return not (self._column or self._word)

    def write(self, text: str, style: Style = "plain") -> None:
        """A word is held back until it is whole, since only then is it known where it fits."""
        if style != self._style:
            self._put_word()
            self._style = style
        for token in _TOKEN.findall(printable(text)):
            if token == "\n":
                self._put_word()
                self._end_line()
            elif token[0] in " \t":
                self._put_word()
                self._spaced = True
            else:
                self._word += token
                # Chinese and Japanese have no spaces to wait for.
                if cell_len(self._word) > self._width:
                    *full, last = chop_cells(self._word, self._width - self._indent)
                    for part in full:
                        self._word = part
                        self._put_word()
                    self._word = last
        sys.stdout.flush()

    def line(self, text: str, style: Style = "plain", *, label: str = "") -> None:
        """A line of its own. If it wraps, it hangs clear of its label."""
        self._finish_line()
        if label:
            self._put(printable(label), "dim" if style == "dim" else "bold")
        self._indent = min(self._column, self._width // 2)
        self.write(f"{text}\n", style)
        self._indent = 0

    def gap(self) -> None:
        """One blank line, however often it is asked for."""
        self._finish_line()
        self._clear_status()
        if self._line_ends < 2:
            self._end_line()
        sys.stdout.flush()

    def status(self, text: str) -> None:
        """Shown until the next thing is written, and only where it can be taken away again."""
        if self._live and self.at_line_start:
            fitting = chop_cells(" ".join(printable(text).split()) or " ", self._width)[0]
            sys.stdout.write(_CLEAR_LINE + self._painted(fitting, "dim"))
            sys.stdout.flush()
            self._has_status = True

    def ask(self) -> str | None:
        """The player's next line, or None if there are no more."""
        self.gap()
        try:
            typed = input(_PROMPT)
        except EOFError:
            print()
            return None
        if not self.interactive:
            print(printable(typed))
        self._line_ends = 1
        self.gap()
        return typed.strip()

    @contextmanager
    def above_the_prompt(self) -> Iterator[None]:
        """For writing while `ask` waits. The prompt comes back with what was typed at it."""
        sys.stdout.write(_CLEAR_LINE if self._live else "\n")
        yield
        self.gap()
        sys.stdout.write(_PROMPT + self._typed_so_far())
        sys.stdout.flush()

    @property
    def _width(self) -> int:
        return max(20, min(_WIDEST, shutil.get_terminal_size().columns - 1))

    def _put_word(self) -> None:
        word, self._word = self._word, ""
        if not word:
            return
        space = " " if self._spaced and self._column > self._indent else ""
        if self._column > self._indent and self._column + cell_len(space + word) > self._width:
            self._end_line()
            space = ""
        self._put((space or " " * (self._indent - self._column)) + word, self._style)

    def _put(self, text: str, style: Style) -> None:
        self._clear_status()
        sys.stdout.write(self._painted(text, style))
        self._column += cell_len(text)
        self._spaced, self._line_ends = False, 0

    def _finish_line(self) -> None:
        self._put_word()
        if self._column:
            self._end_line()

    def _end_line(self) -> None:
        self._clear_status()
        sys.stdout.write("\n")
        self._column, self._spaced = 0, False
        self._line_ends += 1

    def _clear_status(self) -> None:
        if self._has_status:
            sys.stdout.write(_CLEAR_LINE)
            self._has_status = False

    def _painted(self, text: str, style: Style) -> str:
        return f"{_CODES[style]}{text}\x1b[0m" if self._styled and style in _CODES else text
