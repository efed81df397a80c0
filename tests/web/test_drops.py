from playwright.async_api import expect

from tests.extractor.stage import reply
from tests.extractor.test_second_look import answering
from tests.extractor.test_through_the_gateway import MARKET
from tests.support.model import plain_script


async def test_the_studio_shows_a_turns_event_and_each_drop_as_text(launch, visit, scripted_model):
    def script(request):
        if request.shape == "SecondLook":
            return answering(request, lambda _: False)
        if request.shape != "SceneChanges" or "pays" not in request.text:
            return plain_script(request)
        if "nearly dies" not in request.text:
            return reply() | {"event": "Ada paid for the stall."}
        entries = "1 give ada coins ben 2", "2 die ben", "1 take ada <b>crown</b>"
        return reply(*entries) | {"event": "Ada paid Ben two coins."}

    scripted_model.script = script
    game = await launch(
        scripted_model.settings(model=None, extractor_model="scripted", second_look="always")
    )
    play = await game.start(await game.upload(MARKET))
    await play.scene("Ada pays for the stall.")
    await play.scene("Ada pays Ben two silver coins. Ben nearly dies of joy. Two days pass.")
    page = await visit(f"{game.url}/studio")
    await page.get_by_role("list", name="Playthroughs").get_by_role("link").click()
    drops = page.get_by_role("list", name="Kept out of canon").get_by_role("listitem")
    await expect(drops).to_contain_text(["<b>crown</b>", "Ben dies", "Ada paid Ben two coins."])
    await expect(drops.nth(1).get_by_role("blockquote")).to_have_text("Ben nearly dies of joy.")
    await expect(page.get_by_role("article")).to_contain_text("Silver coins (2) moved to Ben")
    await expect(page.get_by_text("day 3, 21:35")).to_be_visible()
    await page.get_by_role("button", name="Ada pays for the stall.").click()
    await expect(page.get_by_text("Ada paid for the stall.", exact=True)).to_be_visible()
