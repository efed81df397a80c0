"""One request to an OpenAI-compatible server, seen through to its end or its timeout."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any, Final

import httpx2
import openai
import structlog
from pydantic_core import to_json

from fablewire.shared.api.turns import ChatMessage
from fablewire.shared.model.base import ModelError
from fablewire.shared.model.chunks import Chunk, Counts, Delta, batches
from fablewire.shared.model.connection import UNTRANSLATED, connect
from fablewire.shared.process import right_of_way
from fablewire.shared.process.backoff import pauses
from fablewire.shared.process.logs import without_secrets
from fablewire.shared.settings import Settings

log = structlog.get_logger()

TRIES: Final = 3
TRIES_WHEN_LIMITED: Final = 8
GULPS_A_SECOND: Final = 60
"""Waking for a token costs more than handling it, all the way to the client. So streams share this
many wakings, and the more of them there are, the longer each lets its tokens gather."""
LONGEST_GULP_SECONDS: Final = 0.5
_TOO_LONG: Final = ("context_length", "context length", "context size", "context window",
                    "context_size", "prompt is too long", "too many tokens")  # fmt: skip


class FormatRejected(ModelError):
    """The request failed, perhaps only because of the `response_format` that it asked for."""


@dataclass
class Call:
    """What is known of a call so far. It is enough to bill it, however it ends."""

    messages: Sequence[ChatMessage]
    max_tokens: int
    response_format: Mapping[str, Any] | None = None
    billable: bool = False
    written: str = ""
    counts: Counts | None = None
    finish_reason: str | None = None

    def hear(self, chunks: Sequence[Chunk]) -> Delta | None:
        """Notes what the chunks say, and returns their tokens, if they had any."""
        deltas = []
        for chunk in chunks:
            self.counts = chunk.usage or self.counts
            for choice in (chunk.choices or ())[:1]:
                self.finish_reason = choice.finish_reason or self.finish_reason
                if (delta := choice.delta or choice.message) and delta.tokens:
                    deltas.append(delta)
        self.written += "".join(delta.tokens for delta in deltas)
        return Delta.joining(deltas) if deltas else None


class ModelServer:
    def __init__(self, model: str, settings: Settings) -> None:
        self._model = model
        self._settings = settings
        self._client = connect(settings.model_url, settings.model_key)
        self._where = f"The model server at {without_secrets(str(self._client.base_url))}"
        self._limit_field = "max_tokens"
        self._reports_usage = True
        self._resting_until = 0.0
        self._streams = 0

    async def deltas(self, call: Call) -> AsyncGenerator[Delta, None]:
        """The reply's tokens. Ends only if the server said that the reply was over."""
        response, deadline = await self._open(call)
        async with aclosing(batches(response)) as arrivals:
            self._streams += 1
            first_at = None
            try:
                while chunks := await self._next(arrivals, call, deadline):
                    if delta := call.hear(chunks):
                        first_at = first_at or _in(0)
                        yield delta
                        if self._streams > 1 and not call.finish_reason:
                            await _gulp(self._streams, running_for=_in(0) - first_at)
                        deadline = _in(self._settings.next_token_seconds)
            except ModelError:
                # Only the count of tokens was still to come.
                if not call.finish_reason:
                    raise
            finally:
                self._streams -= 1
        if call.finish_reason in (None, "error"):
            raise ModelError("cut_off", f"{self._where} ended its reply before it was finished.")

    async def close(self) -> None:
        await self._client.close()

    async def _next(
        self, arrivals: AsyncGenerator[list[Chunk], None], call: Call, deadline: float
    ) -> list[Chunk] | None:
        try:
            with self._timing(call):
                async with asyncio.timeout_at(deadline):
                    return await anext(arrivals, None)
        except (openai.APIError, httpx2.HTTPError, *UNTRANSLATED) as error:
            said = self._quote(error)
            raise ModelError("cut_off", f"{self._where} broke off its reply: {said}") from None
        except ValueError:
            raise ModelError(
                "invalid", f"{self._where} sent no chat completion. Check FABLEWIRE_MODEL_URL."
            ) from None

    async def _open(self, call: Call) -> tuple[httpx2.Response, float]:
        """The accepted request's response, and the time by which its first token is due."""
        patience = _in(self._settings.first_token_seconds)
        backoff, failures = pauses(0.2, 8), count(1)
        while True:
            if self._resting_until > _in(0):
                await asyncio.sleep(self._resting_until - _in(0))
            deadline, body = _in(self._settings.first_token_seconds), self._body(call)
            call.billable = True
            try:
                with self._timing(call):
                    async with asyncio.timeout_at(deadline):
                        return await self._post(body), deadline
            except openai.APIError as error:
                call.billable = False
                if self._adapt(error, body):
                    continue
                asked = _retry_after(error)
                pause = max(next(backoff), asked)
                if next(failures) >= _tries_for(error) or _in(pause) > patience:
                    raise self._explain(error, call) from None
                log.warning("the model call will be tried again", reason=self._quote(error))
                if asked:
                    self._resting_until = max(self._resting_until, _in(asked))
                await asyncio.sleep(pause)

    async def _post(self, body: Mapping[str, object]) -> httpx2.Response:
        # Untyped, since building the SDK's models costs more than all else that a token needs.
        stream = await self._client.post(
            "/chat/completions",
            content=to_json(body),
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        return stream.response

    def _body(self, call: Call) -> dict[str, object]:
        body: dict[str, object] = {
            "model": self._model,
            "messages": [{"role": m.role, "content": m.content} for m in call.messages],
            "stream": True,
            self._limit_field: call.max_tokens,
        }
        if self._reports_usage:
            body["stream_options"] = {"include_usage": True}
        if call.response_format:
            body["response_format"] = call.response_format
        return body

    def _adapt(self, error: openai.APIError, body: Mapping[str, object]) -> bool:
        """Learns from a complaint about the request's form. True if it is worth sending again."""
        if _status(error) not in (400, 422) or _is_too_long(error):
            return False
        if "max_tokens" in body and "max_completion_tokens" in error.message:
            self._limit_field = "max_completion_tokens"
            return True
        if "stream_options" in body and "stream_options" in error.message:
            self._reports_usage = False
            return True
        return False

    def _explain(self, error: openai.APIError, call: Call) -> ModelError:
        status, said = _status(error), self._quote(error)
        if status is None:
            advice = "Is it running, and is FABLEWIRE_MODEL_URL right?"
            return ModelError("unreachable", f"{self._where} cannot be reached: {said} {advice}")
        answered = f"{self._where} answered {status}"
        if status == 401:
            # Its own words are left out, since servers quote a part of the key.
            advice = "Check" if self._settings.model_key else "It needs a key: set"
            return ModelError("unauthorized", f"{answered}. {advice} FABLEWIRE_MODEL_KEY.")
        if status in (402, 403) or error.code == "insufficient_quota":
            advice = "Check the account of FABLEWIRE_MODEL_KEY."
            return ModelError("unauthorized", f"{answered}: {said} {advice}")
        if status == 404:
            advice = f'Check FABLEWIRE_MODEL ("{self._model}") and FABLEWIRE_MODEL_URL.'
            return ModelError("unreachable", f"{answered}: {said} {advice}")
        if _is_too_long(error):
            advice = "Set FABLEWIRE_CONTEXT_TOKENS to no more than the model's window."
            return ModelError("too_long", f"{answered}: {said} {advice}")
        if error.code in ("content_filter", "content_policy_violation"):
            return ModelError("refused", f"{answered}: {said}")
        suspect = call.response_format and status in (400, 422, 500, 501)
        return (FormatRejected if suspect else ModelError)("unreachable", f"{answered}: {said}")

    def _quote(self, error: Exception) -> str:
        body = getattr(error, "body", None)
        # The SDK's own word for a failed connection may be "timed out", whatever the cause.
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else None
        said = str((isinstance(body, dict) and body.get("message")) or cause or error)
        if self._settings.model_key:
            said = said.replace(self._client.api_key, "***")
        return " ".join(without_secrets(said).split())[:300].rstrip(".") + "."

    @contextmanager
    def _timing(self, call: Call) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            which = "next" if call.written else "first"
            seconds = getattr(self._settings, f"{which}_token_seconds")
            raise ModelError(
                "timeout",
                f"{self._where} sent no {which} token within {seconds:g} seconds. "
                f"If it is only slow, raise FABLEWIRE_{which.upper()}_TOKEN_SECONDS.",
            ) from None


async def _gulp(streams: int, running_for: float) -> None:
    # A stream that has just begun hardly waits, since its first word may take a few tokens.
    await asyncio.sleep(min((streams - 1) / GULPS_A_SECOND, 3 * running_for, LONGEST_GULP_SECONDS))
    if running_for > LONGEST_GULP_SECONDS:
        await right_of_way.give()


def _in(seconds: float) -> float:
    return asyncio.get_running_loop().time() + seconds


def _status(error: openai.APIError) -> int | None:
    return error.status_code if isinstance(error, openai.APIStatusError) else None


def _is_too_long(error: openai.APIError) -> bool:
    status, said = _status(error), f"{error.code} {error.message}".lower()
    return status == 413 or (status != 429 and any(phrase in said for phrase in _TOO_LONG))


def _tries_for(error: openai.APIError) -> int:
    status = _status(error)
    if status == 429 and error.code != "insufficient_quota":
        return TRIES_WHEN_LIMITED
    passing = status in (None, 408, 409) or (status is not None and status >= 500 and status != 501)
    return TRIES if passing and not _is_too_long(error) else 1


def _retry_after(error: openai.APIError) -> float:
    """The seconds that the server asked us to wait, as a number or as a date."""
    if not isinstance(error, openai.APIStatusError):
        return 0
    asked = error.response.headers.get("retry-after", "0")
    try:
        seconds = float(asked)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(asked).timestamp() - time.time()
        except ValueError:
            return 0
    return seconds if seconds > 0 else 0
