"""One live turn, from its lead-in to its commit.

- A claimed turn ends in a commit or a failure, unless memory says that it is over.
- The chunks of the attempt that is committed, joined, are its prose.
- A choice falls back on the author's words, and a look on canon. While the model is known to be
  down, they do so without trying it. Improvising fails, and so does a retry that has a good
  telling to lose.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Final, TypeVar

import structlog

from fablewire.narrator.action.classify import elapsed_seconds
from fablewire.narrator.action.lead_in import lead_in
from fablewire.narrator.action.outline import outline
from fablewire.narrator.chunk_sender import ChunkSender
from fablewire.narrator.circuit_breaker import CircuitBreaker
from fablewire.narrator.offline.plain import choices_it_may_mean, needs_a_model, tell_plainly
from fablewire.narrator.reply.judging import Meant
from fablewire.narrator.reply.screening import Blocked, Chunks
from fablewire.narrator.reply.take import Narration, merged, take_of, text_of
from fablewire.narrator.teller import Teller, needs_writing
from fablewire.shared.api.context import Trigger, TurnContext
from fablewire.shared.api.turns import Failure
from fablewire.shared.bus import Bus
from fablewire.shared.bus.leases import while_held
from fablewire.shared.errors import Unavailable
from fablewire.shared.language.tags import is_english
from fablewire.shared.messages.narration import (
    Attempt,
    ClaimTurn,
    CommitTurn,
    FailTurn,
    FindNearest,
    NarrateTurn,
    RenewClaim,
    RestartTurn,
    TakeMeaning,
    Wanted,
)
from fablewire.shared.messages.operating import Outcome
from fablewire.shared.model import Bill, ModelError
from fablewire.shared.model.spending import HeldSpends
from fablewire.shared.process import metrics
from fablewire.shared.process.backoff import pauses
from fablewire.shared.prompts import composed
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings
from fablewire.shared.stream import EventStream
from fablewire.shared.typed.nouns import named_as_in
from fablewire.shared.world.acquaintance import as_known

_OUT_OF_TOKENS: Final = Failure(
    code="budget_exhausted",
    detail="Today's token budget is spent, so free text and retries must wait. Choices still work.",
)
_MODEL_DOWN: Final = Failure(code="model_failed", detail="The model is not answering.")
_Result = TypeVar("_Result")

log = structlog.get_logger()


class TurnOver(Exception):
    """Memory has given the turn to another, or it has been cancelled."""


class LiveTurn:
    def __init__(
        self,
        bus: Bus,
        stream: EventStream,
        settings: Settings,
        command: NarrateTurn,
        breaker: CircuitBreaker | None,
        spends: HeldSpends,
    ) -> None:
        self._spends = spends
        self._breaker = breaker
        self._bus = bus
        self._stream = stream
        self._settings = settings
        self._claimant = command.grant.claimant if command.grant else new_id("narrator")
        self._elapsed = elapsed_seconds(command.action)
        self._sender = ChunkSender(stream, command.attempt)
        self._command = command
        self._lead_in = ""
        self._wanted = Wanted()
        self._silent_since: float | None = time.monotonic()

    @property
    def _attempt(self) -> Attempt:
        return self._sender.attempt

    async def begin(self, wanted: Wanted) -> TurnContext:
        self._wanted = wanted
        templates = {"lead_in": self._command.lead_in} if self._command.lead_in else {}
        self._lead_in = await composed(templates, partial(lead_in, self._command))
        await self._sender.lead_in(self._lead_in)
        if (brief := self._command.brief) and brief.serves(wanted, self._elapsed):
            return brief.context
        claim = ClaimTurn(
            attempt=self._attempt,
            claimant=self._claimant,
            wanted=wanted,
            elapsed_seconds=self._elapsed,
        )
        context = await self._through_outage(partial(self._bus.ask, claim))
        if context is None:
            await self._sender.flush()
            raise TurnOver
        return context

    async def without_a_judge(self, context: TurnContext) -> TurnContext:
        """A line that has no answer of its own may be near a choice, which is then suggested."""
        if is_english(context.manner.language) and (offers := choices_it_may_mean(context)):
            line = ", ".join(context.action.rest) if context.action.taken else context.action.text
            labels, world = tuple(x.words for x in offers), as_known(context.world, context.named)
            query = FindNearest(line=named_as_in(labels, line, world), labels=labels)
            asking = self._through_outage(partial(self._bus.ask, query, seconds=60))
            if (place := await self._while_held(asking)) is not None:
                context = await self._take(offers[place].but(is_guess=True))
        return context.unjudged()

    async def tell_plainly(self, context: TurnContext) -> None:
        await self._commit(tell_plainly(context), context, Bill())

    async def tell(self, context: TurnContext, teller: Teller) -> bool:
        """With the model, or else as well as can be done without. True if the model served."""
        while True:
            try:
                return await self._tell(context, teller)
            except Meant as meant:
                context = await self._take(meant.trigger)
            teller.follow(context)

    async def _take(self, trigger: Trigger) -> TurnContext:
        if self._sender.said:
            await self._restart("The action turned out to be one of the story's own.")
        query = TakeMeaning(
            attempt=self._attempt,
            trigger=trigger,
            wanted=self._wanted,
            elapsed_seconds=self._elapsed,
        )
        context = await self._through_outage(partial(self._bus.ask, query))
        if context is None:
            raise TurnOver
        return context

    async def _tell(self, context: TurnContext, teller: Teller) -> bool:
        outcome: Narration | Failure = _OUT_OF_TOKENS
        if context.action.choice_id and self._breaker and self._breaker.is_open:
            teller.stop_judging()
        if self._does_without(context):
            outcome = _MODEL_DOWN
        elif context.may_spend or not needs_writing(outline(context)):
            outcome = await self._try(teller)
            is_final = outcome is _OUT_OF_TOKENS or self._does_without(context)
            if isinstance(outcome, Failure) and not is_final:
                await self._restart(outcome.detail)
                # The client has just cleared the page, and the model may be slow again.
                await self._sender.lead_in(self._lead_in)
                outcome = await self._try(teller)
        if isinstance(outcome, Narration):
            await self._commit(outcome, context, teller.bill)
        elif needs_a_model(context):
            await self._finish(FailTurn(attempt=self._attempt, failure=outcome), "failed")
        else:
            if self._sender.said:
                await self._restart(outcome.detail)
            await self._commit(tell_plainly(context), context, teller.bill, degraded=True)
        return isinstance(outcome, Narration)

    def _does_without(self, context: TurnContext) -> bool:
        is_down = self._breaker is not None and self._breaker.is_open
        return is_down and needs_writing(outline(context)) and not needs_a_model(context)

    async def _try(self, teller: Teller) -> Narration | Failure:
        try:
            telling = await self._while_held(teller.tell(self._say))
        except (ModelError, Blocked, Unavailable) as error:
            log.warning("a try at a turn failed", turn_id=self._attempt.turn_id, reason=str(error))
            if isinstance(error, ModelError) and error.fault == "too_long":
                teller.window = teller.window.halved()
            return _failure(error)
        if telling is None:
            raise TurnOver
        return telling

    async def _while_held(self, work: Coroutine[None, None, _Result]) -> _Result | None:
        renewal = partial(RenewClaim, attempt=self._attempt)
        return await while_held(work, self._bus, renewal, self._settings.lease_seconds)

    def _say(self, chunks: Chunks) -> None:
        self._sender.say(chunks)
        if chunks and self._silent_since is not None:
            meaning = "From the narrator's taking up a turn to its first word, lead-in aside."
            waits = metrics.histogram("first_word_seconds", meaning)
            waits.observe(time.monotonic() - self._silent_since)
            self._silent_since = None

    async def _restart(self, reason: str) -> None:
        await self._sender.flush()
        restart = RestartTurn(attempt=self._attempt, claimant=self._claimant, reason=reason)
        attempt = await self._through_outage(partial(self._bus.ask, restart))
        if attempt is None:
            raise TurnOver
        self._sender = ChunkSender(self._stream, attempt)

    async def _commit(
        self, telling: Narration, context: TurnContext, bill: Bill, *, degraded: bool = False
    ) -> None:
        if self._sender.said and self._sender.said != text_of(telling.chunks):
            await self._restart("Some of what was sent is no part of the story.")
        if not self._sender.said:
            self._say(merged(telling.chunks))
        take = take_of(telling, context, bill, degraded=degraded)
        commit = CommitTurn(attempt=self._attempt, take=take)
        await self._finish(commit, "degraded" if degraded else "told")

    async def _finish(self, verdict: Outcome, outcome: str) -> None:
        await self._sender.flush()
        await self._through_outage(partial(self._spends.send, self._bus, verdict))
        metrics.counter("narrated_turns", "Live turns.", "outcome").labels(outcome).inc()
        log.info("turn narrated", turn_id=self._attempt.turn_id, outcome=outcome)

    async def _through_outage(self, call: Callable[[], Awaitable[_Result]]) -> _Result:
        """Leaving an outage to the bus would start the handler afresh, and lose the claim."""
        deadline = time.monotonic() + self._settings.turn_deadline_seconds
        waits = pauses(0.1, 2)
        while True:
            try:
                return await call()
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(next(waits))


def _failure(error: ModelError | Blocked | Unavailable) -> Failure:
    if isinstance(error, Unavailable):
        detail = "Moderation is not answering, and unchecked prose is never sent."
        return Failure(code="moderation_unavailable", detail=detail)
    if isinstance(error, ModelError) and error.fault == "over_budget":
        return _OUT_OF_TOKENS
    # A refusal's message quotes the model, whose words nothing has checked.
    refused = isinstance(error, ModelError) and error.fault == "refused"
    detail = "The model declined to answer." if refused else str(error)
    return Failure(code="model_failed", detail=detail)
