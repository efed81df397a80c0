"""Asking a provider to cache the front of a prompt.

Where a cache must be asked for, writing to it costs more than sending plain tokens. So only what a
later call will start with is marked: a system message, and a conversation that goes on.

The providers' rules are in developers.openai.com/api/docs/guides/prompt-caching and
openrouter.ai/docs/guides/best-practices/prompt-caching. Gemini and DeepSeek cache unasked.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Final

from pydantic import JsonValue

from fablewire.shared.api.turns import ChatMessage

_TURNS_MARKED: Final = 3
"""A request may have four marks. The last is for the next call to find, and the others find the
last call's, which lies further back if a turn was told with no model since."""


@dataclass(frozen=True)
class Caching:
    models: str = ""
    """A pattern for the names of those that are asked in this way."""
    mark: Mapping[str, JsonValue] = field(default_factory=dict)
    """Added to a part of a message, to cache all up to its end."""
    options: Mapping[str, JsonValue] = field(default_factory=dict)
    key_field: str = ""
    """Takes a name that keeps one player's cache apart from another's."""

    @property
    def names(self) -> list[str]:
        """The fields that it sends."""
        return [*self.mark, *self.options, *filter(None, [self.key_field])]

    def fields(self, messages: Sequence[ChatMessage], player: str | None) -> dict[str, object]:
        """Of a request. It has a `player` if it is a conversation that will go on."""
        sent: list[dict[str, object]] = [{"role": m.role, "content": m.content} for m in messages]
        for place in _ends(messages, goes_on=player is not None) if self.mark else ():
            sent[place]["content"] = [
                {"type": "text", "text": messages[place].content, **self.mark}
            ]
        # An owner's name is the game's, and may be a person's.
        key = {self.key_field: sha256(player.encode()).hexdigest()[:32]} if player else {}
        return {**self.options, **(key if self.key_field else {}), "messages": sent}


def way_for(model: str, ways: Sequence[Caching]) -> Caching:
    return next((each for each in ways if re.search(each.models, model)), Caching())


def _ends(messages: Sequence[ChatMessage], *, goes_on: bool) -> list[int]:
    system = [0] if messages[0].role == "system" else []
    turns = [place for place, each in enumerate(messages) if goes_on and each.role == "user"]
    # A mark on an empty text is refused.
    return [place for place in (*system, *turns[-_TURNS_MARKED:]) if messages[place].content]
