"""ink: a knot for each passage, a variable for each flag, and tunnels to residue and variants."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from fablewire.cli.exporters.script import Script, is_entered, lines, one_line
from fablewire.shared.domain.playbook import Choice, Passage, Playbook

_SYNTAX: Final = re.compile(
    r"""
    [\\{}\[\]|\#<>/*~=+]
    | -(?=>)
    | ^[-(]
    | ^(?=VAR|CONST|LIST|INCLUDE|EXTERNAL|TODO|else).
    """,
    re.VERBOSE,
)


def to_ink(playbook: Playbook) -> str:
    script = Script(playbook)
    blocks = [
        [_tag(f"title: {playbook.title}")],
        [f"VAR {variable} = false" for variable in script.flags.values()],
        [
            *map(_text, lines(playbook.opening)),
            f"-> {script.passages[playbook.start] if playbook.start else 'END'}",
        ],
        *(list(_knot(script, passage)) for passage in playbook.passages),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _knot(script: Script, passage: Passage) -> Iterator[str]:
    yield f"=== {script.passages[passage.id]} ==="
    if not is_entered(passage):
        yield from _prose(script, passage)
        yield "->->"
        return
    for residue in script.playbook.residue(passage.id):
        yield f"{{{_held(script, residue.requires)}: -> {script.passages[residue.id]} ->}}"
    if variants := script.playbook.variants(passage.id):
        yield "{"
        for variant in variants:
            yield f"- {_held(script, variant.requires)}: -> {script.passages[variant.id]} ->"
        yield "}"
    else:
        yield from _prose(script, passage)
    choices = script.playbook.exits(passage.id)
    for choice in choices:
        yield from _choice(script, choice)
    if ending := script.ending(passage):
        yield f"{_text(ending.title)} {_tag(f'ending: {ending.id}')}"
    if not choices:
        yield "-> END"


def _prose(script: Script, passage: Passage) -> Iterator[str]:
    yield from map(_tag, script.tags(passage))
    yield from map(_text, script.prose(passage))


def _choice(script: Script, choice: Choice) -> Iterator[str]:
    gate = f"{{{_held(script, choice.requires)}}} " if choice.requires else ""
    yield f"+ {gate}[{_text(choice.label)}]"
    yield from (f"    ~ {script.flags[flag]} = true" for flag in choice.grants)
    yield f"    -> {script.passages[choice.to]}"


def _held(script: Script, flags: Sequence[str]) -> str:
    return " and ".join(script.flags[flag] for flag in flags) or "true"


def _tag(text: str) -> str:
    return f"# {_text(text)}"


def _text(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", one_line(text))
