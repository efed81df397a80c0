"""Polishing with a model, as a job that can stop anywhere and be taken up by another process.

A job's state holds only what the model and the author have said. Everything else follows from the
source, and is worked out again, off the event loop, each time the job goes on.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from fablewire.polish.codes import Report, refuse
from fablewire.polish.compiler import finished, refusing, run_phases
from fablewire.polish.llm.asking import Asker, Brief, checked
from fablewire.polish.llm.questions import Answers, AnyQuestion
from fablewire.polish.passes.shaping import Shaping
from fablewire.polish.passes.splits import undecided_splits
from fablewire.polish.phases import AFTER_FREEZE, BEFORE_FREEZE, Draft, Phase
from fablewire.shared.api.stories import Progress
from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.domain.playbook import Playbook
from fablewire.shared.schema import Record


class JobState(Record):
    version: Literal[1] = 1
    replies: dict[str, str | None] = Field(default_factory=dict)
    warnings: tuple[Diagnostic, ...] = ()
    shaping: Shaping | None = None
    """Once phases 1 to 3 are done."""
    approved: bool = False
    accept_splits: bool = False
    rerun: bool = False
    notes: str = ""
    skipped: tuple[str, ...] = ()
    """Phases in which the author wants the model to have no part."""


def resumed(entered: Draft, state: JobState) -> Draft:
    """The draft as the state has it, up to the freeze."""
    accept = entered.options.accept_splits or state.accept_splits
    draft = replace(entered, options=replace(entered.options, accept_splits=accept))
    return draft.shaped(state.shaping) if state.shaping else draft


@dataclass
class PolishJob:
    entered: Draft
    name: str
    state: JobState
    asker: Asker | None
    review: bool = False
    on_progress: Callable[[Progress], None] = lambda _: None

    @property
    def at_gate(self) -> bool:
        return self.review and self.state.shaping is not None and not self.state.approved

    async def advance(self) -> Playbook | None:
        """Goes as far as it may. None at the gate, or if the asker has run out of time or calls."""
        with refusing(self.name, Report(self.entered.diagnostics), self.entered.written.story):
            draft: Draft | None = await asyncio.to_thread(self._resume)
            if self.state.shaping is None:
                draft = await self._run(BEFORE_FREEZE, draft)
                if draft:
                    self.state = self.state.but(shaping=draft.shaping, replies={})
            if not self.at_gate and (draft := await self._run(AFTER_FREEZE, draft)):
                return finished(draft.noting(self.state.warnings), self.name)
        return None

    def _resume(self) -> Draft:
        draft = resumed(self.entered, self.state)
        # Before anything is spent on a story that is bound to fail.
        first_step = self.asker and not self.review and self.state == JobState()
        if first_step and (splits := list(undecided_splits(draft.written, draft.options))):
            refuse([*splits, *draft.diagnostics], self.name)
        # No model or review changes what a condition does, so the proof of state can come first.
        if (self.asker or self.review) and self.state == JobState() and draft.written.has_state:
            trial = replace(draft, options=replace(draft.options, accept_splits=True))
            finished(run_phases(trial, self.name), self.name)
        return draft

    async def _run(self, phases: Sequence[Phase], draft: Draft | None) -> Draft | None:
        for phase in phases:
            if draft is None or (answers := await self._answers(phase, draft)) is None:
                return None
            draft = await asyncio.to_thread(phase.run, draft, answers)
        return draft

    async def _answers(self, phase: Phase, draft: Draft) -> Answers | None:
        self.on_progress(Progress(phase=phase.name))
        if phase.name in self.state.skipped or not (self.asker or self.state.replies):
            return Answers()
        questions = await asyncio.to_thread(lambda: list(phase.questions(draft)))
        due = [question for question in questions if question.id not in self.state.replies]
        if due and self.asker:
            total, early = len(questions), phase in BEFORE_FREEZE
            manner = draft.written.story.frame.manner
            brief = Brief(manner, self.state.notes, self.state.rerun) if early else Brief(manner)
            asked = await self.asker.ask(
                due,
                brief,
                lambda n: self.on_progress(
                    Progress(phase=phase.name, done=total - len(due) + n, total=total)
                ),
            )
            self.state = self.state.but(
                replies=self.state.replies | asked.replies,
                warnings=Report([*self.state.warnings, *asked.warnings]).diagnostics,
            )
            if len(asked.replies) < len(due):
                return None
        return await asyncio.to_thread(self._checked, questions)

    def _checked(self, questions: Sequence[AnyQuestion]) -> Answers:
        answers = {q.id: checked(q, self.state.replies.get(q.id)) for q in questions}
        return Answers({key: answer for key, answer in answers.items() if answer})
