"""How large a story may be, and how the compiler reports what is wrong with one."""

from typing import Final

from fablewire.polish.codes import Code, Fatal, Line, Report
from fablewire.shared.plot.program import Source
from fablewire.shared.process.workers import checkpoint

MOST_PIECES: Final = 300_000
MOST_STEPS: Final = 200_000
DEEPEST_BRACKETS: Final = 24
DEEPEST_WEAVE: Final = 30
DEEPEST_INCLUDES: Final = 20
MOST_INCLUDES: Final = 1_000
LONGEST_NAME: Final = 200

_BETWEEN_CHECKS: Final = 512


class Budget:
    def __init__(self, most: int, of_what: str) -> None:
        self._most, self._of_what = most, of_what
        self.spent = 0

    def spend(self) -> bool:
        """Whether any is left."""
        self.spent += 1
        if not self.spent % _BETWEEN_CHECKS:
            checkpoint(is_large=self.spent > self._most // 10)
        return self.spent <= self._most

    def refusal(self, at: Source) -> Fatal:
        return past_limit(at, f"the story has over {self._most:,} {self._of_what}.")


class Reading:
    """How much of a story has been read, and how deep the parser is, over all of its files."""

    def __init__(self, *, reads_on: bool = False) -> None:
        self.reads_on = reads_on
        """For an editor, it reads past a stray sign at which ink would stop."""
        self.pieces = Budget(MOST_PIECES, "pieces of text and logic")
        self.brackets = self.weave = 0


def line_of(at: Source) -> Line:
    return Line.at(at[1], at[2], at[0])


def past_limit(at: Source, message: str, fix: str = "") -> Fatal:
    return Fatal(Code.LIMIT, line_of(at), message, fix)


def complain(report: Report, code: Code, at: Source, message: str, fix: str = "") -> None:
    report.add(code, line_of(at), message, fix)


def place_in_words(at: Source, seen_from: Source) -> str:
    if at[0] == seen_from[0]:
        return f"line {at[1]}"
    return f"line {at[1]} of {at[0] or 'the main file'}"
