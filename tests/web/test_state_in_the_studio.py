"""Options, hubs and values on the map, at the gate, in diagnostics and in the inspector."""

import json

from playwright.async_api import expect

from fablewire.polish.proving.model.sets import states
from fablewire.shared.plot.playbook import Playbook
from tests.web.pages import assert_fits, follow, press, told, write
from tests.web.test_hostile_text import HOSTILE, assert_as_typed
from tests.web.test_state_in_the_player import FAIR, WORD, WRITTEN

RULES = """async (playbook) => {
    const { expressionsOf, stated, written } = await import("./web/studio/rules.js");
    const statements = playbook.options.flatMap((option) => option.do ?? []);
    return [expressionsOf(playbook).map(written), statements.map(stated)];
}"""


def values(within):
    return within.get_by_role("list", name="Values").get_by_role("listitem")


async def polish(page, story, *ticked):
    await write(page, json.dumps(story, indent=1))
    for label in ticked:
        await page.get_by_label(label).check()
    await press(page, "Polish")


async def test_a_story_with_state_is_reviewed_and_its_routes_are_traced(game, visit):
    page = await visit(f"{game.url}/studio#/new", width=360)
    await polish(page, FAIR, "Stop for review")
    gate = page.get_by_role("list", name="Options of gate")
    await assert_as_typed(page, gate, WORD)
    await expect(gate).to_contain_text("if: carrying(ticket)")
    await expect(page.get_by_role("list", name="Beats")).to_contain_text(
        "until: luck == 6 or apple"
    )
    await expect(page.get_by_role("list", name="Hubs")).to_contain_text("do: luck = roll(6)")
    await press(page, "Approve")

    chart = page.get_by_role("group", name="Map of the passages")
    route = page.get_by_role("region", name="Route")
    await assert_as_typed(page, chart, f'mood = "{WORD}"')
    await expect(chart.locator(".wires path")).to_have_count(1)
    await expect(route.get_by_role("button", name="Go home")).to_be_disabled()
    await press(route, HOSTILE)
    await assert_as_typed(page, values(route).nth(1), f"mood {WORD} was calm")

    await press(route, "Rich")
    await expect(route.locator(".taken")).to_have_text(
        [HOSTILE, "Go into the tent", "Throw", "Collect"]
    )
    await expect(chart.locator(".wires path.lit")).to_have_count(1)
    await expect(route.get_by_label("roll(6)")).to_have_value("6")
    await route.get_by_label("roll(6)").fill("2")
    await page.keyboard.press("Enter")
    await expect(route.get_by_role("button", name="Collect if luck == 6")).to_be_disabled()

    await press(route, "Leave")
    await route.get_by_role("checkbox", name="carrying(ticket)").check()
    await press(route, "Ride")
    await press(route, "Set")
    await press(route, "Buy an apple")
    await press(route, "Home")
    await expect(route.get_by_text("Endings", exact=True)).to_be_visible()
    await route.get_by_text("Read this route").click()
    await expect(route.locator(".reading p")).to_have_text(
        ["You have 10 pennies.", HOSTILE, "A tent.", "Round.", "You are soaked.", "7 left."]
    )
    await press(route, "Spirited Away")
    await expect(route.locator(".taken").last).to_have_text("“xyzzy” (hidden)")
    await assert_fits(page)


async def test_the_map_writes_rules_as_polish_does_and_says_when_there_is_no_route(game, visit):
    options = [
        {"id": "a-b", "choice": "One", "do": ["n = -(n - 2) + 1", "n -= n + 1", "n += roll(3)"]},
        {"choice": "Two", "if": 'not (took("a-b") or n > 1) and (n == 0) + (not n < 2) >= 1'},
        {"choice": "Never", "if": "n > 9"},
    ]
    beats = [{"text": "Here.", "options": options}, "The end."]
    story = await game.upload({"title": "Sums", "state": {"n": {"max": 9}}, "beats": beats})
    reply = await game.http.get(f"/v1/stories/{story}/playbook")
    playbook = Playbook.from_bytes(reply.content)
    page = await visit(f"{game.url}/studio#/stories/{story}/map")
    expressions, statements = await page.evaluate(RULES, reply.json())
    assert statements == [str(each) for option in playbook.options for each in option.do]
    assert {str(each.if_) for each in playbook.options if each.if_} < set(expressions)

    await page.locator(".deed", has_text="Never").first.click()
    await expect(page.get_by_role("alert")).to_have_text("No route leads there.")


