"""The memory service: each message routed to its handler, and the sweep."""

import asyncio
import random
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, Final, get_type_hints

import structlog

from fablewire.memory.handlers import (
    extraction,
    injections,
    narration,
    playthroughs,
    polishing,
    reading,
    statistics,
    stories,
    turns,
    versions,
)
from fablewire.memory.jobs import counting, retention, sweep
from fablewire.memory.jobs.proofs import Proofs
from fablewire.memory.jobs.transfers import Transfers
from fablewire.memory.recall.asking import Gathered
from fablewire.memory.recall.index import RecallIndex
from fablewire.memory.recall.suggesting import nearest
from fablewire.memory.rules.upgrades import upgrading
from fablewire.memory.scheduling.admission import AdmissionControl
from fablewire.memory.scheduling.pacing import Pacer, Transact
from fablewire.memory.store import secrets, spending
from fablewire.memory.store.caches import PlaybookCache
from fablewire.memory.store.database import Database
from fablewire.memory.store.play import tallies
from fablewire.memory.store.probe import takes_writes
from fablewire.memory.store.schema import migrate
from fablewire.memory.transaction.outbox import Outbox
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.memory.worlds import Worlds
from fablewire.shared.api.context import Recollection, TurnContext
from fablewire.shared.api.requests import Say
from fablewire.shared.api.turns import Turn
from fablewire.shared.api.views import Recalled
from fablewire.shared.bus import Bus, Handler
from fablewire.shared.errors import Unavailable
from fablewire.shared.messages.extraction import RecallBefore
from fablewire.shared.messages.narration import (
    ClaimTurn,
    FindNearest,
    ForeseeTurn,
    PreviewTurn,
    TakeMeaning,
)
from fablewire.shared.messages.operating import CheckReady, Outcome
from fablewire.shared.messages.playing import (
    Begun,
    OpenTurn,
    Recall,
    ResendTurn,
    RetryTurn,
    StartPlaythrough,
    Upgrade,
)
from fablewire.shared.settings import Settings
from fablewire.shared.stream import EventStream

log = structlog.get_logger()

Job = Callable[[UnitOfWork, Any], Any]

READS: Final[tuple[Job, ...]] = (
    injections.list_injections,
    playthroughs.check_token,
    playthroughs.get_payer,
    playthroughs.is_public,
    polishing.get_cached_replies,
    polishing.get_part,
    reading.get_playthrough,
    reading.get_prompts,
    reading.get_turn,
    reading.get_usage,
    reading.get_words,
    reading.list_playthroughs,
    reading.list_turns,
    reading.was_done,
    turns.get_free_text,
    stories.get_story,
    stories.list_stories,
    versions.list_versions,
)
# They acknowledge nothing to a client, so a power cut may lose them. Whatever answers with a
# parcel is here too, since a large one is stored.
_CASUAL_WRITES: Final[tuple[Job, ...]] = (
    extraction.claim_scene,
    extraction.renew_reading,
    narration.get_thread,
    narration.keep_prepared,
    narration.keep_summary,
    narration.record_spend,
    narration.reserve_tokens,
    narration.restart_turn,
    polishing.cache_reply,
    polishing.claim_step,
    polishing.get_job_at_gate,
    polishing.put_part,
    polishing.renew_step,
    reading.get_own_playbook,
    statistics.get_statistics,
    stories.get_playbook,
    stories.get_source,
    versions.get_edits,
    versions.get_unrecorded,
)
WRITES: Final[tuple[Job, ...]] = (
    injections.cancel_injection,
    extraction.apply_facts,
    narration.commit_turn,
    narration.fail_turn,
    narration.renew_claim,
    playthroughs.add_token,
    playthroughs.delete_owner,
    playthroughs.delete_playthrough,
    playthroughs.fork,
    playthroughs.rewind,
    polishing.abandon_polish,
    polishing.begin_decision,
    polishing.finish_step,
    stories.add_story,
    stories.delete_story,
    stories.offer_example,
    turns.add_scene,
    turns.cancel_turn,
    turns.inject,
    turns.read_again,
    turns.rewrite_turn,
    versions.add_translations,
    versions.record_edits,
    versions.restore_version,
)
# Their cost grows with a world or a playthrough, so they are paced.
_BULK_READS: Final[tuple[Job, ...]] = (reading.get_history, reading.get_world)
_BULK_WRITES: Final[tuple[Job, ...]] = (turns.edit_world, turns.change_language)
_READY_SECONDS: Final = 4
_SWEEPS_PER_TIDY: Final = 300
_GAMES_PER_SWEEP: Final = 25
_CHANGES_PER_FOLD: Final = 2_000


