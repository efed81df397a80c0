"""`fablewire lsp`, over its protocol."""

from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from fablewire.cli.language_server.workspace import Buffer, Workspace
from tests.support.editor import editing
from tests.support.model import until

MAIN = "INCLUDE acts/one.ink\r\nVAR coins = 0\r\n😀 -> cellar\r\n"
ACT = """\
/* 😀 */ == cellar
{coins > 0: Rich.} The cellar.
* [Wait]
* [Leave] -> END
"""


def spot(place):
    start, end = place.range.start, place.range.end
    return start.line, start.character, end.line, end.character


def seen(diagnostics):
    return [(each.code, *spot(each), bool(each.tags)) for each in diagnostics]


def at(path, line, character):
    document = types.TextDocumentIdentifier(path.as_uri())
    return {"text_document": document, "position": types.Position(line, character)}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return [folder / name for name in files]


@pytest.mark.slow
async def test_a_story_of_several_files_is_written_in_an_editor(tmp_path):
    files = {
        "my tale/main.ink": f"\ufeff{MAIN}",
        "my tale/acts/one.ink": "Not yet saved.",
        "my tale/other.ink": "INCLUDE acts/one.ink\nVAR coins = 0\n-> cellar\n",
    }
    main, act, other = write(tmp_path, files)
    other.rename(aside := tmp_path / "aside")
    async with editing(tmp_path, "--stdio") as editor:
        assert editor.server.capabilities.position_encoding == "utf-16"

        # `coins` is known, so it was read through the file that includes it.
        editor.type(act, ACT)
        assert not await editor.answered(act)
        await editor.until(lambda: editor.proofs == ["begun"])
        await until(editor.workers)
        [worker] = editor.workers()
        editor.type(act, f"{ACT}{{coins\n")
        assert seen(await editor.answered(act)) == [("FW701", 4, 0, 4, 6, False)]
        await until(lambda: not Path(f"/proc/{worker}").exists())
        assert editor.proofs[:2] == ["begun", "cancelled"]

        editor.type(act, ACT)
        await editor.proved()
        dead_end, dead_line = editor.shown(act)
        assert dead_end.code == "FW501" and "Route: Wait" in dead_end.message
        assert seen([dead_line]) == [("FW520", 1, 12, 1, 17, True)]
        editor.type(act, f"// A note.\n{ACT}")
        assert seen(await editor.answered(act))[1] == ("FW520", 2, 12, 2, 17, True)
        editor.type(act, ACT)

        # A change on disk, and then an unsaved one over it that has kept its byte order mark.
        assert editor.wishes == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
        main.write_text(MAIN.replace("cellar", "celar"))
        changed = [types.FileEvent(main.as_uri(), types.FileChangeType.Changed)]
        editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(changed))
        await editor.until(lambda: editor.shown(main))
        assert seen(editor.shown(main)) == [("FW703", 2, 6, 2, 11, False)]
        editor.type(main, f"\ufeff-> celar\r\n{MAIN}")
        assert seen(await editor.answered(main)) == [("FW703", 0, 4, 0, 9, False)]
        offered = await editor.text_document_completion_async(
            types.CompletionParams(**at(main, 0, 6))
        )
        assert (offered[0].text_edit.new_text, spot(offered[0].text_edit)) == (
            "cellar",
            (0, 4, 0, 9),
        )
        editor.type(main, MAIN)

        [found] = await editor.text_document_definition_async(
            types.DefinitionParams(**at(main, 2, 7))
        )
        assert (found.uri, spot(found)) == (act.as_uri(), (0, 12, 0, 18))
        uses = types.ReferenceParams(types.ReferenceContext(False), **at(main, 1, 5))
        assert list(map(spot, await editor.text_document_references_async(uses))) == [(1, 1, 1, 6)]
        document = types.DocumentSymbolParams(types.TextDocumentIdentifier(act.as_uri()))
        [knot] = await editor.text_document_document_symbol_async(document)
        assert (knot.name, spot(knot)) == ("cellar", (0, 0, 3, 16))

        # A second story shares the act, and is renamed with it.
        aside.rename(other)
        box = types.PrepareRenameParams(**at(act, 0, 14))
        assert (await editor.text_document_prepare_rename_async(box)).placeholder == "cellar"
        with pytest.raises(JsonRpcException, match="already the name of the variable"):
            await editor.text_document_rename_async(
                types.RenameParams(**at(act, 0, 14), new_name="coins")
            )
        edit = await editor.text_document_rename_async(
            types.RenameParams(**at(act, 0, 14), new_name="vault")
        )
        assert {
            uri: [(x.new_text, *spot(x)) for x in own] for uri, own in edit.changes.items()
        } == {
            main.as_uri(): [("vault", 2, 6, 2, 12)],
            act.as_uri(): [("vault", 0, 12, 0, 18)],
            other.as_uri(): [("vault", 2, 3, 2, 9)],
        }

        editor.type(act, "== cellar\n-> END\n{")
        assert await editor.answered(act)
        editor.close(act)
        editor.close(main)
        await editor.until(lambda: not (editor.shown(act) or editor.shown(main)))

        # The editor quits in the middle of a proof.
        begun = editor.proofs.count("begun")
        editor.type(act, ACT)
        await editor.until(lambda: editor.proofs.count("begun") > begun)


def test_a_file_belongs_to_the_outermost_stories_that_name_it(tmp_path):
    files = {
        "tale.yaml": "title: T\ninclude: parts/two.yaml\nscript:\n  - parts/main.ink\n",
        "tale.test.yaml": "- play: []",
        "parts/two.yaml": "beats: [A]",
        "parts/main.ink": "INCLUDE deep/act.ink\nINCLUDE new.ink",
        "parts/deep/act.ink": "INCLUDE main.ink",
        "parts/loose.ink": "Alone.",
        "a.ink": "INCLUDE b.ink",
        "b.ink": "INCLUDE a.ink",
        "compose.yaml": "services: {}\ninclude: other.yaml\nscript: make",
    }
    write(tmp_path, files)
    workspace = Workspace()
    workspace.buffers[tmp_path / "parts/new.ink"] = Buffer("", "Never saved.", 1)
    mains = [
        [each.main.name for each in workspace.stories_with(tmp_path / name)]
        for name in ("parts/new.ink", *files)
    ]
    assert mains == [*[["tale.yaml"]] * 6, ["loose.ink"], ["a.ink"], ["a.ink"], []]
