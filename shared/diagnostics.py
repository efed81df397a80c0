"""What polish tells an author about a story."""

from typing import Literal

from fablewire.shared.schema import Record


class Diagnostic(Record):
    code: str
    severity: Literal["error", "warning"]
    message: str
    fix: str = ""
    file: str | None = None
    line: int | None = None
    node: str | None = None
    """Where the fault is in a graph, which has no lines."""
    route: tuple[str, ...] = ()
    """The paths that a player takes to meet the fault."""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line or self.node) if part)
        lines = [f"{place}{': ' if place else ''}{self.severity} {self.code}: {self.message}"]
        if self.route:
            lines.append(f"  Route: {', '.join(self.route)}")
        if self.fix:
            lines.append(f"  {self.fix}")
        return "\n".join(lines)
