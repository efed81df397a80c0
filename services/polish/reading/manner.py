"""How a story file says that it is to be told."""

from fablewire.polish.codes import Code
from fablewire.polish.reading.fields import Fields, canonical
from fablewire.shared.playbook import Content, Manner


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

    from fablewire.shared.prompts import compile_template

    prompts = {}
    for typed, source in top.pairs("prompts").items():
        name, line = canonical(typed), top.table("prompts")[typed].line
        try:
            compile_template(source)
        except TemplateSyntaxError as error:
            message = f'the template "{name}" is broken at its line {error.lineno}: {error.message}'
            top.report.add(Code.TEMPLATE, line, message)
        prompts[name] = source
    return prompts
