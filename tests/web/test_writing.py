"""Writing in the studio: the check, the preview and the map that keep up with the text."""

from playwright.async_api import expect

from tests.support.game import body
from tests.web.pages import (
    assert_fits,
    choose,
    editor,
    expect_written,
    follow,
    press,
    put_cursor,
    selected,
    turns,
    write,
    written,
)

FERRY = """\
title: The Toll
state:
  coins: {start: 3, max: 9, show: Coins}
beats:
  - id: dock
    text: The ferry waits.
    until: coins >= 2
    options:
      - {choice: Go to the stall, go: stall, again: true}
  - id: across
    choice: Pay the toll
    text: You cross.
    ending: Over the Water
hubs:
  stall:
    text: Eels, smoking on a rack.
    options:
      - {choice: Buy an eel, do: coins -= 2, text: It is delicious.}
      - {choice: Leave, go: back, again: true}
"""
MENDING = "- {choice: Scrub the rack, do: coins += 1, text: You earn a coin.}"


def verdict_of(page):
    return page.get_by_label("What polish says")


async def test_a_dead_end_is_reported_while_typing_then_mended_and_played(game, visit):
    page = await visit(f"{game.url}/studio#/new")
    verdict = verdict_of(page)
    await write(page, FERRY.replace("coins -= 2", "coins -= 1"))
    await choose(page, "Go to the stall", "Buy an eel")
    await expect(turns(page).last).to_contain_text("Coins: 3 to 2.")
    await expect(verdict).to_contain_text("No faults found")

    await put_cursor(page, "coins -= 1")
    await page.keyboard.type(" + 1")
    await expect(verdict).to_contain_text("a player can be stuck")
    await expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text(["stall:"])
    await expect(turns(page).last).to_contain_text("Coins: 3 to 1.")
    await expect(editor(page)).to_be_focused()
    await press(page, "Begin again")
    await press(page, "Take the preview there")
    await expect(turns(page)).to_have_count(3)

    await put_cursor(page, "delicious.}")
    await page.keyboard.type(f"\n{MENDING[:-1]}")
    await expect(verdict).to_contain_text("FW002")
    await expect(page.get_by_text("This is the last that could be.")).to_be_visible()
    await expect(turns(page)).to_have_count(3)
    await page.keyboard.type("}")
    await expect(verdict).to_contain_text("No faults found")
    await expect(page.locator(".cm-lintRange")).to_have_count(0)
    await choose(page, "Scrub the rack", "Leave", "Pay the toll")
    await expect(page.get_by_role("region", name="The end")).to_contain_text("Over the Water")

    mended = await written(page)
    await write(page, mended.replace("Leave,", "Leave, if: coins > 2,"))
    await expect(page.get_by_text("is no longer on offer")).to_contain_text("Leave")
    await write(page, mended.replace("You cross.", "You cross, <b>dry</b>."))
    await page.reload()
    await expect(turns(page).last).to_contain_text("You cross, <b>dry</b>.")
    assert body(await game.http.get("/v1/stories"))["stories"] == []
    await page.set_viewport_size({"width": 360, "height": 700})
    await assert_fits(page)


async def test_cards_and_lines_lead_to_one_another(game, visit):
    story = await game.upload(
        FERRY.replace("      - {choice: Leave", f"      {MENDING}\n      - {{choice: Leave")
    )
    page = await visit(f"{game.url}/studio#/stories/{story}/map")
    verdict = verdict_of(page)
    await page.locator(".card", has_text="Eels").click()
    await follow(page, "Go to its line")
    await expect(editor(page)).to_be_focused()
    assert await selected(page) == "stall:"
    await expect(verdict).to_contain_text("It is proved")

    await press(page, "Map")
    sketch = page.get_by_role("group", name="Map of the draft")
    picked = sketch.get_by_role("button", pressed=True)
    await expect(picked).to_contain_text("Eels")
    await put_cursor(page, "You cross")
    await expect(picked).to_contain_text("Over the Water")

    # Lines are still found in a text that has moved on, and cannot be read.
    text = await written(page)
    await write(page, f"# A note\n\nlore: [\n{text}")
    await expect(verdict).to_contain_text("FW002")
    await sketch.get_by_role("button", name="Scrub the rack").click()
    assert await selected(page) == MENDING

    # The route waits for the check of what has just been written.
    text += "      - {choice: Boast, if: coins == 4, text: Nobody listens.}"
    await write(page, text)
    await page.keyboard.press("Alt+Enter")
    await expect(turns(page)).to_contain_text(["Eels", "You earn a coin.", "Nobody listens."])
    await page.get_by_role("paragraph").filter(has_text="The ferry waits.").dblclick()
    assert await selected(page) == "- id: dock"
    await expect_written(page, text)
    assert body(await game.http.get(f"/v1/stories/{story}"))["version"] == 1


async def test_the_preview_sets_off_what_only_a_game_or_typing_could(game, visit):
    page = await visit(f"{game.url}/studio#/new")
    await write(
        page,
        """\
title: The Bell
state: {tide: {max: 3, set_by: game}, name: {text: Robin, set_by: game, show: Name}}
entries: [sexton]
hubs: {sexton: {text: "Hullo, {name}!", options: [{choice: Goodbye, again: true, go: back}]}}
beats:
  - id: tower
    text: A rope hangs down.
    options:
      - {says: [pull the rope], text: The bell rings.}
      - {if: tide == 3, auto: true, text: The sea comes in., ending: Drowned}
  - {choice: Go down, text: You go down.}
""",
    )
    await expect(turns(page)).to_contain_text("A rope hangs down.")
    await page.get_by_text("Values and hidden options").click()
    await press(page, "pull the rope")
    await expect(turns(page).last).to_contain_text("The bell rings.")
    await page.get_by_role("combobox", name="Game variable").select_option("name")
    await page.get_by_label("New value").fill("<b>x_y</b>")
    await press(page, "Set")
    await press(page, "sexton")
    await expect(turns(page).last).to_contain_text("Hullo, <b>x_y</b>!")
    await expect(page.locator(".values .value")).to_have_text("<b>x_y</b>")
    await choose(page, "Goodbye")
    await page.get_by_label("New value").fill("3")
    await press(page, "Set")
    await expect(page.get_by_role("region", name="The end")).to_contain_text("Drowned")
