"""What characters know and places hold, and what a narrator may not put in their stead."""

import json

import pytest

from fablewire.polish.compiler import compile_story
from fablewire.shared.api.sources import Sources
from fablewire.shared.plot.game import Game
from tests.extractor.stage import reply
from tests.polish.stories import compiled, faults, source
from tests.support.game import prose
from tests.support.model import plain_script
from tests.translation import translator
from tests.translation.test_playing import upload

FERRY, TOLL, BELL = "The ferry leaves at dawn.", "The toll is 3 coins.", "The bell is cracked."
ASH, CHALK = "There is warm ash in the stove.", "A chalk mark is under the table."


def inn(**changes):
    knows = [FERRY, "The toll is {toll} coins.", {"text": BELL, "if": "rung"}]
    secret = {"id": "thief", "text": "She STOLE it.", "cover": "She was in bed by ten."}
    return {
        "title": "Inn",
        "player": "wren",
        "state": {"toll": {"start": 3, "max": 5}},
        "characters": {
            "wren": {"at": "inn"},
            "ilse": {"at": "inn", "knows": knows, "secrets": [secret]},
            "bram": {"at": "inn", "knows": "Bram has SEEN a ghost."},
            "spy": {"name": "Odo Marsh", "at": "inn", "hidden": True, "knows": "The SPY knows."},
        },
        "locations": {
            "inn": {"exits": "yard", "finds": [ASH, CHALK]},
            "yard": {"finds": "A HORSESHOE."},
        },
        "objects": {
            "box": {"name": "prize box", "hidden": True, "fixed": True},
            "clock": {"name": "long clock", "about": "Tall.", "at": "inn", "fixed": True},
        },
        "beats": [
            {
                "text": "Rain.",
                "at": "inn",
                "options": [{"id": "rung", "choice": "Ring", "summary": "It clanks."}],
            },
            {"choice": "Step out", "summary": "Mud.", "at": "yard"},
            {
                "choice": "Sleep",
                "text": "Dawn.",
                "with": ["spy", "box", "clock"],
                "discloses": "thief",
                "at": "yard",
            },
        ],
    } | changes


@pytest.fixture
async def play(launch, scripted_model):
    game = await launch(scripted_model.settings(), prefetch=0, polish_model="none")
    return await game.start(await game.upload(inn()))


async def prompt_of(model, told):
    await told
    return next(each.text for each in reversed(model.requests) if not each.wants_json)


async def test_a_lead_is_in_a_prompt_only_where_and_while_it_applies(play, scripted_model):
    seen = await prompt_of(scripted_model, play.say("I hum a tune"))
    assert all(each in seen for each in (FERRY, TOLL, ASH, "SEEN"))
    assert not any(each in seen for each in (BELL, "SPY", "HORSESHOE"))
    await play.choose("Ring")
    assert BELL in await prompt_of(scripted_model, play.say("I hum again"))
    seen = await prompt_of(scripted_model, play.say("Any news?", to="ilse"))
    assert FERRY in seen and "SEEN" not in seen and ASH not in seen

    seen = await prompt_of(scripted_model, play.choose("Step out"))
    assert not any(each in seen for each in (FERRY, ASH, "HORSESHOE"))
    seen = await prompt_of(scripted_model, play.say("I hum once more"))
    assert "HORSESHOE" in seen and FERRY not in seen and ASH not in seen

    await play.settled()
    player = play.as_player()
    views = [await player.world(), await player.transcript(), await player.events()]
    views += [each.text for each in scripted_model.requests if each.wants_json]
    assert not any(each in json.dumps(views) for each in (FERRY, ASH, "HORSESHOE"))


async def test_of_more_leads_than_fit_the_one_that_is_asked_about_is_given(play, scripted_model):
    story = inn()
    gossip = [f"House {n} in the lane has been shut up since the harvest." for n in range(99)]
    story["characters"]["bram"]["knows"] = [*gossip, "The weir is rotten."]
    play = await play.game.start(await play.game.upload(story))
    seen = await prompt_of(scripted_model, play.say("Is the weir safe?"))
    assert "The weir is rotten." in seen and gossip[-1] not in seen and "The ways out" in seen


