"""Whom and what the plot ahead needs, worked out from its program."""

import pytest

from fablewire.polish.compiler import compile_story
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.needs import Needs
from fablewire.shared.world.canon import fold
from fablewire.shared.world.changes import Set
from tests.ink.test_story_file import played, source
from tests.polish.stories import compiled

ALIVE = {"if": "alive(cook)"}
ASKING = {"choice": "Ask", "text": "Stew.", "with": "cook"}
WAITING = {"choice": "Wait", "text": "Rain."}
LATER = {"text": "A wave.", "with": "cook", **ALIVE}


def yard(*later, options=(), **more):
    first = {"at": "yard", "with": "cook", "text": "A yard.", "options": list(options)}
    last = {"choice": "Sleep", "text": "Night."}
    characters = {"you": {"carries": "key"}, "cook": {"name": "Mrs Cook"}}
    return {
        "title": "Yard",
        "player": "you",
        "characters": characters,
        "locations": ["yard", "hall"],
        "objects": {"key": {"name": "brass key"}},
        "beats": [first, {"choice": "Go in", "text": "A hall."}, *later, last],
        **more,
    }


def needed(playbook, *labels):
    return Needs(playbook, played(playbook, *labels).position).find().needed.keys() - {"you"}


@pytest.mark.parametrize(
    ("story", "wanted"),
    [
        (yard(), ""),
        (yard({"text": "A wave.", "with": "cook"}), "cook"),
        (yard({"text": "Mrs Cook rows you over."}), "cook"),
        (yard({"text": "Mrs Cook: Stew?"}, LATER), "cook"),
        (yard({"text": "You think of Mrs Cook."}, LATER), ""),
        (yard({"text": "{alive(cook): Mrs Cook waves.}"}, state={"wet": False}), ""),
        (yard(LATER), ""),
        (yard(LATER | {"if": "not alive(cook)"}), ""),
        (yard(LATER | {"if": "alive(cook) or carrying(key)"}), "cook"),
        (yard(LATER | {"if": "alive(cook) and carrying(key)"}), ""),
        (yard(LATER | {"if": "here(cook)"}), "cook"),
        (yard(LATER, {"text": "Again.", "with": "cook"}), "cook"),
        (yard(LATER | {"options": [ASKING]}), ""),
        (yard(options=[WAITING]), "cook"),
        (yard(LATER, options=[WAITING]), ""),
        (yard(LATER, options=[WAITING | {"text": "She hums."}]), "cook"),
        (yard(options=[ASKING | ALIVE, WAITING]), ""),
        (yard({"text": "You turn the brass key."}), "key"),
        (yard({"text": "A lock.", "effects": {"use_up": "key"}}), "key"),
        (yard({"text": "A lock.", "effects": {"use_up": "key"}, "if": "carrying(key)"}), ""),
    ],
)
def test_a_use_protects_unless_canon_is_asked_on_the_way_to_it(story, wanted):
    assert needed(compiled(story)) == set(wanted.split())


def test_an_option_that_is_spent_needs_nobody():
    playbook = compiled(yard(options=[ASKING]))
    assert (needed(playbook), needed(playbook, "Ask")) == ({"cook"}, set())


def test_a_guard_on_the_way_into_a_hub_is_no_guard_inside_it():
    leave = {"choice": "Leave", "go": "back", "again": True}
    asking = {"choice": "Ask where she was", "text": "Out."}
    hubs = {"kitchen": {"text": "Steam.", "with": "cook", "options": [asking, leave]}}
    playbook = compiled(yard(options=[{"choice": "Call", "go": "kitchen", **ALIVE}], hubs=hubs))
    assert (needed(playbook), needed(playbook, "Call")) == (set(), {"cook"})
    assert Needs(playbook, played(playbook, "Call").position).find().staying == {"cook"}


def test_an_ending_for_a_death_provides_for_all_that_would_have_followed():
    hanged = {"auto": True, "if": "not alive(cook)", "text": "A rope.", "ending": "Hanged"}
    story = yard({"text": "A wave.", "with": "cook"})
    assert needed(compiled(story | {"options": [hanged]})) == set()
    mourned = {key: hanged[key] for key in ("auto", "if", "text")}
    assert needed(compiled(story | {"options": [mourned]})) == {"cook"}


CAST = "{title: Gate, script: main.ink, player: you, characters: [you, guard, clerk, cat]}"
GATE = """
EXTERNAL alive(x)
Cat: Miaow.
- (gate)
+ {alive("guard")} [Talk] -> chat -> gate
+ %s [Go on]
{alive("guard"):
  Guard: Farewell.
}
Clerk: Papers.
-> END
== chat ==
Guard: Cold night.
+ [Nod]
  Guard: Move along.
- ->->
== function alive(x) ==
~ return true
"""


def test_a_script_needs_its_speakers_from_where_it_waits():
    playbook = compile_story(source(CAST, GATE % ""))
    assert (needed(playbook), needed(playbook, "Talk")) == ({"clerk"}, {"clerk", "guard"})


def test_a_scripts_choice_lapses_with_its_guard_unless_none_would_be_left():
    def offered(playbook):
        dead = fold(playbook.world, [Set(entity_id="guard", field="alive", value=False)])
        return [each.label for each in Game(playbook, played(playbook).position, dead).choices()]

    assert offered(compile_story(source(CAST, GATE % ""))) == ["Go on"]
    only_his = GATE.replace("- (gate)", '- (gate)\n{not alive("guard"): -> END}')
    playbook = compile_story(source(CAST, only_his % '{alive("guard")}'), accept_dead_ends=True)
    assert offered(playbook) == ["Talk", "Go on"] and "guard" in needed(playbook)
