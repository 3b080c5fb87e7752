"""An author's Markdown as HTML."""

import re

from etude.render.markup import html


def test_negative_numbers_in_a_table_have_minus_signs():
    page = html("| a | b | c | d |\n|-|-|-|-|\n| -1/2 | (-1, -2) | **-.5** | $-3$ |")
    assert re.sub(r"<[^>]+>|\s", "", page) == "abcd−1/2(−1,−2)−.5−3"


def test_hyphens_and_code_stay():
    assert "−" not in html("Top-5 error, 1e-3, `x = -1`, `k`-1, pages 3-4 and - a dash.")
