"""Reading a chat completion's body.

The SDK would give one chunk at a time. Here, all that has arrived comes as one batch, so a reader
that is behind pays for a batch what it would have paid for each token.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import aclosing, suppress
from itertools import takewhile
from typing import Final, Self

import httpx2
import openai
from pydantic import JsonValue

from fablewire.shared.schema import Record

_EVENT_END: Final = re.compile(rb"\n\r?\n|\r\r")
_LONGEST_EVENT: Final = 4 << 20
_DONE: Final = b"[DONE]"
_LINGER_SECONDS: Final = 0.05


class Delta(Record):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None

    @property
    def tokens(self) -> str:
        return self.content or self.refusal or self.reasoning_content or self.reasoning or ""

    @classmethod
    def joining(cls, deltas: Sequence[Self]) -> Self:
        """What they say to the reader, without the reasoning."""
        return cls(
            content="".join(each.content or "" for each in deltas),
            refusal="".join(each.refusal or "" for each in deltas),
        )


class Counts(Record):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Choice(Record):
    delta: Delta | None = None
    message: Delta | None = None
    finish_reason: str | None = None


class Chunk(Record):
    choices: list[Choice] | None = None
    usage: Counts | None = None
    error: JsonValue = None


async def batches(response: httpx2.Response) -> AsyncGenerator[list[Chunk], None]:
    """Raises `ValueError` if it is no chat completion, and `APIError` if it reports a failure."""
    async with aclosing(response), aclosing(_payloads(response)) as arrivals:
        async for payloads in arrivals:
            chunks = [Chunk.model_validate_json(payload) for payload in payloads]
            if sound := list(takewhile(lambda chunk: not chunk.error, chunks)):
                yield sound
            if len(sound) < len(chunks):
                error = chunks[len(sound)].error
                raise openai.APIError(str(error), response.request, body=error)


async def _payloads(response: httpx2.Response) -> AsyncGenerator[list[bytes], None]:
    kind = response.headers.get("content-type", "")
    if "json" in kind or "html" in kind:
        yield [await response.aread()]
        return
    body, rest = response.aiter_bytes(), b""
    async for arrived in body:
        *events, rest = _EVENT_END.split(rest + arrived)
        if len(rest) > _LONGEST_EVENT:
            raise ValueError("An event has no end.")
        payloads = list(_data_of(events))
        if _DONE in payloads:
            yield payloads[: payloads.index(_DONE)]
            # A connection is kept only if its body was read to the end.
            with suppress(TimeoutError, httpx2.HTTPError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    await anext(body, None)
            return
        yield payloads


def _data_of(events: Iterable[bytes]) -> Iterator[bytes]:
    for event in events:
        lines = (line[5:] for line in event.splitlines() if line.startswith(b"data:"))
        if data := b"\n".join(lines).strip():
            yield data
