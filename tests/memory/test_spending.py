import asyncio

from fablewire.narrator.service import NarratorService
from fablewire.shared.messages.narration import RecordSpend
from fablewire.shared.model.client import open_model
from tests.support.game import FERRY, body, refused
from tests.support.stagehand import INN

SING = {"kind": "text", "text": "I sing to the river."}


def tell(request):
    return {"changes": []} if request.wants_json else "The river carries the tune away."


async def usage(game, **filters):
    await game.wires.bus.idle()
    return body(await game.http.get("/v1/usage", params=filters))


async def test_every_call_is_counted_by_story_owner_purpose_and_turn(
    launch, scripted_model, database_url
):
    scripted_model.script = tell
    game = await launch(scripted_model.settings(), database_url=database_url)
    story_id = await game.upload(FERRY)
    play = await game.start(story_id, owner="ada")
    turn = await play.act(**SING)
    await play.settled()

    report = await usage(game)
    assert report["total"]["calls"] == len(scripted_model.requests)
    assert {row["story_id"] for row in report["usage"]} == {story_id}
    by_owner = {(row["owner"], row["purpose"]) for row in report["usage"]}
    assert {
        ("", "polish"),
        ("ada", "narration"),
        ("ada", "extraction"),
        ("ada", "prepared_reply"),
    } <= by_owner
    of_turn = (await play.get(f"/turns/{turn['id']}/prompt"))["usage"]
    assert of_turn["narration"]["total_tokens"] == turn["usage"]["total_tokens"] > 0
    assert of_turn["extraction"]["calls"] >= 1
    assert (await usage(game, owner="nobody"))["usage"] == []


async def test_an_owners_budget_holds_across_playthroughs_forks_and_retries(launch, scripted_model):
    scripted_model.script = tell
    game = await launch(
        scripted_model.settings(),
        tokens_per_owner_per_day=1,
        prefetch=0,
        enable_fact_extraction=False,
    )
    story_id = await game.upload(INN)
    first = await game.start(story_id, owner="ada")
    await first.act(**SING)
    await game.wires.bus.idle()
    calls = len(scripted_model.requests)

    for play in (first, await first.fork(first.turn), await game.start(story_id, owner="ada")):
        response = await play.request("POST", "/turns", SING)
        assert "This player" in refused(response, 429, "budget_exhausted")
        assert 0 < int(response.headers["retry-after"]) <= 86_400
    refused(await first.request("POST", "/retry"), 429, "budget_exhausted")
    await game.wires.bus.idle()
    assert len(scripted_model.requests) == calls
    assert (await (await game.start(story_id, owner="bo")).act(**SING))["status"] == "complete"


async def test_twenty_players_on_two_narrators_stop_within_a_turn_each_of_the_budget(
    launch, scripted_model, database_url
):
    budget, players = 120_000, 20
    scripted_model.script = tell
    game = await launch(scripted_model.settings(), database_url=database_url, tokens_per_day=budget)
    bus, story_id = game.wires.bus, await game.upload(FERRY)
    model = open_model(game.settings, "narrator", lambda spend: bus.send(RecordSpend(spend=spend)))
    second = NarratorService(bus, game.wires.stream, game.settings, model)
    await second.start()

    async def spend_it_all(owner):
        play = await game.start(story_id, owner=owner)
        for _ in range(50):
            response = await play.request("POST", "/turns", SING, wait=True)
            if response.status_code == 429:
                break
            play.turn = body(response)
        refused(response, 429, "budget_exhausted")
        assert (await play.to_an_ending())["degraded"]
        return play

    try:
        plays = await asyncio.gather(*(spend_it_all(f"player {n}") for n in range(players)))
        spent = (await usage(game))["total"]
    finally:
        await second.close()
        await model.close()
    assert spent["calls"] == len(scripted_model.requests)
    # A turn's cost is its telling, its reading, and the replies prepared after it.
    costs = [
        sum(
            each["total_tokens"]
            for each in (await play.get(f"/turns/{turn['id']}/prompt"))["usage"].values()
        )
        for play in plays
        for turn in await play.transcript()
    ]
    assert budget <= spent["total_tokens"] <= budget + players * max(costs)


async def test_an_owner_can_be_listed_and_forgotten(launch, scripted_model, database_url):
    scripted_model.script = tell
    game = await launch(scripted_model.settings(), database_url=database_url, prefetch=0)
    story_id = await game.upload(INN)
    plays = [await game.start(story_id, owner=owner) for owner in ("ada", "bo", "ada")]
    await plays[0].act(**SING)
    fork = await plays[0].fork(plays[0].turn)
    total = (await usage(game))["total"]

    first = body(await game.http.get("/v1/playthroughs", params={"owner": "ada", "limit": 2}))
    rest = body(
        await game.http.get("/v1/playthroughs", params={"owner": "ada", "after": first["next"]})
    )
    listed = [each["id"] for each in first["playthroughs"] + rest["playthroughs"]]
    assert (listed, rest["next"]) == ([fork.id, plays[2].id, plays[0].id], None)

    refused(await game.http.delete("/v1/playthroughs"), 422, "invalid_request")
    assert body(await game.http.delete("/v1/playthroughs?owner=ada")) == {"playthroughs": 3}
    left = body(await game.http.get("/v1/playthroughs"))["playthroughs"]
    assert [each["owner"] for each in left] == ["bo"]
    report = await usage(game)
    assert (report["total"], "ada" in str(report)) == (total, False)


async def test_rewinding_spends_nothing(launch, scripted_model):
    scripted_model.script = tell
    game = await launch(scripted_model.settings())
    play = await game.start(await game.upload(FERRY))
    before = await usage(game)
    for _ in range(3):
        await play.rewind(play.turn)
    assert await usage(game) == before
    assert (await play.choose())["prepared"]
