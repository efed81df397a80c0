"""A story's files on disk, read again whenever one is saved. Nothing here writes to them.

Folders are watched, and not files, since many editors save by renaming a new file over the old.
Only those in which the story names a file are, since it may lie at the top of a very large tree.
"""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from os.path import isdir, realpath
from pathlib import Path
from typing import Final

import structlog

from fablewire.shared.api.drafts import WatchedFiles
from fablewire.shared.api.gathering import found_in, gathered
from fablewire.shared.api.sources import Sources, translations_beside

log = structlog.get_logger()

_QUIET_MS: Final = 100
"""A save is several changes, and is taken to be over after this long without one."""
_RECHECK_MS: Final = 1000


class WatchedStory:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._name = str(self._path).encode(errors="replace").decode()
        self.files = WatchedFiles(path=self._name, tag="", sources=Sources())
        self._changed = asyncio.Event()

    async def other_than(self, tag: str | None) -> None:
        """Waits for as long as the files have this tag."""
        while self.files.tag == tag:
            await self._changed.wait()

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        await self._read()
        following = asyncio.create_task(self._follow(stop := asyncio.Event()))
        try:
            yield
        finally:
            stop.set()
            await following

    async def _follow(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                await self._until_saved(await self._read(), stop)
            except OSError as error:
                # The next round reads the files all the same, so saves are only seen later.
                log.warning("cannot watch the story's folders", reason=str(error))
                await asyncio.sleep(_RECHECK_MS / 1000)

    async def _until_saved(self, folders: set[Path], stop: asyncio.Event) -> None:
        from watchfiles import awatch

        batches = awatch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MS,
            rust_timeout=_RECHECK_MS,
            yield_on_timeout=True,
            stop_event=stop,
        )
        is_first = True
        async with aclosing(batches):
            async for changes in batches:
                # A file may have been saved after it was read, and before the watch began.
                if changes or (is_first and await self._read() != folders):
                    return
                is_first = False

    async def _read(self) -> set[Path]:
        """Gives the folders in which a change would matter."""
        files, folders = await asyncio.to_thread(self._on_disk)
        if files.tag != self.files.tag:
            self.files = files
            self._changed.set()
            self._changed = asyncio.Event()
        return folders

    def _on_disk(self) -> tuple[WatchedFiles, set[Path]]:
        path, named, trouble = self._path, list[str](), ""
        try:
            sources = gathered(path, on_named=named.append)
            sources = sources.but(translations=translations_beside(path))
        except OSError as error:
            sources = self.files.sources
            trouble = f"Cannot read {Path(error.filename or path).name!r}: {error.strerror}."
        tag = hashlib.sha256(trouble.encode() + sources.to_bytes()).hexdigest()
        root = path.parent
        # A link is changed where it stands, and its file where that does.
        targets = filter(None, (found_in(root, key) for key in named))
        paths = {path, Path(realpath(path)), *(root / key for key in named), *targets}
        folders = {next(filter(isdir, each.parents)) for each in paths}
        return WatchedFiles(path=self._name, tag=tag, sources=sources, trouble=trouble), folders
