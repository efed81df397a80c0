"""The narrator's handlers."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from typing import Final

import structlog

from fablewire.narrator.action.classify import WANTED_PLAINLY, elapsed_seconds
from fablewire.narrator.action.outline import outline
from fablewire.narrator.circuit_breaker import CircuitBreaker
from fablewire.narrator.exam import JUDGE
from fablewire.narrator.live import LiveTurn, TurnOver
from fablewire.narrator.prompt.budget import Window
from fablewire.narrator.prompt.builder import Prompter, wanted
from fablewire.narrator.reply.judging import Meant
from fablewire.narrator.reply.screening import Blocked
from fablewire.narrator.reply.take import take_of
from fablewire.narrator.teller import Teller, summarise
from fablewire.shared.api.turns import Action
from fablewire.shared.bus import Bus
from fablewire.shared.bus.leases import Grants
from fablewire.shared.errors import Refusal, Unavailable
from fablewire.shared.messages.narration import (
    CheckAction,
    ForeseeTurn,
    GetThread,
    KeepPrepared,
    KeepSummary,
    NarrateTurn,
    PrepareReplies,
    PreviewTurn,
    ReadAhead,
    SummariseThread,
    Wanted,
)
from fablewire.shared.model import Bill, Model, ModelError
from fablewire.shared.model.exams import Candidate
from fablewire.shared.model.moderation import open_moderator
from fablewire.shared.model.spending import HeldSpends, holding_spends
from fablewire.shared.process import metrics
from fablewire.shared.prompts import composed
from fablewire.shared.settings import Settings
from fablewire.shared.stream import EventStream
from fablewire.shared.stream.cancellations import Cancellations

_HEAD_START_SECONDS: Final = 0.02
"""For a live turn's request to leave, before the replies that it made useless are cleared away."""

log = structlog.get_logger()


