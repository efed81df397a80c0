"""Five services on RabbitMQ, Redis and PostgreSQL, as docker-compose.yml deploys them."""

import asyncio
import json
import random
import re
import secrets
import time
from collections import Counter

import aio_pika
import pytest

from fablewire.memory.store.database import Database
from tests.stack.omens import check_canon, check_state, long_river, omen_script
from tests.stack.ordeals import ORDEAL, frozen
from tests.stack.players import Player
from tests.support.game import FERRY, Game, Play, body, cross_the_river, eventually, prose
from tests.support.market import play_the_market
from tests.support.model import Hold, Reply, ScriptedModel, until
from tests.support.stack import SERVICES, fetch, open_stack
from tests.support.stagehand import INN
from tests.support.traces import in_database, in_redis

BUDGET = 10**7


@pytest.fixture(scope="module")
def stack():
    with open_stack() as stack:
        yield stack


@pytest.fixture(scope="module")
def model(stack):
    with ScriptedModel(omen_script(delay=0.3, interval=0.05), host=stack.model_host) as model:
        yield model


@pytest.fixture
async def alone(stack):
    """One replica of each service, with no model."""
    stack.deploy()
    async with Game(stack.gateways[0], stack.api_key) as game:
        yield game


@pytest.fixture
async def paired(stack, model):
    """Two replicas of each service."""
    told_by = {"model": "scripted", "model_url": model.url}
    limits = {"tokens_per_owner_per_day": BUDGET, "turns_per_minute": 1000}
    stack.deploy(
        dict.fromkeys(SERVICES, 2), lease_seconds=ORDEAL.lease_seconds, **told_by, **limits
    )
    async with Game(stack.gateways[0], stack.api_key) as game:
        yield game


def dead_letters(stack):
    listed = stack.run("dead-letters", "list", "--json")
    assert listed.returncode == 0, listed.stderr
    return [json.loads(line) for line in listed.stdout.splitlines()]


async def test_a_story_is_played_from_file_to_ending(alone):
    await cross_the_river(alone)


async def test_a_story_with_state_is_played_undone_and_set_by_its_game(alone):
    play = await alone.start(await alone.upload(FERRY.parent / "state" / "quest.yaml"))
    shop = await play.choose("Visit the shop")
    swept = prose(await play.choose("Sweep the floor"))
    await play.rewind(shop)
    assert prose(await play.choose("Sweep the floor")) == swept
    await play.rewind(shop)
    for label in ("Buy wine (6)", "Leave", "Ask about the lair", "Ask what it fears", "Set out"):
        await play.choose(label)
    assert play.turn["choices"] == []
    ending = await play.act(kind="set", values={"ogre_dead": True})
    assert "You come home with 54 gold." in prose(ending)


async def test_a_line_takes_several_options_or_moves_a_free_number(alone):
    await play_the_market(alone)


async def test_a_village_is_entered_by_its_game(alone):
    play = await alone.start(await alone.upload(FERRY.parent / "games" / "village.yaml"))
    await play.act(kind="set", values={"gold": 40})
    await play.act(kind="enter", entry="brann")
    assert (await play.act(kind="enter", entry="pip_bark"))["entry"] == "brann"
    assert (await play.choose("Buy a dagger (30 gold)"))["state"]["gold"] == 10


async def test_one_trace_id_runs_through_the_logs_of_all_five(stack, alone):
    trace = secrets.token_hex(16)
    alone.http.headers["traceparent"] = f"00-{trace}-00f067aa0ba902b7-01"
    story_id = await alone.upload(FERRY.read_text().replace("Ferry Toll", "Traced Toll"))
    await until(lambda: any(line.get("trace_id") == trace for line in stack.log("polish")))
    play = await alone.start(story_id)
    await play.scene("Wren gives the sealed letter to Ilse.")

    def traced(trace_id):
        return {s for s in SERVICES if any(x.get("trace_id") == trace_id for x in stack.log(s))}

    await play.choose()
    await until(lambda: traced(trace) == set(SERVICES))

    # A request that brings no trace is given its own.
    del alone.http.headers["traceparent"]
    play = await alone.start(story_id)
    action = {"kind": "choice", "choice_id": play.turn["choices"][0]["id"]}
    own = (await play.request("POST", "/turns", action)).headers["X-Trace-Id"]
    await until(lambda: traced(own) == set(SERVICES) - {"polish"})


async def test_no_secret_is_logged(stack, alone):
    play = (await alone.start(await alone.upload(FERRY))).as_player()
    await play.choose()
    await play.events(token=play.token)
    written = "".join(part.output() for service in SERVICES for part in stack.parts[service])
    assert play.id in written
    assert not [secret for secret in (play.token, *stack.secrets.values()) if secret in written]


async def test_each_service_passes_its_health_check_and_serves_metrics(stack, alone):
    await (await alone.start(await alone.upload(FERRY))).settled()
    for service in SERVICES:
        [replica] = stack.parts[service]
        assert stack.passes_health_check(replica)
        wanted = "process_" if service == "gateway" else f'handled",service="{service}"'
        await until(lambda url=replica.url, wanted=wanted: wanted in fetch(f"{url}/metrics"))


