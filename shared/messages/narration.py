"""Between memory and the narrator.

A turn is told under an attempt number. An attempt has one claimant, who renews its lease while
it works. As a rule the first attempt comes claimed, with its context. Memory starts the next
attempt when a lease runs out, and accepts a commit only for the current one.
"""

from typing import ClassVar, Self

from fablewire.shared.api.context import Thread, Trigger, TurnContext
from fablewire.shared.api.turns import Action, Clickable, Failure, Offer, Take
from fablewire.shared.api.usage import Account, Spend
from fablewire.shared.messages import Command, Job, Lane, Priority, Query, Service
from fablewire.shared.messages.operating import Outcome
from fablewire.shared.plot.playbook import Manner
from fablewire.shared.schema import Record, optional


class Attempt(Record):
    playthrough_id: str
    turn_id: str
    number: int


class Wanted(Record):
    """What a narrator needs of a context. It is the same for all its turns."""

    thread_chars: int = 0
    """Turns older than the latest summary, or than this much text, are left out."""
    recollections: int = 0
    last_prompt: bool = False


class Brief(Record):
    """A context that was gathered before any narrator had seen the action."""

    wanted: Wanted
    context: TurnContext
    quiet_seconds: int | None = None
    """An action that takes this long brings an injection due, or moves a number."""

    def serves(self, wanted: Wanted, elapsed_seconds: int) -> bool:
        is_quiet = self.quiet_seconds is None or elapsed_seconds < self.quiet_seconds
        return is_quiet and wanted == self.wanted


class NarrateTurn(Job):
    to: ClassVar[Service] = "narrator"
    priority: ClassVar[Priority] = "normal"
    attempt: Attempt
    action: Action
    voice: str = ""
    tone: tuple[str, ...] = ()
    lead_in: str = ""
    """The story's own `lead_in` template, if it has one."""
    lead_ins: dict[str, str] = optional({})
    """The template's lines in the playthrough's language."""
    brief: Brief | None = None

    def unbriefed(self) -> Self:
        return self.but(brief=None)

    def given_up(self, reason: str) -> Command:
        failure = Failure(code="narration_failed", detail=reason)
        return FailTurn(attempt=self.attempt, failure=failure)


class ClaimTurn(Query[TurnContext | None]):
    """None if the attempt is over or is another's. Asking again as the same claimant is safe."""

    priority: ClassVar[Priority] = "first"
    attempt: Attempt
    claimant: str
    wanted: Wanted
    elapsed_seconds: int = 0
    """How far the action moves the clock, which decides the injections that are due."""


class TakeMeaning(Query[TurnContext | None]):
    """The model has found that a typed action does this. Gives the turn's context afresh.

    None if the attempt is over. It changes nothing if the trigger is not open, or if the action has
    been given a meaning since it was listed.
    """

    priority: ClassVar[Priority] = "first"
    attempt: Attempt
    trigger: Trigger
    wanted: Wanted
    elapsed_seconds: int = 0


class FindNearest(Query[int | None]):
    """The place of the label that an English line probably means, by the embedding model.

    Just after memory starts, the answer may wait most of a minute for that model to load.
    """

    priority: ClassVar[Priority] = "first"
    line: str
    labels: tuple[str, ...]


class RenewClaim(Query[bool]):
    """False if the attempt is over, and the work should stop."""

    attempt: Attempt


class RestartTurn(Query[Attempt | None]):
    """Has clients drop the attempt's chunks, and grants the claimant the next attempt."""

    attempt: Attempt
    claimant: str
    reason: str


class CommitTurn(Outcome):
    attempt: Attempt
    take: Take

    def given_up(self, reason: str) -> Command:
        failure = Failure(code="commit_failed", detail=reason)
        return FailTurn(attempt=self.attempt, failure=failure, spends=self.spends)


class FailTurn(Outcome):
    attempt: Attempt
    failure: Failure


class PrepareReplies(Command):
    """The head has settled: write ahead what the player may do next."""

    to: ClassVar[Service] = "narrator"
    lane: ClassVar[Lane] = "background"
    playthrough_id: str
    turn_id: str
    choices: tuple[Offer, ...] = ()
    clickables: tuple[Clickable, ...] = ()


class PreviewTurn(Query[TurnContext | None]):
    """The context that an action would have.

    None if the player has moved on, the reply is in hand, or memory is too busy.
    """

    priority: ClassVar[Priority] = "last"
    playthrough_id: str
    parent_id: str
    action: Action
    wanted: Wanted
    elapsed_seconds: int = 0


class ReadAhead(Command):
    """Have the model's server read as much of the next prompt as is known."""

    to: ClassVar[Service] = "narrator"
    lane: ClassVar[Lane] = "background"
    playthrough_id: str


class ForeseeTurn(Query[TurnContext | None]):
    """The context that a typed action would have, but for its words.

    None if the player has acted already, the story is over, or memory is too busy.
    """

    priority: ClassVar[Priority] = "last"
    playthrough_id: str
    wanted: Wanted


class KeepPrepared(Outcome):
    lane: ClassVar[Lane] = "background"
    playthrough_id: str
    parent_id: str
    action: Action
    revision: int
    take: Take


class SummariseThread(Command):
    """From the narrator to itself: fold the thread, up to and including a turn, into a summary."""

    to: ClassVar[Service] = "narrator"
    lane: ClassVar[Lane] = "background"
    playthrough_id: str
    through_turn_id: str


class ThreadToSummarise(Record):
    thread: Thread
    manner: Manner
    account: Account
    may_spend: bool


class GetThread(Query[ThreadToSummarise | None]):
    """None if the turn is gone, or its summary is written or in hand."""

    priority: ClassVar[Priority] = "last"
    playthrough_id: str
    through_turn_id: str
    chars: int


class KeepSummary(Outcome):
    lane: ClassVar[Lane] = "background"
    through_turn_id: str
    summary: str


class RecordSpend(Command):
    spend: Spend


class CheckAction(Query[None]):
    """From the gateway. Refused with `content_blocked` if moderation flags the text."""

    to: ClassVar[Service] = "narrator"
    text: str
