"""`up --watch`: the files on disk, as editors really save them."""

import asyncio
import shutil

import pytest

from fablewire.shared.api.drafts import WatchedFiles
from tests.support.game import Game, body, refused

MAIN = b"\xef\xbb\xbfINCLUDE rooms/cellar.ink\r\n-> cellar\r\n"


@pytest.fixture
def main(tmp_path):
    (tmp_path / "story/rooms").mkdir(parents=True)
    (tmp_path / "story/rooms/cellar.ink").write_bytes(b"=== cellar\nDark. -> END\n")
    (path := tmp_path / "story/main.ink").write_bytes(MAIN)
    return path


async def once(game, holds):
    """The files, once this is true of them. Each look waits for a change."""
    asked = {}
    async with asyncio.timeout(20):
        while True:
            files = WatchedFiles(**body(await game.http.get("/v1/watched", params=asked)))
            if holds(files):
                return files
            asked = {"after": files.tag}


def has(path, content):
    return lambda files: files.sources.files.get(path) == content


async def test_every_kind_of_save_is_seen(launch, main):
    game, rooms = await launch(watch=main), main.parent / "rooms"
    first = await once(game, bool)
    assert (first.path, first.sources.story) == (str(main), MAIN)

    for text in (b"Renamed over.", b"And again."):
        (rooms / ".cellar.tmp").write_bytes(text)
        (rooms / ".cellar.tmp").replace(rooms / "cellar.ink")
        await once(game, has("rooms/cellar.ink", text))

    main.rename(main.with_name("main.ink~"))
    gone = await once(game, lambda files: files.trouble)
    assert "main.ink" in gone.trouble and gone.sources.story == MAIN
    main.write_bytes(MAIN + b"INCLUDE wings/east/attic.ink")
    await once(game, lambda files: not files.trouble and b"attic" in files.sources.story)

    # It is named before it, or its folder, is there.
    (attic := main.parent / "wings/east/attic.ink").parent.mkdir(parents=True)
    for text in (b"Dust.", b"More dust."):
        attic.write_bytes(text)
        await once(game, has("wings/east/attic.ink", text))

    # As when another branch is checked out.
    shutil.rmtree(rooms)
    rooms.mkdir()
    for text in (b"Made again.", b"Saved again."):
        (rooms / "cellar.ink").write_bytes(text)
        await once(game, has("rooms/cellar.ink", text))

    main.with_name("main.fr.po").write_bytes(b"# French")
    await once(game, lambda files: files.sources.translations == {"fr": b"# French"})


async def test_only_the_author_is_given_the_files_and_only_the_storys(launch, main):
    (main.parent.parent / "diary.ink").write_text("Not of the story.")
    (main.parent / "notes.ink").write_text("Nor is this.")
    (main.parent / "linked.ink").symlink_to(main.parent.parent / "diary.ink")
    main.write_bytes(MAIN + b"INCLUDE ../diary.ink\nINCLUDE linked.ink\n")
    game = await launch(watch=main, api_key="a-key-for-this-test-only")
    assert list((await once(game, bool)).sources.files) == ["rooms/cellar.ink"]
    async with Game(game.url) as stranger:
        refused(await stranger.http.get("/v1/watched"), 401, "unauthorized")
        assert str(main.parent) not in (await stranger.http.get("/about")).text


async def test_with_nothing_watched_the_route_says_how_to_watch(game):
    assert "up --watch" in refused(await game.http.get("/v1/watched"), 404, "not_watching")
