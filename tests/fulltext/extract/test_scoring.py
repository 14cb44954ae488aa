"""The benchmark's scores for the headings of columns and the titles of sections."""

import pytest
from scoring import judge

ARTICLE = """<article><body>
<sec><title>Methods</title><sec><title>Design</title></sec></sec>
<table>
<thead><tr><th rowspan="2">Site</th><th colspan="2">Tea</th></tr><tr><th>n</th><th>%</th></tr></thead>
<tr><td>Garden</td><td>12</td><td>30.1</td></tr>
</table>
</body></article>"""


def verdicts(tmp_path, metric, text):
    xml = tmp_path / "article.xml"
    xml.write_text(ARTICLE, "utf-8")
    return [is_right for _, is_right in judge(xml, text)[metric]]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("| Site | Tea n | Tea % |", [True, True, True]),
        ("| Site | Tea n | % |", [True, True, False]),
        ("| Site Tea | n Tea | Tea % n |", [False, False, False]),
    ],
)
def test_a_heading_is_right_if_it_is_whole_in_order_and_alone(tmp_path, header, expected):
    text = f"{header}\n|---|---|---|\n| Cave | 1 | 2 |\n\n| Garden | 12 | 30.1 |"
    assert verdicts(tmp_path, "headings", text) == expected


def test_values_outside_a_table_have_no_heading(tmp_path):
    assert verdicts(tmp_path, "headings", "Site Tea n %\nGarden 12 30.1") == [False, False, False]


def test_a_title_counts_only_as_a_heading(tmp_path):
    assert verdicts(tmp_path, "sections", "## 2. METHODS\n\nDesign. We drew lots.") == [True, False]
