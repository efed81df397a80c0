"""A scripted OpenAI-compatible server on loopback, for the real SDK to talk to.

    scripted_model.say("The door swings.", {"mood": "calm"}, Reply(status=429, retry_after=1))
    scripted_model.script = lambda request: {"facts": []} if request.wants_json else "Rain falls."
    model = open_model(scripted_model.settings(), "narrator")
    ...
    assert "the ferry" in scripted_model.requests[-1].text

Replies queued with `say` are used first, in order, and then `script`. A reply is text, a dict or
list (sent as JSON), or a `Reply`. The server has a thread of its own, in which `script` runs.

For benchmarks, `python -m tests.support.model` prints its URL and serves until it is stopped.
"""

import argparse
import asyncio
import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

import pytest
import uvloop

from fablewire.narrator.exam import LINES
from fablewire.shared.settings import Settings

NAME = "scripted"
KEY = "sk-scripted-0123456789"


class Hold:
    """Keeps replies back until it is released, from any thread."""

    def __init__(self):
        self.reached = threading.Event()
        self._released = threading.Event()

    def release(self):
        self._released.set()

    async def wait_until_reached(self, seconds=20):
        await until(self.reached.is_set, seconds)

    async def _wait(self):
        self.reached.set()
        await until(self._released.is_set, 600)


@dataclass
class Reply:
    text: str | dict | list = ""
    chunks: list | None = None
    """In place of `text`. Each is text, a raw delta (dict), seconds to pause, or a `Hold`."""
    chunk_size: int | None = None
    """In characters. By default each word is a chunk."""
    delay: float = 0
    """Seconds before the first chunk."""
    interval: float = 0
    """Seconds between chunks."""
    hold: Hold | None = None
    """Nothing is sent, not even the status, until this is released."""
    reasoning: str = ""
    refusal: str = ""
    finish: str | None = "stop"
    """`length` for a reply cut by the token limit. None ends the stream with no reason."""
    cut: bool = False
    """After the chunks, drop the connection."""
    stall: bool = False
    """After the chunks, fall silent."""
    usage: bool | tuple[int, int] = True
    """False to report none, or the prompt and completion tokens to report."""
    whole: bool = False
    """Ignore the request for a stream."""
    status: int = 200
    error: str = "The scripted model was told to fail."
    code: str | None = None
    retry_after: float | str | None = None
    body: dict | list | None = None
    """With a status, in place of OpenAI's form of error."""
    failure: dict | None = None
    """After the chunks, send this event and end the stream."""
    preamble: str = ""
    """A line to send before the first chunk."""
    fields: dict = field(default_factory=dict)
    """Added to each chunk."""
    counts: dict = field(default_factory=dict)
    """Added to the usage."""

    def steps(self):
        if self.chunks is not None:
            return self.chunks
        text = self.text if isinstance(self.text, str) else json.dumps(self.text)
        if self.chunk_size:
            return [text[n : n + self.chunk_size] for n in range(0, len(text), self.chunk_size)]
        return re.findall(r"\s*\S+|\s+", text)


