"""Exporting and importing a save without holding up the server.

Only gathering its turns, or planting them, is done in a transaction. The file is made and checked
in a worker process, unless it is small.
"""

from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar

from fablewire.memory._pacing import Pacer
from fablewire.memory.handlers import saves
from fablewire.memory.outbox import Outbox
from fablewire.memory.rules import _save_pieces
from fablewire.memory.store import parcels, receipts
from fablewire.memory.work import Work
from fablewire.shared.bus.parcels import cut
from fablewire.shared.errors import Refusal
from fablewire.shared.messages.parcels import Parcel, PutPart
from fablewire.shared.messages.playing import ExportSave, ImportSave
from fablewire.shared.process._workers import Limits, Stopped, Workers

_Result = TypeVar("_Result")

_SMALL_BYTES: Final = 1 << 20
_WORKERS: Final = Workers(Limits(seconds=150, megabytes=6144, niceness=5), most=1)


class Transfers:
    def __init__(self, outbox: Outbox, pacer: Pacer) -> None:
        self._outbox, self._pacer = outbox, pacer

    async def export_save(self, query: ExportSave) -> Parcel:
        key = query.playthrough_id
        pieces = await self._pacer.run(key, self._outbox.read, partial(saves._gather, query=query))
        parcel, parts = cut(await _compute(_save_pieces.written, pieces, pieces.size))
        for part in parts:
            await self._outbox.write(partial(_keep_part, key, part))
        return parcel

    async def import_save(self, query: ImportSave) -> str:
        try:
            arrival = await self._arrival(query)
            return await self._outbox.write(
                partial(saves.import_save, query=query, arrival=arrival)
            )
        except Refusal:
            await self._outbox.write(partial(saves.discard_upload, query=query))
            raise

    async def _arrival(self, query: ImportSave) -> _save_pieces.Arrival | None:
        """None for a repeated request, whose upload may be gone."""

        def fetch(work: Work) -> bytes | None:
            return (
                None if receipts.has(work.connection, query.once.key) else work.unpack(query.save)
            )

        data = await self._outbox.read(fetch)
        if data is None:
            return None
        pieces = await _compute(_save_pieces.checked, data, len(data))
        return await _WORKERS.in_thread(pieces.joined)


async def _compute(task: Callable[..., _Result], given: object, size: int) -> _Result:
    try:
        return await _WORKERS.run(task, given, try_here=size <= _SMALL_BYTES)
    except Stopped as stopped:
        raise Refusal(413, "too_large", f"The save was given up: it {stopped}.") from None


def _keep_part(playthrough_id: str, part: PutPart, work: Work) -> None:
    # Locked, so that a deletion either finds the part or has come first.
    parcels.add(work.connection, part, work.now, work.playthrough(playthrough_id).id)
