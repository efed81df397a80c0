"""What an impatient player is told and offered, with no model. The lines are model-written."""

import pytest

from fablewire.memory.recall.embedding.model_files import locate
from fablewire.shared.settings import Settings
from tests.recall.tale import MODEL
from tests.support.game import prose, running_game

QUAY = """
title: Quay
typed_choices: take
player: nell
state: {coins: {start: 1, max: 9, show: Coins, free: down}}
characters: {nell: {at: quay, carries: [knife, permit]}, ada: {at: quay}, wick: {at: quay}}
locations:
  quay: {exits: [lane, shed]}
  lane: {exits: [green]}
  green: {}
  shed: {exits: [loft]}
  loft: {}
objects:
  knife: {}
  permit: {essential: true}
  nets: {at: quay, fixed: true}
  watch: {name: the Bishop, aliases: [chronometer], at: quay}
beats:
  - at: quay
    text: Straw blows about.
    options:
      - {id: enter, choice: Try the door, go: inside, again: true}
      - {id: tide, choice: Ask about the tide, with: ada, text: It is making.}
      - {id: straw, choice: Go through the straw, text: A pin.}
      - {id: lamp, choice: Take the lantern, text: It smokes.}
      - {id: wind, choice: Wind the Bishop, text: It ticks.}
      - {id: plaque, choice: Read the memorial, text: Names.}
      - {id: idle, choice: "Quit asking, and wait for the deputy", text: He is late.}
      - {id: sorry, choice: “I am sorry.”, with: ada, text: She nods.}
  - {choice: Sail, text: Away., ending: Home}
hubs:
  inside:
    at: shed
    text: Tar.
    options: [{id: out, choice: Step outside, go: back, again: true, text: Air.}]
"""
UNCLEAR = "That was not understood."
NOWHERE = """
title: Nowhere
beats: [{text: Harris brings tea.}, {choice: Nod, text: He waits.}, {choice: Sigh, text: Done.}]
"""


@pytest.fixture(scope="module")
async def quay(tmp_path_factory):
    locate(MODEL)
    settings = Settings(data_dir=tmp_path_factory.mktemp("quay"), embedding_model=MODEL)
    async with running_game(settings, examples=False) as game:
        yield game, await game.upload(QUAY)


@pytest.fixture
async def play(quay):
    game, story = quay
    return await game.start(story)


async def test_each_answer_is_true_and_a_suggestion_bears_on_the_line(play):
    for line, answer, suggested in [
        ("take knife", "You have the knife already.", None),
        ("take nets", "You cannot take the nets.", None),
        ("give Wick two coins", "There is only one.", None),
        ("talk to Wick", "Wick has nothing more to say just now.", None),
        ("talk to Ada", "You could choose “Ask about the tide” or “I am sorry.”.", None),
        ("ask when the water rises", "You could choose “Ask about the tide”.", "tide"),
        ("look in straw", "You could choose “Go through the straw”.", "straw"),
        ("crank chronometer", f"{UNCLEAR} You could choose “Wind the Bishop”.", "wind"),
        ("x memorial", "Coins: 1. You could choose “Read the memorial”.", "plaque"),
        ("wait for deputy", "You could choose “Quit asking, and wait for the deputy”.", "idle"),
    ]:
        turn = await play.say(line)
        got = prose(turn).casefold(), (turn["suggested"] or {}).get("id")
        assert got == (answer.casefold(), suggested), line
    for line in ("move the nets", "tell the truth"):
        assert prose(await play.say(line)).startswith(UNCLEAR), line


async def test_nothing_is_denied_in_a_story_that_has_no_places(quay):
    game, _ = quay
    play = await game.start(await game.upload(NOWHERE))
    await play.choose("Nod")
    for line in ("take tea", "talk to Harris"):
        assert prose(await play.say(line)).startswith(UNCLEAR), line


async def test_what_is_put_down_does_not_stop_the_line(play):
    assert (await play.say("drop the permit and go to the shed"))["undone"] == ["go to the shed"]
    await play.say("drop the knife and go to the shed")
    assert prose(await play.retry()) == "You put down the knife.\n\nTar."
    assert (await play.entity("nell"))["inventory"] == ["permit"]
    await play.say("leave")
    assert prose(await play.say("take knife")) == "You take the knife."


async def test_a_far_place_is_walked_to_but_not_through_the_authors_scene(play):
    for line, place in [("go to the green", "green"), ("go to the loft", "green")]:
        await play.say(line)
        assert (await play.entity("nell"))["location_id"] == place


async def test_yes_takes_the_one_way_that_a_refusal_names(play):
    await play.say("go to the shed")
    for line in ("go to the moon", "go to the green"):
        assert prose(await play.say(line)).endswith("You could choose “Step outside”.")
    assert (await play.say("yes"))["options"] == ["out"]
