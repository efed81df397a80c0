"""The examples, played by typing. The lines, and the model's replies, are model-written."""

import json
import re

import pytest

from fablewire.examples import bundled_stories
from fablewire.memory.recall.embedding.model_files import locate
from fablewire.shared.settings import Settings
from tests.recall.tale import MODEL
from tests.support.game import prose, running_game

MYSTERY, CLOCK, BORDER = "last-couple-standing", "eleven-minutes-slow", "nothing-to-declare"
FLOOR = "put on my shoes"
SQUARE = "go to the square"
MORNING = f"{SQUARE}; go to the inn; put my watch back eleven minutes; {SQUARE}"
NIGHT = f"{MORNING}; go to the tower; I ask after Amos; go to the mere; say you counted right; yes"

GAMES = {
    MYSTERY: f"{FLOOR}; go to the deck and climb down the ladder;"
    " ask Pruitt how the box got to the bandstand; leave him and quit asking; accuse Pruitt; yes;"
    " he says it weighed sixty pounds; yes; let deputy have him; yes",
    CLOCK: f"{NIGHT}; return to the inn; I find my hands something to do; go to the station;"
    " write by hand; yes; watch newspapers; wait for my train; yes",
    BORDER: "I say nothing; go to the hut and take the ledgers down;"
    " read first year, then read only the stones; talk to Mrs Zelenka; ask her about home;"
    " ask her whether it is cold in winter, then ask her to see her permit again;"
    " go back and leave her; make my guess; I guess a house; yes; take my stamp out; yes",
}
ENDINGS = {MYSTERY: "Counted Out", CLOCK: "The Right Time", BORDER: "Personal Effects"}


@pytest.fixture(scope="module")
async def typing(tmp_path_factory):
    locate(MODEL)
    settings = Settings(data_dir=tmp_path_factory.mktemp("typing"), embedding_model=MODEL)
    async with running_game(settings, examples=False) as game:
        ids = {}

        async def start(name, lines=""):
            ids[name] = ids.get(name) or await game.upload(bundled_stories()[name])
            play = (await game.start(ids[name])).as_player()
            for line in filter(None, lines.split("; ")):
                await play.say(line)
            return play

        yield start


def chosen(turn):
    return turn["action"].get("chose", [])


def suggested(turn):
    return (turn["suggested"] or {}).get("label", "")


async def whereabouts(play):
    world = await play.world()
    return {person["name"]: person["location_id"] for person in world["characters"]}


@pytest.mark.parametrize("name", GAMES)
async def test_it_is_finished_with_no_number_and_no_labels_own_words(typing, name):
    play, lines = await typing(name), GAMES[name].split("; ")
    for line in lines:
        labels = [re.findall(r"\w+", each["label"].lower()) for each in play.turn["choices"]]
        assert re.findall(r"\w+", line.lower()) not in labels
        turn = await play.say(line)
        assert turn["action"]["choice_id"] or turn["suggested"], (line, prose(turn))
    assert turn["ending"]["title"] == ENDINGS[name]
    assert lines.count("yes") < len(lines) / 3


async def test_walking_takes_the_authors_ways_and_the_notes_follow(typing):
    play = await typing(MYSTERY, FLOOR)
    assert chosen(await play.say("enter office")) == ["Call on the Colonel"]
    assert (await whereabouts(play))["Opal Dunphy"] == "office"
    assert chosen(await play.say("walk to floor")) == ["Go back to the dance floor"]
    assert (await whereabouts(play))["Opal Dunphy"] == "floor"


async def test_each_scene_on_the_way_is_told_and_a_gift_is_its_option(typing):
    play = await typing(MYSTERY, FLOOR)
    assert "camphor foot powder" in prose(await play.say("walk to hospital"))
    await play.say("take sandwich")
    told = prose(await play.say("walk to the deck"))
    assert told.index("went out to the music") < told.index("Old Tolliver")
    assert "Excuse me, Forty-One" in prose(await play.say("give sandwich to augie"))


@pytest.mark.parametrize(
    ("name", "before", "line", "taken"),
    [
        (MYSTERY, "talk to Pruitt", "ask Pruitt where he was in the dark", "Ask where he was"),
        (MYSTERY, "talk to Pruitt", "ask him where he was in the dark", "Ask where he was"),
        (MYSTERY, "talk to Pruitt", "leave him", "Leave him to his knees"),
        (MYSTERY, "talk to Pruitt", "go to the office", "Call on the Colonel"),
        (MYSTERY, "go to the deck", "climb down the ladder", "Climb down the ladder"),
        (MYSTERY, "go to the deck", "back", "Go back in"),
        (MYSTERY, "", "visit the nurse", "Look in on Nurse Ketchum"),
        (MYSTERY, "", "x money", "Take a good look at your money"),
        (CLOCK, MORNING, "ask tib about the jacket", "Ask about the jacket"),
    ],
)
async def test_a_line_is_taken(typing, name, before, line, taken):
    play = await typing(name, f"{FLOOR}; {before}" if name == MYSTERY else before)
    assert chosen(await play.say(line))[-1].startswith(taken)


