"""The second look, and the readings that went wrong without it, on a world with many namesakes."""

import re

import pytest

from fablewire.extractor.model import second_look
from fablewire.polish.compiler import compile_story
from fablewire.shared.api.turns import Action
from fablewire.shared.api.usage import Account
from fablewire.shared.model import Bill, ModelError
from fablewire.shared.model.client import open_model
from fablewire.shared.world.canon import fold
from fablewire.shared.world.changes import Move
from fablewire.shared.world.entities import Character
from tests.extractor.stage import codes, entry, read, reply, told
from tests.support.model import Reply

INN = """
title: The Inn
player: tamsin
opening: Evening.
characters:
  tamsin: {name: Tamsin, at: inn, carries: [coins, cloak, key, purse, arrows]}
  hobb: {name: Hobb, at: inn}
  pell: {name: Pell, at: inn}
  ash: {name: Mr. Ash, at: inn}
  wick: {name: Lady Wick, at: inn}
  oddie: {name: Mrs Oddie, at: inn}
  guard: {name: Guard, at: inn}
  roe: {name: Anna Roe, at: inn}
  pike: {name: Anna Pike, at: inn}
  stranger: {name: the hooded stranger, at: inn}
locations: {inn: {exits: [cellar, yard]}, cellar: {}, yard: {}}
objects:
  lamp: {at: inn}
  chest: {at: inn}
  coins: {name: silver coins}
  arrows: {count: 12}
  purse: {}
  cloak: {}
  key: {name: iron key}
"""
WORLD = compile_story(INN.encode()).world


def statements(request):
    return dict(re.findall(r"(?m)^(s\d+) \(sentence \d+\): (.*)", request.text))


def answering(request, verdict):
    return {key: verdict(text) for key, text in statements(request).items()}


@pytest.fixture
async def look(scripted_model):
    """Reads with a reply, and a second look that gives one verdict, or else the reply given."""
    model = open_model(scripted_model.settings(), "extractor")

    async def look(prose, *entries, verdict=True, mode="always", event=None, limits=None, **others):
        def script(request):
            if request.shape == "SceneChanges":
                return reply(*entries) | {"event": event}
            if isinstance(verdict, bool):
                return answering(request, lambda _: verdict)
            return verdict(request) if callable(verdict) else verdict

        scripted_model.script = script
        settings = scripted_model.settings(second_look=mode, **limits or {})
        return await read(prose, model=model, settings=settings, **{"world": WORLD, **others})

    yield look
    await model.close()


def looks(scripted_model):
    return [each for each in scripted_model.requests if each.shape == "SecondLook"]


@pytest.mark.parametrize(
    ("prose", "facts"),
    [
        ("Mrs. Ash dies.", ""),
        ("Mr. Ash dies.", "ash.alive=False"),
        ("Lord Wick takes the lamp.", ""),
        ("A second guard runs in. Hobb kills the second guard.", ""),
        ("Hobb kills another Guard.", ""),
        ("Tamsin Crake takes the lamp.", ""),
        ("Hobb picks up his cloak.", ""),
        ("Hobb picks up Pell's cloak.", ""),
        ("Hobb picks up your cloak.", "cloak>hobb"),
        ("What do you do?\n1. You take the lamp.\n2. You go to the cellar.", ""),
        (
            "You could:\n\n- You take the lamp.\n- Hobb dies.\n\nHobb walks to the yard.",
            "hobb>yard",
        ),
        ("This happens:\n1. You take the lamp.", "lamp>tamsin"),
        ('A woman glares at Pell. "The well has gone dry," she says.', ""),
        ('Pell glares at the woman. "The well has gone dry," she says.', ""),
        ('Pell glares. She spits. "The well is dry," she says.', "pell.claims+The well is dry."),
        ('"The well has gone dry." You ask whether it has rained.', ""),
        ("Anna Pike looks up. Anna takes the lamp.", "lamp>pike"),
        ("Anna Pike nods to Anna Roe. Anna takes the lamp.", ""),
        ("You pay Hobb two of your twenty silver coins.", "2coins>hobb"),
        ("You give Hobb a few silver coins.", ""),
        ("You give Hobb three arrows. Hobb takes the arrows.", "3arrows>hobb"),
        ("You give Hobb an arrow. Hobb gives Pell the arrow.", "1arrows>hobb|arrows>pell"),
        ("You burn five arrows.", "5arrows gone"),
        ("You put the key in the chest. Hobb takes the chest.", "key>chest|chest>hobb"),
        ("You put the key in your purse. You give Hobb the key.", "key>purse|key>hobb"),
        ("You lose the key.", "key>None"),
        ("Three days pass, and the river does not drop.", "259200s"),
        ("An hour later Hobb is in the yard.", "3600s|hobb>yard"),
        ('If three days pass, all is lost. "Two days later," he says.', ""),
    ],
)
async def test_the_rules_change_the_right_person_and_thing(prose, facts):
    ledger = await read(prose, world=WORLD)
    assert ("|".join(told(ledger)), codes(ledger)) == (facts, [])


