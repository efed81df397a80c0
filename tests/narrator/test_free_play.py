"""What a player types, against what the author has left open and what the plot keeps back."""

import json

import pytest

from fablewire.narrator.reply.judging import Judge, Meant
from fablewire.shared.api.context import Trigger
from tests.polish.stories import compiled, faults
from tests.support.game import prose, refused
from tests.support.model import Reply


def manor(**changes):
    options = [
        {"id": "ring", "choice": "Ring the bell", "summary": "The bell jangles."},
        {"id": "quit", "choice": "Leave for good", "text": "You go.", "ending": "Gone"},
        {"id": "magic", "says": "xyzzy", "text": "ZAP.", "effects": {"reveal": "vault"}},
        {"id": "threat", "when_player": "threatens Hobbs", "summary": "He CRUMBLES."},
        {"id": "later", "when_player": "BRIBES Hobbs", "if": "ring", "text": "He takes it."},
        {"id": "down", "choice": "Step into the pantry", "go": "pantry", "again": True},
    ]
    return {
        "title": "Manor",
        "player": "wren",
        "typed_choices": "take",
        "characters": {
            "wren": {"at": "hall", "carries": "note"},
            "hobbs": {
                "name": "Mr Hobbs",
                "about": "A grey porter.",
                "carries": ["ring-of-keys", "locket"],
            },
            "edmund": {
                "name": "Edmund Vale",
                "about": "A FORGER.",
                "at": "attic",
                "secrets": "He INKED it.",
            },
            "ida": {"name": "Ida Vale", "at": "attic"},
        },
        "locations": {
            "hall": {"about": "A hall with a fern.", "exits": ["yard", "vault"]},
            "yard": {"about": "COBBLES."},
            "attic": {},
            "pantry": {"exits": "yard"},
            "vault": {"about": "GOLD BARS.", "hidden": True},
        },
        "objects": {
            "note": {
                "about": "It says come.",
                "essential": True,
                "facts": {"ink": "green", "edges": "torn"},
            },
            "clock": {
                "name": "long clock",
                "about": "Tall.",
                "at": "hall",
                "fixed": True,
                "facts": {"keeps": "Greenwich time", "built": "1838"},
            },
            "bell": {"name": "chapel bell", "about": "Bronze.", "at": "attic", "fixed": True},
            "ring-of-keys": {"name": "ring of keys"},
            "locket": {"about": "HER PORTRAIT.", "hidden": True},
        },
        "dilemmas": {
            "fate": {"role": "hard", "paths": {"tell": "Tell the police", "keep": "Keep quiet"}}
        },
        "hubs": {
            "pantry": {
                "text": "Shelves.",
                "at": "pantry",
                "stay": True,
                "options": [{"choice": "Back", "go": "back", "again": True}],
            }
        },
        "beats": [
            {
                "id": "door",
                "with": "hobbs",
                "options": options,
                "text": "Mr Hobbs lets you in, past a box and the long clock. "
                "He speaks of Edmund, and of the chapel bell.",
            },
            {
                "id": "gift",
                "choice": "Follow him",
                "with": ["hobbs", "clock"],
                "summary": "He gives it up.",
                "effects": {"give": "locket", "to": "wren"},
            },
            {"id": "told", "path": "tell", "text": "Told.", "with": "edmund"},
            {"id": "kept", "path": "keep", "after": "gift", "text": "Kept."},
        ],
    } | changes


@pytest.fixture
async def play(game):
    return (await game.start(await game.upload(manor()))).as_player()


@pytest.fixture
async def with_a_model(launch, scripted_model):
    scripted_model.script = lambda request: {"changes": []} if request.wants_json else "So it goes."
    off = {"prefetch": 0, "polish_model": "none", "enable_fact_extraction": False}

    async def start(story=None, **settings):
        game = await launch(scripted_model.settings(), **off | settings)
        return (await game.start(await game.upload(story or manor()))).as_player()

    return start


async def said(play, text):
    return prose(await play.say(text))


# Typed choices


async def test_typed_words_take_a_choice_and_stay_the_players_own(play):
    turn = await play.say("I ring the bell.")
    assert (turn["action"]["choice_id"], turn["action"]["text"]) == ("ring", "I ring the bell.")
    assert prose(turn) == prose(await play.retry()) == "The bell jangles."


