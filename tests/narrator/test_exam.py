"""A model judges typed lines only once it has passed a test."""

import pytest

from fablewire.narrator.exam import JUDGE, LINES
from fablewire.shared.model import Bill
from fablewire.shared.model.client import open_model
from tests.recall.tale import MODEL
from tests.recall.test_suggesting import gate
from tests.support.game import prose
from tests.support.model import Hold, Reply, as_a_judge

RIGHT = [f"<take>{number}</take>" if number else "Rain falls." for number in LINES.values()]


def is_a_question(request):
    return any(line in request.text for line in LINES)


def capable(request):
    return as_a_judge(request) or (
        "<take>1</take>" if "<take>" in request.text and "money" in request.text else "So it goes."
    )


@pytest.fixture
def start(launch, scripted_model):
    async def started(script, story=None, **settings):
        scripted_model.script = script
        off = {"prefetch": 0, "polish_model": "none", "enable_fact_extraction": False}
        game = await launch(scripted_model.settings(), **off | {"judge": "auto"} | settings)
        return await game.start(await game.upload(story or gate()))

    return started


@pytest.mark.parametrize(
    ("replies", "fault"),
    [
        (RIGHT, ""),
        (["You hesitate.", *RIGHT[1:]], ""),
        (["Rain falls."] * 3, "missed two"),
        (["<take>N</take>"] * 3, "missed two"),
        (["<take>1</take>"], 'for "Bribe the sentry"'),
        ([*RIGHT[:-1], "<take>2</take>"], 'It took "How deep is the moat?" for "Swim the moat"'),
        ([Reply(refusal="No.")], "declined"),
    ],
)
async def test_one_miss_is_forgiven_and_no_wrong_take(scripted_model, replies, fault):
    scripted_model.say(*replies)
    model = open_model(settings := scripted_model.settings(), "narrator")
    found = await JUDGE.fault(model, settings, Bill())
    await model.close()
    assert fault in found and bool(found) == bool(fault)
    assert len(scripted_model.requests) == len(replies)


async def test_a_model_that_passes_is_tested_once_while_the_player_reads(start, scripted_model):
    play = await start(capable)
    await scripted_model.wait_for_requests(len(LINES))
    await play.say("I hum")
    turn = await play.say("offer the sentry money")
    assert turn["action"]["choice_id"] == "bribe"
    assert sum(map(is_a_question, scripted_model.requests)) == len(LINES)


async def test_one_that_fails_gets_no_list_and_the_suggestions_stand_in(start, scripted_model):
    play = await start(lambda request: "<take>2</take>Rain falls.", embedding_model=MODEL)
    turn = await play.say("offer the sentry money")
    assert (turn["suggested"]["id"], turn["options"], prose(turn)) == ("bribe", [], "Rain falls.")
    # A guess may be wrong, so the model tells what was typed.
    assert "about to do" not in scripted_model.requests[-1].text
    turn = await play.say("I hum")
    assert (turn["suggested"], turn["options"], turn["usage"]["calls"]) == (None, [], 1)
    told = [each.text for each in scripted_model.requests if not is_a_question(each)]
    assert len(told) == 2 and not any("<take>" in text or "sings" in text for text in told)


async def test_a_slow_test_holds_no_turn_up_for_long(start, scripted_model):
    hold = Hold()
    play = await start(
        lambda request: Reply(capable(request), hold=hold if is_a_question(request) else None),
        lease_seconds=2,
    )
    turn = await play.say("I hum")
    assert prose(turn) == "So it goes." and "<take>" not in scripted_model.requests[-1].text
    hold.release()
    await scripted_model.wait_for_requests(len(LINES) + 1)
    assert (await play.say("offer the sentry money"))["action"]["choice_id"] == "bribe"


async def test_an_outage_is_no_verdict(start, scripted_model):
    scripted_model.say(Reply(status=401))
    play = await start(capable)
    await scripted_model.wait_for_requests(1)
    await play.say("I hum")
    assert (await play.say("offer the sentry money"))["action"]["choice_id"] == "bribe"


async def test_a_model_that_is_never_to_judge_is_not_tested(start, scripted_model):
    play = await start(capable, judge="never")
    assert (await play.say("offer the sentry money"))["options"] == []
    assert len(scripted_model.requests) == 1
