"""`check` and `test` of several stories, and their progress."""

import io
import json
import sys
import time

import pytest
from typer.testing import CliRunner

from fablewire.cli import several
from fablewire.cli.main import app

FILES = {
    "bad.ink": "-> nowhere\n",
    "good.test.yaml": "- {name: Ends, reads: Two}\n",
    "good.yaml": "title: Good\ninclude: part.yaml\nbeats: [One.]\n",
    "part.yaml": "beats: [Two.]\n",
    "untested.yaml": "title: Untested\nbeats: [One.]\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    # A whole collection of the suite's own objects is slow.
    monkeypatch.setattr(several.gc, "collect", lambda: 0)
    return lambda *args: CliRunner().invoke(app, args, catch_exceptions=False)


def test_one_story_that_fails_stops_no_other_and_parts_are_not_stories(run):
    done = run("check", *FILES, "missing.yaml")
    assert done.exit_code == 1 and "Good: 2 beats" in done.stdout and "Untested: " in done.stdout
    assert "bad.ink:1: error FW703" in done.stderr
    assert done.stderr.endswith("2 of 4 stories failed: bad.ink, missing.yaml.\n")
    done = run("check", "good.yaml", "untested.yaml", "good.yaml")
    assert (done.exit_code, done.stderr) == (0, "2 stories passed.\n")


def test_json_has_what_each_story_would_have_alone(run):
    alone = [
        {"story": name, **json.loads(run("check", name, "--json").stdout)}
        for name in ("bad.ink", "good.yaml")
    ]
    assert json.loads(run("check", "bad.ink", "good.yaml", "--json").stdout) == {
        "ok": False,
        "stories": alone,
    }


def test_each_story_plays_its_own_tests(run):
    done = run("test", *FILES, "--json")
    found = json.loads(done.stdout)["stories"]
    assert done.exit_code == 1 and "There is no untested.test.yaml" in done.stderr
    assert [each["ok"] for each in found] == [False, True, False]
    assert found[1]["tests"] == [{"name": "Ends", "failures": []}]
    assert "one story" in run("test", "good.yaml", "bad.ink", "--tests", "good.test.yaml").stderr


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_is_shown_progress(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(several, "_UNSEEN_SECONDS", 0)
    with several.progress("[a].ink (1 of 2)") as step:
        step("proving")
        for _ in range(2000 if is_terminal else 5):
            if "proving" not in screen.getvalue():
                time.sleep(0.01)
    shown = screen.getvalue()
    assert "[a].ink (1 of 2): proving, " in shown if is_terminal else not shown
