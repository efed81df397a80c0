from playwright.async_api import expect

from fablewire.shared.plot.playbook import Playbook
from tests.support.game import FERRY, body, prose
from tests.support.model import Hold, Reply, plain_script
from tests.web.pages import (
    assert_fits,
    editor,
    expect_written,
    follow,
    press,
    selected,
    told,
    written,
)

MORNING = """\
title: A Slow Morning
characters: {wren: {name: Wren}}
beats:
  - {id: wake, summary: You wake., with: [wren]}
  - {id: wash, summary: You wash., with: [wren]}
  - {id: dress, summary: You dress., with: [wren]}
  - {id: eat, summary: You eat., with: [wren]}
  - {id: leave, summary: You leave., after: [eatt]}
"""


async def upload(page, name, content):
    async with page.expect_file_chooser() as chooser:
        await press(page, "Upload a file")
    await (await chooser.value).set_files({"name": name, "mimeType": "", "buffer": content})


async def test_a_broken_story_is_mended_and_passes_the_review_gate(launch, visit, scripted_model):
    polishing = Hold()
    scripted_model.script = lambda request: Reply(plain_script(request), hold=polishing)
    game = await launch(scripted_model.settings(model=None, polish_model="scripted"))
    page = await visit(f"{game.url}/studio", expecting=["422"])
    await upload(page, "morning.yaml", MORNING.replace("\n", "\r\n").encode("utf-16"))
    await expect_written(page, MORNING)

    await press(page, "Polish")
    await expect(page.get_by_text("The story was not taken")).to_be_visible()
    diagnostic = page.get_by_role("list", name="Diagnostics").get_by_role("listitem")
    await expect(diagnostic).to_contain_text(['Did you mean "eat"?'])
    await expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text("after: [eatt]")
    await press(page, "Line 8")
    assert await selected(page) == MORNING.splitlines()[7].strip()
    await page.keyboard.insert_text("- {id: leave, summary: You leave., after: [eat]}")
    await page.reload()
    await expect_written(page, MORNING.replace("eatt", "eat"))

    await page.get_by_label("Stop for review").check()
    await editor(page).press("Control+Enter")
    await expect(page.get_by_role("progressbar", name="Polish")).to_be_visible()
    await expect(page.get_by_text("Polishing: reordering")).to_be_visible()
    polishing.release()

    await press(page, "Move down wash")
    await page.get_by_label("Summary of eat").fill("You eat an egg.")
    await press(page, "Add a micro-beat after wake")
    await page.keyboard.type("A cock crows.")
    await press(page, "Add a micro-beat after eat")
    await page.keyboard.type("A crumb falls.")
    await page.reload()
    await press(page, "Save edits")
    await expect(
        page.get_by_text("1 section reordered, 2 micro-beats added, 1 summary")
    ).to_be_visible()
    await page.get_by_role("button", name="Drop eat").click()
    await page.locator("summary", has_text="Wren").click()
    await page.get_by_label("Wren: At the start").fill("Half asleep.")
    await page.set_viewport_size({"width": 360, "height": 700})
    await assert_fits(page)
    await press(page, "Approve")
    await expect(page.get_by_role("group", name="Map of the passages")).to_be_visible()
    await assert_fits(page)

    playbook = Playbook.from_bytes(
        (await game.http.get("/v1/stories/a-slow-morning/playbook")).content
    )
    assert [beat.summary for beat in playbook.beats] == [
        *("You wake.", "A cock crows.", "You dress.", "You wash.", "You eat an egg.", "You leave.")
    ]
    assert [arc.start for arc in playbook.character_arcs] == ["Half asleep."]
    await follow(page, "Source")
    await expect(page.get_by_text("It is proved")).to_be_visible()
    await expect(page.get_by_text("Edits not yet polished")).to_be_hidden()
    await assert_fits(page)


async def test_a_new_story_plays_and_a_file_that_is_not_text_is_sent_as_it_is(game, visit):
    page = await visit(f"{game.url}/studio", expecting=["422"])
    await upload(page, "old.yaml", "title: Zoë\nopening: Hello.\n".encode("cp1252"))
    await expect(page.get_by_text("not text that can be edited here")).to_be_visible()
    await press(page, "Polish")
    await expect(page.get_by_role("list", name="Diagnostics")).to_contain_text("the byte 0xEB")

    await press(page, "Discard")
    await page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    text = await written(page)
    await press(page, "Polish")
    await expect(page.get_by_role("heading", name="Nothing to mend")).to_be_visible()
    (story,) = body(await game.http.get("/v1/stories"))["stories"]
    assert (await game.http.get(f"/v1/stories/{story['id']}/source")).text == text
    async with page.expect_download() as download:
        await press(page, "Download")
    assert (await (await download.value).path()).read_text() == text

    await press(page, "Play")
    await told(page, 1)
    await page.goto(f"{game.url}/studio#/stories/{story['id']}")
    await press(page, "Delete")
    await page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("None yet.")).to_be_visible()


