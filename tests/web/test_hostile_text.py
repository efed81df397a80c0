"""Story text, player text and model output stay text, and the policy would stop them if not."""

import json
import re
from pathlib import Path

import pytest
from playwright.async_api import Error, expect

from fablewire.gateway import pages
from tests.support.game import Play, prose, refused
from tests.web.pages import (
    assert_fits,
    begin,
    choices,
    follow,
    narrating,
    playthrough_id,
    press,
    say,
    told,
    write,
)

HOSTILE = (
    '<script>throw 1</script> <img src=x onerror="throw 2"> {x} [[a]] <<set>> -> &amp; $& 100%'
)
LINES = f"{HOSTILE}\n:: Start\u2028again\n{'W' * 200}"
NAME = "<b>{x}</b> [[a]]"
ODD_ID = "a/b?c#d %e"
STORY = {
    "title": HOSTILE,
    "player": "__proto__",
    "characters": {
        "__proto__": {"name": "Wren", "at": "constructor", "carries": ["thing"]},
        ODD_ID: {"name": NAME, "about": HOSTILE, "at": "constructor", "secrets": [HOSTILE]},
        HOSTILE: {"name": "Nobody", "about": "In no beat, so that a warning quotes the id."},
    },
    "locations": {"constructor": {"name": "<i>the dock</i>", "about": HOSTILE}},
    "objects": {"thing": {"name": "<u>key</u>"}},
    "dilemmas": {
        "d": {
            "question": HOSTILE,
            "role": "hard",
            "paths": {"p": {"choice": HOSTILE}, "q": {"choice": ":: No"}},
        }
    },
    "beats": [
        {"id": "one", "summary": HOSTILE, "text": LINES, "effects": [{"open_loop": HOSTILE}]},
        {"id": "two", "text": "Yes.", "path": "p", "ending": {"id": "e", "title": HOSTILE}},
        {"id": "three", "text": "No.", "path": "q", "after": ["one"]},
    ],
}


async def assert_as_typed(page, within, text=HOSTILE):
    await expect(within).to_contain_text(text)
    await expect(page.locator("body :is(script, img, b, i, u)")).to_have_count(0)
    await assert_fits(page)


async def test_markup_comes_out_as_typed_in_every_view(launch, visit, scripted_model):
    scripted_model.script = narrating("So {x} -> 1 < 2 &lt;b&gt; $&.\n:: And so on.")
    game = await launch(scripted_model.settings(model=None, narrator_model="scripted", prefetch=0))
    page = await visit(f"{game.url}/studio#/new", width=360)
    await write(page, json.dumps(STORY, indent=2))
    await assert_as_typed(page, page.get_by_role("region", name="The draft").get_by_role("article"))
    await press(page, "Polish")
    await assert_as_typed(page, page.locator(".masthead h1"))
    await assert_as_typed(page, page.get_by_role("list", name="Diagnostics"), "<script>throw 1")
    await follow(page, "Map")
    await assert_as_typed(page, page.locator(".card[data-kind=start]"))
    await assert_as_typed(page, page.get_by_role("region", name="Route"))

    await follow(page, "Player")
    await assert_as_typed(page, page.get_by_role("list", name="Stories"))
    opening = await begin(page, HOSTILE)
    assert await opening.get_by_role("paragraph").all_text_contents() == LINES.split("\n")
    assert await page.title() == f"{HOSTILE} · Fablewire"
    await assert_as_typed(page, choices(page).first)
    await page.get_by_role("button", name="Notes").click()
    for section, text in {"Place": HOSTILE, "People": NAME, "carry": "<u>key</u>"}.items():
        await assert_as_typed(page, page.get_by_role("region", name=section), text)
    await page.keyboard.press("Escape")

    await say(page, f"I shout {HOSTILE}")
    turn = await told(page, 2)
    await assert_as_typed(page, turn.locator("header"))
    play = Play(game, playthrough_id(page))
    written = prose(await play.settled())
    assert "{x} -> 1 < 2 &lt;b&gt; $&." in written
    assert await turn.locator(".prose p").all_text_contents() == written.split("\n")
    await choices(page).first.click()
    await assert_as_typed(page, page.get_by_role("region", name="The end"))

    await page.goto(f"{game.url}/studio#/playthroughs/{play.id}")
    await page.get_by_role("navigation", name="Turn tree").get_by_role("button").nth(1).click()
    await page.locator("summary", has_text="Narration").click()
    await assert_as_typed(page, page.get_by_role("article").get_by_role("heading", level=2))
    await assert_as_typed(page, page.locator("pre").last, "{x} [[a]]")
    await follow(page, "World")
    await press(page, NAME)
    await assert_as_typed(page, page.get_by_role("article", name=NAME))
    await page.reload()
    await assert_as_typed(page, page.get_by_role("article", name=NAME))


async def test_the_browser_enforces_the_policy(game, visit):
    page = await visit(game.url, expecting=["TrustedHTML", "Content Security Policy"])
    with pytest.raises(Error, match="TrustedHTML"):
        await page.evaluate("document.body.innerHTML = '<b>markup</b>'")
    await page.evaluate("document.body.setAttribute('style', 'display: none')")
    await expect(page.locator("body")).to_be_visible()


async def test_every_file_is_served_with_the_policy_and_nothing_else_is(game):
    folder = Path(pages.__file__).parent / "web"
    files = [f"/web/{file.relative_to(folder).as_posix()}" for file in folder.rglob("*.*")]
    for address in ("/", "/studio", *files):
        response = await game.http.get(address)
        policy = response.headers["content-security-policy"]
        assert policy.startswith("default-src 'none';"), address
        assert not re.search(r"unsafe|\*|https?:|data:", policy)
        assert response.headers["x-content-type-options"] == "nosniff"
        is_plain = response.headers["content-type"].startswith("text/plain")
        assert is_plain == address.endswith((".txt", ".d.ts")), address
        again = await game.http.get(address, headers={"If-None-Match": response.headers["etag"]})
        assert again.status_code == 304
    for address in ("/web/%2e%2e/pages.py", "/web/player", "/web/", "/web/nothing.js"):
        refused(await game.http.get(address), 404, "not_found")
    documented = (await game.http.get("/openapi.json")).json()["paths"]
    assert not {"/", "/studio", "/web/{name}"} & documented.keys()
