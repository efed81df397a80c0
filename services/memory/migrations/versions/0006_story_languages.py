"""A version of a story lists its translations, and has its title in each language."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("stories", sa.Column("titles", sa.Text(), nullable=True))
    op.add_column("stories", sa.Column("translations", sa.Text(), nullable=True))
