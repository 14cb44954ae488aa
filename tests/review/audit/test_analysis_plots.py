"""The forest plot and the funnel plot of an analysis."""

import math
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyses import analysis, shapes, study
from citeproof.formats.figures.analysis_plot import analysis_sheets, analysis_svg
from citeproof.formats.figures.funnel import funnel_svg

SVG = "{http://www.w3.org/2000/svg}"
SHAPES = shapes()
MEASURE_TEXTS = """() => [...document.querySelectorAll("svg")].map((svg) => ({
    frame: svg.getBoundingClientRect().toJSON(),
    texts: [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect().toJSON()]),
}))"""


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(SVG + tag))


def texts(svg):
    return [text.text for text in elements(svg, "text")]


def ticks(svg):
    """The x of each value on the axis. It is the lowest line of centred numbers."""
    centred = [text for text in elements(svg, "text") if text.get("text-anchor") == "middle"]
    numbers = [text for text in centred if text.text.lstrip("-")[:1].isdigit() and " " not in text.text]
    return {float(text.text): float(text.get("x")) for text in numbers if text.get("y") == numbers[-1].get("y")}


def test_a_plot_states_arms_effects_weights_and_tests():
    shown = " | ".join(texts(analysis_svg(SHAPES["two"])))
    for expected in (
        "Elf 1961 | 1942 | 13598 | 1942 | 13598 | 0.41 (0.23 to 0.73) | 30.8%",
        "Gnome 1962† | 1 | 12 | 1 | 12 | 0.67 (0.45 to 0.99) | 69.2%",
        "Total (2 studies) | 1943 | 13610 | 1943 | 13610 | 0.57 (0.41 to 0.80) | 100.0%",
        "τ² = 0.31; Q = 152.23, df = 1, p < 0.001; I² = 92%",
        "z = −3.33, p = 0.028",
        "Gnome 1962 (supplied text only)",
    ):
        assert expected in shown


def test_squares_and_the_diamond_stand_where_the_axis_says():
    pooled = SHAPES["sixty"]
    svg = analysis_svg(pooled)
    axis = ticks(svg)

    def x_of(value):
        return pytest.approx(axis[1] + math.log10(value) * (axis[10] - axis[1]), abs=0.3)

    squares = elements(svg, "rect")[1:]
    in_order = [
        each for group in pooled["subgroups"] for each in pooled["studies"] if each["subgroup"] == group["name"]
    ]
    largest = max(each["weight"] for each in in_order)
    for square, each in zip(squares, in_order, strict=True):
        side = float(square.get("width"))
        assert float(square.get("x")) + side / 2 == x_of(each["estimate"])
        assert side**2 == pytest.approx(max(256 * each["weight"] / largest, 9), rel=0.01)
    for diamond, result in zip(elements(svg, "polygon"), [*pooled["subgroups"], pooled], strict=True):
        corners = [float(point.split(",")[0]) for point in diamond.get("points").split()]
        assert corners[:3] == [x_of(result[name]) for name in ("ci_lower", "estimate", "ci_upper")]


@pytest.mark.parametrize(
    ("higher_is_better", "left", "right"),
    [
        (False, "Favours Moonberry tea", "Favours Rainwater"),
        (True, "Favours Rainwater", "Favours Moonberry tea"),
        (None, "Lower with Moonberry tea", "Higher with Moonberry tea"),
    ],
)
def test_a_side_favours_something_only_if_that_is_known(higher_is_better, left, right):
    svg = analysis_svg(SHAPES["two"] | {"higher_is_better": higher_is_better})
    places = {text.text: float(text.get("x")) for text in elements(svg, "text")}
    assert places[left] < ticks(svg)[1] < places[right]


def test_a_small_difference_keeps_its_digits():
    assert "−0.00040 (−0.00060 to −0.00020)" in texts(analysis_svg(SHAPES["tiny"]))


def test_only_a_cut_interval_has_arrows():
    for name, count in (("wide", 2), ("two", 0)):
        assert sum(path.get("class") == "arrow" for path in elements(analysis_svg(SHAPES[name]), "path")) == count


def test_the_sheets_of_a_long_plot_hold_each_study_once():
    sheets = analysis_sheets(SHAPES["sixty"], linked=True)
    assert len(sheets) == 2
    targets = [link.get("href") for sheet in sheets for link in elements(sheet, "a")]
    assert sorted(targets) == sorted(f"#evidence-{number}" for number in range(60))
    assert ticks(sheets[0]) == ticks(sheets[1])


def test_a_funnel_has_each_study_at_its_effect_and_its_standard_error():
    pooled = SHAPES["sixty"]
    svg = funnel_svg(pooled)
    axis = ticks(svg)
    upright = {
        float(text.text): float(text.get("y")) - 4 for text in elements(svg, "text") if text.get("text-anchor") == "end"
    }
    for circle, each in zip(elements(svg, "circle"), pooled["studies"], strict=True):
        x = axis[1] + math.log10(each["estimate"]) * (axis[1] - axis[0.1])
        y = upright[0] + math.sqrt(each["vi"]) / 0.8 * (upright[0.8] - upright[0])
        assert [float(circle.get("cx")), float(circle.get("cy"))] == pytest.approx([x, y], abs=0.3)


@pytest.mark.parametrize("font", ["Liberation Sans", "DejaVu Sans"])
def test_no_text_overlaps_another_or_is_cut(browser, font):
    figures = [draw(pooled) for pooled in SHAPES.values() for draw in (analysis_svg, funnel_svg)]
    page = browser.new_page()
    page.set_content(f"<style>svg {{ font-family: '{font}' }}</style>{''.join(figures)}")
    for figure in page.evaluate(MEASURE_TEXTS):
        frame = figure["frame"]
        for text, box in figure["texts"]:
            assert frame["left"] <= box["left"] <= box["right"] <= frame["right"], text
            assert box["bottom"] <= frame["bottom"], text
        for (text, box), (other_text, other) in combinations(figure["texts"], 2):
            across = min(box["right"], other["right"]) - max(box["left"], other["left"])
            down = min(box["bottom"], other["bottom"]) - max(box["top"], other["top"])
            assert across <= 0 or down <= 2, (text, other_text)
    page.close()


@settings(max_examples=40)
@given(
    st.sampled_from(["or", "md"]),
    st.lists(st.tuples(st.floats(-200, 200), st.floats(1e-8, 50)), min_size=1, max_size=4),
)
def test_any_effects_are_drawn_inside_the_figure(measure, effects):
    pooled = analysis(measure, [study(number, measure, yi, se) for number, (yi, se) in enumerate(effects)])
    for svg, tag, attribute in ((analysis_svg(pooled), "rect", "x"), (funnel_svg(pooled), "circle", "cx")):
        width = float(ElementTree.fromstring(svg).get("width"))
        assert all(0 <= float(mark.get(attribute, 0)) < width for mark in elements(svg, tag))
