"""No part of a turn is worse than linear in a crowd. Calls are counted, in every thread."""

import sys
import threading
import tracemalloc
from collections import Counter

import pytest

from fablewire.narrator.reply.parser import ScriptParser
from fablewire.shared.world.entities import Character, World
from tests.support import stress
from tests.support.model import KEY, NAME

FEW, MANY = 30, 120


def packed_room(count):
    """So many people in one place, as many things lying there, carried by each, and by one."""
    names = stress.words(count)
    places = {"lying": "hall", "own": "wren"}
    return stress.story(
        player="wren",
        locations={"hall": {}},
        characters={name: {"at": "hall", "secrets": f"{name} lies"} for name in ("wren", *names)},
        objects={
            f"{name}_{kind}": {"at": places.get(kind, name)}
            for name in names
            for kind in ("lying", "own", "theirs")
        },
    )


@pytest.fixture
def calls():
    counted = Counter()

    def count(frame, event, _):
        if event == "call" and "fablewire" in frame.f_globals.get("__name__", ""):
            counted[frame.f_code] += 1

    threading.setprofile(count)
    sys.setprofile(count)
    yield counted
    sys.setprofile(None)
    threading.setprofile(None)


@pytest.mark.parametrize("has_model", [False, True])
async def test_no_function_is_called_for_every_pair(calls, launch, scripted_model, has_model):
    model = {"narrator_model": NAME, "model_url": scripted_model.url, "model_key": KEY}
    game, counts = await launch(prefetch=0, **model if has_model else {}), []
    for size in (FEW, MANY):
        calls.clear()
        play = await game.start(await game.upload(packed_room(size)))
        for words in ("look around", "look at Zqaabo", "drop the zqaabo own"):
            await play.say(words)
        await play.settled()
        await play.as_player().world()
        await play.get("/export")
        counts.append(calls.copy())
    few, many = counts
    allowed = 2 * MANY // FEW
    grown = {code.co_qualname: n for code, n in many.items() if n > 5000 + allowed * few[code]}
    assert many.total() > few.total()
    assert not grown


def test_a_long_name_takes_little_memory():
    wren = Character(id="wren", name="W" + "e" * 20_000)
    tracemalloc.start()
    ScriptParser(World(player_id="wren", entities={"wren": wren}), ())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 << 20
