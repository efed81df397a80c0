"""The README's story and the first pages for authors, followed as they are printed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from fablewire.cli.main import app
from tests.manual.test_examples import blocks
from tests.support.programs import ROOT

pytestmark = pytest.mark.usefixtures("no_logs")

TALK = """
- name: One topic opens another, whose reply is nested
  play:
    - offers: [Ask for a room, Say goodnight]
    - Ask for a room
    - {choose: Ask about number nine, offers: ["Yes", "No"]}
    - {choose: "No", offers: [Say goodnight]}
    - Say goodnight
  says: {oda: [The last guest said that, Mind the step]}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, status=0):
    result = CliRunner().invoke(
        app, shlex.split(command, comments=True)[1:], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def save(name, page, language, nth=0):
    Path(name).write_text(text := blocks(page, language, "")[nth])
    return text


def assert_fails_as_shown(page):
    command, _, shown = blocks(page, "console", "")[0].removeprefix("$ ").partition("\n")
    assert run(command, status=1) == shown


@pytest.mark.slow
def test_the_readmes_story_is_refused_mended_and_played_by_typing():
    story = save("toll.ink", "README.md", "ink")
    assert_fails_as_shown("README.md")
    mending = re.search(r"Add the line `(.*?)`", (ROOT / "README.md").read_text())[1]
    Path("toll.ink").write_text(story + mending)

    command, *shown = blocks("README.md", "console", "")[1].splitlines()
    typed = "".join(f"{line[2:]}\n" for line in shown if line.startswith(">"))
    program = [Path(sys.executable).with_name("fablewire"), *command.split()[2:]]
    played = subprocess.run(program, input=typed, capture_output=True, text=True, check=True)
    printed = map(str.rstrip, played.stdout.splitlines())
    assert [line for line in shown if line not in printed] == []


def test_coming_from_ink():
    page = "docs/from-ink.md"
    story = save("ferry.ink", page, "ink")
    assert_fails_as_shown(page)
    way_out = blocks(page, "ink", "")[1]
    mended = story.replace("coins > 3", "coins > 2").replace("- -> dock", f"{way_out}- -> dock")
    Path("ferry.ink").write_text(mended)
    assert "warning" not in run("fablewire check ferry.ink")

    run("fablewire new ferry --from ferry.ink")
    save("ferry/story.yaml", page, "yaml")
    Path("ferry/story.test.yaml").write_text(
        "- {name: Typing, play: [look at Oda, take the rope], reads: heard every excuse}\n"
    )
    testing, exporting = blocks(page, "sh", "")[0].splitlines()
    assert "5 of 5 choices" in run(testing)
    run(exporting)
    assert "mostly crust" in Path("ferry.html").read_text()


def test_the_conversation_is_the_same_both_ways():
    save("oda.ink", "docs/conversation.md", "ink")
    run("fablewire new oda --from oda.ink")
    save("oda.yaml", "docs/conversation.md", "yaml")
    Path("talk.yaml").write_text(TALK)
    for story in ("oda/story.yaml", "oda.yaml"):
        assert "1 test passed" in run(f"fablewire test {story} --tests talk.yaml")


@pytest.mark.parametrize(("page", "nth"), [("entries", 0), ("state", 1), ("versions", 0)])
def test_a_pages_story_is_sound(page, nth):
    save("forge.ink", "docs/entries.md", "ink")
    save("story.yaml", f"docs/{page}.md", "yaml", nth)
    assert "warning" not in run("fablewire check story.yaml")


def test_the_job_for_ci_checks_and_tests_every_story():
    (job,) = yaml.safe_load(blocks("docs/story-tests.md", "yml", "")[0])["jobs"].values()
    commands = [step["run"] for step in job["steps"] if step.get("run", "").startswith("fablewire")]
    Path("stories").mkdir()
    for name in ("one", "two"):
        save(f"stories/{name}.yaml", "docs/story-tests.md", "yaml")
        save(f"stories/{name}.test.yaml", "docs/story-tests.md", "yaml", 1)
    named = " ".join(sorted(map(str, Path().glob("stories/*.yaml"))))
    checked, tested = (run(each.replace("stories/*.yaml", named)) for each in commands)
    assert (checked.count("No player can be stranded"), tested.count("3 tests passed")) == (2, 2)
