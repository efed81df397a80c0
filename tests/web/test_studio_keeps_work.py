"""No author loses work to another tab, another version or a closed window."""

from playwright.async_api import expect

from tests.support.game import body
from tests.web.pages import assert_fits, choices, expect_written, follow, press, told, write

MORNING = """\
title: A Slow Morning
beats:
  - id: wake
    summary: You wake.
  - id: wash
    summary: You wash.
  - id: dress
    summary: You dress.
  - id: eat
    summary: You eat.
  - id: leave
    text: You leeve.
"""
STORY = "/v1/stories/a-slow-morning"


async def another_tab(page, address):
    tab = await page.context.new_page()
    await tab.goto(address)
    return tab


async def polish(page, text, version=None):
    await write(page, text)
    await press(page, "Polish")
    if version:
        await is_ready(page, version)


async def is_ready(page, version):
    masthead = page.locator(".masthead")
    await expect(masthead.get_by_text(f"Version {version}", exact=True)).to_be_visible()
    await expect(masthead.get_by_text("Ready")).to_be_visible()


async def words(game):
    beats = body(await game.http.get(f"{STORY}/playbook"))["beats"]
    return [beat.get("text") or beat["summary"] for beat in beats]


async def test_two_tabs_keep_their_drafts_merge_their_edits_and_can_restore(game, visit):
    await game.upload(MORNING)
    address = f"{game.url}/studio#/stories/a-slow-morning/source"
    one = await visit(address, expecting=["412"])
    await expect_written(one, MORNING)
    # A tab that is opened from another starts with a copy of its storage, as a duplicate does.
    async with one.context.expect_page() as opened:
        await one.evaluate("address => void open(address)", address)
    two = await opened.value
    first = MORNING.replace("You wake.", "You wake late.").replace("leeve", "leave")
    second = MORNING.replace("You dress.", "You dress warmly.").replace("leeve", "go")
    await write(one, first)
    await write(two, second)
    for tab, text in ((one, first), (two, second)):
        await tab.reload()
        await expect_written(tab, text)

    await press(one, "Play")
    await expect(one.get_by_role("dialog")).to_contain_text("they are not in version 1")
    await press(one, "Go back")
    await expect(one.get_by_text("It is proved")).to_be_hidden()
    await press(one, "Polish")
    await is_ready(one, 2)

    await press(two, "Polish")
    hunks = two.get_by_role("list", name="Differences").get_by_role("listitem")
    await expect(hunks.locator("del")).to_contain_text(["wake late", "You dress.", "You leave."])
    await expect(hunks.locator("ins")).to_contain_text(["You wake.", "dress warmly", "You go."])
    await expect(hunks.filter(has_text="Changed in both")).to_contain_text(["You go."])
    assert (await game.http.get(f"{STORY}/source")).text == first
    await expect(two.get_by_role("button", name="Polish as version 3")).to_be_disabled()
    await hunks.last.get_by_label("Version 2").check()
    await press(two, "Polish as version 3")
    await is_ready(two, 3)
    both = first.replace("You dress.", "You dress warmly.")
    assert (await game.http.get(f"{STORY}/source")).text == both
    await expect_written(two, both)
    await press(two, "Open here")
    await expect_written(two, second)
    await press(two, "Discard")
    await press(two.get_by_role("dialog"), "Discard")

    await write(one, first + "# Mine.\n")
    await press(one, "Delete")
    await press(one.get_by_role("dialog"), "Delete")
    await expect(one.get_by_role("alert")).to_contain_text("version 3. Nothing was deleted")
    await is_ready(one, 3)
    await press(one, "Polish")
    await press(one, "Set mine aside, and open version 3")
    await expect_written(one, both)
    await press(one, "Open here")
    await expect_written(one, first + "# Mine.\n")

    await follow(two, "History")
    await expect(hunks.locator("ins mark")).to_have_text(["dress warmly."])
    await two.get_by_role("link", name="Version 1").click()
    await expect(two.get_by_role("heading", name="Version 1")).to_be_visible()
    await two.get_by_text("Read the whole file").click()
    await expect(two.locator("pre.file")).to_have_text(MORNING)
    await game.upload(both, replacing="a-slow-morning")
    await press(two, "Restore this version")
    await press(two, "Restore")
    await expect(two.get_by_role("alert")).to_contain_text("version 4. Nothing was restored")
    await is_ready(two, 4)
    await press(two, "Restore this version")
    await press(two, "Restore")
    await expect(two.get_by_role("link", name="Version 5")).to_contain_text("restores version 1")
    assert (await game.http.get(f"{STORY}/source")).text == MORNING
    await two.set_viewport_size({"width": 360, "height": 700})
    await assert_fits(two)

    await game.http.delete(STORY)
    await press(one, "Polish")
    await press(one, "Polish as a new story")
    await is_ready(one, 1)
    assert (await game.http.get(f"{STORY}/source")).text == first + "# Mine.\n"


