"""A stored story, as its author sees it."""

from typing import Final, Literal

from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.schema import Record

STORY_BYTES: Final = 8 << 20
UNPROVED: Final = "FW505"
"""The code of the warning that an unproved story carries."""

StoryStatus = Literal["polishing", "awaiting_review", "ready", "failed"]


class Progress(Record):
    phase: str = "queued"
    done: int = 0
    total: int = 0


class StoryInfo(Record):
    """One version of a story: the newest, unless another was asked for."""

    id: str
    title: str
    version: int
    status: StoryStatus
    progress: Progress = Progress()
    diagnostics: tuple[Diagnostic, ...] = ()
    ready_version: int | None = None
    """The version that new playthroughs get."""
    public: bool = False
    unproved: bool = False
    """It was too large to prove, and was accepted on random play."""


class PolishOptions(Record):
    review: bool = False
    accept_splits: bool = False
    accept_unproved: bool = False
