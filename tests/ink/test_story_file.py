"""A story file round a script: `run`, shared variables, the tags and the tests of canon."""

import json
import re
from pathlib import Path

import pytest

from fablewire.polish.compiler import compile_story, enter
from fablewire.polish.passes.passages.plan import Options
from fablewire.shared.api.sources import Sources
from fablewire.shared.errors import Refusal
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.lookahead import yet_to_tell
from fablewire.shared.plot.staging import must_stay
from tests.conformance.test_javascript_rule import assert_agrees
from tests.support.game import body, prose
from tests.support.model import plain_script

WORLD = """
title: The Office
script: main.ink
player: wren
locations: {street: {exits: office}, office: {name: the back office}}
characters: {wren: {at: street}, oda: {at: street}, brann: {hidden: true}}
objects: {key: {at: office, essential: true}}
effects:
  hand_over: [{give: key, to: wren}, {set: oda, alive: false}]
"""
OFFICE = """
EXTERNAL carrying(x)
EXTERNAL alive(x)
EXTERNAL here(x)
EXTERNAL at(x)
VAR gold = 3
Rain. # music: wet
* [Go in # at: the back office] -> office
== office ==
Oda: Sit. # with: oda # stay
- (talk)
{at("office"): In.|Out.} {met("brann"): Brann is here.} {alive("oda"): She waits.}
+ [Ring] # with: brann # at: office
  A man comes. # retell
* [Take the key] # effect: hand_over
  ~ gold += 100
* [Knock # hidden # says: knock, rap # when_player: hammers on the desk]
  It booms.
* {carrying("key")} [Unlock] # ending: Free at Last
  -> out
+ [Leave] -> DONE
- -> talk
== out ==
Air.
-> END
== function met(who) ==
~ return here(who)
"""
INN = """
title: The Inn
script: [talk.ink, more/songs.ink]
state: {gold: {max: 5, show: Gold}, mood: {show: Mood}}
beats:
  - {id: door, text: A door., run: start}
  - id: bar
    text: "You have {gold}."
    options:
      - {id: anywhere, choice: Hum, text: You hum., run: song.chorus, again: true}
      - {choice: Go down, go: cellar}
      - {choice: Brood, if: mood == cross, text: You brood.}
  - {choice: Sleep, run: anywhere, ending: Abed}
hubs:
  cellar: {text: Barrels., run: song, options: [{choice: Go up, go: back}]}
"""
INN_FILES = {
    "talk.ink": """
VAR gold = 2
VAR mood = "calm"
== start ==
Who is there?
* [A friend]
  ~ gold += 9
* [Nobody]
  ~ mood = "cross"
- ->->
== anywhere ==
Night{song:, and a song}.
->->
""",
    "more/songs.ink": "== song ==\nA verse.\n-> chorus\n= chorus\nChorus {song}.\n->->\n",
}


def source(story, files):
    files = {"main.ink": files} if isinstance(files, str) else files
    encoded = {name: text.encode() for name, text in files.items()}
    return Sources.of(story.encode(), "story.yaml", encoded).to_bytes()


def played(playbook, *labels):
    turn = Game.new(playbook).turn().begin()
    for label in labels:
        (key,) = (each.id for each in turn.game.turn().look().offers if each.label == label)
        turn = turn.game.turn().take(key)
    return turn


def told(turn):
    return [said.text for said in turn.script if said.text]


def where(turn, key):
    return turn.world.location_of(key)


@pytest.fixture(scope="module")
def office():
    return compile_story(source(f"{WORLD}state: {{gold: {{max: 9}}}}", OFFICE))


@pytest.fixture(scope="module")
def inn():
    return compile_story(source(INN, INN_FILES))


def test_tags_set_the_scene_and_the_game_gets_them_too(office):
    assert office.warnings == ()
    assert where(played(office), "wren") == "street"
    turn = played(office, "Go in")
    assert told(turn) == ["Oda: Sit.", "In. She waits."]
    assert turn.script[0].tags == ("with: oda", "stay")
    assert [where(turn, key) for key in ("wren", "oda", "brann")] == ["office", "office", None]
    assert must_stay(office, turn.position)


