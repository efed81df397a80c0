"""The map's routes. Each is played again by the interpreter, in a world that is really changed."""

import json
import random

import pytest

from fablewire.examples import bundled_stories
from fablewire.polish.compiler import compile_story
from fablewire.polish.proving import directions
from fablewire.polish.route_finding import find_route
from fablewire.shared.api.gathering import gathered
from fablewire.shared.plot.game import Game
from tests.conformance import rule
from tests.conformance.test_javascript_rule import sound_stories
from tests.support.reading import read_along
from tests.support.rounds import rounds
from tests.support.voyage import unchecked, voyage


def ask(playbook, traced=(), **goal):
    request = json.dumps({"goal": goal, "traced": list(traced)}).encode()
    stored = playbook if isinstance(playbook, bytes) else playbook.to_bytes()
    return json.loads(find_route(request, stored, lambda _: None))


def taking(*moves):
    """The opening, and then these: ids to take, or whole moves."""
    made = ({"kind": "take", "id": each} if isinstance(each, str) else each for each in moves)
    return [{"kind": "opening"}, *made]


def route(playbook, *traced, **goal):
    """What the route takes, sets or supposes after the opening."""
    found = ask(playbook, taking(*traced), **goal)
    assert found["outcome"] == "found"
    assert {*goal.get("options", ())} <= taken_by(playbook, found["moves"])
    ways = {way.id: way.grants[0] if way.grants else "on" for way in playbook.choices}
    return [
        ways.get(key, key) if kind == "take" else f"{kind} {key} {move['value']}"
        for move in found["moves"][1:]
        for kind, key in [(move["kind"], move["id"])]
    ]


def taken_by(playbook, moves):
    game = Game.new(playbook)
    for move in moves:
        key, dice = move["id"], list(move["rolls"])
        offered = {choice.id: choice.label for choice in game.choices()}
        made = {
            "opening": {},
            "take": {"choose": offered[key]} if key in offered else {"hidden": key},
            "set": {"set": {key: move.get("value")}},
            "suppose": {"canon": {f"{move.get('test')}({key})": move.get("value")}},
        }[move["kind"]]
        game, _ = rule.step(game, made, lambda _, dice=dice: dice.pop(0), opening=not made)
        assert not dice
    return set(game.position.counts)


def option(key, when=None, **more):
    return {"id": key, **({} if "says" in more else {"choice": key}), "if": when, **more}


def room(*options, **story):
    beats = [{"id": "room", "text": "A room.", "options": options}, "The end."]
    return unchecked({"title": "A Room", "beats": beats, **story})


@pytest.mark.slow
def test_it_finds_just_the_options_that_the_proof_says_can_be_taken():
    """Each search starts from the route before, as one click follows another."""
    for playbook in sound_stories(range(100, rounds(120, full=160))):
        never = {warning.node for warning in playbook.warnings if warning.code == "FW502"}
        keys, traced = [each.id for each in playbook.options], []
        for key in random.Random(0).sample(keys, len(keys)):
            found = ask(playbook, traced, options=[key])
            assert found["outcome"] == ("no_route" if key in never else "found"), playbook.title
            assert key in never or key in taken_by(playbook, found["moves"]), (playbook.title, key)
            traced = found["moves"] or traced


def check_every_passage(files):
    assert files
    for file in files:
        playbook = compile_story(file.read_bytes(), accept_splits=True)
        stored = playbook.to_bytes()
        for passage in playbook.passages:
            way = {move["id"] for move in ask(stored, passage=passage.id)["moves"]}
            _, read = read_along(
                playbook, lambda offered, way=way: next((c for c in offered if c.id in way), None)
            )
            tellings = {passage.id, *(variant.id for variant in playbook.variants(passage.id))}
            assert tellings & set(read), (file.name, passage.id)


def test_it_reaches_every_passage_variant_and_residue_of_each_case(cases):
    files = sorted((cases / "stories").iterdir())
    check_every_passage([file for file in files if not file.name.startswith("refuse-")])


def test_and_of_each_corpus_story(corpus):
    check_every_passage(sorted((corpus / "stories").iterdir()))


