"""Slips of the hand in the player and the web build, and the way back from one."""

import json

from playwright.async_api import expect

from tests.support.game import Play
from tests.web.pages import begin, playthrough_id, press, press_key, say, seen, told, turns
from tests.web.test_web_build import build

DOORS = {
    "title": "Doors",
    "beats": [
        {
            "id": "hall",
            "text": "Two doors.",
            "options": [
                {"choice": "Knock", "text": "Nothing.", "again": True},
                {"choice": "Listen", "text": "Breathing.", "again": True},
            ],
        },
        {"id": "out", "choice": "Leave", "text": "Out.", "ending": "Gone"},
    ],
}


async def in_the_hall(game, visit, story=DOORS):
    await game.upload(story)
    page = await visit("about:blank")
    await page.clock.install()
    await page.goto(game.url)
    await begin(page, "Doors")
    return page, Play(game, playthrough_id(page))


async def stop_the_clock(page):
    await seen(page)
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000 + 20"))


async def click_on(page, label):
    """As the second half of a double click does, on whatever is there."""
    choice = page.get_by_role("button", name=label)
    await choice.evaluate("(choice) => choice.scrollIntoView({ block: 'center' })")
    box = await choice.bounding_box()
    await page.mouse.click(box["x"] + 20, box["y"] + 10)


async def actions(play):
    return [turn["action"]["text"] for turn in (await play.get("/tree"))["turns"][1:]]


async def test_a_double_click_or_a_double_press_takes_one_choice(game, visit):
    page, play = await in_the_hall(game, visit)
    await stop_the_clock(page)
    await click_on(page, "Knock")
    await told(page, 2)
    await click_on(page, "Leave")
    await page.keyboard.press("3")

    await page.clock.run_for(500)
    await click_on(page, "Listen")
    await expect(await told(page, 3)).to_contain_text("Breathing.")
    assert await actions(play) == ["Knock", "Listen"]


async def test_a_double_click_in_the_web_build_takes_one_choice(visit, tmp_path):
    page = await visit("about:blank")
    await page.clock.install()
    await page.goto(build(tmp_path / "doors.html", json.dumps(DOORS)))
    await stop_the_clock(page)
    await click_on(page, "Knock")
    await click_on(page, "Leave")
    await page.clock.run_for(500)
    await click_on(page, "Listen")
    await expect(page.locator(".deed")).to_have_text(["Knock", "Listen"])


async def test_words_typed_after_a_click_go_to_the_line(game, visit):
    page, play = await in_the_hall(game, visit)
    await press(page, "Knock")
    await expect(await told(page, 2)).to_be_focused()
    await seen(page)
    await page.keyboard.type("wait 2 hours")
    await expect(page.get_by_label("Say or do something")).to_have_value("wait 2 hours")
    await page.keyboard.press("Enter")
    await told(page, 3)
    assert await actions(play) == ["Knock", "wait 2 hours"]


async def test_words_typed_where_there_is_no_line_take_no_choice(game, visit):
    page, play = await in_the_hall(game, visit, DOORS | {"input": ["choice"]})
    await stop_the_clock(page)
    await page.keyboard.type("wait 2 hours")
    await page.clock.run_for(2100)
    await press_key(page, "1")
    await told(page, 2)
    assert await actions(play) == ["Knock"]


async def test_redo_returns_from_any_way_back_until_play_goes_another_way(game, visit):
    page, play = await in_the_hall(game, visit)
    redo = page.get_by_role("button", name="Redo")
    await expect(redo).to_be_disabled()
    play.turn = (await play.get())["head"]
    for label in ("Knock", "Listen", "Knock", "Leave"):
        last = await play.choose(label)
    await told(page, 5)

    await press(page, "Undo")
    await told(page, 4)
    await press(page, "Go back to before this (turn 2)")
    await told(page, 1)
    await page.reload()
    await redo.click()
    await told(page, 4)
    await expect(turns(page)).to_have_count(4)
    await say(page, "redo")
    await expect(page.get_by_role("region", name="The end")).to_be_visible()
    assert (await play.get())["head_id"] == last["id"]
    await expect(redo).to_be_disabled()

    await press(page, "Undo")
    await press(page, "Listen")
    await told(page, 5)
    await expect(redo).to_be_disabled()
    await say(page, "Redo!")
    await expect(page.get_by_text("There is nothing to redo.")).to_be_visible()
