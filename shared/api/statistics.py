"""What the players of a story have done, in numbers."""

from pydantic import Field

from fablewire.shared.schema import Record


class Statistics(Record):
    """Each figure is a number of games, by an id of the playbook's. None that is 0 is listed.

    A game counts once for all that is anywhere in its tree, though it has been undone since.
    """

    story_id: str
    version: int | None = None
    """None for all versions together."""
    games: int = 0
    finished: int = 0
    """The games that have found any ending."""
    passages: dict[str, int] = Field(default_factory=dict)
    hubs: dict[str, int] = Field(default_factory=dict)
    choices: dict[str, int] = Field(default_factory=dict)
    options: dict[str, int] = Field(default_factory=dict)
    paths: dict[str, int] = Field(default_factory=dict)
    endings: dict[str, int] = Field(default_factory=dict)
    stopped: dict[str, int] = Field(default_factory=dict)
    """By the passage where a game's head is, unless it is at an ending or in a hub."""
    stopped_in_hubs: dict[str, int] = Field(default_factory=dict)
    uncounted: int = 0
    """The story's games whose past is yet to be counted: new forks and imports, and old games."""
