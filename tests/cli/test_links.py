"""The manual's links lead to files and headings that exist."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.cli.test_docs import PAGES, ROOT


def parsed(page):
    return MarkdownIt().parse(page.read_text(encoding="utf-8"))


def anchors(page):
    tokens = parsed(page)
    headings = (tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    inline = (child for token in parsed(page) for child in token.children or ())
    for link in filter(None, (token.attrGet("href") or token.attrGet("src") for token in inline)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if "://" not in link and (not target.exists() or (anchor and anchor not in anchors(target))):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    assert not list(broken_links(page))


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A title\n[good](#a-title) [heading](#other) [file](other.md) ![picture](other.png)")
    assert list(broken_links(page)) == ["#other", "other.md", "other.png"]