async def test_an_arc_that_only_quotes_a_beat_is_not_sent(play, scripted_model):
    beats = [
        {"summary": "Bram sulks by the fire.", "with": ["ilse", "bram"]},
        {"choice": "Wait", "summary": "Dawn.", "with": ["ilse", "bram"]},
    ]
    play = await play.game.start(
        await play.game.upload(
            {
                "title": "Arcs",
                "player": "wren",
                "characters": {"wren": {}, "ilse": {}, "bram": {}},
                "beats": beats,
            }
        )
    )
    # After an edit the prompt is begun afresh, and so lacks the first beat's summary.
    await play.edit({"set": "bram", "mood": "glum"})
    seen = await prompt_of(scripted_model, play.choose("Wait"))
    assert "Dawn." in seen and "as first met" not in seen


async def test_a_cover_story_is_given_as_any_fact_is(play, scripted_model):
    seen = await prompt_of(scripted_model, play.say("I hum a tune"))
    assert "\nAbout Ilse: She was in bed by ten.\n" in seen and "STOLE" not in seen


async def read_as(play, model, line, told, *entries):
    def script(request):
        if request.shape == "SecondLook":
            return dict.fromkeys(request.schema["properties"], True)
        return reply(*entries) | {"event": told} if request.wants_json else told

    await play.settled()
    model.script = script
    await play.say(line)
    return (await play.settled())["extraction"]


LOCKED = (
    "A locked grille covers the long clock. Who locked the grille? You take a spoon. Bram fumes.",
    *(
        "1 new new:1 object grille",
        "1 set clock condition locked",
        "2 open_loop Who locked the grille?",
    ),
    *("3 new new:2 object spoon", "3 take wren new:2", "4 set bram emotional_state cross"),
)


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("I put the clock forward", False),
        ("I force the prize box", False),
        ("I shake Ilse until she owns up", False),
        ("I hum a tune", True),
    ],
)
async def test_what_is_invented_to_thwart_a_player_is_no_canon(
    launch, scripted_model, line, is_kept
):
    settings = scripted_model.settings(prefetch=0, polish_model="none", second_look="always")
    game = await launch(settings)
    play = await game.start(await game.upload(inn()))
    read = await read_as(play, scripted_model, line, *LOCKED)
    world = await play.world()
    assert ("grille" in [each["name"] for each in world["objects"]]) == is_kept
    assert bool(world["open_loops"]) == bool((await play.entity("clock"))["details"]) == is_kept
    assert (len(read.get("drops", ())), "event" in read) == ((0, True) if is_kept else (3, False))
    assert (await play.entity("wren"))["inventory"] == ["spoon"]
    assert (await play.entity("bram"))["emotional_state"] == "cross"


async def test_free_play_shuts_no_way_to_a_place_that_lies_ahead(play, scripted_model):
    told = "The way to the yard is not open."
    read = await read_as(play, scripted_model, "I hum", told, "1 remove inn exits yard")
    assert [each["reason"] for each in read["drops"]] == ["breaks_canon"]
    assert (await play.entity("inn"))["exits"] == ["yard"]


async def test_prose_makes_no_second_of_what_is_hidden(play, scripted_model):
    told = "A prize box gleams. A tin box shines. Marsh bows. You take a snuff box. Ida Marsh nods."
    new = ("object prize box", "object tin box", "character Marsh", "object snuff box")
    entries = [f"{n} new new:{n} {x}" for n, x in enumerate((*new, "character Ida Marsh"), 1)]
    read = await read_as(play, scripted_model, "I hum", told, *entries, "4 take wren new:4")
    made = [each["value"] for each in read["changes"] if each["op"] == "create"]
    assert made == ["snuff box", "Ida Marsh"]

    scripted_model.script = lambda request: (
        {"kind": "object", "description": "Tin."}
        if request.shape == "Sighting"
        else plain_script(request)
        if request.wants_json
        else "The prize box is tin."
    )
    turn = await play.say("look at the prize box")
    assert [x["id"] for x in (await play.world())["objects"] if x["name"] == "prize box"] == ["box"]
    assert not any(each["entity_id"] for each in turn["clickables"] if "prize" in each["text"])


