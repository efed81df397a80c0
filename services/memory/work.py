"""One transaction, and what is to be sent once it has committed."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from fablewire.memory.standing import Snapshot
from fablewire.memory.store import ledger, tree
from fablewire.memory.store.caches import Library, Worlds
from fablewire.memory.store.database import insert_new
from fablewire.memory.store.tables import notices, parcels, playthroughs, receipts
from fablewire.memory.store.tree import StoredTurn
from fablewire.shared.api.events import Notice
from fablewire.shared.api.usage import Account
from fablewire.shared.bus.parcels import cut
from fablewire.shared.domain.playbook import Playbook
from fablewire.shared.errors import Refusal, unknown
from fablewire.shared.messages import Command
from fablewire.shared.messages.parcels import Parcel, PutPart
from fablewire.shared.messages.playing import Once
from fablewire.shared.process.logs import current_trace
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings


class Playthrough(NamedTuple):
    id: str
    family_id: str
    story_id: str
    title: str
    owner: str | None
    created_at: float
    base_id: str | None = None
    """The turn at which it was forked."""
    head_id: str | None = None
    open_turn_id: str | None = None
    revision: int = 0
    """Counts whatever, short of a turn, would make a prepared reply wrong."""

    @property
    def payer(self) -> str:
        return self.owner or self.family_id

    def account(self, turn_id: str | None = None) -> Account:
        return Account(story_id=self.story_id, payer=self.payer, turn_id=turn_id)


PLAYTHROUGHS = select(*(playthroughs.c[name] for name in Playthrough._fields))
_BY_ID = PLAYTHROUGHS.where(playthroughs.c.id == bindparam("id"))
_BY_ID_LOCKED = _BY_ID.with_for_update(key_share=True)
_BY_ID_KEPT = _BY_ID.with_for_update(read=True, key_share=True)
_UPDATE = update(playthroughs).where(playthroughs.c.id == bindparam("playthrough_id"))
_SIGN = update(receipts).where(receipts.c.key == bindparam("receipt"))
_NOTE = insert(notices)


@dataclass
class Work:
    connection: Connection
    settings: Settings
    library: Library
    worlds: Worlds
    writing: bool
    now: float = field(default_factory=time.time)

    commands: list[tuple[Command, str | None]] = field(default_factory=list)
    """Each with its trace. They are owed by stored state, so losing one only delays it."""
    noticed: set[str] = field(default_factory=set)
    """The playthroughs that have events to publish."""
    settled: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)

    def send(self, command: Command, trace_id: str | None = None) -> None:
        self.commands.append((command, trace_id or current_trace()))

    def announce(self, playthrough_id: str, *news: Notice) -> None:
        keyed = (notice.but(once=new_id("notice")) for notice in news)
        rows = [
            {"playthrough_id": playthrough_id, "created_at": self.now, "notice": n} for n in keyed
        ]
        self.connection.execute(_NOTE, rows)
        self.noticed.add(playthrough_id)

    def lease(self) -> float:
        return self.now + self.settings.lease_seconds

    def once(self, request: Once, act: Callable[[], str]) -> str:
        """Acts and stores a receipt, or returns the result on the receipt from last time."""
        blank = {**dict(request), "result": "", "created_at": self.now}
        if insert_new(self.connection, receipts, blank):
            result = act()
            self.connection.execute(_SIGN, {"receipt": request.key, "result": result})
            return result
        receipt = self.connection.execute(
            select(receipts).where(receipts.c.key == request.key)
        ).one()
        if receipt.fingerprint != request.fingerprint:
            detail = "This Idempotency-Key has been used for a different request."
            raise Refusal(422, "idempotency_key_reused", detail)
        return str(receipt.result)

    def find_playthrough(self, playthrough_id: str) -> Playthrough | None:
        """In a write, it stays locked: that puts one playthrough's changes in order."""
        query = _BY_ID_LOCKED if self.writing else _BY_ID
        row = self.connection.execute(query, {"id": playthrough_id}).first()
        return Playthrough(*row) if row else None

    def glance_at(self, playthrough_id: str) -> Playthrough | None:
        """Keeps it from being deleted, but waits for none of its changes."""
        row = self.connection.execute(_BY_ID_KEPT, {"id": playthrough_id}).first()
        return Playthrough(*row) if row else None

    def playthrough(self, playthrough_id: str) -> Playthrough:
        if found := self.find_playthrough(playthrough_id):
            return found
        raise unknown("playthrough", playthrough_id)

    def change(self, playthrough: Playthrough, **columns: Any) -> Playthrough:
        self.connection.execute(_UPDATE, {"playthrough_id": playthrough.id, **columns})
        return playthrough._replace(**columns)

    def stored(self, turn_id: str | None) -> StoredTurn:
        if found := tree.get(self.connection, turn_id):
            return found
        raise unknown("turn", turn_id or "")

    def turn_of(self, playthrough: Playthrough, turn_id: str) -> StoredTurn:
        """A turn that the playthrough made, or that it shares with the one it was forked from."""
        stored = self.stored(turn_id)
        if stored.playthrough_id == playthrough.id or tree.is_on(
            tree.branch(self.connection, playthrough.base_id), stored
        ):
            return stored
        raise unknown("turn", turn_id)

    def playbook(self, stored: StoredTurn) -> Playbook:
        return self.library.get(self.connection, stored.playbook_id)

    def canon(self, stored: StoredTurn) -> Snapshot:
        return self.worlds.at(self.connection, stored)

    def over_budget(self, payer: str) -> str | None:
        return ledger.exhausted(self.connection, self.settings, payer, self.now)

    def pack(self, data: bytes) -> Parcel:
        parcel, parts = cut(data)
        for part in parts:
            self.keep_part(part)
        return parcel

    def keep_part(self, part: PutPart) -> None:
        row = {"id": part.parcel_id, "part": part.index, "created_at": self.now, "data": part.data}
        insert_new(self.connection, parcels, row)

    def unpack(self, parcel: Parcel) -> bytes:
        query = select(parcels.c.data).where(parcels.c.id == parcel.id).order_by(parcels.c.part)
        parts = self.connection.execute(query).scalars().all() if parcel.parts else []
        if len(parts) != parcel.parts:
            raise unknown("parcel", parcel.id)
        return b"".join([*parts, parcel.tail])
