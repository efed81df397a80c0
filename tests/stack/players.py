"""A game client that does only what the API asks of one, and so must ride out any fault.

It repeats a request under the same idempotency key, at the next gateway. It learns how a turn ended
from the event stream alone, resuming by `Last-Event-ID`, and fetches the state only on `resync`.
"""

import asyncio
import json
import secrets
from collections import Counter
from contextlib import suppress
from itertools import count

import httpx2

from tests.stack.omens import ONWARD
from tests.support.game import body, prose

ACTIONS = ("I watch the water.", "I listen to the reeds.", '"How far is it?"')


class Player:
    def __init__(self, http, gateways, number):
        self.id = None
        self.accepted = []
        self.transcript = {}
        """The prose of each completed turn, as this client came to know it."""
        self.ends = Counter()
        """Events that ended a turn, counted by turn and by the epoch of their log."""
        self.outcomes = {}
        self.seen = Counter()
        self._http, self._gateways = http, gateways
        self._turn_of_gateway = count(number)
        self._head = None
        self._news = asyncio.Event()

    async def request(self, method, path, *statuses, **options):
        headers = {"Idempotency-Key": secrets.token_hex(16)}
        async with asyncio.timeout(180):
            while True:
                with suppress(httpx2.TransportError):
                    url = self._next_gateway() + path
                    response = await self._http.request(method, url, headers=headers, **options)
                    if response.status_code != 503:
                        return body(response, *statuses)
                    assert response.headers["Retry-After"]
                self.seen["repeated requests"] += 1
                await asyncio.sleep(0.5)

    async def play(self, story_id, goes_on, think_seconds):
        started = await self.request("POST", "/v1/playthroughs", 202, json={"story_id": story_id})
        self.id = started["id"]
        async with asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(self._listen())
            await self._see_out(started["turn"])
            while goes_on():
                await asyncio.sleep(think_seconds())
                path = f"/v1/playthroughs/{self.id}/turns"
                await self._see_out(await self.request("POST", path, 202, json=self._action()))
            listening.cancel()

    def _action(self):
        turn = len(self.accepted)
        if turn % 10 == 5:
            return {"kind": "set", "values": {"tide": turn}}
        if turn % 3:
            # Short of the last bend, since an ending would stop the player.
            stays = self._head["state"]["tolls"] >= 25
            choices = [c for c in self._head["choices"] if not (stays and ONWARD in c["label"])]
            return {"kind": "choice", "choice_id": secrets.choice(choices)["id"]}
        return {"kind": "text", "text": ACTIONS[turn // 3 % len(ACTIONS)]}

    async def _see_out(self, turn):
        self.accepted.append(turn["id"])
        async with asyncio.timeout(180):
            while turn["id"] not in self.outcomes:
                await self._news.wait()
                self._news.clear()

    async def _listen(self):
        after = None
        while not after:
            after = (await self.request("GET", f"/v1/playthroughs/{self.id}"))["last_event_id"]
            await asyncio.sleep(0 if after else 0.5)
        await self._fetch_state()
        while True:
            url = f"{self._next_gateway()}/v1/playthroughs/{self.id}/events"
            headers = {"Accept": "text/event-stream", "Last-Event-ID": after}
            with suppress(httpx2.TransportError):
                async with self._http.stream("GET", url, headers=headers) as response:
                    assert response.status_code in (200, 503)
                    async for line in response.aiter_lines():
                        if line.startswith("data:"):
                            event = json.loads(line[5:])
                            await self._hear(event)
                            after = event["id"]
            self.seen["reconnections"] += 1
            await asyncio.sleep(0.3)

    async def _hear(self, event):
        self.seen[event["type"]] += 1
        if event["type"] == "resync":
            await self._fetch_state()
        elif event["type"] in ("turn.completed", "turn.failed"):
            self.ends[event["turn_id"], event["id"].partition("-")[0]] += 1
            self._learn(event["data"])

    async def _fetch_state(self):
        turns = f"/v1/playthroughs/{self.id}/turns"
        for turn in (await self.request("GET", turns, params={"last": 20}))["turns"]:
            self._learn(turn)
        # A failed turn is on no branch.
        for turn_id in self.accepted[-1:]:
            self._learn(await self.request("GET", f"{turns}/{turn_id}"))

    def _learn(self, turn):
        if turn["status"] == "open":
            return
        assert self.outcomes.setdefault(turn["id"], turn["status"]) == turn["status"]
        if turn["status"] == "complete" and turn["id"] not in self.transcript:
            self.transcript[turn["id"]], self._head = prose(turn), turn
        assert self.transcript.get(turn["id"], "") == prose(turn)
        self._news.set()

    def _next_gateway(self):
        gateways = self._gateways()
        return gateways[next(self._turn_of_gateway) % len(gateways)]
