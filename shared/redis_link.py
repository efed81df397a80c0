"""A process's connections to Redis, which the event stream and the rate limiter share."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from fablewire.shared.errors import Unavailable

TIMEOUT_SECONDS: Final = 2


class RedisLink:
    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=32,
                timeout=TIMEOUT_SECONDS,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                socket_keepalive=True,
                # A publish that is tried again could be logged twice.
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError:
            shape = "redis://:password@host:6379"
            raise ValueError(f"FABLEWIRE_REDIS_URL must look like {shape}.") from None
        self.client = Redis.from_pool(pool)
        self._away_until = 0.0

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turns each of the ways in which a call fails into `Unavailable`."""
        began = time.monotonic()
        if began < self._away_until:
            raise Unavailable("Redis is not answering.")
        try:
            with cancellable():
                yield
        except (RedisError, OSError) as error:
            # After a timeout, fail at once for as long again, or every chunk would wait in turn.
            ended = time.monotonic()
            self._away_until = ended + (ended - began)
            raise Unavailable(f"Redis did not answer: {error}") from error


@contextmanager
def cancellable() -> Iterator[None]:
    """redis-py writes under `asyncio.wait_for`, which on Python 3.11 can swallow a cancellation."""
    task = asyncio.current_task()
    assert task
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError
