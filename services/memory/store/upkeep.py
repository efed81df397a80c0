"""Housekeeping that goes across tables."""

from typing import Final

from sqlalchemy import Connection, delete, update

from fablewire.memory.store.tables import (
    cached_replies,
    notices,
    parcels,
    prepared,
    receipts,
    stories,
    turns,
)

KEPT_SECONDS: Final = {parcels: 900, receipts: 86_400, cached_replies: 90 * 86_400}


def end_leases(connection: Connection) -> None:
    """Makes all that is owed due at once, and frees the replies that were being prepared."""
    for table in (turns, stories):
        connection.execute(update(table).where(table.c.due_at.is_not(None)).values(due_at=0))
    connection.execute(update(notices).values(created_at=0))
    connection.execute(delete(prepared).where(prepared.c.take.is_(None)))


def remove_expired(connection: Connection, now: float) -> None:
    for table, seconds in KEPT_SECONDS.items():
        connection.execute(delete(table).where(table.c.created_at < now - seconds))
