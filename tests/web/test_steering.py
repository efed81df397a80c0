from playwright.async_api import expect

from tests.support.game import FERRY
from tests.web.pages import assert_fits, begin, narrating, playthrough_id, press, told


async def test_a_player_steers_a_retry_and_the_author_rewrites_it(launch, visit, scripted_model):
    scripted_model.script = narrating("Ilse talks at length.", "Ilse nods.")
    game = await launch(scripted_model.settings(prefetch=0, polish_model="none"))
    await game.upload(FERRY.read_text() + "content: {avoid: [gore]}\n", public=True)
    page = await visit(game.url, width=360, expecting=["422"])
    await begin(page, "The Ferry Toll")
    await assert_fits(page)

    await press(page, "Steer")
    note = page.get_by_label("Note", exact=True)
    await note.fill("More gore")
    await note.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("does not allow")
    await note.fill("<b>Shorter</b>")
    await note.press("Enter")
    await expect(page.get_by_text("Ilse nods.").first).to_be_visible()
    assert "<note><b>Shorter</b></note>" in "".join(r.text for r in scripted_model.requests)

    studio = await visit(f"{game.url}/studio#/playthroughs/{playthrough_id(page)}")
    await expect(studio.get_by_text("with the note: <b>Shorter</b>")).to_be_visible()
    await press(studio, "Rewrite")
    prose = studio.get_by_label("Prose")
    await expect(prose).to_have_value("Fog lies on the river.\n\nIlse nods.")
    await prose.fill("The river is clear tonight.")
    await press(studio, "Save the take")
    await expect(studio.get_by_text("rewritten", exact=True)).to_be_visible()
    await page.bring_to_front()
    await expect(await told(page, 1)).to_have_text("The river is clear tonight.")
