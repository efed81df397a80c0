"""Definitions, references, the outline and renaming."""

import os
import random
from pathlib import Path

import pytest

from fablewire.examples import bundled_stories
from fablewire.polish.codes import Report
from fablewire.polish.decoding import decode
from fablewire.polish.editing import answer
from fablewire.polish.editing.renaming import renamed
from fablewire.polish.editing.story import indexed
from fablewire.polish.reading import read_story
from fablewire.shared.api.drafts import AssistRequest
from fablewire.shared.api.gathering import gathered
from fablewire.shared.api.sources import Sources
from fablewire.shared.errors import Refusal
from tests.editing.asking import asked, bare, changed, expected, quoted
from tests.support.programs import ROOT
from tests.support.rounds import rounds


def ink(text):
    return {"main.ink": text}


def story(text, **others):
    return {"story.yaml": text} | {k.replace("_", "."): each for k, each in others.items()}


MENTIONS = {
    "a knot in two files, and not in prose, comments, tags or strings": {
        "main.ink": "INCLUDE acts/one.ink\nThe cellar. # cellar\n"
        "/* 😀 */ -> «cel‸lar» // -> cellar\n",
        "acts/one.ink": "VAR to = -> «cellar»\n=== «cellar» ===\n= door\n"
        '{«cellar» > 1: cellar|"cellar"}\n'
        "* {«cellar».door} [cellar] -> «cellar».door\n{cellar|hall} \\-> cellar\n<- «cellar»\n"
        '~ temp x = "cellar {TURNS_SINCE(-> «cellar»)}"\n',
    },
    "one of two stitches of one name": ink(
        "-> a.«door»\n== a\n-> «do‸or»\n= «door»\n-> b.door\n== b\n-> door\n= door\n-> a.«door»\n"
    ),
    "a label, by its knot alone too": ink(
        "{a.«ask»} {a.s.«ask»}\n== a\n= s\n* («as‸k») ask\n- {«ask»} -> «ask»\n"
    ),
    "a parameter, and not another's": ink(
        "== function f(ref «n», m)\n~ «n» += m\n~ return «‸n» + g(«n»)\n"
        "== function g(n)\n~ return n"
    ),
    "a temporary": ink("== a\n~ temp «t» = 1\n~ «t‸»++\n{«t»}\n== b\n~ temp t = 2\n{t}\n"),
    "an item of one of two lists": ink(
        "LIST a = («red»), x\nLIST b = red\nVAR v = (a.«red», x)\n{v ? a.«re‸d»} {b.red}\n"
    ),
    "a list": ink("LIST «a‸» = x, y\n{«a».x} {«a»(1)} {LIST_ALL(«a»)}\n~ «a» = y\n"),
    "a constant in a switch": ink("CONST «K‸» = 1\nVAR v = «K»\n{v:\n- «K»: K\n- else: {«K»}\n}\n"),
    "an external and its fallback": ink("EXTERNAL «f»(x)\n~ «f‸»(1)\n== function «f»(x)\n~ return"),
    "ink with broken lines": ink(
        "* [Go -> «hall»\n}\n{x:\n-> «hall»\n== «ha‸ll»\n~ x =\n-> «hall» ->\n== \n-> «hall»"
    ),
    "a knot, from the story file and the tests": story(
        "title: hall\nscript: s.ink\nentries: [«hall», «hall».door]\nnever: «hall».door > 3\n"
        "characters: {oda: {knows: {text: hall, if: '«hall» > 1 or v == \"hall\"'}}}\n"
        "beats:\n  - {text: hall, run: -> «hall»}\n  - run: «ha‸ll».door\n",
        s_ink='VAR v = "hall"\n== «hall»\n= door\n* (ask) Ask\n->->\n',
        story_test_yaml="- play: [hall, «hall».ask, {enter: «hall»}]\n"
        "  ending: «hall»\n  reads: hall",
    ),
    "a shared variable": story(
        "title: T\nscript: s.ink\nstate:\n  «coins»: {max: 3, show: coins}\n"
        "opening: '{{coins}} coins: {«coins»}'\nalways_possible: [«coins» > 0]\n",
        s_ink="VAR «coins» = 1\ncoins {«co‸ins»}\n",
        story_test_yaml="- play: [{set: {«coins»: 1}}, {free: {«coins»: 0}}]\n"
        "  state: {«coins»: 2}\n",
    ),
    "a variable, in every style of text": story(
        "title: T\nstate: {«n‸»: {max: 9}, name: {text: n}}\nbeats:\n"
        '  - text: "n\\n{«n»}\\n\\"n\\" {name == \\"n\\": n}"\n'
        "    if: &n «N» > 0\n"
        "    do: | # n\n      «n» += 1\n      «n» = «n» * 2\n"
        "  - summary: >\n      n, and\n      {«n» > 1: n {«n»}|n}\n    until: *n\n"
        "  - {summary: n, n and n, do: «n» = 0}\n"
        "  - {summary: 'It''s {«n»}', tags: ['{\"n\": 1}', 'n:{«n»}']}\n"
    ),
    "a word that is also a variable's name": story(
        "title: T\nstate: {«ca‸lm»: false, mood: [calm, wild]}\n"
        "beats: [{text: A, if: mood == calm and «calm», do: [mood = calm, «calm» = true]}]\n"
    ),
    "a beat in an included file": story(
        "title: T\ninclude: two.yaml\nsplits: {«a-1»: accept}\n"
        "beats:\n  - id: «a-1»\n    text: a-1\n",
        two_yaml="beats:\n  b: {text: B, after: '«a-‸1», c'}\n  c:\n    after:\n      - «a-1»\n",
    ),
    "a path": story(
        "title: T\ndilemmas:\n  d: {paths: {«pay»: Pay, no: No}}\nstate: {x: false}\nbeats:\n"
        "  - {text: '{«pay»: pay}', path: d.«p‸ay», requires: [«pay»], if: 'took(\"«pay»\")'}\n"
    ),
    "a dilemma": story(
        "dilemmas:\n  «d‸»: {paths: {p: P}}\nbeats: [{text: d, path: «d».p, commits: «d»}]\n"
    ),
    "braces are prose in a story with no state": story(
        "dilemmas:\n  d: {paths: {«pa‸y»: Pay}}\nbeats: [{text: '{pay}', path: «pay»}]\n"
    ),
    "an object, in effects, tags and tests of canon": story(
        "title: T\nscript: s.ink\nobjects: {«ke‸y»: a key}\ncharacters: {me: {carries: «key»}}\n"
        "effects:\n  e: [{give: «key», to: me}, {set: «key», lose: key}, {event: key}]\n",
        s_ink='EXTERNAL carrying(x)\n{carrying("«key»"): key} # with: me, «key» # key\n',
    ),
    "tabs, and prose that needed quotes": story(
        "title: A: b\nhubs:\n\t«inn»: {text: Inn}\nbeats:\n\t- options:\n"
        "\t\t- {choice: Say this: inn, go: «in‸n»}\n\t\t- {choice: inn, go:«inn»}\n"
    ),
    "YAML with broken lines": story(
        'title: "T\nhubs:\n  «inn»: {text: Inn\nbeats:\n  - text: A\n    opti\n    options:\n'
        "      - {choice: Go, go: «inn»\n      - choice: B\n        go: «inn‸»\n"
    ),
    "JSON": {
        "s.json": '// A note\n{"title": "a", "beats": [\n\t{"id": "«a»"}, {"after": ["«‸a»"]}]}'
    },
    "accents typed apart": story("beats:\n  - id: «caf‸é»\n  - after: «cafe\u0301»\n"),
}


