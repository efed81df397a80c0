"""Typed words that mean a choice, in `fablewire play`."""

import pytest

from fablewire.client import Client
from tests.support.model import plain_script
from tests.terminal.test_play import after, in_a_new_folder, play  # noqa: F401

pytestmark = pytest.mark.integration

STORY = """\
title: The Porch
beats:
  - text: A porch.
    options:
      - {choice: Wipe your boots, text: Mud flies.}
      - {choice: Ring the brass bell, text: It clangs.}
      - {says: xyzzy, text: A hollow voice laughs.}
  - {choice: Go home, text: Home.}
"""


def test_enter_takes_the_choice_that_was_meant(tmp_path):
    (tmp_path / "porch.yaml").write_text(STORY)
    shown = play("porch.yaml", typing=["ring the bell", "", "undo", "xyzzy, then fly home"])
    assert after(shown, "ring the bell").endswith("3. Go home Enter: Ring the brass bell")
    assert after(shown, "") == "It clangs. 1. Wipe your boots 2. Go home"
    assert after(shown, "undo").startswith("Taken back.")
    assert after(shown, "undo").endswith("Enter: Ring the brass bell")
    assert after(shown, "xyzzy, then fly home").startswith(
        "A hollow voice laughs. · Not done: fly home 1."
    )
    assert "Enter:" not in after(shown, "xyzzy, then fly home")


def test_a_line_that_takes_a_choice_says_which(serve, scripted_model):
    def script(request):
        return plain_script(request) if request.wants_json else "<take>2</take>"

    scripted_model.script = script
    url = serve(scripted_model.settings(), prefetch=0, enable_fact_extraction=False)
    with Client(url) as client:
        story_id = client.upload(f"typed_choices: take\n{STORY}".encode()).id
    shown = play(story_id, "--url", url, typing=["make some noise", "wipe my boots"])
    assert after(shown, "make some noise").startswith("It clangs. · You chose: Ring the brass bell")
    assert after(shown, "wipe my boots") == "Mud flies. · You chose: Wipe your boots 1. Go home"


def test_phrases_that_were_not_clicked_keep_their_letters(serve, scripted_model):
    url = serve(scripted_model.settings(), prefetch=0, enable_fact_extraction=False)
    with Client(url) as client:
        story_id = client.upload(STORY.replace("text: A porch", "summary: A porch").encode()).id
    scripted_model.say(
        "A [[mat|Lift the mat]], a [[fern|Smell the fern]] and a [[lamp|Tap the lamp]].",
        "A [[beetle|Follow the beetle]] runs out.",
        "It rattles.",
    )
    shown = play(story_id, "--url", url, typing=["a", "c"])
    assert after(shown, "a").endswith("[a] beetle [b] fern [c] lamp")
    assert after(shown, "c").endswith("[a] beetle [b] fern")
