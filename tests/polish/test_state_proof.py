"""The proof of state, held against the playing of every state."""

import re
import time
from itertools import count, product

import pytest

from fablewire.polish.proving import leaving, reach
from fablewire.polish.proving.findings import coverage
from fablewire.polish.proving.model.sets import states
from fablewire.shared.errors import Refusal
from fablewire.shared.plot.game import Game
from tests.polish.state_brute import bare, explore, replay
from tests.polish.state_stories import random_story
from tests.polish.stories import compiled, faults
from tests.support.designs import DESIGNS
from tests.support.rounds import rounds
from tests.support.voyage import unchecked, voyage


def found(story, **options):
    try:
        return compiled(story, accept_splits=True, **options).warnings
    except Refusal as refusal:
        return refusal.problem.diagnostics


def of(code, diagnostics):
    return [each for each in diagnostics if each.code == code]


def at_the_door(*options, state=None, until="open", **more):
    door = {"id": "door", "text": "A door.", "until": until, "options": options}
    beats = [door, {"id": "hall", "choice": "Go in", "text": "A hall."}]
    state = {"open": False} | (state or {})
    return {"title": "Door", "objects": ["key"], "state": state, "beats": beats, **more}


def played(playbook, *labels):
    outcome = Game.new(playbook).turn().begin()
    for label in labels:
        (choice,) = (each for each in outcome.game.choices() if each.label == label)
        outcome = outcome.game.turn().take(choice.id)
    return outcome


