"""The mystery, through the gateway, with no model."""

import random
import re

import pytest

from fablewire.cli.hosting.wiring import in_background
from fablewire.client import Client
from fablewire.examples import bundled_stories
from fablewire.polish.compiler import compile_story
from fablewire.polish.proving.model.sets import states
from fablewire.shared.settings import Settings
from tests.conformance.rule import played
from tests.support.rounds import rounds

MYSTERY = "last-couple-standing"

# Each step is a part of one label.
WEIGHT = "Pruitt at the rail, how the box got, Leave him"
BOX = "fishing deck, Hire, Go back in"
SUITCASE = "boiler room, Buy, Climb back, Colonel, hand truck, Go back"
PROOF = "Quit asking, Name Pruitt, sixty pounds"
ROUTES = {
    "Counted Out": f"{WEIGHT}, {BOX}, {PROOF}, Let the deputy",
    "Silver Shower": f"{BOX}, {WEIGHT}, {PROOF}, microphone",
    "The Colonel's Compliments": f"{SUITCASE}, {WEIGHT}, {BOX}, {PROOF}, suitcase",
    "The Wrong Crook": "Quit asking, Name the Colonel",
    "No Good Deed": "Quit asking, Name Nurse",
    "Sitting One Out": f"{WEIGHT}, Quit asking, Name Pruitt, ever lifts, Admit",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("mystery"), embedding_model="none")
    with in_background(settings) as url, Client(url) as client:
        yield client


@pytest.fixture(scope="module")
def story_id(client):
    return client.upload(bundled_stories()[MYSTERY]).id


def follow(playing, steps):
    for step in steps.split(", "):
        [choice] = [each for each in playing.current().turn.choices if step in each.label]
        turn = playing.choose(choice).settled()
    return turn


@pytest.fixture
def playing(client, story_id):
    playing = client.start(story_id)
    follow(playing, "shoes on")
    return playing


def labels(turn):
    return " ".join(choice.label for choice in turn.choices)


def test_it_is_proved_cheaply_and_with_no_warning(monkeypatch):
    # Every first start polishes it. This is an eighth of what a story is allowed.
    monkeypatch.setattr(states, "MOST_WORK", 2_000_000)
    playbook = compile_story(bundled_stories()[MYSTERY].read_bytes())
    assert (playbook.warnings, playbook.unproved) == ((), False)
    assert playbook.title.lower().replace(" ", "-") == MYSTERY


@pytest.mark.parametrize("ending", ROUTES)
def test_a_route_to_each_ending(playing, ending):
    assert follow(playing, ROUTES[ending]).ending.title == ending


def test_a_lucky_throw_buys_the_key(client, story_id):
    steps = ["Put your shoes on", "Go down to the boiler room", "Roll the dice"]
    steps += ["Climb back up to the dance floor", "Go out on the fishing deck"]
    steps += ["Pay Tolliver to drop his key ($13)"]
    moves = [{"choose": step, "dice": [4, 6] if "dice" in step else []} for step in steps]
    seen = played(client.playbook(story_id), [{"dice": []}, *moves])
    assert (seen[-1]["ending"], seen[-1]["values"]["dollars"]) == ("The Milk Train", 0)


def test_the_clock_runs_out_wherever_she_is(playing):
    follow(playing, "Pruitt at the rail, in the dark, how the box got, in the shoes, Leave him")
    follow(playing, "Colonel, ever was, in the dark, Go back, Nurse, in the dark, Thank, Go back")
    turn = follow(playing, "fishing deck, remembers, ladder")
    assert turn.state["minutes"] == 0
    assert re.search("It was the prize box.*six o'clock.*Deputy Haas", turn.prose, re.DOTALL)
    assert "sixty pounds" in labels(follow(playing, "Name Pruitt"))


@pytest.mark.parametrize(
    ("lines", "found", "then", "opened"),
    [
        ("find out what happened to the lights, lick the smear", "erasers", "", "chalk"),
        (
            "go to hospital, take sandwich, go back, go to deck, give sandwich to Augie",
            "Excuse me",
            "Go back in, ",
            "Who else",
        ),
    ],
)
def test_evidence_that_is_found_only_by_trying(playing, lines, found, then, opened):
    for line in lines.split(", "):
        turn = playing.say(line).settled()
    assert found in turn.prose
    assert opened in labels(follow(playing, f"{then}Quit asking, Name Pruitt"))


def test_looking_under_the_desk_saves_four_dollars(playing):
    assert "suitcase" not in labels(playing.say("go to the office").settled())
    assert "with a suitcase" in labels(playing.say("look under desk").settled())


def test_a_place_is_introduced_once(playing):
    assert "Undertaker" in follow(playing, "Pruitt at the rail").prose
    assert "Undertaker" not in follow(playing, "Leave him, Pruitt at the rail").prose


@pytest.mark.parametrize(
    "line", ["I think Pruitt took the money and put it in the shoes", 'say "It was Pruitt"']
)
def test_it_is_solved_by_saying_so_once_the_clues_are_found(playing, line):
    assert playing.say(line).settled().options == ()
    follow(playing, f"{WEIGHT}, {BOX}")
    turn = playing.say(line).settled()
    assert "Pruitt took off his whistle" in turn.prose and not turn.undone


def test_the_solution_is_kept_until_the_confession(playing):
    follow(playing, f"{WEIGHT}, {BOX}, Quit asking, Name Pruitt")
    assert "ten dollars at a time" not in playing.world().model_dump_json()
    follow(playing, "sixty pounds")
    assert "ten dollars at a time" in playing.world().model_dump_json()


@pytest.mark.parametrize("seed", range(rounds(1, full=2)))
def test_any_order_of_questions_reads_cleanly(playing, seed):
    chance, turn = random.Random(seed), playing.current().turn
    for _ in range(30):
        if not (choices := [each for each in turn.choices if "Quit" not in each.label]):
            break
        turn = playing.choose(chance.choice(choices)).settled()
        assert turn.prose and "Continue" not in labels(turn)
        assert not re.search(r"[{}|]|  |[.”][A-Z]", turn.prose)
        assert turn.extraction.findings == ()
