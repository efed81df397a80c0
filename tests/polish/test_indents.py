"""A line that is out of line is explained by the one that it should stand under."""

import re

import pytest

from tests.polish.stories import compiled, faults

STORY = """\
title: Ferry
characters:
  wren:
    name: Wren
    about: A courier.
beats:
  - id: dock
    summary: You wait.
    options:
      - choice: Whistle
        summary: Nobody comes.

      # And another.
      - choice: Shout
        summary: A light shows.
  - id: deck
    summary: You cross.
    kind: sequel
  - id: bank
    summary: You land.
"""


def shifted(story, number, by):
    lines = story.split("\n")
    line = lines[number - 1]
    lines[number - 1] = " " * by + line if by > 0 else line[-by:]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("number", "by", "model"),
    [(19, 2, 16), (19, 1, 16), (19, -1, 16), (16, 2, 7), (14, 1, 10), (5, -1, 4), (18, -1, 17)],
)
def test_doing_as_the_advice_says_mends_the_story(number, by, model):
    slipped = shifted(STORY, number, by)
    (fault,) = faults(slipped)
    assert (fault.code, fault.line) == ("FW002", number)
    assert f"on line {model}." in fault.message
    verb, spaces = re.match(r"(Add|Take out) (\d) space", fault.fix).groups()
    assert shifted(slipped, number, int(spaces) * (1 if verb == "Add" else -1)) == STORY
    assert compiled(STORY).start


@pytest.mark.parametrize(
    ("number", "by", "advice"),
    [
        (6, 1, "Or, if it belongs with line 2, take out 1 space."),
        (7, 1, "If line 7 is the one that slipped"),
        (10, -1, "If line 10 is the one that slipped"),
    ],
)
def test_where_either_of_two_repairs_may_be_meant_both_are_given(number, by, advice):
    (fault,) = faults(shifted(STORY, number, by))
    assert advice in fault.fix


@pytest.mark.parametrize("number", [2, 4, 5, *range(7, 12), *range(14, 21)])
def test_no_slip_is_told_in_the_parsers_words(number):
    (fault,) = faults(shifted(STORY, number, 1))
    assert "to line up with" in fault.message
