import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from fablewire.memory.store.database import Database
from fablewire.memory.store.schema import migrate
from fablewire.memory.store.tables import metadata
from fablewire.shared.errors import Refusal


@pytest.fixture
async def database(either_database):
    database = Database(either_database)
    yield database
    await database.close()


async def test_the_migrations_make_the_tables_that_the_code_expects(database):
    await asyncio.gather(database.write(migrate), database.write(migrate))
    differences = await database.read(
        lambda connection: compare_metadata(MigrationContext.configure(connection), metadata)
    )
    assert differences == []


async def test_a_database_from_a_later_release_is_left_alone(database):
    await database.write(migrate)
    await database.write(
        lambda c: c.exec_driver_sql("UPDATE alembic_version SET version_num='9999'")
    )
    with pytest.raises(Refusal, match="format 9999: upgrade Fablewire"):
        await database.write(migrate)