class NarratorService:
    def __init__(
        self, bus: Bus, stream: EventStream, settings: Settings, model: Model | None
    ) -> None:
        self._bus = bus
        self._stream = stream
        self._settings = settings
        self._model = CircuitBreaker(model, settings.first_token_seconds) if model else None
        self._judge = Candidate(JUDGE, self._model, settings) if self._model else None
        self._cancellations = Cancellations(stream)
        self._grants = Grants()
        self._watchers: list[asyncio.Task[None]] = []
        self._moderator = open_moderator(settings)
        self._preparing: dict[str, set[asyncio.Task[None]]] = defaultdict(set)
        self._abandoned = metrics.counter(
            "abandoned_reply_tokens", "Tokens spent on prepared replies that were never finished."
        )

    @property
    def _window(self) -> Window:
        tokens = self._settings.context_tokens
        tokens = self._model.window_within(tokens) if self._model else tokens
        return Window(tokens, self._settings.narrator_max_tokens)

    async def start(self) -> None:
        if self._model:
            watches = (self._cancellations.follow(), self._model.keep_probing())
            self._watchers = [asyncio.create_task(watch) for watch in watches]
        await self._bus.serve(
            [
                self.narrate_turn,
                self.prepare_replies,
                self._read_ahead,
                self.summarise_thread,
                self.check_action,
            ]
        )

    async def close(self) -> None:
        for watcher in self._watchers:
            watcher.cancel()
            await asyncio.wait([watcher])
        if self._judge:
            await self._judge.close()
        if self._moderator:
            await self._moderator.close()

    async def narrate_turn(self, command: NarrateTurn) -> None:
        turn_id = command.attempt.turn_id
        if not self._cancellations.has_heard_of(turn_id):
            async with holding_spends() as spends, self._cancellations.heeded(turn_id):
                await self._narrate(self._grants.take(command), spends)

    async def _narrate(self, command: NarrateTurn, spends: HeldSpends) -> None:
        playthrough_id = command.attempt.playthrough_id
        turn = LiveTurn(self._bus, self._stream, self._settings, command, self._model, spends)
        with suppress(TurnOver):
            context = await turn.begin(self._wanted)
            # The player has moved on, and a local model may have room for only one call.
            for work in self._preparing.get(playthrough_id, ()):
                asyncio.get_running_loop().call_later(_HEAD_START_SECONDS, work.cancel)
            patience = self._settings.lease_seconds / 4
            if context.plot.triggers and not await self._can_judge(patience):
                context = await turn.without_a_judge(context)
            if self._model is None:
                await turn.tell_plainly(context)
                return
            teller = Teller(self._model, self._moderator, self._window, context)
            if await turn.tell(context, teller):
                # So that the model is tested while the player reads.
                await self._can_judge(0)
                await self._tend_thread(playthrough_id, teller)

    async def _can_judge(self, seconds: float) -> bool:
        return self._judge is not None and await self._judge.passed_within(seconds)

    async def prepare_replies(self, command: PrepareReplies) -> None:
        if self._model and not self._model.is_open:
            work = self._prepare_in_order(self._model, command)
            await self._until_they_act(command.playthrough_id, work)

    async def _read_ahead(self, command: ReadAhead) -> None:
        if self._model and not self._model.is_open:
            work = self._send_next_prompt(self._model, command.playthrough_id)
            await self._until_they_act(command.playthrough_id, work)

    async def _until_they_act(self, playthrough_id: str, job: Coroutine[None, None, None]) -> None:
        work = asyncio.create_task(job)
        in_hand = self._preparing[playthrough_id]
        in_hand.add(work)
        try:
            await asyncio.wait([work])
        finally:
            work.cancel()
            in_hand.remove(work)
            if not in_hand:
                del self._preparing[playthrough_id]
        if not work.cancelled():
            work.result()

    async def summarise_thread(self, command: SummariseThread) -> None:
        query = GetThread(
            playthrough_id=command.playthrough_id,
            through_turn_id=command.through_turn_id,
            chars=self._window.prompt * 8,
        )
        if self._model is None or not (job := await self._bus.ask(query)) or not job.may_spend:
            return
        async with holding_spends() as spends:
            try:
                summary = await summarise(self._model, job, self._window)
            except ModelError as error:
                log.warning(
                    "no summary was written; a later turn will ask again", reason=str(error)
                )
                return
            kept = KeepSummary(through_turn_id=command.through_turn_id, summary=summary)
            await spends.send(self._bus, kept)

    async def check_action(self, query: CheckAction) -> None:
        if self._moderator and await self._moderator.flags(query.text):
            raise Refusal(422, "content_blocked", "Moderation has blocked this action.")

    @property
    def _wanted(self) -> Wanted:
        return wanted(self._window, cached=self._model.has_cache) if self._model else WANTED_PLAINLY

    async def _tend_thread(self, playthrough_id: str, teller: Teller) -> None:
        if turn := teller.summarise_through:
            # If the request is lost, the next turn makes it again.
            with suppress(Unavailable):
                await self._bus.send(
                    SummariseThread(playthrough_id=playthrough_id, through_turn_id=turn.id)
                )

    async def _send_next_prompt(self, model: Model, playthrough_id: str) -> None:
        needs = self._wanted.but(recollections=0)
        try:
            context = await self._bus.ask(ForeseeTurn(playthrough_id=playthrough_id, wanted=needs))
            if context and context.may_spend:
                context = context if await self._can_judge(0) else context.unjudged()
                prompt = await composed(
                    context.manner.prompts,
                    lambda: (
                        Prompter(context, self._window)
                        .ask(outline(context), before="", after="", absent=False)
                        .messages
                    ),
                )
                await model.read_ahead(prompt, bill=Bill(context.account))
        except (ModelError, Unavailable) as error:
            log.info("gave up reading ahead", reason=str(error))

    async def _prepare_in_order(self, model: Model, command: PrepareReplies) -> None:
        actions = [Action(kind="choice", choice_id=offer.id) for offer in command.choices]
        actions += [Action(kind="click", clickable_id=each.id) for each in command.clickables]
        try:
            for action in actions[: self._settings.prefetch]:
                await self._prepare(model, command, action)
        except (ModelError, Unavailable) as error:
            # Nobody is waiting, and a server that is failing is best left to live turns.
            log.info("gave up preparing replies", reason=str(error))

    async def _prepare(self, model: Model, command: PrepareReplies, action: Action) -> None:
        where = {"playthrough_id": command.playthrough_id, "parent_id": command.turn_id}
        preview = PreviewTurn(
            **where, action=action, wanted=self._wanted, elapsed_seconds=elapsed_seconds(action)
        )
        context = await self._bus.ask(preview)
        if context is None or not context.may_spend:
            return
        context = context if await self._can_judge(0) else context.unjudged()
        teller = Teller(model, self._moderator, self._window, context, ahead=True)
        kept = False
        try:
            async with holding_spends() as spends:
                take = take_of(await teller.tell(lambda chunks: None), context, teller.bill)
                reply = KeepPrepared(
                    **where, action=context.action, revision=context.revision, take=take
                )
                await spends.send(self._bus, reply)
                kept = True
        except (Blocked, Meant):
            pass  # It is told live, if it is asked for.
        finally:
            self._abandoned.inc(0 if kept else teller.bill.usage.total_tokens)
        # A player who only takes prepared replies has no live turn to do this.
        await self._tend_thread(command.playthrough_id, teller)
