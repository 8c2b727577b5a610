import re

from hfsum.reports.page import render_page


def test_the_page_holds_the_figures_and_their_notes(compared):
    page = render_page(compared("short"))
    for expected in ("ROUGE-Lsum", "short", "66.67*", "66.67-66.67", "Stemming: on"):
        assert expected in page
    assert page.count('class="best">100.00') == page.count('class="best"') == 4


def test_the_page_needs_no_other_file(compared):
    assert not re.search(r"src=|href=|url\(|@import", render_page(compared("short")))


def test_names_are_escaped(compared):
    page = render_page(compared("<script>alert(1)</script>"))
    assert "<script>" not in page
    assert "&lt;script&gt;alert(1)" in page
