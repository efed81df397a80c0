"""Keeping the diagnostics of every open story current.

An edit is read at once, in a thread of this process. If no other edit follows it, the whole check
is run in a worker process, which a newer edit kills. Until that ends, the findings of the last one
stay on the lines that have not changed, so that they do not flicker at each key.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from fablewire.cli.language_server.findings import Findings, findings_of, moved, past_mark
from fablewire.cli.language_server.workspace import Story, Workspace
from fablewire.polish.editing.checking import every_fault, faults_in_reading, given_up
from fablewire.polish.editing.documents import text_of
from fablewire.polish.passes.passages.plan import Options
from fablewire.shared.api.sources import translations_beside
from fablewire.shared.process.workers import Limits, Stopped, Workers
from fablewire.shared.schema import new_id

_Result = TypeVar("_Result")

PAUSE_SECONDS: Final = 0.3
_LIMITS: Final = Limits(seconds=300, megabytes=4096, niceness=5)


@dataclass
class _Open:
    story: Story
    task: asyncio.Task[None] | None = None
    read: Findings = field(default_factory=dict)
    proved: Findings = field(default_factory=dict)
    """What only the whole check finds."""

    def path(self, file: str) -> Path:
        return self.story.paths.get(file, self.story.main.parent / file)


class Checker:
    def __init__(self, server: LanguageServer, workspace: Workspace, options: Options) -> None:
        self._server, self._workspace, self._options = server, workspace, options
        self._open: dict[Path, _Open] = {}
        self._shown: dict[Path, list[types.Diagnostic]] = {}
        # One, so that work which a newer edit has overtaken is dropped before it starts.
        self._thread = ThreadPoolExecutor(1, "reader")
        self._workers = Workers(_LIMITS, most=2)
        self._is_closed = False

    async def in_thread(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.wrap_future(self._thread.submit(work))

    def close(self) -> None:
        """Nothing more is sent, since pygls answers a write to its closed pipe with another."""
        self._is_closed = True
        for own in self._open.values():
            if own.task:
                own.task.cancel()

    def stories_with(self, path: Path) -> list[Story]:
        return [each.story for each in self._open.values() if path in each.story.paths.values()]

    def edited(self, path: Path) -> None:
        """Other folders are searched only if the edit changes which files make a story."""
        before = self.stories_with(path)
        now = list(filter(None, (self._workspace.story(each.main) for each in before)))
        is_new = not before and self._workspace.is_main(path)
        if is_new or [each.paths for each in before] != [each.paths for each in now]:
            return self.look_again()
        for story in now:
            self._begin(story)
        return None

    def look_again(self) -> None:
        stories: dict[Path, Story] = {}
        for path in {each.parent: each for each in self._workspace.buffers}.values():
            for story in self._workspace.stories_near(path):
                if not self._workspace.buffers.keys().isdisjoint(story.paths.values()):
                    stories[story.main] = story
        for main in self._open.keys() - stories.keys():
            if task := self._open.pop(main).task:
                task.cancel()
        self._publish()
        for story in stories.values():
            self._begin(story)

    def _begin(self, story: Story) -> None:
        with suppress(OSError):
            sources = story.sources.but(translations=translations_beside(story.main))
            story = story._replace(sources=sources)
        own = self._open.setdefault(story.main, _Open(story))
        old, own.story = own.story.sources, story
        if own.task and old == story.sources:
            return
        for file, found in own.proved.items():
            texts = (text_of(each.file(file) or b"") for each in (old, story.sources))
            own.proved[file] = list(moved(found, *texts))
        if own.task:
            own.task.cancel()
        own.task = asyncio.create_task(self._check(own))

    async def _check(self, own: _Open) -> None:
        sources = own.story.sources
        own.read = findings_of(await self.in_thread(lambda: faults_in_reading(sources)))
        self._publish(own)
        await asyncio.sleep(PAUSE_SECONDS)
        async with self._progress(f"Proving {sources.name}"):
            try:
                check = await self._workers.run(every_fault, sources, self._options)
            except Stopped as stopped:
                check = given_up(sources, stopped)
            own.proved = {
                file: [each for each in found if each not in own.read.get(file, ())]
                for file, found in findings_of(check).items()
            }
            self._publish(own)

    def _publish(self, checked: _Open | None = None) -> None:
        """Whatever has changed, and the open files of a story that has just been checked."""
        now: dict[Path, list[types.Diagnostic]] = {path: [] for path in self._shown}
        for own in self._open.values():
            for file, found in (*own.read.items(), *own.proved.items()):
                kept = now.setdefault(own.path(file), [])
                kept += [each for each in found if each not in kept]
        buffers = self._workspace.buffers
        due = buffers.keys() & checked.story.paths.values() if checked else set()
        for path in due | {path for path in now if now[path] != self._shown.get(path, [])}:
            found, buffer = now.get(path, []), buffers.get(path)
            if buffer and buffer.text.startswith("\ufeff"):
                found = list(map(past_mark, found))
            version = buffer.version if buffer else None
            sent = types.PublishDiagnosticsParams(self._workspace.uri(path), found, version)
            self._server.text_document_publish_diagnostics(sent)
        self._shown = {path: found for path, found in now.items() if found}

    @asynccontextmanager
    async def _progress(self, title: str) -> AsyncIterator[None]:
        """The work does not wait for the editor to say that it can show it."""
        progress, token = self._server.work_done_progress, new_id("proof")
        window = self._server.client_capabilities.window

        async def show() -> None:
            with suppress(JsonRpcException):
                await progress.create_async(token)
                progress.begin(token, types.WorkDoneProgressBegin(title=title))

        showing = asyncio.create_task(show()) if window and window.work_done_progress else None
        outcome = "cancelled"

        def end(shown: asyncio.Task[None]) -> None:
            if not (shown.cancelled() or self._is_closed):
                progress.end(token, types.WorkDoneProgressEnd(message=outcome))

        try:
            yield
            outcome = "done"
        finally:
            if showing:
                showing.add_done_callback(end)
