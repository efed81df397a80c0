"""The index for recall."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR

from fablewire.shared.errors import Refusal

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    postgres = op.get_bind().dialect.name == "postgresql"
    if postgres:
        _add_pgvector()
    vector = VECTOR() if postgres else sa.LargeBinary()
    op.create_table(
        "recall_turns",
        sa.Column("turn_id", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("outline", sa.LargeBinary(), nullable=False),
        sa.Column("postings", sa.LargeBinary(), nullable=False),
        sa.Column("sketches", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["turn_id"], ["turns.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("turn_id"),
    )
    op.create_table(
        "recall_pieces",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("turn_id", sa.Text(), nullable=False),
        sa.Column("moment", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("vector", vector, nullable=True),
        sa.ForeignKeyConstraint(["turn_id"], ["turns.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_recall_pieces_turn_id", "recall_pieces", ["turn_id"])
    op.create_table(
        "recall_cards",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("turn_id", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("vector", vector, nullable=True),
        sa.ForeignKeyConstraint(["turn_id"], ["turns.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_recall_cards_turn_id", "recall_cards", ["turn_id"])
    if postgres:
        # A row is a little over 2 kB. Left alone, each vector would go to a side table.
        op.execute("ALTER TABLE recall_pieces SET (toast_tuple_target = 8160)")


def _add_pgvector() -> None:
    try:
        op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except sa.exc.DBAPIError as error:
        if error.connection_invalidated:
            raise
        cause = str(error.orig).splitlines()[0]
        detail = (
            f"PostgreSQL needs the pgvector extension ({cause}). Install it on the server, and "
            'have a superuser run "CREATE EXTENSION vector" in this database.'
        )
        raise Refusal(409, "needs_pgvector", detail) from error
