"""The two wirings. The same services run in both; only what carries and stores differs.

A service is imported only if it is to run, which keeps a worker small and quick to start.
"""

import asyncio
import socket
import threading
from collections.abc import AsyncIterator, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal, Protocol, get_args

import structlog
from filelock import FileLock, Timeout

from fablewire.cli.hosting.listening import listen, serving, url_of
from fablewire.cli.hosting.readiness import checks_of
from fablewire.examples import bundled_stories
from fablewire.gateway.app import create_app, create_probes
from fablewire.gateway.guard import is_loopback
from fablewire.gateway.services import Services
from fablewire.gateway.watching import WatchedStory
from fablewire.shared.api.gathering import gathered
from fablewire.shared.api.usage import Reservation, Spend, Verdict
from fablewire.shared.bus import Bus
from fablewire.shared.bus.local import LocalBus
from fablewire.shared.bus.parcels import pack
from fablewire.shared.errors import Refusal, Unavailable
from fablewire.shared.limiter import RateLimiter
from fablewire.shared.limiter.local import LocalLimiter
from fablewire.shared.messages import Service
from fablewire.shared.messages.narration import RecordSpend
from fablewire.shared.messages.operating import ReserveTokens
from fablewire.shared.messages.playing import GetStory, OfferExample
from fablewire.shared.messages.polishing import CheckStory
from fablewire.shared.model import Model
from fablewire.shared.model.client import open_model
from fablewire.shared.process.backoff import pauses
from fablewire.shared.settings import Settings
from fablewire.shared.stream import EventStream
from fablewire.shared.stream.local import LocalStream

if TYPE_CHECKING:
    from fablewire.memory.store.database import Database

log = structlog.get_logger()

SERVICES: Final[tuple[Service, ...]] = get_args(Service)
DATABASE_FILE: Final = "fablewire.db"
_EXAMPLE_SECONDS: Final = 1.5


class CannotStart(Exception):
    """Something about the machine or the settings needs mending. The message says what."""


class _Worker(Protocol):
    async def start(self) -> None: ...

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Wires:
    bus: Bus
    stream: EventStream
    database: "Database | None"
    alone: bool
    drain_seconds: float
    limiter: RateLimiter = field(default_factory=LocalLimiter)


@dataclass(frozen=True)
class Running:
    url: str
    wires: Wires


@asynccontextmanager
async def embedded(
    settings: Settings,
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    examples: bool = False,
    bus: Bus | None = None,
    watch: Path | None = None,
) -> AsyncIterator[Running]:
    """All five services in this process, with their data in `settings.data_dir`."""
    from fablewire.memory.store.database import Database

    if settings.api_key is None:
        # Every caller is then the author. Only here can memory know that, since it has no key.
        settings = settings.model_copy(update={"public_examples": True, "public_tokens_per_day": 0})
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listener(SERVICES, settings, host, port))
        stack.enter_context(_sole_use_of(settings.data_dir))
        own_file = settings.data_dir / DATABASE_FILE
        database = open_database(settings) if settings.database_url else Database(own_file)
        wires = Wires(bus or LocalBus(), LocalStream(), database, alone=True, drain_seconds=2)
        await _start(stack, SERVICES, wires, settings)
        if examples:
            await offer_examples(wires.bus)
        if watched := (WatchedStory(watch) if watch else None):
            await stack.enter_async_context(watched.following())
        await _serve(stack, SERVICES, wires, settings, listener, watched)
        yield Running(url_of(listener), wires)


@asynccontextmanager
async def distributed(
    service: Service, settings: Settings, *, host: str, port: int
) -> AsyncIterator[Running]:
    """One replica of one service, on RabbitMQ, Redis and PostgreSQL."""
    from fablewire.shared.bus.amqp import AmqpBus
    from fablewire.shared.limiter.redis import RedisLimiter
    from fablewire.shared.stream.redis import RedisStream

    match service:
        case "polish" | "extractor":
            # They need Redis only to hear that a player is waiting at the model.
            streams = settings.for_service(service).model_slots is not None
        case _:
            streams = True
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listener([service], settings, host, port))
        try:
            bus = AmqpBus(server_url(settings, "amqp_url"))
            redis = RedisStream(server_url(settings, "redis_url")) if streams else None
            wires = Wires(
                bus=bus,
                stream=redis or LocalStream(),
                database=open_database(settings) if service == "memory" else None,
                alone=False,
                drain_seconds=settings.drain_seconds,
                limiter=RedisLimiter(redis.link) if redis else LocalLimiter(),
            )
        except ValueError as error:
            raise CannotStart(str(error)) from None
        await _start(stack, [service], wires, settings)
        await _serve(stack, [service], wires, settings, listener)
        if service == "polish" and settings.examples:
            stack.callback(asyncio.create_task(_offer_examples_patiently(wires.bus)).cancel)
        yield Running(url_of(listener), wires)


