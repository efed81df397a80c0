"""The gateway's way to the other services, and its waiting for them."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Annotated, Final, TypeVar

from fastapi import Depends
from starlette.requests import HTTPConnection

from fablewire.gateway.watching import WatchedStory
from fablewire.shared.bus import Bus
from fablewire.shared.errors import Refusal, Unavailable
from fablewire.shared.limiter import RateLimiter
from fablewire.shared.limiter.local import LocalLimiter
from fablewire.shared.messages.playing import Once, WasDone
from fablewire.shared.settings import Settings
from fablewire.shared.stream import EventStream

State = TypeVar("State")

SLOW_SECONDS: Final = 60
"""The deadline of a query whose work grows with a story or a playthrough."""
_POLL_SECONDS: Final = 1.0


class Services:
    def __init__(
        self,
        bus: Bus,
        stream: EventStream,
        settings: Settings,
        limiter: RateLimiter,
        watched: WatchedStory | None = None,
    ) -> None:
        self.bus, self.stream, self.settings, self.watched = bus, stream, settings, watched
        self._limiter, self._own_limiter = limiter, LocalLimiter()
        self.closing = False
        self.followers: Counter[str] = Counter()
        """Open event streams, by playthrough."""
        self._holds: set[asyncio.Timeout] = set()

    def close(self) -> None:
        """Lets go of every stream and waiting request, so that their clients can go elsewhere."""
        self.closing = True
        for hold in self._holds:
            if not hold.expired():
                hold.reschedule(0)

    @asynccontextmanager
    async def holding(self, seconds: float | None = None) -> AsyncIterator[None]:
        """Quietly cuts its body short after so many seconds, or when the gateway closes."""
        with suppress(TimeoutError):
            async with asyncio.timeout(0 if self.closing else seconds) as hold:
                self._holds.add(hold)
                try:
                    yield
                finally:
                    self._holds.discard(hold)

    async def wait(
        self,
        state: State,
        fetch: Callable[[], Awaitable[State]],
        done: Callable[[State], bool],
        playthrough_id: str | None = None,
    ) -> State:
        """The state once it is done, or as it is at the deadline.

        Memory is the truth, and is asked now and then. The playthrough's events only say when.
        """
        if done(state):
            return state
        news = asyncio.Event()
        watcher = asyncio.create_task(self._watch(playthrough_id, news))
        pause = _POLL_SECONDS if playthrough_id else 0.02
        try:
            async with self.holding(self.settings.wait_seconds):
                while not done(state):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(pause):
                            await news.wait()
                    news.clear()
                    pause = min(pause * 1.3, _POLL_SECONDS)
                    with suppress(Unavailable):
                        state = await fetch()
        finally:
            watcher.cancel()
        return state

    async def admit(self, key: str, per_minute: int, what: str, request: Once) -> None:
        # A key may have an owner's name in it, and outlives their deletion by a minute.
        key = hashlib.sha256(key.encode(errors="replace")).hexdigest()
        try:
            seconds = await self._limiter.admit(key, per_minute)
        except Unavailable:
            # Losing Redis must lose no turn, so while it is down each gateway counts for itself.
            seconds = await self._own_limiter.admit(key, per_minute)
        # To refuse the repeat of a request that was accepted would say that it had not been.
        if seconds and not await self.bus.ask(WasDone(once=request)):
            detail = f"The limit is {per_minute} {what} a minute."
            raise Refusal(429, "rate_limited", detail, retry_after=seconds)

    async def _watch(self, playthrough_id: str | None, news: asyncio.Event) -> None:
        if playthrough_id is None:
            return
        with suppress(Unavailable):
            after = await self.stream.last_id(playthrough_id)
            news.set()
            async with aclosing(self.stream.follow(playthrough_id, after)) as batches:
                async for batch in batches:
                    if any(event.type != "turn.chunk" for event in batch):
                        news.set()


async def _services(connection: HTTPConnection) -> Services:
    services: Services = connection.app.state.services
    return services


WithServices = Annotated[Services, Depends(_services)]
