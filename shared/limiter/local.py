"""The rate limiter of one process."""

import math
import time
from collections import OrderedDict, deque

from fablewire.shared.limiter import RateLimiter


class LocalLimiter(RateLimiter):
    def __init__(self) -> None:
        self._admitted: OrderedDict[str, deque[float]] = OrderedDict()

    async def admit(self, key: str, per_minute: int) -> int:
        if not per_minute:
            return 0
        now = time.monotonic()
        while self._admitted and next(iter(self._admitted.values()))[-1] <= now - 60:
            self._admitted.popitem(last=False)
        times = self._admitted.setdefault(key, deque())
        if len(times) >= per_minute and times[-per_minute] > now - 60:
            return math.ceil(times[-per_minute] + 60 - now)
        times.append(now)
        while len(times) > per_minute:
            times.popleft()
        self._admitted.move_to_end(key)
        return 0