@dataclass
class Request:
    body: dict
    headers: dict
    received_at: float = field(default_factory=time.monotonic)
    number: int = 0
    abandoned: bool = False
    """The client hung up before the reply was finished."""
    unseen: float | None = None
    """The tokens of its prompt that a `SmallServer` had to read."""

    @property
    def messages(self):
        """Each with its content as text, though it was sent in parts."""

        def text(content):
            return content if isinstance(content, str) else "".join(p["text"] for p in content)

        return [each | {"content": text(each["content"])} for each in self.body.get("messages", [])]

    @property
    def text(self):
        """The whole prompt."""
        return "\n".join(message["content"] for message in self.messages)

    @property
    def format(self):
        """`json_schema`, `json_object` or None."""
        return self.body.get("response_format", {}).get("type")

    @property
    def wants_json(self):
        return self.format is not None

    @property
    def shape(self):
        """The name of the class that was asked for, if a schema was sent."""
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def max_tokens(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")


def least_instance(schema, root=None):
    """The emptiest value that a JSON schema allows."""
    root = root or schema
    if "$ref" in schema:
        return least_instance(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "const" in schema or "enum" in schema:
        return schema["enum"][0] if "enum" in schema else schema["const"]
    if "anyOf" in schema:
        return least_instance(schema["anyOf"][-1], root)
    kind = schema.get("type")
    match kind[-1] if isinstance(kind, list) else kind:
        case "object":
            return {n: least_instance(s, root) for n, s in schema.get("properties", {}).items()}
        case "array":
            return [least_instance(schema["items"], root) for _ in range(schema.get("minItems", 0))]
        case "string":
            return "It is plain and weathered."
        case "integer" | "number":
            return schema.get("minimum", 0)
        case "boolean":
            return False
    return None


def plain_script(request):
    if request.wants_json:
        return least_instance(request.schema or {"type": "object"})
    return "The light shifts, and the moment passes."


class ScriptedModel:
    def __init__(self, script=plain_script, *, host="127.0.0.1", port=0, record=True):
        self.script = script
        self.provider = None
        """One of `providers.PROVIDERS`, to behave as that server does."""
        self.moderate = lambda text: False
        """Whether to flag a text. It may also return a `Reply` with a status."""
        self.requests = [] if record else deque(maxlen=0)
        self.moderated = []
        self.moderation_keys = []
        self.connections = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self._queued = deque()
        self._faults = []
        self._host, self._port = host, port
        self._listening = threading.Event()
        self._thread = threading.Thread(target=lambda: uvloop.run(self._serve()), daemon=True)

    def __enter__(self):
        self._thread.start()
        assert self._listening.wait(20), "the scripted model did not start"
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        if self._faults:
            raise self._faults[0]

    @property
    def url(self):
        return f"http://{self._host}:{self._port}{self._route_given}"

    @property
    def _route_given(self):
        return self.provider.route if self.provider else "/v1"

    @property
    def env(self):
        """What points a subprocess at this server."""
        return {
            "FABLEWIRE_MODEL": NAME,
            "FABLEWIRE_MODEL_URL": self.url,
            "FABLEWIRE_MODEL_KEY": KEY,
        }

    def settings(self, **others):
        """Add `moderation_url=scripted_model.url` to have it moderate too."""
        return Settings(**{"model": NAME, "model_url": self.url, "model_key": KEY, **others})

    def say(self, *replies):
        self._queued.extend(replies)

    async def wait_for_requests(self, count, seconds=20):
        await until(lambda: len(self.requests) >= count, seconds)

    async def _serve(self):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._converse, self._host, self._port, backlog=1024)
        self._port = server.sockets[0].getsockname()[1]
        self._listening.set()
        await self._stopping.wait()
        server.close()

    async def _converse(self, reader, writer):
        self.connections += 1
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {k.lower(): v for k, _, v in (h.partition(": ") for h in head[1:])}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                request = Request(json.loads(body or "{}"), headers)
                await self._route(head[0].split()[1], request, reader, writer)
        except (asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
            pass
        except Exception as fault:  # noqa: BLE001 (a broken script must fail its test)
            self._faults.append(fault)
        finally:
            writer.close()

    async def _route(self, path, request, reader, writer):
        base, mark, query = self._route_given.partition("?")
        if path == f"{base.rstrip('/')}/chat/completions{mark}{query}":
            await self._complete(request, reader, writer)
        elif self.provider and path in self.provider.pages:
            _send_json(writer, 200, self.provider.pages[path])
        elif path == "/v1/moderations":
            self.moderated.append(request.body["input"])
            self.moderation_keys.append(request.headers.get("authorization", ""))
            verdict = self.moderate(request.body["input"])
            if isinstance(verdict, Reply):
                await _play(verdict, request, writer)
            else:
                _send_json(writer, 200, {"results": [{"flagged": bool(verdict)}]})
        elif path == "/v1/models":
            _send_json(writer, 200, {"object": "list", "data": [{"id": NAME, "object": "model"}]})
        else:
            _send_json(writer, 404, {"error": {"message": f"There is no {path}."}})

    def _reply_to(self, request):
        reply = self._queued.popleft() if self._queued else self.script(request)
        return reply if isinstance(reply, Reply) else Reply(reply)

    async def _perform(self, reply, request, writer):
        await _play(reply, request, writer)

    async def _complete(self, request, reader, writer):
        request.number = len(self.requests)
        provider = self.provider
        reply = provider.answer(request, self._reply_to) if provider else self._reply_to(request)
        self.requests.append(request)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        playing = asyncio.create_task(self._perform(reply, request, writer))
        try:
            while not (await asyncio.wait([playing], timeout=0.1))[0]:
                if reader.at_eof() or writer.is_closing():
                    request.abandoned = True
                    raise ConnectionResetError
            playing.result()
        finally:
            self.in_flight -= 1
            playing.cancel()


async def _play(reply, request, writer):
    if reply.hold:
        await reply.hold._wait()
    if reply.status != 200:
        await asyncio.sleep(reply.delay)
        extra = "" if reply.retry_after is None else f"Retry-After: {reply.retry_after}\r\n"
        error = reply.body or {"error": {"message": reply.error, "code": reply.code}}
        return _send_json(writer, reply.status, error, extra)

    def event(data, start="data: "):
        line = f"{start}{data if isinstance(data, str) else json.dumps(data)}\n\n".encode()
        _write(writer, b"%x\r\n%b\r\n" % (len(line), line))

    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        usual = {"id": "c", "object": "chat.completion.chunk", "model": NAME, "choices": [choice]}
        event(usual | reply.fields)

    streaming = request.body.get("stream") and not reply.whole
    if streaming:
        _write(
            writer,
            b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
            b"Transfer-Encoding: chunked\r\n\r\n",
        )
        if reply.preamble:
            event(reply.preamble, start="")
        chunk({"role": "assistant", "content": None})
    aside = {"reasoning_content": reply.reasoning, "refusal": reply.refusal}
    said, due = "", request.received_at + reply.delay
    for step in [*({name: text} for name, text in aside.items() if text), *reply.steps()]:
        if isinstance(step, Hold):
            await step._wait()
        elif isinstance(step, int | float):
            await asyncio.sleep(step)
        else:
            # Paced against the clock, so that lateness does not add up over a long reply.
            if due > time.monotonic():
                await asyncio.sleep(due - time.monotonic())
            due += reply.interval
            said += step if isinstance(step, str) else ""
            if streaming:
                chunk({"content": step} if isinstance(step, str) else step)
    if reply.stall:
        await asyncio.Event().wait()
    if reply.cut:
        raise ConnectionResetError
    counted = (len(request.text) // 4 + 1, len(said) // 4 + 1)
    prompt, completion = reply.usage if isinstance(reply.usage, tuple) else counted
    usage = {"prompt_tokens": prompt, "completion_tokens": completion}
    usage = {**usage, "total_tokens": prompt + completion, **reply.counts} if reply.usage else None
    if not streaming:
        message = {"role": "assistant", "content": said, "refusal": reply.refusal or None}
        choice = {"index": 0, "message": message, "finish_reason": reply.finish}
        return _send_json(writer, 200, {"id": "c", "choices": [choice], "usage": usage})
    if reply.failure:
        event(reply.failure)
    elif reply.finish:
        chunk({}, reply.finish)
        if usage and request.body.get("stream_options", {}).get("include_usage"):
            event({"id": "c", "choices": [], "usage": usage})
        event("[DONE]")
    return _write(writer, b"0\r\n\r\n")


def _write(writer, data):
    if not writer.is_closing():
        writer.write(data)


def _send_json(writer, status, document, extra_headers=""):
    body = json.dumps(document).encode()
    head = f"HTTP/1.1 {status} Scripted\r\nContent-Type: application/json\r\n{extra_headers}"
    _write(writer, f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)


async def until(condition, seconds=20):
    """Waits for a condition to hold."""
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.fixture
def scripted_model():
    with ScriptedModel() as server:
        yield server


def as_a_judge(request):
    """The mark with which a capable model answers a question in the test for a judge, if any."""
    taken = (f"<take>{n}</take>" for line, n in LINES.items() if n and line in request.text)
    return next(taken, "")


def paced_script(first_token, tokens, rate):
    """Prose of so many one-word tokens at a steady rate. JSON comes at the same pace."""
    words = ["Mist", "{}", "over", "the", "water", "and", "settles", "on", "the", "reeds."]
    # No two sentences are alike, or the narrator would take them for a loop.
    prose = " ".join(words[n % 10].format(n // 10 or "drifts") for n in range(tokens))

    def script(request):
        text = plain_script(request) if request.wants_json else as_a_judge(request) or prose
        return Reply(text, delay=first_token, interval=1 / rate)

    return script


class PacedModel(ScriptedModel):
    """Its route `/v1/load` says how busy it is, and takes `changes` to how it writes.

    They are `hurried` for no pauses, another `opening` word, and fewer `tokens`.
    """

    def __init__(self, script, port):
        super().__init__(self._counted, port=port, record=False)
        self._paced, self._changes, self._calls = script, {}, 0

    def _counted(self, request):
        self._calls += 1
        reply = self._paced(request)
        if not (request.wants_json or as_a_judge(request)):
            first, *rest = reply.text.split()[: self._changes.get("tokens")]
            reply.text = " ".join([self._changes.get("opening", first), *rest])
        return Reply(reply.text, chunk_size=10_000) if self._changes.get("hurried") else reply

    async def _route(self, path, request, reader, writer):
        if path != "/v1/load":
            return await super()._route(path, request, reader, writer)
        self._changes = request.body.get("changes", self._changes)
        return _send_json(writer, 200, {"calls": self._calls, "in_flight": self.in_flight})


def main():
    parser = argparse.ArgumentParser(description="A stand-in model that writes at a steady pace.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--first-token", type=float, default=0.3, help="seconds")
    parser.add_argument("--tokens", type=int, default=100)
    parser.add_argument("--rate", type=float, default=50, help="tokens a second")
    options = parser.parse_args()
    script = paced_script(options.first_token, options.tokens, options.rate)
    with PacedModel(script, options.port) as server:
        print(server.url, flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
