"""Replies written ahead: a disposable cache, emptied whenever a turn opens."""

from fablewire.memory.store.play import prepared
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.shared.api.turns import Action, Take
from fablewire.shared.messages.narration import KeepPrepared
from fablewire.shared.process import metrics


def reserve(work: UnitOfWork, playthrough: StoredPlaythrough, action: Action) -> bool:
    """False if this reply is already written, or being written."""
    key = _key(playthrough.head_id, playthrough.revision, action)
    return prepared.reserve(work.connection, playthrough.id, key)


def keep(work: UnitOfWork, command: KeepPrepared) -> None:
    key = _key(command.parent_id, command.revision, command.action)
    if not prepared.fill(work.connection, command.playthrough_id, key, command.take):
        _count_wasted(command.take)


def take_out(
    work: UnitOfWork, playthrough: StoredPlaythrough, action: Action | None = None
) -> Take | None:
    """Empties the cache, and returns the reply to this action if it was there."""
    takes = prepared.empty(work.connection, playthrough.id)
    hit: Take | None = None
    if action and action.kind in ("choice", "click"):
        hit = takes.pop(_key(playthrough.head_id, playthrough.revision, action), None)
        if work.settings.prefetch:
            outcomes = metrics.counter("prefetch", "Choices and clicks, by outcome.", "outcome")
            outcomes.labels("hit" if hit else "miss").inc()
    for take in filter(None, takes.values()):
        _count_wasted(take)
    return hit


def _key(parent_id: str | None, revision: int, action: Action) -> str:
    return f"{parent_id} {revision} {action.kind} {action.clickable_id or action.choice_id}"


def _count_wasted(take: Take) -> None:
    wasted = metrics.counter("prefetch_wasted_tokens", "Tokens of prepared replies never served.")
    wasted.inc(take.usage.total_tokens)
