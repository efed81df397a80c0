"""Holding a claim on work for as long as the work takes."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from fablewire.shared.bus import Bus
from fablewire.shared.errors import Unavailable
from fablewire.shared.messages import Query

Result = TypeVar("Result")


async def while_held(
    work: Coroutine[Any, Any, Result],
    bus: Bus,
    renewal: Callable[[], Query[bool]],
    lease_seconds: float,
) -> Result | None:
    """Does the work, renewing its lease. Stops it and returns None if memory says it is over."""
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=lease_seconds / 3))[0]:
            # Silence is no verdict: memory will judge the result when it is back.
            with suppress(Unavailable):
                if not await bus.ask(renewal(), seconds=lease_seconds / 3) and not task.done():
                    return None
        return task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])
