"""Sending and fetching parcels."""

from fablewire.shared.bus import Bus
from fablewire.shared.messages.parcels import PART_BYTES, GetPart, Parcel, PutPart
from fablewire.shared.schema import new_id


def cut(data: bytes) -> tuple[Parcel, list[PutPart]]:
    """A parcel, and the parts that memory must hold before it is sent."""
    count = len(data) // PART_BYTES
    parcel = Parcel(id=new_id("parcel"), parts=count, tail=data[count * PART_BYTES :])
    return parcel, [
        PutPart(parcel_id=parcel.id, index=n, data=data[n * PART_BYTES : (n + 1) * PART_BYTES])
        for n in range(count)
    ]


async def pack(bus: Bus, data: bytes) -> Parcel:
    parcel, parts = cut(data)
    for part in parts:
        await bus.ask(part)
    return parcel


async def unpack(bus: Bus, parcel: Parcel) -> bytes:
    parts = [await bus.ask(GetPart(parcel_id=parcel.id, index=n)) for n in range(parcel.parts)]
    return b"".join([*parts, parcel.tail])
