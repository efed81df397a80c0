"""The stand-in model in a process of its own, and the product wired to it either way."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from fablewire.shared.settings import Settings
from tests.examples.released import PLAIN_STORY
from tests.support.commands import up
from tests.support.game import Game
from tests.support.model import NAME
from tests.support.stack import open_stack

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
        async with up(Path(folder), variables) as (process, url), Game(url) as game:
            yield game, process.pid


async def processor_time(pid: int, work: Callable[[], Awaitable[object]]) -> float:
    """The seconds that a server spends on some work, from being idle to being idle again."""
    # Linux's id for the clock of another process, as `clock_getcpuclockid` makes it.
    spent = partial(time.clock_gettime, ~pid << 3 | 2)

    async def once_idle() -> float:
        before = 0.0
        while (now := spent()) - before > 0.01:
            before = now
            await asyncio.sleep(0.2)
        return now

    began = await once_idle()
    await work()
    return await once_idle() - began


@contextmanager
def wiring(name: str):
    """Yields a function that deploys the product with some settings, and gives a game on it."""

    @asynccontextmanager
    async def embedded(settings: dict[str, object]) -> AsyncIterator[Game]:
        async with embedded_game(settings) as (game, _):
            yield game

    def distributed(settings: dict[str, object]) -> Game:
        stack.deploy(**settings)
        return Game(stack.gateways[0], stack.api_key)

    if name == "embedded":
        yield embedded
    else:
        with open_stack() as stack:
            yield distributed


def example_story(*, with_plot: bool = True) -> dict:
    """The first example as first released, with something to click in the stand-in's prose."""
    story = yaml.safe_load(PLAIN_STORY.read_text())
    story["objects"]["reeds"] = {"name": "reeds", "about": "Brown and tall.", "at": "station"}
    plot = () if with_plot else ("beats", "dilemmas", "schedule")
    return {key: value for key, value in story.items() if key not in plot}
