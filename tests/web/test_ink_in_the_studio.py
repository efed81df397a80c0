"""A story in ink, of several files, in the studio and the player."""

from playwright.async_api import expect

from tests.support.game import body
from tests.web.pages import assert_fits, begin, choose, follow, press, selected, turns

MAIN = """\
# title: The Cellar
INCLUDE rooms/cellar.ink
VAR candles = 2
-> hall
=== hall ===
The hall is <b>cold</b>.
+ [Go down] -> cellar
* [Leave] -> END
"""
CELLAR = """\
=== cellar ===
~ candles -= 1
You have {candles} left.
+ [Climb] -> hal
"""


async def test_a_folder_is_uploaded_mended_played_and_mapped(game, visit, tmp_path):
    folder = tmp_path / "story"
    (folder / "rooms").mkdir(parents=True)
    (folder / "rooms/cellar.ink").write_text(CELLAR)
    (folder / "start.ink").write_text(MAIN, newline="\r\n")
    page = await visit(f"{game.url}/studio")
    async with page.expect_file_chooser() as chooser:
        await press(page, "Upload a folder")
    await (await chooser.value).set_files(folder)

    await press(page, "rooms/cellar.ink, line 4")
    assert await selected(page) == "hal"
    await expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_have_text(
        ["+ [Climb] -> hal"]
    )
    await page.keyboard.press("End")
    await page.keyboard.type("l")
    await choose(page, "Go down")
    await expect(turns(page).last).to_contain_text("You have 1 left.")

    await press(page, "Polish")
    await follow(page, "Map")
    await expect(page.locator(".card .name")).to_have_text(["The start", "hall", "cellar"])
    await expect(page.locator(".lines .head")).to_have_count(3)
    await expect(page.locator(".lines .head.back")).to_have_count(1)
    await page.locator(".card", has_text="cellar").click()
    lines = page.get_by_role("list", name="Lines and choices").get_by_role("listitem")
    await expect(lines).to_have_text(["You have {candles} left.", "Climb"])
    await press(lines, "Climb")
    await expect(page.locator(".taken")).to_have_text(["Go down", "Climb"])
    await assert_fits(page)
    (story,) = body(await game.http.get("/v1/stories"))["stories"]
    source = f"/v1/stories/{story['id']}/source"
    assert (await game.http.get(source)).content == (folder / "start.ink").read_bytes()
    mended = await game.http.get(source, params={"file": "rooms/cellar.ink"})
    assert mended.text == CELLAR.replace("hal\n", "hall\n")


async def test_the_player_claims_nothing_that_a_bare_script_does_not_say(game, visit, tmp_path):
    (story := tmp_path / "crowd.ink").write_text(
        "# title: The Crowd\nOda lends a lamp.\n* Leave -> END\n* Stay\n- (stay)\n+ Wait -> stay"
    )
    await game.upload(story, accept_dead_ends=True)
    page = await visit(game.url, width=360)
    await begin(page, "The Crowd Unproved")
    await expect(page.locator(".unproved")).to_contain_text("It is not proved, so a player may")
    await expect(page.locator("#notes section")).to_have_count(0)
    await expect(page.get_by_role("button", name="Notes")).to_be_hidden()