async def test_a_rewording_and_the_deletion_of_the_next_option_can_both_be_kept(game, visit):
    tea, toast = "      - {choice: Tea, text: Hot.}\n", "      - {choice: Toast, text: Dry.}\n"
    base = MORNING.replace("You eat.\n", f"You eat.\n    options:\n{tea}{toast}")
    await game.upload(base)
    page = await visit(f"{game.url}/studio#/stories/a-slow-morning/source", expecting=["412"])
    await expect_written(page, base)
    await game.upload(base.replace(toast, ""), replacing="a-slow-morning")
    await polish(page, base.replace("Hot.", "Scalding."))
    await expect(page.get_by_role("dialog")).to_contain_text("Choose what to keep at 1 place.")
    await page.get_by_role("radio", name="Both").check()
    await press(page, "Polish as version 3")
    await is_ready(page, 3)
    merged = base.replace(toast, "").replace("Hot.", "Scalding.")
    assert (await game.http.get(f"{STORY}/source")).text == merged


async def test_new_stories_are_all_kept_and_a_known_title_asks_which_is_meant(game, visit):
    one = await visit(f"{game.url}/studio#/new", expecting=["409"])
    await one.evaluate("""localStorage["fablewire.new-story"] = '{"text": "title: Of Old"}'""")
    await write(one, MORNING)
    two = await another_tab(one, one.url)
    await write(two, "title: Another")
    await two.close()
    await one.reload()
    await expect_written(one, MORNING)
    kept = one.get_by_role("list", name="Kept in this browser").get_by_role("listitem")
    await expect(kept).to_contain_text(["Another", "Of Old"])

    await press(one, "Polish")
    await is_ready(one, 1)
    async with one.expect_download() as download:
        await press(one, "Download")
    for answer, versions in (("Version 2 of that story", [2]), ("A separate story", [2, 1])):
        await one.goto(f"{game.url}/studio#/")
        async with one.expect_file_chooser() as chooser:
            await press(one, "Upload a file")
        await (await chooser.value).set_files(await (await download.value).path())
        await press(one, "Polish")
        await press(one, answer)
        await is_ready(one, versions[-1])
        stories = body(await game.http.get("/v1/stories"))["stories"]
        assert [story["version"] for story in stories] == versions


async def test_a_review_approves_only_what_was_seen_and_its_edits_outlive_it(game, visit):
    await game.http.post("/v1/stories?review=true&wait=true", content=MORNING)
    page = await visit(f"{game.url}/studio#/stories/a-slow-morning", expecting=["412", "422"])
    await page.get_by_label("Summary of wash").fill(" ")
    await press(page, "Approve")
    await expect(page.get_by_role("alert")).to_contain_text('"wash" must not be blank')
    await page.get_by_label("Summary of wash").fill("You wash in the yard.")
    await page.get_by_label("Summary of dress").fill("You dress in haste.")
    await page.get_by_label("Summary of eat").fill("You eat an egg.")
    await page.get_by_label("Text of leave").fill("You slip out.")
    await press(page, "Add a micro-beat after wake")
    await page.keyboard.type("A cock crows.")
    await expect(page.get_by_label("Your decision")).to_contain_text("5 edits not yet saved")

    async with page.expect_event("dialog") as asked:
        await page.close(run_before_unload=True)
    assert (await asked.value).type == "beforeunload"
    await (await asked.value).accept()
    page = await another_tab(page, f"{game.url}/studio#/stories/a-slow-morning")
    await press(page, "Open here")
    await expect(page.get_by_label("Summary of eat")).to_have_value("You eat an egg.")

    newer = MORNING.replace("You wash.", "You bathe.").replace("id: dress", "id: robe")
    await game.http.put(f"{STORY}?review=true&wait=true", content=newer)
    await press(page, "Approve")
    await expect(page.get_by_role("alert")).to_contain_text("version 2. Nothing was approved")
    assert body(await game.http.get(STORY))["ready_version"] is None
    await expect(page.get_by_text("Yours will replace")).to_contain_text("You bathe.")
    await expect(page.get_by_role("list", name="Edits")).to_contain_text("You dress in haste.")
    await press(page, "Approve")
    await is_ready(page, 2)
    edited = ["You wake.", "A cock crows.", "You wash in the yard.", "You dress."]
    assert await words(game) == [*edited, "You eat an egg.", "You slip out."]

    await follow(page, "Source")
    await polish(page, newer.replace("  - id: eat\n    summary: You eat.\n", ""), version=3)
    assert await words(game) == [*edited, "You slip out."]
    await expect(page.get_by_role("list", name="Diagnostics")).to_contain_text("You eat an egg.")
    await expect(page.get_by_text("Version 3 has 3 edits from a review")).to_be_visible()
    await follow(page, "See the history")
    await expect(page.get_by_role("list", name="Edits")).to_contain_text("A cock crows.")
    await press(page, "Play")
    await told(page, 1)
    await choices(page).click()
    await expect(await told(page, 2)).to_contain_text("You slip out.")
