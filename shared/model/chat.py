"""The model client: what is asked for, what counts as a usable reply, and what it cost."""

import re
import time
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Final

import structlog

from fablewire.shared.api.turns import ChatMessage, SentPrompt
from fablewire.shared.api.usage import Purpose, Spend, Usage
from fablewire.shared.model.base import Bill, Model, ModelError, Piece, Shape, estimate_tokens
from fablewire.shared.model.chunks import Counts
from fablewire.shared.model.questions import FORMATS, Format, Question, estimate_prompt
from fablewire.shared.model.replies import ReasoningFilter, read_json
from fablewire.shared.model.server import Call, FormatRejected, ModelServer
from fablewire.shared.model.slots import Slots
from fablewire.shared.model.spending import OnSpend, SpendReporter
from fablewire.shared.process import metrics
from fablewire.shared.schema import new_id
from fablewire.shared.settings import Settings

log = structlog.get_logger()

_FORMAT_KEPT_SECONDS: Final = 900
"""A server's bad minute looks like a lack of support, so a fallback is not kept for good."""
_LIVE: Final[frozenset[Purpose]] = frozenset({"narration", "invention"})
_RUNAWAY_CHARS_PER_TOKEN: Final = 32


class ChatModel(Model):
    def __init__(
        self, name: str, settings: Settings, on_spend: OnSpend | None, *, has_live_calls: bool
    ) -> None:
        self.name = name
        self._window = settings.context_tokens
        self._server = ModelServer(name, settings)
        self._spends = SpendReporter(on_spend) if on_spend else None
        count = settings.model_concurrency
        self._slots = Slots(count, kept_for_live=(count + 2) // 4 if has_live_calls else 0)
        self._fallbacks: dict[str, tuple[Format, float]] = {}
        self._warned_of_truncation = False

    def stream(
        self, messages: Sequence[ChatMessage], *, purpose: Purpose, bill: Bill, max_tokens: int
    ) -> AsyncGenerator[Piece, None]:
        return self._pieces(Call(messages, max_tokens), purpose, bill)

    async def ask(
        self,
        messages: Sequence[ChatMessage],
        shape: type[Shape],
        *,
        purpose: Purpose,
        bill: Bill,
        max_tokens: int,
        schema: Mapping[str, Any] | None = None,
        check: Callable[[Shape], None] | None = None,
    ) -> Shape:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", shape.__name__)[:64]
        schema = schema or shape.model_json_schema()
        question = Question(messages, name, schema, room=self._window - max_tokens)
        while True:
            try:
                reply = await self._answer(question, purpose, bill, max_tokens)
            except ModelError as error:
                if question.reason or error.fault not in ("empty", "cut_off"):
                    raise
                question = replace(question, reason="It was empty or unfinished.")
                continue
            try:
                value = read_json(reply.text, shape)
                if check:
                    check(value)
            except ValueError as error:
                reason = str(error) or "It is not valid."
                if reply.truncated:
                    reason = f"It was cut off at the limit of {max_tokens} tokens. {reason}"
                if question.reason:
                    raise ModelError("invalid", f"The reply could not be used. {reason}") from error
                question = replace(question, rejected=reply.text, reason=reason)
            else:
                return value

    async def close(self) -> None:
        if self._spends:
            await self._spends.close()
        await self._server.close()

    async def _answer(
        self, question: Question, purpose: Purpose, bill: Bill, max_tokens: int
    ) -> Piece:
        """The whole reply, asked for in the strictest format that the server will take."""
        fallback, until = self._fallbacks.get(question.name, (FORMATS[0], 0))
        form = first = fallback if time.monotonic() < until else FORMATS[0]
        while True:
            call = Call(question.prompt(form), max_tokens, question.response_format(form))
            try:
                pieces = [piece async for piece in self._pieces(call, purpose, bill)]
                break
            except FormatRejected:
                form = FORMATS[FORMATS.index(form) + 1]
        if form != first:
            log.info("the model server needs a looser format", shape=question.name, format=form)
            self._fallbacks[question.name] = (form, time.monotonic() + _FORMAT_KEPT_SECONDS)
        return Piece("".join(piece.text for piece in pieces), pieces[-1].truncated)

    async def _pieces(
        self, call: Call, purpose: Purpose, bill: Bill
    ) -> AsyncGenerator[Piece, None]:
        outcome = None
        try:
            async with (
                self._slots.take(live=purpose in _LIVE),
                aclosing(self._shown(call)) as shown,
            ):
                outcome, began = "cancelled", time.monotonic()
                piece = await anext(shown)
                metrics.histogram(
                    "model_first_token_seconds", "The model's wait before it writes.", "purpose"
                ).labels(purpose).observe(time.monotonic() - began)
                yield piece
                async for piece in shown:
                    yield piece
                outcome = "ok"
        except ModelError as error:
            outcome = error.fault
            raise
        finally:
            if outcome:
                await self._charge(call, purpose, bill, outcome)

    async def _shown(self, call: Call) -> AsyncGenerator[Piece, None]:
        """At least one piece, or else a `ModelError`."""
        visible, refusal, any_text = ReasoningFilter(), "", False
        async with aclosing(self._server.deltas(call)) as deltas:
            async for delta in deltas:
                refusal += delta.refusal or ""
                if text := visible.feed(delta.content or ""):
                    any_text = True
                    yield Piece(text)
                if len(call.written) > call.max_tokens * _RUNAWAY_CHARS_PER_TOKEN:
                    call.finish_reason = "length"
                    break
        rest, truncated = visible.finish(), call.finish_reason == "length"
        if refusal or call.finish_reason == "content_filter":
            raise ModelError("refused", f"The model declined to answer. {refusal[:300]}".strip())
        if not (any_text or rest):
            why = f" It spent all {call.max_tokens} tokens on reasoning." if truncated else ""
            raise ModelError("empty", f"The model's reply was empty.{why}")
        if rest or truncated:
            yield Piece(rest, truncated)

    async def _charge(self, call: Call, purpose: Purpose, bill: Bill, outcome: str) -> None:
        estimate = estimate_prompt(call.messages)
        usage = _usage_of(call, estimate)
        bill.prompts.append(SentPrompt(purpose=purpose, messages=tuple(call.messages), usage=usage))
        calls = metrics.counter("model_calls", "Calls to the model.", "purpose", "outcome")
        calls.labels(purpose, outcome).inc()
        tokens = metrics.counter("model_tokens", "Tokens that the model used.", "purpose", "kind")
        tokens.labels(purpose, "prompt").inc(usage.prompt_tokens)
        tokens.labels(purpose, "completion").inc(usage.completion_tokens)
        if estimate > 2000 and 0 < usage.prompt_tokens < estimate * 0.4:
            self._warn_of_truncation(usage.prompt_tokens, estimate)
        if self._spends:
            spend = Spend(id=new_id("spend"), account=bill.account, purpose=purpose, usage=usage)
            await self._spends.report(spend)

    def _warn_of_truncation(self, read: int, sent: int) -> None:
        if not self._warned_of_truncation:
            self._warned_of_truncation = True
            log.warning(
                "the model server may be cutting prompts short: "
                "widen its window, or lower FABLEWIRE_CONTEXT_TOKENS",
                tokens_read=read,
                tokens_sent=sent,
            )


def _usage_of(call: Call, estimate: int) -> Usage:
    if not call.billable:
        return Usage(calls=1)
    counts = call.counts or Counts()
    prompt = counts.prompt_tokens or estimate
    completion = counts.completion_tokens or (estimate_tokens(call.written) if call.written else 0)
    return Usage(
        calls=1,
        prompt_tokens=prompt,
        completion_tokens=completion,
        total_tokens=prompt + completion,
        estimated=not counts.prompt_tokens or completion != (counts.completion_tokens or 0),
    )
