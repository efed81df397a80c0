"""A playthrough remembers the turn that has just failed."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("playthroughs", sa.Column("failed_turn_id", sa.Text(), nullable=True))
