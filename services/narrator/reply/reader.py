"""One reply's way to the player: through the parser, to where the story ends, past the screen."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Final

from fablewire.narrator.reply.cutoff import Cutoff
from fablewire.narrator.reply.parser import ScriptParser, as_script
from fablewire.narrator.reply.quotes import missing_closer
from fablewire.narrator.reply.screening import Chunks, ContentScreen
from fablewire.narrator.reply.take import cut, merged, text_of
from fablewire.shared.api.context import Trigger
from fablewire.shared.model import ModelError, ReplyPiece
from fablewire.shared.world.entities import World

_BYTES_NEAR_THE_LIMIT: Final = 3
"""For each token allowed. English takes about four, so the last quarter is sent by the sentence."""


class ReplyReader:
    def __init__(
        self,
        world: World,
        cast: Collection[str],
        screen: ContentScreen,
        max_tokens: int,
        *,
        at_once: bool,
        triggers: Sequence[Trigger],
    ) -> None:
        """With `at_once`, nobody is reading along, so nothing is screened until the end."""
        self._parser, self._ending = ScriptParser(world, cast), Cutoff(triggers)
        self.marks, self.moved = self._parser.marks, self._parser.moved
        self._screen, self._at_once = screen, at_once
        self._room = max_tokens * _BYTES_NEAR_THE_LIMIT
        self._truncated = False
        self._cast, self._written = world.entities, ""

    @property
    def looping(self) -> bool:
        return self._ending.looping

    async def read(self, piece: ReplyPiece) -> Chunks:
        """The prose that may now be sent."""
        self._room -= len(piece.text.encode())
        self._truncated = piece.truncated
        self._written += piece.text
        story = self._ending.feed(self._parser.feed(piece.text))
        if self._at_once:
            self._screen.hold(story)
            return ()
        return await self._screen.admit(story, by_sentence=piece.truncated or self._room < 0)

    async def finish(self) -> tuple[Chunks, Chunks]:
        """What is left to send, and the whole prose. Raises `ModelError` if there is none."""
        self._screen.hold(self._ending.feed(self._parser.finish()))
        last, length = self._ending.finish(truncated=self._truncated)
        self._screen.hold(last)
        asides = [mark.speaks for mark in self.marks if mark.speaks]
        rest, whole = await self._screen.finish(truncated=self._truncated, asides=asides)
        whole, _ = cut(whole, length)
        if not any(char.isalnum() for char in text_of(whole)):
            if self._truncated:
                raise ModelError("cut_off", "The token limit cut the model's first sentence.")
            raise ModelError("empty", "The model's reply held no prose.")
        if (self._truncated or self.looping) and (closer := missing_closer(text_of(whole))):
            mark = whole[-1].but(text=closer)
            return (*rest, mark), merged([*whole, mark])
        return rest, whole

    def as_written(self, told: Chunks) -> str:
        """The model's own text, which its server has cached, unless some of it was never told."""
        script = as_script(told, self._cast)
        script += "".join(f"\n<count>{name} {by:+}</count>" for name, by in self.moved.items())
        kept = _words_in(" ".join([script, *(mark.speaks or "" for mark in self.marks)]))
        return self._written if _words_in(self._written) <= kept else script


def _words_in(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.casefold()))