async def test_someone_unnamed_is_not_the_dead_man_beside_them():
    prose = 'Hobb dies.\n\nThe priest kneels beside Hobb. "It was a quick end," he says.'
    assert codes(await read(prose, world=WORLD)) == []


async def test_time_that_the_action_took_does_not_pass_twice():
    assert told(await read("Three days pass.", elapsed_seconds=259_200)) == []
    assert told(await read("Three days pass.", elapsed_seconds=200)) == ["259000s"]


@pytest.mark.parametrize("mode", ["always", "never"])
@pytest.mark.parametrize(
    ("prose", "entries", "facts"),
    [
        (
            "Mrs. Ash dies.",
            "1 new new:1 character Mrs. Ash|1 die new:1",
            "create Mrs. Ash|found:1.alive=False",
        ),
        (
            "A second guard runs in. Hobb kills the second guard.",
            "1 new new:1 character Second Guard|2 die new:1",
            "create Second Guard|found:1.alive=False",
        ),
        (
            "Sam Oddie drowned at his pumps.",
            "1 new new:1 character Sam Oddie|1 die new:1",
            "create Sam Oddie|found:1.alive=False",
        ),
        (
            "A tinker called Tamsin Crake comes in. Tamsin Crake takes the lamp.",
            "1 new new:1 character Tamsin Crake|2 take new:1 lamp",
            "create Tamsin Crake|found:1>inn|lamp>found:1",
        ),
        (
            "Hobb picks up his own cloak.",
            "1 new new:1 object Hobb's cloak|1 take hobb new:1",
            "create Hobb's cloak|found:1>hobb",
        ),
        (
            "You pay Hobb two of your twenty silver coins.",
            "1 new new:1 object two silver coins|1 give tamsin new:1 hobb",
            "create two silver coins|found:1>hobb",
        ),
        ("You pay Hobb two of your silver coins.", "1 give tamsin coins hobb", "2coins>hobb"),
        (
            "You hand Hobb two arrows.",
            "1 new new:1 object two arrows|1 give tamsin new:1 hobb",
            "2arrows>hobb",
        ),
        ("You share the arrows with Hobb.", "1 give tamsin arrows hobb 6", "6arrows>hobb"),
        ("You hand Hobb the key.", "1 give tamsin key hobb 1", "key>hobb"),
        (
            'A boy runs in. "I am Pip," he says. Pip takes the lamp.',
            "2 new new:1 character Pip|3 take new:1 lamp",
            "create Pip|found:1>inn|lamp>found:1",
        ),
        (
            'The hooded stranger stands. "I am Corvina," she says. Corvina takes the lamp.',
            "2 add stranger aliases Corvina|3 take stranger lamp",
            "stranger.aliases+Corvina|lamp>stranger",
        ),
        ("Anna Pike looks up. Anna takes the lamp.", "2 take pike lamp", "lamp>pike"),
        (
            "Anna Pike nods. Anna runs to the yard.",
            "2 new new:1 character Anna|2 move new:1 yard",
            "pike>yard",
        ),
        ("Two days go by.", "1 time 2 days", "172800s"),
        ("The key slips from your hand and is lost.", "1 lose tamsin key", "key>None"),
    ],
)
async def test_a_right_reading_is_kept_of_the_right_person(look, prose, entries, facts, mode):
    ledger = await look(prose, *entries.split("|"), mode=mode)
    assert ("|".join(told(ledger)), ledger.drops) == (facts, [])


