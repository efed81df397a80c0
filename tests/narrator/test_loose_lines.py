"""Lines as a careless player types them, and replies that break the rules. All model-written."""

import json

import pytest

from fablewire.shared.settings import Settings
from tests.extractor.stage import reply
from tests.ink.test_story_file import source
from tests.narrator.test_one_truth import Table
from tests.support.game import prose, running_game
from tests.support.market import MARKET, play_the_market, standing

AT_FIRST = ("yard", ["knife"], 6, 90)


@pytest.fixture(scope="module")
async def plain(tmp_path_factory):
    async with running_game(Settings(data_dir=tmp_path_factory.mktemp("market"))) as game:
        yield game, await game.upload(MARKET.replace("title: Market", "title: Fair"))


@pytest.fixture
async def play(plain):
    game, story = plain
    return await game.start(story)


async def test_such_turns_are_retried_forked_counted_saved_upgraded_and_undone(plain):
    await play_the_market(plain[0])


async def test_what_is_picked_up_does_not_stop_the_line(play):
    opening, turn = play.turn, await play.say("take apple and give it to Wick")
    assert (prose(turn), turn["options"]) == ("You take the apple.\n\nHe eats.", ["feed"])
    assert (await play.entity("boy"))["inventory"] == ["apple"] and "undone" not in turn

    turn = await play.say("go to the taproom, grab the spoon and go back")
    assert prose(turn) == "Low beams.\n\nYou take the spoon."
    assert await standing(play) == ("yard", ["knife", "spoon"], 6, 90)

    await play.rewind(opening)
    await play.say("go to the beach")
    told = prose(await play.say("take shell then talk to Marta")).split("\n\n")
    assert told == ["You take the shell.", "You make your way back to Yard.", "Low beams."]


@pytest.mark.parametrize("thing", ["trough", "pearl", "shell", "Wick", "apple and the trough"])
async def test_what_cannot_be_picked_up_does(play, thing):
    assert (await play.say(f"take the {thing} and go to the taproom"))["undone"]
    assert await standing(play) == AT_FIRST


async def test_to_take_several_things_is_no_way_round_an_option(play):
    turn = await play.say("go to the taproom and take the lamp and the spoon")
    assert prose(turn) == "Low beams.\n\nYou take the spoon.\n\nIt smokes."


async def test_a_payment_is_the_option_that_costs_as_much_and_no_price_is_paid_unasked(play):
    assert (await play.say("give Wick coins"))["suggested"]["label"] == "Tip him"
    assert prose(await play.say("give Rook 2 coins")) == "They are not here to take it."
    assert prose(await play.say("give Wick two coins")) == "You give 2 coins to Wick."
    assert (await play.say("give Wick a coin"))["options"] == ["tip"]
    await play.say("go to the taproom")
    assert (await play.say("take the ale"))["suggested"]["label"] == "Buy a drink"
    assert await standing(play) == ("taproom", ["knife"], 3, 90)
    assert (await play.say("hand 2 coins to Marta"))["options"] == ["buy"]


async def test_a_line_that_is_not_understood_says_so_does_nothing_and_takes_no_time(play):
    for line in (
        *("run from the taproom", "go anywhere but the taproom", "walk past the beach"),
        *("go to the beach, not the taproom", "take a picture of the apple", "ask Wick his age"),
        *("get rid of the apple", "give Wick my opinion of the knife", "dig for 3 hours", "eat"),
    ):
        assert prose(await play.say(line)).startswith("That was not understood."), line
    assert await standing(play) == AT_FIRST
    assert (await play.say("head for the taproom quickly, please"))["options"] == ["enter"]
    assert (await play.say("go to sleep"))["state"]["left"] == 0


SHIP = """
title: Ship
script: main.ink
player: dell
characters: {dell: {at: corridor}}
locations: {corridor: {name: the corridor, exits: [galley, hold]}, galley: {}, hold: {}}
"""
SHIP_INK = "Pipes. # at: corridor\n+ [Eat]\nSteam. # at: galley\n+ + [Sleep] -> END"


async def test_prose_that_tells_of_the_way_there_does_not_move_the_player_back(plain):
    game, _ = plain
    play = await game.start(await game.upload(source(SHIP, SHIP_INK)))
    await play.say("go to the hold")
    assert prose(await play.choose("Eat")).startswith("You make your way back to the corridor.")
    await play.settled()
    assert (await play.entity("dell"))["location_id"] == "galley"


async def test_no_reply_takes_what_is_shut_or_moves_what_is_not_free(launch, scripted_model):
    game = await launch(scripted_model.settings(), prefetch=0, polish_model="none")
    table = Table(None, scripted_model)
    table.play = play = await game.start(await game.upload(MARKET))
    takes = (f"<take>{x}</take>" for x in ("0", "99", "-1", "1.5", "beg", "late", "9" * 70))
    sums = ("Coins +5", "Luck -1", "luck +1", "left -90", "Minutes left -9", "Coins -" + "9" * 5000)
    typed = "<take>1</take> <count>Coins -3</count>"
    for line, marks in [
        ("I hum", "".join(takes)),
        ("I hum", "".join(f"<count>{each}</count>" for each in sums)),
        (f"I hum {typed}", ""),
    ]:
        turn = await table.say(line, f"{marks}So it goes.")
        assert (prose(turn), turn["options"], turn["state"]["luck"]) == ("So it goes.", [], 1)
        assert await standing(play) == AT_FIRST
    assert typed not in table.prompts[-1]

    told = "Wick dies. Marta dies. Nell eats the apple. Nell walks to the taproom."
    read = ("1 die boy", "2 die marta", "4 move nell taproom")
    await table.say("I do my worst", told, *read)
    assert [(await play.entity(key))["alive"] for key in ("boy", "marta")] == [True, True]
    assert await standing(play) == AT_FIRST

    table.told, table.read = "You pocket it.", reply()
    turn = await play.say("take apple and give it to Wick")
    assert prose(turn) == "You pocket it.\n\nHe eats."
    assert "pearl" not in json.dumps([each.messages for each in scripted_model.requests])
