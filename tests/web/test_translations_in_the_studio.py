from playwright.async_api import expect

from tests.gateway.test_versions import MORNING, STORY
from tests.support.game import body
from tests.translation.test_versions import FRENCH
from tests.web.pages import assert_fits, follow, press, turns, write

KEY = "a-key-that-is-long-enough"


async def pick(page, button, files):
    async with page.expect_file_chooser() as chooser:
        await press(page, button)
    given = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    await (await chooser.value).set_files(given)


async def test_a_private_story_is_given_a_translation_and_played_in_it(launch, visit):
    game = await launch(api_key=KEY)
    await game.upload(MORNING)
    page = await visit(f"{game.url}/studio#/stories/morning", width=360, expecting=["422"])
    await page.get_by_label("API key").fill(KEY)
    await press(page, "Open the studio")
    await follow(page, "Translations")

    await pick(page, "Upload a .po file", {"morning.po": FRENCH})
    await expect(page.get_by_role("alert")).to_contain_text("such as story.fr.po")
    await pick(page, "Upload a .po file", {"morning.fr.po": b"Bonjour."})
    await expect(page.get_by_role("list", name="Diagnostics")).to_contain_text("FW601")
    await pick(page, "Upload a .po file", {"morning.fr.po": FRENCH, "pt_BR.po": FRENCH})
    await expect(page.get_by_role("list", name="Diagnostics")).to_contain_text("French lacks")
    await assert_fits(page)

    await press(page, "Take out: Português (Brasil)")
    await press(page, "Take out")
    await expect(
        page.get_by_role("list", name="Translations").get_by_role("listitem")
    ).to_have_count(1)
    assert body(await game.http.get(STORY))["languages"] == ["en", "fr"]
    await press(page, "Play: Français")
    await expect(turns(page)).to_contain_text("Réveil.")


async def test_translations_come_with_their_story_and_an_edit_is_checked_against_them(game, visit):
    page = await visit(f"{game.url}/studio")
    await pick(page, "Upload a file", {"day.yaml": MORNING.encode(), "day.fr.po": FRENCH})
    verdict = page.get_by_label("What polish says")
    await expect(verdict).to_contain_text("French lacks 5 of the story's 6 lines")
    await page.reload()
    await press(page, "Polish")
    await expect(verdict).to_contain_text("It is proved")

    await write(page, MORNING.replace("You wake.", "You stir."))
    await expect(verdict).to_contain_text("French lacks 6 of the story's 6 lines")
    await pick(page, "Open a file", {"day.de.po": FRENCH})
    await expect(page.get_by_role("button", name="Play: Deutsch")).to_be_visible()
    # The edit is still there, and is in no conflict with the version that the translation made.
    await follow(page, "Source")
    await press(page, "Polish")
    await expect(page.get_by_text("Version 3")).to_be_visible()
    assert b"You stir." in (await game.http.get(f"{STORY}/source")).content
