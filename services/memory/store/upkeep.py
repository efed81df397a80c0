"""Housekeeping that goes across tables."""

from typing import Final

from sqlalchemy import Connection, delete, exists, func, select, tuple_, update

from fablewire.memory.store.tables import (
    metadata,
    notices,
    parcels,
    prepared,
    receipts,
    reservations,
    stories,
    turns,
)

KEPT_SECONDS: Final = {parcels: 900, receipts: 86_400}
_EXPIRED_AT_ONCE: Final = {parcels: 16, receipts: 5_000}


def end_leases(connection: Connection) -> None:
    """Makes all that is owed due at once, and frees what was set aside for work in hand."""
    for table in (turns, stories):
        connection.execute(update(table).where(table.c.due_at.is_not(None)).values(due_at=0))
    connection.execute(update(notices).values(created_at=0))
    connection.execute(delete(prepared).where(prepared.c.take.is_(None)))
    connection.execute(delete(reservations))


def remove_expired(connection: Connection, now: float) -> bool:
    """True if there may be more."""
    removed = {
        table: remove_older(connection, table.name, now - seconds, _EXPIRED_AT_ONCE[table])
        for table, seconds in KEPT_SECONDS.items()
    }
    return any(count == _EXPIRED_AT_ONCE[table] for table, count in removed.items())


def remove_older(connection: Connection, name: str, before: float, limit: int) -> int:
    """Returns how many. It waits for no row that a turn has in hand."""
    table = metadata.tables[name]
    old = select(*table.primary_key).where(table.c.created_at < before).limit(limit)
    batch = tuple_(*table.primary_key).in_(old.with_for_update(skip_locked=True))
    return connection.execute(delete(table).where(batch)).rowcount


def remove_versions(connection: Connection, kept: int, limit: int) -> list[str | None]:
    """Removes unused versions of stories, bar the newest of each. Returns their playbooks' ids."""
    key, newest_first = (stories.c.id, stories.c.version), stories.c.version.desc()
    place = func.row_number().over(partition_by=stories.c.id, order_by=newest_first).label("place")
    among_like = func.row_number().over(
        partition_by=(stories.c.id, stories.c.status), order_by=newest_first
    )
    is_served = (stories.c.status == "ready") & (among_like == 1)
    ranked = select(
        *key, stories.c.playbook_id, stories.c.due_at, place, is_served.label("is_served")
    ).subquery()
    unused = select(ranked.c.id, ranked.c.version).where(
        ranked.c.place > kept,
        ~ranked.c.is_served,
        ranked.c.due_at.is_(None),
        ~exists().where(turns.c.playbook_id == ranked.c.playbook_id),
    )
    removal = delete(stories).where(tuple_(*key).in_(unused.limit(limit)))
    return list(connection.scalars(removal.returning(stories.c.playbook_id)))
