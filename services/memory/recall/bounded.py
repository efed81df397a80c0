"""A cache with a budget in bytes."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator, Mapping
from typing import Generic, Protocol, TypeVar


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=_Sized)

_OVERHEAD = 400
"""Roughly what Python spends on an entry beside its data."""


class Bounded(Generic[Key, Value]):
    """Forgets what was used least lately. For one thread."""

    def __init__(self, budget: int) -> None:
        self._room = budget
        self._kept: OrderedDict[Key, Value] = OrderedDict()

    def __iter__(self) -> Iterator[Key]:
        """The latest first."""
        return reversed(self._kept)

    def get(self, key: Key) -> Value | None:
        value = self._kept.get(key)
        if value is not None:
            self._kept.move_to_end(key)
        return value

    def keep(self, values: Mapping[Key, Value]) -> None:
        """These stay even if they alone exceed the budget, or each use would build them anew."""
        for key, value in values.items():
            self._forget(key)
            self._kept[key] = value
            self._room -= value.nbytes + _OVERHEAD
        while self._room < 0 and len(self._kept) > len(values):
            self._forget(next(iter(self._kept)))

    def _forget(self, key: Key) -> None:
        if key in self._kept:
            self._room += self._kept.pop(key).nbytes + _OVERHEAD
