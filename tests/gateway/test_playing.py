import pytest

from tests.support.game import FERRY, Play, body, cross_the_river, prose, refused
from tests.support.model import Hold, Reply
from tests.support.stagehand import INN


@pytest.fixture
async def play(game):
    return await game.start(await game.upload(FERRY))


@pytest.fixture
async def inn(game):
    return await game.start(await game.upload(INN))


async def test_a_story_is_played_from_file_to_ending(launch, database_url):
    await cross_the_river(await launch(database_url=database_url))


async def test_every_corpus_story_is_played_to_an_ending(game, corpus):
    stories = sorted(corpus.glob("stories/*.json"))
    assert stories
    for path in stories:
        play = await game.start(await game.upload(path))
        await play.to_an_ending(lambda choices: len(choices) - 1)
        beats = [beat for turn in await play.transcript() for beat in turn["beats"]]
        assert len(beats) == len(set(beats)) > 5, path.name


async def test_a_turn_has_the_published_shape(play):
    turn = await play.choose("Count out the coins")
    assert turn["granted"] == ["pay"]
    assert turn["metadata"] == {"mode": "significant", "thread_id": play.id, "time_elapsed": 300}
    assert {"nodes", "edges", "clickables", "pacing_tags"} == set(turn["scene"])
    assert {"from", "to", "kind"} == set(turn["scene"]["edges"][0])
    overlay = next(m for m in turn["mutation_batch"]["mutations"] if m["field"] == "manner")
    assert (overlay["op"], overlay["entity_id"], overlay["value"]) == ("set", "ilse", "warm")
    assert overlay["source"] == "authored"

    aside = await play.say("look at Ilse")
    assert (aside["scene"], aside["metadata"]["mode"]) == ({}, "conversational")
    assert "time_elapsed" not in aside["metadata"]
    assert aside["choices"] == turn["choices"]


@pytest.mark.parametrize("typed", ["2", " turn to the FORD. "])
async def test_a_typed_number_or_label_is_that_choice(play, typed):
    turn = await play.say(typed)
    assert (turn["action"]["kind"], turn["granted"]) == ("choice", ["refuse"])


@pytest.mark.parametrize(
    ("action", "status", "code", "cause"),
    [
        ({"kind": "choice", "choice_id": "swim"}, 422, "choice_not_on_offer", "Turn to the ford"),
        ({"kind": "click", "clickable_id": "moon"}, 422, "clickable_not_on_offer", "moon"),
        ({"kind": "text", "text": "hello", "to": "Odo"}, 422, "unknown_entity", "Odo"),
        ({"kind": "text", "text": "hello", "parent_id": "old"}, 409, "stale_parent", "old"),
        ({"kind": "text", "text": " \n"}, 422, "invalid_request", "empty"),
        ({"kind": "text", "text": "a" * 4001}, 422, "invalid_request", "4000"),
        ({"kind": "text", "text": "a\0b"}, 422, "invalid_request", "NUL"),
        ({"kind": "text", "text": "x", "duration_seconds": -1}, 422, "invalid_request", "duration"),
        ({"kind": "dance"}, 422, "invalid_request", "dance"),
    ],
)
async def test_a_bad_action_names_its_cause_and_changes_nothing(play, action, status, code, cause):
    await play.settled()
    before = await play.get("/tree")
    assert cause in refused(await play.request("POST", "/turns", action), status, code)
    assert await play.get("/tree") == before


async def test_unknown_ids_are_named(game, play):
    stranger = await game.start("the-ferry-toll")
    start = await game.http.post("/v1/playthroughs", json={"story_id": "nope"})
    assert "nope" in refused(start, 404, "unknown_story")
    assert "nope" in refused(await Play(game, "nope").request("GET"), 404, "unknown_playthrough")
    refused(await play.request("GET", "/world/nope/history"), 404, "unknown_entity")
    for foreign in ("nope", stranger.turn["id"]):
        refused(await play.request("GET", f"/turns/{foreign}"), 404, "unknown_turn")
        refused(await play.request("GET", "/world", at=foreign), 404, "unknown_turn")
        refused(await play.request("POST", "/rewind", {"turn_id": foreign}), 404, "unknown_turn")
        refused(await play.request("POST", "/fork", {"turn_id": foreign}), 404, "unknown_turn")


async def test_after_the_ending_the_player_can_only_go_back(play):
    opening = play.turn
    await play.to_an_ending()
    refused(await play.request("POST", "/turns", {"kind": "text", "text": "x"}), 409, "story_ended")
    await play.rewind(opening)
    assert (await play.choose(1))["granted"] == ["refuse"]
    assert (await play.world())["flags"] == ["refuse"]
    assert (await play.entity("ilse"))["details"] == {}


async def test_nothing_moves_the_head_while_a_turn_is_open(launch, scripted_model):
    game = await launch(
        scripted_model.settings(), prefetch=0, enable_fact_extraction=False, wait_seconds=60
    )
    play = await game.start(await game.upload(INN))
    hold = Hold()
    scripted_model.say(Reply(chunks=[hold, "Late."]))
    turn = body(await play.request("POST", "/turns", {"kind": "text", "text": "sing"}), 202)
    await hold.wait_until_reached()
    assert (await play.get())["open_turn"]["id"] == turn["id"]
    for method, path, sent in [
        ("POST", "/turns", {"kind": "text", "text": "again"}),
        ("POST", "/retry", None),
        ("POST", "/rewind", {"turn_id": play.turn["id"]}),
        ("POST", "/scenes", {"text": "Meanwhile."}),
        ("POST", "/upgrade", None),
        ("PATCH", "/world", {"effects": [{"use_up": "key"}]}),
    ]:
        refused(await play.request(method, path, sent), 409, "turn_open")
    body(await play.request("DELETE"), 204)
    hold.release()
    await game.wires.bus.idle()
    refused(await play.request("GET"), 404, "unknown_playthrough")