@contextmanager
def in_background(settings: Settings, *, examples: bool = False) -> Iterator[str]:
    """The embedded product on a thread of its own, for a synchronous caller. Yields its URL."""
    started: Future[tuple[str, asyncio.Event]] = Future()

    async def run() -> None:
        async with embedded(settings, examples=examples) as running:
            started.set_result((running.url, stop := asyncio.Event()))
            await stop.wait()

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="fablewire", daemon=True)
    thread.start()
    whole = asyncio.run_coroutine_threadsafe(run(), loop)
    try:
        either: list[Future[Any]] = [started, whole]
        if whole in wait(either, return_when=FIRST_COMPLETED).done:
            whole.result()
        url, stop = started.result()
        try:
            yield url
        finally:
            loop.call_soon_threadsafe(stop.set)
            whole.result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def server_url(settings: Settings, name: Literal["amqp_url", "redis_url", "database_url"]) -> str:
    if (url := getattr(settings, name)) is None:
        raise CannotStart(f"Set FABLEWIRE_{name.upper()}, or use `fablewire up`, which needs none.")
    return str(url.get_secret_value())


def open_database(settings: Settings) -> "Database":
    from fablewire.memory.store.database import Database

    try:
        return Database(server_url(settings, "database_url"))
    except ValueError as error:
        raise CannotStart(str(error)) from None


async def offer_examples(bus: Bus) -> None:
    """Stores the bundled stories, and waits a moment for them: with no model, that is enough."""
    for story_id, path in bundled_stories().items():
        source = await pack(bus, gathered(path).to_bytes())
        title = (await bus.ask(CheckStory(source=source))).title
        story = await bus.ask(OfferExample(story_id=story_id, title=title, source=source))
        with suppress(TimeoutError):
            async with asyncio.timeout(_EXAMPLE_SECONDS):
                while story and story.status == "polishing":
                    await asyncio.sleep(0.01)
                    story = await bus.ask(GetStory(story_id=story_id))


async def _offer_examples_patiently(bus: Bus) -> None:
    for pause in pauses(0.5, 10):
        with suppress(Unavailable):
            await offer_examples(bus)
            return
        await asyncio.sleep(pause)


def _listener(
    services: Collection[Service], settings: Settings, host: str, port: int
) -> socket.socket:
    if "gateway" in services and settings.api_key is None and not is_loopback(host):
        raise CannotStart(f"Set FABLEWIRE_API_KEY to listen on {host}: anyone could be the author.")
    try:
        return listen(host, port)
    except OSError as error:
        raise CannotStart(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try --port."
        ) from None


@contextmanager
def _sole_use_of(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / "fablewire.lock", thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise CannotStart(f"Another Fablewire is using {folder}. Stop that one first.") from None
    except OSError as error:
        raise CannotStart(f"Cannot keep data in {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


async def _start(
    stack: AsyncExitStack, services: Collection[Service], wires: Wires, settings: Settings
) -> None:
    """Everything is stopped in the reverse of the order in which it is started here."""
    if wires.database:
        stack.push_async_callback(wires.database.close)
    stack.push_async_callback(wires.stream.close)
    stack.push_async_callback(wires.bus.close)
    workers = []
    for service in ("memory", "polish", "narrator", "extractor"):
        if service in services:
            workers.append(_worker(stack, service, wires, settings))
            stack.push_async_callback(workers[-1].close)
    # All are imported by now, so the loading of memory's embedding model holds none of them up.
    for worker in workers:
        await _start_patiently(worker, wires)
    stack.push_async_callback(wires.bus.drain, wires.drain_seconds)


async def _start_patiently(worker: _Worker, wires: Wires) -> None:
    """Replicas and servers start in any order. A process that is alone has nothing to wait for."""
    for pause in pauses(0.2, 3):
        try:
            await worker.start()
            return
        except Refusal as refusal:
            raise CannotStart(str(refusal)) from None
        except Unavailable as outage:
            if wires.alone:
                raise CannotStart(str(outage)) from None
            log.warning("waiting to start", reason=str(outage))
        await asyncio.sleep(pause)


def _worker(stack: AsyncExitStack, service: str, wires: Wires, settings: Settings) -> _Worker:
    bus, stream = wires.bus, wires.stream

    async def record(spend: Spend) -> None:
        await bus.send(RecordSpend(spend=spend))

    async def reserve(reservation: Reservation) -> Verdict:
        return await bus.ask(ReserveTokens(reservation=reservation))

    def model_of(name: Literal["polish", "narrator", "extractor"]) -> Model | None:
        if model := open_model(settings, name, record, reserve, stream):
            stack.push_async_callback(model.close)
        return model

    if service == "polish":
        from fablewire.polish.service import PolishService

        return PolishService(bus, settings.for_service("polish"), model_of("polish"))
    if service == "narrator":
        from fablewire.narrator.service import NarratorService

        return NarratorService(bus, stream, settings.for_service("narrator"), model_of("narrator"))
    if service == "extractor":
        from fablewire.extractor.service import ExtractorService

        return ExtractorService(bus, settings.for_service("extractor"), model_of("extractor"))
    from fablewire.memory.service import MemoryService

    assert wires.database
    return MemoryService(bus, stream, wires.database, settings, alone=wires.alone)


async def _serve(
    stack: AsyncExitStack,
    services: Collection[Service],
    wires: Wires,
    settings: Settings,
    listener: socket.socket,
    watched: WatchedStory | None = None,
) -> None:
    checks = checks_of(wires.bus, wires.stream, wires.database)
    if "gateway" in services:
        others = Services(wires.bus, wires.stream, settings, wires.limiter, watched)
        await stack.enter_async_context(serving(create_app(others, checks), listener))
        stack.callback(others.close)
    else:
        await stack.enter_async_context(serving(create_probes(checks), listener))
