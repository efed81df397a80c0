"""Every link in the manual leads somewhere, and every page can be found from its index."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.support.programs import ROOT

DOCS = ROOT / "docs"
PAGES = sorted([*DOCS.glob("*.md"), *ROOT.glob("*.md")])


def links(page):
    inline = (
        each for token in MarkdownIt().parse(page.read_text()) for each in token.children or ()
    )
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in inline)
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.is_file() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_page_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("link", ["nowhere.md", "ink.md#nowhere", "#nowhere"])
def test_a_broken_link_would_be_seen(link):
    assert not leads_somewhere(DOCS / "index.md", link)


def test_the_index_leads_to_every_page():
    assert {page.name for page in DOCS.glob("*.md")} - {*links(DOCS / "index.md")} == {"index.md"}
