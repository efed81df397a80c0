"""Play statistics in the studio."""

from playwright.async_api import expect

from tests.support.statistics import FAIR
from tests.web.pages import follow, press


async def test_the_map_shows_what_players_did_and_where_they_stopped(game, visit):
    story_id = await game.upload(FAIR.replace("id: find", "id: constructor"))
    tent, cards = "Enter the tent", "Have the cards read"
    for labels in ([tent], [tent], [tent, cards], ["Take the lane"]):
        play = await game.start(story_id)
        for label in labels:
            await play.choose(label)
    page = await visit(f"{game.url}/studio#/stories/{story_id}/map")
    await expect(page.locator(".card").first).to_be_visible()
    await expect(page.locator(".tally")).to_have_count(0)

    await follow(page, "Version 1")
    summary = page.get_by_role("region", name="Statistics")
    await expect(summary).to_contain_text("4 games, of which 1 found an ending")
    endings = summary.get_by_role("list", name="Endings found").get_by_role("listitem")
    await expect(endings).to_have_text(
        ["Warned1 · 25%", "Kept0 · 0%", "Given0 · 0%", "Rained Off0 · 0%"]
    )
    tent_card = page.locator(".card", has_text="It is dim inside.")
    await expect(tent_card.locator(".tally")).to_have_text("3 · 75%2 stopped")
    for words, figure in (("Take the lane", "1 · 25%"), (cards, "1 · 25%"), ("Pick up", "0 · 0%")):
        await expect(page.locator(".chart button", has_text=words).locator(".tally")).to_have_text(
            figure
        )
    await press(summary, "Tent")
    await expect(tent_card).to_have_attribute("aria-pressed", "true")

    await game.upload({"title": "The Fair", "beats": ["It is over."]}, replacing=story_id)
    await page.reload()
    await expect(summary).to_contain_text("No games yet")
    await follow(page, "All versions")
    await expect(summary).to_contain_text("hub tent, not in this version2 · 50%")