async def test_a_line_is_suggested(typing):
    play = await typing(MYSTERY, f"{FLOOR}; go to the deck")
    assert suggested(await play.say("ask augie what happened")) == "Ask Augie what he remembers"
    await play.say("go to the boiler room")
    assert suggested(await play.say("pay iggy")) == "Buy what Iggy knows ($4)"
    turn = await play.say("fish out four dollars and buy what Iggy knows")
    assert suggested(turn) == "Buy what Iggy knows ($4)" and "undone" not in turn
    play = await typing(CLOCK, f"{NIGHT}; go to the inn; I find my hands something to do")
    assert suggested(await play.say("blow out candle")) == "Put out the candle"


async def test_answers_agree_with_the_values_and_name_the_way_out(typing):
    play = await typing(MYSTERY, f"{FLOOR}; talk to Pruitt")
    assert "Dollars: 10." in prose(await play.say("x money"))
    assert prose(await play.say("x dollars")) == "Dollars: 10."
    assert prose(await play.say("exits")) == "You could choose “Leave him to his knees”."
    assert (await play.say("go to the moon"))["state"]["minutes"] == 150
    turn = await play.say("wait 2 hours")
    assert (prose(turn), turn["state"]["minutes"]) == ("Time passes.", 30)


async def test_it_is_what_the_player_last_looked_at(typing):
    play = await typing(MYSTERY, f"{FLOOR}; go to the hospital and take the sandwich; back")
    await play.choose("Find out what happened to the lights")
    await play.say("x sandwich")
    assert not (await play.say("taste it"))["options"]
    await play.say("x switch")
    assert "clapping erasers" in prose(await play.say("taste it"))


async def test_the_player_knows_her_own_partner(typing):
    assert "pounds of Minnesota" in prose(await (await typing(MYSTERY)).click("Augie"))


async def test_the_notes_say_what_the_player_knows(typing):
    play = await typing(CLOCK, SQUARE)
    assert "The girl is here." in prose(await play.say("look"))
    assert "Rudge" not in json.dumps([await play.events(), await play.world()])
    assert (await whereabouts(play))["the girl"] == "square"
    assert suggested(await play.say("give complaint to girl")) == "Let the girl see the complaint"
    assert (await play.say("yes"))["options"] and (await whereabouts(play))["the girl"] is None
    for line in MORNING.split("; ")[1:]:
        await play.say(line)
    assert (await whereabouts(play))["Tib Rudge"] == "square"
    assert prose(await play.say("x amos rudge")).startswith("The pit's deputy")


async def test_with_a_model_no_part_of_a_line_is_lost(launch, scripted_model):
    wanted = []

    def reply(request):
        listed = re.findall(r"^(\d+)\. (.*)", request.messages[-1]["content"], re.MULTILINE)
        found = [n for n, words in listed if wanted and words.startswith(wanted[0])]
        return f"<take>{found[0]}</take>" if found and wanted.pop(0) else "So it went."

    scripted_model.script = reply
    off = {"prefetch": 0, "polish_model": "none", "enable_fact_extraction": False}
    game = await launch(scripted_model.settings(), **off)
    play = await game.start(await game.upload(bundled_stories()[MYSTERY]))
    await play.say(FLOOR)

    wanted.append("Ask how the box got")
    turn = await play.say("Pruitt, who carried the box up onto the bandstand at midnight?")
    assert chosen(turn) == ["Go over to Pruitt at the rail", "Ask how the box got to the bandstand"]
    assert "I carry it out from the office" in prose(turn) and "undone" not in turn

    question = "ask Nurse Ketchum whether she stole the prize"
    turn = await play.say(f"I walk away from Pruitt, go to the hospital and {question}")
    assert chosen(turn) == ["Leave him to his knees", "Look in on Nurse Ketchum"]
    assert turn["undone"] == [question]

    scripted_model.say("He kicked at [[something|Look under the Colonel's desk]].")
    await play.say("go to the office")
    wanted.append("The player looks under")
    assert (await play.click("something"))["options"] == ["peeked"]
