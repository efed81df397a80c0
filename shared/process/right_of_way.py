"""Within one process, what a player's first word waits for goes ahead of other work.

An event loop and the GIL serve whoever comes first. In a burst of actions, each would then queue at
every step behind extractions, commits and the middles of other players' prose.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Final

LONGEST_WAIT_SECONDS: Final = 0.4
"""So that nothing starves, however long the rush."""


@dataclass(slots=True)
class _Rush:
    hurrying: int = 0
    over: asyncio.Event = field(default_factory=asyncio.Event)


_rushes: dict[asyncio.AbstractEventLoop, _Rush] = {}


@contextmanager
def taken() -> Iterator[None]:
    loop = asyncio.get_running_loop()
    rush = _rushes.setdefault(loop, _Rush())
    rush.hurrying += 1
    try:
        yield
    finally:
        rush.hurrying -= 1
        if not rush.hurrying:
            _rushes.pop(loop).over.set()


async def give() -> None:
    """Returns at once, unless the right of way is taken."""
    if rush := _rushes.get(asyncio.get_running_loop()):
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                await rush.over.wait()
