"""Prose goes in by the API, and the world that comes out is the right one."""

import pytest

from fablewire.shared.process import metrics
from tests.extractor.stage import STORY, reply
from tests.support.game import prose
from tests.support.model import Reply
from tests.support.scoring import babi


@pytest.fixture
async def play(game):
    return await game.start(await game.upload(STORY))


@pytest.fixture
def with_model(launch, scripted_model):
    async def start(**settings):
        game = await launch(
            scripted_model.settings(model=None, extractor_model="scripted", **settings)
        )
        play = await game.start(await game.upload(STORY))
        await play.settled()
        scripted_model.requests.clear()
        return play

    return start


def codes(turn):
    return [finding["code"] for finding in turn["extraction"]["findings"]]


async def canon(play):
    world = await play.world()
    return {key: world[key] for key in ("characters", "locations", "objects", "open_loops")}


async def test_items_leave_an_inventory_and_change_hands(play):
    turn = await play.scene("Wren drinks the tonic. Bram snatches the key.")
    assert (await play.entity("wren"))["inventory"] == []
    assert (await play.entity("bram"))["inventory"] == ["key"]
    assert turn["extraction"]["stats"]["objects"] == 2
    (entry,) = (await play.get("/world/key/history"))["history"]
    assert (entry["source"], entry["evidence"]) == ("extracted", "Bram snatches the key.")


async def test_a_thing_named_twice_is_one_thing(play):
    await play.scene("Wren takes the lantern.")
    await play.scene("Wren picks up the Lantern.")
    assert [each["id"] for each in (await play.world())["objects"]] == ["tonic", "key", "lantern"]
    assert "lantern" in (await play.entity("wren"))["inventory"]


async def test_an_epithet_makes_no_second_person(play):
    await play.scene("Ilse the ferrywoman walks to the dock.")
    assert len((await play.world())["characters"]) == len(STORY["characters"])
    assert (await play.entity("ilse"))["location_id"] == "dock"


async def test_denials_and_conditions_change_nothing(play):
    before = await canon(play)
    await play.scene("Bram does not take the key. If Bram took the key, Ilse would know.")
    assert await canon(play) == before


async def test_speech_is_a_claim(play):
    wren = await play.entity("wren")
    await play.scene('Bram says: "My uncle Wren keeps the mill."')
    assert await play.entity("wren") == wren
    assert (await play.entity("bram"))["claims"] == ["My uncle Wren keeps the mill."]


async def test_each_kind_of_finding_is_stored_and_keeps_its_prose(play):
    await play.scene('Wren whispers, "The password is black heron."', witnesses=["wren", "bram"])
    await play.scene("Al dies.")
    for text, expected in [
        ("Bram gives the key to Ilse.", ["item_not_held"]),
        ("Al walks to the dock.", ["contradiction"]),
        ('Bram says, "So it is black heron."', []),
        ('Ilse says, "The password is black heron."', ["unwitnessed_knowledge"]),
        ("Bram walks to the crypt.", ["unreachable_location"]),
        ("Ilse dies.", ["plot_conflict"]),
    ]:
        turn = await play.scene(text)
        assert (prose(turn), codes(turn)) == (text, expected)
    assert "key" in (await play.entity("wren"))["inventory"]
    assert (await play.entity("al"))["location_id"] == "mill"


async def test_a_name_in_any_script_bears_on_a_change_and_part_of_a_word_does_not(
    with_model, scripted_model
):
    play = await with_model()
    scripted_model.say(
        reply("1 set mei emotional_state calm"), reply("1 set al emotional_state calm")
    )
    await play.scene("李梅走进来")
    turn = await play.scene("Always late.")
    assert (await play.entity("mei"))["emotional_state"] == "calm"
    assert (await play.entity("al"))["emotional_state"] == ""
    assert turn["extraction"]["stats"]["dropped"] == 1
    assert b'fablewire_dropped_facts_total{reason="no_bearing"}' in metrics.exposition()


