"""What stands between a model's words and the player.

No text leaves a `Screen` until the story's `avoid` list has cleared it and, if there is a
moderator, until it has been passed as part of a whole sentence.
"""

from collections.abc import Iterable, Sequence

from fablewire.narrator.telling import merged, text_of
from fablewire.shared.api.turns import DialogueChunk
from fablewire.shared.domain.content import AvoidList, Watch
from fablewire.shared.domain.playbook import Content
from fablewire.shared.domain.prose import sentence_ends
from fablewire.shared.model.moderation import Moderator

Chunks = tuple[DialogueChunk, ...]


class Blocked(Exception):
    """The text may not be shown. The message never quotes it, since clients are sent the reason."""


class Screen:
    """For one reply. Raises `Blocked`, or `Unavailable` if the moderator cannot say."""

    def __init__(self, content: Content, moderator: Moderator | None) -> None:
        self._avoid = AvoidList(content.avoid)
        self._moderator = moderator
        self._watch = Watch(self._avoid)
        self._passed: list[DialogueChunk] = []
        self._passed_length = 0
        self._held: Chunks = ()

    async def check(self, *texts: str) -> None:
        """Judges whole texts that are no part of the prose."""
        self._refuse_if(any(map(self._avoid.found_in, texts)))
        await self._moderate("\n".join(texts))

    async def admit(self, chunks: Sequence[DialogueChunk], *, by_sentence: bool = False) -> Chunks:
        """Takes more of the reply, and returns what may now be sent."""
        self._watch.read(text_of(chunks))
        self._refuse_if(self._watch.found)
        self._held = merged([*self._held, *chunks])
        held = text_of(self._held)
        clear = min(len(held), self._watch.cleared - self._passed_length)
        if by_sentence or self._moderator:
            # A stop at the very end may be the point in "1.5", or have a quotation mark to come.
            ends = [end for end in sentence_ends(held) if end <= clear and end < len(held)]
            clear = len(held[: max(ends, default=0)].rstrip())
        passing, self._held = _cut(self._held, clear)
        await self._moderate(text_of(passing))
        self._passed += passing
        self._passed_length += clear
        return passing

    async def finish(self, *, truncated: bool) -> tuple[Chunks, Chunks]:
        """What is left to send, and the whole reply: to its last whole sentence if it was cut."""
        whole = merged([*self._passed, *self._held])
        if truncated:
            text = text_of(whole)
            whole, _ = _cut(whole, len(text[: max(sentence_ends(text), default=0)].rstrip()))
        else:
            self._watch.read(" ")
            self._refuse_if(self._watch.found)
        _, rest = _cut(whole, self._passed_length)
        await self._moderate(text_of(rest))
        return rest, whole

    def _refuse_if(self, avoided: bool) -> None:
        if avoided:
            raise Blocked("The model wrote something that this story avoids.")

    async def _moderate(self, text: str) -> None:
        if self._moderator and await self._moderator.flags(text.strip()):
            raise Blocked("Moderation blocked what the model wrote.")


def _cut(chunks: Iterable[DialogueChunk], length: int) -> tuple[Chunks, Chunks]:
    before, after = [], []
    for chunk in chunks:
        before.append(chunk.but(text=chunk.text[:length]))
        after.append(chunk.but(text=chunk.text[length:]))
        length = max(0, length - len(chunk.text))
    return merged(before), merged(after)
