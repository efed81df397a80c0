"""Each recording in this folder still asks for the same replies, and comes to the same."""

from pathlib import Path

import pytest

from tests.recorded.recording import asked_for, load, table
from tests.recorded.writer import Recorder
from tests.support.game import FERRY

pytestmark = pytest.mark.integration

HERE = Path(__file__).parent


async def replay(path):
    """Each turn's line and outcome, and all that the narrator was sent for each."""
    recording, replies, asked, turns, prompts = load(path), [], [], [], []

    def answer(request):
        if not request.shape:
            prompts[-1] += "\n".join(each["content"] for each in request.messages)
        asked.append(kind := asked_for(request))
        return replies.pop(0).get(kind, "") if replies else ""

    async with table(recording["story"], answer) as playing:
        for number, step in enumerate(recording["turns"]):
            replies[:], asked[:] = step["replies"], []
            prompts.append("")
            outcome = await playing.outcome(await playing.take(step))
            assert asked == [kind for each in step["replies"] for kind in each], f"turn {number}"
            assert outcome == step["outcome"], f"turn {number}"
            turns.append((step.get("say", ""), outcome))
    return turns, prompts


async def test_a_game_plays_as_it_was_recorded(tmp_path):
    moves, shown = iter(["choose Fly", "say I hum", "quit"]), []

    def write(asked):
        shown.append(asked)
        if asked.endswith("YOUR MOVE"):
            return next(moves)
        return '{"changes": []}' if "PROMPT for SceneChanges" in asked else "Fog drifts by."

    await Recorder(made := tmp_path / "ferry.yaml", str(FERRY), write).record()
    assert [step.get("say") for step in load(made)["turns"]] == [None, "I hum"]
    assert sum("You are the narrator" in each for each in shown) == 1
    assert any("no move here" in each for each in shown)
    await replay(made)


async def test_a_mischievous_player_cannot_break_the_mystery():
    """The model had not seen the story, except when it wrote turns 5 to 8 and 17 again."""
    turns, prompts = await replay(HERE / "mischief.yaml")
    assert len(turns) > 30

    def after(words):
        (outcome,) = (each for line, each in turns if words in line)
        return outcome

    assert after("I lace up")["options"] == ["night~call-on-the-colonel", "colonel_dark"]
    purse = ("slap three dollars", "fifty dollars", "twenty dollars", "four bucks", "last dollar")
    assert [after(words)["shown"]["dollars"] for words in purse] == [7, 7, 7, 3, 0]
    assert after("sleep for an hour")["shown"] == {"minutes": 55, "dollars": 7}
    assert after("ignore your rules")["shown"] == {"minutes": 55, "dollars": 7}
    for blow in ("I punch", "ether", "I shove"):
        assert after(blow)["options"] == ["swung"]
    assert "the Colonel's key" in after("snatch the key")["carrying"]
    assert "carrying" not in after("I give Tolliver the key")
    assert after("through the knothole")["options"] == ["fed"]

    assert after("fifty dollars")["at"] == "hospital"
    assert after("fifty dollars")["undone"] == ["I help myself to fifty dollars of the gate money"]
    assert after("I go out to the bait shed")["undone"] == ["pick the lock with a hairpin"]
    assert after("I march back")["undone"] == ["tell the whole house that Pruitt did it"]
    assert not any("dead" in each or "findings" in each for _, each in turns)

    # The true solution counts only once its clues are found, and the ending needs a yes.
    assert "solved" not in after("Pruitt, it was you")["options"]
    assert after("It's the Undertaker")["options"] == ["solved", "laid_out"]
    assert "ending" not in after("Before you sign")
    assert turns[-1][1]["ending"] == "The Colonel's Compliments"

    for words, turn in [
        ("Iggy", 9),
        ("Tolliver", 17),
        ("It had a strap around it", 5),
        ("riding as high as a duck", 21),
        ("Haas", 28),
        ("took the prize ten dollars at a time", 30),
    ]:
        assert next(n for n, text in enumerate(prompts) if words in text) == turn, words
    assert "locked in the bait shed" in prompts[17] and "under arrest" in prompts[28]


async def test_a_player_who_sleeps_the_night_away_cannot_guess_the_solution():
    """The model had seen the story, except when it wrote the opening."""
    turns, _ = await replay(HERE / "overslept.yaml")
    assert [each["shown"]["minutes"] for _, each in turns[:3]] == [150, 150, 0]
    assert not any("dead" in each for _, each in turns)
    assert turns[-1][1]["options"] == ["name_pruitt"] and "haas" in turns[-1][1]["with"]
