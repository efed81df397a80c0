"""Putting questions to the model: several at once, each at most once, and none twice over."""

import asyncio
import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, Protocol

from pydantic import BaseModel

from fablewire.polish.codes import Code
from fablewire.polish.questions import AnyQuestion, one_line
from fablewire.shared.diagnostics import Diagnostic
from fablewire.shared.model.base import Bill, Model, ModelError
from fablewire.shared.playbook import Manner
from fablewire.shared.prompts import render
from fablewire.shared.turns import ChatMessage
from fablewire.shared.usage import Account, Usage

_MAX_TOKENS: Final = 1500
_OUTAGE_AFTER: Final = 3
_OUTAGE_FAULTS: Final = ("unauthorized", "unreachable", "timeout")

_Prompt = tuple[ChatMessage, ChatMessage]


class ReplyCache(Protocol):
    async def get(self, keys: Sequence[str]) -> Mapping[str, str]: ...

    async def put(self, key: str, reply: str) -> None: ...


@dataclass(frozen=True, slots=True)
class Brief:
    """What every question of one phase has in common."""

    manner: Manner
    notes: str = ""
    afresh: bool = False
    """Ask even what the cache could answer."""


@dataclass
class Asked:
    replies: dict[str, str | None] = field(default_factory=dict)
    """By question. None where it must fall back; left out where it is still to be asked."""
    warnings: list[Diagnostic] = field(default_factory=list)


def checked(question: AnyQuestion, reply: str | None) -> BaseModel | None:
    """A stored reply, if it still answers the question."""
    try:
        answer: BaseModel = question.shape.model_validate_json(reply or "")
        if question.check:
            question.check(answer)
    except ValueError:
        return None
    return answer


@dataclass
class Asker:
    model: Model
    cache: ReplyCache
    at_once: int
    account: Account = field(default_factory=Account)
    silenced: str = ""
    """Why the model is not to be called, if it is not. The cache still answers."""
    calls_left: float = float("inf")
    seconds: float = float("inf")
    """From its first call. After them, as after its last call, questions are left for later."""
    usage: Usage = field(default_factory=Usage)
    _failures: int = 0
    _began: float | None = None

    async def ask(
        self, questions: Sequence[AnyQuestion], brief: Brief, on_reply: Callable[[int], None]
    ) -> Asked:
        prompts, askers = await asyncio.to_thread(self._prompts, questions, brief)
        cached = {} if brief.afresh else await self.cache.get(list(prompts))
        asked, unknown = Asked(), []
        for key, alike in askers.items():
            if all(checked(question, cached.get(key)) for question in alike):
                asked.replies |= {question.id: cached[key] for question in alike}
            else:
                unknown.append(key)
        on_reply(len(asked.replies))
        waiting = iter(unknown)

        async def work() -> None:
            while self._may_go_on() and (key := next(waiting, None)):
                reply = await self._call(askers[key][0], prompts[key], asked)
                if reply is not None:
                    await self.cache.put(key, reply)
                asked.replies |= {question.id: reply for question in askers[key]}
                on_reply(len(asked.replies))

        workers = [asyncio.create_task(work()) for _ in range(min(self.at_once, len(unknown)))]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
        if self.silenced and unknown:
            asked.replies = {question.id: None for question in questions} | asked.replies
            message = f"the model was not asked everything, so fallbacks are used: {self.silenced}"
            asked.warnings.append(Code.FALLBACK.at(None, message))
        return asked

    def _may_go_on(self) -> bool:
        self._began = self._began or time.monotonic()
        in_time = time.monotonic() - self._began < self.seconds
        return not self.silenced and self.calls_left > 0 and in_time

    def _prompts(
        self, questions: Sequence[AnyQuestion], brief: Brief
    ) -> tuple[dict[str, _Prompt], dict[str, list[AnyQuestion]]]:
        manner = brief.manner
        system = render(__package__, "polish", manner.prompts, manner=manner, notes=brief.notes)
        prompts, askers = {}, defaultdict(list)
        for question in questions:
            task = render(
                __package__, f"polish_{question.template}", manner.prompts, **question.values
            )
            asked = json.dumps([self.model.name, question.shape.__name__, system, task])
            key = hashlib.sha256(asked.encode()).hexdigest()
            prompts[key] = (
                ChatMessage(role="system", content=system),
                ChatMessage(role="user", content=task),
            )
            askers[key].append(question)
        return prompts, askers

    async def _call(self, question: AnyQuestion, prompt: _Prompt, asked: Asked) -> str | None:
        self.calls_left -= 1
        bill = Bill(self.account)
        try:
            answer: BaseModel = await self.model.ask(
                prompt,
                question.shape,
                purpose="polish",
                bill=bill,
                max_tokens=_MAX_TOKENS,
                check=question.check,
            )
        except ModelError as error:
            reason = one_line(f"{error} ({error.fault})")
            if error.fault not in _OUTAGE_FAULTS:
                message = f"the model did not give {question.wanted}, so a fallback is used: "
                asked.warnings.append(Code.FALLBACK.at(question.where, message + reason))
                return None
            # Thousands of calls to a server that is down would take hours to fail.
            self._failures += 1
            if self._failures >= _OUTAGE_AFTER:
                self.silenced = self.silenced or reason
            message = f"the model did not answer, so a fallback is used: {reason}"
            asked.warnings.append(Code.FALLBACK.at(None, message))
            return None
        finally:
            self.usage += bill.usage
        self._failures = 0
        return answer.model_dump_json()
