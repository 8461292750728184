"""Every link between the pages leads to a file, and to a heading if it names one."""

import re
from functools import cache

from markdown_it import MarkdownIt

from tests.docs.examples import PAGES, ROOT


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links_in(page):
    spans = (span for token in tokens_of(page) for span in token.children or ())
    addresses = (span.attrs.get("href") or span.attrs.get("src") for span in spans)
    return [address for address in addresses if address and "://" not in address]


def anchors_in(page):
    """As GitHub spells them."""
    tokens = tokens_of(page)
    headings = (tokens[i + 1].content for i, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = (page.parent / name).resolve() if name else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in links_in(page)]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_links_to_every_page():
    linked = {link.partition("#")[0] for link in links_in(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= linked
