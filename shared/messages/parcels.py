"""Stories, playbooks and saves may outgrow a message, so they travel in parts, through memory."""

from typing import Final

from fablewire.shared.messages import Query
from fablewire.shared.schema import Record

PART_BYTES: Final = 1 << 20


class Parcel(Record):
    """Bytes of any size: the last part in hand, and a ticket for the parts before it."""

    id: str = ""
    parts: int = 0
    tail: bytes


class PutPart(Query[None]):
    parcel_id: str
    index: int
    data: bytes


class GetPart(Query[bytes]):
    parcel_id: str
    index: int
