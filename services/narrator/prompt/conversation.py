"""A prompt that grows by appending, since a server's wait is for the part that it has not seen.

A turn goes on from the last prompt and its reply, word for word, and adds only what is new. It
starts afresh from the thread if that would break a rule or the window.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from fablewire.narrator.prompt.thread import Exchange
from fablewire.shared.api.turns import ChatMessage, SentPrompt


@dataclass
class Conversation:
    """What comes before a turn's own message. Its notes are kept up as that is written."""

    messages: Sequence[ChatMessage] = ()
    since: int = 0
    """The number of its first turn."""
    notes: dict[str, str] = field(default_factory=dict)
    """The last that it was told on each topic."""
    secrets: Sequence[str] = ()

    @classmethod
    def going_on_from(
        cls,
        sent: SentPrompt | None,
        system: ChatMessage,
        thread: Sequence[Exchange],
        secrets: Iterable[str],
    ) -> Self | None:
        """None if the rules or the summary have changed, or it holds a secret besides these."""
        if not (sent and (sequel := sent.sequel)) or sent.messages[0] != system:
            return None
        if not set(sequel.secrets).issubset(secrets):
            return None
        reply = ChatMessage(role="assistant", content=sequel.reply)
        later = (m for each in thread if each.turn.number > sequel.number for m in each.messages)
        return cls(
            [*sent.messages, reply, *later], sequel.since, dict(sequel.notes), sequel.secrets
        )

    @cached_property
    def text(self) -> str:
        return "\n".join(message.content for message in self.messages)

    def is_news(self, topic: str, text: str, *, as_sent: str = "") -> bool:
        """Whether this needs saying. If it has a topic, it is then taken as said."""
        if not topic:
            return (as_sent or text) not in self.text
        said, self.notes[topic] = self.notes.get(topic), text
        return said != text

    def withdraw(self, topics: Iterable[str]) -> list[str]:
        """What had been said on them."""
        return [self.notes.pop(topic) for topic in sorted(topics) if topic in self.notes]
