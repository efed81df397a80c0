"""Checking a story that is still being written, and finding routes for its author."""

from typing import ClassVar

from fablewire.shared.api.stories import PolishOptions
from fablewire.shared.messages import Query, Service
from fablewire.shared.messages.parcels import Parcel


class CheckDraft(Query[Parcel]):
    """A `DraftCheck`, as JSON. Refused with `busy` while the replica has its fill of drafts."""

    to: ClassVar[Service] = "polish"
    withdrawable: ClassVar[bool] = True
    source: Parcel
    options: PolishOptions
    edits: Parcel | None = None
    """The `KeptEdits` that it would take over."""


class Assist(Query[Parcel]):
    """An `Assistance`, as JSON. Refused with `busy` while the replica has its fill of these."""

    to: ClassVar[Service] = "polish"
    request: Parcel
    """An `AssistRequest`."""


class FindRoute(Query[Parcel]):
    """A `RouteFinding`, as JSON. It is refused as a check is, and takes the place of one."""

    to: ClassVar[Service] = "polish"
    withdrawable: ClassVar[bool] = True
    request: Parcel
    """A `RouteRequest` for a playbook that is `stored`, or else a `DraftRouteRequest`."""
    stored: Parcel | None = None
