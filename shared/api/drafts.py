"""A story file that is still being written, as polish finds it."""

from typing import Literal

from pydantic import ConfigDict, Field

from fablewire.shared.api.sources import MOST_FILES, Sources
from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.schema import Record, optional


class Declaration(Record):
    """Where a part of the story begins in its file."""

    kind: str
    """Such as `beat`, `hub`, `option`, `path` or `variable`."""
    id: str
    file: str = optional("")
    """If it is not the main one."""
    line: int | None = None
    node: str | None = None
    """In a graph, which has no lines."""


class Span(Record):
    """Lines and columns count from 1, and columns in UTF-16 units. The end is not a part of it."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class MarkedDiagnostic(Diagnostic):
    """If it has a line, it has the columns of a span too."""

    column: int | None = optional(None)
    end_column: int | None = optional(None)


class DraftCheck(Record):
    diagnostics: tuple[MarkedDiagnostic, ...] = ()
    unread: tuple[Span, ...] = ()
    """The text that no player can read."""
    playbook: Playbook | None = None
    """Made with no model. A draft with a dead end has one too, so it is proved only if the check
    is `complete` and found no error."""
    declarations: tuple[Declaration, ...] = ()
    """They come with the playbook."""
    complete: bool = True
    """False if the check was given up as too costly. Polish allows more."""


class AssistRequest(Record):
    """What an editor asks about the place of its cursor, which is counted as in a `Span`."""

    model_config = ConfigDict(defer_build=False)

    ask: Literal["outline", "definition", "references", "rename", "completion"]
    files: dict[str, str] = Field(min_length=1, max_length=MOST_FILES + 2)
    """The story's files as text, by their paths from its folder. Its tests may be among them."""
    main: str = ""
    """By default, the first of them."""
    file: str = ""
    """By default, the main one."""
    line: int = Field(default=1, ge=1)
    column: int = Field(default=1, ge=1)
    name: str = ""
    """The new one, for a rename."""


class Named(Record):
    name: str
    kind: str
    """Such as `knot`, `variable` or `beat`."""
    span: Span


class OutlineItem(Named):
    extent: Span
    """The whole of the part, and not only its name."""
    children: tuple["OutlineItem", ...] = ()


class TextEdit(Record):
    span: Span
    text: str


class Completion(Record):
    label: str
    kind: str
    detail: str
    text: str


class Assistance(Record):
    symbols: tuple[OutlineItem, ...] = ()
    subject: Named | None = None
    """The name at the cursor."""
    spans: tuple[Span, ...] = ()
    """Where it is declared, or every place that names it."""
    edits: tuple[TextEdit, ...] = ()
    completions: tuple[Completion, ...] = ()
    replaces: Span | None = None
    """What a completion takes the place of."""


class WatchedFiles(Record):
    """The story that `fablewire up --watch` follows, as it was last saved."""

    path: str
    """Of its main file, on the server's machine."""
    tag: str
    """It differs whenever the rest does."""
    sources: Sources
    trouble: str = ""
    """Why it cannot be read now. The `sources` are then the last that could be."""