async def test_a_newcomer_has_a_place_and_another_of_one_name_is_told_apart(look):
    guard = entry("1 new new:1 character Guard") | {"at": "inn"}
    ledger = await look("A guard runs in, and dies.", guard, "1 die new:1")
    dead = [
        (each.name, each.location_id) for each in ledger.world.every(Character) if not each.alive
    ]
    assert dead == [("Guard (2)", "inn")]


@pytest.mark.parametrize(("verdict", "who"), [(True, "hobb"), (False, "found:1"), ("?", "found:1")])
async def test_a_newcomer_is_someone_known_only_if_the_second_look_says_so(look, verdict, who):
    entries = "1 new new:1 character Innkeeper Hobb", "1 move new:1 yard"
    ledger = await look("Innkeeper Hobb walks to the yard.", *entries, verdict=verdict)
    assert told(ledger)[-1] == f"{who}>yard"


async def test_a_newcomer_with_the_name_of_another_kind_of_thing_is_dropped(look):
    ledger = await look("Hobb waits.", "1 new new:1 object Hobb")
    assert (told(ledger), ledger.dropped) == ([], {"breaks_canon": 1})


async def test_a_share_of_a_pile_may_be_named_by_its_own_id(look):
    world = fold(WORLD, [Move(entity_id="arrows", value="hobb", count=3)])
    ledger = await look("Hobb gives Pell his arrows.", "1 give hobb arrows~2 pell", world=world)
    assert ledger.world.share_at(world.entities["arrows"], "pell").count == 3


THEFT = "When you wake, the purse is gone. So is Pell, and there is no one left inside Hobb's coat."
DOUBTED = "1 take pell purse tamsin", "2 die hobb"


async def test_what_is_doubted_is_asked_in_one_call_and_kept_if_confirmed(look, scripted_model):
    ledger = await look(THEFT, *DOUBTED, verdict=lambda r: answering(r, lambda s: "takes" in s))
    assert told(ledger) == ["purse>pell"]
    ((change, sentence, reason),) = ((d.change, d.sentence, d.reason) for d in ledger.drops)
    assert (change, reason) == ("Hobb dies, or is found to be dead.", "denied")
    assert sentence.startswith("So is Pell")
    (request,) = looks(scripted_model)
    assert "1. When you wake" in request.text
    assert request.schema == {
        "type": "object",
        "properties": {"s1": {"type": "boolean"}, "s2": {"type": "boolean"}},
        "required": ["s1", "s2"],
        "additionalProperties": False,
    }


async def test_with_nothing_to_ask_there_is_no_call(look, scripted_model):
    ledger = await look("Hobb takes the lamp.", "1 take hobb lamp", "1 take hobb crown")
    assert (told(ledger), looks(scripted_model)) == (["lamp>hobb"], [])


async def test_what_cannot_be_undone_is_asked_however_plain(look):
    entries = "1 die hobb", "2 use_up pell lamp"
    assert told(await look("Hobb dies. Pell smashes the lamp.", *entries, verdict=False)) == []


