"""What is kept beside a turn, for its size: a snapshot of the world, and the prompts sent."""

from sqlalchemy import Connection, insert, select

from fablewire.memory.standing import Snapshot
from fablewire.memory.store.tables import prompts, snapshots
from fablewire.shared.api.turns import SentPrompt


def add_snapshot(connection: Connection, turn_id: str, snapshot: Snapshot) -> None:
    connection.execute(insert(snapshots), {"turn_id": turn_id, "snapshot": snapshot})


def snapshot_of(connection: Connection, turn_id: str) -> Snapshot | None:
    query = select(snapshots.c.snapshot).where(snapshots.c.turn_id == turn_id)
    return connection.execute(query).scalar_one_or_none()


def add_prompts(connection: Connection, turn_id: str, sent: tuple[SentPrompt, ...]) -> None:
    connection.execute(insert(prompts), {"turn_id": turn_id, "prompts": sent})


def prompts_of(connection: Connection, turn_id: str) -> tuple[SentPrompt, ...]:
    query = select(prompts.c.prompts).where(prompts.c.turn_id == turn_id)
    return connection.execute(query).scalar() or ()
