"""What a line does to the plot by its words, and by what a model finds in them."""

import json
import random

import pytest

from fablewire.memory.records.standing import Snapshot, Standing
from fablewire.memory.rules import plot
from fablewire.memory.rules.typed import judging
from fablewire.memory.rules.typed.meaning import Reader
from fablewire.polish.compiler import compile_story
from fablewire.shared.api.gathering import gathered
from fablewire.shared.api.turns import Action, Turn
from fablewire.shared.plot.game import Game
from fablewire.shared.typed.commands import actions_in
from tests.polish.stories import compiled
from tests.support.game import Play, body, prose
from tests.support.rounds import rounds


def way(label, go, **more):
    return {"id": label.lower().replace(" ", "_"), "choice": label, "go": go, "again": True} | more


def inn(*more, **changes):
    options = [
        way("Try the kitchen door", "kitchen"),
        way("Go upstairs", "upstairs"),
        way("Unlock the cellar", "cellar", **{"if": "fed"}),
        {"id": "secret", "says": "xyzzy", "go": "cellar"},
        *more,
    ]
    cook = [
        {"id": "fed", "choice": "Offer a treat", "text": "Yum.", "effects": {"use_up": "bun"}},
        {"id": "soup", "choice": "Ask about the soup", "text": "Leek."},
        {
            "id": "knife",
            "choice": "Rob her",
            "text": "Ha.",
            "effects": {"give": "pan", "to": "wren"},
        },
        way("Back out", "back"),
    ]
    return {
        "title": "Inn",
        "player": "wren",
        "state": {"luck": {"max": 6}},
        "characters": {
            "wren": {"at": "hall", "carries": "bun"},
            "cook": {"name": "Mrs Pell", "at": "kitchen", "carries": "pan"},
        },
        "locations": {
            "hall": {"exits": ["kitchen", "landing", "cellar", "yard"]},
            **{key: {} for key in ("kitchen", "landing", "cellar", "loft", "roof", "yard", "road")},
        },
        "objects": {"bun": {}, "pan": {}},
        "hubs": {
            "kitchen": {"at": "kitchen", "with": "cook", "text": "A pan.", "options": cook},
            "cellar": {"at": "cellar", "text": "Damp.", "options": [way("Ascend", "back")]},
            "upstairs": {
                "at": "landing",
                "text": "Stairs.",
                "options": [way("Go higher", "loft"), way("Descend", "back")],
            },
            "loft": {
                "at": "loft",
                "text": "Dust.",
                "options": [way("Go outside", "roof"), way("Slide down", "back")],
            },
            "roof": {"at": "roof", "text": "Wind.", "options": [way("Jump off", "back")]},
        },
        "beats": [
            {"id": "hall", "at": "hall", "text": "A hall.", "options": options},
            {"choice": "Pay the bill", "at": "road", "text": "Away."},
        ],
    } | changes


INK = """
-> hall
=== hall ===
A hall. # at: hall
+ [Try the kitchen door] -> kitchen
+ {kitchen.soup} [Unlock the cellar] -> cellar
+ [Pay the bill] -> END
=== kitchen ===
{~Steam.|Smoke.} # at: kitchen # with: cook
- (here)
* (soup) [Ask about the soup] Leek. -> here
+ [Go away] -> hall
=== cellar ===
Damp. # at: cellar
+ [Ascend] -> hall
"""


@pytest.fixture(scope="module")
def book():
    return compiled(inn())


def begun(playbook, *keys, seed=""):
    game = Game.new(playbook, seed).turn().begin().game
    for key in keys:
        game = game.turn().take(key).game
    standing = Standing(story_version=1, player_id="wren", position=game.position)
    head = Turn(id="turn", number=1, action=Action(kind="opening"))
    known = Snapshot(world=game.world, met=frozenset(game.world.entities))
    return Reader(playbook, standing, game.world, known, lambda: [head], "")


def read(reader, line, **fields):
    return reader.read(Action(kind="text", text=line, **fields))


def listed(reader, action):
    taken = plot.step(reader.playbook, reader.standing, reader.world, action)
    return {x.id: x for x in judging.triggers(reader.playbook, reader.standing, action, taken)}


KITCHEN = "try_the_kitchen_door"


