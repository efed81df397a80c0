"""What a replica keeps in memory. All of it is immutable, so no replica can hold a stale copy."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from typing import Final, Generic, TypeVar

from sqlalchemy import Connection, delete, exists, insert, select

from fablewire.memory.standing import Snapshot
from fablewire.memory.store import tree
from fablewire.memory.store.database import insert_new
from fablewire.memory.store.tables import playbooks, snapshots, stories, turns
from fablewire.memory.store.tree import StoredTurn
from fablewire.shared.domain.canon import fold
from fablewire.shared.domain.playbook import Playbook

_Value = TypeVar("_Value")

SNAPSHOT_EVERY: Final = 16
SNAPSHOT_RECORDS_PER_TURN: Final = 2
"""A larger world is snapshot less often, so that storage stays linear in the number of turns."""


class _Recent(Generic[_Value]):
    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, _Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> _Value | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def put(self, key: Hashable, value: _Value) -> _Value:
        with self._lock:
            self._values[key] = value
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        return value


class Library:
    """Playbooks, by the digest of their bytes."""

    def __init__(self) -> None:
        self._recent: _Recent[Playbook] = _Recent(32)

    def get(self, connection: Connection, playbook_id: str) -> Playbook:
        return self._recent.get(playbook_id) or self._recent.put(
            playbook_id, Playbook.from_bytes(self.body(connection, playbook_id))
        )

    def body(self, connection: Connection, playbook_id: str) -> bytes:
        query = select(playbooks.c.body).where(playbooks.c.id == playbook_id)
        return bytes(connection.execute(query).scalar_one())

    def add(self, connection: Connection, body: bytes) -> str:
        digest = hashlib.sha256(body).hexdigest()
        insert_new(connection, playbooks, {"id": digest, "body": body})
        return digest

    def discard_unused(self, connection: Connection, playbook_ids: set[str]) -> None:
        connection.execute(
            delete(playbooks).where(
                playbooks.c.id.in_(playbook_ids),
                ~exists().where(stories.c.playbook_id == playbooks.c.id),
                ~exists().where(turns.c.playbook_id == playbooks.c.id),
            )
        )


class Worlds:
    """The world at any turn: the nearest snapshot, and the fold of the turns since."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._recent: _Recent[Snapshot] = _Recent(1024)

    def at(self, connection: Connection, tip: StoredTurn) -> Snapshot:
        """After a complete turn, or before any other."""
        since = []
        for stored in tree.lineage(connection, tip):
            if known := self._known(connection, stored):
                break
            since.append(stored)
        else:
            known = self.first(connection, since[-1])
        newest_settled = next((each for each in since if each.settled_at), None)
        for stored in reversed(since):
            known = _after(known, stored)
            if stored is newest_settled:
                self._recent.put(_key(stored), known)
        return known

    def after(self, connection: Connection, parent: StoredTurn | None, tip: StoredTurn) -> Snapshot:
        """As `at`, for an unsettled turn whose parent is at hand."""
        return _after(self.at(connection, parent) if parent else self.first(connection, tip), tip)

    def first(self, connection: Connection, root: StoredTurn) -> Snapshot:
        world = self.library.get(connection, root.playbook_id).world
        return Snapshot(world=world.but(player_id=root.standing.player_id))

    def snapshot_due(self, since_snapshot: int, known: Snapshot) -> bool:
        world = known.world
        records = len(world.entities) + len(world.open_loops) + len(world.happenings)
        records += len(known.confidences)
        return since_snapshot >= max(SNAPSHOT_EVERY, records // SNAPSHOT_RECORDS_PER_TURN)

    def keep(self, connection: Connection, settled: StoredTurn, known: Snapshot) -> None:
        if settled.standing.since_snapshot == 0:
            connection.execute(insert(snapshots), {"turn_id": settled.id, "snapshot": known})
        self._recent.put(_key(settled), known)

    def snapshot_all(self, connection: Connection, imported: Iterable[StoredTurn]) -> None:
        """Makes the snapshots that imported turns say they have. Parents must come first."""
        for stored in imported:
            if stored.settled_at and stored.standing.since_snapshot == 0:
                self.keep(connection, stored, self.at(connection, stored))

    def _known(self, connection: Connection, stored: StoredTurn) -> Snapshot | None:
        if stored.settled_at is None:
            return None
        known = self._recent.get(_key(stored))
        if known is None and stored.standing.since_snapshot == 0:
            query = select(snapshots.c.snapshot).where(snapshots.c.turn_id == stored.id)
            return connection.execute(query).scalar_one_or_none()
        return known


def _key(settled: StoredTurn) -> Hashable:
    # With the time, so that a settling that was rolled back is never mistaken for the real one.
    return settled.id, settled.settled_at


def _after(known: Snapshot, stored: StoredTurn) -> Snapshot:
    if stored.status != "complete":
        return known
    world = fold(known.world, stored.turn.changes, stored.id)
    return known.after(stored.turn, stored.standing, world)
