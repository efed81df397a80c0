"""Each diagnostic has an example in diagnostics.yaml, and the manual says what polish does."""

import re
from pathlib import Path

import pytest
import yaml

from fablewire.polish.codes import Code
from fablewire.polish.compiler import compile_story
from fablewire.polish.reading import cast
from fablewire.polish.reading.format import keys
from fablewire.shared.api.sources import Sources
from fablewire.shared.errors import Refusal
from fablewire.shared.prompts import TEMPLATE_NAMES
from fablewire.shared.world.effects import VERBS
from tests.polish.stories import beat, chain, compiled, faults, in_series

ROOT = Path(__file__).parent.parent.parent
PAGE = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
REFERENCE = (ROOT / "docs" / "story-file.md").read_text(encoding="utf-8")
EXAMPLES = yaml.safe_load(Path(__file__).with_name("diagnostics.yaml").read_bytes())
TESTED_BY_NAME = {
    "FW001",
    "FW007",
    "FW209",
    "FW302",
    "FW303",
    "FW304",
    "FW305",
    "FW504",
    "FW505",
    "FW506",
}


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_gives_the_output_shown(code):
    name, story, output = (EXAMPLES[code][key] for key in ("file", "story", "says"))
    try:
        found = compile_story(Sources.of(story.encode(), name, {}).to_bytes()).warnings
    except Refusal as refusal:
        found = refusal.problem.diagnostics
    diagnostic = next(each for each in found if each.code == code)
    assert str(diagnostic.but(file=name)) == output
    assert diagnostic.line
    assert diagnostic.fix


def test_every_code_is_documented_and_has_an_example():
    codes = {code.number for code in Code}
    ours = sorted(code for code in codes if code[2] == "4")
    assert f"{ours[0]} to {ours[-1]}" in PAGE
    of_a_server = {"FW000", "FW217", "FW218"}
    assert set(re.findall(r"^### (FW\d+)", PAGE, re.M)) == codes - {*ours} | of_a_server
    assert {code for code in codes if code[2] not in "46"} == EXAMPLES.keys() | TESTED_BY_NAME


def test_an_older_encoding_is_refused_with_its_line():
    (fault,) = faults("title: Ferry\nopening: Zoë waits.\n".encode("cp1252"))
    assert (fault.code, fault.line) == ("FW001", 2)


def test_ten_optional_beats_of_three_way_dilemmas_are_too_tangled():
    story = in_series(10, sides="abc")
    story["beats"] += [beat(f"slide{n}", requires=f"a{n}") for n in range(10)] + [beat("fin")]
    (fault,) = faults(story)
    assert fault.code == "FW209"
    assert '"end"' in fault.message
    story["beats"].insert(-6, beat("breather"))
    assert compiled(story).start


def test_faults_of_every_kind_are_reported_in_one_run():
    story = chain(2)
    story["beats"] += [
        beat("c", "b0", kind="odd", at="nowhere", effects=[{"give": "moon", "to": "me"}]),
        {"id": "d"},
    ]
    assert {fault.code for fault in faults(story)} == {"FW101", "FW102", "FW104", "FW106", "FW206"}


def test_a_flood_of_faults_is_cut_short():
    assert len(faults(chain(500, at="nowhere"))) == 50


def test_each_step_of_the_tutorial_compiles():
    tutorial = REFERENCE.partition("## Tutorial")[2].partition("\n## ")[0]
    steps = [compiled(story) for story in re.findall(r"```yaml\n(.*?)```", tutorial, re.S)]
    assert [sum(p.ending for p in step.passages) for step in steps] == [1, 1, 2]
    assert not any(step.warnings for step in steps)


def test_the_reference_has_every_key():
    things = (keys.STORY, keys.DILEMMA, keys.PATH, keys.BEAT, keys.INJECTION)
    named = [key for thing in things for key in thing.keys]
    named += (key for _, own in cast.SECTIONS.values() for key in own)
    assert [key for key in [*named, *TEMPLATE_NAMES] if f"`{key}`" not in REFERENCE] == []
    assert [verb for verb in VERBS if f"`{{{verb}: " not in REFERENCE] == []


def test_every_template_of_every_service_can_be_replaced():
    assert {path.stem for path in ROOT.glob("services/*/templates/*.jinja")} == set(TEMPLATE_NAMES)