async def test_with_no_model_they_are_told_to_whoever_asks_or_searches(game):
    play = (await game.start(await game.upload(inn()))).as_player()

    async def said(line, **fields):
        return prose(await play.say(line, **fields))

    assert TOLL in await said("ask Ilse about the tolls")
    assert FERRY in await said("talk to Ilse")
    assert await said("talk to Ilse") == "Ilse has nothing more to say just now."
    assert BELL not in await said("ask Ilse about the bell")
    assert FERRY in await said("When does the ferry go?", to="ilse")
    await play.choose("Ring")
    assert BELL in await said("ask Ilse about the bell")

    assert ASH not in await said("look")
    assert await said("look under the table") == CHALK
    assert await said("search") == ASH
    assert ASH not in await said("search the inn")


def leads(playbook, *taken):
    game = Game.new(playbook).turn().begin().game
    for label in taken:
        game = game.turn().take(next(x.id for x in game.choices() if x.label == label)).game
    return [lead.text for lead in game.leads(["ilse"])]


def test_a_condition_may_name_what_a_script_has_and_what_canon_has():
    ink = "LIST clues = ash\nVAR n = 0\n- (top) Hi.\n* (rang) [Ring] -> top\n"
    ink += "* [Poke]\n  ~ clues += ash\n  -> top\n+ [Go] -> END\n"
    tests = {"Rang.": "rang", "Ash.": "clues has ash", "Lives.": "alive(ilse)", "No.": "1 / n > 0"}
    knows = [{"text": text, "if": test} for text, test in tests.items()]
    story = {"title": "T", "script": "a.ink", "characters": {"wren": {}, "ilse": {"knows": knows}}}
    sources = Sources(story=source(story), name="t.json", files={"a.ink": ink.encode()})
    playbook = compile_story(sources.to_bytes())
    assert leads(playbook) == ["Lives."]
    assert leads(playbook, "Ring", "Poke") == ["Rang.", "Ash.", "Lives."]


async def test_they_are_asked_for_and_told_in_a_translation(game):
    french = {
        "The toll is {toll} coins.": "Le péage est de {toll} sous.",
        ASH: "La cendre est tiède.",
        "Ilse": "Ilse",
        "search": "fouiller",
        "ask {person} about {thing}": "interroger {person} sur {thing}",
    }
    story = source(inn())
    uploaded = await upload(game, story, fr=translator.catalogue("fr", french, story))
    play = await game.start(uploaded.json()["id"], language="fr")
    assert prose(await play.say("interroger Ilse sur le péage")) == "Le péage est de 3 sous."
    assert prose(await play.say("fouiller")) == "La cendre est tiède."


@pytest.mark.parametrize(
    ("knows", "code"),
    [
        ({"text": "Hm.", "if": "rang"}, "FW104"),
        ({"text": "Hm.", "if": "toll"}, "FW114"),
        ({"if": "rung"}, "FW101"),
        ({"text": "Hm.", "when": "rung"}, "FW105"),
        ([f"Thing {n}." for n in range(101)], "FW003"),
    ],
)
def test_a_mistake_in_one_is_an_error(knows, code):
    story = inn()
    story["characters"]["ilse"]["knows"] = knows
    assert [each.code for each in faults(story)] == [code]


def test_one_that_is_always_open_should_name_nothing_hidden():
    story = inn()
    story["locations"]["yard"]["finds"] = ["The prize box.", {"text": "The box.", "if": "rung"}]
    assert [each.code for each in compiled(story).warnings] == ["FW123"]


@pytest.mark.parametrize(
    ("items", "warns"),
    [
        ("goals: [Have somebody arrested, and quickly]", True),
        ("knows: [“It is late, lamb.”]", True),
        ('goals: ["Have somebody arrested, and quickly"]', False),
        ("goals: [Eat, Sleep]", False),
        ("goals: [eat well, sleep]", False),
    ],
)
def test_a_comma_that_cuts_a_sentence_in_brackets_is_pointed_out(items, warns):
    story = f"title: T\nopening: Hi.\ncharacters:\n  ann:\n    {items}\n"
    assert [(x.code, x.line) for x in compiled(story).warnings] == [("FW127", 5)] * warns