@pytest.mark.parametrize(
    ("server", "check"), [("rabbitmq", "bus"), ("redis", "stream"), ("postgres", "database")]
)
async def test_no_service_is_ready_while_a_server_is_frozen(stack, alone, server, check):
    probes = [f"{stack.parts[service][0].url}/readyz" for service in SERVICES]
    with frozen(stack.parts[server]):
        # For a second, the last write stands as proof of the database.
        await asyncio.sleep(3)
        replies = await asyncio.gather(*(alone.http.get(url, timeout=30) for url in probes))
        body(await alone.http.get("/healthz"))
    *others, memory = (body(reply, 503)["checks"] for reply in replies)
    assert memory[check] is False and not any(checks["memory"] for checks in others)
    await asyncio.to_thread(stack.wait_until_ready)


async def test_the_doctor_finds_every_server_and_replica(stack, alone):
    examined = stack.run("doctor")
    assert examined.returncode == 0, examined.stdout
    assert "memory 1, narrator 1, extractor 1, polish 1" in examined.stdout
    assert "up to date" in examined.stdout and "It takes events" in examined.stdout


async def test_a_poison_message_is_dead_lettered_and_play_goes_on(stack, alone):
    play = await alone.start(await alone.upload(FERRY))
    async with await aio_pika.connect(stack.amqp_url) as connection:
        exchange = (await connection.channel()).default_exchange
        await exchange.publish(aio_pika.Message(b"\xff\x00"), "fablewire.narrator.live")
    await play.to_an_ending()

    [letter] = dead_letters(stack)
    assert letter["queue"] == "fablewire.narrator.live" and "no envelope" in letter["reason"]
    replayed = stack.run("dead-letters", "replay", letter["id"], "msg_nonesuch")
    assert (replayed.returncode, replayed.stdout) == (1, "Replayed 1.\n")
    assert "no dead letter msg_nonesuch" in replayed.stderr
    assert stack.run("dead-letters", "discard", "--all").stdout == "Discarded 1.\n"


async def held_in_mid_sentence(game, model, what="tide", **fields):
    """A playthrough, its turn in the telling, and the hold on the model's reply to that turn."""
    play = await game.start(await game.upload(FERRY), **fields)
    await play.settled()
    hold, script = Hold(), model.script
    held = Reply(chunks=[f"The {what} ", hold, "turns."])
    model.script = lambda r: held if "whistle" in r.text and not r.wants_json else script(r)
    try:
        telling = asyncio.create_task(play.say(f"I whistle at the {what}."))
        await hold.wait_until_reached()
    finally:
        model.script = script
    return play, telling, hold


async def test_on_sigterm_a_narrator_finishes_the_turn_in_hand(stack, model, paired):
    play, telling, hold = await held_in_mid_sentence(paired, model)
    narrators = stack.parts["narrator"]
    for narrator in narrators:
        narrator.terminate()
    await until(lambda: sum(narrator.running for narrator in narrators) == 1)
    hold.release()

    assert prose(await telling) == "The tide turns."
    assert "turn.restarted" not in [event["type"] for event in await play.events()]
    for narrator in narrators:
        assert await asyncio.to_thread(narrator.wait) == 0
        narrator.start()


async def test_a_narrator_that_comes_back_from_silence_is_fenced_off(stack, model, paired):
    play, telling, hold = await held_in_mid_sentence(paired, model)
    narrators = stack.parts["narrator"]
    busy = 'fablewire_messages_in_hand{lane="live",service="narrator"} 1.0'
    [silent] = [narrator for narrator in narrators if busy in fetch(f"{narrator.url}/metrics")]
    with frozen([silent]):
        hold.release()
        turn = await telling
    await until(lambda: busy.replace("1.0", "0.0") in fetch(f"{silent.url}/metrics"))

    assert "omen" in prose(turn)
    assert prose(await play.settled()) == prose(turn)
    events = [event["type"] for event in await play.events() if event["turn_id"] == turn["id"]]
    assert (events.count("turn.restarted"), events.count("turn.completed")) == (1, 1)


async def test_one_frozen_memory_leaves_the_gateways_ready(stack, paired):
    with frozen(stack.parts["memory"][:1]):
        for gateway in stack.gateways * 2:
            body(await paired.http.get(f"{gateway}/readyz"))


async def until_idle(stack, model):
    """Until no replica has had a message in hand for a few looks."""
    workers = [part for name in ("narrator", "extractor", "memory") for part in stack.parts[name]]
    busy = re.compile(r'in_hand\{lane="(live|background)".* [1-9]')
    quiet = 0
    async with asyncio.timeout(60):
        while quiet < 3:
            await asyncio.sleep(0.2)
            in_hand = any(busy.search(fetch(f"{part.url}/metrics")) for part in workers)
            quiet = 0 if in_hand or model.in_flight else quiet + 1


