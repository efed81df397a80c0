"""A playthrough can be out of sight while its save is being imported."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("playthroughs", sa.Column("arriving_until", sa.Double(), nullable=True))
    op.create_index("ix_playthroughs_arriving_until", "playthroughs", ["arriving_until"])
