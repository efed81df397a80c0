"""The command line's cache of model replies: a file for each."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


class ReplyFolder:
    """A cache that cannot be read or written costs calls, and stops nothing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def get(self, keys: Sequence[str]) -> Mapping[str, str]:
        replies = {}
        for key in keys:
            with suppress(OSError, UnicodeDecodeError):
                replies[key] = (self._folder / f"{key}.json").read_text(encoding="utf-8")
        return replies

    async def put(self, key: str, reply: str) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / f"{key}.json").write_text(reply, encoding="utf-8")
