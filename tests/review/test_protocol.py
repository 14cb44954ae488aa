import pytest

WHOLE = {
    "population": "Adults",
    "intervention": "Tea",
    "outcomes": ["Sleep; self-reported", "Mood"],
    "inclusion_criteria": "Trials; In adults\n\nWith a control group",
    "exclusion_criteria": ["Abstract only"],
    "databases": '["PubMed", "Embase"]',
    "search_strategy": '"tea"; sleep\n#1 AND #2',
}


def test_a_protocol_is_built_up_and_read_back(review):
    first = review.protocol_record(population="Adults", year_max=2020)
    assert (first["complete"], first["updated_fields"]) == (False, ["population", "year_max"])
    assert first["missing_required"][:2] == ["intervention", "outcomes"]
    assert "year_range" not in first["missing_recommended"]
    review.protocol_record(**WHOLE, rob_tool="ROBINS-I", comparator=["Water", "Milk"])
    read = review.protocol_record()
    assert (read["complete"], read["updated_fields"], read["amendments"]) == (True, [], 0)
    assert read["protocol"] == WHOLE | {
        "inclusion_criteria": ["Trials", "In adults", "With a control group"],
        "databases": ["PubMed", "Embase"],
        "comparator": "Water\nMilk",
        "rob_tool": "robins_i",
        "year_max": 2020,
    }


@pytest.mark.parametrize("text", ["null", "123", "[1]", '"tea"', '{"a": 1}'])
def test_text_that_looks_like_json_stays_text(review, text):
    assert review.protocol_record(search_strategy=text)["protocol"] == {"search_strategy": text}


def test_changing_or_clearing_a_value_is_an_amendment(review):
    review.protocol_record(**WHOLE, rob_tool="nos", year_min=2000)
    assert review.protocol_record(population=" Adults ", languages="English")["amendments"] == 0
    review.protocol_record(population="Children", amendment_reason="No adult trials")
    review.include(1)
    cleared = review.protocol_record(outcomes=[], rob_tool="", year_min="")
    assert (cleared["amendments"], cleared["amended_fields"]) == (4, ["outcomes", "rob_tool", "year_min"])
    assert cleared["missing_required"] == ["outcomes"]
    newest, *_, oldest = cleared["amendment_log"]
    assert (oldest["before"], oldest["after"], oldest["reason"]) == ("Adults", "Children", "No adult trials")
    assert (oldest["after_screening_began"], newest["after_screening_began"], newest["reason"]) == (False, True, None)


@pytest.mark.parametrize("wrong", [{"rob_tool": "vibes"}, {"year_min": 2021}, {"year_max": 3001}])
def test_a_bad_field_is_refused_with_the_whole_call(review, wrong):
    review.protocol_record(year_max=2020)
    assert next(iter(wrong)) in review.refusal("protocol_record", population="Adults", **wrong)
