"""Trusting a model with a job only once it has passed a test whose answers are known.

A weak model says yes to anything, or to nothing. Each process tests each of its models once.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal
from weakref import WeakKeyDictionary

import structlog

from fablewire.shared.model.base import Bill, Model, ModelError
from fablewire.shared.settings import Settings

log = structlog.get_logger()


class Exam:
    """`sit` puts the questions, and says why the model failed, or "". The setting may waive it."""

    def __init__(
        self,
        setting: Literal["second_look", "judge"],
        sit: Callable[[Model, Settings, Bill], Awaitable[str]],
    ) -> None:
        self.setting, self._sit = setting, sit
        self._passed: WeakKeyDictionary[Model, bool] = WeakKeyDictionary()
        self._sitting: WeakKeyDictionary[Model, asyncio.Lock] = WeakKeyDictionary()

    async def fault(self, model: Model, settings: Settings, bill: Bill) -> str:
        try:
            return await self._sit(model, settings, bill)
        except ModelError as error:
            # These say nothing of what the model can do.
            if error.is_outage or error.fault in ("unauthorized", "over_budget"):
                raise
            return str(error)

    def verdict(self, model: Model, settings: Settings) -> bool | None:
        """None until the model has been tested."""
        mode = getattr(settings, self.setting)
        return self._passed.get(model) if mode == "auto" else mode == "always"

    async def passed(self, model: Model, settings: Settings, bill: Bill) -> bool:
        """Gives the test the first time that it is asked. Raises `ModelError` in an outage."""
        async with self._sitting.setdefault(model, asyncio.Lock()):
            if self.verdict(model, settings) is None:
                fault = await self.fault(model, settings, bill)
                self._passed[model] = not fault
                outcome = "a model failed its test" if fault else "a model passed its test"
                log.info(outcome, test=self.setting, model=model.name, fault=fault)
        return bool(self.verdict(model, settings))


class Candidate:
    """A model that sits its exam in the background, and again whenever an outage has cut it off."""

    def __init__(self, exam: Exam, model: Model, settings: Settings) -> None:
        self._exam, self._model, self._settings = exam, model, settings
        self._sitting: asyncio.Task[None] | None = None

    @property
    def verdict(self) -> bool | None:
        return self._exam.verdict(self._model, self._settings)

    async def passed_within(self, seconds: float) -> bool:
        if self.verdict is None:
            if self._sitting is None or self._sitting.done():
                self._sitting = asyncio.create_task(self._sit())
            await asyncio.wait([self._sitting], timeout=seconds)
        return bool(self.verdict)

    async def close(self) -> None:
        if self._sitting:
            self._sitting.cancel()
            await asyncio.wait([self._sitting])

    async def _sit(self) -> None:
        with suppress(ModelError):
            await self._exam.passed(self._model, self._settings, Bill())
