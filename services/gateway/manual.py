"""The manual, which is installed with the product, as pages that the studio can link to."""

import re
from functools import cache
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Final

from markdown_it import MarkdownIt
from markdown_it.token import Token

FOLDER: Final = (Path(__file__).parent.parent / "manual").resolve()
_BESIDE: Final = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
"""These stand one folder up, in a clone and in a wheel, and are served with the rest."""
_FIRST: Final = "index.md"
_PAGE: Final = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Fablewire</title>
<link rel="icon" href="{up}../web/icon.svg">
<link rel="stylesheet" href="{up}../web/styles/base.css">
<link rel="stylesheet" href="{up}../web/styles/manual.css">
<header class="bar"><a class="brand" href="{up}../studio">Fablewire <em>Studio</em></a></header>
<div class="manual"><main>{body}</main><nav aria-label="The manual">{contents}</nav></div>
</html>
"""


@cache
def _files() -> dict[str, Path]:
    """In the order in which the first page names them."""
    first = (FOLDER / _FIRST).read_text("utf-8")
    paths = sorted(FOLDER.glob("*.md"), key=lambda path: first.find(f"({path.name}"))
    return {path.name: path for path in (*paths, *(FOLDER.parent / name for name in _BESIDE))}


@cache
def _titles() -> dict[str, str]:
    first_lines = {name: p.read_text("utf-8").partition("\n")[0] for name, p in _files().items()}
    return {name: line.lstrip("# ") for name, line in first_lines.items()}


def page_meant(address: str) -> str | None:
    """An address may be in any case, and lack its `.md`."""
    wanted = address.rstrip("/").lower().removesuffix(".md") + ".md" if address else _FIRST
    return {name.lower(): name for name in _titles()}.get(wanted)


@cache
def page(name: str) -> str:
    markdown = MarkdownIt("js-default")
    tokens = markdown.parse(_files()[name].read_text("utf-8"))
    for token, content in pairwise(tokens):
        if token.type == "heading_open":
            _anchor(token, content)
        # The policy of the pages forbids the `style` that aligns a column.
        token.attrs.pop("style", None)
        for link in content.children or ():
            for key in link.attrs.keys() & {"href", "src"}:
                link.attrs[key] = re.sub(r"^(\.\.|docs)/", "", str(link.attrs[key]))
    return _framed(_titles()[name], markdown.renderer.render(tokens, markdown.options, {}))


def no_such_page(address: str, up: str) -> str:
    """`up` leads from the address to the manual's folder."""
    words = f"<p>The manual has no page <code>{escape(address)}</code>.</p>"
    return _framed("No such page", f"<h1>No such page</h1>{words}", up)


def _framed(title: str, body: str, up: str = "") -> str:
    links = (f'<a href="{up}{name}">{escape(words)}</a>' for name, words in _titles().items())
    return _PAGE.format(title=escape(title), body=body, contents="".join(links), up=up)


def _anchor(heading: Token, content: Token) -> None:
    """The id that links within the manual expect. A diagnostic is also found by its code alone."""
    heading.attrs["id"] = re.sub(r"[^\w -]", "", content.content.lower()).replace(" ", "-")
    if (code := re.match(r"FW\d+", content.content)) and content.children:
        mark = Token("html_inline", "", 0, content=f'<span id="{code[0].lower()}"></span>')
        content.children.insert(0, mark)
