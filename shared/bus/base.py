"""What a service may ask of the bus."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from fablewire.shared.messages import Command, Lane, Query, Reply

Handler = Callable[[Any], Awaitable[Any]]
"""Takes one message. The annotation of its parameter says which type it handles."""


class Bus(ABC):
    @abstractmethod
    async def send(self, command: Command) -> None:
        """Returns once the command is safely queued. Raises `Unavailable` if it may not be."""

    @abstractmethod
    async def ask(self, query: Query[Reply], *, seconds: float = 10) -> Reply:
        """Raises the handler's `Refusal`, or `Unavailable` at the deadline."""

    @abstractmethod
    async def serve(
        self, handlers: Iterable[Handler], *, at_once: Mapping[Lane, int] | None = None
    ) -> None:
        """Starts one replica of a service, handling up to `at_once` messages of each lane."""

    @abstractmethod
    async def drain(self, seconds: float) -> None:
        """Takes no more work, and waits a while for the work in hand."""

    @abstractmethod
    async def healthy(self) -> bool: ...

    @abstractmethod
    async def close(self) -> None: ...