def test_a_place_starts_a_new_scene_whatever_the_order_of_its_lines_tags(office):
    turn = played(office, "Go in", "Ring")
    assert turn.position.scene.cast == ("brann",) and not must_stay(office, turn.position)
    assert not turn.world.entities["brann"].hidden
    assert told(turn)[-1] == "In. Brann is here. She waits."


def test_an_effect_changes_what_canon_answers_and_an_ending_takes_its_title(office):
    turn = played(office, "Go in", "Take the key")
    assert (told(turn), turn.position.values) == (["In."], {"gold": 9})
    ending = played(office, "Go in", "Take the key", "Unlock").game.ending
    assert (ending.id, ending.title) == ("free-at-last", "Free at Last")
    assert played(office, "Go in", "Leave").game.ending.title == "The Office"


def test_what_a_tag_may_yet_need_lies_ahead(office):
    ahead = list(yet_to_tell(office, played(office).position))
    assert {key for tag in ahead for key in tag.entities} == {"oda", "brann"}
    assert "key" in {change.entity_id for tag in ahead for change in tag.effects}


def test_with_no_story_file_the_tags_are_only_the_games():
    script = "Hi. # at: nowhere # effect: x # retell\n* [Go # hidden] # ending: Gone\n-> END"
    playbook = compile_story(Sources.of(script.encode(), "a.ink", {}).to_bytes())
    turn = played(playbook)
    assert [choice.label for choice in turn.game.choices()] == ["Go"]
    assert turn.told[0].beats[0].text == "Hi."
    assert played(playbook, "Go").game.ending.title != "Gone"


def test_the_proof_does_not_count_on_a_hidden_choice():
    with pytest.raises(Refusal) as refusal:
        script = "- (top) Hm. # with: brann\n+ [Wait] -> top\n* [Go # hidden # says: go] -> END"
        compile_story(source(WORLD, script))
    assert "FW501" in [each.code for each in refusal.value.problem.diagnostics]


def test_the_proof_follows_a_run_into_its_knot(inn):
    assert (inn.warnings, inn.unproved) == ((), False)
    files = INN_FILES | {"more/songs.ink": "== song ==\nA verse.\n= chorus\nChorus.\n->->"}
    with pytest.raises(Refusal) as refusal:
        compile_story(source(INN, files))
    fault = refusal.value.problem.diagnostics[0]
    assert (fault.code, fault.file) == ("FW501", "more/songs.ink")


def test_run_calls_a_knot_from_a_beat_a_hub_and_an_option(inn):
    assert told(played(inn)) == ["A door.", "Who is there?"]
    there = ["A friend", "Continue"]
    assert told(played(inn, *there)) == ["You have 5."]
    assert told(played(inn, *there, "Go down")) == ["Barrels.", "A verse.", "Chorus 1."]
    assert told(played(inn, *there, "Go down", "Go up", "Hum")) == ["You hum.", "Chorus 2."]
    last = played(inn, *there, "Hum", "Sleep")
    assert (told(last), last.game.ending.title) == (["Night, and a song."], "Abed")
    assert "Brood" in [each.label for each in played(inn, "Nobody", "Continue").game.choices()]


def test_state_takes_from_the_script_what_it_leaves_out(inn):
    assert (inn.state["gold"].start, inn.state["mood"].of) == (2, ("calm", "cross"))
    state = "state: {n: {show: N}, lit: {show: Lit}, who: {show: Who}}"
    script = 'VAR n = -4\nVAR lit = true\nVAR who = ""\n~ who = "Oda"\nA.'
    frame = entered(f"{WORLD}{state}", script).plot.story.frame
    assert (frame.state["who"].start, frame.state["who"].of) == ("", ("", "Oda"))
    assert frame.state["n"].admits(-1000) and frame.state["lit"].start is True


PURSE = """
VAR coins = 3
-> dock
== dock ==
* [Buy a pie]
  ~ coins SPENDING
  -> dock
* {coins >= 2} [Pay] -> END
"""


def with_a_purse(spending):
    story = "title: T\nscript: main.ink\nstate: {coins: {show: Coins}}"
    return compile_story(source(story, PURSE.replace("SPENDING", spending)))


