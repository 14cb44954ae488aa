"""Any JSON object can be divided to any size, and put together again."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from citeproof_shared.json_parts import AS_TEXT, divide, size, start_of_text
from reply_parts import join

TEXTS = st.builds(str.__mul__, st.text('a1. \n"é睡\U0001f9d9', max_size=6), st.integers(0, 30))
KEYS = st.text("abc", min_size=1, max_size=3) | st.just("long" * 40)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=100)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=4), st.integers(80, 400))
def test_the_parts_fit_and_make_the_whole(content, room):
    whole = {}
    for part in divide(content, room):
        assert size(part.fields) + size(part.continues) <= room
        whole = join(whole, part.fields, part.continues)
    assert (json.loads(whole[AS_TEXT]) if AS_TEXT in whole else whole) == content


def test_a_row_that_fits_a_part_is_not_cut():
    rows = [{"id": number, "title": "Tea " * 20} for number in range(9)]
    found = divide({"count": 9, "rows": rows}, 300)
    assert [row for part in found for row in part.fields["rows"]] == rows


def test_a_text_is_not_cut_inside_a_number():
    assert start_of_text("The mean was 12.345 minutes", 19) == "The mean was "