async def test_a_playthrough_shows_its_tree_history_findings_and_prompts_and_takes_edits(
    launch, visit, scripted_model
):
    game = await launch(scripted_model.settings(model=None, narrator_model="scripted", prefetch=0))
    play = await game.start(await game.upload(FERRY))
    opening = play.turn
    await play.say("I whistle a reel.")
    await play.rewind(opening)
    await play.scene("The rain thins. Wren gives the sealed letter to Ilse.")
    page = await visit(f"{game.url}/studio")
    await page.get_by_role("list", name="Playthroughs").get_by_role("link").click()

    tree, detail = page.get_by_role("navigation", name="Turn tree"), page.get_by_role("article")
    await tree.get_by_role("list", name="Another branch").get_by_role("button").click()
    await detail.locator("summary", has_text="Narration").click()
    await expect(detail.locator("pre").last).to_contain_text("I whistle a reel.")
    await play.scene("Wren drops the sealed letter.")
    await expect(tree.get_by_role("button")).to_have_count(4)
    await expect(detail.locator("pre").last).to_be_visible()

    await follow(page, "Findings")
    finding = page.get_by_role("list", name="Findings").get_by_role("listitem")
    await expect(finding).to_contain_text(["item not held"])
    await expect(finding.get_by_role("blockquote")).to_have_text("Wren drops the sealed letter.")

    await follow(page, "Intervene")
    edit = page.get_by_role("form", name="Edit canon")
    await edit.get_by_label("Change").select_option(label="Set a trait")
    await edit.get_by_label("Whose").select_option(label="Ilse Varn")
    await edit.get_by_label("Trait", exact=True).fill("emotional_state")
    await edit.get_by_label("Value").fill("wary")
    await page.get_by_label("What happens").fill("A bell tolls upriver.")
    await press(page, "Make the change")
    await expect(page.get_by_text("Canon is changed")).to_be_visible()
    await press(page, "Inject")
    await expect(page.get_by_text("The event is waiting")).to_be_visible()

    await follow(page, "World")
    await press(page, "Ilse Varn")
    history = page.get_by_role("list", name="History").get_by_role("listitem")
    await expect(history).to_contain_text(["Inventory sealed letter", "Emotional state wary"])
    await expect(history.get_by_role("blockquote")).to_have_text(
        ["Wren gives the sealed letter to Ilse."]
    )
    await page.set_viewport_size({"width": 360, "height": 700})
    await assert_fits(page)

    turn = await play.choose("Turn to the ford")
    assert "A bell tolls upriver." in (await play.world())["happenings"], prose(turn)
    await follow(page, "See on the map")
    await expect(page.get_by_role("region", name="Route")).to_contain_text("Turn to the ford")
    await page.go_back()
    await follow(page, "Turns")
    await tree.get_by_role("button", name="I whistle a reel.").click()
    await press(page, "Make this the head")
    await expect(tree.get_by_role("button", name="I whistle a reel. head")).to_be_visible()
    await press(page, "Play on")
    await expect(await told(page, 2)).to_contain_text("I whistle a reel.")