def test_the_proof_follows_what_is_taken_from_a_shared_number_with_no_bound():
    assert with_a_purse("-= 1").warnings == ()
    with pytest.raises(Refusal) as refused:
        with_a_purse("-= 2")
    (fault,) = refused.value.problem.diagnostics
    assert (fault.code, fault.route) == ("FW501", ("Buy a pie",))


def test_such_a_number_is_soon_given_up_where_it_cannot_be_followed():
    with pytest.raises(Refusal) as refused:
        with_a_purse("= POW(coins, 2)")
    assert [fault.code for fault in refused.value.problem.diagnostics] == ["FW504"]


def test_both_interpreters_agree(node, office, inn):
    assert_agrees(node, [office, inn], 8)


def entered(story, files):
    return enter(source(story, files), "story.yaml", Options())


def found(story, files):
    try:
        diagnostics = entered(story, files).diagnostics
    except Refusal as refusal:
        diagnostics = refusal.problem.diagnostics
    others = (each for each in diagnostics if '"brann"' not in each.message)
    return [str(each.in_story("story.yaml")) for each in others]


@pytest.mark.parametrize(
    ("keys", "ink", "said"),
    [
        ("", "A.\nB. # at: ofice", r'main.ink:2: error FW104: `# at` names "ofice".*\n.*"office"'),
        ("", "A. # at: oda", "main.ink:1: error FW104: .* no such location"),
        ("", "A. # with: oda, odo", r'main.ink:1: error FW104: .*"odo"'),
        ("", "\n* [A # effect: handover]\n- B.", r'main.ink:2: error FW104: .*\n.*"hand_over"'),
        ("", "A. # with:", "main.ink:1: error FW102: this `with` tag is empty"),
        ("", "VAR p = 1\nA. # at: {p}", "main.ink:2: error FW102: .* worked out in play"),
        ("", "A. # at: {street|office}", "main.ink:1: error FW102: .* worked out in play"),
        ("", "A. # says: hello", "main.ink:1: warning FW105: .* not a choice's own"),
        ("", "* [A # hidden]\n* [B]\n- C.", "main.ink:1: warning FW105: .* nothing sets it off"),
        ("", 'EXTERNAL alive(x)\n{alive("key"):A.}', "main.ink:2: error FW104: .* such character"),
        ("beats: [{run: tolk}]", "== talk\nA.\n->->", r'story.yaml:10: error FW104.*\n.*"talk"'),
        ("beats: [{run: f}]", "== function f\nA.", "story.yaml:10: error FW102: .* a function"),
        ("beats: [{run: k}]", "== k(a)\nA.\n->->", "story.yaml:10: error FW102: .* has parameters"),
        ("beats: [{id: 'ink:k', text: A.}]", "A.", "story.yaml:10: error FW103"),
        ("state: {n: false}", "VAR n = 0\nA.", "story.yaml:10: error FW115: .* number on line 1"),
        ("state: {n: 1}", "VAR n = 2\nA.", "story.yaml:10: error FW115: .* 1 here, and as 2"),
        ("state: {n: {max: 1}}", "VAR n = 2\nA.", "story.yaml:10: error FW115: .* starts as 2"),
        ("state: {n: {show: N}}", "LIST n = a\nA.", "story.yaml:10: error FW115: .* a list"),
        ("state: {n: [a, b]}", 'VAR n = "a"\n~ n = "c"', 'main.ink:2: error FW114: .* be "c"'),
        ("state: {Gold: false}", "VAR gold = 0\nA.", r'story.yaml:10: warning FW108.*\n.*"gold"'),
        ("state: {n: {show: N}}", "VAR n = 0\n-> nowhere", "main.ink:2: error FW7"),
    ],
)
def test_a_mistake_is_reported_once_at_its_line(keys, ink, said):
    (diagnostic,) = found(WORLD + keys, ink)
    assert re.match(said, diagnostic), diagnostic


@pytest.mark.parametrize(
    ("story", "said"),
    [
        ("script: mian.ink", r'story.yaml:2: error FW104: .* not among .*\n.*"main.ink"'),
        ("script: ../main.ink", "story.yaml:2: error FW104: .* outside the story's folder"),
        ("beats: [{text: A., run: k}]", "story.yaml:2: error FW101: .* has no script"),
        ("script: main.ink\neffects: {x: {lose: cup}}", "story.yaml:3: error FW106"),
    ],
)
def test_so_is_one_in_naming_the_script(story, said):
    (diagnostic,) = found(f"title: T\n{story}", "A.")
    assert re.match(said, diagnostic), diagnostic


