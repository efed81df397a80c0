"""Every diagnostic that polish can give. A code keeps its meaning in every later release."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from enum import Enum
from typing import Final, Literal, NoReturn

from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.errors import Refusal


class Line(int):
    """The number of a line, which also knows the column at which something starts in it."""

    column = 1
    file = ""
    """Its path from the story's folder, if it is not the main file."""
    end: tuple[int, int] | None = None
    """The line and the column just past that thing, if they are known."""
    others: tuple["Line", ...] = ()
    """More places, of which the same is said."""

    @classmethod
    def at(cls, line: int, column: int, file: str = "") -> "Line":
        place = cls(line)
        place.column, place.file = column, file or file_of(line)
        return place


def file_of(where: object) -> str:
    return where.file if isinstance(where, Line) else ""


def line_in_words(line: object, seen_from: object) -> str:
    """With its file, if that is another."""
    is_near = file_of(line) == file_of(seen_from)
    return f"line {line}" if is_near else f"line {line} of {file_of(line) or 'the main file'}"


def line_at(source: tuple[str, int, int] | None) -> Line | None:
    """That of a step."""
    return Line.at(source[1], source[2], source[0]) if source else None


Where = int | str | None
"""A line of a story file, or a node of a graph."""

MOST_OF_A_CODE: Final = 50
_LONGEST_MESSAGE: Final = 600
_MOST_GUESSES: Final = 20
_QUOTE: Final = re.compile(r'"[^"]+"|`[^`]+`')
_OUR_FAULT = "This is a fault in Fablewire, not in the story. Please report it, with the story."