async def test_a_split_is_accepted_at_the_gate_after_a_rerun(game, visit, cases):
    (file,) = (cases / "stories").glob("split-needs-a-decision.*")
    story = body(
        await game.http.post("/v1/stories?review=true&wait=true", content=file.read_bytes())
    )
    page = await visit(f"{game.url}/studio#/stories/{story['id']}", expecting=["422"])
    await expect(page.get_by_role("list", name="Diagnostics")).to_contain_text("structural split")
    await press(page, "Approve")
    await expect(page.get_by_role("alert")).to_contain_text("Accept the story's structural splits")

    await page.get_by_role("textbox", name="Summary of").first.fill("Rewritten, for now.")
    await press(page, "Save edits")
    await expect(page.get_by_text("1 summary rewritten")).to_be_visible()
    await page.get_by_role("textbox", name="Summary of").last.fill("Not yet saved.")
    await page.get_by_text("Run polish again").click()
    await press(page, "Run again")
    asked = page.get_by_role("dialog").get_by_role("listitem")
    await expect(asked).to_contain_text(["Rewritten, for now.", "Not yet saved."])
    await press(page, "Set my edits aside")
    await expect(page.get_by_text("The beats stand as they were written")).to_be_visible()
    await press(page, "Bring them back")
    await expect(page.get_by_text("2 summaries rewritten")).to_be_visible()
    await page.get_by_text("Run polish again").click()
    await press(page, "Run again")
    news, said_while_loading = page.get_by_text("Polish has run again."), []

    async def watch(route):
        if route.request.method == "GET":
            said_while_loading.append(await news.count())
        await route.continue_()

    await page.route("**/v1/stories/*/review", watch)
    await press(page, "Keep my edits")
    await expect(news).to_be_visible()
    # Whoever acted on earlier news would tick a box in a form that is about to be replaced.
    assert said_while_loading == [0]
    await expect(page.get_by_text("2 summaries rewritten")).to_be_visible()
    await page.get_by_label("Accept the structural splits").check()
    await press(page, "Approve")
    await expect(page.locator(".card", has_text="Structural split")).to_have_count(1)


async def test_an_edit_that_no_longer_fits_can_be_set_aside(game, visit):
    story = "title: Purse\nstate: {gold: {max: 3}}\nbeats: [{id: count, text: You count.}]\n"
    address = "/v1/stories/purse"
    await game.http.post("/v1/stories?review=true&wait=true", content=story)
    await game.http.post(f"{address}/review?wait=true", json={"summaries": {"count": "{gold}."}})
    await game.http.put(f"{address}?review=true&wait=true", content=story.replace("gold", "coin"))
    page = await visit(f"{game.url}/studio#/stories/purse/review")
    await page.get_by_label("Set aside the edits that no longer fit").check()
    await expect(page.get_by_label("Accept the structural splits")).to_have_count(0)
    await press(page, "Save edits")
    await expect(page.get_by_role("list", name="Edits")).to_contain_text("{gold}.")


async def test_every_kind_of_edit_that_the_form_offers_reaches_canon(game, visit):
    play = await game.start(await game.upload(FERRY))
    page = await visit(f"{game.url}/studio#/playthroughs/{play.id}/intervene")
    form = page.get_by_role("form", name="Edit canon")
    edits = [
        ("Create something", "object", "brass bell"),
        ("Give an object", "Brass bell", "Ilse Varn"),
        ("Move someone or something", "Ilse Varn", "The Far Bank"),
        ("Set a trait", "Ilse Varn", "alive", "no"),
        ("Add to a list", "Wren", "goals", "Get dry"),
        ("Take from a list", "Wren", "goals", "Cross by dawn"),
        ("Use up an object", "Sealed letter"),
        ("Let time pass", "2 hours"),
        ("Change a relationship", "Wren", "Ilse Varn", "trust level", "low"),
        ("Disclose a secret", "Ilse Varn: She reads the mail."),
        ("Open a thread", "Who rang?", "high"),
        ("Resolve a thread", "Who rang?", "The wind."),
    ]
    await expect(form.get_by_label("Change").locator("option")).to_have_count(len(edits))
    for answers in edits:
        for n, answer in enumerate(answers):
            field = form.locator("input, select").nth(n)
            is_list = await field.evaluate("field => field.matches('select')")
            await (field.select_option(label=answer) if is_list else field.fill(answer))
        await press(form, "Make the change")
        await expect(page.get_by_text("Canon is changed")).to_be_visible()

    world, wren, ilse = await play.world(), await play.entity("wren"), await play.entity("ilse")
    assert (wren["goals"], wren["inventory"]) == (["Get dry"], [])
    assert (ilse["inventory"], ilse["location_id"], ilse["alive"]) == (
        ["brass bell"],
        "bank",
        False,
    )
    assert ilse["secrets"][0]["disclosed"]
    assert world["clock_seconds"] >= 2 * 3600
    assert [bond["trust_level"] for bond in world["relationships"]] == ["low"]
    (loop,) = world["open_loops"]
    assert (loop["importance"], loop["resolution_summary"]) == ("high", "The wind.")
    await follow(page, "World")
    await press(page, "Who rang? resolved")
    await expect(page.get_by_role("list", name="History")).to_contain_text("The wind.")
