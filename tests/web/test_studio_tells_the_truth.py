"""The studio claims only what happened, and speaks in its own words."""

from playwright.async_api import expect

from tests.polish.stories import source
from tests.polish.test_passages import crowded
from tests.support.game import FERRY, body, prose
from tests.web.pages import choices, editor, follow, press, told, write, written

KEY = "a-key-that-is-long-enough"
TIP = "title: The Tip\nopening: It rains.\nbeats:\n  - {id: only, summary: You wait.}\n"


async def test_events_are_listed_until_told_or_cancelled_and_a_map_outlives_its_story(game, visit):
    story = await game.upload(FERRY)
    play = await game.start(story)
    address = f"{game.url}/studio#/playthroughs/{play.id}/intervene"
    page = await visit(address, expecting=["404", "422"])
    edit = page.get_by_role("form", name="Edit canon")
    await edit.get_by_label("Change").select_option(label="Take from a list")
    await edit.get_by_label("Entry").fill("Fly to the moon")
    await press(page, "Make the change")
    await expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    assert len(await play.transcript()) == 1

    waiting = page.get_by_role("region", name="Waiting events").get_by_role("listitem")
    await expect(page.get_by_label("Where")).to_be_hidden()
    for text in ("A bell tolls.", "A dog howls."):
        await page.get_by_label("What happens").fill(text)
        await press(page, "Inject")
        await expect(page.get_by_text("The event is waiting. It is due")).to_be_visible()
        await expect(waiting.last).to_contain_text(text)
    await page.get_by_label("What happens").fill("The king is dead.")
    await page.get_by_label("How it is learnt").select_option("will_hear")
    await page.get_by_label("Where").select_option(label="The Far Bank")
    await press(page, "Inject")
    await expect(waiting.last).to_contain_text("once a turn starts at the Far Bank")
    await press(page, "Cancel: A dog howls.")
    await expect(waiting).to_have_count(2)
    heard = prose(await play.choose("Turn to the ford"))
    assert [word in heard for word in ("bell", "dog", "king")] == [True, False, False]
    await expect(waiting).to_contain_text(["The king is dead."])
    await page.get_by_label("What happens").fill("Winter comes.")
    await page.get_by_label("How it is learnt").select_option("heard")
    await page.get_by_label("After (minutes in the world)").fill("600")
    await press(page, "Inject")
    await expect(waiting.last).to_contain_text("of the world’s time has passed")
    assert "The king is dead." in prose(await play.to_an_ending())
    await expect(waiting).to_contain_text(["It was never told"])
    await expect(page.get_by_role("button", name="Inject")).to_be_disabled()

    await game.http.delete(f"/v1/stories/{story}")
    await follow(page, "See on the map")
    route = page.get_by_role("region", name="Route")
    await expect(route).to_contain_text("Turn to the ford")
    await route.get_by_text("Read this route").click()
    await expect(route.locator(".reading p").first).to_have_text("Fog lies on the river.")


async def test_an_edit_or_an_effect_is_made_once(game, visit):
    play = await game.start(await game.upload(FERRY))
    page = await visit(f"{game.url}/studio#/playthroughs/{play.id}/intervene")

    async def double_click(name, answer):
        """The request is answered between the two halves."""
        await page.get_by_role("button", name=name, exact=True).hover()
        for half in (1, 2):
            await page.mouse.down(click_count=half)
            await page.mouse.up(click_count=half)
            await expect(answer).to_be_visible()

    edit = page.get_by_role("form", name="Edit canon")
    await edit.get_by_label("Change").select_option(label="Let time pass")
    await edit.get_by_label("How long").fill("2 hours")
    await double_click("Make the change", page.get_by_text("Canon is changed"))

    event = page.get_by_role("form", name="Inject an event")
    waiting = page.get_by_role("region", name="Waiting events").get_by_role("listitem")
    await event.get_by_label("What happens").fill("You doze.")
    await event.get_by_label("How it is learnt").select_option("will_hear")
    await event.get_by_label("Where").select_option(label="The Far Bank")
    await event.get_by_label("Effect on canon").select_option(label="Let time pass")
    await event.get_by_label("How long").fill("1 hour")
    await press(event, "Inject")
    await expect(waiting).to_contain_text(["Effect: Time passes: 1 hour"])
    await expect(event.get_by_label("How long")).to_have_count(0)
    await event.get_by_label("What happens").fill("A bell tolls.")
    await press(event, "Inject")
    await expect(waiting).to_have_count(2)
    injections = body(await game.http.get(f"/v1/playthroughs/{play.id}/injections"))["injections"]
    sent = [(len(each["effects"]), each["awareness"], each["location_id"]) for each in injections]
    assert sent == [(1, "will_hear", "bank"), (0, "witnessed", None)]
    assert len(await play.transcript()) == 2

    await play.choose("Turn to the ford")
    await press(page, "Play on")
    await told(page, 3)
    await double_click("Undo", page.locator(".tools [aria-disabled=false]", has_text="Redo"))
    await page.reload()
    assert len(await play.transcript()) == 2


