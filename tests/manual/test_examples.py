"""The examples in the README and the guide for games, run as they are printed."""

import io
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(page, language, url):
    text = (ROOT / page).read_text(encoding="utf-8").replace("http://127.0.0.1:8000", url)
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture
def url(serve):
    return serve(examples=True)


def test_the_readmes_game_is_played_to_an_ending(url, monkeypatch, capsys):
    (loop,) = [block for block in blocks("README.md", "python", url) if "Client(" in block]
    assert len(loop.splitlines()) <= 15
    monkeypatch.setattr("sys.stdin", io.StringIO("look at the Bishop\n" + "1\n" * 50))
    exec(loop, {})
    shown = capsys.readouterr().out
    assert "never wrong and has to be carried" in shown
    assert "1. Put your own watch back eleven minutes" in shown
    assert shown.endswith("Marlwich Time\n")


def test_the_guides_python(url, capsys):
    exec("".join(x for x in blocks("docs/games.md", "python", url) if "village" not in x), {})
    shown = capsys.readouterr().out
    assert "Somebody has hung a fern" in shown
    assert "Carrying: the Bishop, certificate\nTags: music:arrival\n422 " in shown
    assert "Ogre slain False -> True\n['Cross']\n" in shown
    assert "The church bell begins to toll." in shown
    assert "stuffed pike" in shown


def test_the_guides_village(serve, cases, monkeypatch, capsys):
    (game,) = [each for each in blocks("docs/games.md", "python", serve()) if "village" in each]
    typed = "odile 1 1 forage forage forage odile 1 oda work work brann 2"
    monkeypatch.chdir(cases / "games")
    monkeypatch.setattr("sys.stdin", io.StringIO(typed.replace(" ", "\n")))
    exec(game, {})
    shown = capsys.readouterr().out
    assert '[odile] "You have 3 of three."\n  1. Here is your moonwort.\n' in shown
    assert 'The story has no entry "oda".' in shown
    assert shown.endswith("Quest: done. Gold: 10. Pack: amulet, dagger.\n")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_guides_curl(url):
    script = "".join(blocks("docs/games.md", "sh", url))
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "never wrong and has to be carried" in done.stdout
    assert done.stdout.endswith("\nturn.started\n")
