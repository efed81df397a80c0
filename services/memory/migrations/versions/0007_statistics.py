"""Play statistics. The games that are here already are counted afterwards, by the sweep."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("playthroughs", sa.Column("stop", sa.Text(), nullable=False, server_default="[]"))
    op.add_column(
        "playthroughs",
        sa.Column("counted", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.create_index("ix_playthroughs_counted", "playthroughs", ["counted", "created_at"])
    game = sa.ForeignKey("playthroughs.id", ondelete="CASCADE")
    op.create_table(
        "marks",
        sa.Column("playthrough_id", sa.Text(), game, primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tallies",
        sa.Column("story_id", sa.Text(), primary_key=True),
        sa.Column("version", sa.BigInteger(), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.Column("games", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "tally_changes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.Column("games", sa.BigInteger(), nullable=False),
    )
