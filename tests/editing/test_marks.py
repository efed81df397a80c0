"""Where a check marks its faults, and the text that nobody can read: both are in «these»."""

import pytest

from fablewire.polish.drafts import check
from fablewire.polish.passes.passages.plan import Options
from fablewire.shared.api.drafts import DraftCheck, Span
from fablewire.shared.api.sources import Sources
from tests.editing.asking import bare, quoted

STATE = "title: T\nstate: {n: {max: 3}}\nbeats:\n"


def checked(files):
    (main, text), *others = bare(files).items()
    sources = Sources.of(text.encode(), main, {path: each.encode() for path, each in others})
    return DraftCheck.model_validate_json(
        check(sources.to_bytes(), Options(), b"{}", lambda _: None)
    )


@pytest.mark.parametrize(
    "text",
    [
        "  - text: |\n      One {n}.\n\n      😀 Two {«bogus»}.\n      Not bogus.\n",
        "  - text: >\n      One {n > 0:\n      two {«m» > 1: m}}\n",
        '  - text: "One\\n{n}\n      two «{n > 0:» three\n      four"\n',
        "  - text: One {n}\n      two «}» three\n",
        "  - text: A\n    do: |\n      n += 1\n      «m» += 1\n      n += 1\n",
        "  - text: A\n    if: >\n      n > 0 and\n      «m» > 0\n",
        "  - {id: a, text: A}\n  - text: B\n    after:\n      - a\n      - «z»\n",
        "  - {summary: She says: go, at: «inn»}\n",
        "  - text: A\n    «wiht»: b\n",
        "  - A\nprompts:\n  narrator: |\n    Fine.\n    «{% if %}»\n    Fine.\n",
    ],
)
@pytest.mark.parametrize("is_included", [False, True])
def test_a_fault_in_a_text_of_several_lines_is_marked_at_its_own(text, is_included):
    files = {"story": STATE + text}
    if is_included:
        files = {"a.yaml": "title: T\ninclude: b.yaml\n", "b.yaml": files["story"]}
        files = {path: each.replace("\n", "\r\n") for path, each in files.items()}
    [fault] = checked(files).diagnostics
    span = Span(**fault.model_dump() | {"end_line": fault.line})
    assert quoted(files, [span]) == files


def test_a_comment_does_not_move_a_mark_in_ink():
    files = {"a.ink": "/* a\nnowhere 😀 */ nowhere -> «nowhere» // nowhere\n"}
    [fault] = checked(files).diagnostics
    assert quoted(files, [Span(**fault.model_dump() | {"end_line": fault.line})]) == files


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.ink": "INCLUDE b.ink\nVAR v = false\n/* 😀 */ {v: «No {v}.»|Yes.} A {v: «Nor.»}\n"
            "«* {v} [Shut] Never.» // A note\n  «Nor this.»\n* Open\n- -> END\n",
            "b.ink": "== attic\n«Dust.»\n~ v = true\n«More dust. -> END»\n",
        },
        {
            "story": STATE + "  - text: |\n      Read.\n      {n > 0: «One\n      two»|None.}\n"
            "    options:\n      - «choice: Shut\n        if: n > 2»\n      - choice: Open\n"
            "  - «{text: Never., if: n > 2}»\n  - The end.\n"
        },
    ],
)
def test_text_that_nobody_can_read_has_its_ranges(files):
    assert quoted(files, checked(files).unread) == files
