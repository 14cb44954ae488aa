import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.names import surnames

ONE_AUTHOR = {
    "smith": [
        *("Smith", "Smith J", "Smith JA", "Smith J.A.", "Smith, John A.", "Smith, JA", "John Smith", "J. A. Smith"),
        *("John A. Smith", "JA Smith", "J.Smith", "Smith J Jr", "Smith, J., Jr.", "John Smith Jr.", "Smith JA 3rd"),
        *("SMITH JA", "SMITH, JOHN", "JOHN SMITH", "Smith et al.", "Smith J, et al", "Smith, J. Edward", "Smith J-P"),
    ],
    "van der berg": [
        *("van der Berg A", "Anna van der Berg", "Berg, A. van der", "van der Berg, Anna", "A. van der Berg"),
        *("Van der Berg", "VAN DER BERG A", "Berg, Anna van der"),
    ],
    "o brien": ["O'Brien K", "Kate O’Brien", "O'Brien, K."],
    "garcia lopez": ["García López M", "García-López, María", "García López, M. J.", "M. García López"],
    "li": ["Li X", "LI X", "X. LI", "LI, X.", "Li, Xiao-Ming", "Bin Li", "LI DA", "Li AL"],
    "le": ["Le T", "LE T", "Le, Thanh", "Thanh Le"],
    "muller": ["Müller Ö", "Mu\u0308ller, Jörg"],
    "иванов": ["Иванов И.И.", "Иван Иванов", "Иванов, Иван"],
    "山田": ["山田 太郎"],
    "王小明": ["王小明"],
    "world health organization": ["World Health Organization", "{World Health Organization}"],
    "who": ["WHO"],
    "centers for disease control and prevention": ["Centers for Disease Control and Prevention"],
    "food and drug administration": ["Food and Drug Administration"],
    "national heart lung and blood institute": ["National Heart, Lung, and Blood Institute"],
}


@pytest.mark.parametrize(("name", "surname"), [(name, key) for key, names in ONE_AUTHOR.items() for name in names])
def test_one_author(name, surname):
    assert surnames(name) == [surname]
    assert surnames([name, "Patel R"]) == [surname, "patel"]


@pytest.mark.parametrize(
    "authors",
    [
        "Smith J, Patel R, Lee KH",
        "Smith J, Patel R, Lee KH, et al.",
        "SMITH J, PATEL R, LEE KH",
        "Smith J., Patel R., Lee K.H.",
        "Smith, J., Patel, R., & Lee, K. H.",
        "Smith, J., Jr., Patel, R. and Lee, K.",
        "Smith, John; Patel, Raj; Lee, Kim",
        "Smith, John and Patel, Raj and Lee, Kim",
        "Smith, John A., Patel, Raj, Lee, Kim",
        "Smith, John, Raj Patel, and Kim Lee",
        "John Smith, Raj Patel, Kim Lee",
        "John Smith, Raj Patel and Kim Lee",
        "J. Smith, R. Patel, and K. H. Lee",
        "Smith, Patel & Lee",
        "Smith J.Patel R. A.Lee K.",
        ("Smith J", "Raj Patel", "Lee, K.", "et al."),
    ],
)
def test_lists(authors):
    assert surnames(authors) == ["smith", "patel", "lee"]


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        ("John Smith, Raj Patel", ["smith", "patel"]),
        (["García López, María José"], ["garcia lopez"]),
        ("Smith J and World Health Organization", ["smith", "world health organization"]),
        ("Smith J, RECOVERY Collaborative Group", ["smith", "recovery collaborative group"]),
        ("王小明，李华、张伟", ["王小明", "李华", "张伟"]),
        ("", []),
        (" ; , et al.", []),
    ],
)
def test_awkward_lists(authors, expected):
    assert surnames(authors) == expected


@given(st.lists(st.sampled_from([*",;&. ", " and ", "van ", "J", "J.", "Li", "Group", " of ", "王", "Jr"])) | st.text())
def test_any_text_gives_tidy_names(parts):
    assert all(name and name == " ".join(name.split()) for name in surnames("".join(parts)))
