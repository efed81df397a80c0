"""The rate limiter: a sliding window of one minute, in one process or on Redis."""

from typing import Protocol


class RateLimiter(Protocol):
    async def admit(self, key: str, per_minute: int) -> int:
        """Counts one request against a limit that all gateways share. A limit of 0 is no limit.

        Returns 0 if it is admitted, or else the seconds to wait. A refused request is not counted.
        It may raise `Unavailable`.
        """