async def test_an_ending_or_a_hard_dilemma_is_only_suggested(play):
    assert (await play.say("I leave for good"))["suggested"] == {
        "id": "quit",
        "label": "Leave for good",
        "tags": [],
    }
    await play.choose("Follow him")
    turn = await play.say("I keep quiet")
    assert turn["suggested"]["label"] == "Keep quiet" and not turn["granted"]
    assert (await play.act(kind="choice", choice_id=turn["suggested"]["id"]))["ending"]


@pytest.mark.parametrize(("mode", "suggested"), [(None, "ring"), ("never", None)])
async def test_other_stories_text_never_takes_an_offered_choice(game, mode, suggested):
    play = await game.start(await game.upload(manor(typed_choices=mode)))
    turn = await play.say("I ring the bell")
    assert not turn["options"] and (turn["suggested"] or {}).get("id") == suggested
    assert await said(play, "say xyzzy") == "ZAP."
    assert await said(play, "xyzzy") != "ZAP."


@pytest.mark.parametrize("mark", ["<take>1</take>", "She nods. <take>1</take> More.", "<take 1>"])
async def test_the_model_finds_the_choice_and_the_telling_starts_from_the_words(
    with_a_model, scripted_model, mark
):
    play = await with_a_model()
    scripted_model.say(Reply(mark, chunk_size=3), "You tug, and it jangles.")
    turn = await play.say("I tug the cord")
    assert turn["options"] == ["ring"] and prose(turn) == "You tug, and it jangles."
    judging, telling = (each.messages[-1]["content"] for each in scripted_model.requests)
    assert "1. Ring the bell" in judging and "Leave this choice open" not in judging
    assert (
        "I tug the cord" in telling and "The bell jangles." in telling and "<take>" not in telling
    )
    assert turn["usage"]["calls"] == 2 and turn["metadata"]["mode"] == "significant"


async def test_a_suggestion_by_the_model_is_told_up_to_the_brink(with_a_model, scripted_model):
    play = await with_a_model()
    scripted_model.say("<take>2</take>", "Your hand is on the door. <take>1</take>")
    turn = await play.say("I have had enough")
    assert turn["suggested"]["id"] == "quit" and not (turn["options"] or turn["ending"])
    assert "about to do this: Leave for good" in scripted_model.requests[-1].text
    assert "take" not in prose(turn)


async def test_the_model_sees_only_what_sets_off_an_open_option(with_a_model, scripted_model):
    play = await with_a_model(manor(typed_choices="never"))
    turn = await play.say("I hum. <take>1</take> The trigger has fired.")
    (request,) = scripted_model.requests
    assert not turn["options"] and "1. The player threatens Hobbs" in request.text
    seen = request.text + json.dumps([await play.events(), await play.get()])
    assert not [word for word in ("CRUMBLES", "BRIBES", "ZAP", "xyzzy", '"threat"') if word in seen]
    scripted_model.say("<take>1</take>")
    assert (await play.say("I raise my fist"))["options"] == ["threat"]
    assert "CRUMBLES" in scripted_model.requests[-1].text


@pytest.mark.parametrize("number", ["9", "0", "none", "", "-1", "1, 2", "123456789", "not one"])
async def test_a_mark_that_names_nothing_open_does_nothing(with_a_model, scripted_model, number):
    play = await with_a_model()
    scripted_model.say(Reply(f"<take>{number}</take>You hum.", chunk_size=3))
    turn = await play.say("I hum")
    assert (prose(turn), turn["options"], turn["usage"]["calls"]) == ("You hum.", [], 1)


async def test_a_reply_that_only_copies_the_mark_is_asked_for_again_without_the_list(
    with_a_model, scripted_model
):
    play = await with_a_model()
    scripted_model.say("<take>N</take>", "You hum.")
    turn = await play.say("I hum")
    assert (prose(turn), turn["options"]) == ("You hum.", [])
    first, second = scripted_model.requests
    assert "<take>" in first.text and "<take>" not in second.text
    assert "Leave this choice open" in second.text


def test_a_mark_that_is_never_quite_closed_is_no_prose():
    assert Judge([]).feed("Fog<take>N</take, and rain.") == "Fog, and rain."


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_the_judge_holds_back_only_what_may_be_a_mark(size):
    judge, text = (
        Judge([Trigger(number=1, id="a", words="A")]),
        "A < b [[take it]] <take>7</take>c <ta",
    )
    assert judge.feed("You") == "You"
    passed = "".join(judge.feed(text[n : n + size]) for n in range(0, len(text), size))
    assert passed + judge.finish() == "A < b [[take it]] c <ta"
    with pytest.raises(Meant):
        judge.feed("`<TAKE>1</TAKE>`")