@pytest.mark.parametrize(
    ("cast", "player"),
    [("[Oda, Pip]", "player"), ("[Oda, Pip, Wren]", "wren"), ("[Wren, You]", "you")],
)
def test_nobody_whom_the_player_meets_is_taken_for_the_player(cast, player):
    story = f"title: T\nscript: main.ink\ncharacters: {cast}"
    ink = "Oda: Hello." + (" # with: pip" if "Pip" in cast else "")
    assert entered(story, ink).plot.story.frame.world.player_id == player


def test_the_manuals_story_has_no_faults():
    page = (Path(__file__).parents[2] / "docs" / "ink.md").read_text()
    section = page.partition("## With a story file")[2]
    story, ink = (re.search(rf"```{kind}\n(.*?)```", section, re.S)[1] for kind in ("yaml", "ink"))
    assert compile_story(source(story, ink)).warnings == ()


@pytest.mark.parametrize("has_model", [False, True], ids=["plain", "narrated"])
async def test_the_tags_work_in_a_real_game(launch, scripted_model, has_model):
    def script(request):
        if request.wants_json:
            return plain_script(request)
        deed = re.search(r"(?m)^(\d+)\. .*hammers on the desk", request.text)
        is_deed = deed and "I pound" in request.messages[-1]["content"]
        return f"<take>{deed[1]}</take>" if is_deed else "Boots on the stair."

    scripted_model.script = script
    settings = scripted_model.settings(prefetch=0) if has_model else None
    game = await launch(settings, polish_model="none", extractor_model="none")
    form = [("story", ("story.yaml", WORLD)), ("file", ("main.ink", OFFICE))]
    story = body(await game.http.post("/v1/stories?wait=true", files=form))
    play = await game.start(story["id"])

    turn = await play.choose("Go in")
    assert [each["label"] for each in turn["choices"]] == ["Ring", "Take the key", "Leave"]
    assert (turn["lines"][0]["speaker"], turn["lines"][0]["text"]) == ("oda", "Sit.")
    assert "booms" not in json.dumps(turn) and not scripted_model.requests
    if not has_model:
        await play.say("go to the street")
        assert (await play.entity("wren"))["location_id"] == "office"
    assert "It booms." in prose(await play.say("I pound the table" if has_model else "rap"))

    turn = await play.choose("Ring")
    assert prose(turn).startswith("Boots on the stair." if has_model else "A man comes.")
    assert prose(turn).endswith("In. Brann is here. She waits.")
    assert "retell" in turn["lines"][0]["tags"]
    if not has_model:
        await play.say("go to the street")
        assert (await play.entity("wren"))["location_id"] == "street"
    assert prose(await play.choose("Take the key")).endswith("In. Brann is here.")
    assert (await play.choose("Unlock"))["ending"]["title"] == "Free at Last"


TOLL = """
title: Toll
script: main.ink
state: {gold: {%s}}
options: [{id: alms, says: give alms, if: gold > %d, again: true, do: gold -= 1, text: You give.}]
"""
TOLL_INK = "VAR gold = 3\n+ [Walk]\n- A gate.\n+ {gold >= 2} [Pay]\n- Through.\n-> END"


@pytest.mark.parametrize(
    ("gold", "floor", "route"),
    [
        ("free: up", 2, None),
        ("free: down", 2, "free play makes gold"),
        ("max: 3", 1, "give alms"),
    ],
)
def test_the_proof_follows_free_numbers_and_hidden_options_among_a_scripts_choices(
    gold, floor, route
):
    playbook = compile_story(source(TOLL % (gold, floor), TOLL_INK), accept_dead_ends=True)
    assert [each.code for each in playbook.warnings] == ["FW501"] * bool(route)
    for dead_end in playbook.warnings:
        assert any(step.label.startswith(route) for step in dead_end.steps)
        assert dead_end.state["gold"] in (0, 1)


def test_javascript_takes_a_hidden_option_among_a_scripts_choices(node):
    assert_agrees(node, [compile_story(source(TOLL % ("max: 3", 2), TOLL_INK))], 8)
