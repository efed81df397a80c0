"""`fablewire up --watch`: a story is written elsewhere, and the studio follows each save."""

from playwright.async_api import expect

from tests.support.commands import up
from tests.support.game import Game, body
from tests.web.pages import choose, expect_written, follow, press, turns, write

MAIN = """\
# title: The Cellar
INCLUDE rooms/cellar.ink
VAR has_key = false
-> hall
=== hall ===
The hall is cold.
+ [Go down] -> cellar
* [Leave] -> END
"""
CELLAR = """\
=== cellar ===
It is dark.
{has_key: The key is warm.}
+ [Wait] -> cellar
"""
MENDING = """\
* [Search]
  ~ has_key = true
  -> cellar
+ [Climb] -> hall
"""
TYPED = "title: Typed Here\nbeats: [It is not on disk.]\n"


def save(path, text):
    """As many editors do: to another file, which is then renamed over it."""
    (other := path.with_name(f".{path.name}.new")).write_text(text, "utf-8-sig", newline="\r\n")
    other.replace(path)


async def test_a_story_of_two_files_is_mended_on_disk_and_played(visit, tmp_path):
    (folder := tmp_path / "story").mkdir()
    main, cellar = folder / "main.ink", folder / "rooms/cellar.ink"
    save(main, MAIN)
    async with up(tmp_path, flags=["--watch", "story/main.ink"]) as (process, url):
        assert f"{url}/studio#/watched" in (await process.stdout.readline()).decode()
        page = await visit(f"{url}/studio#/new")
        await write(page, TYPED)
        await follow(page, "On disk")
        verdict = page.get_by_label("What polish says")
        await expect(verdict).to_contain_text("rooms/cellar.ink")

        cellar.parent.mkdir()
        save(cellar, CELLAR)
        await expect(verdict).to_contain_text("a player can be stuck")
        await page.get_by_label("File", exact=True).select_option("rooms/cellar.ink")
        await expect(page.locator(".cm-unread")).to_have_text(["The key is warm."])
        await choose(page, "Go down", "Wait")
        await expect(turns(page)).to_have_count(3)

        # The knot is renamed in one file, and only then in the other.
        save(cellar, CELLAR.replace("cellar", "vault"))
        await expect(page.get_by_text("This is the last that could be.")).to_be_visible()
        save(main, MAIN.replace("-> cellar", "-> vault"))
        await expect(verdict).to_contain_text("a player can be stuck")
        await press(page, "Map")
        await expect(page.locator(".sketch .card.lit .name")).to_have_text(
            ["The start", "hall", "vault"]
        )
        await press(page, "Preview")
        await expect(turns(page)).to_have_count(3)

        # Half of a save is a story too, in which the second choice is not on offer.
        mended = (CELLAR + MENDING).replace("cellar", "vault").replace("dark", "<b>black</b>")
        cellar.write_text(mended.partition("{")[0])
        await expect(page.get_by_text("is no longer on offer")).to_be_visible()
        cellar.write_text(mended)
        await expect(verdict).to_contain_text("No faults found")
        await expect(page.locator(".cm-unread")).to_have_count(0)
        await expect(turns(page)).to_contain_text(["cold", "<b>black</b>", "<b>black</b>"])
        await page.get_by_label("Story file").click()
        await page.keyboard.type("typed")
        await expect_written(page, mended)
        await choose(page, "Search")
        await expect(turns(page).last).to_contain_text("The key is warm.")
        await choose(page, "Climb", "Leave")
        await expect(page.get_by_role("region", name="The end")).to_be_visible()

        await press(page, "Polish")
        await expect(verdict).to_contain_text("It is proved")
        save(main, MAIN.replace("-> cellar", "-> vault").replace("cold", "warm"))
        await expect(turns(page).first).to_contain_text("The hall is warm.")
        await press(page, "Play")
        await expect(page.get_by_role("dialog")).to_contain_text("not in version 1")
        await press(page, "Go back")
        await press(page, "Polish")
        await expect(page.get_by_text("Version 2")).to_be_visible()
        async with Game(url) as game:
            (story,) = body(await game.http.get("/v1/stories"))["stories"]
            stored = await game.http.get(f"/v1/stories/{story['id']}/source")
        assert (stored.content, cellar.read_text()) == (main.read_bytes(), mended)

        await page.goto(f"{url}/studio#/new")
        await expect_written(page, TYPED)
        await page.close()
