"""Polish's handlers. Its work is done in threads, for it may share a loop with live players."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Final

import structlog

from fablewire.polish.codes import in_file
from fablewire.polish.compiler import enter
from fablewire.polish.job import JobState, PolishJob
from fablewire.polish.llm.asking import Asker
from fablewire.polish.passes.plan import Options
from fablewire.polish.phases import Draft
from fablewire.polish.proving.verdict import fault_from
from fablewire.polish.review import decide, review_of
from fablewire.shared.api.stories import PolishOptions, Progress, StoryInfo
from fablewire.shared.api.usage import Account
from fablewire.shared.bus import Bus
from fablewire.shared.bus.leases import while_held
from fablewire.shared.bus.parcels import pack, unpack
from fablewire.shared.domain.playbook import Playbook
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
from fablewire.shared.model.base import Model
from fablewire.shared.model.moderation import open_moderator
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings

log = structlog.get_logger()

STEP_CALLS: Final = 64
"""Few enough that the day's budget, which memory checks between steps, is not far overshot."""
STEP_SECONDS: Final = 30

_NAME: Final = "story"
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
        handlers = (
            self.check_story,
            self.check_position,
            self.polish_story,
            self.get_review,
            self.decide_review,
        )
        # Each story in hand may take a few hundred megabytes.
        await self._bus.serve(handlers, at_once={"background": 4, "queries": 4})

    async def close(self) -> None:
        if self._moderator:
            await self._moderator.close()

    async def check_story(self, query: CheckStory) -> Admitted:
        draft = await self._enter(query.source, PolishOptions())
        title = draft.written.story.frame.title
        return Admitted(title=title, warnings=in_file(draft.diagnostics, _NAME))

    async def check_position(self, query: CheckPosition) -> str:
        body = await unpack(self._bus, query.playbook)
        playbook = await asyncio.to_thread(Playbook.from_bytes, body)
        return await asyncio.to_thread(fault_from, playbook, query.position, query.unread)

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
        review = await asyncio.to_thread(review_of, *await self._open(job))
        return await pack(self._bus, review.model_dump_json().encode())

    async def decide_review(self, query: DecideReview) -> StoryInfo:
        job = await self._bus.ask(GetJobAtGate(story_id=query.story_id))
        draft, state = await self._open(job)
        state = await asyncio.to_thread(decide, draft, state, query.decision)
        at_gate = query.decision.action == "edit"
        info = await self._bus.ask(await self._paused(job, draft, state, at_gate, Progress()))
        if info is None:
            raise Refusal(409, "not_awaiting_review", "Another decision came first.")
        return info

    async def _take_step(self, job: Job, progress: list[Progress]) -> None:
        try:
            draft, state = await self._open(job)
            work = PolishJob(
                draft, _NAME, state, self._asker(job), job.options.review, progress.append
            )
            playbook = await work.advance()
        except Refusal as refusal:
            if not (faults := refusal.problem.diagnostics):
                raise
            outcome = FinishStep(
                step=job.step, status="failed", progress=progress[-1], diagnostics=faults
            )
        else:
            if playbook is None:
                outcome = await self._paused(job, draft, work.state, work.at_gate, progress[-1])
            else:
                outcome = FinishStep(
                    step=job.step,
                    status="ready",
                    progress=Progress(phase="done", done=1, total=1),
                    playbook=await pack(self._bus, await asyncio.to_thread(playbook.to_bytes)),
                    diagnostics=in_file(playbook.warnings, _NAME),
                )
        await self._bus.ask(outcome, seconds=60)
        step = job.step
        log.info(
            "polish step ended", story_id=step.story_id, step=step.number, status=outcome.status
        )

    async def _paused(
        self, job: Job, draft: Draft, state: JobState, at_gate: bool, progress: Progress
    ) -> FinishStep:
        return FinishStep(
            step=job.step,
            status="awaiting_review" if at_gate else "polishing",
            progress=_AT_GATE if at_gate else progress,
            state=await pack(self._bus, state.model_dump_json().encode()),
            diagnostics=in_file((*draft.diagnostics, *state.warnings), _NAME),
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

    async def _open(self, job: Job) -> tuple[Draft, JobState]:
        draft = await self._enter(job.source, job.options)
        saved = await unpack(self._bus, job.state) if job.state else b"{}"
        return draft, JobState.model_validate_json(saved)

    async def _enter(self, source: Parcel, asked: PolishOptions) -> Draft:
        options = Options.of(
            self._settings, accept_splits=asked.accept_splits, accept_unproved=asked.accept_unproved
        )
        return await asyncio.to_thread(enter, await unpack(self._bus, source), _NAME, options)
