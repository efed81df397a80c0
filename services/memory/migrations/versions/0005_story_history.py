"""A version of a story has its time, its origin, and the edits made at its review."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("stories", sa.Column("created_at", sa.Double(), nullable=True))
    op.add_column("stories", sa.Column("restored_from", sa.Integer(), nullable=True))
    op.add_column("stories", sa.Column("edits", sa.LargeBinary(), nullable=True))
