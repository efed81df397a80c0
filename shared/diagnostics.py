"""What polish tells an author about a story."""

from pathlib import PurePath
from typing import Final, Literal

from fablewire.shared.schema import Record, optional

UNNAMED: Final = "story"
"""What a main file is called that came with no name."""


class RouteStep(Record):
    """One turn of a route to a dead end, as it is played in the author's words."""

    kind: Literal["opening", "choice", "hidden", "enter", "set", "free"]
    id: str = ""
    """Of the choice, the option, the entry or the variable."""
    label: str = ""
    rolls: tuple[int, ...] = ()
    canon: tuple[str, ...] = ()
    """What the turn needs to be true of canon."""
    text: str = ""
    changed: dict[str, bool | int | str] = optional({})
    moved: dict[str, bool | int | str] = optional({})
    """What free play makes of its numbers. Whatever that brings due is part of the same step."""

    def __str__(self) -> str:
        rolled = [f"rolling {' and '.join(map(str, self.rolls))}"] if self.rolls else []
        notes = [*(["hidden"] if self.kind == "hidden" else []), *self.canon, *rolled]
        return f"{self.label} ({', '.join(notes)})" if notes else self.label


class Diagnostic(Record):
    code: str
    severity: Literal["error", "warning"]
    message: str
    fix: str = ""
    file: str | None = None
    """Until `in_story`, a path from the story's folder, or None for its main file."""
    line: int | None = None
    end_line: int | None = optional(None)
    """The last of a run of lines."""
    node: str | None = None
    """Where the fault is in a graph, which has no lines."""
    route: tuple[str, ...] = ()
    """The paths that a player takes to meet the fault. For a dead end, the labels of the steps."""
    steps: tuple[RouteStep, ...] = optional(())
    """The route to a dead end, from the opening on."""
    state: dict[str, bool | int | str] = optional({})
    """The values at its end."""
    language: str = optional("")
    """If the fault is in a translation, and so `file` is a .po file."""

    def in_story(self, name: str) -> "Diagnostic":
        """With the path of its file, given that of the story's main one."""
        main = PurePath(name)
        if self.language:
            return self.but(file=f"{name.removesuffix(main.suffix)}.{self.language}.po")
        is_other = self.file and self.file != UNNAMED
        return self.but(file=str(main.parent / str(self.file)) if is_other else name)

    @property
    def route_in_words(self) -> str:
        route = [str(step) for step in self.steps if step.label] or self.route
        return f"Route: {(' → ' if self.steps else ', ').join(route)}" if route else ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line or self.node) if part)
        place += f"-{self.end_line}" if self.end_line and self.end_line != self.line else ""
        first = f"{place}{': ' if place else ''}{self.severity} {self.code}: {self.message}"
        return "\n  ".join(filter(None, (first, self.route_in_words, self.fix)))
