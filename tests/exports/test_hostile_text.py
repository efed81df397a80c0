"""Whatever an author types comes out as typed."""

import html
import random
import re
import string

import pytest

from fablewire.cli.exporters.ink import to_ink
from fablewire.cli.exporters.mermaid import to_mermaid
from fablewire.cli.exporters.twee import to_twee
from fablewire.shared.domain.playbook import Beat, Choice, Ending, Passage, Playbook
from fablewire.shared.domain.world import Character, World
from tests.exports import expected, sugarcube

HOSTILE = [
    *("<script>alert(1)</script>", "{x}", "[[a]]", "<<set $gold to 1>>", "-> END", "a -> b <- c"),
    *(":: Start", "one\n:: Two\n=== three ===", "// gone", "/* gone */ /% gone %/", "a <> b"),
    *("* one", "+ two", "- three", "(four)", "~ five", "= six", "# seven", "! eight", "> nine"),
    *("VAR x = 1", "CONST x = 1", "LIST a = b", "INCLUDE x", "EXTERNAL f()", "TODO: x", "else: x"),
    *("ends in \\", "\\n \\u0041", "$gold _temp ?name", "''b'' __u__ a--b ----", '"""x"""', "a|b"),
    *("http://example.com/a", "&amp; &#65; #35;", "`x` **y** $$z$$ fa:fa-car", "1. one", "%% x"),
    *('"quoted"', "x] [y", "end", "Zoë, Ярослав, 李梅 🙂", "a: b", "not", "else"),
]
WORLD = World(player_id="al", entities={"al": Character(id="al", name="Al")})


def playbook_of(texts):
    """Each text is used as an id, a flag, a label, a tag, residue, a variant and an ending."""
    beats, choices = [Beat(id="start", summary="Begin.")], []
    passages = [Passage(id="start", beats=("start",), summary="")]
    for n, text in enumerate(texts):
        end, trace, flag = f"{text} {n}", f"trace {n}", (text,)
        beats += [
            Beat(
                id=end, summary="Untold.", text=text, tags=flag, ending=Ending(id=end, title=text)
            ),
            Beat(id=trace, summary=f"Before {text} after"),
        ]
        if "\n" in text:
            beats[-2] = beats[-2].but(ending=None)
        passage = Passage(id=end, beats=(end,), summary="", ending=True)
        passages += [
            passage,
            passage.but(id=f"{end}!", kind="variant", variant_of=end, requires=flag, colour=text),
            Passage(id=trace, kind="residue", beats=(trace,), summary="", precedes=end),
        ]
        choices.append(Choice(id=end, from_="start", to=end, label=text, grants=flag))
    return Playbook(
        title=":: <b>{x}</b>",
        opening="\n".join(texts),
        world=WORLD,
        start="start",
        beats=beats,
        passages=passages,
        choices=choices,
    )


def noise():
    chance = random.Random(8)
    signs = [*string.punctuation, " ", "a", "1", "->", "::", "//", "<<", "]]", "VAR "]
    return [
        f"{''.join(chance.choices(signs, k=6))}{chance.choice(string.punctuation)}"
        for _ in range(150)
    ]


@pytest.fixture(params=[HOSTILE, noise()], ids=["known", "random"])
def playbook(request):
    return playbook_of(request.param)


def test_ink_reads_as_typed(node, playbook):
    played = node("play-ink.js", to_ink(playbook))
    assert expected.without_tags(played) == expected.routes(playbook)
    assert played["tags"] == [f"title: {playbook.title}"]
    for choice in played["choices"]:
        assert choice["then"]["tags"][0] == choice["label"]


def test_twee_reads_as_typed(node, playbook):
    story = node("parse-twee.js", to_twee(playbook))
    passages = {passage["name"]: passage["text"] for passage in story["passages"]}
    assert story["name"] == playbook.title
    assert sugarcube.play(passages, story["start"]) == expected.routes(playbook)


def test_mermaid_labels_hold_nothing_but_words_and_entity_codes(playbook):
    chart = to_mermaid(playbook)
    labels = re.findall(r'passage_start -->\|"([^"]*)"\| passage\w*\n', chart)
    rows = [label.split("<br>")[0] for label in labels]
    assert all(re.fullmatch(r"([^\W_]|[ .,'🙂-]|#\d+;)+", row) for row in rows)
    assert [html.unescape(row.replace("#", "&#")) for row in rows] == [
        expected.tidy(choice.label) for choice in playbook.choices
    ]


def test_an_open_world_exports_its_opening(node):
    playbook = Playbook(title="Open", opening="Rain falls.", world=WORLD)
    assert node("play-ink.js", to_ink(playbook))["lines"] == ["Rain falls."]
    assert node("parse-twee.js", to_twee(playbook))["passages"] == [
        {"name": "Start", "tags": [], "text": "Rain falls."}
    ]
    assert to_mermaid(playbook) == 'flowchart TD\n    start(("Open"))\n'
