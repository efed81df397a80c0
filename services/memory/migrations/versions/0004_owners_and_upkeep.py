"""Owners, reserved tokens, logs to be erased, and the ages that retention goes by."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "owners",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("tenure", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
    )
    op.add_column("playthroughs", sa.Column("tenure", sa.Text()))
    op.execute("UPDATE playthroughs SET tenure = 'first' WHERE owner IS NOT NULL")
    op.execute(
        "INSERT INTO owners SELECT owner, 'first', max(created_at) FROM playthroughs"
        " WHERE owner IS NOT NULL GROUP BY owner"
    )
    op.create_table(
        "reservations",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("payer", sa.Text(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("lapses_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "erasures",
        sa.Column("playthrough_id", sa.Text(), primary_key=True),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.add_column("parcels", sa.Column("playthrough_id", sa.Text()))
    op.create_index("ix_parcels_playthrough_id", "parcels", ["playthrough_id"])
    # What is there already is aged from now, so that the upgrade itself removes nothing.
    now = sa.text(str(int(time.time())))
    for table in ("prompts", "prepared"):
        op.add_column(
            table, sa.Column("created_at", sa.Double(), nullable=False, server_default=now)
        )
        op.create_index(f"ix_{table}_created_at", table, ["created_at"])
    op.add_column("spends", sa.Column("calls", sa.Integer(), nullable=False, server_default="1"))
    op.add_column(
        "spends", sa.Column("summed", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_index("ix_spends_summed", "spends", ["summed", "day", "payer"])