@pytest.mark.parametrize("name", MENTIONS)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_every_mention_is_found_and_renamed(name, saved):
    files = {path: saved(text) for path, text in MENTIONS[name].items()}
    assert quoted(files, asked(files, "references").spans) == expected(files)
    edits = asked(files, "rename", name="other_2").edits
    assert {edit.text for edit in edits} == {"other_2"}
    assert quoted(files, [edit.span for edit in edits]) == expected(files)


@pytest.mark.parametrize(
    "files",
    [
        {"a.ink": "INCLUDE b.ink\n-> k.s‸\n", "b.ink": "== k\n= «s»\n== s\n"},
        {"a.ink": "INCLUDE b/c‸.ink // Act one\n", "b/c.ink": "«»Text."},
        story("script: [s‸.ink]", s_ink="«»Text."),
        story("script: s.ink\nstate: {«n»: {max: 1}}", s_ink="VAR «n» = 0\n{n‸}"),
        story("characters: {«oda»: The Clerk}\nbeats: [{with: the cl‸erk}]"),
        story("state: {m: [«calm», wild]}\nbeats: [{if: m != ca‸lm}]"),
        story("beats:\n  - «»You cross.\n  - after: you-cro‸ss"),
        {"pasted": "-> k‸\n=== «k» ===\n"},
        ink("Only pro‸se.\n== prose"),
    ],
)
def test_a_definition_is_where_the_thing_is_declared(files):
    assert quoted(files, asked(files, "definition").spans) == expected(files)