class Code(Enum):
    # The file
    ENCODING = "FW001", "error", "Save the file as UTF-8."
    SYNTAX = "FW002", "error", "Check the indentation, and put text with : or # in it in quotes."
    LIMIT = "FW003", "error", "Split the story, or remove what it does not need."
    DUPLICATE_KEY = "FW004", "error", "Keep one of the two."
    CHARACTER = "FW005", "error", "Remove the character."
    NOT_A_STORY = "FW006", "error", "Start from `fablewire new`, or give a QuestFoundry graph."
    INCLUDE_CYCLE = "FW007", "error", "Remove one of these from `include`."
    # What it says
    MISSING = "FW101", "error", "Add it."
    WRONG_VALUE = "FW102", "error", "Rewrite the value."
    DUPLICATE_ID = "FW103", "error", "Give one of them another id."
    UNKNOWN_ID = "FW104", "error", "Declare it, or remove the mention."
    UNKNOWN_KEY = "FW105", "error", "Remove it."
    UNKNOWN_EDGE = "FW105", "warning", "Remove it."
    IDLE_TAG = "FW105", "warning", "Put it on the choice's own line, with no condition round it."
    IDLE_KEY = "FW105", "warning", "Remove it, or give the deck a `hand`."
    EFFECT = "FW106", "error", "Mend the effect, or remove it."
    TEMPLATE = "FW107", "error", "Mend the template, or remove it to use the built-in one."
    UNUSED_ENTITY = "FW108", "warning", "Put it in a beat, give it a place, or remove it."
    SAME_LABEL = "FW109", "error", "Reword one, so that a player can tell them apart."
    IDLE_OVERLAY = "FW110", "warning", "Use a `set` effect on a beat instead."
    NOT_YET_MADE = "FW111", "error", "Make it in an earlier beat that all of these players read."
    CUT_SHORT = "FW112", "error", "Put the text in quotes, or two spaces before a comment's #."
    EXPRESSION = "FW113", "error", "Rewrite it."
    TYPE = "FW114", "error", "Rewrite it."
    AT_ODDS = "FW115", "error", "Remove one of the two."
    NOT_A_SUM = "FW116", "warning", "To count, declare a variable under `state` and use `do`."
    IDLE_REQUIRES = "FW117", "warning", "Give the path a rival, or set a variable and test that."
    NEVER_HELD = "FW118", "warning", "Give it to the player in an earlier beat, or with `carries`."
    NEVER_SHOWN = "FW120", "warning", "Put it in a beat's `with` or `at`, or `reveal` it."
    COSTLY_TEMPLATE = "FW121", "warning", "Make it do less, or remove it."
    LONG_PHRASE = "FW122", "warning", "Put a comma or a new line between the entries."
    GIVEN_AWAY = "FW123", "warning", "Reword it, and let the beat that shows the thing tell of it."
    CUT_IN_TWO = (
        "FW127",
        "warning",
        "Put quotes round each item, so that it is clear where it ends.",
    )

    # Its routes
    CYCLE = "FW201", "error", "Remove one of these links from `after`."
    MIXED_PATHS = "FW202", "error", "Keep one dilemma in `path`, and put the other in `requires`."
    EMPTY_PATH = "FW203", "error", "Give the path a beat of its own, or remove it."
    FORK_AT_START = "FW204", "error", "Add a beat before the fork, and put each branch after it."
    NOTHING_OPEN = "FW205", "error", "Add a path with no `requires`, or loosen one."
    AFTER_ENDING = "FW206", "error", "Lead the first on to another beat, or give each its own path."
    DEAD_END = "FW207", "error", "Add a beat that follows it for these players."
    INTERSECTION = "FW208", "error", "Take one of the beats out of the scene."
    TANGLED = "FW209", "error", "Use fewer `requires`, or put a beat that all read between them."
    UNREACHABLE = "FW210", "warning", "Check its `after`, `path` and `requires`."
    HARD_REJOINS = "FW211", "warning", "Make its role soft, or keep its paths apart."
    SOFT_NEVER_REJOINS = "FW212", "warning", "Make its role hard, or add a beat after both paths."
    COMMITS = "FW213", "warning", "Mark one beat on each path with `commits`."
    SCENE_APART = "FW214", "warning", "Put them next to each other, on the same routes."
    PACING = "FW215", "warning", "Add a beat of the other kind, or polish with a model."
    EARLY_CHOICE = "FW216", "warning", "Move the beat after the fork, unless that is what you want."
    # Its passages
    SPLIT = "FW301", "error", "Spread the dilemmas over several passages, or accept the split."
    FALLBACK = "FW302", "warning", "Polish again: only the replies that failed are asked for."
    NEW_SPLIT = "FW303", "warning", "Polish with review to undo the change, or accept the split."
    EDIT_LEFT_OUT = "FW304", "warning", "Put it in the file, or make it again at the review."
    EDIT_UNFIT = "FW305", "error", "Polish with a review, and make it again or set it aside."
    # The proof of routes. Each is a check that the finished playbook has failed.
    GROUPING = "FW401", "error", _OUR_FAULT
    """Every beat is in exactly one passage."""
    EMPTY_PASSAGE = "FW402", "error", _OUR_FAULT
    """Every passage has a beat and a summary."""
    START = "FW403", "error", _OUR_FAULT
    """The start is the passage of the first beat."""
    WIRING = "FW404", "error", _OUR_FAULT
    """Ids are unique, choices join passages that can be entered, and a diamond bypasses nothing."""
    LOOP = "FW405", "error", _OUR_FAULT
    """No route reads a passage twice."""
    UNREACHED = "FW406", "error", _OUR_FAULT
    """Every passage and every ending is reached."""
    MISSING_CHOICE = "FW407", "error", _OUR_FAULT
    """Every fork offers each of its open paths."""
    VARIANTS = "FW408", "error", _OUR_FAULT
    """Each variant retells a passage and can occur, and exactly one fits each player."""
    NEVER_OFFERED = "FW409", "error", _OUR_FAULT
    """Every gated choice is offered to somebody."""
    LABELS = "FW410", "error", _OUR_FAULT
    """The labels on offer differ, and none is blank."""
    AMBIGUOUS = "FW411", "error", _OUR_FAULT
    """No two choices fit the same route."""
    STUCK = "FW412", "error", _OUR_FAULT
    """Exactly the endings offer nothing."""
    WRONG_BEATS = "FW413", "error", _OUR_FAULT
    """Each route reads its own beats, all of them, in order."""
    WRONG_FLAGS = "FW414", "error", _OUR_FAULT
    """A choice grants exactly its path's flags, once, to players who have what it requires."""
    RESIDUE = "FW415", "error", _OUR_FAULT
    """Each residue precedes a passage, and is read by somebody."""

    # Its state
    STRANDED = "FW501", "error", "Loosen a condition, or add an option that is always open here."
    NEVER_TAKEN = "FW502", "warning", "Loosen its `if`, or remove it."
    NEVER_REACHED = "FW503", "warning", "Check the conditions on the way to it, or remove it."
    TOO_LARGE = "FW504", "error", "Narrow ranges, split large stops, or use --accept-unproved."
    UNPROVED = "FW505", "warning", "Narrow ranges or split large stops, so that it can be proved."
    UNDECIDED = "FW506", "warning", "A story test that reaches them will settle it."
    NO_ENDING = "FW507", "warning", "Add `-> END` where the story should end, if it should."
    EMPTY_DECK = "FW508", "warning", "Add a card with `again` and no `if`, or shorten a cooldown."
    GOAL_LOST = "FW510", "error", "Add a way back to it, or take away the last step of the route."
    FORBIDDEN = "FW511", "error", "Put a condition on the last step of the route."
    UNREAD = "FW520", "warning", "Loosen the condition, or remove the text."

    # Its translations
    CATALOGUE = "FW601", "error", "Mend it in a text editor, or in one for .po files."
    PLACEHOLDER = "FW602", "error", "Copy what is in braces from the original, as it is there."
    UNTRANSLATED = "FW603", "warning", "Translate them, and clear any fuzzy mark."
    TWINS = "FW604", "error", "Reword one, so that a player can tell them apart."
    LANGUAGE = "FW605", "warning", "Mend its name, or the `Language` in its header."
    SPEAKER = "FW606", "warning", "Start it with the speaker's name and a colon."

    # Its ink
    INK_SYNTAX = "FW701", "error", "Mend it, or put `\\` before a sign that is only text."
    INK_INCLUDE = "FW702", "error", "Give its path from the folder of the story's main ink file."
    INK_UNKNOWN = "FW703", "error", "Declare it, or remove the mention."
    INK_TAKEN = "FW704", "error", "Rename one of the two."
    INK_MISUSE = "FW705", "error", "Rewrite it."
    INK_NO_FALLBACK = "FW706", "warning", "Add an ink function of the same name."
    INK_CUT_OFF = "FW707", "warning", "Remove the line."

    def __init__(self, number: str, severity: Literal["error", "warning"], fix: str) -> None:
        self.number, self.severity, self.fix = number, severity, fix

    def at(
        self, where: Where, message: str, fix: str = "", route: Iterable[str] = ()
    ) -> Diagnostic:
        """Its `line` is the `Line` itself, for an editor to mark. Only the number is stored."""
        return Diagnostic(
            code=self.number,
            severity=self.severity,
            message=_clipped(message),
            fix=_clipped(fix or self.fix),
            file=(where.file or None) if isinstance(where, Line) else None,
            node=_clipped(where) if isinstance(where, str) else None,
            route=tuple(route),
        ).but(line=where if isinstance(where, int) else None)