async def test_a_relationship_is_one_record_whichever_way_round_it_is_named(
    with_model, scripted_model
):
    play = await with_model()
    scripted_model.say(
        reply("1 relate wren bram perspective a brother", "1 relate wren bram trust_level high"),
        reply("1 relate bram wren perspective a burden"),
    )
    await play.scene("Wren leans on Bram.")
    await play.scene("Bram resents Wren.")
    (bond,) = (await play.world())["relationships"]
    views = {bond[f"character_{side}"]: bond[f"perspective_{side}"] for side in "ab"}
    assert (views, bond["trust_level"]) == ({"wren": "a brother", "bram": "a burden"}, "high")


async def test_loops_open_and_close_only_by_sentences_that_bear_on_them(with_model, scripted_model):
    play = await with_model()
    await play.edit(*({"open_loop": f"Who owns barge {n}?", "id": f"barge{n}"} for n in range(40)))
    scripted_model.say(
        reply("1 open_loop Find the brother"),
        reply(*(f"1 resolve_loop barge{n} Done" for n in range(40))),
        reply({"sentence": 1, "kind": "resolve_loop", "loop": "OL1: find the brother"}),
    )
    opened = await play.scene("Wren has to find her brother before dawn.")
    weather = await play.scene("The rain thickens.")
    closed = await play.scene("Wren finds her brother asleep in the loft.")
    assert weather["extraction"]["stats"]["dropped"] == 40
    (loop,) = (each for each in (await play.world())["open_loops"] if each["status"] != "open")
    assert (loop["id"], loop["created_in_scene"], loop["resolved_in_scene"]) == (
        "OL1",
        opened["id"],
        closed["id"],
    )


async def test_a_newcomer_gets_a_lasting_id(with_model, scripted_model):
    play = await with_model()
    scripted_model.say(reply("1 new new:1 character Maud Pell", "1 give wren key new:1"))
    await play.scene("Wren hands the key to a tinker, Maud Pell.")
    assert (await play.entity("maud-pell"))["inventory"] == ["key"]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        (['{"changes": [{"sen'] * 2, "could not be used"),
        ([Reply(status=401)], "FABLEWIRE_MODEL_KEY"),
    ],
)
async def test_a_turn_that_cannot_be_read_keeps_its_prose_and_can_be_read_again(
    with_model, scripted_model, replies, reason
):
    play = await with_model()
    scripted_model.say(*replies, reply("1 take bram key"))
    turn = await play.scene("Bram snatches the key.")
    assert (prose(turn), turn["extraction"]["status"]) == ("Bram snatches the key.", "skipped")
    assert reason in turn["extraction"]["reason"]
    assert len(scripted_model.requests) == len(replies)
    assert (await play.entity("bram"))["inventory"] == []

    await play.post(f"/turns/{turn['id']}/extract")
    await play.settled()
    assert (await play.entity("bram"))["inventory"] == ["key"]


async def test_past_a_budget_a_turn_is_skipped_and_the_model_is_not_called(
    with_model, scripted_model
):
    play = await with_model(tokens_per_day=1)
    turn = await play.scene("Bram snatches the key.")
    assert turn["extraction"]["status"] == "skipped"
    assert "budget" in turn["extraction"]["reason"]
    assert scripted_model.requests == []


@pytest.mark.parametrize("task", babi.TASKS)
async def test_babi(game, corpus, task):
    told = list(babi.stories(corpus, task))[:8]
    assert await babi.score(game, told, sentence_a_scene=task == 8) == (40, 40)


async def test_a_story_that_names_only_its_people_and_rooms_still_tracks_things(game):
    story = "title: T\nopening: Morning.\ncharacters: [Ada, Ben]\nlocations: [pantry, porch]\n"
    play = await game.start(await game.upload(story))
    await play.scene("Ben went to the pantry. Ben got the jug there. Ben took the kite there.")
    await play.scene("Ben travelled to the porch. Ben left the kite. Ben went back to the pantry.")
    things = {each["name"]: each["location_id"] for each in (await play.world())["objects"]}
    assert things == {"jug": "pantry", "kite": "porch"}
