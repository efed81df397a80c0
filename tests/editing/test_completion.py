"""What is offered at the cursor, which is ‸, in place of «what is there»."""

import pytest

from tests.editing.asking import asked, expected, quoted

SCRIPT = """\
VAR gold = 1
LIST mood = calm, wild
EXTERNAL carrying(x)
== hall(guest)
%s
- (ask) Ask.
= door
== cellar
~ temp rats = 0
= stairs
== function f()
"""
STORY = """\
title: T
script: s.ink
state: {gold: {max: 9}, sky: [clear, grey]}
characters: {oda: The Clerk}
locations: {inn: }
objects: {key: }
effects: {pay: []}
hubs: {the-bar: A bar.}
beats:
  - id: first
    text: A.
%s
  - id: last
    text: Z.
"""


def offered(files):
    found = asked(files, "completion")
    assert quoted(files, [found.replaces] if found.completions else []) == expected(files)
    return {each.text for each in found.completions}


@pytest.mark.parametrize(
    ("typed", "some", "none"),
    [
        ("* [Go] -> «ce‸l»", {"cellar", "door", "ask", "END"}, {"stairs", "f", "calm"}),
        ("<- cellar.«‸»", {"stairs"}, {"door", "cellar", "END"}),
        ("😀 {«go‸»", {"gold", "guest", "calm", "f", "RANDOM"}, {"rats", "END"}),
        ("* {gold > 1 and mood.«‸»} A", {"calm", "wild"}, {"gold"}),
        ("~ gold = «‸»", {"guest", "carrying"}, {"rats"}),
        ("-> hall(«‸»", {"gold"}, {"END"}),
        ('{carrying("«k‸»', {"key"}, {"oda"}),
        ("Hello. # at: «‸»", {"inn"}, {"oda"}),
        ("Hello. # with: key, «o‸»", {"oda"}, {"pay"}),
        ("Hello. # effect: «‸»", {"pay"}, {"oda"}),
        ("Hello. #«‸»", {"at: ", "retell"}, {"oda"}),
        ("INCLUDE «acts/‸»", {"acts/two.ink"}, {"s.ink", "story.yaml"}),
        *((prose, set(), set()) for prose in ("Go‸", "{gold: go‸", "// -> ‸", '~ f("go‸', "\\{‸")),
    ],
)
def test_in_ink(typed, some, none):
    found = offered({"story.yaml": STORY % "", "s.ink": SCRIPT % typed, "acts/two.ink": ""})
    assert found >= some and not found & none and bool(found) == bool(some)


@pytest.mark.parametrize(
    ("typed", "some", "none"),
    [
        ("    «op‸»", {"options: ", "after: "}, {"text: ", "go: "}),
        ("    «af‸t»: last", {"after"}, {"after: "}),
        ("  - «‸»", {"text: "}, {"title: "}),
        ("    options:\n      - {choice: A, «‸»", {"go: "}, {"choice: "}),
        ("    options:\n      - {choice: A, go: «the-‸»", {"the-bar", "onward"}, {"last"}),
        ("    after: [last, «‸»", {"first", "last"}, {"oda"}),
        ("    after:\n      - «‸»", {"last"}, {"text: "}),
        ("    with: key, «o‸»", {"oda", "key"}, {"last"}),
        ("    run: «cellar.‸»", {"cellar.stairs", "hall"}, {"f"}),
        ("    if: gold > 1 and not «‸»", {"gold", "sky", "carrying"}, {"oda", "grey"}),
        ("    do: sky = «‸»", {"clear", "grey"}, {"carrying"}),
        ('    if: carrying("«‸»', {"key"}, {"oda", "gold"}),
        ('    summary: "You have {«g‸»', {"gold"}, {"oda"}),
        ("    effects: [{give: key, to: «‸»}]", {"oda"}, {"gold"}),
        ("    effects:\n      - «‸»", {"give: "}, {"to: "}),
        ("    kind: «‸»", {"scene", "sequel"}, {"gold"}),
        *((x, set(), set()) for x in ("    summary: go‸", "    summary: |\n      ‸", "    # ‸")),
    ],
)
def test_in_a_story_file(typed, some, none):
    found = offered({"story.yaml": STORY % typed, "s.ink": SCRIPT % ""})
    assert found >= some and not found & none and bool(found) == bool(some)


def test_an_empty_story_file_is_offered_its_keys_and_then_its_files():
    assert {"title: ", "beats: "} <= offered({"story.yaml": "«‸»"})
    assert offered({"story.yaml": "script: «‸»", "a/b.ink": ""}) == {"a/b.ink"}
