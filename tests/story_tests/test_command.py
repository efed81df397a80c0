"""`fablewire test`, as an author runs it."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fablewire.cli.main import app
from fablewire.examples import bundled_stories
from tests.examples import OUTLINED
from tests.support.market import ERRAND, MARKET
from tests.support.rounds import rounds

PAGE = (Path(__file__).parents[2] / "docs" / "story-tests.md").read_text()
TOLL, TOLL_TESTS = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)

INN = """
title: The Inn
player: you
state:
  gold: {start: 3, max: 9}
  mood: {of: [calm, "no"]}
  siege: {set_by: game}
locations: [inn]
characters: {you: {name: You, at: inn}, mara: {name: Mara, at: inn}}
objects: {key: {at: inn}, map: {}}
dilemmas:
  way: {paths: {north: Ride north, south: Ride south}}
beats:
  - id: bar
    text: Mara says, “It’s late.”
    at: inn
    options:
      - {choice: "No", text: She shrugs., do: mood = "no"}
      - {choice: "1.10", text: That is the price.}
      - {choice: "null", text: Nothing.}
      - {choice: 'Ask: "Who came?"', text: Nobody.}
      - {choice: Look under the bar, if: gold > 5, text: Dust.}
      - {choice: Unlock the chest, if: carrying(key), text: Linen.}
      - {choice: Read the map, if: carrying(map), text: A road.}
      - {id: threat, when_player: threatens Mara, do: gold += 1, text: She pays.}
      - {auto: true, if: siege, text: The gate falls., ending: Sacked}
  - {path: north, after: bar, text: Snow., ending: {id: cold, title: The North}}
  - {path: south, after: bar, text: Sun., ending: The South}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fablewire.shared.process.logs.configure_logs", lambda *_: None)

    def run(story=None, tests=None, *flags, status=0):
        for name, text in (("story.yaml", story), ("story.test.yaml", tests)):
            if text is not None:
                Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        result = CliRunner().invoke(app, ["test", "story.yaml", *flags], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


pytestmark = pytest.mark.usefixtures("no_logs")


def test_the_manuals_tests_pass_and_its_report_is_what_a_failure_prints(run):
    assert "3 tests passed." in run(TOLL, TOLL_TESTS).stdout
    run(None, None, "--reach-all", status=1)
    unlucky = run(TOLL, TOLL_TESTS.replace("rolls: [5]", "rolls: [2]"), status=1)
    assert unlucky.stdout in PAGE


def test_a_new_story_has_tests_that_reach_all_of_it(run):
    assert CliRunner().invoke(app, ["new", "."]).exit_code == 0
    assert "3 tests passed." in run(None, None, "--reach-all").stdout


def test_a_new_story_leaves_the_tests_that_were_there(run):
    Path("story.test.yaml").write_text("# mine")
    assert CliRunner().invoke(app, ["new", "."]).exit_code == 0
    assert Path("story.test.yaml").read_text() == "# mine"


@pytest.mark.slow
@pytest.mark.parametrize("name", rounds(OUTLINED, full=bundled_stories()))
def test_each_example_has_tests_that_reach_all_of_it(run, name):
    assert ".test" not in name
    result = CliRunner().invoke(app, ["test", name, "--reach-all"], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_every_kind_of_step_and_check(run):
    tests = """
- name: labels that YAML would take for something else
  play:
    - No
    - 1.10
    - null
    - Ask: "Who came?"
    - 2
  state: {mood: no, south: yes, north: false}
  reads: [She shrugs., That is the price., Nothing., Nobody., 'says, "it''s late."']
  ending: the south
- name: ids, commands and canon
  play:
    - {can: threat, cannot: [Unlock the chest, Read the map]}
    - threat
    - pick up the key
    - {type: juggle, reads: needs a model, never_reads: She pays, cannot: threat}
    - unlock chest!
  state: {gold: 4}
  can: Unlock the chest
- play:
    - effects: {give: map, to: you}
    - Read the map
    - north
  ending: cold
  offers: []
- play: [{set: {siege: true}, ending: Sacked}]
""".replace("- unlock chest!", "- {type: unlock chest, reads: 'To do that, choose'}")
    assert "4 tests passed." in run(INN, tests).stdout


FAILING = {
    "play: [Ride nort]": 'only suggests "Ride north"',
    "play: [{choose: Ride nort}]": 'is not on offer. Did you mean "Ride north"?',
    "play: [Ask Mara about Tuesday]": "Typed, it does nothing",
    "play: [Take the back stairs]": "Typed, it does nothing",
    "play: [Look under the bar]": '"Look under the bar" is not on offer',
    "play: [threat, threat]": '"threat" is not on offer',
    "play: [north, look]": 'already ended, with "The North"',
    "play: [{effects: {give: sword, to: you}}]": "the server refuses it",
    "play: [{choose: north, rolls: 3}]": "has 3 left over",
    "rolls: [1, 2]": "has 1, 2 left over",
    "ending: The North": "but it has not ended",
    "play: south, ending: cold": 'but it ends with "The South"',
    "state: {gold: 2}": "gold should be 2, but is 3",
    "reads: Snow": 'should read "Snow"',
    "play: [No, {choose: north, reads: She shrugs}]": 'should read "She shrugs"',
    "never_reads: late": 'should not read "late"',
    "offers: [Ride north]": '`offers` leaves out "No", "1.10"',
    "play: north, offers: [Ride south]": '"Ride south" is not on offer',
    "can: Read the map": '"Read the map" is not on offer',
    "cannot: south": '"south" should not be open',
}


def test_each_failure_says_why_at_its_line(run):
    tests = "".join(f"- {{{case}}}\n" for case in FAILING)
    report = json.loads(run(INN, tests, "--json", status=1).stdout)
    for line, (test, reason) in enumerate(zip(report["tests"], FAILING.values(), strict=True), 1):
        (failure,) = test["failures"]
        assert (failure["line"], reason in failure["reason"]) == (line, True), failure


def test_a_face_that_the_die_lacks_fails(run):
    tests = "- play: [{choose: Play him at dice, rolls: [7]}]"
    assert "has 7 left over" in run(TOLL, tests, status=1).stdout


def test_dice_that_are_not_fixed_follow_the_seed(run):
    tests = "".join(f"- {{seed: {n % 4}, play: Play him at dice, reads: '?'}}\n" for n in range(8))
    report = json.loads(run(TOLL, tests, "--json", status=1).stdout)
    falls = [test["failures"][0]["last_read"] for test in report["tests"]]
    assert falls[:4] == falls[4:]
    assert len(set(falls)) > 1


MISTAKES = {
    "endng: cold": 'Did you mean "ending"?',
    "state: {gld: 3}": 'Did you mean "gold"?',
    "state: {gold: lots}": "a whole number from 0 to 9",
    "state: {mood: cross}": "one of calm, no",
    "cannot: Read the mop": 'Did you mean "Read the map"?',
    "ending: ": "what is expected",
    "rolls: [0]": "each 1 or more",
    "play: [[Leave]]": "in quotes",
    "play: [{choose: north, type: look}]": "both `choose` and `type`",
    "play: [{choose: north, raeds: Snow}]": 'Did you mean "reads"?',
    "play: [{set: {gold: 1}}]": "no such variable with a `set_by`",
    "play: [{effects: the key}]": "{give: key, to: wren}",
}


def test_each_mistake_in_the_file_is_an_error_at_its_line(run):
    said = run(INN, "".join(f"- {{{case}}}\n" for case in MISTAKES), status=1).stderr
    faults = re.findall(r"story\.test\.yaml:(\d+): error (.*\n.*)", said)
    assert [int(line) for line, _ in faults] == list(range(1, len(MISTAKES) + 1))
    for (_, fault), wanted in zip(faults, MISTAKES.values(), strict=True):
        assert wanted in fault


def test_having_no_tests_is_no_pass(run):
    assert "There is no story.test.yaml" in run(TOLL, status=1).stderr
    assert "There are no tests" in run(TOLL, "# none yet\n", status=1).stderr


@pytest.mark.parametrize(
    "saved",
    [
        "# Mine.\n- name: Home  # keep this\n  play: [Go home]".encode("utf-8-sig"),
        "  - name: Home\r\n    play: [Go home]\r\n".encode("utf-16"),
    ],
    ids=["no last newline", "indented, from Windows"],
)
def test_writing_only_appends_and_only_what_is_lacking(run, saved):
    assert "Added 2 tests" in run(TOLL, saved, "--write", "--reach-all").stderr
    written = Path("story.test.yaml").read_bytes()
    assert written.startswith(saved)
    assert "3 tests passed." in run(None, None, "--write", "--reach-all").stdout
    assert Path("story.test.yaml").read_bytes() == written


@pytest.mark.parametrize("tests", ['[{"play": ["Go home"]}]', "- play: [Fly]", "- {play: ["])
def test_a_file_that_cannot_be_added_to_is_left_alone(run, tests):
    said = run(TOLL, tests, "--write", status=1).stderr
    assert re.search("was left as it is|Nothing is added|No test was run", said)
    assert Path("story.test.yaml").read_text() == tests


def test_written_tests_stand_in_for_the_game_the_model_and_free_play(run):
    said = run(INN, None, "--write").stdout
    assert re.findall("no test reaches (.*)", said) == ['the option "Look under the bar".']
    assert run().stdout == said


def test_a_test_plays_a_translation(run):
    Path("story.yaml").write_text(TOLL)
    assert CliRunner().invoke(app, ["strings", "story.yaml", "-o", "story.fr.po"]).exit_code == 0
    lines = Path("story.fr.po").read_text()
    for english, french in (("Go home", "Rentrer"), ("It can wait.", "Cela attendra.")):
        lines = lines.replace(f'"{english}"\nmsgstr ""', f'"{english}"\nmsgstr "{french}"')
    Path("story.fr.po").write_text(lines)
    tests = """
- {language: fr, play: Rentrer, reads: Cela attendra., cannot: Rentrer}
- {play: Go home, reads: It can wait.}
"""
    assert "2 tests passed." in run(None, tests).stdout
    assert "is not on offer" in run(None, "- {language: fr, can: Go home}", status=1).stdout
    assert "must be one of en, fr" in run(None, "- {language: de}", status=1).stderr


def test_a_test_stands_in_for_free_play_on_a_number_only_as_its_free_allows(run):
    story = """
title: Alms
state: {gold: {start: 3, max: 9, free: down}}
options: [{auto: true, if: gold == 0, text: Broke., ending: Broke}]
beats: [A gate., {choice: Go on, text: A road.}]
"""
    run(story, None, "--write")
    assert "- {free: {gold: 0}}\n    - Continue" in Path("story.test.yaml").read_text()
    run(None, None, "--reach-all")
    failed = run(None, "- play: [{free: {gold: 4}}]", status=1)
    assert "free play cannot take gold from 3 to 4" in failed.output


def test_tests_are_written_past_a_line_of_several_options_and_for_free_numbers(run):
    tests = f"""
- play: [give Wick 2 coins, wait 30 minutes, "{ERRAND}"]
  state: {{coins: 4, left: 60, bell: true}}
"""
    run(MARKET, tests, "--write")
    assert "{coins: 0}" in Path("story.test.yaml").read_text().removeprefix(tests)
    run(None, None, "--reach-all")
