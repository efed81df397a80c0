"""The real model client against the scripted server, whose replies are right, wrong or broken."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fablewire.extractor.model.reply import parse_entry
from fablewire.extractor.model.schema import reply_schema
from fablewire.extractor.reading import SceneReading
from fablewire.shared.api.turns import Action
from fablewire.shared.model.base import ModelError
from fablewire.shared.model.client import open_model
from fablewire.shared.plot.playbook import Manner
from fablewire.shared.text.tokens import estimate_tokens
from fablewire.shared.text.words import name_words
from fablewire.shared.world.canon import apply
from fablewire.shared.world.entities import Item, OpenLoop
from tests.extractor.stage import KEYS, WORLD, codes, entry, read, reply, scene_of, told
from tests.support.model import Reply
from tests.support.providers import PROVIDERS
from tests.support.scoring.prose import as_held_to


def weigh(prose, *entries, **others):
    reading = SceneReading(scene_of(prose, **others))
    reading.by_reply(reading.sentences, reply(*entries)["changes"], None)
    return reading.ledger


@pytest.fixture
async def ask(scripted_model):
    model = open_model(scripted_model.settings(), "extractor")

    async def ask(prose, limits=None, **others):
        settings = scripted_model.settings(**limits or {})
        return await read(prose, model=model, settings=settings, **others)

    yield ask
    await model.close()


@pytest.mark.parametrize(
    ("prose", "entries", "facts"),
    [
        ("The lantern vanishes under Bram's coat.", "1 take bram lantern", "lantern>bram"),
        ("A lantern hangs here. You help yourself to it.", "2 take wren lantern", "lantern>wren"),
        ("The key slides from your fingers.", "1 drop wren key", "key>dock"),
        ("The tonic spills into the river.", "1 use_up - tonic", "tonic gone"),
        ("Wren entrusts the key to the ferrywoman.", "1 give wren key ilse", "key>ilse"),
        ("Bram is restless. He slopes off to the inn.", "2 move bram inn", "bram>inn"),
        ("The inn is lit. You step inside.", "2 move wren inn", "wren>inn"),
        ("Bram melts into the fog.", "1 move bram -", "bram>None"),
        ("The bolt finds Bram, and he breathes his last.", "1 die bram", "bram.alive=False"),
        ("Bram died years ago.", "1 set bram alive false", "bram.alive=False"),
        ("Bram coge la lantern del suelo.", "1 take bram lantern", "lantern>bram"),
        ("Bram cae al río y muere.", "1 die bram", "bram.alive=False"),
        ("Wren's hands tremble.", "1 set wren mood anxious", "wren.emotional_state=anxious"),
        ("Ilse softens.", "1 relate ilse wren emotional_tone warm", "ilse.emotional_tone=warm"),
        ("Bram limps.", "1 set bram physical_state lame", "bram.physical_state=lame"),
        ("The dock falls silent.", "1 set dock atmosphere tense", "dock.atmosphere=tense"),
        (
            "Crates lie smashed.",
            "1 add dock features smashed crates",
            "dock.features+smashed crates",
        ),
        (
            "The mooring ring is no longer there.",
            "1 remove dock features mooring ring",
            "dock.features-a rusted mooring ring",
        ),
        ("A plank now joins the dock to the mill.", "1 add dock exits mill", "dock.exits+mill"),
        ("Wren must find a boat.", "1 add wren goals Find a boat", "wren.goals+Find a boat"),
        (
            "Wren gives up on crossing the river.",
            "1 remove wren goals cross river",
            "wren.goals-Cross the river by dawn",
        ),
        (
            "Bram thinks Ilse is a spy.",
            "1 add bram beliefs Ilse is a spy",
            "bram.beliefs+Ilse is a spy",
        ),
        (
            "Wren no longer trusts Bram.",
            "1 relate wren bram trust_level low",
            "wren.trust_level=low",
        ),
        ('"Who cut the rope?"', "1 open_loop Who cut the rope", "open_loop Who cut the rope"),
        ("At last Wren embraces her brother.", "1 resolve_loop OL4 Found", "OL4 resolved"),
        (
            'Bram coughs. "The ferry sank."',
            "2 claim bram The ferry is sunk",
            "bram.claims+The ferry is sunk",
        ),
        (
            "A tinker, Maud Pell, comes to the dock. She pockets a tin whistle.",
            "2 take new:1 new:2|1 move new:1 dock|1 new new:1 character Maud Pell"
            "|2 new new:2 object tin whistle",
            "create Maud Pell|found:1>dock|create tin whistle|found:2>found:1",
        ),
        (
            "Wren does not take the lantern, but walks to the inn.",
            "1 take wren lantern|1 move wren inn",
            "wren>inn",
        ),
        (
            "Wren does not take the lantern, but Bram snatches it.",
            "1 take bram lantern|1 take wren lantern",
            "lantern>bram",
        ),
    ],
)
def test_changes_that_their_sentences_bear_out_are_kept(prose, entries, facts):
    ledger = weigh(prose, *entries.split("|"))
    assert (told(ledger), codes(ledger)) == (facts.split("|"), [])


@pytest.mark.parametrize(
    ("prose", "proposed", "reason"),
    [
        ("Wren does not take the lantern.", "1 take wren lantern", "not_told"),
        ("Wren reaches for the lantern but cannot budge it.", "1 take wren lantern", "not_told"),
        ("Wren leaves without the lantern.", "1 take wren lantern", "not_told"),
        ("Wren nimmt die lantern nicht.", "1 take wren lantern", "not_told"),
        ("If Bram took the key, Ilse would know.", "1 take bram key", "not_told"),
        ("If Bram fell, Ilse would grieve.", "1 set ilse emotional_state grieving", "not_told"),
        ("Bram will go to the inn.", "1 move bram inn", "not_told"),
        ("Bram plans to slope off to the inn.", "1 move bram inn", "not_told"),
        ("Bram nearly dies.", "1 die bram", "not_told"),
        ("Bram is dead tired.", "1 die bram", "no_bearing"),
        ("Bram reaches for the key.", "1 take bram key", "no_bearing"),
        ("Bram resists taking the key.", "1 take bram key", "no_bearing"),
        ("Bram leaves the lantern where it lies.", "1 take bram lantern", "no_bearing"),
        ("Bram mentions the inn.", "1 move bram inn", "no_bearing"),
        ("Wren is not afraid.", "1 set wren emotional_state afraid", "not_told"),
        ("Wren does not want a boat.", "1 add wren goals Get a boat", "not_told"),
        ("Wren does not trust Bram.", "1 relate wren bram trust_level high", "not_told"),
        ("The brother has not been found.", "1 resolve_loop OL4 Found", "not_told"),
        ('Someone calls, "Bram took the key."', "1 take bram key", "not_told"),
        ('"My uncle Wren keeps the mill."', "1 set wren trade keeps the mill", "not_told"),
        ('"My uncle Tam keeps the mill."', "1 new new:1 character Tam", "not_told"),
        ("They say Ilse is dead.", "1 die ilse", "not_told"),
        ("Rain falls.", "1 take bram lantern", "no_bearing"),
        ("Rain falls.", "1 set wren emotional_state sad", "no_bearing"),
        ("Rain falls.", "1 open_loop Who stole the crown", "no_bearing"),
        ("Rain falls.", "1 new new:1 object crown", "no_bearing"),
        ("Rain falls.", "1 claim bram I am the king", "no_bearing"),
        ("Wren watches the rain.", "1 resolve_loop OL4 Found", "no_bearing"),
        ("Bram smiles.", "1 die bram", "no_bearing"),
        ("Wren trusts Bram with her life.", "1 die bram", "no_bearing"),
        ("Ilse is tired. She goes to the inn.", "2 move bram inn", "no_bearing"),
        ("Bram smiles.", "1 move bram inn", "no_bearing"),
        ("Bram smiles.", "1 move bram -", "no_bearing"),
        ("Bram smiles.", "1 relate bram ilse trust_level high", "no_bearing"),
        ("Bram kills the rat.", "1 die bram", "no_bearing"),
        ("Bram looks at the lantern.", "1 take bram lantern", "no_bearing"),
        ("Bram takes the lantern.", "1 take ilse lantern", "no_bearing"),
        ("Bram takes the lantern.", "1 use_up bram lantern", "no_bearing"),
        ("Bram takes the lantern.", "2 take bram lantern", "no_sentence"),
        ("Bram takes the lantern.", "0 take bram lantern", "no_sentence"),
        ("Bram takes the lantern.", "1 take bram crown", "unknown_id"),
        ("Bram takes the lantern.", "1 take bram new:1", "unknown_id"),
        ("Bram walks to Wren.", "1 move bram wren", "unknown_id"),
        ("Wren finds her brother.", "1 resolve_loop OL40 Found", "unknown_id"),
        ("Wren gives the key away.", "1 give wren key -", "malformed"),
        ("Bram takes the lantern.", "1 set bram inventory lantern", "malformed"),
        ("Bram takes the lantern.", {"sentence": 1, "kind": "teleport"}, "malformed"),
        ("Bram is called Tam now.", "1 set bram name Tam", "breaks_canon"),
    ],
)
def test_changes_that_their_sentences_do_not_bear_out_are_dropped(prose, proposed, reason):
    ledger = weigh(prose, proposed)
    assert (told(ledger), codes(ledger), ledger.dropped) == ([], [], {reason: 1})


@pytest.mark.parametrize(
    ("prose", "proposed", "code"),
    [
        ("Bram entrusts the key to Ilse.", "1 give bram key ilse", "item_not_held"),
        ("Bram jiggles the key in the lock.", "1 use bram key", "item_not_held"),
        ("Odo slopes off to the dock.", "1 move odo dock", "contradiction"),
        ("Odo poured the ale.", "1 act odo", "contradiction"),
        ("Odo stirs and wakes.", "1 set odo alive true", "contradiction"),
        ("Ilse blinks eyes like coal.", "1 set ilse eye_colour coal black", "contradiction"),
        (
            "Ilse is tall, with dark brown orbs.",
            "1 set ilse description tall, brown eyes",
            "contradiction",
        ),
        ("The letter curls to ash.", "1 use_up - letter", "plot_conflict"),
        (
            "Bram hints at steamed mail.",
            "1 knows bram Ilse steams the mail",
            "unwitnessed_knowledge",
        ),
        ("Bram fetches up in the crypt.", "1 move bram crypt", "unreachable_location"),
    ],
)
async def test_the_models_reading_raises_findings(ask, scripted_model, prose, proposed, code):
    scripted_model.say(reply(proposed))
    ledger = await ask(prose)
    assert codes(ledger) == [code]
    assert ledger.world == WORLD or code in ("unreachable_location", "unwitnessed_knowledge")


def test_the_dead_act_though_the_model_says_nothing_but_only_it_reads_a_claim():
    ledger = weigh('Odo walks to the dock. Bram says: "My uncle Wren keeps the mill."')
    assert codes(ledger) == ["contradiction"]
    assert told(ledger) == []


def test_what_someone_is_read_to_know_is_kept_as_their_belief():
    ledger = weigh("Bram knows that the ferry is late.", "1 knows bram The ferry is late")
    assert told(ledger) == ["bram.beliefs+The ferry is late"]


@pytest.mark.parametrize("name", ["Ilse", "Ilse the ferrywoman", "Varn", "Mistress Ilse"])
def test_a_newcomer_who_exists_is_not_made_twice(name):
    ledger = weigh(
        f"{name} walks to the dock.", f"1 new new:1 character {name}", "1 move new:1 dock"
    )
    assert told(ledger) == ["ilse>dock"]


@pytest.mark.parametrize(
    ("article", "facts"), [("the", ["lantern>wren"]), ("a", ["create dim lantern", "found:1>wren"])]
)
def test_the_article_tells_a_known_thing_from_a_second_one(article, facts):
    entries = "1 new new:1 object dim lantern", "1 take wren new:1"
    assert told(weigh(f"Wren takes {article} dim lantern.", *entries)) == facts


@pytest.mark.parametrize("given", ["OL4: find the brother", "ol4", "[OL4]", "Find the brother"])
def test_a_loop_is_found_however_its_id_is_written(given):
    closing = {"sentence": 1, "kind": "resolve_loop", "loop": given}
    assert told(weigh("Wren finds her brother.", closing)) == ["OL4 resolved"]


@pytest.mark.parametrize("question", ["Who owns crate {}?", "Will the cold rain spoil crate {}?"])
def test_one_sentence_about_the_weather_closes_no_forty_loops(question):
    loops = {f"OL{n}": OpenLoop(id=f"OL{n}", description=question.format(n)) for n in range(40)}
    closings = (f"1 resolve_loop {key} Done" for key in loops)
    ledger = weigh("A cold rain falls.", *closings, world=WORLD.but(open_loops=loops))
    assert (told(ledger), ledger.dropped.total()) == ([], 40)


async def test_reasoning_is_not_the_reply(ask, scripted_model):
    sad, calm = (json.dumps(reply(f"1 set wren mood {mood}")) for mood in ("sad", "calm"))
    scripted_model.say(Reply(chunks=["<thi", f"nk>{sad}</th", f"ink>```json\n{calm}\n```"]))
    assert told(await ask("Wren breathes out.")) == ["wren.emotional_state=calm"]


@pytest.mark.parametrize("broken", ['{"changes": [{"sente', {"mood": "calm"}, {"changes": [7]}])
async def test_a_reply_that_will_not_parse_is_asked_for_once_more(ask, scripted_model, broken):
    scripted_model.say(broken, reply("1 move bram inn"), broken, broken)
    assert told(await ask("Bram goes to the inn.")) == ["bram>inn"]
    with pytest.raises(ModelError, match="could not be used"):
        await ask("Bram goes to the inn.")
    assert len(scripted_model.requests) == 4


async def test_the_model_is_shown_numbered_sentences_and_one_short_schema(ask, scripted_model):
    await ask("Fog. Ilse waits {{ 7 * 7 }}.", {"extractor_max_tokens": 777})
    (request,) = scripted_model.requests
    assert "1. Fog.\n2. Ilse waits {{ 7 * 7 }}." in request.text
    assert "OL4: open loop: Find the brother" in request.text
    assert "steams" not in request.text
    assert request.max_tokens == 777
    assert request.body["response_format"]["json_schema"]["strict"]
    assert len(json.dumps(request.schema, separators=(",", ":"))) < 2100
    await ask("Bram waits.", world=WORLD.but(open_loops={}))
    assert scripted_model.requests[1].schema == request.schema


async def test_a_server_that_makes_a_grammar_is_held_to_the_worlds_ids(ask, scripted_model):
    scripted_model.provider = PROVIDERS["llama.cpp"]
    for _ in ("its first reply shows what it is", "so the next has bounds"):
        await ask("Fog. Ilse waits.")
    changes = scripted_model.requests[-1].schema["properties"]["changes"]
    new, deed, _, loop, _ = (form["properties"] for form in changes["items"]["anyOf"])
    assert {*deed["character"]["enum"]} == {"wren", "bram", "ilse", "odo", "", *new["id"]["enum"]}
    assert (loop["id"]["enum"], loop["sentence"]["enum"]) == (["OL4", ""], [1, 2])
    assert changes["maxItems"] == 12


def test_every_kind_of_entry_can_be_written_under_the_schema():
    entries = [
        entry("1 new new:1 object nail") | {"description": "Bent.", "at": "dock", "count": 3},
        entry("1 open_loop Find the key") | {"importance": "high", "category": "task"},
        entry("1 give wren coins bram") | {"count": 2},
        entry("1 time 3 days") | {"amount": 1.5},
        *(entry(f"1 {kind} - key") for kind in ("take", "drop", "lose", "use", "use_up")),
        *(entry(f"1 {kind} bram goals Sleep") for kind in ("set", "add", "remove")),
        *map(entry, ["1 move bram inn", "1 move bram -", "1 die bram", "1 act odo"]),
        *map(entry, ["1 claim bram It rains", "1 knows bram It rains", "1 resolve_loop OL4 Found"]),
        entry("1 relate bram ilse trust_level low"),
    ]
    assert {each["kind"] for each in entries} == KEYS.keys()
    for each in entries:
        assert parse_entry(as_held_to(reply_schema(), each)) == parse_entry(each) is not None


async def test_a_turn_addressed_to_someone_shows_nobody_elses_mind(ask, scripted_model):
    await ask("Ilse nods to Wren.", action=Action(kind="text", text="Hello.", to="ilse"))
    await ask("Ilse nods to Wren.")
    assert ["by dawn" in request.text for request in scripted_model.requests] == [False, True]


async def test_an_author_may_replace_the_instructions(ask, scripted_model):
    await ask("Fog.", manner=Manner(prompts={"extraction_rules": "Note only the weather."}))
    assert scripted_model.requests[0].messages[0]["content"] == "Note only the weather."


async def test_a_long_scene_is_read_in_parts_against_the_world_so_far(ask, scripted_model):
    def script(request):
        numbers = {text: number for number, text in re.findall(r"(?m)^(\d+)\. (.*)", request.text)}
        if first := numbers.get("Bram finds a bugle."):
            return reply(f"{first} new new:1 object bugle", f"{first} take bram new:1")
        if last := numbers.get("Bram gives Wren the bugle."):
            key = re.search(r"(?m)^(\S+): object bugle; at bram", request.text)[1]
            return reply(f"{last} give bram {key} wren")
        return reply()

    scripted_model.script = script
    crates = {f"c{n}": Item(id=f"c{n}", name=f"crate {n}", place_id="dock") for n in range(500)}
    filler = "The tide turns slowly over the grey mud. " * 200 + "雨" * 3000 + ". "
    ledger = await ask(
        f"Bram finds a bugle. {filler}Bram gives Wren the bugle.",
        {"context_tokens": 2048},
        world=WORLD.but(entities=WORLD.entities | crates),
    )
    assert told(ledger) == ["create bugle", "found:1>bram", "found:1>wren"]
    requests = scripted_model.requests
    assert all(estimate_tokens(each.text) + each.max_tokens <= 2048 for each in requests)
    numbers = [int(n) for each in requests for n in re.findall(r"(?m)^(\d+)\. ", each.text)]
    assert len(requests) > 3
    assert numbers == list(range(1, len(numbers) + 1))


async def test_a_window_too_small_to_read_in_names_the_setting(ask):
    with pytest.raises(ModelError, match="FABLEWIRE_CONTEXT_TOKENS"):
        await ask("Fog.", {"context_tokens": 512})


WORDS = st.sampled_from(
    [
        *WORLD.entities,
        "new:1",
        "new:2",
        "OL4",
        "Ilse",
        "key",
        "Maud",
        "object",
        "character",
        "-",
        "goals",
        "exits",
        "aliases",
        "alive",
        "true",
        "id",
        "place_id",
        "trust_level",
        "facts.eyes",
    ]
)
ENTRIES = st.builds(
    lambda number, kind, words: f"{number} {kind} {' '.join(words)}",
    st.integers(0, 3),
    st.sampled_from(sorted(KEYS)),
    st.lists(WORDS, min_size=1, max_size=4),
)


@given(st.lists(ENTRIES, max_size=30))
def test_no_reply_can_corrupt_canon(entries):
    prose = "Wren, Bram, Ilse and Maud take the key to the inn. Odo drinks the tonic at the mill."
    ledger, world = weigh(prose, *entries), WORLD
    for fact in ledger.facts:
        world = apply(world, fact)
    names = [name_words(entity.name) for entity in world.entities.values()]
    assert len(names) == len(set(names))
    assert all(item.place_id in (None, *world.entities) for item in world.every(Item))
    assert world.entities["ilse"].facts == WORLD.entities["ilse"].facts
    assert world.entities["letter"].place_id == "wren"


@pytest.mark.parametrize(
    ("name", "who"),
    [
        *((name, "ilse") for name in ("Ferrywoman Ilse", "Boatwoman Ilse", "Ilse (ferrywoman)")),
        ("Ilse of the ferry", "ilse"),
        *((name, "found:1") for name in ("Tom Varn", "Ilse Brandt", "The brother of Bram")),
    ],
)
def test_an_epithet_makes_nobody_new_and_a_relative_is_somebody_else(name, who):
    ledger = weigh(f"{name} walks to the inn.", f"1 new new:1 character {name}", "1 move new:1 inn")
    assert told(ledger)[-1] == f"{who}>inn"