async def test_a_dead_end_is_played_from_its_diagnostic(game, visit):
    options = [
        {"choice": WRITTEN, "text": WRITTEN, "do": "coins -= 1"},
        {
            "choice": "Bet",
            "if": "coins == 4",
            "text": "You have {coins}.",
            "do": "coins -= roll(4)",
        },
    ]
    beats = [{"id": "dock", "text": "A dock.", "until": "coins > 0", "options": options}, "Away."]
    state = {"coins": {"start": 5, "max": 5}, "tide": True}
    page = await visit(f"{game.url}/studio#/new", width=360, expecting=["422"])
    await polish(page, {"title": "Broke", "state": state, "beats": beats})
    await press(page, "Play this route")

    replay = page.get_by_role("dialog")
    await expect(replay).to_contain_text("Step 1 of 3The openingA dock.")
    await page.keyboard.press("Enter")
    await assert_as_typed(page, replay.get_by_role("heading", level=3))
    await expect(values(replay)).to_have_text(["coins 4", "tide true"])
    await page.keyboard.press("Enter")
    await expect(replay).to_contain_text("Betrolls 4You have 0.")
    await expect(values(replay)).to_have_text(["coins 0 was 4", "tide true"])
    await expect(replay).to_contain_text("needs `coins > 0`")
    await press(replay, "Back")
    await expect(replay).to_contain_text("Step 2 of 3")
    await press(replay, "Close")
    await expect(page.get_by_role("button", name="Play this route")).to_be_focused()


async def test_a_story_too_large_to_prove_is_accepted_and_marked(game, visit, monkeypatch):
    monkeypatch.setattr(states, "MOST_WORK", 20_000)
    work = {"choice": "Work", "do": "gold += 1", "again": True}
    beats = [{"text": "A mine.", "until": "gold > 500003", "options": [work]}, "Daylight."]
    page = await visit(f"{game.url}/studio#/new", expecting=["422"])
    state = {"gold": {"start": 500_000, "max": 999_999}}
    await polish(page, {"title": "Toil", "state": state, "beats": beats})
    await press(page, "Accept it unproved")
    unproved = page.get_by_text("Unproved", exact=True)
    await expect(unproved).to_be_visible()
    await expect(page.get_by_text("It is proved")).to_have_count(0)

    await press(page, "Play")
    await told(page, 1)
    await expect(unproved).to_be_visible()
    await follow(page, "Behind the scenes")
    await expect(page.get_by_role("heading", name="Playing Toil")).to_be_visible()
    await expect(unproved).to_be_visible()
    await follow(page, "Fablewire Studio")
    await expect(page.get_by_role("link", name="Toil").first).to_contain_text("Unproved")
    await follow(page, "Player")
    await expect(page.get_by_role("button", name="Begin Toil")).to_contain_text("Unproved")


async def test_the_inspector_shows_all_state_sets_the_games_and_traces_the_way(game, visit):
    play = await game.start(await game.upload(FAIR))
    await play.scene("Wren takes the ticket.")
    await play.act(kind="choice", choice_id="ride")
    await play.choose("Go into the tent")
    luck = (await play.choose("Throw"))["state"]["luck"]
    page = await visit(f"{game.url}/studio#/playthroughs/{play.id}", width=360)
    await expect(values(page).nth(2)).to_have_text(f"luck {luck} was 0")

    await follow(page, "State")
    await expect(page.get_by_role("list", name="Options taken")).to_have_text("rideenterdice")
    await page.get_by_role("combobox", name="Game variable").select_option("score")
    await page.get_by_label("New value").fill("7")
    await press(page, "Set")
    await expect(values(page).last).to_have_text("score 7 was 0")
    assert (await play.get())["head"]["state"]["score"] == 7
    await assert_fits(page)

    await follow(page, "See on the map")
    route = page.get_by_role("region", name="Route")
    supposed, set_ = "Free play makes carrying(ticket) true", "The game sets score = 7"
    await expect(route.locator(".taken")).to_have_text(
        [supposed, "Ride", "Go into the tent", "Throw", set_]
    )
    await expect(route.get_by_label("roll(6)")).to_have_value(str(luck))