@pytest.mark.parametrize("away", [(), ("redis",)], ids=["", "while redis is frozen"])
async def test_nothing_of_a_deleted_owner_comes_back(stack, model, paired, away):
    theirs = ("quillon", "marzipan")
    play, telling, hold = await held_in_mid_sentence(paired, model, "marzipan", owner="quillon")
    telling.cancel()
    database = Database(stack.database_url)
    assert await in_database(database, "quillon") and in_redis(stack.redis_url, "marzipan")

    with frozen([stack.parts[name][0] for name in away]):
        body(await paired.http.delete("/v1/playthroughs?owner=quillon"))
    hold.release()
    await until_idle(stack, model)

    async def is_erased():
        return "erasures" not in await in_database(database, play.id)

    await eventually(is_erased)
    assert await in_database(database, *theirs) == in_redis(stack.redis_url, *theirs) == set()
    assert not [line for name in SERVICES for line in stack.log(name) if "quillon" in str(line)]
    await database.close()


async def test_eleven_forks_on_two_replicas_go_one_call_over_budget_at_most(stack, model, paired):
    async def spent():
        await until_idle(stack, model)
        return body(await paired.http.get("/v1/usage?owner=ada"))["total"]["total_tokens"]

    play = await paired.start(await paired.upload(INN), owner="ada")
    opening = await spent()
    model.say(Reply("All but the last few thousand go.", usage=(BUDGET - opening - 4000, 1)))
    await play.say("I talk all day.")
    assert 2000 < BUDGET - await spent() < 4000
    earlier, forks = len(model.requests), [play, *[await play.fork(play.turn) for _ in range(10)]]

    sing = {"kind": "text", "text": "I sing."}
    replies = await asyncio.gather(*(f.request("POST", "/turns", sing, wait=True) for f in forks))
    assert {reply.status_code for reply in replies} == {200, 429}
    dearest_call = max(len(request.text) for request in model.requests[earlier:]) // 4 + 50
    assert BUDGET <= await spent() <= BUDGET + dearest_call


@pytest.mark.timeout(3600)
async def test_nothing_is_lost_or_doubled_when_each_part_is_killed_or_frozen(stack, model, paired):
    story_id, chance, began = await paired.upload(long_river()), random.Random(6), time.monotonic()
    players = [Player(paired.http, lambda: stack.gateways, n) for n in range(ORDEAL.players)]

    def played():
        return sum(len(player.outcomes) for player in players)

    async def strike_each_part():
        for blow, targets in ORDEAL.blows:
            enough = played() + ORDEAL.players
            await until(lambda enough=enough: played() >= enough and model.in_flight, 180)
            # A story is in the making too, so that polish has something to lose.
            story = json.dumps(long_river(8) | {"title": f"River {secrets.token_hex(4)}"})
            uploads.append(await players[0].request("POST", "/v1/stories", 202, content=story))
            await blow([stack.parts[name][replica] for name, replica in targets])
            await asyncio.to_thread(stack.wait_until_ready)
            names = ", ".join(f"{name} {replica}" for name, replica in targets)
            print(f"{time.monotonic() - began:4.0f} s, {played():4} turns: {blow.__name__} {names}")
        enough = max(ORDEAL.turns, played() + ORDEAL.players)
        await until(lambda: played() >= enough, 2400)

    uploads = []
    async with asyncio.TaskGroup() as tasks:
        striking = tasks.create_task(strike_each_part())
        for player in players:
            tasks.create_task(
                player.play(
                    story_id,
                    goes_on=lambda: not striking.done(),
                    think_seconds=lambda: chance.uniform(0, ORDEAL.think_seconds),
                )
            )

    facts = changes = 0
    async with (
        Game(stack.gateways[0], stack.api_key) as one,
        Game(stack.gateways[1], stack.api_key) as other,
    ):
        for player in players:
            play = Play(one, player.id)
            stored = {turn["id"]: turn["status"] for turn in (await play.get("/tree"))["turns"]}
            assert stored == player.outcomes and sorted(stored) == sorted(player.accepted)
            assert set(player.ends.values()) <= {1}
            for gateway in (one, other):
                told = await Play(gateway, player.id).transcript()
                assert [(t["id"], prose(t)) for t in told] == list(player.transcript.items())
            facts += await check_canon(play, story_id)
            changes += check_state(told)

        async def all_polished():
            stories = [body(await one.http.get(f"/v1/stories/{each['id']}")) for each in uploads]
            assert "failed" not in [story["status"] for story in stories]
            return all(story["status"] == "ready" for story in stories)

        await eventually(all_polished, 180)

    outcomes = Counter(status for player in players for status in player.outcomes.values())
    seen = sum((player.seen for player in players), Counter())
    print(f"On {stack.kind}: {dict(outcomes)}, {facts} facts, {changes} changes of state.")
    print(f"Clients saw {dict(seen)}")
    assert outcomes.total() >= ORDEAL.turns
    assert outcomes["complete"] >= 0.99 * outcomes.total()
    assert facts >= outcomes["complete"], "most turns were meant to leave two facts"
    assert changes >= outcomes["complete"] / 3, "many turns were meant to change the state"
    assert seen["reconnections"] and seen["resync"], "the faults were meant to be felt"
    assert dead_letters(stack) == []
    bugs = [line for service in SERVICES for line in stack.log(service) if "exception" in line]
    assert bugs == []