def test_a_rename_leaves_the_names_that_a_thing_was_given():
    files = story(
        "characters:\n  «od‸a»: {name: Oda, aliases: [the clerk]}\n"
        "beats: [{text: 'Oda: Hello.', with: [«oda», Oda, the clerk]}]"
    )
    edits = asked(files, "rename", name="clerk").edits
    assert quoted(files, [edit.span for edit in edits]) == expected(files)


@pytest.mark.parametrize(
    ("files", "name", "reason"),
    [
        (ink("== a‸\n== b\n"), "b", "already the name of the knot on line 2 of main.ink"),
        (ink("VAR a‸ = 1\n== k\n- (b)\n{"), "b", '"b" is already the name of a variable'),
        (ink("-> END\n== a‸\n== k\n-> a\n= s\n"), "s", "already the name of a knot"),
        (ink("== k\n= a‸\n= s\n- (b)\n-> a\n"), "b", "line 5 of main.ink would no longer name"),
        (ink("LIST a = x‸\nLIST b = y\n{y}\n"), "y", '"y" is an item of "a" and "b"'),
        (ink("== a‸"), "two words", "only letters, digits and _"),
        (ink("== a‸"), "", "only letters"),
        (ink("== a‸"), "END", "a meaning of its own"),
        (ink("VAR a‸ = 1\n{a > : x}\n"), "b", "Mend line 2 of main.ink first"),
        (ink("Prose‸."), "b", "no name here"),
        ({"a.ink": "INCLUDE b‸.ink", "b.ink": ""}, "c", "move it"),
        (story("hubs: {a‸: A}"), "Back", "a meaning of its own"),
        (story("hubs: {a‸: A}"), "a: b", "cannot be an id"),
        (story("state: {a‸: false}"), "a-b", "cannot be a variable"),
        (story("state: {m: [a‸, b]}"), "c", "players may read"),
        (story("objects: {a‸: A}\nlocations: {b: B}"), "b", "the location on line 2"),
        (story("options: [{id: a‸, if: a}]"), "a-b", "line 1 of story.yaml would no longer"),
        (story("hubs: {a‸: A}\noptions:\n  - go: b\n    go: a"), "c", "Mend line 4"),
        (story("characters: {oda‸: }\nbeats: ['Oda: Hello.']"), "clerk", '"Oda" speaks on line 2'),
        (
            story("title: T\nobjects: {brass_key‸: }\nbeats: [{text: A, effects: {lose: key}}]"),
            "opener",
            "the story would have an error",
        ),
        (
            story(
                "script: s.ink\nobjects: {key‸: }",
                s_ink="EXTERNAL here(x)\nLIST l = key\n{here(key)}",
            ),
            "opener",
            "line 3 of s.ink would no longer name the object",
        ),
    ],
)
def test_a_rename_that_would_change_the_story_is_refused(files, name, reason):
    with pytest.raises(Refusal) as refusal:
        asked(files, "rename", name=name)
    assert refusal.value.problem.code == "cannot_rename"
    assert reason in refusal.value.problem.detail


def outline(symbols):
    return [
        (x.kind, x.name, x.extent.line, x.extent.end_line, *outline(x.children)) for x in symbols
    ]


