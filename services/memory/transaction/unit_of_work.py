"""One transaction, and what is to be sent once it has committed."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fablewire.memory.recall.asking import Gathered
from fablewire.memory.records import marks
from fablewire.memory.records.marks import Mark
from fablewire.memory.records.standing import Snapshot, Standing
from fablewire.memory.rules import ahead
from fablewire.memory.rules.lines import lines_of
from fablewire.memory.store import spending
from fablewire.memory.store.caches import Edition, PlaybookCache
from fablewire.memory.store.database import Connection
from fablewire.memory.store.delivery import notices, parcels, receipts
from fablewire.memory.store.play import playthroughs, tallies, tree
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.worlds import Worlds
from fablewire.shared.api.events import Notice
from fablewire.shared.api.player_ids import ids_in, player_ids
from fablewire.shared.api.turns import Offer, Turn
from fablewire.shared.api.usage import Account
from fablewire.shared.bus.parcels import cut
from fablewire.shared.errors import Refusal, unknown
from fablewire.shared.messages import Command, Grant
from fablewire.shared.messages.parcels import Parcel, PutPart
from fablewire.shared.messages.playing import Once
from fablewire.shared.plot.game import variables_at
from fablewire.shared.plot.playbook import Playbook
from fablewire.shared.process.logs import current_trace
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings
from fablewire.shared.world.entities import World


class Owed(NamedTuple):
    command: Command
    trace_id: str | None
    gathered: Gathered | None
    """For a command with a brief, which recall has yet to add to."""


@dataclass
class UnitOfWork:
    connection: Connection
    settings: Settings
    playbooks: PlaybookCache
    worlds: Worlds
    writing: bool
    now: float = field(default_factory=time.time)

    commands: list[Owed] = field(default_factory=list)
    """They are owed by stored state, so losing one only delays it."""
    noticed: dict[str, dict[int, Notice]] = field(default_factory=dict)
    """The playthroughs that have events to publish, each with those that this work has stored."""
    settled: list[tuple[StoredTurn, World]] = field(default_factory=list)
    """Each with the world after it."""
    summarised: list[StoredTurn] = field(default_factory=list)
    """The turns up to each of these are about to leave the narrator's prompt."""
    deleted: list[str] = field(default_factory=list)
    cancelled: list[str] = field(default_factory=list)
    """The turns whose narrators are to stop."""

    def send(
        self, command: Command, trace_id: str | None = None, gathered: Gathered | None = None
    ) -> None:
        self.commands.append(Owed(command, trace_id or current_trace(), gathered))

    def announce(self, playthrough_id: str, *news: Notice) -> None:
        own = self.noticed.setdefault(playthrough_id, {})
        for notice in (each.but(once=new_id("notice")) for each in news):
            own[notices.add(self.connection, playthrough_id, notice, self.now)] = notice

    def lease(self) -> float:
        return self.now + self.settings.lease_seconds

    def grant(self, claimant: str) -> Grant:
        """For a claim that was stored with `lease`. A worker renews after each third of one."""
        return Grant(claimant=claimant, good_until=self.now + self.settings.lease_seconds / 3)

    def once(self, request: Once, act: Callable[[], str]) -> str:
        """Acts and stores a receipt, or returns the result on the receipt from last time."""
        if receipts.reserve(self.connection, request, self.now):
            result = act()
            receipts.sign(self.connection, request.key, result)
            return result
        return self._result_of(request)

    def receipt(self, request: Once) -> str | None:
        """The result from last time, if this request is a repeat."""
        return self._result_of(request) if receipts.has(self.connection, request.key) else None

    def _result_of(self, request: Once) -> str:
        receipt = receipts.get(self.connection, request.key)
        if receipt.fingerprint != request.fingerprint:
            detail = "This Idempotency-Key has been used for a different request."
            raise Refusal(422, "idempotency_key_reused", detail)
        return receipt.result

    def find_playthrough(self, playthrough_id: str) -> StoredPlaythrough | None:
        """In a write, it stays locked: that puts one playthrough's changes in order."""
        return playthroughs.get(self.connection, playthrough_id, lock=self.writing)

    def glance_at(self, playthrough_id: str) -> StoredPlaythrough | None:
        return playthroughs.glance_at(self.connection, playthrough_id)

    def playthrough(self, playthrough_id: str) -> StoredPlaythrough:
        if found := self.find_playthrough(playthrough_id):
            return found
        raise unknown("playthrough", playthrough_id)

    def change(self, playthrough: StoredPlaythrough, **columns: Any) -> StoredPlaythrough:
        """Any move of the head is counted in the story's statistics."""
        if "head_id" in columns:
            head = self.stored(columns["head_id"])
            made, columns["stop"] = self.marks_of(playthrough, head)
            if playthrough.counted and head.parent_id and head.parent_id == playthrough.head_id:
                counted, _ = self.marks_of(playthrough, self.stored(head.parent_id))
                made = tuple(each for each in made if each not in counted)
            tallies.count(self.connection, playthrough, made, columns["stop"])
        return playthroughs.change(self.connection, playthrough, **columns)

    def marks_of(
        self, playthrough: StoredPlaythrough, stored: StoredTurn
    ) -> tuple[tuple[Mark, ...], tuple[Mark, ...]]:
        """Those that a complete turn makes, and those that a game has while that is its head."""
        turn, standing = stored.turn, stored.standing
        edition = Edition(playthrough.story_id, standing.story_version, stored.playbook_id)
        lineage = self.playbooks.lineage(self.connection, edition)
        made = marks.made_by(self.playbook(stored), turn, standing)
        return marks.lasting(made, lineage), marks.lasting(marks.stop_at(turn, standing), lineage)

    def stored(self, turn_id: str | None) -> StoredTurn:
        if found := tree.get(self.connection, turn_id):
            return found
        raise unknown("turn", turn_id or "")

    def turn_of(self, playthrough: StoredPlaythrough, turn_id: str) -> StoredTurn:
        """A turn that the playthrough made, or that it shares with the one it was forked from."""
        stored = self.stored(turn_id)
        if stored.playthrough_id == playthrough.id or tree.is_on(
            tree.branch(self.connection, playthrough.base_id), stored
        ):
            return stored
        raise unknown("turn", turn_id)

    def playbook(self, stored: StoredTurn) -> Playbook:
        return self.playbooks.told_in(self.connection, stored.playbook_id, stored.standing.language)

    def for_clients(self, stored: StoredTurn, *offers: Offer) -> Turn:
        """The turn as it leaves memory: with its lines, a script's variables, and `player_ids`
        for itself and for these offers."""
        playbook = self.playbook(stored)
        turn = stored.turn.but(lines=lines_of(stored.turn, stored.standing.spans))
        if playbook.script and turn.status == "complete":
            turn = turn.but(state=variables_at(playbook, stored.standing.position))
        if not playbook.player_ids:
            return turn
        ids = (*ids_in(turn), *(offer.id for offer in offers))
        return turn.but(player_ids=player_ids(playbook, ids))

    def entities_ahead(self, stored: StoredTurn, standing: Standing) -> ahead.EntitiesAhead:
        """It takes a walk of the rest of the plot, so all who stand in one place share it."""
        key = stored.playbook_id, ahead.cache_key(self.playbook(stored), standing)
        if not (found := self.worlds.entities_ahead.get(key)):
            # In the story's own language, so that every player has the same protection.
            playbook = self.playbooks.told_in(self.connection, stored.playbook_id, "")
            found = ahead.entities_ahead(playbook, standing)
            self.worlds.entities_ahead.put(
                key, found, weight=1 + len(found.used) + len(found.needed)
            )
        return found

    def canon(self, stored: StoredTurn) -> Snapshot:
        return self.worlds.at(self.connection, stored)

    def over_budget(self, account: Account) -> str | None:
        return spending.exhausted(self.connection, self.settings, account, self.now)

    def pack(self, data: bytes, made_from: StoredPlaythrough | None = None) -> Parcel:
        parcel, parts = cut(data)
        for part in parts:
            parcels.add(self.connection, part, self.now, made_from.id if made_from else None)
        return parcel

    def keep_part(self, part: PutPart) -> None:
        parcels.add(self.connection, part, self.now)

    def unpack(self, parcel: Parcel) -> bytes:
        parts = parcels.parts(self.connection, parcel.id) if parcel.parts else []
        if len(parts) != parcel.parts:
            raise unknown("parcel", parcel.id)
        return b"".join([*parts, parcel.tail])
