"""Plays the few SugarCube forms that the export uses, and fails on any other markup."""

import html
import json
import re

LINK = re.compile(r'\[\[("[^"|\[\]]*")\|(\w+)\](?:\[([^\]]+)\])?\]')
INCLUDE = re.compile(r"<<include \[\[(\w+)\]\]>>")
GATE = re.compile(r"<<if ([$\w ]+)>>(.*?)<</if>>", re.DOTALL)
# What sets off one of SugarCube's parsers.
MARKUP = re.compile(
    r"""<|\[\[|\[[<>]?img\[|''|//|__|\^\^|~~|==|\{\{\{|@@|"{3}|--|/\*|/%|[$_?]\w|\$\$|&(?!\#\d+;)"""
    r"""|^[!*\#>|\\]|\\$|(?:https?|mailto|file|data|javascript):\S""",
    re.MULTILINE,
)


def play(passages, name, flags=frozenset()):
    text = _shown(passages, name, flags)
    choices = []
    for label, target, setter in LINK.findall(text):
        assert "->" not in label and "<-" not in label
        granted = {re.fullmatch(r"\$(\w+) to true", s)[1] for s in setter.split("; ") if s}
        choices.append(
            {"label": json.loads(label), "then": play(passages, target, flags | granted)}
        )
    prose = re.sub(r"<h2>(.*)</h2>", r"\1", LINK.sub("", text))
    assert not MARKUP.search(re.sub(r"&#\d+;", " .", prose)), prose
    lines = [html.unescape(line) for line in prose.split("\n") if line]
    return {"lines": lines, "flags": sorted(flags), "choices": choices}


def _shown(passages, name, flags):
    def gate(match):
        return match[2] if all(flag[1:] in flags for flag in match[1].split(" and ")) else ""

    return INCLUDE.sub(lambda m: _shown(passages, m[1], flags), GATE.sub(gate, passages[name]))