async def test_a_wait_gives_up_with_202(launch, scripted_model):
    game, hold = await launch(scripted_model.settings(), wait_seconds=0.2), Hold()
    scripted_model.script = lambda request: Reply(chunks=[hold, "Late."])
    waited = await game.http.post("/v1/stories?wait=true", content=FERRY.read_bytes())
    assert body(waited, 202)["status"] == "polishing"
    hold.release()


async def test_a_repeated_request_changes_nothing_twice(game, play):
    async def twice(path, sent=None, **options):
        replies = [
            body(await game.http.post(path, json=sent, headers={"Idempotency-Key": "k"}, **options))
            for _ in range(2)
        ]
        assert replies[0]["id"] == replies[1]["id"]
        assert replies[0].get("token") == replies[1].get("token")

    here = f"/v1/playthroughs/{play.id}"
    await twice("/v1/stories?wait=true", content=INN)
    await twice("/v1/playthroughs?wait=true", {"story_id": "the-inn"})
    await twice(f"{here}/turns?wait=true", {"kind": "text", "text": "wait"})
    await twice(f"{here}/retry?wait=true")
    await twice(f"{here}/scenes?wait=true", {"text": "Rain."})
    await twice(f"{here}/fork", {"turn_id": play.turn["id"]})
    await twice(f"{here}/token")
    await twice("/v1/playthroughs/import", await play.get("/export"))
    assert len((await play.get("/tree"))["turns"]) == 4
    assert len(body(await game.http.get("/v1/playthroughs"))["playthroughs"]) == 4

    other = await play.request("POST", "/scenes", {"text": "Snow."}, {"Idempotency-Key": "k"})
    refused(other, 422, "idempotency_key_reused")


async def test_a_sword_gained_after_the_fork_is_not_in_the_fork(inn):
    turns = [await inn.scene(text) for text in ("Rain.", "Wren walks to the yard.", "More rain.")]
    await inn.scene("Wren picks up the sword.")
    fork = await inn.fork(turns[1])
    assert (await fork.entity("wren"))["inventory"] == ["iron key"]
    assert (await inn.entity("wren"))["inventory"] == ["iron key", "sword"]
    assert not any(
        "picks up" in each["text"] for each in (await fork.get("/recall", q="sword"))["results"]
    )

    earlier = await inn.world(at=turns[0]["id"])
    assert (earlier["tick"], earlier["characters"][0]["location_id"]) == (2, "hall")
    entry = (await inn.get("/world/wren/history"))["history"][-1]
    assert (entry["tick"], entry["evidence"]) == (5, "Wren picks up the sword.")
    assert entry["changes"] == {"inventory": {"old": ["iron key"], "new": ["iron key", "sword"]}}


async def test_the_transcript_is_paged_along_the_current_branch(inn):
    turns = [inn.turn] + [await inn.scene(f"Scene {n}.") for n in range(4)]
    await inn.rewind(turns[2])
    ids = [turn["id"] for turn in (*turns[:3], await inn.scene("Otherwise."))]
    first = await inn.get("/turns", limit=3)
    rest = await inn.get("/turns", limit=3, after=first["next"])
    assert [turn["id"] for turn in first["turns"] + rest["turns"]] == ids
    assert rest["next"] is None
    assert [turn["id"] for turn in (await inn.get("/turns", last=2))["turns"]] == ids[-2:]
    tree = (await inn.get("/tree"))["turns"]
    assert (len(tree), [node["id"] for node in tree if node["on_branch"]]) == (6, ids)


async def test_an_edit_applies_whole_or_not_at_all_and_can_be_undone(inn):
    opening = inn.turn
    bad = {"effects": [{"give": "key", "to": "bram"}, {"move": "ilse", "to": "moon"}]}
    assert "Effect 2" in refused(await inn.request("PATCH", "/world", bad), 422, "invalid_effect")
    assert (await inn.entity("key"))["holder_id"] == "wren"

    world = await inn.edit(
        {"create": "odo", "kind": "character", "name": "Odo"},
        {"give": "key", "to": "Odo"},
        {"set": "bram", "alive": False},
        {"open_loop": "Who killed Bram?"},
    )
    assert world["characters"][-1]["inventory"] == ["iron key"]
    assert [loop["description"] for loop in world["open_loops"]] == ["Who killed Bram?"]
    assert (await inn.get("/world/bram/history"))["history"][0]["source"] == "edited"
    await inn.rewind(opening)
    assert (await inn.entity("bram"))["alive"]


async def test_another_character_can_be_played(game):
    play = await game.start(await game.upload(INN), character="Ilse")
    await play.say("take the sword")
    assert (await play.entity("ilse"))["inventory"] == ["sword"]


async def test_a_story_may_limit_what_players_send(game):
    play = await game.start(await game.upload(FERRY.read_text() + "input: [choice]\n"))
    typed = await play.request("POST", "/turns", {"kind": "text", "text": "sing"})
    refused(typed, 422, "input_not_allowed")
    assert prose(await play.say("1"))
