"""`fablewire up`, `serve` and `migrate`."""

import gc
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fablewire.cli.console import NO_MODEL, fail, load_settings, note, say

if TYPE_CHECKING:
    from fablewire.cli.hosting.wiring import Running
    from fablewire.shared.settings import Settings

Host = Annotated[str, typer.Option(help="Anything but loopback needs FABLEWIRE_API_KEY.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
Data = Annotated[Path | None, typer.Option(help="The folder for stories and saves.")]
Watch = Annotated[
    Path | None,
    typer.Option(
        exists=True,
        dir_okay=False,
        metavar="PATH",
        help="A story's main file. The studio shows it afresh whenever one of its files is saved.",
    ),
]


class ServiceName(StrEnum):
    gateway = "gateway"
    polish = "polish"
    narrator = "narrator"
    extractor = "extractor"
    memory = "memory"


def up(host: Host = "127.0.0.1", port: Port = 8000, data: Data = None, watch: Watch = None) -> None:
    """Run all five services in one process, with the example stories."""
    from fablewire.cli.hosting.wiring import embedded
    from fablewire.shared.process.logs import configure_logs

    settings = load_settings(data_dir=data)
    configure_logs(settings.log_level, "fablewire")

    def greet(url: str) -> None:
        say(f"Fablewire is at {url}")
        if watch:
            say(f"The story that it watches is at {url}/studio#/watched")
        model = settings.model_for("narrator")
        say(f"The narrator's model is {model}." if model else NO_MODEL)
        if settings.api_key:
            say(_limits_of_public_play(settings))

    _run(embedded(settings, host=host, port=port, examples=settings.examples, watch=watch), greet)


def serve(
    service: ServiceName,
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="By default 8000 for the gateway, and else any."),
    ] = None,
) -> None:
    """Run one service on RabbitMQ, Redis and PostgreSQL."""
    import structlog

    from fablewire.cli.hosting.wiring import SERVICES, distributed
    from fablewire.shared.process.logs import configure_logs

    settings = load_settings()
    configure_logs(settings.log_level, service)
    name = next(each for each in SERVICES if each == service)
    if port is None:
        port = 8000 if name == "gateway" else 0
    if name == "narrator" and not settings.model_for(name):
        structlog.get_logger().warning(NO_MODEL)
    if name == "gateway" and settings.api_key:
        structlog.get_logger().info(_limits_of_public_play(settings))
    _run(
        distributed(name, settings, host=host, port=port),
        lambda url: structlog.get_logger().info("serving", url=url),
    )


def migrate() -> None:
    """Bring the database at FABLEWIRE_DATABASE_URL up to this release's format."""
    import asyncio

    from fablewire.cli.hosting.wiring import CannotStart, open_database
    from fablewire.memory.store import schema
    from fablewire.shared.errors import Refusal, Unavailable

    async def run() -> None:
        database = open_database(load_settings())
        try:
            await database.write(schema.migrate)
        finally:
            await database.close()

    try:
        asyncio.run(run())
    except (CannotStart, Refusal, Unavailable) as error:
        fail(str(error))
    note("The database is up to date.")


def _limits_of_public_play(settings: "Settings") -> str:
    turns, tokens = settings.public_turns_per_minute, settings.public_tokens_per_day
    pace = f"{turns:,} turns a minute for each address" if turns else "no limit on turns"
    budget = f"a budget of {tokens:,} tokens a day in all" if tokens else "no budget"
    return (
        f"Play begun without the key has {pace} (FABLEWIRE_PUBLIC_TURNS_PER_MINUTE), "
        f"and {budget} (FABLEWIRE_PUBLIC_TOKENS_PER_DAY)."
    )


def _run(product: AbstractAsyncContextManager["Running"], greet: Callable[[str], None]) -> None:
    """Runs until SIGINT or SIGTERM, and then lets the work in hand finish."""
    import asyncio
    import signal

    from fablewire.cli.hosting.wiring import CannotStart
    from fablewire.shared.process.open_files import raise_limit

    raise_limit()
    if sys.platform == "win32":
        from asyncio import new_event_loop
    else:
        from uvloop import new_event_loop

    async def run() -> None:
        task = asyncio.current_task()
        assert task
        # Windows has no such handlers, and no SIGTERM to handle.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with product as running:
            _tune_interpreter()
            greet(running.url)
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
            task.uncancel()

    try:
        with (
            suppress(KeyboardInterrupt, asyncio.CancelledError),
            asyncio.Runner(loop_factory=new_event_loop) as runner,
        ):
            runner.run(run())
    except CannotStart as error:
        fail(str(error))


def _tune_interpreter() -> None:
    # What was loaded at start-up is never garbage, and streaming makes little that is cyclic.
    gc.freeze()
    # The young are collected in small steps, since a large one holds up every player.
    gc.set_threshold(3_000, 3, 100)
    # A database thread gives up the GIL at each statement, and would wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
