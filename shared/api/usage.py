"""What model calls cost, and on whose account."""

from typing import Literal

from fablewire.shared.schema import Record
from fablewire.shared.settings import Settings

Purpose = Literal[
    "narration",
    "invention",
    "extraction",
    "summary",
    "prepared_reply",
    "polish",
    "read_ahead",
    "test",
]
Budget = Literal["payer", "public", "server"]


class Usage(Record):
    calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    """Those of the prompt's that the server read from its cache."""
    cache_write_tokens: int = 0
    """Those of the prompt's that it wrote there, if it bills that apart."""
    completion_tokens: int = 0
    total_tokens: int = 0
    estimated: bool = False
    """The server reported no count for at least one of the calls."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            completion_tokens=self.completion_tokens + other.completion_tokens,
            total_tokens=self.total_tokens + other.total_tokens,
            estimated=self.estimated or other.estimated,
        )


class Account(Record):
    """Whom a model call is made for."""

    story_id: str = ""
    payer: str = ""
    """The owner, or else the playthrough and its forks. Empty for polish."""
    turn_id: str | None = None
    tenure: str | None = None
    """Tells an owner from any who had their name before, and were deleted."""
    public: bool = False
    """The game was begun without the API key. All such games share one budget."""

    def budgets(self, settings: Settings) -> dict[Budget, int]:
        """The daily budgets that its calls are under, in tokens, the widest last."""
        budgets: dict[Budget, int] = {
            "payer": settings.tokens_per_owner_per_day if self.payer else 0,
            "public": settings.public_tokens_per_day if self.public else 0,
            "server": settings.tokens_per_day,
        }
        return {name: tokens for name, tokens in budgets.items() if tokens}


class Spend(Record):
    """The cost of one call to the model."""

    id: str
    account: Account
    purpose: Purpose
    usage: Usage


class Reservation(Record):
    """The most that a call can cost, set aside until the `Spend` of the same id is recorded."""

    id: str
    account: Account
    tokens: int
    optional: bool = False
    """Nobody has asked for the call, so it is made only if it leaves room for one that is."""


Verdict = Literal["granted", "wait", "refused"]
"""On a reservation. `wait`: the budget is not spent, but the calls in flight may spend it."""
