"""Tokens spent, and the daily budgets. Days are UTC."""

from datetime import UTC, datetime
from typing import Any, Final

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    bindparam,
    cast,
    delete,
    func,
    select,
    update,
)

from fablewire.memory.store.database import insert_new
from fablewire.memory.store.tables import spends, spent
from fablewire.shared.api.usage import Spend
from fablewire.shared.api.views import UsageRow
from fablewire.shared.settings import Settings

EVERYONE: Final = ""
_TOTAL = (spent.c.day == bindparam("today")) & (spent.c.payer == bindparam("who"))
_ADD = update(spent).where(_TOTAL).values(tokens=spent.c.tokens + bindparam("more"))
_SPENT = select(spent.c.tokens).where(_TOTAL)


def day_of(now: float) -> str:
    return datetime.fromtimestamp(now, UTC).date().isoformat()


def record(connection: Connection, spend: Spend, now: float) -> None:
    usage, day = spend.usage, day_of(now)
    counts = usage.model_dump(include={"prompt_tokens", "completion_tokens", "estimated"})
    row = {"id": spend.id, "day": day, "purpose": spend.purpose, **dict(spend.account), **counts}
    if not insert_new(connection, spends, row):
        return
    tokens = usage.prompt_tokens + usage.completion_tokens
    # The row that everyone shares comes last, so that it is locked for the shortest time.
    for payer in dict.fromkeys((spend.account.payer, EVERYONE)):
        more = {"today": day, "who": payer, "more": tokens}
        if not connection.execute(_ADD, more).rowcount:
            insert_new(connection, spent, {"day": day, "payer": payer, "tokens": 0})
            connection.execute(_ADD, more)


def exhausted(connection: Connection, settings: Settings, payer: str, now: float) -> str | None:
    """Which budget has run out for this payer, if either has."""
    budgets = {payer: settings.tokens_per_owner_per_day, EVERYONE: settings.tokens_per_day}
    for who, budget in budgets.items():
        today = {"today": day_of(now), "who": who}
        if budget and (connection.execute(_SPENT, today).scalar() or 0) >= budget:
            return f"{'This player' if who else 'The server'} has spent today's {budget:,} tokens."
    return None


def report(connection: Connection, *conditions: ColumnElement[bool]) -> list[UsageRow]:
    keys = (spends.c.day, spends.c.story_id, spends.c.payer.label("owner"), spends.c.purpose)
    prompt, completion = func.sum(spends.c.prompt_tokens), func.sum(spends.c.completion_tokens)
    sums: list[ColumnElement[Any]] = [
        func.count().label("calls"),
        prompt.label("prompt_tokens"),
        completion.label("completion_tokens"),
        (prompt + completion).label("total_tokens"),
        func.max(cast(spends.c.estimated, Integer)).label("estimated"),
    ]
    query = select(*keys, *sums).where(*conditions).group_by(*keys).order_by(*keys)
    return [UsageRow(**row) for row in connection.execute(query).mappings()]


def report_turn(connection: Connection, turn_id: str) -> list[UsageRow]:
    return report(connection, spends.c.turn_id == turn_id)


def report_since(
    connection: Connection, day: str | None, *, payer: str | None, story_id: str | None
) -> list[UsageRow]:
    conditions = [spends.c.day >= day] if day else []
    for column, wanted in (("payer", payer), ("story_id", story_id)):
        if wanted is not None:
            conditions.append(spends.c[column] == wanted)
    return report(connection, *conditions)


def forget(connection: Connection, payer: str) -> None:
    """What was spent still counts for the server, but no longer says by whom."""
    connection.execute(update(spends).where(spends.c.payer == payer).values(payer="", turn_id=None))
    connection.execute(delete(spent).where(spent.c.payer == payer))