def test_the_outline_nests_each_file_s_parts():
    files = story(
        "script: s.ink\nstate:\n  n: {max: 1}\nbeats:\n  - id: a\n    options:\n"
        "      - choice: Go on\n        text: |\n          Far.\n\n  - You cross.\n  - id: [\n",
        s_ink="VAR n = 0\n== k\n= s\n* (ask) Ask\n{oops\n\n== function f()\n~ return\n",
    )
    assert outline(answer(AssistRequest(ask="outline", files=files)).symbols)[:3] == [
        ("variable", "n", 3, 3),
        ("beat", "a", 5, 9, ("option", "Go on", 7, 9)),
        ("beat", "You cross.", 11, 11),
    ]
    assert outline(answer(AssistRequest(ask="outline", files=files, file="s.ink")).symbols) == [
        ("variable", "n", 1, 1),
        ("knot", "k", 2, 5, ("stitch", "s", 3, 5, ("label", "ask", 4, 4))),
        ("function", "f", 7, 8),
    ]


def real_stories():
    paths = [*bundled_stories().values(), *ROOT.glob("services/polish/starters/*/story.yaml")]
    if (corpus := os.environ.get("FABLEWIRE_CORPUS")) and rounds(0, full=1):
        mains = ("TheIntercept", "heresy2", "root", "emoji")
        paths += (path for name in mains for path in Path(corpus).glob(f"ink/*/{name}.ink"))
    return paths


def texts_of(path):
    sources = gathered(path)
    return {path.name: decode(sources.story)} | {k: decode(x) for k, x in sources.files.items()}


def read(files):
    (main, text), *others = files.items()
    sources, report = Sources.of(text.encode(), main, {k: x.encode() for k, x in others}), Report()
    found = read_story(sources, report)
    told = (*found.beats.values(), *found.frame.options, *found.frame.hubs)
    prose = [x.text for x in (*told, *found.frame.program.lines) if "{" not in (x.text or "")]
    return sorted(each.code for each in report.diagnostics), prose


@pytest.mark.slow
@pytest.mark.parametrize("path", real_stories(), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_real_story_reads_the_same_with_its_names_changed(path):
    files = texts_of(path)
    index = indexed(files, path.name)
    symbols = list(dict.fromkeys(x.symbol for x in index.mentions if not x.symbol.fixed))
    assert not index.unread and len(symbols) > 5
    # All at once, so that the compiler finds any mention that the index lacks.
    others = [each for each in symbols if each.kind != "character"]
    spans = {
        index.span(place): None
        for symbol in others
        for place in index.places_of(symbol)
        if index.text(place).lower() == symbol.name.lower()
    }
    assert read(changed(files, spans, "{}_2".format)) == read(files)
    for symbol in random.Random(1).sample(others, rounds(1, full=5)):
        assert renamed(index, symbol, "quite_new")


@pytest.mark.slow
def test_half_typed_files_are_always_answered():
    chance = random.Random(2)
    stories = [texts_of(path) for path in ROOT.glob("services/polish/starters/*/story.yaml")]
    stories += [bare(files) for files in MENTIONS.values()]
    for _ in range(rounds(150, full=10_000)):
        files = dict(chance.choice(stories))
        path = chance.choice(list(files))
        text, at = files[path], chance.randrange(len(files[path]) + 1)
        typed = chance.choice(["", *"{}[]()\"'|:-#*\\\n\t,.~=&\0😀", "->", "/*", "<<: ", "- "])
        files[path] = text[:at] + typed + text[at + chance.choice([0, 1, 5, 10_000]) :]
        rows = text[:at].split("\n")
        ask = chance.choice(["outline", "references", "completion", "rename"])
        place = {"file": path, "line": len(rows), "column": len(rows[-1]) + 1}
        try:
            found = answer(AssistRequest(ask=ask, files=files, name="zz", **place))
        except Refusal as refusal:
            assert refusal.problem.code == "cannot_rename"
            continue
        after = changed(files, [edit.span for edit in found.edits], lambda _: "zz")
        assert sum(text.count("zz") for text in after.values()) == len(found.edits)
