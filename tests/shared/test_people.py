"""The one parser of names, and the splitting of lists of them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof_shared.author_lists import split_authors
from citeproof_shared.people import PersonName, given_and_family, inverted, parse_name

PEOPLE = {
    "Martin Luther King Jr": ("King", "Martin Luther", "Jr"),
    "Martin Luther King, Jr.": ("King", "Martin Luther", "Jr."),
    "King, Martin Luther, Jr.": ("King", "Martin Luther", "Jr."),
    "King, Jr., Martin Luther": ("King", "Martin Luther", "Jr."),
    "King Jr., Martin Luther": ("King", "Martin Luther", "Jr."),
    "King ML Jr": ("King", "ML", "Jr"),
    "King JR": ("King", "JR", ""),
    "John Smith III": ("Smith", "John", "III"),
    "John Smith IV": ("Smith", "John", "IV"),
    "Smith, John, II": ("Smith", "John", "II"),
    "Smith JA 3rd": ("Smith", "JA", "3rd"),
    "Petrov IV": ("Petrov", "IV", ""),
    "Petrov, IV": ("Petrov", "IV", ""),
    "van der Berg J": ("van der Berg", "J", ""),
    "Berg, Anna van der": ("van der Berg", "Anna", ""),
    "Ludwig van Beethoven": ("van Beethoven", "Ludwig", ""),
    "Griffin DK": ("Griffin", "DK", ""),
    "D. K. Griffin": ("Griffin", "D. K.", ""),
    "García López, María José": ("García López", "María José", ""),
    "Service RF": ("Service", "RF", ""),
    "Board, Philip": ("Board", "Philip", ""),
    "山田 太郎": ("山田", "太郎", ""),
    "王, 小明": ("王", "小明", ""),
}
UNDIVIDED = [
    "World Health Organization",
    "The RECOVERY Collaborative Group",
    "Centers for Disease Control and Prevention",
    "National Heart, Lung, and Blood Institute",
    "Cochrane Effective Practice and Organisation of Care Group",
    "Organization, World Health",
    "Public Health England",
    "Cancer Research UK",
    "Save the Children",
    "WHO",
    "王小明",
]


@pytest.mark.parametrize("author", PEOPLE)
def test_a_person_is_parsed(author):
    assert parse_name(author) == PEOPLE[author]
    assert parse_name(inverted(author)) == PEOPLE[author]
    assert split_authors([author]) == [author]


@pytest.mark.parametrize("author", UNDIVIDED)
def test_an_organisation_or_an_unspaced_name_stays_whole(author):
    assert parse_name(author) == PersonName(author)
    assert (inverted(author), given_and_family(author)) == (author, ("", author))
    assert split_authors([author]) == [author]


@pytest.mark.parametrize("author", ["Cochrane Australia", "Médecins du Monde", "John Smith"])
def test_bare_words_are_not_inverted(author):
    assert inverted(author) == author


@pytest.mark.parametrize("family", ["García López", "Johnson and Johnson", "World Health Organization"])
def test_a_closing_comma_marks_a_whole_family_name(family):
    assert [parse_name(author) for author in split_authors([f"{family},"])] == [PersonName(family)]


@pytest.mark.parametrize(
    "text", ["et al.", "Smith J et al", "A Elf, B Imp, C Orc", "[No authors listed]", "Ada Elf (chair)", ""]
)
def test_what_is_not_one_name_is_not_inverted(text):
    assert inverted(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("King ML Jr, Smith J 3rd, et al.", ["King ML Jr", "Smith J 3rd"]),
        ("King, M. L., Jr., & Smith, J.", ["King, M. L., Jr.", "Smith, J."]),
        ("Martin Luther King, Jr. and John Smith III", ["Martin Luther King, Jr.", "John Smith III"]),
        ("John Smith, et al.", ["John Smith"]),
        ("Jane Doe and World Health Organization", ["Jane Doe", "World Health Organization"]),
        ("[No authors listed]", []),
    ],
)
def test_a_list_is_split_into_names_as_written(text, expected):
    assert split_authors(text) == split_authors([text]) == expected


NAMES = st.builds(
    PersonName,
    family=st.sampled_from(["King", "Müller", "O'Brien", "Lloyd-Jones", "van der Berg", "de la Cruz", "Li", "Иванов"]),
    given=st.sampled_from(["Anna", "Martin Luther", "Jean-Paul", "John A.", "J. A.", "DK", "Ö"]),
    suffix=st.sampled_from(["", "Jr", "Jr.", "Sr.", "II", "III", "3rd"]),
)
FORMS = ["{0}, {1}, {2}", "{0}, {1} {2}", "{1} {0} {2}", "{1} {0}, {2}"]


@given(st.lists(st.tuples(NAMES, st.sampled_from(FORMS)), min_size=1, max_size=5), st.sampled_from(["; ", ";"]))
def test_names_are_read_back_from_any_form(authors, separator):
    written = [form.format(*name).strip(" ,") for name, form in authors]
    found = split_authors([separator.join(written)])
    assert [parse_name(author) for author in found] == [name for name, _ in authors]
    assert [parse_name(inverted(author)) for author in found] == [name for name, _ in authors]


PIECES = [*",;&. ", " and ", "van ", "J", "J.", "Li", "Group", " of ", "王", "Jr", "II"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_no_letter_of_any_text_is_lost_or_added(text):
    def letters(name):
        return sorted(filter(str.isalnum, name))

    assert letters("".join(parse_name(text))) == letters(text)
    assert letters(inverted(text)) == letters(text)
    assert all(name.strip() for name in split_authors(text) + split_authors([text]))
