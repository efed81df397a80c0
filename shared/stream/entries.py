"""How an event is kept in a log, and how a reader's place in one is judged."""

import secrets
from collections.abc import Iterable
from itertools import islice
from typing import Final, NamedTuple

from fablewire.shared.api.events import Event, Notice

EVENTS_KEPT: Final = 2000
KEYS_KEPT: Final = 256
"""How many `Notice.once` keys a log remembers."""
BATCH: Final = 500


class Place(NamedTuple):
    """Just after an event. A log that is lost and begun again has a new epoch."""

    epoch: str
    number: int

    @classmethod
    def of(cls, event_id: str) -> "Place":
        """An id that is not one of ours gives a place in no log."""
        epoch, _, number = event_id.partition("-")
        ours = event_id.isascii() and number.isdigit() and len(number) < 15
        return cls(epoch, int(number)) if ours else cls("", 0)

    @property
    def id(self) -> str:
        return f"{self.epoch}-{self.number}"


def new_epoch() -> str:
    return secrets.token_hex(4)


def to_entry(notice: Notice) -> bytes:
    return notice.model_dump_json(exclude={"once"}).encode()


def to_event(place: Place, entry: bytes) -> Event:
    return Event.model_validate_json(b'{"id":"%b",%b' % (place.id.encode(), entry[1:]))


def events_after(
    place: Place | None, end: Place, gone: int, unread: Iterable[bytes]
) -> tuple[list[Event], Place]:
    """A reader's next batch and its new place, in a log that has dropped its first `gone` events.

    A reader that has missed anything skips to the end, since it will fetch the state afresh.
    """
    epoch, number = place or Place(end.epoch, gone)
    if epoch != end.epoch or not gone <= number <= end.number:
        return [Event(id=end.id, type="resync")], end
    batch = enumerate(islice(unread, BATCH), number + 1)
    events = [to_event(Place(epoch, n), entry) for n, entry in batch]
    return events, Place(epoch, number + len(events))
