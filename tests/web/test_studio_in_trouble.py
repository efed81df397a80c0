"""When something cannot be done, the studio says so as to an author, and recovers by itself."""

from playwright.async_api import expect

from tests.support.game import FERRY, body
from tests.support.model import Hold, Reply
from tests.web.pages import follow, press

AWAY = "The server is not answering"


async def test_once_the_server_is_back_nothing_says_that_it_is_away(game, visit):
    story = await game.upload(FERRY)
    page = await visit(f"{game.url}/studio#/stories/{story}/source", expecting=["net::ERR"])
    verdict = page.get_by_label("What polish says")
    unreached = page.get_by_text("cannot be reached")
    await expect(verdict).to_contain_text("It is proved")

    async def is_given_up(request):
        """Half a minute goes by while it is being tried."""
        await page.route(f"{game.url}/{{v1/**,about}}", lambda route: route.abort())
        await request
        await expect(page.get_by_text(AWAY)).to_be_visible()
        await page.evaluate("{ const now = Date.now; Date.now = () => now() + 31_000; }")
        await expect(unreached).to_be_visible()
        await page.unroute_all()
        await expect(unreached).to_have_count(0)
        await expect(page.get_by_text(AWAY)).to_have_count(0)

    await is_given_up(page.get_by_label("Accept structural splits").check())
    await expect(verdict).to_contain_text("Checked as you type")
    await is_given_up(press(page, "Play"))
    await expect(page.get_by_text("The server is back")).to_be_visible()
    await is_given_up(follow(page, "History"))
    await expect(page.get_by_role("heading", name="Version 1")).to_be_visible()


async def test_an_intervention_that_is_refused_is_explained(launch, visit, scripted_model):
    game = await launch(scripted_model.settings(prefetch=0, polish_model="none"))
    play = await game.start(await game.upload(FERRY))
    address = f"{game.url}/studio#/playthroughs/{play.id}/intervene"
    page = await visit(address, expecting=["409", "422"])
    said, edit = page.get_by_role("alert"), page.get_by_role("form", name="Edit canon")

    await page.get_by_label("What happens").fill(" \n ")
    await press(page, "Inject")
    await expect(said).to_have_text("“What happens” is blank. Write something there first.")
    await expect(page.get_by_label("What happens")).to_be_focused()
    await edit.get_by_label("Change").select_option(label="Let time pass")
    await edit.get_by_label("How long").fill("a while")
    await press(page, "Make the change")
    await expect(said).to_have_text("Give a value such as 3 days or 90 minutes, up to 10 years.")

    hold = Hold()
    scripted_model.script = lambda _: Reply("Later.", hold=hold)
    action = {"kind": "text", "text": "I whistle."}
    body(await game.http.post(f"/v1/playthroughs/{play.id}/turns", json=action), 202)
    await edit.get_by_label("How long").fill("1 hour")
    await press(page, "Make the change")
    await expect(said).to_contain_text("A turn is still being told, so nothing was changed.")
    await expect(edit.get_by_label("How long")).to_have_value("1 hour")
    hold.release()
