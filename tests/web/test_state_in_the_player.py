"""Values, options and hubs, as a player and a game meet them in a browser."""

from playwright.async_api import expect

from tests.support.game import Play
from tests.web.pages import (
    assert_fits,
    begin,
    choices,
    playthrough_id,
    press,
    press_key,
    say,
    told,
    turns,
)
from tests.web.test_hostile_text import HOSTILE, assert_as_typed

# In a story with state, a brace is written twice.
WRITTEN = HOSTILE.replace("{x}", "{{x}}")
WORD = "<b>cross</b>"
FAIR = {
    "title": "The Fair",
    "player": "wren",
    "characters": {"wren": {"name": "Wren", "at": "green"}},
    "locations": {"green": {"name": "the green"}},
    "objects": {"ticket": {"name": "ticket", "at": "green"}},
    "state": {
        "pennies": {"start": 10, "max": 20, "show": "Pennies"},
        "mood": {"of": ["calm", WORD], "show": HOSTILE},
        "luck": {"max": 6},
        "raining": {"start": False, "set_by": "game", "show": "Rain"},
        "score": {"max": 9, "set_by": "game"},
    },
    "beats": [
        {
            "id": "gate",
            "text": "You have {pennies} pennies{luck > 3: , and feel lucky}.",
            "until": "luck == 6 or apple",
            "options": [
                {"id": "apple", "choice": "Buy an apple", "do": "pennies -= 3"},
                {"id": "scowl", "choice": WRITTEN, "do": f'mood = "{WORD}"', "text": WRITTEN},
                {"id": "ride", "choice": "Ride", "if": "carrying(ticket)", "text": "Round."},
                {"id": "enter", "choice": "Go into the tent", "go": "tent", "again": True},
                {"id": "wish", "says": ["xyzzy"], "text": "Gone.", "ending": "Spirited Away"},
                {"id": "soaked", "auto": True, "if": "raining", "text": "You are soaked."},
            ],
        },
        {"id": "home", "choice": "Go home", "text": "{pennies} left.", "ending": "Home"},
    ],
    "hubs": {
        "tent": {
            "text": "A tent.",
            "options": [
                {"id": "dice", "choice": "Throw", "do": "luck = roll(6)", "again": True},
                *(
                    {"id": f"cup{n}", "choice": f"Lift cup {n}", "text": "No pea."}
                    for n in range(11)
                ),
                {"id": "win", "choice": "Collect", "if": "luck == 6", "ending": "Rich"},
                {"id": "leave", "choice": "Leave", "go": "back", "again": True},
            ],
        }
    },
}
SET = """async ([id, values]) => {
    const { Client } = await import("./web/client.js");
    return (await new Client().resume(id).set(values, { wait: true })).state;
}"""


def values(page):
    return page.get_by_role("list", name="Where you stand").get_by_role("listitem")


async def at_the_fair(game, visit, story=FAIR, **options):
    await game.upload(story)
    page = await visit(game.url, **options)
    await begin(page, story["title"])
    return page, Play(game, playthrough_id(page))


async def test_values_and_their_changes_are_shown_on_a_phone(game, visit):
    page, play = await at_the_fair(game, visit, width=360)
    await expect(values(page)).to_have_text(["Pennies 10", f"{HOSTILE} calm", "Rain no"])

    await press(page, "Buy an apple")
    await expect(await told(page, 2)).to_contain_text("Pennies: 10 to 7.")
    await expect(values(page).first).to_have_text("Pennies 7 \N{MINUS SIGN}3")
    await expect(page.locator("#announcer")).to_have_text("Pennies: 10 to 7.")

    await press(page, HOSTILE)
    await assert_as_typed(page, await told(page, 3), f"{HOSTILE}: calm to {WORD}.")
    await expect(values(page)).to_have_text(["Pennies 7", f"{HOSTILE} {WORD} was calm", "Rain no"])

    assert (await page.evaluate(SET, [play.id, {"score": 4}]))["score"] == 4
    await expect(await told(page, 4)).to_have_text("The game moved on.")
    await page.evaluate(SET, [play.id, {"raining": True}])
    await expect(await told(page, 5)).to_contain_text("You are soaked.Rain: no to yes.")

    await press(page, "Go into the tent")
    await expect(choices(page)).to_have_count(13)
    await assert_fits(page)
    await say(page, " Undo ")
    await told(page, 5)
    await press(page, "Go home")
    await expect(page.get_by_role("region", name="The end")).to_be_visible()
    await expect(values(page).first).to_have_text("Pennies 7")