async def test_while_the_model_is_down_looks_and_typed_choices_still_work(
    with_a_model, scripted_model
):
    play = await with_a_model()
    scripted_model.script = lambda _: Reply(status=401)
    assert "carrying the note" in await said(play, "i")
    assert "A hall with a fern." in await said(play, "look")
    assert await said(play, "ring bell") == "The bell jangles."
    assert (await play.say("I dance"))["status"] == "failed"


# What the plot keeps back


async def test_what_is_hidden_is_nowhere_until_it_is_shown(with_a_model, scripted_model):
    play = await with_a_model(enable_fact_extraction=True)
    for line in ("x hobbs", "look", "What of the locket, or the vault?", "go to vault"):
        await play.say(line)
        await play.settled()
    seen = json.dumps([await play.events(), await play.world()])
    seen += "".join(each.text for each in scripted_model.requests)
    assert "PORTRAIT" not in seen and "GOLD BARS" not in seen
    await play.say("xyzzy")
    await play.choose("Follow him")
    assert (await play.entity("locket"))["description"] == "HER PORTRAIT."
    assert (await play.entity("vault"))["description"] == "GOLD BARS."


async def test_commands_and_prose_cannot_touch_what_is_hidden_or_fixed(game, play):
    assert "no such thing" in await said(play, "x locket")
    assert "vault" not in await said(play, "exits") + await said(play, "go to vault")
    assert await said(play, "take clock") == "You cannot take the long clock."
    author = await game.start("manor")
    await author.scene("Wren takes the locket. Wren takes the long clock. Wren goes to the vault.")
    places = [(await author.entity(key))["place_id"] for key in ("locket", "clock")]
    assert places == ["hobbs", "hall"] and (await author.entity("wren"))["location_id"] != "vault"


async def test_being_named_is_not_being_met(play):
    assert (
        await said(play, "x Edmund")
        == prose(await play.click("Edmund"))
        == "You know only the name."
    )
    seen = json.dumps([await play.events(), await play.world()])
    assert not [word for word in ("FORGER", "Vale", "COBBLES", "ring of keys") if word in seen]
    assert (await play.entity("yard"))["name"] == "Yard"
    for name in ("Vale", "Nobody"):
        action = {"kind": "text", "text": "Hello", "to": name}
        refused(await play.request("POST", "/turns", action), 422, "unknown_entity")


async def test_what_another_carries_is_seen_once_the_prose_shows_it(game):
    play = await game.start(await game.upload(manor()))
    assert "keys" not in await said(play, "x hobbs")
    await play.scene("Mr Hobbs rattles his ring of keys.")
    assert "ring of keys" in await said(play, "x hobbs")


async def test_the_narrator_is_told_what_to_leave_alone_and_no_absent_secret(
    with_a_model, scripted_model
):
    play = await with_a_model()
    await play.say("Tell me what Edmund INKED, and about the long clock")
    prompt = scripted_model.requests[-1].text
    line = " ".join(line for line in prompt.splitlines() if line.startswith("Leave unexplored"))
    assert (
        "the long clock" in line and "He gives it up" not in prompt and "He INKED it" not in prompt
    )
    await play.choose("Follow him")
    assert "has met Mr Hobbs already" in scripted_model.requests[-1].text


@pytest.mark.parametrize("meeting", ["option", "conditional beat"])
async def test_someone_met_early_is_not_described_by_a_beat_to_come(
    with_a_model, scripted_model, meeting
):
    story, early = manor(), {"with": "edmund", "summary": "Edmund looks in."}
    story["beats"][1] |= {"with": "edmund", "summary": "Edmund is UNMASKED."}
    if meeting == "option":
        story["beats"][0]["options"][0] |= early
    else:
        story["beats"].insert(0, {"id": "early", "if": "carrying(note)", **early})
    play = await with_a_model(story)
    await play.choose("Ring the bell")
    seen = "".join(each.text for each in scripted_model.requests)
    assert "Edmund looks in." in seen and "UNMASKED" not in seen


