"""Reporting what calls cost, in a way that neither fails a call nor loses its cost."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Final

import structlog

from fablewire.shared.api.usage import Spend
from fablewire.shared.errors import Unavailable
from fablewire.shared.process.backoff import pauses

log = structlog.get_logger()

OnSpend = Callable[[Spend], Awaitable[None]]
"""Must be safe to repeat for one `Spend.id`."""

PATIENCE_SECONDS: Final = 1


class SpendReporter:
    def __init__(self, on_spend: OnSpend) -> None:
        self._on_spend = on_spend
        self._unreported: set[asyncio.Task[None]] = set()

    async def report(self, spend: Spend) -> None:
        """Waits for one try. In an outage, or if the caller is cancelled, it goes on alone."""
        tried = asyncio.get_running_loop().create_future()
        delivery = asyncio.create_task(self._deliver(spend, tried))
        self._unreported.add(delivery)
        delivery.add_done_callback(self._unreported.discard)
        await asyncio.wait(
            [delivery, tried], timeout=PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )

    async def close(self) -> None:
        if not self._unreported:
            return
        _, late = await asyncio.wait(self._unreported, timeout=PATIENCE_SECONDS)
        if late:
            log.error("stopping with model calls not yet counted", calls=len(late))
            for delivery in late:
                delivery.cancel()
            await asyncio.wait(late)

    async def _deliver(self, spend: Spend, tried: asyncio.Future[None]) -> None:
        for pause in pauses(0.1, PATIENCE_SECONDS):
            try:
                return await self._on_spend(spend)
            except Unavailable:
                if not tried.done():
                    tried.set_result(None)
            await asyncio.sleep(pause)
        return None
