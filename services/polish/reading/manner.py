"""How a story file says that it is to be told."""

from fablewire.polish.codes import Code
from fablewire.polish.reading.fields import Fields, canonical
from fablewire.polish.story import within_limit
from fablewire.shared.domain.playbook import Content, Manner

_LONGEST_TEMPLATE = 50_000


def read_manner(top: Fields) -> Manner:
    keys = ("guidance", "avoid")
    content = Fields(top.values.get("content"), '"content"', keys, top.report, lone="guidance")
    return Manner(
        voice=top.text("voice"),
        genre=top.text("genre"),
        tone=top.words("tone"),
        themes=top.texts("themes"),
        content=Content(guidance=content.text("guidance"), avoid=content.words("avoid")),
        prompts=_prompts(top) if top.has("prompts") else {},
    )


def _prompts(top: Fields) -> dict[str, str]:
    # Jinja takes a tenth of a second to import, and few stories need it.
    from jinja2 import TemplateSyntaxError

    from fablewire.shared.prompts import TEMPLATE_NAMES, compile_template

    prompts = {}
    for typed, source in top.pairs("prompts").items():
        name, line = canonical(typed), top.table("prompts")[typed].line
        if name not in TEMPLATE_NAMES:
            known = f"The templates are: {', '.join(TEMPLATE_NAMES)}."
            fix = top.report.guess(name, TEMPLATE_NAMES) or known
            top.report.add(Code.TEMPLATE, line, f'there is no template "{typed}".', fix)
            continue
        within_limit(len(source), _LONGEST_TEMPLATE, f'characters in the template "{name}"', line)
        try:
            compile_template(source)
        except TemplateSyntaxError as error:
            message = f'the template "{name}" is broken at its line {error.lineno}: {error.message}'
            top.report.add(Code.TEMPLATE, line, message)
        except (RecursionError, SyntaxError):
            top.report.add(Code.TEMPLATE, line, f'the template "{name}" is nested too deeply.')
        prompts[name] = source
    return prompts
