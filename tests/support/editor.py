"""An editor, made of pygls's client, that talks to a real `fablewire lsp` over its pipes."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.support.commands import FABLEWIRE

CAPABILITIES = types.ClientCapabilities(
    window=types.WindowClientCapabilities(work_done_progress=True),
    workspace=types.WorkspaceClientCapabilities(
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(True)
    ),
    # As Neovim does, it prefers UTF-8.
    general=types.GeneralClientCapabilities(position_encodings=["utf-8", "utf-16"]),
)


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.published, self.proofs, self.wishes, self.messages = [], [], [], []
        """`proofs` has "begun", "cancelled" and "done", as they are reported."""
        self.versions, self._news = {}, asyncio.Event()

        def keep(method, kept, part):
            @self.feature(method)
            def _(params):
                kept.append(part(params))
                self._news.set()

        keep(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, self.published, lambda x: x)
        keep(types.PROGRESS, self.proofs, lambda x: x.value.get("message", "begun"))
        keep(types.CLIENT_REGISTER_CAPABILITY, self.wishes, lambda x: x.registrations[0].method)
        keep(types.WINDOW_SHOW_MESSAGE, self.messages, lambda x: x.message)
        keep(types.WINDOW_WORK_DONE_PROGRESS_CREATE, [], str)

    async def until(self, holds):
        async with asyncio.timeout(120):
            while not holds():
                self._news.clear()
                await self._news.wait()

    def shown(self, path):
        own = (each.diagnostics for each in reversed(self.published) if each.uri == path.as_uri())
        return next(own, ())

    def type(self, path, text):
        """Opens it, the first time."""
        uri, version = path.as_uri(), self.versions.get(path, 0) + 1
        self.versions[path] = version
        if version == 1:
            document = types.TextDocumentItem(uri, path.suffix[1:], version, text)
            return self.text_document_did_open(types.DidOpenTextDocumentParams(document))
        document = types.VersionedTextDocumentIdentifier(version, uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        return self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, path):
        del self.versions[path]
        document = types.TextDocumentIdentifier(path.as_uri())
        self.text_document_did_close(types.DidCloseTextDocumentParams(document))

    async def answered(self, path):
        """The first diagnostics of its latest text."""
        latest = path.as_uri(), self.versions[path]

        def answers():
            return [x.diagnostics for x in self.published if (x.uri, x.version) == latest]

        await self.until(answers)
        return answers()[0]

    async def proved(self):
        done = self.proofs.count("done")
        await self.until(lambda: self.proofs.count("done") > done)

    def workers(self):
        """The ids of the server's child processes."""
        lists = Path(f"/proc/{self._server.pid}/task").glob("*/children")
        return {int(pid) for each in lists for pid in each.read_text().split()}


@asynccontextmanager
async def editing(folder, *flags):
    editor = Editor()
    await editor.start_io(str(FABLEWIRE), "lsp", *flags, cwd=folder)
    try:
        opening = types.InitializeParams(CAPABILITIES, root_uri=folder.as_uri())
        editor.server = await editor.initialize_async(opening)
        editor.initialized(types.InitializedParams())
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        complaints = await editor._server.stderr.read()
        await editor.stop()
    assert (editor._server.returncode, editor.messages) == (0, [])
    assert b"Error sending" not in complaints