@pytest.mark.parametrize(
    ("start", "line", "taken"),
    [
        ("", "go to the kitchen", KITCHEN),
        ("", "walk into kitchn", KITCHEN),
        ("", "talk to Mrs Pell", KITCHEN),
        ("", "ask Pell about the soup", f"{KITCHEN} soup"),
        ("", "give Mrs Pell the bun", f"{KITCHEN} fed"),
        ("", "go to the roof", "go_upstairs go_higher go_outside"),
        (KITCHEN, "go to the landing", "back_out go_upstairs"),
        (KITCHEN, "give her the bun, then go to the cellar", "fed back_out unlock_the_cellar"),
        (KITCHEN, "I walk away from her", "back_out"),
        ("", "xyzzy, then go to the hall", "secret ascend"),
    ],
)
def test_a_command_is_the_option_that_does_it_even_if_labels_only_suggest(book, start, line, taken):
    action = read(begun(book, *start.split()), line)
    assert (action.taken, action.rest) == (tuple(taken.split()), ())


@pytest.mark.parametrize(
    "line",
    [
        *("I won't go to the kitchen", "should I go to the kitchen?", "the kitchen", "go to yard"),
        *("I refuse to rest and go to the kitchen", 'say "wait, go to the kitchen"', "back"),
        *("drop bun", "give bun to the moon", "go to the kitchen" + " and on" * 500, "go", ", and"),
    ],
    ids=lambda line: line[:30],
)
def test_other_lines_take_nothing(book, line):
    action = read(begun(book), line)
    assert not (action.taken or action.means or action.barred)


def test_words_said_to_someone_are_no_walk(book):
    assert not read(begun(book, KITCHEN), "go to the hall", to="cook").taken


def test_no_more_than_three_are_taken_and_the_rest_is_kept(book):
    action = read(begun(book), "go to the loft, go to the roof and go to the hall")
    assert (len(action.taken), action.rest) == (3, ("go to the hall",))
    assert not listed(begun(book), action)


@pytest.mark.parametrize(
    ("start", "line", "ways"),
    [
        ("", "go to the cellar", ("Try the kitchen door", "Go upstairs")),
        (KITCHEN, "go to the yard", ("Back out",)),
        (KITCHEN, "go to the roof", ("Back out",)),
    ],
)
def test_a_walk_round_the_authors_ways_is_barred(book, start, line, ways):
    action = read(reader := begun(book, *start.split()), line)
    assert action.barred and set(action.ways) == set(ways) and not action.taken
    assert not listed(reader, action)


def test_a_story_that_asks_where_the_player_is_lets_them_walk():
    story = inn({"choice": "Sniff", "if": "at(cellar)", "text": "Mould."})
    assert not read(begun(compiled(story)), "go to the cellar").barred


def test_what_is_grave_or_one_of_several_or_a_robbery_is_only_suggested(book):
    assert book.label(read(begun(book), "go to the road").means) == "Pay the bill"
    assert read(begun(book, KITCHEN), "take the pan").means == "knife"
    action = read(begun(compiled(inn(way("Crawl through the hatch", "kitchen")))), "enter kitchen")
    assert (action.taken, action.means) == ((), KITCHEN)


def test_a_story_may_have_no_typed_choices():
    action = read(begun(compiled(inn(typed_choices="never"))), "go to the kitchen")
    assert (action.taken, action.barred, action.ways) == ((), True, ("Try the kitchen door",))


def test_what_the_dice_will_show_changes_no_meaning():
    gamble = {"id": "bet", "choice": "Place a bet", "do": "luck = roll(6)", "text": "Rattle."}
    ruin = {"auto": True, "if": "luck == 3", "text": "Ruin.", "ending": "Ruin"}
    book = compiled(inn(gamble, ruin, typed_choices="take"))
    actions = [read(begun(book, seed=str(seed)), "I place a bet") for seed in range(12)]
    assert {(action.taken, action.means) for action in actions} == {((), "bet")}