async def test_the_starter_takes_any_words_and_a_new_beat_lands_right(game, visit):
    page = await visit(f"{game.url}/studio#/new", expecting=["422", "ERR_"])
    said = page.get_by_role("list", name="Diagnostics")
    label = "Give him bread, butter: and a [wink]?"
    starter = (await written(page)).replace("Go down and draw the bolt", label)
    await write(page, starter.partition("    ending:\n      id: light-kept")[0].rstrip())
    await page.keyboard.type("\n- id: more\nsummary: Dawn.")
    typed = "  - id: more\n    summary: Dawn."
    right = await written(page)
    assert right.endswith(f'three."\n{typed}')

    await write(page, right.replace("  - id: more", "    - id: more"))
    await press(page, "Polish")
    await expect(said).to_contain_text("indented too far to line up with the item on line")
    await expect(said).to_contain_text("Take out 2 spaces")
    async with page.context.expect_page() as opened:
        await follow(page, "About FW002")
    manual = await opened.value
    await expect(manual.get_by_role("heading", name="FW002")).to_be_in_viewport()
    await manual.close()
    await write(page, "")
    await press(page, "Polish")
    await expect(said).to_contain_text("Start from “New story”")

    await write(page, right)
    await page.context.set_offline(True)
    await press(page, "Polish")
    await expect(page.get_by_text("The server is not answering")).to_be_visible()
    await page.context.set_offline(False)
    await expect(page.get_by_text("It is proved")).to_be_visible()
    await expect(page.get_by_text("The server is not answering")).to_be_hidden()
    await press(page, "Play")
    await expect(choices(page).filter(has_text=label)).to_be_visible()


async def test_a_wrong_key_is_refused_at_once_and_a_private_story_begins_again(launch, visit):
    game = await launch(api_key=KEY)
    story = await game.upload(TIP)
    page = await visit(f"{game.url}/studio#/new", expecting=["401"])
    await page.get_by_label("API key").fill("wrong")
    await press(page, "Open the studio")
    await expect(page.get_by_role("alert")).to_have_text("That is not this server’s key.")
    await page.get_by_label("API key").fill(KEY)
    await press(page, "Open the studio")
    await expect(editor(page)).to_be_visible()

    await page.goto(f"{game.url}/studio#/stories/{story}")
    await press(page, "Play")
    await told(page, 1)
    first = page.url
    await game.upload(TIP.replace("rains", "snows"), replacing=story)
    await press(page, "Begin again")
    await expect(page).not_to_have_url(first)
    await expect(await told(page, 1)).to_contain_text("It snows.")

    # A player who was handed only a token begins again from their own opening.
    second = page.url
    await page.evaluate("sessionStorage.clear()")
    await press(page, "Begin again")
    await expect(page).not_to_have_url(second)
    await expect(await told(page, 1)).to_contain_text("It snows.")
    assert len(body(await game.http.get("/v1/playthroughs"))["playthroughs"]) == 3


async def test_advice_names_the_studios_own_controls_and_the_manual_is_a_click_away(game, visit):
    page = await visit(f"{game.url}/studio#/new", expecting=["422"])
    await write(page, source(crowded()).decode())
    await press(page, "Polish")
    said = page.get_by_role("list", name="Diagnostics")
    await expect(said).to_contain_text("or accept the structural splits")
    await expect(said).not_to_contain_text("--")

    async with page.context.expect_page() as opened:
        await follow(page, "Manual")
    manual = await opened.value
    await expect(manual.get_by_role("heading", level=1)).to_have_text("The studio")
    await manual.wait_for_load_state()
    assert await manual.get_by_role("img").first.evaluate("image => image.naturalWidth") > 0
    await follow(manual, "names the version that it began from")
    await expect(manual.get_by_role("heading", name="Naming the version")).to_be_in_viewport()


async def test_a_finding_reads_well_whatever_the_number_of_its_trait(game, visit):
    story = TIP + "characters: {me: {}, bram: {name: Bram, facts: {eyes: grey}}}\nplayer: me\n"
    play = await game.start(await game.upload(story))
    await play.scene("Bram has blue eyes.")
    page = await visit(f"{game.url}/studio#/playthroughs/{play.id}/findings")
    await expect(page.get_by_role("main")).to_contain_text('Canon gives Bram\'s eyes as "grey".')
