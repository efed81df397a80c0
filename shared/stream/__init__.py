"""The event stream: one ordered, capped log for each playthrough, in one process or on Redis."""

from fablewire.shared.stream.base import EventStream

__all__ = ["EventStream"]
