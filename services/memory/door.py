"""Turning new work away while memory is behind, so that what it has accepted gets done.

A turn needs about nine transactions, one after another. Were the queue for them to outgrow a lease,
live workers would be taken for dead, and telling their turns again would lengthen it further.
"""

import random
from math import ceil

from fablewire.memory.store.database import Database
from fablewire.shared.errors import Refusal
from fablewire.shared.process import metrics


class Door:
    def __init__(self, database: Database, backlog_seconds: float) -> None:
        self._database = database
        self._limit = backlog_seconds
        self._refused = metrics.counter("overload_refusals", "Turns refused by a busy memory.")

    @property
    def is_busy(self) -> bool:
        """Whether to give up work that nobody has asked for, which goes before any that has."""
        return 0 < self._limit / 2 < self._database.seconds_behind

    def admit(self) -> None:
        if 0 < self._limit < (behind := self._database.seconds_behind):
            self._refused.inc()
            # Spread out, or all who were refused together would come back together.
            pause = ceil(behind * random.uniform(1, 3))
            detail = "The server has more turns in hand than it can keep up with."
            raise Refusal(503, "overloaded", detail, retry_after=pause)
