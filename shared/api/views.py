"""The bodies that the gateway sends back, beside turns, stories and events."""

from pydantic import Field, JsonValue

from fablewire.shared.api.context import Recollection
from fablewire.shared.api.events import Event
from fablewire.shared.api.stories import StoryInfo
from fablewire.shared.api.turns import Action, Offer, SentPrompt, Turn, TurnStatus
from fablewire.shared.api.usage import Purpose, Usage
from fablewire.shared.plot.playbook import Injection
from fablewire.shared.schema import Record, optional
from fablewire.shared.world.changes import Source
from fablewire.shared.world.entities import (
    Character,
    Faction,
    Item,
    Location,
    OpenLoop,
    Relationship,
)


class PublicStory(Record):
    id: str
    title: str
    languages: tuple[str, ...] = ()
    titles: dict[str, str] = Field(default_factory=dict)


class About(Record):
    version: str
    model: str | None
    """The narrator's model. None: stories are told in their authors' words."""
    needs_key: bool
    public_stories: tuple[PublicStory, ...] = ()
    """Those that anyone may start."""
    watching: bool = optional(False)
    """Whether it follows a story on disk, which `/v1/watched` gives."""


class StoryList(Record):
    stories: tuple[StoryInfo, ...]


class Ticket(Record):
    """A playthrough, and a token that may play it."""

    id: str
    token: str


class Imported(Ticket):
    unverified: bool


class Started(Ticket):
    turn: Turn


class PlaythroughSummary(Record):
    id: str
    story_id: str
    title: str
    owner: str | None = None
    created_at: float
    head_id: str | None = None
    open_turn_id: str | None = None
    unverified: bool = False
    """It came from a save that this server did not sign, and counts for no stored story."""


class PlaythroughInfo(PlaythroughSummary):
    head: Turn | None = None
    open_turn: Turn | None = None
    failed_turn: Turn | None = None
    """The latest turn, if it failed or was cancelled and the head has not moved since."""
    last_event_id: str | None = None
    """None while the event stream is down."""
    story_version: int
    latest_version: int
    input: tuple[str, ...] = ()
    """The kinds of action that the story takes."""
    choices: tuple[Offer, ...] = ()
    """What is on offer now. It differs from the head's if canon has since opened or shut one."""
    unproved: bool = False
    language: str = "en"
    languages: tuple[str, ...] = ()
    """Those of its version of the story, to any of which it can change."""


class PageWords(Record):
    """What a page says round a story, such as "Undo", in a playthrough's language."""

    language: str
    words: dict[str, str]
    """By key. One that is not translated is in English."""


class PlaythroughPage(Record):
    playthroughs: tuple[PlaythroughSummary, ...]
    next: str | None = None
    """Pass as `after` for the next page."""


class TurnPage(Record):
    turns: tuple[Turn, ...]
    next: str | None = None
    """Pass as `after` for the next page."""


class TreeNode(Record):
    id: str
    parent_id: str | None
    number: int
    status: TurnStatus
    action: Action
    excerpt: str
    on_branch: bool


class Tree(Record):
    head_id: str | None
    turns: tuple[TreeNode, ...]


class TurnPrompts(Record):
    turn_id: str
    prompts: tuple[SentPrompt, ...]
    usage: dict[Purpose, Usage]
    """Every call made for the turn, its extraction included."""


class CharacterView(Character):
    inventory: tuple[str, ...] = ()
    inventory_ids: tuple[str, ...] = ()


class ItemView(Item):
    holder_id: str | None = None
    location_id: str | None = None


class WorldView(Record):
    turn_id: str | None
    tick: int
    clock_seconds: int
    player_id: str
    flags: tuple[str, ...]
    characters: tuple[CharacterView, ...]
    locations: tuple[Location, ...]
    objects: tuple[ItemView, ...]
    factions: tuple[Faction, ...] = ()
    open_loops: tuple[OpenLoop, ...] = ()
    """Resolved ones too: see each one's `status`."""
    relationships: tuple[Relationship, ...] = ()
    happenings: tuple[str, ...] = ()
    time_of_day: str | None = Field(default=None, exclude_if=lambda time: time is None)
    """Such as "day 2, 06:15", if the story says when it starts."""


class OldAndNew(Record):
    old: JsonValue
    new: JsonValue


class WaitingInjection(Injection):
    """One that this branch has not been told. It falls due once any of its waits is over."""

    seconds_left: int | None = None
    """On the world's clock. None if no time will bring it."""
    waits_at: str | None = None
    """The place that brings it, once a turn starts there."""
    scheduled: bool = False
    """It is the story file's own, and cannot be cancelled."""


class WaitingInjections(Record):
    injections: tuple[WaitingInjection, ...]
    ended: bool
    """This branch has reached an ending, so nothing more is told on it."""


class HistoryEntry(Record):
    """What one change did to one entity."""

    tick: int
    scene_id: str
    """The turn."""
    op: str
    source: Source
    evidence: str
    witnesses: tuple[str, ...]
    changes: dict[str, OldAndNew]


class History(Record):
    entity_id: str
    history: tuple[HistoryEntry, ...]


class Recalled(Record):
    results: tuple[Recollection, ...]
    keywords_only: bool = False
    """The embedding model is not to be had, or is turned off."""


class EventPage(Record):
    events: tuple[Event, ...]


class UsageRow(Usage):
    day: str
    story_id: str
    owner: str
    """Or, for a playthrough with no owner, the id of the first of its family of forks."""
    purpose: Purpose


class UsageReport(Record):
    usage: tuple[UsageRow, ...]
    total: Usage = Field(default_factory=Usage)


class Deleted(Record):
    playthroughs: int
