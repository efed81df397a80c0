"""A server that does only what no design could leave out of a turn, to show the floor of its cost.

It accepts a line, embeds it, streams the model's reply to the player, asks the model to read that
reply, and embeds it. It commits after the first, the third and the fourth of those. It has no
story, canon, search, prompt, parser, access control or messages, and uses the product's own model
client, embedding model and web server.
"""

import asyncio
import gc
import json
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

import uvloop
from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from fablewire.cli.hosting.listening import listen, serving, url_of
from fablewire.memory.recall.content.pieces import cut
from fablewire.memory.recall.embedding.embedder import Embedder
from fablewire.shared.api.turns import ChatMessage
from fablewire.shared.model import Bill
from fablewire.shared.model.client import open_model
from fablewire.shared.settings import Settings


class Reading(BaseModel):
    changes: list[str]


class Relay:
    def __init__(self, settings: Settings) -> None:
        self.embedder = Embedder(settings.embedding_model)
        self._model = open_model(settings, "narrator")
        self._events: dict[str, asyncio.Queue[str]] = defaultdict(asyncio.Queue)
        self._turns: set[asyncio.Task[None]] = set()
        self._writer = ThreadPoolExecutor(1)
        self._database = sqlite3.connect("turns.db", isolation_level=None, check_same_thread=False)
        self._database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE turns (text)")

    async def act(self, request: Request) -> JSONResponse:
        line = (await request.json())["text"]
        await self._commit(line)
        turn = asyncio.create_task(self._tell(request.path_params["player"], line))
        self._turns.add(turn)
        turn.add_done_callback(self._turns.remove)
        return JSONResponse({}, 202)

    async def listen(self, request: Request) -> StreamingResponse:
        async def events() -> AsyncIterator[str]:
            while True:
                yield await self._events[request.path_params["player"]].get()

        return StreamingResponse(events())

    async def _tell(self, player: str, line: str) -> None:
        await self.embedder.query(line, hurried=True)
        told, call = f"{line}\n\n", {"bill": Bill(), "max_tokens": 400}
        async for piece in self._model.stream(_asking(line), purpose="narration", **call):
            told += piece.text
            self._send(player, "turn.chunk", text=piece.text, pending=False)
        await self._commit(told)
        self._send(player, "turn.completed", prepared=False)
        reading = await self._model.ask(_asking(told), Reading, purpose="extraction", **call)
        await self._commit(reading.model_dump_json())
        await self.embedder.texts([told[start:end] for start, end in cut(told)])

    def _send(self, player: str, kind: str, **data: object) -> None:
        self._events[player].put_nowait(f"data: {json.dumps({'type': kind, 'data': data})}\n\n")

    async def _commit(self, text: str) -> None:
        insert = "INSERT INTO turns VALUES (?)"
        await asyncio.wrap_future(self._writer.submit(self._database.execute, insert, [text]))


def _asking(text: str) -> list[ChatMessage]:
    return [ChatMessage(role="user", content=text)]


async def serve() -> None:
    relay, listener = Relay(Settings()), listen("127.0.0.1", 0)
    await relay.embedder.load()
    routes = [
        Route("/{player}/turns", relay.act, methods=["POST"]),
        Route("/{player}/events", relay.listen),
    ]
    async with serving(Starlette(routes=routes), listener):
        gc.freeze()
        print(url_of(listener), flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(serve())
