"""Between memory and the extractor. A turn is sent to be read only once its parent is settled."""

from typing import ClassVar, Self

from fablewire.shared.api.context import Recollection
from fablewire.shared.api.turns import Action, DialogueChunk, Drop, Finding
from fablewire.shared.api.usage import Account
from fablewire.shared.messages import Command, Job, Priority, Query, Service
from fablewire.shared.messages.operating import Outcome
from fablewire.shared.plot.playbook import Manner
from fablewire.shared.schema import Record
from fablewire.shared.world.changes import Change
from fablewire.shared.world.entities import World


class SceneToRead(Record):
    """Prose to be read, with the canon to read it against."""

    action: Action
    prose: tuple[DialogueChunk, ...]
    is_fixed: bool = False
    """The action and the prose are wholly the author's words, which other players may be told."""
    authored: tuple[str, ...] = ()
    """The author's words that the prose tells or retells. Anyone may know what they say."""
    world: World
    """With `committed` applied."""
    committed: tuple[Change, ...] = ()
    """What the turn itself has changed. Prose that tells of these is no news, and no conflict."""
    witnesses: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()
    """The labels of the story's shown numbers, of which canon keeps no pile."""
    manner: Manner = Manner()
    account: Account = Account()
    may_spend: bool = True
    elapsed_seconds: int = 0
    """How far the action has moved the clock already."""
    overtaken: tuple[str, ...] = ()
    """If the turn is read late, the entities of which later turns have spoken."""


class ExtractFacts(Job):
    to: ClassVar[Service] = "extractor"
    turn_id: str
    scene: SceneToRead | None = None

    def unbriefed(self) -> Self:
        return self.but(scene=None)

    def given_up(self, reason: str) -> Command:
        return ApplyFacts(turn_id=self.turn_id, skipped=reason)


class ClaimScene(Query[SceneToRead | None]):
    """None if the turn is settled or gone, or another claimant holds it."""

    priority: ClassVar[Priority] = "last"
    turn_id: str
    claimant: str


class RenewReading(Query[bool]):
    """False if the turn is no longer this claimant's to read."""

    turn_id: str
    claimant: str


class ApplyFacts(Outcome):
    turn_id: str
    facts: tuple[Change, ...] = ()
    findings: tuple[Finding, ...] = ()
    dropped: int = 0
    skipped: str | None = None
    """Why the prose could not be read, if it could not."""
    outage: bool = False
    """The model was away, so the turn may be read if it is tried again."""
    drops: tuple[Drop, ...] = ()
    restated: tuple[Change, ...] = ()
    """What the prose tells that was so already, or that canon would not take."""
    event: str = ""

    def given_up(self, reason: str) -> Command | None:
        skipped = ApplyFacts(turn_id=self.turn_id, skipped=reason, spends=self.spends)
        return None if self.skipped else skipped


class RecallBefore(Query[tuple[Recollection, ...]]):
    """Recall on the branch that leads up to a turn, leaving out the turn itself."""

    turn_id: str
    query: str
    count: int = 10
    witness: str | None = None
