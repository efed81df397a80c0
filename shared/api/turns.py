"""A turn: what the player did, what was told, and what was read from it."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from fablewire.shared.api.usage import Purpose, Usage
from fablewire.shared.plot.lines import NARRATOR, Argument, GameCommand, Line, LineSpan
from fablewire.shared.plot.playbook import Ending
from fablewire.shared.plot.values.data import Value
from fablewire.shared.schema import Record, optional
from fablewire.shared.world.changes import Change

Mode = Literal["conversational", "significant"]
TurnStatus = Literal["open", "complete", "failed"]
ExtractionStatus = Literal["pending", "applied", "skipped"]
FindingCode = Literal[
    "item_not_held",
    "unreachable_location",
    "unwitnessed_knowledge",
    "contradiction",
    "plot_conflict",
]
DropReason = Literal[
    "malformed",
    "unknown_id",
    "no_sentence",
    "not_told",
    "no_bearing",
    "breaks_canon",
    "avoided",
    "denied",
    "unconfirmed",
    "overtaken",
]


class Action(Record):
    """What began a turn. Players send the first five kinds; the rest are the engine's."""

    kind: Literal[
        "choice",
        "click",
        "text",
        "enter",
        "set",
        "opening",
        "scene",
        "edit",
        "reread",
        "upgrade",
        "language",
    ]
    text: str = ""
    """The typed words, the choice's label, or the line that the clickable speaks."""
    choice_id: str | None = None
    """The choice or option that it takes. Typed or clicked words may take one."""
    then: tuple[str, ...] = optional(())
    """Those that the words go on to take, in order."""
    picked: dict[str, int] = optional({})
    """Each thing that they pick up on the way, with the number of options taken before it."""
    dropped: dict[str, int] = optional({})
    """Likewise, each thing that they put down."""
    chose: tuple[str, ...] = optional(())
    """The labels of those that they take. A hidden option has none."""
    judged: bool = optional(False)
    """A model found that they take one."""
    rest: tuple[str, ...] = optional(())
    """The actions in them that take none, unless they are only one action."""
    clickable_id: str | None = None
    phrase: str | None = None
    """The words that were clicked."""
    target_id: str | None = None
    """The entity that was clicked, or the turn that is read again."""
    to: str | None = None
    private: bool = False
    duration_seconds: int | None = None
    entry: str = optional("")
    """What the game started."""
    values: dict[str, Value] = optional({})
    """What the game set."""
    note: str = optional("")
    """How a retry was asked to differ."""
    means: str | None = optional(None)
    """The offered choice that the typed words mean, and do not take."""
    nearest: str | None = optional(None)
    """The offered choice that they are most like, by the embedding model. It is only a guess."""
    command: str = optional("")
    """The first action that takes no option, where the words need putting into English, or have
    a pronoun or a slip."""
    barred: bool = optional(False)
    """That is a walk, and would go round the author's ways."""
    shut: tuple[str, ...] = optional(())
    """If it asks for a way, the exits that the author's ways have closed."""
    ways: tuple[str, ...] = optional(())
    """For either, the labels of the choices that lead out. For talk, those that are with them."""
    walks_to: str | None = optional(None)
    """The place that it walks to freely, if that is more than one exit away."""

    @property
    def taken(self) -> tuple[str, ...]:
        return () if self.choice_id is None else (self.choice_id, *self.then)

    def taking(self, key: str, label: str) -> "Action":
        """With one option more, and nothing yet made of its other words."""
        first, *then = (*self.taken, key)
        unread = {"rest": (), "command": "", "shut": (), "ways": ()}
        chose = (*self.chose, label) if label else self.chose
        return self.but(choice_id=first, then=tuple(then), chose=chose, **unread)

    def renamed(self, rename: Callable[[str], str]) -> "Action":
        """With other ids for the choices that it takes or means."""
        return self.but(
            choice_id=self.choice_id and rename(self.choice_id),
            then=tuple(map(rename, self.then)),
            means=self.means and rename(self.means),
            nearest=self.nearest and rename(self.nearest),
        )

    @property
    def is_free_play(self) -> bool:
        return self.kind in ("text", "click") and self.choice_id is None


class DialogueChunk(Record):
    """A run of prose by one speaker. Joined with nothing between, the chunks are the text."""

    speaker: str = NARRATOR
    text: str


class Offer(Record):
    """A choice as the player sees it."""

    id: str
    label: str
    tags: tuple[str, ...] = ()
    """Only a choice in ink has any."""


class Shown(Record):
    """A variable that the player is shown."""

    name: str
    label: str
    value: Value
    was: Value | None = None
    """Its value before this turn, if this turn changed it."""
    names: dict[str, str] = optional({})
    """What to show for `value` and `was`, where a translation has other words for them. A text is
    given as itself, so that nobody tidies it as they would a word."""


class Clickable(Record):
    id: str
    text: str
    """A phrase of the turn's prose, or of an earlier turn's in the same scene."""
    speaks: str
    entity_id: str | None = None


class SceneNode(Record):
    id: str
    kind: str
    name: str


class SceneEdge(Record):
    from_: str = Field(alias="from")
    to: str
    kind: str


