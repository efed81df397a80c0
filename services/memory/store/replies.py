"""Polish's cache of the model's replies."""

from collections.abc import Sequence
from typing import Final

from sqlalchemy import Connection, select

from fablewire.memory.store.database import upsert
from fablewire.memory.store.tables import cached_replies

_KEYS_AT_ONCE: Final = 500


def get(connection: Connection, keys: Sequence[str]) -> dict[str, str]:
    batches = (keys[n : n + _KEYS_AT_ONCE] for n in range(0, len(keys), _KEYS_AT_ONCE))
    found = (select(cached_replies).where(cached_replies.c.key.in_(batch)) for batch in batches)
    return {row.key: row.reply for rows in found for row in connection.execute(rows)}


def put(connection: Connection, key: str, reply: str, now: float) -> None:
    row = {"key": key, "reply": reply, "created_at": now}
    connection.execute(upsert(connection.dialect.name, cached_replies, replace=True), row)
