"""Bringing a database up to this release's format. Its version is its Alembic revision."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from fablewire.memory.store.database import lock, take_time
from fablewire.shared.errors import Refusal


def migrate(connection: Connection) -> None:
    """Safe to run from any number of replicas at once: they take turns."""
    take_time(connection)
    lock(connection, "migrations")
    config = Config(attributes={"connection": connection})
    folder = Path(__file__).parent.parent / "migrations"
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known:
        detail = f"The database is of format {current}: upgrade Fablewire to open it."
        raise Refusal(409, "newer_format", detail)
    command.upgrade(config, "head")