class Fatal(Exception):
    """A fault past which nothing more can be learnt about the story."""

    def __init__(self, code: Code, where: Where, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.diagnostic = code.at(where, message, fix)


class Report:
    """Gathers diagnostics, so that an author sees all of them in one run."""

    def __init__(self, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self._by_code: dict[str, list[Diagnostic]] = {}
        self._guesses = 0
        self.extend(diagnostics)

    def add(
        self, code: Code, where: Where, message: str, fix: str = "", route: Iterable[str] = ()
    ) -> None:
        if not self.is_full(code):
            self.extend([code.at(where, message, fix, route)])

    def is_full(self, code: Code) -> bool:
        return len(self._by_code.get(code.number, ())) >= MOST_OF_A_CODE

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            kept = self._by_code.setdefault(diagnostic.code, [])
            if len(kept) < MOST_OF_A_CODE and diagnostic not in kept:
                kept.append(diagnostic)

    def guess(self, typed: str, known: Collection[str]) -> str:
        """A fix that names the nearest known word, if one is near."""
        # Each guess reads every known word, and a file may hold thousands of both.
        self._guesses += 1
        if self._guesses > _MOST_GUESSES or len(typed) > 100:
            return ""
        near = get_close_matches(typed, known, n=1, cutoff=0.7)
        return f'Did you mean "{near[0]}"?' if near else ""

    def stop(self) -> NoReturn:
        """Gives up, at an error that has been reported."""
        fatal = Fatal(Code.NOT_A_STORY, None, "")
        fatal.diagnostic = self.diagnostics[0]
        raise fatal

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Errors first, then by file and line."""
        every = (each for kept in self._by_code.values() for each in kept)
        return tuple(sorted(every, key=lambda d: (d.severity, d.file or "", d.line or 0, d.code)))

    @property
    def failed(self) -> bool:
        return any(each.severity == "error" for kept in self._by_code.values() for each in kept)


def refuse(diagnostics: Iterable[Diagnostic], name: str) -> NoReturn:
    named = in_file(Report(diagnostics).diagnostics, name)
    errors = sum(diagnostic.severity == "error" for diagnostic in named)
    count = "an error" if errors == 1 else f"{errors} errors, the first being"
    detail = f"The story has {count}: {named[0].message}"
    raise Refusal(422, "invalid_story", detail, diagnostics=named)


def in_file(diagnostics: Iterable[Diagnostic], name: str) -> tuple[Diagnostic, ...]:
    return tuple(diagnostic.in_story(name) for diagnostic in diagnostics)


def quoted(names: Iterable[str]) -> str:
    *others, last = (f'"{name}"' for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def blamed(message: str, text: str) -> tuple[int, int] | None:
    """Where a text has the last thing that a message about it quotes."""
    for quote in reversed(_QUOTE.findall(message)):
        if found := re.search(rf"(?<!\w){re.escape(quote[1:-1])}(?!\w)", text):
            return found.span()
    return None


def _clipped(text: str) -> str:
    half = _LONGEST_MESSAGE // 2
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:half]}…{text[-half:]}"
