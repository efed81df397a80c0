"""The Language Server Protocol's requests, each put to the editing core."""

from collections.abc import Generator, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any, Final, Literal

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from fablewire.cli.language_server.checker import Checker
from fablewire.cli.language_server.findings import range_of
from fablewire.cli.language_server.workspace import Buffer, Story, Workspace
from fablewire.polish.editing import answer
from fablewire.polish.passes.passages.plan import Options
from fablewire.shared.api.drafts import Assistance, AssistRequest, OutlineItem, Span
from fablewire.shared.errors import Refusal

_Ask = Literal["outline", "definition", "references", "rename", "completion"]
_WATCHED: Final = "**/*.{ink,yaml,yml,json,po}"
_TRIGGERS: Final = [">", ".", "{", "#", "(", '"']
_KINDS: Final = {
    **dict.fromkeys(("knot", "beat", "hub", "deck", "dilemma"), "Class"),
    **dict.fromkeys(("stitch", "option", "path", "card"), "Method"),
    **dict.fromkeys(("function", "external", "effects"), "Function"),
    **dict.fromkeys(("variable", "temporary", "parameter"), "Variable"),
    **dict.fromkeys(("item", "word"), "EnumMember"),
    **dict.fromkeys(("constant", "keyword"), "Constant"),
    **{"list": "Enum", "file": "File", "key": "Property", "label": "Field", "injection": "Event"},
}
"""By the names that the protocol's symbols and completions share."""


class _InUtf16(LanguageServerProtocol):
    """Every client can count in UTF-16, and pygls would agree to whatever one prefers."""

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        if general := params.capabilities.general:
            general.position_encodings = None
        result: types.InitializeResult = yield from super().lsp_initialize(params)
        return result


class StoryServer(LanguageServer):
    def __init__(self, options: Options) -> None:
        # Whole texts, since pygls ends lines at more characters than the protocol does.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("fablewire", version("fablewire"), whole, protocol_cls=_InUtf16)
        self.files = Workspace()
        self.checker = Checker(self, self.files, options)
        for method, handler in _HANDLERS.items():
            self.feature(method, _OPTIONS.get(method))(handler)

    async def ask(
        self, ask: _Ask, story: Story, path: Path, at: types.Position, name: str = ""
    ) -> Assistance:
        request = AssistRequest.model_construct(
            ask=ask,
            files={key: self.files.text(each) for key, each in story.paths.items()},
            main=story.sources.name,
            file=next(key for key, each in story.paths.items() if each == path),
            line=at.line + 1,
            column=at.character + 1,
            name=name,
        )
        nearby = self.files.files_below(story.main.parent)
        try:
            return await self.checker.in_thread(lambda: answer(request, nearby))
        except Refusal as refusal:
            raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed) from None

    async def ask_here(
        self, ask: _Ask, uri: str, at: types.Position, name: str = ""
    ) -> tuple[Assistance, dict[str, Path]]:
        """Also gives the files that the answer may name. A file of no story has no answers."""
        if (path := _path(uri)) and (stories := self.checker.stories_with(path)):
            return await self.ask(ask, stories[0], path, at, name), stories[0].paths
        return Assistance(), {}

    async def ask_everywhere(
        self, ask: _Ask, uri: str, at: types.Position, name: str = ""
    ) -> list[tuple[types.Location, str]]:
        """Each place, with its new text. A file may be shared, and then each story is asked."""
        if not (path := _path(uri)):
            return []
        waiting, found = self.files.stories_near(path), dict[object, tuple[types.Location, str]]()
        cursors = [(path, at)]
        for file, position in cursors:
            for story in [each for each in waiting if file in each.paths.values()]:
                waiting.remove(story)
                reply = await self.ask(ask, story, file, position, name)
                places = [*((x, "") for x in reply.spans), *((x.span, x.text) for x in reply.edits)]
                for span, text in places:
                    location = self.location(span, story.paths)
                    found[story.paths[span.file], str(location.range)] = location, text
                    cursors.append((story.paths[span.file], location.range.start))
        return list(found.values())

    def location(self, span: Span, paths: dict[str, Path]) -> types.Location:
        return types.Location(self.files.uri(paths[span.file]), range_of(span))


def _path(uri: str) -> Path | None:
    """None for a buffer that has never been saved, and so is in no folder."""
    return Path(path).resolve() if uri.startswith("file:") and (path := to_fs_path(uri)) else None