@pytest.mark.slow
def test_it_crosses_a_long_story_to_an_ending_that_an_early_option_opens():
    playbook = unchecked(voyage(12))
    for key in (each.id for each in playbook.options if each.ending):
        assert route(playbook, options=[key])[-1] == key


def test_it_tries_many_dice_and_a_wide_number_and_says_when_it_gives_up(monkeypatch):
    playbook = room(
        option("throw", do="luck = roll(100) + roll(100)"),
        option("work", do="gold += 1", again=True),
        option("lucky", "luck > 190 and score == 4321"),
        option("rich", "gold == 900"),
        state={
            "luck": {"max": 200},
            "gold": {"max": 900},
            "score": {"max": 9999, "set_by": "game"},
        },
    )
    assert sorted(route(playbook, options=["lucky"])) == ["lucky", "set score 4321", "throw"]
    monkeypatch.setattr(directions, "ALLOWANCE", 500)
    assert ask(playbook, options=["rich"]) == {"outcome": "gave_up", "moves": []}


def test_it_keeps_the_traced_moves_up_to_the_one_that_spoils_the_goal():
    idle = [option(key) for key in "abcde"]
    playbook = room(*idle, option("spoil"), option("goal", "not spoil"))
    assert route(playbook, *"abc", "spoil", *"de", options=["goal"]) == [*"abc", "goal"]
    assert route(playbook, *"abc", options=["goal"]) == [*"abc", "goal"]
    assert route(playbook, *"abc", options=["b"]) == [*"ab"]
    assert route(playbook, "a", "a", "b", options=["goal"]) == ["a", "goal"]


def test_it_keeps_a_traced_roll_unless_the_goal_needs_another():
    playbook = room(
        option("throw", do="luck = roll(6)"),
        option("fair", "luck > 2"),
        option("best", "luck == 6"),
        state={"luck": {"max": 6}},
    )
    traced = taking({"kind": "take", "id": "throw", "rolls": [4]})
    rolled = [ask(playbook, traced, options=[key])["moves"][1]["rolls"] for key in ("fair", "best")]
    assert rolled == [[4], [6]]


def test_it_rolls_no_dice_that_it_can_do_without():
    chores = [option("sweep", do="coins += 2"), option("scrub", "sweep", do="coins += 4")]
    gamble, coins = option("gamble", do="coins += roll(6)"), {"coins": {"max": 20}}
    playbook = room(gamble, *chores, option("buy", "coins >= 6"), state=coins)
    assert route(playbook, options=["buy"]) == ["sweep", "scrub", "buy"]

    # One roll cannot be helped, and the other can.
    knock = option("knock", do="luck = roll(2)")
    buy = option("buy", "coins >= 6 and knock")
    playbook = room(gamble, knock, *chores, buy, state={**coins, "luck": {"max": 2}})
    assert sorted(route(playbook, options=["buy"])) == ["buy", "knock", "scrub", "sweep"]


def test_nor_does_it_in_a_script(tmp_path):
    (script := tmp_path / "yard.ink").write_text("""\
VAR coins = 0
- (yard)
+ [Gamble]
  ~ coins = RANDOM(1, 6)
* [Sweep]
  ~ coins += 2
* {coins == 2} [Scrub]
  ~ coins += 4
* {coins >= 6} [Buy] -> END
- -> yard
""")
    playbook = compile_story(gathered(script).to_bytes())
    _, *sure = playbook.program.offers
    assert [move["id"] for move in ask(playbook, way=sure[-1])["moves"][1:]] == sure


@pytest.mark.slow
def test_the_route_to_an_examples_ending_is_the_sure_one():
    playbook = compile_story(bundled_stories()["last-couple-standing"].read_bytes())
    ending = next(each for each in playbook.passages if "compliments" in each.beats)
    moves = ask(playbook, taking(), passage=ending.id)["moves"]
    assert len(moves) > 10 and not any(move["rolls"] for move in moves)


