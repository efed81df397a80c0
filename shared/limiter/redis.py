"""The rate limiter on Redis, whose clock and counts all gateways share."""

from typing import Final

from fablewire.shared.limiter import RateLimiter
from fablewire.shared.redis_link import RedisLink

ADMIT: Final = """
local times, limit, clock = KEYS[1], tonumber(ARGV[1]), redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local wait = tonumber(redis.call('LINDEX', times, limit - 1) or 0) + 60000 - now
if wait > 0 then return math.ceil(wait / 1000) end
redis.call('LPUSH', times, now)
redis.call('LTRIM', times, 0, limit - 1)
redis.call('PEXPIRE', times, 60000)
return 0
"""


class RedisLimiter(RateLimiter):
    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._admit = link.client.register_script(ADMIT)

    async def admit(self, key: str, per_minute: int) -> int:
        if not per_minute:
            return 0
        with self._link.faults():
            return int(await self._admit([f"fablewire:admitted:{key}"], [per_minute]))