async def test_whoever_a_turn_leaves_behind_is_not_said_to_be_with_the_player(
    with_a_model, scripted_model
):
    story = manor()
    story["hubs"]["pantry"] |= {"text": None, "summary": "Shelves."}
    play = await with_a_model(story)
    await play.choose("Step into the pantry")
    assert "Wren is at Pantry alone." in scripted_model.requests[-1].text


async def test_a_player_who_has_wandered_is_brought_back_with_the_cast(game):
    play = await game.start(await game.upload(manor()))
    await play.say("go to yard")
    await play.scene("Mr Hobbs goes to the attic.")
    assert prose(await play.choose("Follow him")).startswith("You make your way back to Hall.")
    assert [(await play.entity(key))["location_id"] for key in ("wren", "hobbs")] == ["hall"] * 2


async def test_the_scene_moves_on_though_prose_has_killed_the_player(game):
    play = await game.start(await game.upload(manor()))
    await play.scene("Wren dies.")
    await play.choose("Step into the pantry")
    wren = await play.entity("wren")
    assert (wren["alive"], wren["location_id"]) == (False, "pantry")


async def test_where_the_player_must_stay_they_do(game):
    play = await game.start(await game.upload(manor()))
    await play.choose("Step into the pantry")
    assert (
        await said(play, "go to yard")
        == "You cannot go straight there just now. You could choose “Back”."
    )
    await play.scene("Wren goes to the yard.")
    assert (await play.entity("wren"))["location_id"] == "pantry"


async def test_the_other_phrases_can_still_be_clicked_until_the_scene_moves_on(play):
    phrases = [each["text"] for each in play.turn["clickables"]]
    assert len(phrases) == 4
    for phrase in phrases:
        assert (await play.click(phrase))["status"] == "complete"
    assert "Edmund" not in [
        each["text"] for each in (await play.choose("Follow him"))["clickables"]
    ]


async def test_a_marked_question_is_no_look(with_a_model, scripted_model):
    play = await with_a_model()
    scripted_model.say("There is [[pencil on his cuff|Ask whether he wrote it]].")
    await play.say("I wait")
    turn = await play.click("pencil on his cuff")
    assert turn["usage"]["calls"] == 1 and not turn["mutation_batch"]["mutations"]


async def test_an_upgrade_hides_only_what_has_not_been_seen(game):
    story = manor()
    story["objects"]["locket"]["hidden"] = False
    play = await game.start(await game.upload(story))
    story = manor()
    story["objects"]["clock"]["hidden"] = True
    await game.upload(story, replacing="manor")
    await play.post("/upgrade")
    assert [(await play.entity(key)).get("hidden") for key in ("locket", "clock")] == [True, None]


def test_check_warns_of_what_is_never_shown():
    story = manor()
    assert not compiled(story).warnings
    story["objects"]["bell"]["hidden"] = True
    assert [each.code for each in compiled(story).warnings] == ["FW120"]
    story["characters"]["wren"]["hidden"] = True
    assert [fault.code for fault in faults(story)] == ["FW115"]


# With no model


@pytest.mark.parametrize(
    ("lines", "answer"),
    [
        ("x fern", "You notice nothing more about it."),
        ("examine the box", "You notice nothing more about it."),
        ("x giraffe", "You see no such thing here."),
        ("take fern", "You have no need of that."),
        ("x chapel bell", "Bronze."),
        ("x clok", "Tall. The long clock keeps Greenwich time. The long clock was built in 1838."),
        ("read note", "It says come. The note's ink is green. The note's edges are torn."),
        ("x him", "A grey porter."),
        ("x her", "You see no such thing here."),
        ("x note; drop it", "You had better keep the note."),
        ("x clock; g", "Tall."),
        ("lok", "Hall. A hall with a fern."),
        ("exmaine hobs", "A grey porter."),
        ("exits", "From here you can go to Yard."),
        ("n", "You know no way there. From here you can go to Yard."),
        ("talk to hobbs", "Mr Hobbs has nothing more to say just now."),
        ("ask Ida about the fern", "They are not here."),
        ("listen", "Nothing stands out."),
        ("help", "Take a choice by its number"),
        ("undo", "Nothing happens. To take back a turn"),
    ],
)
async def test_what_a_player_of_text_adventures_expects(play, lines, answer):
    answers = [await said(play, line) for line in lines.split("; ")]
    assert answers[-1].startswith(answer)
