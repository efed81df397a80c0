"""The server's processor time for a turn, as a ratio to an earlier commit's.

    python -m benchmarks.processor [--wiring embedded distributed] [--against COMMIT] [--quick]

Each wiring runs twice, from this checkout and from the earlier commit, with default settings, so
replies are prepared. On each, 48 players act every 10 s in games that are 30 to 45 turns old, and
every fourth turn is a choice. The two crowds take turns, and a server's time is counted until it
and the model are idle again. That of five services includes RabbitMQ's, Redis's and PostgreSQL's.
A third crowd plays on `benchmarks.relay`, which is the floor. It needs Linux and git.
"""

import argparse
import asyncio
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.clocks import EMBEDDING, Processes, profiling
from benchmarks.players import (
    Player,
    Seating,
    Timing,
    client,
    crowd,
    streamed,
    take_a_turn,
    type_a_line,
)
from benchmarks.stand_in import (
    BASELINE,
    WIRINGS,
    StandIn,
    environment,
    example_story,
    playing_with,
    source_of,
    stand_in,
    wiring,
)
from benchmarks.table import row
from tests.support.programs import ROOT

TARGET = 0.35
PLAYERS, EVERY_SECONDS, TURNS_A_ROUND = 48, 10, 2
QUICKLY = 16, 6


@dataclass
class Server:
    """A deployment with its players seated, and what their turns have cost it so far."""

    processes: Processes
    model: StandIn
    acts: list[Callable[[], Awaitable[Timing]]]
    turns: int = 0
    seconds: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)

    async def play(self, turns: int, every: float) -> None:
        calls, before = await self.model.once_idle(), await self.processes.once_idle()
        timings = await crowd(self.acts, turns * every, every)
        self.counts["model calls"] += await self.model.once_idle() - calls
        self.seconds += await self.processes.once_idle() - before
        self.turns += len(timings)
        self.counts["events"] += sum(each.events for each in timings)
        self.counts["prepared"] += sum(each.prepared for each in timings)

    @property
    def milliseconds(self) -> float:
        return 1000 * self.seconds.total() / self.turns

    def __str__(self) -> str:
        parts = (f"{name} {1000 * s / self.turns:.1f}" for name, s in self.seconds.most_common())
        counts = (f"{name} {count / self.turns:.2f}" for name, count in self.counts.items())
        return f"{self.milliseconds:.1f} ms ({', '.join(parts)}); {', '.join(counts)}"


@asynccontextmanager
async def seated(deploy, count: int) -> AsyncIterator[Server]:
    async with AsyncExitStack() as stack:
        model = StandIn(stack.enter_context(stand_in()))
        game, processes = await stack.enter_async_context(deploy(playing_with(model.url)))
        story_id = await game.upload(example_story())
        players = await Seating(stack, game, model, story_id).of(count)
        await processes.once_idle()
        yield Server(processes, model, [partial(take_a_turn, each) for each in players])


@asynccontextmanager
async def relayed(count: int) -> AsyncIterator[Server]:
    async with AsyncExitStack() as stack:
        model = StandIn(stack.enter_context(stand_in()))
        relay = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "benchmarks.relay"),
            cwd=stack.enter_context(TemporaryDirectory()),
            env=environment(playing_with(model.url)) | {"PYTHONPATH": str(ROOT)},
            stdout=asyncio.subprocess.PIPE,
        )
        stack.push_async_callback(relay.wait)
        stack.callback(relay.kill)
        url = await anext(line async for line in relay.stdout if line.startswith(b"http"))
        acts = []
        for number in range(count):
            http = await stack.enter_async_context(client(f"{url.decode().strip()}/{number}/"))
            events = await stack.enter_async_context(http.get("events"))
            acts.append(partial(type_a_line, Player(http, streamed(events))))
        await acts[0]()
        yield Server(Processes({"server": relay.pid}), model, acts)


async def measure(deploys: list, options: argparse.Namespace) -> list[Server]:
    count, every = QUICKLY if options.quick else (PLAYERS, EVERY_SECONDS)
    async with AsyncExitStack() as stack:
        began = time.monotonic()
        seatings = [*(seated(each, count) for each in deploys), relayed(count)]
        servers = await asyncio.gather(*map(stack.enter_async_context, seatings))
        print(f"{count} players were seated in {time.monotonic() - began:.0f} s.", flush=True)
        with profiling(servers[0].processes, options.profile):
            if options.quick:
                await asyncio.gather(*(each.play(TURNS_A_ROUND * 2, every) for each in servers))
            else:
                for server in servers * options.rounds:
                    await server.play(TURNS_A_ROUND, every)
    return servers


def report(what: str, ours: Server, floor: Server, theirs: float) -> None:
    def figure(milliseconds: float) -> str:
        return f"{milliseconds / theirs:.2f} ({milliseconds:.1f} ms to {theirs:.1f} ms)"

    whole, embedding = ours.milliseconds, 1000 * ours.seconds[EMBEDDING] / ours.turns
    row(f"{what}: processor time of a turn", figure(whole), str(TARGET), whole / theirs <= TARGET)
    row(f"{what}: embedding the turns that leave the prompt", figure(embedding))
    row(f"{what}: all the rest", figure(whole - embedding))
    row(f"{what}: the floor, a bare relay in one process", figure(floor.milliseconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wiring", choices=WIRINGS, nargs="+", default=WIRINGS)
    parser.add_argument("--against", default=BASELINE, metavar="COMMIT", help="or none")
    parser.add_argument("--rounds", type=int, default=3, help="of two turns for each player")
    quickly = "{} players, every {} s, on both servers at once".format(*QUICKLY)
    parser.add_argument("--quick", action="store_true", help=quickly)
    parser.add_argument(
        "--profile", type=Path, metavar="FOLDER", help="of this checkout, by py-spy"
    )
    options = parser.parse_args()
    commits = [None] if options.against == "none" else [None, options.against]
    for name in options.wiring:
        with ExitStack() as stack:
            sources = [stack.enter_context(source_of(commit)) for commit in commits]
            deploys = [stack.enter_context(wiring(name, source)) for source in sources]
            ours, *others, floor = servers = uvloop.run(measure(deploys, options))
        for commit, server in zip([*commits, "the relay"], servers, strict=True):
            print(f"{name}, a turn of {commit or 'this checkout'}: {server}", flush=True)
        for theirs in others:
            report(f"{name.title()}, against {options.against}", ours, floor, theirs.milliseconds)


if __name__ == "__main__":
    main()