@pytest.mark.parametrize(
    ("prose", "proposed"),
    [
        ("You count five crowns out of the purse for Hobb.", "1 give tamsin purse hobb"),
        ("You pay Hobb, and the purse is lighter.", "1 give tamsin purse hobb 5"),
        ("Hobb picks up his own cloak.", "1 take hobb cloak"),
        ('A woman glares at Pell. "The well is dry," she says.', "2 claim pell The well is dry"),
        ("Mrs. Ash dies.", "1 die ash"),
        ("It will take three days.", "1 time 3 days"),
    ],
)
async def test_a_likely_mistake_is_doubted(look, prose, proposed):
    assert told(await look(prose, proposed, mode="never")) == []


async def test_a_confirmation_does_not_outweigh_a_rule_of_canon(look):
    ledger = await look("Rain falls.", "1 give hobb key pell", "1 give tamsin arrows pell 13")
    assert (told(ledger), ledger.dropped) == ([], {"breaks_canon": 2})


@pytest.mark.parametrize(
    "broken", ["No.", {"s1": True}, {"s1": "yes", "s2": 1, "s3": None}, Reply(status=401)]
)
async def test_a_second_look_that_fails_confirms_nothing(look, broken):
    prose = f"{THEFT} The flood drowns Pell at last."
    ledger = await look(prose, *DOUBTED, "3 die pell", verdict=broken)
    assert told(ledger) == []
    assert [each.reason for each in ledger.drops][-1] == "unconfirmed"


@pytest.mark.parametrize(("knows", "facts"), [(True, ["purse>pell"]), (False, [])])
async def test_a_model_is_tested_once_and_must_earn_it(look, scripted_model, knows, facts):
    def answer(request):
        if "Greta" in request.text and knows:
            return {f"s{n}": right for n, (*_, right) in enumerate(second_look.TEST, 1)}
        return answering(request, lambda _: True)

    for _ in range(2):
        assert told(await look(THEFT, DOUBTED[0], verdict=answer, mode="auto")) == facts
    assert ["Greta" in each.text for each in looks(scripted_model)] == [True] + [False] * 2 * knows


async def test_one_players_spent_budget_does_not_fail_the_model_for_all(scripted_model):
    async def refuse(_):
        return "refused"

    settings = scripted_model.settings(tokens_per_owner_per_day=1)
    model = open_model(settings, "extractor", on_reserve=refuse)
    with pytest.raises(ModelError, match="budget"):
        await second_look.READER.passed(model, settings, Bill(Account(payer="ann")))
    assert second_look.READER.verdict(model, settings) is None
    await model.close()


async def test_a_scene_too_long_for_one_look_is_asked_about_near_its_sentences(
    look, scripted_model
):
    prose = "The tide turns slowly over the grey mud. " * 150
    ledger = await look(f"{THEFT} {prose}", *DOUBTED[:1], limits={"context_tokens": 2048})
    assert told(ledger) == ["purse>pell"]
    (request,) = looks(scripted_model)
    assert request.text.count("The tide") < 5


@pytest.mark.parametrize(
    ("event", "entries", "kept"),
    [
        ("Hobb took the lamp.", [], True),
        ("A dragon burnt the inn.", [], False),
        ("Hobb took the lamp, and died.", ["1 die hobb"], False),
    ],
)
async def test_the_turns_event_is_held_to_the_prose_and_never_asked_about(
    look, scripted_model, event, entries, kept
):
    ledger = await look("Hobb takes the lamp.", *entries, event=event, verdict=False)
    assert (ledger.event, len(ledger.drops)) == (event * kept, (not kept) + len(entries))
    assert [len(statements(each)) for each in looks(scripted_model)] == [1] * len(entries)


async def test_the_reader_is_given_the_action_and_may_file_entries_under_their_kinds(
    look, scripted_model
):
    filed = {"take": {"sentence": 1, "character": "tamsin", "object": "lamp", "count": None}}
    ledger = await look("You take the lamp.", filed, action=Action(kind="text", text="Grab it"))
    assert told(ledger) == ["lamp>tamsin"]
    assert "The player tried: Grab it" in scripted_model.requests[0].text
