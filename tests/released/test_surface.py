"""A program written against any release keeps working. Each JSON file here is one release."""

import json
from importlib import import_module
from pathlib import Path

import pytest

from tests.released.surface import breaks, names_in, surface

RELEASES = sorted(Path(__file__).parent.glob("*.json"))
FIRST = json.loads((Path(__file__).parent / "release-1.json").read_bytes())


def broken(released):
    return breaks(released, surface(names_in(released)))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_all_that_was_released_still_works(release):
    assert broken(json.loads(release.read_bytes())) == []


def test_the_guard_sees_a_name_removed_and_an_argument_added(monkeypatch):
    play = import_module("fablewire.shared.play")
    monkeypatch.delattr(play, "readings")
    monkeypatch.setattr(play, "start", lambda playbook, seed: None)
    found = broken(FIRST)
    assert "module fablewire.shared.play: lost: has readings" in found
    assert "fablewire.shared.play.start: new: needs seed" in found


@pytest.mark.parametrize(
    ("owner", "fact"),
    [
        ("command fablewire check", "takes --json"),
        ("settings", "reads OPENAI_BASE_URL"),
        ("route POST /v1/playthroughs/{id}/turns", "answers 202"),
        ("schema Turn", "it has choices"),
        ("message OpenTurn", "goes to memory.queries in version 1"),
        ("fablewire.client.Client.start", "takes story_id at 1"),
    ],
)
def test_the_guard_watches_every_kind_of_surface(owner, fact):
    now = FIRST | {owner: [each for each in FIRST[owner] if each != fact]}
    assert breaks(FIRST, now) == [f"{owner}: lost: {fact}"]
