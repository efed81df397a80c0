import os
from pathlib import Path

import pytest
import structlog
from hypothesis import settings

from fablewire.shared.settings import Settings

pytest_plugins = [
    "tests.support.browser",
    "tests.support.game",
    "tests.support.stagehand",
    "tests.support.model",
    "tests.support.node",
    "tests.support.product",
    "tests.support.servers",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Whoever runs the tests may have a real model set, and must not be billed for them.
    Settings.model_config["env_file"] = None
    for name in list(os.environ):
        ours = name.startswith("FABLEWIRE_") and not name.startswith(
            ("FABLEWIRE_CORPUS", "FABLEWIRE_TEST_")
        )
        if ours or name.startswith("OPENAI_"):
            del os.environ[name]
    os.environ["FABLEWIRE_EMBEDDING_MODEL"] = "none"


@pytest.fixture(autouse=True)
def _logs_as_they_were():
    """A command that is run in this process sets the level of logs for good."""
    yield
    structlog.reset_defaults()


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("FABLEWIRE_CORPUS"):
        pytest.skip("FABLEWIRE_CORPUS does not name a folder of outside data")
    return Path(os.environ["FABLEWIRE_CORPUS"])
