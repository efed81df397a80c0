"""The whole product on a loopback port, and a game that plays it over plain HTTP.

game = await launch(model="...", prefetch=0)   # any settings; the `game` fixture has the defaults
play = await game.start(await game.upload(FERRY))
turn = await play.choose("Count out the coins")
assert (await play.entity("wren"))["location_id"] == "dock"
"""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from pathlib import Path

import httpx2
import pytest

from fablewire.cli.hosting.wiring import embedded
from fablewire.shared.api.gathering import gathered
from fablewire.shared.settings import Settings

FERRY = Path(__file__).parent.parent / "cases" / "ferry.yaml"

_tls = cache(httpx2.create_ssl_context)


def prose(turn):
    return "".join(chunk["text"] for chunk in turn["dialogue_chunks"])


def body(response, *statuses):
    """The JSON of a reply that must have one of these statuses, by default 200."""
    assert response.status_code in (statuses or (200,)), f"{response.status_code} {response.text}"
    return response.json() if response.content else None


def refused(response, status, code):
    """The detail of a reply that must be this problem."""
    problem = body(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["code"] == code, problem
    return problem["detail"]


async def eventually(fetch, seconds=30):
    """The first true value that a coroutine function returns."""
    pause = 0.01
    async with asyncio.timeout(seconds):
        while not (value := await fetch()):
            await asyncio.sleep(pause)
            # Each look takes the processor from what is being waited for.
            pause = min(pause * 1.5, 0.2)
    return value


class Game:
    def __init__(self, url, credential=None):
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        self.url = url
        self.http = httpx2.AsyncClient(
            base_url=url,
            headers=headers,
            timeout=130,
            trust_env=False,
            verify=_tls(),
            limits=httpx2.Limits(max_connections=None),
        )
        self.wires = None
        """The bus, stream and database, if the product runs in this process."""

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.http.aclose()

    async def upload(self, story, *, replacing=None, **params):
        """Takes a path, text, bytes or a dict, and returns the id once the story is ready."""
        if isinstance(story, dict):
            story = json.dumps(story)
        sent = {"content": story}
        if isinstance(story, Path):
            sources = gathered(story)
            others = [("file", each) for each in sources.files.items()]
            form = [("story", (sources.name, sources.story)), *others]
            sent = {"files": form} if sources.name else {"content": sources.story}
        response = await self.http.request(
            "PUT" if replacing else "POST",
            f"/v1/stories/{replacing}" if replacing else "/v1/stories",
            params={"wait": True, **params},
            **sent,
        )
        info = body(response)
        assert info["status"] == "ready", info
        return info["id"]

    async def start(self, story_id, **fields):
        asked = {"story_id": story_id, **fields}
        started = body(await self.http.post("/v1/playthroughs?wait=true", json=asked))
        return Play(self, started["id"], started["token"], started["turn"])


class Play:
    """One playthrough. `turn` is the last turn that it saw completed."""

    def __init__(self, game, id, token=None, turn=None, credential=None):
        self.game, self.id, self.token, self.turn = game, id, token, turn
        self._headers = {"Authorization": f"Bearer {credential}"} if credential else {}

    def as_player(self):
        return Play(self.game, self.id, self.token, self.turn, credential=self.token)

    async def request(self, method, path="", json=None, headers=None, **params):
        return await self.game.http.request(
            method,
            f"/v1/playthroughs/{self.id}{path}",
            json=json,
            params=params,
            headers=self._headers | (headers or {}),
        )

    async def get(self, path="", **params):
        return body(await self.request("GET", path, **params))

    async def post(self, path, json=None, **params):
        return body(await self.request("POST", path, json, **params), 200, 202)

    async def act(self, **action):
        return await self._told("/turns", action)

    async def choose(self, which=0):
        """By label, or by place in the list."""
        choices = self.turn["choices"]
        by_label = {choice["label"]: choice for choice in choices}
        choice = choices[which] if isinstance(which, int) else by_label[which]
        return await self.act(kind="choice", choice_id=choice["id"])

    async def click(self, phrase):
        by_text = {each["text"]: each["id"] for each in self.turn["clickables"]}
        return await self.act(kind="click", clickable_id=by_text[phrase])

    async def say(self, text, **fields):
        return await self.act(kind="text", text=text, **fields)

    async def scene(self, text, **fields):
        """Returns once it has been read."""
        return await self._told("/scenes", {"text": text, **fields})

    async def retry(self):
        return await self._told("/retry")

    async def rewind(self, turn):
        self.turn = await self.post("/rewind", {"turn_id": turn["id"]})
        return self.turn

    async def fork(self, turn):
        ticket = await self.post("/fork", {"turn_id": turn["id"]})
        return Play(self.game, ticket["id"], ticket["token"], turn)

    async def edit(self, *effects):
        return body(await self.request("PATCH", "/world", {"effects": effects}))

    async def to_an_ending(self, pick=lambda choices: 0):
        while not self.turn["ending"]:
            turn = await self.choose(pick(self.turn["choices"]))
            assert turn["status"] == "complete", turn
        return self.turn

    async def settled(self, seconds=30):
        """The head, once its facts are in canon."""

        async def read():
            head = (await self.get())["head"]
            return head and head["extraction"]["status"] != "pending" and head

        return await eventually(read, seconds)

    async def world(self, **params):
        return await self.get("/world", **params)

    async def entity(self, entity_id):
        world = await self.world()
        everything = (*world["characters"], *world["locations"], *world["objects"])
        return {entity["id"]: entity for entity in everything}[entity_id]

    async def transcript(self):
        page = await self.get("/turns")
        turns = page["turns"]
        while page["next"]:
            page = await self.get("/turns", after=page["next"])
            turns += page["turns"]
        return turns

    async def events(self, **params):
        return (await self.get("/events", timeout=0, **params))["events"]

    @asynccontextmanager
    async def listening(self, after=None):
        """An async iterator over the events, by SSE."""
        headers = {"Accept": "text/event-stream", **self._headers}
        headers |= {"Last-Event-ID": after} if after else {}
        address = f"/v1/playthroughs/{self.id}/events"
        async with self.game.http.stream("GET", address, headers=headers) as response:
            assert response.status_code == 200
            lines = response.aiter_lines()
            yield (json.loads(line[5:]) async for line in lines if line.startswith("data:"))

    async def _told(self, path, json=None):
        turn = body(await self.request("POST", path, json, wait=True))
        if turn["status"] == "complete":
            self.turn = turn
        return turn


async def cross_the_river(game):
    """The scenario that both wirings must pass, with no model."""
    play = await game.start(await game.upload(FERRY))
    assert "Fog lies on the river." in prose(play.turn)
    assert [c["label"] for c in play.turn["choices"]] == ["Count out the coins", "Turn to the ford"]

    async with play.listening((await play.get())["last_event_id"]) as events:
        pay = {"kind": "choice", "choice_id": play.turn["choices"][0]["id"]}
        accepted = body(await play.request("POST", "/turns", pay), 202)
        chunks = []
        async for event in events:
            if event["type"] == "turn.chunk":
                chunks.append(event["data"])
            elif event["type"] == "turn.completed":
                break
    play.turn = event["data"]
    assert play.turn["id"] == accepted["id"]
    assert chunks[0]["pending"]
    assert "".join(chunk["text"] for chunk in chunks[1:]) == prose(play.turn)
    assert "You pay." in prose(play.turn)

    assert (await play.entity("wren"))["inventory"] == ["sealed letter"]
    await play.scene("Wren gives the sealed letter to Ilse.")
    assert (await play.entity("wren"))["inventory"] == []
    assert (await play.entity("ilse"))["inventory"] == ["sealed letter"]

    ending = await play.to_an_ending()
    assert "You reach the bank." in prose(ending)
    assert (await play.entity("wren"))["location_id"] == "bank"
    return play


@asynccontextmanager
async def running_game(settings, **options):
    key = settings.api_key and settings.api_key.get_secret_value()
    async with embedded(settings, **options) as running, Game(running.url, key) as game:
        game.wires, game.settings = running.wires, settings
        yield game


@pytest.fixture
async def launch(new_data_dir):
    """Starts the product. Takes a `Settings`, changes to the defaults, or both."""
    async with AsyncExitStack() as stack:

        async def start(settings=None, *, bus=None, examples=False, watch=None, **changes):
            given = settings.model_dump(exclude_unset=True) if settings else {}
            settings = Settings(**{"data_dir": new_data_dir(), **given, **changes})
            return await stack.enter_async_context(
                running_game(settings, bus=bus, examples=examples, watch=watch)
            )

        yield start


@pytest.fixture
async def game(launch):
    return await launch()
