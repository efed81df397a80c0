"""Polish's handlers. They only fetch, ask and store, for they may share a loop with live players.

The computing is in `tasks.py`, and is done in a worker process unless it turns out to be brief.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, TypeVar

import structlog

from fablewire.polish import tasks
from fablewire.polish.codes import Code, in_file, refuse
from fablewire.polish.drafts import ASSISTS_AT_ONCE, DraftChecker
from fablewire.polish.job import JobState, ask_due
from fablewire.polish.llm.asking import Asker
from fablewire.polish.passes.beats.shaping import Shaping
from fablewire.polish.passes.passages.plan import Options
from fablewire.polish.tasks import NAME, TaskResult
from fablewire.shared.api.etags import etag
from fablewire.shared.api.review import KeptEdits, ReviewEdits
from fablewire.shared.api.stories import PolishOptions, Progress, StoryInfo
from fablewire.shared.api.usage import Account
from fablewire.shared.bus import Bus
from fablewire.shared.bus.leases import while_held
from fablewire.shared.bus.parcels import pack, unpack
from fablewire.shared.errors import Refusal
from fablewire.shared.messages.parcels import Parcel
from fablewire.shared.messages.polishing import (
    Admitted,
    CacheReply,
    CheckPosition,
    CheckStory,
    ClaimStep,
    DecideReview,
    FinishStep,
    GetCachedReplies,
    GetJobAtGate,
    GetReview,
    Job,
    PolishStory,
    RenewStep,
)
from fablewire.shared.messages.versions import (
    CompareSources,
    JoinSources,
    MergeSources,
    RecoverEdits,
    Retranslate,
)
from fablewire.shared.model.base import Model
from fablewire.shared.model.moderation import open_moderator
from fablewire.shared.process.workers import Limits, Stopped, Workers
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings

_Result = TypeVar("_Result")

log = structlog.get_logger()

STEP_CALLS: Final = 64
"""Few enough that the day's budget, which memory checks between steps, is not far overshot."""
STEP_SECONDS: Final = 30

_AT_ONCE: Final = 4
"""In each of the two lanes. Each story in hand may take a few hundred megabytes."""
_SMALL_SOURCE_BYTES: Final = 128 << 10
_WORKERS: Final = Workers(Limits(seconds=300, megabytes=4096, niceness=5), most=2 * _AT_ONCE)
_MERGERS: Final = Workers(Limits(seconds=10, megabytes=2048, niceness=5), most=2)
"""The cost of a merge grows with the square of the number of changed lines."""
_AT_GATE: Final = Progress(phase="review")


class _RepliesInMemory:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def get(self, keys: Sequence[str]) -> Mapping[str, str]:
        batches = (tuple(keys[n : n + 500]) for n in range(0, len(keys), 500))
        found = [await self._bus.ask(GetCachedReplies(keys=batch)) for batch in batches]
        return {key: reply for replies in found for key, reply in replies.items()}

    async def put(self, key: str, reply: str) -> None:
        await self._bus.ask(CacheReply(key=key, reply=reply))


