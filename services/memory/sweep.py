"""Finding what is still owed, and sending it again.

This is what makes a lost message, or a worker killed in the middle of its work, only a delay.
"""

from collections.abc import Callable
from functools import partial
from typing import Final

from sqlalchemy import delete, select, update

from fablewire.memory import lifecycle
from fablewire.memory.handlers import polishing
from fablewire.memory.handlers.extraction import lock_turn
from fablewire.memory.handlers.stories import VERSIONS, step_of
from fablewire.memory.store import tree
from fablewire.memory.store.tables import (
    cached_replies,
    notices,
    parcels,
    prepared,
    receipts,
    stories,
    turns,
)
from fablewire.memory.work import Work
from fablewire.shared.api.turns import Failure
from fablewire.shared.messages.extraction import ApplyFacts, ExtractFacts
from fablewire.shared.messages.polishing import AbandonPolish, PolishStory, Step

LAPSES_ALLOWED: Final = 5
"""Work that has outlasted so many workers is probably what kills them."""
AT_ONCE: Final = 500
LONGEST_PAUSE: Final = 300
KEPT_SECONDS: Final = {parcels: 900, receipts: 86_400, cached_replies: 90 * 86_400}
NOTICE_SECONDS: Final = 2

_LAPSED = "Every worker that took it up stopped answering."


def owed(work: Work) -> list[Callable[[Work], None]]:
    """One transaction for each piece of overdue work."""
    execute, now = work.connection.execute, work.now
    late_turns = select(turns.c.id).where(turns.c.due_at <= now).order_by(turns.c.due_at)
    late_steps = VERSIONS.where(stories.c.due_at <= now)
    unpublished = select(notices.c.playthrough_id).where(
        notices.c.created_at <= now - NOTICE_SECONDS
    )
    return [
        *(partial(_turn, row.id) for row in execute(late_turns.limit(AT_ONCE))),
        *(partial(_step, step_of(row)) for row in execute(late_steps.limit(AT_ONCE))),
        *(partial(_events, row[0]) for row in execute(unpublished.distinct().limit(AT_ONCE))),
    ]


def recall_all_work(work: Work) -> None:
    """For a process that is alone: whoever held a lease before it started is dead."""
    for table in (turns, stories):
        work.connection.execute(update(table).where(table.c.due_at.is_not(None)).values(due_at=0))
    work.connection.execute(update(notices).values(created_at=0))
    work.connection.execute(delete(prepared).where(prepared.c.take.is_(None)))


def tidy(work: Work) -> None:
    for table, seconds in KEPT_SECONDS.items():
        work.connection.execute(delete(table).where(table.c.created_at < work.now - seconds))


def _turn(turn_id: str, work: Work) -> None:
    playthrough, stored = lock_turn(work, turn_id)
    if stored is None or stored.due_at is None or stored.due_at > work.now:
        return
    # Time in which no memory was running does not count toward the deadline.
    opened_at = work.now if stored.due_at == 0 and stored.status == "open" else stored.opened_at
    age, lapsed = work.now - opened_at, stored.claimant is not None
    # Unclaimed work may simply be queued, so the longer it has waited the less often it is sent.
    pause = max(work.settings.lease_seconds, min(age / 4, LONGEST_PAUSE))
    if stored.status == "open":
        pause = work.settings.lease_seconds
    stored = tree.change(
        work.connection,
        stored,
        claimant=None,
        tries=stored.tries + lapsed,
        due_at=work.now + pause,
        opened_at=opened_at,
    )
    hopeless = stored.tries > LAPSES_ALLOWED

    if playthrough is None or stored.status != "open":
        if hopeless:
            lifecycle.settle(work, stored, ApplyFacts(turn_id=turn_id, skipped=_LAPSED))
        else:
            work.send(ExtractFacts(turn_id=turn_id), stored.trace_id)
    elif hopeless:
        lifecycle.fail(work, playthrough, stored, Failure(code="narration_failed", detail=_LAPSED))
    elif age > work.settings.turn_deadline_seconds:
        lifecycle.fail(work, playthrough, stored, lifecycle.overdue(work))
    else:
        if lapsed:
            stored = lifecycle.restart(work, stored, None, "The narrator stopped answering.")
        lifecycle.narrate(work, stored)


def _step(step: Step, work: Work) -> None:
    row = polishing.at_step(work, step)
    if row is None or row.due_at is None or row.due_at > work.now:
        return
    tries = row.tries + (row.claimant is not None)
    if tries > LAPSES_ALLOWED:
        polishing.abandon_polish(work, AbandonPolish(step=step, reason=_LAPSED))
    else:
        later = work.now + 3 * work.settings.lease_seconds
        polishing.change(work, step, claimant=None, tries=tries, due_at=later)
        work.send(PolishStory(step=step), row.trace_id)


def _events(playthrough_id: str, work: Work) -> None:
    work.noticed.add(playthrough_id)