@pytest.mark.slow
@pytest.mark.parametrize("direction", ["forwards", "backwards"])
def test_it_agrees_with_brute_force_and_its_routes_can_be_played(direction, monkeypatch):
    if direction == "forwards":
        monkeypatch.setattr(reach, "HEAD_START", -(10**9))
        monkeypatch.setattr(reach, "_TURN", 1)
        monkeypatch.setattr(leaving, "FIRST_ALLOWANCE", 40)
    verdicts = []
    for seed in range(seeds := rounds(16, full=80)):
        story = random_story(seed)
        if seed % 4 == 3:
            ways = ("down", "up", "both")
            story["state"]["coins"]["free"] = ways[seed % 3]
            story["state"]["nerve"] |= {"free": ways[seed // 8 % 3]} if seed % 8 == 7 else {}
        playbook, diagnostics = unchecked(story), found(story)
        if explored := explore(playbook, most=600):
            stuck, taken = explored
            assert {each.code for each in diagnostics if each.severity == "error"} <= {"FW501"}
            assert bool(of("FW501", diagnostics)) == bool(stuck), seed
            never = {each.node for each in of("FW502", diagnostics)}
            assert never == {option.id for option in playbook.options} - taken, seed
            for dead_end in of("FW501", diagnostics):
                position = replay(playbook, dead_end.steps).position
                assert bare(position) in stuck and position.values == dead_end.state, seed
            verdicts.append(bool(stuck))
    assert min(verdicts.count(True), verdicts.count(False)) >= seeds * 3 / 16


@pytest.mark.parametrize(
    ("way", "is_sound"),
    [
        ({"choice": "Push", "do": "open = true"}, True),
        ({"choice": "Pick it", "do": "open = roll(20) == 20", "again": True}, True),
        ({"choice": "Pick it", "do": "open = roll(20) > 1"}, False),
        ({"says": "sesame", "do": "open = true"}, False),
        ({"choice": "Unlock", "if": "carrying(key)", "do": "open = true"}, False),
        ({"choice": "Force", "if": "not carrying(key)", "do": "open = true"}, False),
        ({"auto": True, "if": "carrying(key)", "do": "open = true"}, False),
        ({"choice": "Either", "if": "carrying(key) or not open", "do": "open = true"}, True),
    ],
)
def test_only_offered_choices_and_dice_are_counted_on(way, is_sound):
    assert bool(of("FW501", found(at_the_door(way)))) != is_sound


@pytest.mark.parametrize(
    ("free", "test", "route"),
    [
        ("down", "gold >= 2", r"free play makes gold = [01]"),
        ("both", "gold <= 2", r"free play makes gold = 3"),
        ("up", "gold >= 2", None),
        ("down", "gold <= 2", None),
        ("up", "gold == 3", ""),
    ],
)
def test_a_free_number_may_move_and_is_not_counted_on(free, test, route):
    state = {"gold": {"start": 2, "max": 3, "free": free}}
    story = at_the_door({"choice": "Pay", "if": test, "do": "open = true"}, state=state)
    dead_ends = of("FW501", diagnostics := found(story))
    assert not of("FW502", diagnostics) and len(dead_ends) == (route is not None)
    for each in dead_ends:
        assert re.fullmatch(route, "".join(step.label for step in each.steps[1:]))


@pytest.mark.parametrize(
    ("variable", "fault"),
    [
        ({"free": "down"}, "unless the variable is a number"),
        ({"max": 3, "free": "sideways"}, "one of down, up, both"),
        ({"max": 3, "free": "up", "unit": "furlongs"}, "one of minutes, hours, days"),
        ({"max": 3, "unit": "minutes"}, "which way time moves it"),
    ],
)
def test_only_a_number_is_free_and_only_a_free_one_has_a_unit(variable, fault):
    (found,) = faults(at_the_door({"choice": "Push", "do": "open = true"}, state={"n": variable}))
    assert fault in found.message


def test_a_way_for_each_answer_of_canon_is_a_sure_way():
    tests = ("carrying(key)", "not carrying(key)")
    ways = ({"choice": test, "if": test, "do": "open = true"} for test in tests)
    assert not of("FW501", found(at_the_door(*ways)))


def test_a_hidden_option_or_canon_can_lead_into_a_trap():
    push = {"choice": "Push", "if": "not jam", "do": "open = true"}
    (fault,) = faults(at_the_door(push, {"id": "jam", "says": "kick"}))
    assert fault.route == ("kick",) and '"Push" needs `not jam`' in fault.message
    (fault,) = faults(at_the_door(push, {"id": "jam", "auto": True, "if": "carrying(key)"}))
    assert '"jam" depends on `carrying(key)`' in fault.message


def test_it_names_only_the_variables_that_the_game_must_set():
    theirs = {name: {"set_by": "game"} for name in ("boss", "bonus")}
    story = at_the_door({"choice": "Gloat", "if": "bonus"}, state=theirs, until="boss")
    assert compiled(story).relies_on == ("boss",)


def test_the_narrow_dead_end_of_a_long_story_is_found():
    assert not compiled(voyage(3)).warnings
    story = voyage(3, trap=True)
    (fault,) = faults(story)
    assert fault.state["friends"] == 3 and "`friends < 3`" in fault.message
    assert replay(unchecked(story), fault.steps).choices() == []
    assert len(fault.route) <= 25


def test_a_dead_end_says_where_with_what_and_why():
    story = at_the_door(
        {"choice": "Buy a pie", "do": "coins -= 2", "text": "{coins} left."},
        {"choice": "Pay", "if": "coins >= 2", "do": "open = true"},
        state={"coins": {"start": 3, "max": 3}},
    )
    (fault,) = faults(story)
    assert fault.line and fault.route == ("Buy a pie",)
    assert fault.message.endswith('"Go in" needs `open`. "Pay" needs `coins >= 2`.')
    assert [(s.text, s.changed) for s in fault.steps] == [
        ("A door.", {}),
        ("1 left.", {"coins": 1}),
    ]


def test_hubs_paths_endings_and_words_that_nobody_reaches_are_warned_of():
    story = """
      title: Unseen
      state: {rich: false}
      hubs: {vault: {text: Gold., options: [{id: out, choice: Out, go: back}]}}
      dilemmas: {way: {paths: {coach: {if: rich}, walk: Walk}}}
      beats:
        - {id: bank, text: "{rich: Bows. | {not rich: Shrugs. | Never.}}"}
        - {id: tip, text: You tip., if: rich}
        - {id: ride, text: You ride., path: coach}
        - {id: trudge, text: You walk., path: walk, after: tip}
    """
    warnings = compiled(story).warnings
    assert sorted(w.node for w in of("FW503", warnings)) == sorted(
        ["vault", "coach", "tip", "ride", "bank", "bank"]
    )
    assert all(each.line for each in warnings)


def test_one_label_may_serve_options_that_are_never_open_together():
    def twins(second):
        push = {"choice": "Push", "if": "not open", "do": "open = true"}
        return at_the_door(push, {"id": "other", "choice": "push", "if": second})

    assert compiled(twins("open"))
    assert [fault.code for fault in faults(twins("true"))] == ["FW109"]


@pytest.mark.parametrize("shape", ["follow-ups", "farewells", "meters", "large numbers"])
def test_ordinary_large_designs_stay_small(shape, monkeypatch):
    monkeypatch.setattr(states, "MOST_WORK", 1_000_000)
    each, state = range(40), {}
    clues = [{"id": f"clue{n}", "choice": f"Clue {n}"} for n in each]
    asks = [{"id": f"ask{n}", "choice": f"Ask {n}", "if": f"clue{n}"} for n in each]
    stops = [[*clues, *asks]]
    if shape == "farewells":
        stops = [*([clue] for clue in clues), asks]
    elif shape == "meters":
        state = {f"trust{n}": {"max": 3} for n in each}
        gifts = [{"choice": f"Gift {n}", "do": f"trust{n} += 1", "again": True} for n in each]
        stops = [[*gifts, *(ask | {"if": f"trust{n} > 1"} for n, ask in enumerate(asks))]]
    elif shape == "large numbers":
        state = {"gold": {"start": 900_000, "max": 999_999}, "price": {"max": 999_999}}
        haggle = {"choice": "Haggle", "do": "price += roll(1000)"}
        stops = [[haggle, {"choice": "Buy", "if": "gold >= price", "do": "gold -= price"}]]
    beats = [{"id": f"b{n}", "text": "A stop.", "options": own} for n, own in enumerate(stops)]
    assert not compiled({"title": "Wide", "state": state, "beats": [*beats, "The end."]}).warnings


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_a_design_is_proved_and_its_dead_end_is_found_once_its_way_out_is_shut(design, monkeypatch):
    size = rounds(min(DESIGNS[design], 30), full=DESIGNS[design])
    monkeypatch.setattr(states, "MOST_WORK", 4_000_000)
    assert not compiled(design(size)).warnings
    monkeypatch.setattr(coverage, "MOST_WORK", 0)
    story = design(size, shut=True)
    (fault,) = of("FW501", found(story))
    assert replay(unchecked(story), fault.steps).position.values == fault.state


@pytest.mark.slow
def test_what_nobody_is_shown_to_reach_is_named_and_refuses_no_story(monkeypatch):
    monkeypatch.setattr(coverage, "MOST_WORK", 5_000)
    work = {"choice": "Work", "do": "gold += 1", "again": True}
    yacht = {"id": "yacht", "choice": "Buy a yacht", "if": "gold == 900_000"}
    story = at_the_door(work, yacht, state={"gold": {"max": 999_999}}, until="not open")
    (warning,) = of("FW506", compiled(story).warnings)
    assert 'can read all of "yacht"' in warning.message


def test_the_verdict_does_not_depend_on_the_clock(monkeypatch):
    hours = count(step=3600)
    for clock in ("monotonic", "time", "perf_counter", "process_time", "thread_time"):
        monkeypatch.setattr(time, clock, lambda: next(hours))
    playbook = compiled(voyage(2))
    monkeypatch.undo()
    assert playbook == compiled(voyage(2))


@pytest.mark.parametrize(("lit", "is_sound"), [("lit = true", True), ("lit = false", False)])
def test_a_choice_whose_label_comes_to_nothing_is_not_counted_on(lit, is_sound):
    read = {"choice": "{lit: Read the map}", "do": "open = true"}
    story = at_the_door(read, {"choice": "Strike a match", "do": lit}, state={"lit": False})
    assert bool(of("FW501", found(story))) != is_sound


@pytest.mark.parametrize("sign", "*/%")
def test_its_arithmetic_is_the_interpreters(sign):
    """The only way out needs the right answer, and every wrong one has an option of its own."""
    numbers = {"a": {"min": -7, "max": 6}, "b": {"min": -3, "max": 5}, "c": {"min": -40, "max": 40}}
    pairs = [(a, b) for a, b in product(range(-7, 7), (-3, -2, 1, 2, 5))]
    answers = {"*": lambda a, b: a * b, "/": lambda a, b: int(a / b)}
    answers["%"] = lambda a, b: a - int(a / b) * b
    options = [
        {
            "choice": f"Try {a} and {b}",
            "do": [f"a = {a}", f"b = {b}", f"c = a {sign} b", f"open = c == {answers[sign](a, b)}"],
            "if": "not tried",
            "go": "hall",
        }
        for a, b in pairs
    ]
    hall = {"do": "tried = true", "options": [{"choice": "Out", "if": "open", "ending": "Right"}]}
    story = at_the_door(*options, state=numbers | {"tried": False}, hubs={"hall": hall})
    assert not of("FW501", found(story))
    options[-1]["do"][-1] = "open = c == 39"
    (fault,) = of("FW501", found(story))
    assert fault.route == (options[-1]["choice"],)


@pytest.mark.parametrize(
    "share",
    [{"do": "each = 12 / crew"}, {"text": "{12 % crew} over."}, {"if": "12 / crew > 2"}],
)
def test_dividing_by_zero_is_found_with_its_line_and_route(share):
    sack = {"choice": "Sack one", "do": "crew -= 1", "again": True}
    state = {"crew": {"start": 2, "max": 2}, "each": {"max": 12}}
    story = at_the_door(sack, {"choice": "Share", **share}, state=state, until="not open")
    (fault,) = faults(story)
    assert "divided by zero" in fault.message and fault.line
    assert fault.route == ("Sack one", "Sack one", *["Share"] * ("if" not in share))
    assert compiled(story | {"state": story["state"] | {"crew": {"min": 1, "max": 2}}})


def test_a_division_that_a_condition_guards_is_sound():
    sack = {"choice": "Sack one", "do": "crew -= 1", "again": True}
    share = {"choice": "Share", "if": "crew > 0", "text": "{12 / crew} each."}
    tell = {"choice": "Count", "text": "{crew > 0: {12 / crew} each. | Nobody.}"}
    state = {"crew": {"start": 2, "max": 2}}
    story = at_the_door(sack, share, tell, state=state, until="not open", objects=[])
    assert not compiled(story).warnings


def test_a_clock_that_every_question_winds_down_is_proved_backwards(monkeypatch):
    monkeypatch.setattr(states, "MOST_WORK", 1_000_000)
    hubs = {}
    for who in range(8):
        asks = [{"id": f"q{who}_{n}", "choice": f"Ask {n}", "do": "time -= 1"} for n in range(8)]
        for n, ask in enumerate(asks[1:] if who else []):
            ask["if"] = f"q{(who * 3 + n) % who}_0"
        hubs[f"h{who}"] = {"text": "A suspect.", "options": [*asks, {"choice": "Go", "go": "back"}]}
        hubs[f"h{who}"]["options"][-1]["again"] = True
    visits = [{"choice": f"Visit {key}", "go": key, "again": True} for key in hubs]
    story = {
        "title": "Clock",
        "state": {"time": {"start": 20, "max": 20}},
        "hubs": hubs,
        "options": [{"auto": True, "if": "time == 0", "ending": "Late"}],
        "beats": [{"text": "The hall.", "options": visits}, "The end."],
    }
    assert not compiled(story).warnings


@pytest.fixture
def slow_count(monkeypatch):
    monkeypatch.setattr(states, "MOST_WORK", 20_000)
    work = {"choice": "Work", "do": "gold += 1", "again": True}
    return lambda *more: at_the_door(
        work,
        *more,
        state={"gold": {"start": 500_000, "max": 999_999}},
        until="gold > 500_003",
    )


def test_past_the_budget_it_names_the_costly_variable(slow_count):
    (fault,) = faults(slow_count())
    assert fault.code == "FW504" and '"gold"' in fault.message and fault.line


def test_an_unproved_story_is_accepted_on_random_play_and_marked(slow_count):
    playbook = compiled(slow_count(), accept_unproved=True)
    assert playbook.unproved and "200 ended" in of("FW505", playbook.warnings)[0].message
    pit = slow_count({"choice": "Jump", "go": "pit"}) | {"hubs": {"pit": "Dark."}}
    (fault,) = of("FW501", found(pit, accept_unproved=True))
    assert fault.route[-1] == "Jump"


def test_cloak_of_darkness(cases):
    story = (cases / "state" / "cloak-of-darkness.yaml").read_text()
    playbook = compiled(story)
    assert len(story.splitlines()) <= 40 and not playbook.warnings
    hang, grope = ["Go west", "Hang up the cloak"], ["Go south", *["Feel your way about"] * 2]
    read = ["Go east", "Go south", "Read the message"]
    assert played(playbook, *hang, *read).game.ending.title == "Won"
    assert played(playbook, *grope, "Go north", *hang, *read).game.ending.title == "Lost"
    retaken = played(playbook, *hang, "Take the cloak", "Go east", "Go south")
    assert retaken.told[-1].beats[0].text == "It is too dark to see."


def test_the_quest(cases):
    story = (cases / "state" / "quest.yaml").read_text()
    playbook = compiled(story)
    assert len(story.splitlines()) <= 40 and not playbook.warnings
    assert playbook.relies_on == ("ogre_dead",)
    late = played(playbook, "Visit the shop", *["Sweep the floor"] * 6)
    assert late.game.ending.title == "Too Late"
    shop = ["Visit the shop", "Buy wine (6)", "Leave"]
    bridge = played(playbook, "Ask about the lair", *shop, "Ask what it fears", "Set out").game
    assert bridge.choices() == []
    assert bridge.turn().set({"ogre_dead": True}).told[-1].beats[0].text.endswith("54 gold.")