class MemoryService:
    def __init__(
        self,
        bus: Bus,
        stream: EventStream,
        database: Database,
        settings: Settings,
        *,
        alone: bool,
    ) -> None:
        """`alone`: every service runs in this process, so no work survived its last stop."""
        self._bus, self._database, self._settings, self._alone = bus, database, settings, alone
        self._stream = stream
        worlds = Worlds(PlaybookCache())
        self._index = RecallIndex(database, settings, worlds)
        self._outbox = Outbox(database, bus, stream, self._index, worlds, settings)
        self._write_casually = partial(self._outbox.write, durable=False)
        self._admission = AdmissionControl(database, settings.backlog_seconds)
        self._pacer, self._proofs = Pacer(), Proofs(bus, self._outbox)
        self._sweeper: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self._database.write(migrate)
        secret = await self._database.write(secrets.for_saves)
        transfers = Transfers(self._outbox, self._pacer, secret)
        if self._alone:
            await self._outbox.write(sweep.recall_all_work)
        await self._index.start()
        await self._bus.serve(
            [
                *(_handler(job, self._outbox.read) for job in READS),
                *(_handler(job, self._outbox.write) for job in WRITES),
                *(_handler(job, self._write_casually) for job in _CASUAL_WRITES),
                *(_handler(job, self._outbox.read, self._pacer) for job in _BULK_READS),
                *(_handler(job, self._outbox.write, self._pacer) for job in _BULK_WRITES),
                self._check_ready,
                self._start_playthrough,
                self._open_turn,
                self._retry_turn,
                self._resend_turn,
                transfers.export_save,
                transfers.get_tree,
                transfers.import_save,
                self._upgrade,
                self._claim_turn,
                self._take_meaning,
                self._find_nearest,
                self._preview_turn,
                self._foresee_turn,
                self._recall,
                self._recall_before,
            ]
        )
        self._sweeper = asyncio.create_task(self._keep_sweeping())

    async def close(self) -> None:
        if self._sweeper:
            self._sweeper.cancel()
            await asyncio.wait([self._sweeper])
        with suppress(Unavailable):
            await self._outbox.strike_published()
        await self._index.close()

    async def _check_ready(self, query: CheckReady) -> bool:
        # Each probe that waits for a frozen database would take up a place meant for a query.
        with suppress(TimeoutError):
            async with asyncio.timeout(_READY_SECONDS):
                return await self._stream.healthy() and await takes_writes(self._database)
        return False

    async def _start_playthrough(self, query: StartPlaythrough) -> Begun:
        self._admission.admit()
        return await self._outbox.write(partial(playthroughs.start, query=query))

    async def _open_turn(self, query: OpenTurn) -> Turn:
        self._admission.admit()
        if self._settings.model_for("narrator") and isinstance(query.action, Say):
            self._index.expect(query.action.text)
        return await self._outbox.write(partial(turns.open_turn, query=query))

    async def _retry_turn(self, query: RetryTurn) -> Turn:
        self._admission.admit()
        return await self._outbox.write(partial(turns.retry_turn, query=query))

    async def _resend_turn(self, query: ResendTurn) -> Turn:
        self._admission.admit()
        return await self._outbox.write(partial(turns.resend_turn, query=query))

    async def _upgrade(self, query: Upgrade) -> None:
        """A proof can take seconds, so polish makes it, between two transactions."""
        paced = partial(self._pacer.paced, query.playthrough_id, self._outbox.write)
        async with self._pacer.queueing(query.playthrough_id):
            try:
                await paced(partial(turns.upgrade, query=query))
            except upgrading.Unproved as unproved:
                await self._proofs.require(unproved.landing, query)
                await paced(partial(turns.upgrade, query=query, proved=unproved.landing))

    async def _claim_turn(self, query: ClaimTurn) -> TurnContext | None:
        return await self._recalling(
            await self._write_casually(partial(narration.claim_turn, query=query))
        )

    async def _take_meaning(self, query: TakeMeaning) -> TurnContext | None:
        return await self._recalling(
            await self._write_casually(partial(narration.take_meaning, query=query))
        )

    async def _find_nearest(self, query: FindNearest) -> int | None:
        return await nearest(self._index.embedder, query.line, query.labels)

    async def _preview_turn(self, query: PreviewTurn) -> TurnContext | None:
        if self._admission.is_busy:
            return None
        return await self._recalling(
            await self._write_casually(partial(narration.preview_turn, query=query))
        )

    async def _foresee_turn(self, query: ForeseeTurn) -> TurnContext | None:
        if self._admission.is_busy:
            return None
        return await self._recalling(
            await self._outbox.read(partial(narration.foresee_turn, query=query))
        )

    async def _recall(self, query: Recall) -> Recalled:
        search = await self._outbox.read(partial(reading.recall, query=query))
        return await self._index.search(search, patient=True)

    async def _recall_before(self, query: RecallBefore) -> tuple[Recollection, ...]:
        search = await self._outbox.read(partial(extraction.recall_before, query=query))
        return (await self._index.search(search, patient=True)).results

    async def _recalling(self, briefing: Gathered | None) -> TurnContext | None:
        return await self._index.completed(briefing) if briefing else None

    async def _keep_sweeping(self) -> None:
        lease = self._settings.lease_seconds
        # After an outage, live workers get time to renew their leases before any is judged dead.
        pause, grace = min(1, lease / 4), lease / 2
        await asyncio.sleep(0 if self._alone else grace)
        untidy = False
        for number in count():
            untidy = untidy or number % _SWEEPS_PER_TIDY == 0
            try:
                untidy = await self._sweep(tidy=untidy)
                await asyncio.sleep(pause)
            except Unavailable:
                while not (await self._bus.healthy() and await self._database.healthy()):
                    await asyncio.sleep(pause)
                await asyncio.sleep(grace)

    async def _sweep(self, *, tidy: bool) -> bool:
        """True if there is more to tidy."""
        if not await self._bus.healthy():
            raise Unavailable("The bus is down.")
        await self._outbox.strike_published()
        await self._outbox.scrub_deleted()
        jobs: list[Callable[[UnitOfWork], object]] = [*await self._outbox.read(sweep.owed)]
        jobs += [sweep.tidy, *retention.jobs(self._settings)] if tidy else []
        # One piece of work that cannot be mended must not stop the sweep for all the others.
        doing = (*map(self._outbox.write, jobs), self._keep_statistics())
        outcomes = await asyncio.gather(*doing, return_exceptions=True)
        for outcome in outcomes:
            if isinstance(outcome, Exception) and not isinstance(outcome, Unavailable):
                log.error("the sweep failed", exc_info=outcome)
        return True in outcomes

    async def _keep_statistics(self) -> None:
        """One small transaction at a time, so that players' turns come in between."""
        database = self._database
        more = await database.read(tallies.has_changes)
        while more:
            more = await database.write(
                partial(tallies.fold, limit=_CHANGES_PER_FOLD), durable=False
            )
        waiting = await database.read(partial(tallies.uncounted, limit=_GAMES_PER_SWEEP))
        # In any order, so that one which cannot be read does not keep the rest waiting for good.
        for key in random.sample(waiting, len(waiting)):
            if not self._admission.is_busy:
                look = partial(counting.past_of, playthrough_id=key)
                past = await self._outbox.read(look, slow=True)
                await self._write_casually(
                    partial(counting.count_past, playthrough_id=key, past=past)
                )


def _handler(job: Job, transact: Transact, pacer: Pacer | None = None) -> Handler:
    """The job as the bus wants it: a coroutine, annotated with the message that it handles."""

    async def handle(message: Any) -> Any:
        run = partial(pacer.run, message.playthrough_id, transact) if pacer else transact
        return await run(partial(_with_spends, job, message))

    handle.__annotations__["message"] = list(get_type_hints(job).values())[1]
    return handle


def _with_spends(job: Job, message: Any, work: UnitOfWork) -> Any:
    # First, since an owner is locked before their playthroughs.
    for spend in message.spends if isinstance(message, Outcome) else ():
        spending.record(work.connection, spend, work.now)
    return job(work, message)
