"""Each recording in this folder still asks for the same replies, and comes to the same."""

from pathlib import Path

import pytest

from tests.recorded.recording import asked_for, load, table
from tests.recorded.writer import Recorder
from tests.support.game import FERRY

pytestmark = pytest.mark.integration


async def replay(path):
    recording, replies, asked = load(path), [], []

    def answer(request):
        asked.append(kind := asked_for(request))
        return replies.pop(0).get(kind, "") if replies else ""

    async with table(recording["story"], answer) as playing:
        for number, step in enumerate(recording["turns"]):
            replies[:], asked[:] = step["replies"], []
            turn = await playing.take(step)
            assert asked == [kind for each in step["replies"] for kind in each], f"turn {number}"
            assert await playing.outcome(turn) == step["outcome"], f"turn {number}"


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
    for path in (made, *sorted(Path(__file__).parent.glob("*.yaml"))):
        await replay(path)
