"""The stand-in model in a process of its own, and the product wired to it either way."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import yaml

from benchmarks.clocks import Processes
from fablewire.shared.settings import Settings
from tests.examples.released import PLAIN_STORY
from tests.support.commands import up
from tests.support.game import Game
from tests.support.model import NAME
from tests.support.programs import ROOT
from tests.support.stack import ProcessStack, open_stack

BASELINE = "4b2e263"
"""The commit against which the cost of a turn is set."""
WIRINGS = ("embedded", "distributed")
EMBEDDINGS = Settings.model_fields["embedding_model"].default


@contextmanager
def stand_in(first_token: float = 0.3, tokens: int = 100, rate: float = 50) -> Iterator[str]:
    pace = [f"--first-token={first_token}", f"--tokens={tokens}", f"--rate={rate}"]
    command = [sys.executable, "-m", "tests.support.model", *pace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@dataclass
class StandIn:
    """The controls of the stand-in model at an address."""

    url: str

    @asynccontextmanager
    async def paced(self, **changes: object) -> AsyncIterator[None]:
        """Changes how it writes, for a while: see `PacedModel`."""
        await self._load(changes=changes)
        try:
            yield
            await self.once_idle()
        finally:
            await self._load(changes={})

    async def once_idle(self, quiet_seconds: float = 0.7) -> int:
        """How many calls it has had, once they have stopped."""
        before = None
        while (now := await self._load()) != before or now["in_flight"]:
            before = now
            await asyncio.sleep(quiet_seconds)
        return now["calls"]

    async def _load(self, **changes: object) -> dict[str, int]:
        async with aiohttp.request("POST", f"{self.url}/load", json=changes) as response:
            return await response.json()


def playing_with(model_url: str, **others: object) -> dict[str, object]:
    """Settings with narration, extraction and indexing all on."""
    models = {"narrator_model": NAME, "extractor_model": NAME, "embedding_model": EMBEDDINGS}
    return {**models, "model_url": model_url, "examples": False, **others}


def environment(settings: dict[str, object]) -> dict[str, str]:
    outside = {k: v for k, v in os.environ.items() if not k.startswith(("FABLEWIRE_", "OPENAI_"))}
    return outside | {f"FABLEWIRE_{name.upper()}": str(value) for name, value in settings.items()}


@asynccontextmanager
async def embedded_game(
    settings: dict[str, object], source: Path | None = None
) -> AsyncIterator[tuple[Game, int]]:
    """`fablewire up`, and its process id. `source` is a folder to import the package from."""
    variables = environment(settings) | ({"PYTHONPATH": str(source)} if source else {})
    with TemporaryDirectory() as folder:
        serving = up(Path(folder), variables, examples=bool(settings.get("examples")))
        async with serving as (process, url), Game(url) as game:
            yield game, process.pid


async def processor_time(pid: int, work: Callable[[], Awaitable[object]]) -> float:
    """The seconds that a server spends on some work, from being idle to being idle again."""
    server = Processes({"server": pid})
    before = await server.once_idle()
    await work()
    return (await server.once_idle() - before).total()


@contextmanager
def source_of(commit: str | None) -> Iterator[Path]:
    """The folder from which that commit's package is imported, or else this checkout's."""
    if commit is None:
        yield ROOT / ".dev"
        return
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        yield Path(folder, ".dev")


@contextmanager
def wiring(name: str, source: Path | None = None):
    """Yields a function that deploys the product, and gives a game on it and its processes."""

    @asynccontextmanager
    async def embedded(settings: dict[str, object]) -> AsyncIterator[tuple[Game, Processes]]:
        async with embedded_game(settings, source) as (game, pid):
            yield game, Processes({"server": pid})

    @asynccontextmanager
    async def distributed(settings: dict[str, object]) -> AsyncIterator[tuple[Game, Processes]]:
        await asyncio.to_thread(stack.deploy, **settings)
        local = isinstance(stack, ProcessStack)
        ids = {name: replicas[0].pid for name, replicas in stack.parts.items() if local}
        async with Game(stack.gateways[0], stack.api_key) as game:
            yield game, Processes(ids)

    if name == "embedded":
        yield embedded
    else:
        with open_stack(source) as stack:
            yield distributed


def example_story(*, with_plot: bool = True) -> dict:
    """The first example as first released, with something to click in the stand-in's prose."""
    story = yaml.safe_load(PLAIN_STORY.read_text())
    story["objects"]["reeds"] = {"name": "reeds", "about": "Brown and tall.", "at": "station"}
    plot = () if with_plot else ("beats", "dilemmas", "schedule")
    return {key: value for key, value in story.items() if key not in plot}
