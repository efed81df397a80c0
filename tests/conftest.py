import asyncio
import gc
import os
import re
from pathlib import Path

import pytest
import structlog
import uvloop
from hypothesis import settings

from fablewire.shared.settings import Settings

pytest_plugins = [
    "tests.support.servers",
    "tests.support.browser",
    "tests.support.databases",
    "tests.support.game",
    "tests.support.stagehand",
    "tests.support.model",
    "tests.support.node",
    "tests.support.product",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_WARNINGS_AND_WORSE = structlog.make_filtering_bound_logger("warning")
_PLAINLY = [
    structlog.processors.add_log_level,
    # The usual formatter takes a tenth of a second to colour each traceback.
    structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback),
]
_SERVER_FIXTURES = {"launch", "serve", "client", "scripted_model", "stack", "model_files"}
_SERVER_FIXTURES |= {"rabbitmq_server", "redis_server", "postgres_server"}
_SERVER_PARAMETER = re.compile(r"\[.*\b(amqp|redis|postgresql|several)\b")
"""A test that runs on each kind of backend asks for its server only as it starts."""


def pytest_configure(config):
    gc.disable()
    # Whoever runs the tests may have a real model set, and must not be billed for them.
    Settings.model_config["env_file"] = None
    for name in list(os.environ):
        ours = name.startswith("FABLEWIRE_") and not name.startswith(
            ("FABLEWIRE_CORPUS", "FABLEWIRE_TEST_")
        )
        if ours or name.startswith("OPENAI_"):
            del os.environ[name]
    os.environ["FABLEWIRE_EMBEDDING_MODEL"] = "none"
    # Its test's calls would take the replies that were scripted for turns.
    os.environ["FABLEWIRE_JUDGE"] = "always"


def pytest_asyncio_loop_factories():
    """The loop that `fablewire up` and `serve` run on."""
    return {"uvloop": uvloop.new_event_loop}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks what `make check` leaves out, and deals the tests so that workers finish together."""
    for item in items:
        fixtures = set(item.fixturenames)
        # The JavaScript's own lint runs in Node.js too, and belongs with the Python's.
        plays_in_node = "node" in fixtures and item.path.name != "test_javascript.py"
        if plays_in_node or fixtures & _SERVER_FIXTURES or _SERVER_PARAMETER.search(item.name):
            item.add_marker("integration")
        # A worker keeps its servers, and RabbitMQ takes ten seconds to start.
        needs_broker = "amqp" in item.name or "rabbitmq_server" in item.fixturenames
        group = "broker" if needs_broker else f"{item.path.parent.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=_place)


def _place(item):
    """Those that wait the most or take the longest go first, while others can fill the cores."""
    return (
        "stack" not in item.fixturenames,
        item.get_closest_marker("xdist_group").args != ("broker",),
        item.path.name != "test_javascript.py",
        "browser" not in item.fixturenames,
    )


def pytest_collection_finish():
    # Every module and test is now loaded, and the collector would go on walking them all.
    gc.freeze()
    gc.enable()
    gc.set_threshold(20_000, 10, 20)


@pytest.fixture(autouse=True)
async def _no_task_outlives_its_test():
    """Tests share one loop, so that they can share a browser."""
    before = asyncio.all_tasks()
    yield
    left = asyncio.all_tasks() - before - {asyncio.current_task()}
    for task in left:
        task.cancel()
    await asyncio.gather(*left, return_exceptions=True)


@pytest.fixture(autouse=True)
def _logs_of_trouble_only():
    """Set for each test, since a command that is run in this process sets its own for good."""
    structlog.reset_defaults()
    structlog.configure(processors=list(_PLAINLY), wrapper_class=_WARNINGS_AND_WORSE)


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("FABLEWIRE_CORPUS"):
        pytest.skip("FABLEWIRE_CORPUS does not name a folder of outside data")
    return Path(os.environ["FABLEWIRE_CORPUS"])