def test_past_the_move_that_it_must_change_it_takes_the_paths_that_were_traced():
    beats, dilemmas, tails = [], {}, []
    for n in range(5):
        dilemmas[f"fork{n}"] = {"paths": {key: {"choice": key} for key in (f"l{n}", f"r{n}")}}
        beats.append({"id": f"at{n}", "text": "A fork.", "after": tails})
        tails = [f"by_{key}" for key in dilemmas[f"fork{n}"]["paths"]]
        beats += [{"id": t, "text": t, "after": [f"at{n}"], "path": t[3:]} for t in tails]
    beats.append({"id": "inn", "text": "An inn.", "after": tails})
    beats[-1]["options"] = [option("goal", "r0 and r3")]
    playbook = unchecked({"title": "Forks", "dilemmas": dilemmas, "beats": [*beats, "The end."]})
    for paths in (["l0", "r1", "l2", "l3", "r4"], ["l0", "l1", "r2", "l3", "l4"]):
        traced, _ = read_along(
            playbook, lambda ways, own=paths: next(c for c in ways if {*c.grants} <= {*own})
        )
        found = [each for each in route(playbook, *traced, options=["goal"]) if each != "on"]
        assert found == ["r0", *paths[1:3], "r3", paths[4], "goal"]


def test_it_uses_offered_choices_if_it_can_and_else_only_the_aids_that_it_needs():
    playbook = room(
        option("spoil"),
        option("xyzzy", says=["xyzzy"], do="gold = 3"),
        option("plugh", says=["plugh"], do="gold += 1"),
        option("work", "not spoil", do="gold += 1", again=True),
        option("buy", "gold == 3 or tide == 2 or carrying(key)"),
        option("magic", "plugh and gold == 3"),
        option("unlock", "carrying(key) and alive(cat)"),
        state={"gold": {"max": 3}, "tide": {"max": 2, "set_by": "game"}},
        objects=["key"],
        characters=["cat"],
    )
    assert route(playbook, options=["buy"]) == [*["work"] * 3, "buy"]
    assert route(playbook, "spoil", options=["buy"]) == [*["work"] * 3, "buy"]
    assert route(playbook, "spoil", "xyzzy", options=["buy"]) == ["spoil", "xyzzy", "buy"]
    assert sorted(route(playbook, options=["magic"])) == ["magic", "plugh", "work", "work"]
    assert route(playbook, options=["unlock"]) == ["suppose key True", "unlock"]
    supposed = {"kind": "suppose", "test": "carrying", "id": "key", "value": True}
    assert route(playbook, "spoil", supposed, options=["buy"])[1:] == ["suppose key True", "buy"]


def test_it_has_the_story_bring_canon_about_before_it_supposes_free_play():
    playbook = room(
        option("unlock", "carrying(key)"),
        option("pry", "carrying(bar)", effects=[{"give": "key", "to": "you"}]),
        option("lift", effects=[{"give": "bar", "to": "you"}]),
        objects=["key", "bar"],
        characters=["you"],
        player="you",
    )
    assert route(playbook, options=["unlock"]) == ["lift", "pry", "unlock"]


def test_free_play_may_change_its_answer_between_a_choice_and_what_it_sets_off():
    playbook = room(
        option("show", "carrying(key)"),
        {"id": "missed", "auto": True, "if": "show and not carrying(key)", "text": "Gone."},
        objects=["key"],
    )
    expected = ["suppose key True", "show", "suppose key False", "read-on"]
    assert route(playbook, options=["missed"]) == expected


def test_a_way_on_counts_though_an_option_sends_the_player_along_it():
    hubs = {"cellar": {"text": "Dark.", "options": [option("crawl", go="onward")]}}
    first = {"text": "A cell.", "until": "false", "options": [option("dig", go="cellar")]}
    playbook = unchecked({"title": "Out", "hubs": hubs, "beats": [first, "The end."]})
    (way,) = playbook.choices
    assert route(playbook, way=way.id) == route(playbook, "dig", "crawl", way=way.id)
    assert route(playbook, way=way.id) == ["dig", "crawl"]
    assert route(playbook, hub="cellar") == ["dig"]


def test_a_route_that_the_interpreter_cannot_follow_does_not_show_that_there_is_none(monkeypatch):
    def astray(*_):
        raise directions.Astray

    monkeypatch.setattr(directions.Walker, "replay", astray)
    playbook = room(option("wait"))
    with pytest.raises(directions.GaveUp):
        directions.Directions(playbook).route(Game.new(playbook), None)
