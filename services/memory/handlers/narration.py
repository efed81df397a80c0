"""The narrator's messages."""

from dataclasses import replace
from typing import Final

from fablewire.memory.recall.asking import Gathered
from fablewire.memory.rules import actions
from fablewire.memory.rules.typed import judging
from fablewire.memory.store import spending
from fablewire.memory.store.play import tree
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.memory.turns import context, lifecycle, prefetch
from fablewire.shared.api.requests import Choose, Click
from fablewire.shared.api.turns import Action, Failure
from fablewire.shared.api.usage import Verdict
from fablewire.shared.messages.narration import (
    Attempt,
    ClaimTurn,
    CommitTurn,
    FailTurn,
    ForeseeTurn,
    GetThread,
    KeepPrepared,
    KeepSummary,
    PreviewTurn,
    RecordSpend,
    RenewClaim,
    RestartTurn,
    TakeMeaning,
    ThreadToSummarise,
)
from fablewire.shared.messages.operating import ReserveTokens
from fablewire.shared.plot.interpreter import StoryFault

SUMMARY_SECONDS: Final = 120
"""How long a summary that was begun is waited for, before another may be."""


def claim_turn(work: UnitOfWork, query: ClaimTurn) -> Gathered | None:
    if not (current := _current(work, query.attempt)):
        return None
    playthrough, stored = current
    if stored.claimant not in (None, query.claimant):
        return None
    tree.change(work.connection, stored, claimant=query.claimant, due_at=work.lease())
    if query.wanted != playthrough.wanted:
        work.change(playthrough, wanted=query.wanted)
    return context.gather(work, playthrough, stored, query.wanted, query.elapsed_seconds)


def take_meaning(work: UnitOfWork, query: TakeMeaning) -> Gathered | None:
    if not (current := _current(work, query.attempt)):
        return None
    playthrough, stored = current
    parent = work.stored(stored.parent_id)
    reader = replace(lifecycle.reader_at(work, parent), standing=stored.standing)
    action = judging.as_judged(reader, stored.turn.action, query.trigger)
    if action != stored.turn.action:
        try:
            standing = lifecycle.draft_after(work, playthrough, parent, action).standing
        except StoryFault as fault:
            failure = Failure(code=fault.problem.code, detail=fault.problem.detail)
            lifecycle.fail(work, playthrough, stored, failure)
            return None
        turn = stored.turn.but(action=action)
        stored = tree.change(work.connection, stored, turn=turn, standing=standing)
    return context.gather(work, playthrough, stored, query.wanted, query.elapsed_seconds)


def renew_claim(work: UnitOfWork, query: RenewClaim) -> bool:
    if not (current := _current(work, query.attempt)):
        return False
    playthrough, stored = current
    if work.now - stored.opened_at > work.settings.turn_deadline_seconds:
        lifecycle.fail(work, playthrough, stored, lifecycle.overdue(work))
        return False
    tree.change(work.connection, stored, due_at=work.lease())
    return True


def restart_turn(work: UnitOfWork, query: RestartTurn) -> Attempt | None:
    if current := _current(work, query.attempt):
        return lifecycle.attempt_at(
            lifecycle.restart(work, current[1], query.claimant, query.reason)
        )
    # The claimant may be asking again because the first answer was lost.
    following = query.attempt.but(number=query.attempt.number + 1)
    granted = _current(work, following)
    return following if granted and granted[1].claimant == query.claimant else None


def commit_turn(work: UnitOfWork, command: CommitTurn) -> None:
    if current := _current(work, command.attempt):
        batch = command.take.mutation_batch
        own = tuple(change.but(source="invented", firm=False) for change in batch.mutations)
        lifecycle.commit(work, *current, command.take.but(mutation_batch=batch.but(mutations=own)))


def fail_turn(work: UnitOfWork, command: FailTurn) -> None:
    if current := _current(work, command.attempt):
        lifecycle.fail(work, *current, command.failure)


def preview_turn(work: UnitOfWork, query: PreviewTurn) -> Gathered | None:
    playthrough = work.find_playthrough(query.playthrough_id)
    if not playthrough or playthrough.open_turn_id or playthrough.head_id != query.parent_id:
        return None
    if work.over_budget(playthrough.account()):
        return None
    if not prefetch.reserve(work, playthrough, query.action):
        return None
    head, asked = work.stored(playthrough.head_id), query.action
    request = (
        Choose(choice_id=asked.choice_id)
        if asked.choice_id
        else Click(clickable_id=asked.clickable_id or "")
    )
    action = actions.resolve(request, head.turn, lifecycle.reader_at(work, head))
    try:
        draft = lifecycle.draft_after(work, playthrough, head, action)
    except StoryFault:
        return None  # The player is told, if they take this choice.
    briefed = context.gather(work, playthrough, draft, query.wanted, query.elapsed_seconds)
    return briefed._replace(context=briefed.context.but(account=playthrough.account(head.id)))


def foresee_turn(work: UnitOfWork, query: ForeseeTurn) -> Gathered | None:
    playthrough = work.glance_at(query.playthrough_id)
    if not playthrough or playthrough.open_turn_id or not playthrough.head_id:
        return None
    head = work.stored(playthrough.head_id)
    if head.turn.ending:
        return None
    # Whoever was spoken to last is the likeliest to be spoken to next.
    action = Action(kind="text", to=head.turn.action.to, private=head.turn.action.private)
    draft = lifecycle.draft_after(work, playthrough, head, action)
    briefed = context.gather(work, playthrough, draft, query.wanted)
    return briefed._replace(context=briefed.context.but(account=playthrough.account(head.id)))


def keep_prepared(work: UnitOfWork, command: KeepPrepared) -> None:
    prefetch.keep(work, command)


def get_thread(work: UnitOfWork, query: GetThread) -> ThreadToSummarise | None:
    playthrough = work.find_playthrough(query.playthrough_id)
    stored = tree.get(work.connection, query.through_turn_id, lock=True)
    if not playthrough or not stored or stored.summary is not None:
        return None
    if not tree.reserve_summary(work.connection, stored, work.now, work.now + SUMMARY_SECONDS):
        return None
    work.summarised.append(stored)
    thread, _ = context.thread(
        work, playthrough, stored, query.chars, lambda past: not past.confidential, summarised=True
    )
    return ThreadToSummarise(
        thread=thread,
        manner=work.playbook(stored).manner,
        account=playthrough.account(stored.id),
        may_spend=not work.over_budget(playthrough.account()),
    )


def keep_summary(work: UnitOfWork, command: KeepSummary) -> None:
    stored = tree.get(work.connection, command.through_turn_id, lock=True)
    if stored and stored.summary is None:
        tree.change(work.connection, stored, summary=command.summary)
        lifecycle.read_ahead(work, stored.playthrough_id)


def reserve_tokens(work: UnitOfWork, query: ReserveTokens) -> Verdict:
    return spending.reserve(work.connection, work.settings, query.reservation, work.now)


def record_spend(work: UnitOfWork, command: RecordSpend) -> None:
    spending.record(work.connection, command.spend, work.now)


def _current(work: UnitOfWork, attempt: Attempt) -> tuple[StoredPlaythrough, StoredTurn] | None:
    """The fence: nothing is done for an attempt that is over."""
    playthrough = work.find_playthrough(attempt.playthrough_id)
    if playthrough is None:
        # The stream may have lost the mark that keeps this narrator's chunks out.
        work.deleted.append(attempt.playthrough_id)
    if playthrough is None or playthrough.open_turn_id != attempt.turn_id:
        return None
    stored = work.stored(attempt.turn_id)
    return (playthrough, stored) if stored.attempt == attempt.number else None
