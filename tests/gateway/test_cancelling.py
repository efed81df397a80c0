"""Cancelling a turn, and sending again one that failed."""

import asyncio
from collections import Counter

import pytest

from fablewire.client import Client, Refusal
from fablewire.shared.errors import Unavailable
from fablewire.shared.messages.playing import CancelTurn
from tests.support.game import FERRY, body, eventually, prose, refused
from tests.support.model import Hold, Reply, until
from tests.support.stagehand import once, take

NARRATOR_ALONE = {"prefetch": 0, "polish_model": "none", "extractor_model": "none"}


@pytest.fixture
def begin(launch, scripted_model):
    async def start(**settings):
        game = await launch(scripted_model.settings(**NARRATOR_ALONE, **settings))
        return (await game.start(await game.upload(FERRY))).as_player()

    return start


async def half_told(play, model):
    hold = Hold()
    model.say(Reply(chunks=["You count out ", hold, "the coins."]))
    pay = {"kind": "choice", "choice_id": play.turn["choices"][0]["id"]}
    turn = await play.post("/turns", pay)
    await hold.wait_until_reached()
    return turn


async def test_cancelling_stops_the_call_and_commits_nothing(begin, scripted_model):
    # No lease is renewed in time, so only the news of the cancellation can stop the call.
    play = await begin(lease_seconds=600)
    head, world = await play.settled(), await play.world()
    turn = await half_told(play, scripted_model)

    ended = await play.post(f"/turns/{turn['id']}/cancel")
    assert (ended["status"], ended["error"]["code"], prose(ended)) == ("failed", "cancelled", "")
    await until(lambda: scripted_model.requests[-1].abandoned)
    info = await play.get()
    assert (info["head"], info["open_turn"], info["failed_turn"]) == (head, None, ended)
    assert await play.world() == world
    assert await play.post(f"/turns/{turn['id']}/cancel") == ended
    ends = [e for e in await play.events() if e["type"] == "turn.failed"]
    assert [event["data"] for event in ends] == [ended]

    async def both_calls_are_billed():
        return body(await play.game.http.get("/v1/usage"))["total"]["calls"] == 2

    await eventually(both_calls_are_billed)
    assert (await play.choose("Turn to the ford"))["status"] == "complete"
    assert (await play.get())["failed_turn"] is None


async def test_a_narrator_that_misses_the_news_stops_at_its_next_renewal(
    begin, scripted_model, monkeypatch
):
    async def down(*_):
        raise Unavailable("The event stream is down.")

    play = await begin(lease_seconds=3)
    turn = await half_told(play, scripted_model)
    monkeypatch.setattr(play.game.wires.stream, "publish", down)
    assert (await play.post(f"/turns/{turn['id']}/cancel"))["status"] == "failed"
    await until(lambda: scripted_model.requests[-1].abandoned)


async def test_a_late_or_foreign_cancellation_stops_nothing(begin, scripted_model):
    play = await begin()
    other = await play.game.start("the-ferry-toll")
    turn = await half_told(play, scripted_model)
    assert (await play.post(f"/turns/{play.turn['id']}/cancel"))["status"] == "complete"
    refused(await other.request("POST", f"/turns/{turn['id']}/cancel"), 404, "unknown_turn")
    assert (await play.get())["open_turn"]["id"] == turn["id"]


async def test_a_race_with_the_commit_has_one_outcome(hand):
    key = await hand.start(await hand.publish())
    outcomes = {}

    async def after(seconds, work):
        await asyncio.sleep(seconds)
        return await work

    for head_start in (-0.2, -0.004, -0.001, 0, 0, 0.001, 0.004, 0.2):
        turn = await hand.open(key)
        cancel = CancelTurn(playthrough_id=key, once=once(), turn_id=turn.id)
        answer, _ = await asyncio.gather(
            after(-head_start, hand.ask(cancel)),
            after(head_start, hand.commit(key, turn, take("Told.", needs_reading=False))),
        )
        stored, info = await hand.turn(key, turn), await hand.info(key)
        assert (answer.status, answer.prose) == (stored.status, stored.prose)
        assert (info.head_id == turn.id) == (stored.status == "complete") == bool(stored.prose)
        outcomes[turn.id] = "turn.completed" if stored.prose else "turn.failed"
    assert set(outcomes.values()) == {"turn.completed", "turn.failed"}
    ends = Counter(
        (event.turn_id, event.type)
        for event in await hand.events(key)
        if event.turn_id in outcomes and event.type in outcomes.values()
    )
    assert ends == Counter(outcomes.items())


async def test_a_failed_turn_is_reported_until_play_goes_on_and_can_be_sent_again(
    begin, scripted_model
):
    play = await begin()
    opening = play.turn
    scripted_model.say(Reply(status=401), Reply(status=401), 'Ilse: "Nobody."')
    failed = await play.say("Who else has crossed?", to="ilse", private=True)
    assert (await play.get())["failed_turn"] == failed
    assert "FABLEWIRE" not in failed["error"]["detail"]
    assert (await (await play.fork(opening)).get())["failed_turn"] is None

    again = await play.post(f"/turns/{failed['id']}/resend", wait=True)
    assert (again["action"], again["parent_id"]) == (failed["action"], opening["id"])
    assert (prose(again), (await play.get())["failed_turn"]) == ('"Nobody."', None)
    for turn in (failed, again):
        refused(await play.request("POST", f"/turns/{turn['id']}/resend"), 409, "not_retryable")

    scripted_model.say(Reply(status=401), Reply(status=401))
    failed = await play.retry()
    retold = await play.post(f"/turns/{failed['id']}/resend", wait=True)
    assert (retold["status"], retold["parent_id"]) == ("complete", opening["id"])

    scripted_model.say(Reply(status=401), Reply(status=401))
    await play.say("I dance.")
    await play.rewind(opening)
    assert (await play.get())["failed_turn"] is None


def test_the_python_client_cancels_and_sends_again(serve, scripted_model):
    with Client(serve(scripted_model.settings(**NARRATOR_ALONE))) as client:
        game = client.start(client.upload(FERRY).id)
        game.current().settled()
        assert game.cancel() is None
        with pytest.raises(Refusal, match="No turn has just failed"):
            game.resend()

        scripted_model.say(Reply(chunks=["You spin ", Hold()]), "You spin round.")
        pieces = iter(game.say("I dance."))
        next(pieces)
        assert game.cancel().error.code == "cancelled"
        with pytest.raises(Refusal, match="cancelled"):
            list(pieces)
        turn = game.resend().turn
        assert (turn.action.text, turn.prose) == ("I dance.", "You spin round.")
