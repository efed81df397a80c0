"""The scripted model, with the costs of a server on one's own machine.

It takes `slots` calls at once, and the rest wait. Before it writes, it reads whatever of the prompt
does not start one of the conversations that it remembers, at `reads` tokens a second. It remembers
what it had read and written even if the caller hangs up. A token is four characters.
"""

import asyncio
import os
import time
from collections import deque

from tests.support.model import ScriptedModel, plain_script

BATCH = 64 * 4
"""How much it reads before it looks to see whether the caller is still there."""


def flattened(messages):
    """As a chat template would have them, ready for the reply."""
    return "".join(f"<{m['role']}>{m['content']}</>" for m in messages) + "<assistant>"


def shared_start(one, other):
    return os.path.commonprefix([one, other])  # noqa: RUF071 (they are not paths)


class SmallServer(ScriptedModel):
    def __init__(self, script=plain_script, *, slots=1, reads=float("inf"), remembers=4):
        super().__init__(script)
        self._slots, self._reads = asyncio.Semaphore(slots), reads
        self._remembered = deque(maxlen=remembers)

    async def _perform(self, reply, request, writer):
        prompt = flattened(request.messages)
        async with self._slots:
            seen = max((shared_start(prompt, old) for old in ("", *self._remembered)), key=len)
            request.unseen = (len(prompt) - len(seen)) / 4
            try:
                while len(seen) < len(prompt):
                    await asyncio.sleep(min(BATCH, len(prompt) - len(seen)) / 4 / self._reads)
                    seen = prompt[: len(seen) + BATCH]
                request.received_at = time.monotonic()
                if request.max_tokens == 1 and reply.status == 200:
                    reply.chunks, reply.finish = reply.steps()[:1], "length"
                await super()._perform(reply, request, writer)
                seen += "".join(step for step in reply.steps() if isinstance(step, str)) + "</>"
            finally:
                self._remembered.append(seen)
