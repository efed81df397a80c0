"""An empty database of each kind, for the benchmarks that compare them."""

import argparse
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fablewire.shared.settings import Settings
from tests.support.servers import PostgreSQL

KINDS = ("sqlite", "postgresql")


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--database", choices=KINDS, nargs="+", default=KINDS)


@contextmanager
def empty_databases(kind: str) -> Iterator[Callable[[], Settings]]:
    """Yields a maker of settings, each for a database of its own and with no language model."""
    with TemporaryDirectory() as folder:

        def settings(name: str, url: str | None) -> Settings:
            no_model = dict.fromkeys(("model", "polish_model", "narrator_model", "extractor_model"))
            return Settings(data_dir=Path(folder, name), database_url=url, api_key=None, **no_model)

        if kind == "sqlite":
            yield lambda: settings(secrets.token_hex(4), None)
            return
        with PostgreSQL() as server:

            def on_server() -> Settings:
                name = f"bench_{secrets.token_hex(4)}"
                server.execute(f"CREATE DATABASE {name}")
                return settings(name, server.url_of(name))

            yield on_server