def test_a_script_has_the_same_ways(tmp_path):
    story = {k: v for k, v in inn(script="inn.ink").items() if k not in ("hubs", "beats", "state")}
    (tmp_path / "inn.ink").write_text(INK)
    (path := tmp_path / "inn.yaml").write_text(json.dumps(story))
    reader = begun(compile_story(gathered(path).to_bytes()))
    assert read(reader, "go to the cellar").barred
    action = read(reader, "ask Mrs Pell about the soup and go to the hall")
    assert action.chose == ("Try the kitchen door", "Ask about the soup", "Go away")


@pytest.mark.parametrize(
    ("line", "actions"),
    [
        ("take the bun and the pan", ["take the bun and the pan"]),
        ("eat bread and cheese", ["eat bread and cheese"]),
        ("ok, go north. Then I ring the bell; look", ["ok, go north", "I ring the bell", "look"]),
        ("ask Mrs. Pell about it and then leave", ["ask Mrs. Pell about it", "leave"]),
        ("go and see the cook", ["go and see the cook"]),
    ],
)
def test_a_line_is_cut_only_between_actions(line, actions):
    assert actions_in(line, lambda _: False) == actions


def test_a_model_judges_what_each_option_opens_and_nothing_twice():
    reader = begun(compiled(inn(typed_choices="take")))
    action = read(reader, "What is cooking in there?")
    door = listed(reader, action)[KITCHEN]
    action = judging.as_judged(reader, action, door)
    assert judging.as_judged(reader, action, door) == action
    shut = door.but(id="unlock_the_cellar", after=1)
    assert judging.as_judged(reader, action, shut) == action
    action = judging.as_judged(reader, action, listed(reader, action)["soup"])
    assert (action.taken, action.rest) == ((KITCHEN, "soup"), ())


def test_a_model_may_say_that_the_rest_was_only_more_of_the_same():
    reader = begun(compiled(inn(typed_choices="take")), KITCHEN)
    action = read(reader, "I snatch her skillet and brandish it overhead")
    action = judging.as_judged(reader, action, listed(reader, action)["knife"])
    assert action.rest == ("brandish it overhead",)
    assert judging.as_judged(reader, action, listed(reader, action)[""]).rest == ()


def test_whatever_is_typed_or_judged_only_open_options_are_taken():
    book, chance = compiled(inn(typed_choices="take")), random.Random(1)
    verbs = ["go to", "give bun to", "ask Pell about", "leave", "take", "xyzzy", "back", "kick"]
    nouns = ["kitchen", "cellar", "roof", "hall", "road", "her", "it", "the soup", "pan", ""]
    reader, count = begun(book), 0
    for _ in range(rounds(80, full=5000)):
        parts = (f"{chance.choice(verbs)} {chance.choice(nouns)}" for _ in range(4))
        action = read(reader, " then ".join(list(parts)[: chance.randint(1, 4)]))
        while (found := list(listed(reader, action).values())) and chance.random() < 0.5:
            action = judging.as_judged(reader, action, chance.choice(found))
        assert len(action.taken) <= 3
        for key in action.taken:
            at, count = reader.crossroads(), count + 1
            assert key in {each.id for each in (*at.offers, *at.options)}
            reader = reader.after(key)
        assert not reader.crossroads().game.ending
    assert count > 25


async def test_a_turn_of_several_options_is_retried_saved_and_undone(game):
    play = (await game.start(await game.upload(inn()))).as_player()
    opening, line = play.turn, "ask Pell about the soup, kick the cat and wait"
    for turn in (await play.say(line), await play.retry()):
        assert prose(turn) == "A pan.\n\nLeek." and len(turn["options"]) == 2
        assert turn["undone"] == ["kick the cat", "wait"]
        assert [turn["action"]["choice_id"], *turn["action"]["then"]] == turn["options"]
    save = (await game.http.get(f"/v1/playthroughs/{play.id}/export")).content
    copy = Play(
        game, body(await game.http.post("/v1/playthroughs/import", content=save), 200, 201)["id"]
    )
    assert (await copy.get())["head"]["undone"] == turn["undone"]
    assert (await copy.say("back"))["options"] == ["back_out"]
    await play.rewind(opening)
    assert (await play.entity("wren"))["location_id"] == "hall"
    turn = await play.say("inventory, then go to the kitchen")
    assert (prose(turn), turn["undone"]) == ("You are carrying the bun.", ["go to the kitchen"])