def _initialized(ls: StoryServer, _: types.InitializedParams) -> None:
    uris = (ls.workspace.root_uri or "", *(each.uri for each in ls.workspace.folders.values()))
    ls.files.folders = list(filter(None, map(_path, uris)))
    able = ls.client_capabilities.workspace
    if (
        able
        and able.did_change_watched_files
        and able.did_change_watched_files.dynamic_registration
    ):
        watch = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
        wish = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watch)
        ls.client_register_capability(types.RegistrationParams([wish]))


def _opened(ls: StoryServer, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    if path := _path(document.uri):
        ls.files.buffers[path] = Buffer(document.uri, document.text, document.version)
        ls.checker.look_again()


def _changed(ls: StoryServer, params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    if path := _path(document.uri):
        text = ls.workspace.get_text_document(document.uri).source
        ls.files.buffers[path] = Buffer(document.uri, text, document.version)
        ls.checker.edited(path)


def _closed(ls: StoryServer, params: types.DidCloseTextDocumentParams) -> None:
    if (path := _path(params.text_document.uri)) and ls.files.buffers.pop(path, None):
        ls.checker.look_again()


def _saved(ls: StoryServer, _: types.DidSaveTextDocumentParams) -> None:
    ls.checker.look_again()


def _changed_on_disk(ls: StoryServer, _: types.DidChangeWatchedFilesParams) -> None:
    ls.checker.look_again()


def _leaving(ls: StoryServer, *_: object) -> None:
    ls.checker.close()


async def _outline(
    ls: StoryServer, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol]:
    found, _ = await ls.ask_here("outline", params.text_document.uri, types.Position(0, 0))
    return _symbols(found.symbols)


def _symbols(items: Iterable[OutlineItem]) -> list[types.DocumentSymbol]:
    return [
        types.DocumentSymbol(
            name=each.name,
            kind=types.SymbolKind[_KINDS.get(each.kind, "Struct")],
            range=range_of(each.extent),
            selection_range=range_of(each.span),
            detail=each.kind,
            children=_symbols(each.children),
        )
        for each in items
    ]


async def _definition(ls: StoryServer, params: types.DefinitionParams) -> list[types.Location]:
    found, paths = await ls.ask_here("definition", params.text_document.uri, params.position)
    return [ls.location(span, paths) for span in found.spans]


async def _references(ls: StoryServer, params: types.ReferenceParams) -> list[types.Location]:
    found = await ls.ask_everywhere("references", params.text_document.uri, params.position)
    here = types.DefinitionParams(params.text_document, params.position)
    left_out = [] if params.context.include_declaration else await _definition(ls, here)
    return [location for location, _ in found if location not in left_out]


async def _renameable(
    ls: StoryServer, params: types.PrepareRenameParams
) -> types.PrepareRenameResult | None:
    found, _ = await ls.ask_here("definition", params.text_document.uri, params.position)
    subject = found.subject
    return types.PrepareRenamePlaceholder(range_of(subject.span), subject.name) if subject else None


async def _rename(ls: StoryServer, params: types.RenameParams) -> types.WorkspaceEdit:
    changes: dict[str, list[types.TextEdit]] = {}
    uri, name = params.text_document.uri, params.new_name
    for place, text in await ls.ask_everywhere("rename", uri, params.position, name):
        changes.setdefault(place.uri, []).append(types.TextEdit(place.range, text))
    return types.WorkspaceEdit(changes=changes)


async def _completion(
    ls: StoryServer, params: types.CompletionParams
) -> list[types.CompletionItem]:
    found, _ = await ls.ask_here("completion", params.text_document.uri, params.position)
    return [
        types.CompletionItem(
            each.label,
            kind=types.CompletionItemKind[_KINDS.get(each.kind, "Struct")],
            detail=each.detail or each.kind,
            sort_text=f"{number:06}",
            text_edit=types.TextEdit(range_of(found.replaces), each.text),
        )
        for number, each in enumerate(found.completions)
        if found.replaces
    ]


_HANDLERS: Final[dict[str, Any]] = {
    types.INITIALIZED: _initialized,
    types.SHUTDOWN: _leaving,
    types.EXIT: _leaving,
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.TEXT_DOCUMENT_DID_SAVE: _saved,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _changed_on_disk,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: _outline,
    types.TEXT_DOCUMENT_DEFINITION: _definition,
    types.TEXT_DOCUMENT_REFERENCES: _references,
    types.TEXT_DOCUMENT_PREPARE_RENAME: _renameable,
    types.TEXT_DOCUMENT_RENAME: _rename,
    types.TEXT_DOCUMENT_COMPLETION: _completion,
}
_OPTIONS: Final = {
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=_TRIGGERS)
}