async def test_a_choice_opens_once_canon_has_settled_and_stays_after_undo_and_reload(game, visit):
    page, play = await at_the_fair(game, visit)
    ride = page.get_by_role("button", name="Ride")
    await expect(ride).to_have_count(0)

    scene = await play.scene("Wren takes the ticket.")
    assert "Ride" not in [choice["label"] for choice in scene["choices"]]
    await expect(ride).to_be_visible()
    await press_key(page, "3")
    await expect(await told(page, 3)).to_contain_text("Round.")
    await expect(ride).to_have_count(0)
    await press(page, "Undo")
    await expect(ride).to_be_visible()
    await page.reload()
    await expect(ride).to_be_visible()

    await play.scene("Wren drops the ticket.")
    await expect(ride).to_have_count(0)


async def test_words_that_mean_a_choice_are_suggested_and_taken_with_one_key(game, visit):
    page, _ = await at_the_fair(game, visit)
    await say(page, "I buy an apple")
    await told(page, 2)
    await expect(choices(page).first).to_contain_text("Did you mean this?")
    await expect(page.locator("#announcer")).to_contain_text("Enter to choose: Buy an apple")
    await expect(values(page).first).to_have_text("Pennies 10")
    await press_key(page, "Enter")
    await expect(await told(page, 3)).to_contain_text("Pennies: 10 to 7.")
    await expect(page.get_by_text("Did you mean")).to_have_count(0)


async def test_what_a_line_leaves_undone_is_said_as_text(game, visit):
    page, _ = await at_the_fair(game, visit, FAIR | {"typed_choices": "take"})
    await say(page, "I buy an apple, then juggle <b>it</b> about")
    turn = await told(page, 2)
    await expect(turn).to_contain_text("Pennies: 10 to 7.")
    await expect(turn.locator("p.aside").last).to_have_text("Not done: juggle <b>it</b> about")


async def test_typed_words_that_take_a_choice_are_shown_as_typed(game, visit):
    page, _ = await at_the_fair(game, visit, FAIR | {"typed_choices": "take"})
    await say(page, "I buy an apple")
    await expect(await told(page, 2)).to_have_text("I buy an applePennies: 10 to 7.")
    await say(page, "xyzzy")
    await expect(page.get_by_role("region", name="The end")).to_contain_text("Spirited Away")


async def test_unclicked_phrases_stay_open_where_they_were_told(game, visit):
    story = {
        "title": "The Shed",
        "player": "wren",
        "characters": {"wren": {"name": "Wren", "at": "shed"}},
        "locations": {"shed": {"name": "the shed"}},
        "objects": {
            "rake": {"name": "rake", "about": "It leans on the barrow.", "at": "shed"},
            "barrow": {"name": "barrow", "about": "Its wheel is off.", "at": "shed"},
        },
        "beats": [
            {"text": "A rake, and a barrow.", "at": "shed"},
            {"choice": "Go", "text": "Out."},
        ],
    }
    page, _ = await at_the_fair(game, visit, story)
    opening = turns(page).first
    await press(opening, "rake")
    await told(page, 2)
    await expect(opening.locator(".phrase")).to_have_text(["barrow"])
    await page.reload()
    await press(opening, "barrow")
    await expect(await told(page, 3)).to_contain_text("Its wheel is off.")
