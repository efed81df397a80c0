"""How a model's window is shared out. Every count is of estimated tokens."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final

from fablewire.shared.api.turns import ChatMessage
from fablewire.shared.text.tokens import estimate_tokens

MESSAGE_TOKENS: Final = 6
"""What a chat template adds to each message."""
_GAP: Final = " […] "


@dataclass(frozen=True, slots=True)
class Window:
    tokens: int
    reply_limit: int

    @property
    def reply(self) -> int:
        return min(self.reply_limit, self.tokens // 3)

    @property
    def prompt(self) -> int:
        return self.tokens - self.reply - MESSAGE_TOKENS

    def share(self, fraction: float) -> int:
        return int(self.prompt * fraction)

    def halved(self) -> "Window":
        return Window(self.tokens // 2, self.reply_limit)


def cost(messages: Iterable[ChatMessage]) -> int:
    return sum(estimate_tokens(message.content) + MESSAGE_TOKENS for message in messages)


def clip(text: str, tokens: int) -> str:
    """The text, less as much of its middle as it must lose."""
    if estimate_tokens(text) <= tokens:
        return text
    half = max(0, tokens - estimate_tokens(_GAP) - 1) * 3 // 2
    data = text.encode()
    start, end = (part.decode(errors="ignore") for part in (data[:half], data[len(data) - half :]))
    return re.sub(r" \S{0,20}$", "", start) + _GAP + re.sub(r"^\S{0,20} ", "", end)


def pick(lines: Iterable[str], room: int) -> list[str]:
    """As many of them as fit, the first first."""
    return list(picked(list(enumerate(lines)), room).values())


def picked(ranked: Sequence[tuple[int, str]], room: int) -> dict[int, str]:
    """As many as fit, taken from the lowest rank up, by their places among the ranked."""
    chosen = {}
    longest = room // 2
    for place, (_, line) in sorted(enumerate(ranked), key=lambda entry: entry[1][0]):
        line = clip(line, longest)
        if estimate_tokens(line) < room:
            chosen[place] = line
            room -= estimate_tokens(line) + 1
    return dict(sorted(chosen.items()))


def squeezed(messages: Sequence[ChatMessage], room: int) -> list[ChatMessage]:
    """The last resort, for a tiny window or a long template: the first message gives way first."""
    fitted, excess = list(messages), cost(messages) - room
    for floor in (room // 4, 0):
        for place, message in enumerate(fitted):
            if excess > 0:
                tokens = estimate_tokens(message.content)
                shorter = clip(message.content, max(floor, tokens - excess))
                fitted[place] = message.but(content=shorter)
                excess -= tokens - estimate_tokens(shorter)
    return fitted