class SceneTree(Record):
    """The scene after a significant turn. Any other turn has an empty one, written `{}`."""

    nodes: tuple[SceneNode, ...] = ()
    edges: tuple[SceneEdge, ...] = ()
    clickables: tuple[Clickable, ...] = ()
    pacing_tags: tuple[str, ...] = ()

    # With a return annotation, pydantic would publish that in place of the fields above.
    @model_serializer(mode="wrap")
    def _blank_if_empty(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        return serialize(self) if self.nodes else {}


class MutationBatch(Record):
    mutations: tuple[Change, ...] = ()
    origin_thread: str = ""
    audit_tags: tuple[str, ...] = ()


class Metadata(Record):
    mode: Mode = "conversational"
    thread_id: str = ""
    time_elapsed: int | None = Field(default=None, exclude_if=lambda seconds: seconds is None)


class NarratorOutput(Record):
    dialogue_chunks: tuple[DialogueChunk, ...] = ()
    mutation_batch: MutationBatch = MutationBatch()
    scene: SceneTree = SceneTree()
    metadata: Metadata = Metadata()
    clickables: tuple[Clickable, ...] = ()
    degraded: bool = False
    """A model is set, but this turn had to be told without it."""
    usage: Usage = Usage()
    undone: tuple[str, ...] = optional(())
    """The actions of the player's line that were not carried out, in the player's own words."""

    @property
    def prose(self) -> str:
        return "".join(chunk.text for chunk in self.dialogue_chunks)


class ChatMessage(Record):
    role: Literal["system", "user", "assistant"]
    content: str


class Sequel(Record):
    """What a later prompt needs, to go on from one that told a turn."""

    reply: str
    since: int
    number: int
    """These two number the first and last turns that the prompt and its reply tell."""
    audience: str
    secrets: tuple[str, ...] = ()
    """Digests of those that it may hold."""
    notes: dict[str, str] = Field(default_factory=dict)
    """The last that it says on each topic."""


class SentPrompt(Record):
    purpose: Purpose
    messages: tuple[ChatMessage, ...]
    usage: Usage = Usage()
    sequel: Sequel | None = optional(None)


class Placement(Record):
    """Where a take's prose tells something of the story's, by the id of its first line."""

    id: str
    start: int
    verbatim: bool = True
    """False if a model told it, somewhere in the stretch of prose that starts there."""


class Take(NarratorOutput):
    """One telling of a turn, as the narrator hands it to memory."""

    needs_reading: bool = True
    """False if the narrator has itself made every change that the prose tells of."""
    quoted: tuple[str, ...] = optional(())
    """The story's own words, which the prose may hold as they were written."""
    placed: tuple[Placement, ...] = optional(())
    spans: tuple[LineSpan, ...] = optional(())
    """The lines of prose that the author gave in play, where its chunks do not say all."""
    moved: dict[str, int] = optional({})
    """What the action adds to numbers that are `free`, by name or by label."""
    injections_told: tuple[str, ...] = ()
    prompts: tuple[SentPrompt, ...] = ()


class Finding(Record):
    """A place where the prose and canon disagree."""

    code: FindingCode
    message: str
    sentence: str
    fact: str
    entity_id: str | None = None


class Drop(Record):
    """A change that was proposed, and kept out of canon."""

    change: str
    """In plain words."""
    sentence: str
    """The one that it cited. Empty if there is no such sentence."""
    reason: DropReason
    message: str


class UpdateStats(Record):
    characters: int = 0
    locations: int = 0
    objects: int = 0
    entities_created: int = 0
    loops_created: int = 0
    loops_resolved: int = 0
    relationships: int = 0
    dropped: int = 0


class Extraction(Record):
    status: ExtractionStatus = "pending"
    stats: UpdateStats = UpdateStats()
    changes: tuple[Change, ...] = ()
    findings: tuple[Finding, ...] = ()
    reason: str | None = None
    """Why it was skipped, or why it is still pending."""
    drops: tuple[Drop, ...] = Field(default=(), exclude_if=lambda drops: not drops)
    event: str = Field(default="", exclude_if=lambda event: not event)
    """What happened in the turn, in one line."""


class Failure(Record):
    code: str
    detail: str


class Turn(NarratorOutput):
    id: str
    parent_id: str | None = None
    number: int
    """Its place on its branch, from 1."""
    status: TurnStatus = "open"
    action: Action
    lines: tuple[Line | GameCommand, ...] = ()
    """The prose, for a game that shows one line at a time."""
    choices: tuple[Offer, ...] = ()
    suggested: Offer | None = None
    """The one of them that the player's words meant."""
    beats: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    granted: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """Those that it took, in order."""
    cards: tuple[str, ...] = ()
    """Those that it drew, in order."""
    hub: str | None = None
    """Where it leaves the player, if not at a beat."""
    entry: str | None = None
    """The one that it leaves open, whose choices these are."""
    state: dict[str, Argument] = Field(default_factory=dict)
    """Every variable. Those of a script are added when the turn leaves memory."""
    shown: tuple[Shown, ...] = ()
    ending: Ending | None = None
    extraction: Extraction = Extraction()
    prepared: bool = False
    """It was written ahead, and served with no model call."""
    offstage: bool = False
    """A scene that the player did not witness. A token is shown nothing of it."""
    error: Failure | None = None
    player_ids: dict[str, str] = optional({})
    """What a token is given in place of each id here that was made from the story's words."""

    @property
    def changes(self) -> tuple[Change, ...]:
        """All that the turn did to the world, in order."""
        return (*self.mutation_batch.mutations, *self.extraction.changes)

    @property
    def settled(self) -> bool:
        return self.status == "complete" and self.extraction.status != "pending"


class Restart(Record):
    """The data of `turn.restarted`: drop every chunk of an earlier attempt."""

    attempt: int
    reason: str


class WorldUpdate(Record):
    """The data of `world.updated`."""

    tick: int
    extraction: Extraction
    offstage: bool = False
    choices: tuple[Offer, ...] | None = None
    """What is on offer now that canon has settled. None unless the turn is still the head."""
    player_ids: dict[str, str] = optional({})
