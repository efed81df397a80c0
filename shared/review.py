"""The review gate: the beat DAG as it stands before the freeze, and the author's answer."""

from typing import Literal

from fablewire.shared.schema import Record


class Review(Record):
    title: str


class ReviewDecision(Record):
    action: Literal["approve", "rerun"] = "approve"