class PolishService:
    def __init__(self, bus: Bus, settings: Settings, model: Model | None) -> None:
        self._bus, self._settings, self._model = bus, settings, model
        self._moderator = open_moderator(settings) if model else None

    async def start(self) -> None:
        drafts = DraftChecker(self._bus, self._settings)
        handlers = (
            self.check_story,
            drafts.check_draft,
            drafts.find_route,
            drafts.assist,
            self.check_position,
            self.polish_story,
            self.get_review,
            self.decide_review,
            self.compare_sources,
            self.retranslate,
            self.join_sources,
            self.recover_edits,
            self.merge_sources,
        )
        queries = _AT_ONCE + ASSISTS_AT_ONCE
        await self._bus.serve(handlers, at_once={"background": _AT_ONCE, "queries": queries})

    async def close(self) -> None:
        if self._moderator:
            await self._moderator.close()

    async def check_story(self, query: CheckStory) -> Admitted:
        source = await unpack(self._bus, query.source)
        return await self._compute(tasks.admit, source, PolishOptions())

    async def check_position(self, query: CheckPosition) -> str:
        body = await unpack(self._bus, query.playbook)
        try:
            return await _WORKERS.run(tasks.check_position, body, query.position, query.unread)
        except Stopped as stopped:
            return f"The proof that the player could finish was given up: it {stopped}."

    async def polish_story(self, command: PolishStory) -> None:
        step, claimant, progress = command.step, new_id("polisher"), [Progress()]
        if job := await self._bus.ask(ClaimStep(step=step, claimant=claimant)):
            await while_held(
                self._take_step(job, progress),
                self._bus,
                lambda: RenewStep(step=step, claimant=claimant, progress=progress[-1]),
                self._settings.lease_seconds,
            )

    async def get_review(self, query: GetReview) -> Parcel:
        job = await self._bus.ask(GetJobAtGate(story_id=query.story_id))
        source, state = await self._open(job)
        tag = etag(job.step.version, job.step.job, job.step.number)
        review = await self._compute(tasks.show_review, source, job.options, state, tag)
        return await pack(self._bus, review)

    async def decide_review(self, query: DecideReview) -> StoryInfo:
        at_the_gate = GetJobAtGate(story_id=query.story_id, based_on=query.based_on)
        job = await self._bus.ask(at_the_gate)
        source, state = await self._open(job)
        outcome = await self._compute(
            tasks.take_decision, source, job.options, state, query.decision
        )
        at_gate = query.decision.action == "edit"
        info = await self._bus.ask(await self._paused(job, outcome, at_gate, Progress()))
        if info is None:
            if query.based_on:
                # Refuses it as it would have, had the other come a moment sooner.
                await self._bus.ask(at_the_gate)
            raise Refusal(409, "not_awaiting_review", "Another decision or version came first.")
        return info

    async def compare_sources(self, query: CompareSources) -> Parcel:
        old, new = await unpack(self._bus, query.old), await unpack(self._bus, query.new)
        is_small = len(old) + len(new) <= _SMALL_SOURCE_BYTES
        return await pack(self._bus, await _WORKERS.run(tasks.compare, old, new, try_here=is_small))

    async def retranslate(self, query: Retranslate) -> Parcel:
        parcels = query.source, query.sent, query.playbook
        source, sent, playbook = [await unpack(self._bus, each) for each in parcels]
        made = await self._compute(tasks.retranslate, source, PolishOptions(), sent, playbook)
        return await pack(self._bus, made)

    async def join_sources(self, query: JoinSources) -> Parcel:
        old, present = await unpack(self._bus, query.old), await unpack(self._bus, query.present)
        joined = await self._compute(tasks.restore, old, PolishOptions(), present, query.same_edits)
        return await pack(self._bus, joined)

    async def recover_edits(self, query: RecoverEdits) -> Parcel:
        source, state = await self._open(query.job)
        if query.playbook:
            playbook = await unpack(self._bus, query.playbook)
            state = state.but(edits=await self._recovered(source, playbook))
        return await pack(self._bus, state.kept.to_bytes())

    async def _recovered(self, source: bytes, made: bytes | Shaping) -> ReviewEdits:
        has_model = self._model is not None
        return await self._compute(tasks.recover_edits, source, PolishOptions(), made, has_model)

    async def merge_sources(self, query: MergeSources) -> Parcel:
        base = await unpack(self._bus, query.base) if query.base else None
        theirs, yours = await unpack(self._bus, query.theirs), await unpack(self._bus, query.yours)
        is_small = len(base or b"") + len(theirs) + len(yours) <= _SMALL_SOURCE_BYTES
        try:
            merged = await _MERGERS.run(tasks.merge_sources, base, theirs, yours, try_here=is_small)
        except Stopped as stopped:
            raise Refusal(413, "too_large", f"The merge was given up: it {stopped}.") from None
        return await pack(self._bus, merged)

    async def _take_step(self, job: Job, progress: list[Progress]) -> None:
        try:
            done = await self._advance(job, progress.append)
        except Refusal as refusal:
            if not (faults := refusal.problem.diagnostics):
                raise
            outcome = FinishStep(
                step=job.step, status="failed", progress=progress[-1], diagnostics=faults
            )
        else:
            if done.playbook is None:
                outcome = await self._paused(job, done, done.due is None, progress[-1])
            else:
                outcome = FinishStep(
                    step=job.step,
                    status="ready",
                    progress=Progress(phase="done", done=1, total=1),
                    playbook=await pack(self._bus, done.playbook),
                    diagnostics=in_file(done.diagnostics, NAME),
                    edits=await pack(self._bus, done.state.kept.to_bytes()),
                )
        await self._bus.ask(outcome, seconds=60)
        step = job.step
        log.info(
            "polish step ended", story_id=step.story_id, step=step.number, status=outcome.status
        )

    async def _advance(self, job: Job, report: Callable[[Progress], None]) -> TaskResult:
        """To a playbook, to the gate, or to questions that are left for the next step."""
        (source, state), asker = await self._open(job), self._asker(job)
        while True:
            how = state, job.options.review, asker is not None
            outcome = await self._compute(tasks.advance, source, job.options, *how, report=report)
            if not (outcome.due and asker):
                return outcome
            state, may_go_on = await ask_due(asker, outcome.due, outcome.state, report)
            if not may_go_on:
                return outcome._replace(state=state)

    async def _paused(
        self, job: Job, outcome: TaskResult, at_gate: bool, progress: Progress
    ) -> FinishStep:
        state = outcome.state
        return FinishStep(
            step=job.step,
            status="awaiting_review" if at_gate else "polishing",
            progress=_AT_GATE if at_gate else progress,
            state=await pack(self._bus, state.model_dump_json().encode()),
            diagnostics=in_file((*outcome.diagnostics, *state.warnings), NAME),
            edits=await pack(self._bus, state.kept.to_bytes()),
        )

    def _asker(self, job: Job) -> Asker | None:
        if self._model is None:
            return None
        return Asker(
            self._model,
            _RepliesInMemory(self._bus),
            self._settings.polish_concurrency,
            Account(story_id=job.step.story_id),
            self._moderator,
            silenced="" if job.may_spend else "the day's budget of tokens is spent.",
            calls_left=STEP_CALLS,
            seconds=STEP_SECONDS,
        )

    async def _open(self, job: Job) -> tuple[bytes, JobState]:
        source = await unpack(self._bus, job.source)
        if job.state:
            state = JobState.model_validate_json(await unpack(self._bus, job.state))
            if job.options.review and state.shaping and "edits" not in state.model_fields_set:
                state = state.but(edits=await self._recovered(source, state.shaping))
            return source, state
        inherited = await unpack(self._bus, job.edits) if job.edits else b"{}"
        return source, JobState.inheriting(KeptEdits.model_validate_json(inherited))

    async def _compute(
        self,
        task: Callable[..., _Result],
        source: bytes,
        asked: PolishOptions,
        *others: object,
        report: Callable[[Progress], None] | None = None,
    ) -> _Result:
        options = Options.of(self._settings, **asked.accepted)
        size = sum(len(each) for each in (source, *others) if isinstance(each, bytes))
        is_small = size <= _SMALL_SOURCE_BYTES
        try:
            return await _WORKERS.run(
                task, source, options, *others, try_here=is_small, report=report
            )
        except Stopped as stopped:
            log.warning("polish gave up a story", reason=f"it {stopped}")
            refuse([Code.LIMIT.at(None, f"polishing was given up: it {stopped}.")], NAME)
