"""A Mermaid flowchart of the passage graph. Solid arrows are choices; dotted ones are readings."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Final

from fablewire.cli.exporters.script import Script, is_entered, one_line
from fablewire.shared.domain.playbook import Passage, Playbook

_CAPTION_CHARS: Final = 60
# Labels are read as HTML, Markdown, maths and icon names, so little is safe but words.
_SYNTAX: Final = re.compile(r"[!-&(-+/:-@\[-`{-~]|^-|(?<=\d)\.")


def to_mermaid(playbook: Playbook) -> str:
    script = Script(playbook)
    statements = [f"start(({_label(playbook.title)}))"]
    statements += (_node(script, passage) for passage in playbook.passages)
    if playbook.start:
        statements.append(f"start --> {script.passages[playbook.start]}")
    for passage in playbook.passages:
        statements += _arrows(script, passage)
    return "".join(["flowchart TD\n", *(f"    {statement}\n" for statement in statements)])


def _node(script: Script, passage: Passage) -> str:
    name, ending = script.passages[passage.id], script.ending(passage)
    prose = " ".join(script.prose(passage))
    caption = [*textwrap.wrap(prose, _CAPTION_CHARS, max_lines=1, placeholder="…"), passage.id][0]
    if not is_entered(passage):
        return f"{name}[/{_label(passage.kind.upper(), caption)}/]"
    if passage.ending:
        return f"{name}([{_label('ENDING', ending.title if ending else caption)}])"
    return f"{name}[{_label(caption)}]"


def _arrows(script: Script, passage: Passage) -> Iterator[str]:
    name = script.passages[passage.id]
    if host := passage.precedes or passage.variant_of:
        gate = _label(_flags("if", passage.requires) or "always")
        ends = (name, script.passages[host]) if passage.precedes else (script.passages[host], name)
        yield f" -.->|{gate}| ".join(ends)
    for choice in script.playbook.exits(passage.id):
        label = _label(choice.label, _flags("if", choice.requires), _flags("grants", choice.grants))
        yield f"{name} -->|{label}| {script.passages[choice.to]}"


def _flags(verb: str, flags: Sequence[str]) -> str:
    return f"{verb} {', '.join(flags)}" if flags else ""


def _label(*rows: str) -> str:
    escaped = (_SYNTAX.sub(lambda sign: f"#{ord(sign[0])};", one_line(row)) for row in rows if row)
    return f'"{"<br>".join(escaped)}"'
