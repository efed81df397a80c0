"""How a story file says that it is to be told."""

from fablewire.polish.codes import Code
from fablewire.polish.reading.fields import Fields, canonical
from fablewire.polish.reading.format.keys import CONTENT
from fablewire.polish.reading.syntax.tree import Word
from fablewire.polish.story import within_limit
from fablewire.shared.language.tags import as_tag
from fablewire.shared.plot.playbook import Content, Manner

_LONGEST_TEMPLATE = 50_000
_LONGEST_PHRASE = 6


def read_manner(top: Fields) -> Manner:
    content = Fields(top.values.get("content"), '"content"', CONTENT.keys, top.report, CONTENT.lone)
    return Manner(
        voice=top.text("voice"),
        genre=top.text("genre"),
        tone=top.words("tone"),
        themes=top.texts("themes"),
        content=Content(guidance=content.text("guidance"), avoid=_avoided(content)),
        prompts=_prompts(top) if top.has("prompts") else {},
        language=_language(top),
    )


def _language(top: Fields) -> str:
    tag = as_tag(typed := top.text("language"))
    if typed and not tag:
        top.wrong("language", "a language tag, such as en, fr or pt-BR")
    return tag or ""


def _avoided(content: Fields) -> tuple[str, ...]:
    lines = (line.strip() for text in content.words("avoid") for line in text.splitlines())
    entries = tuple(dict.fromkeys(filter(None, lines)))
    for entry in entries:
        if (count := len(entry.split())) > _LONGEST_PHRASE:
            message = (
                f'"{entry[:30]}…" in "avoid" is one phrase of {count:,} words, '
                "and blocks none of them alone."
            )
            content.report.add(Code.LONG_PHRASE, content.values["avoid"].line, message)
    return entries


def _prompts(top: Fields) -> dict[str, str]:
    # Jinja takes a tenth of a second to import, and few stories need it.
    from fablewire.shared.prompts import TEMPLATE_NAMES, fault_in

    prompts = {}
    for typed, source in top.pairs("prompts").items():
        name, node = canonical(typed), top.table("prompts")[typed]
        line = node.line
        if name not in TEMPLATE_NAMES:
            known = f"The templates are: {', '.join(TEMPLATE_NAMES)}."
            fix = top.report.guess(name, TEMPLATE_NAMES) or known
            top.report.add(Code.TEMPLATE, line, f'there is no template "{typed}".', fix)
            continue
        within_limit(len(source), _LONGEST_TEMPLATE, f'characters in the template "{name}"', line)
        if (fault := fault_in(source)) and fault.kind == "broken":
            if isinstance(node, Word):
                rows = source.splitlines(keepends=True)[: fault.line]
                end = node.text.find(source) + sum(map(len, rows))
                line = node.place(end - len(rows[-1]), end)
            top.report.add(Code.TEMPLATE, line, f'the template "{name}" {fault.reason}')
        elif fault:
            message = f'the template "{name}" {fault.reason}, so the built-in one will be used.'
            top.report.add(Code.COSTLY_TEMPLATE, line, message)
        prompts[name] = source
    return prompts
