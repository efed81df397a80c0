"""Accounting for calls: reserving what each may cost, and reporting what it did.

A report neither fails a call nor loses its cost.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Final

import structlog

from fablewire.shared.api.usage import Reservation, Spend, Verdict
from fablewire.shared.errors import Unavailable
from fablewire.shared.model.base import ModelError
from fablewire.shared.process.backoff import pauses

log = structlog.get_logger()

OnSpend = Callable[[Spend], Awaitable[None]]
"""Must be safe to repeat for one `Spend.id`."""
OnReserve = Callable[[Reservation], Awaitable[Verdict]]

PATIENCE_SECONDS: Final = 1


@asynccontextmanager
async def reserved(
    reservation: Reservation, ask: OnReserve, renewal_seconds: float
) -> AsyncIterator[None]:
    """Waits until the budget has room, and keeps it. Raises `ModelError` if it never will."""
    for pause in pauses(0.02, PATIENCE_SECONDS):
        try:
            verdict = await ask(reservation)
        except Unavailable:
            verdict = "refused" if reservation.optional else "wait"
        if verdict == "granted":
            break
        if verdict == "refused":
            raise ModelError("over_budget", "The token budget for today has run out.")
        await asyncio.sleep(pause)

    async def renew() -> None:
        while True:
            await asyncio.sleep(renewal_seconds)
            with suppress(Unavailable):
                await ask(reservation)

    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()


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
