"""The example in ink. `make test-full` also plays its story tests on a server and in a browser."""

import yaml
from typer.testing import CliRunner

from fablewire.cli.main import app
from fablewire.examples import bundled_stories
from fablewire.polish.compiler import compile_story
from fablewire.shared.api.gathering import gathered
from fablewire.shared.plot.game import Game

INK_EXAMPLE = "nothing-to-declare"
SOURCE = bundled_stories()[INK_EXAMPLE]


def routes_of_its_tests():
    """The labels and the ending of each in which nothing is typed."""
    for case in yaml.load(SOURCE.with_suffix(".test.yaml").read_bytes(), yaml.CBaseLoader):
        steps = [step if isinstance(step, dict) else {"choose": step} for step in case["play"]]
        if not any("type" in step for step in steps):
            yield [step["choose"] for step in steps if "choose" in step], case["ending"]


def test_it_has_no_faults_and_its_tests_reach_each_ending():
    playbook = compile_story(gathered(SOURCE).to_bytes())
    assert (playbook.warnings, playbook.unproved) == ((), False)
    endings = set()
    for labels, title in routes_of_its_tests():
        game = Game.new(playbook).turn().begin().game
        for label in labels:
            (key,) = (each.id for each in game.choices() if each.label.strip('"') == label)
            game = game.turn().take(key).game
        assert game.ending.title == title
        endings.add(game.ending.id)
    assert len(endings) == 4


def test_its_ink_is_exported_without_the_story_files_own_option(tmp_path):
    asked = ["export", str(SOURCE), "--to", "ink", "-o", str(tmp_path / "out.ink")]
    result = CliRunner().invoke(app, asked)
    assert result.exit_code == 0 and "script's choices: left out (force)" in result.output
    assert "Form 30" not in (tmp_path / "out.ink").read_text()
