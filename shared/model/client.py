"""Opening the model that the settings name."""

from typing import Literal

from fablewire.shared.model.base import Model
from fablewire.shared.model.spending import OnReserve, OnSpend
from fablewire.shared.settings import Settings
from fablewire.shared.stream import EventStream


def open_model(
    settings: Settings,
    service: Literal["polish", "narrator", "extractor"],
    on_spend: OnSpend | None = None,
    on_reserve: OnReserve | None = None,
    events: EventStream | None = None,
) -> Model | None:
    """The service's model, or None if none is set. Nothing is contacted until it is called.

    With `events`, its calls take their place in the line for a server that has few slots.
    """
    name = settings.model_for(service)
    if name is None:
        return None
    # Importing the SDK takes most of a second, which play with no model should not pay.
    from fablewire.shared.model.chat import ChatModel

    own = settings.for_service(service)
    return ChatModel(
        name,
        own,
        on_spend,
        has_live_calls=service == "narrator",
        on_reserve=on_reserve,
        events=events,
    )
