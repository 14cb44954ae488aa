import gzip
import json
import random
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.dedup import Cluster, Duplicates, PossibleDuplicate, Record, find_duplicates
from citeproof.rules.dedup.candidates import candidate_pairs
from citeproof.rules.dedup.entries import Entry, read_entry
from citeproof.rules.dedup.guards import obstacle
from harness import DATA, needs_data

TITLE = "Teleradiology turnaround in rural hospitals"
OTHER = "Sleep quality among night nurses"
DOI = "10.1000/one"
DOI_2 = "10.1000/two"
SPARSE = Record(title=TITLE, year="2021", first_author="Smith")
FULL = replace(SPARSE, journal="Journal of Rural Health", volume="37", issue="2", pages="412-419")
ABSTRACT = replace(SPARSE, doi=DOI, journal="Radiology", volume="60", issue="Suppl 1", pages="S52")


def groups(records):
    return [cluster.members for cluster in find_duplicates(records).clusters]


def test_a_doi_record_and_a_pmid_record_meet_on_the_title():
    third = Record(doi=DOI_2, title="Turnaround after overnight teleradiology", year="2023", first_author="Jones")
    found = find_duplicates([replace(SPARSE, doi=DOI), replace(SPARSE, pmid="12345678"), third])
    assert found == Duplicates([Cluster(0, [0, 1], ["title_year_author"], False)], [])


@pytest.mark.parametrize(
    ("a", "b", "rule"),
    [
        (Record(doi="https://doi.org/10.1000/ONE"), replace(FULL, doi=DOI), "doi"),
        (Record(doi=DOI), Record(doi=DOI), "doi"),
        (Record(doi=DOI, title="Teleradiology"), replace(FULL, doi=DOI), "doi"),
        (Record(doi=DOI, title="Befundzeiten auf dem Land", authors="Smith J"), replace(FULL, doi=DOI), "doi"),
        (Record(doi=DOI, title=f"{TITLE}: a study protocol"), replace(SPARSE, doi=DOI), "doi"),
        (Record(doi=DOI, title="农村医院的远程放射学", authors="王小明"), replace(FULL, doi=DOI), "doi"),
        (Record(pmid="PMID: 0123"), Record(pmid="123", title=TITLE), "pmid"),
        (
            SPARSE,
            Record(title=TITLE.upper() + ".", year="2021 Mar", authors=("J. Smith", "R. Lee")),
            "title_year_author",
        ),
        (FULL, replace(FULL, journal="J Rural Health", pages="412-9"), "title_year_author"),
        (FULL, replace(FULL, pages="Suppl-9"), "title_year_author"),
        (FULL, replace(FULL, year="2020"), "title_journal_pages"),
        (FULL, replace(FULL, first_author="Jones"), "title_journal_pages"),
        (replace(FULL, title="Malaria"), replace(FULL, title="Malaria."), "title_journal_pages"),
        (SPARSE, replace(SPARSE, title="Teleradiology turnarond in the rural hospital"), "similar_title_year_author"),
        (SPARSE, replace(SPARSE, title=f"{TITLE}. [Review] [31 refs]"), "similar_title_year_author"),
        (SPARSE, replace(SPARSE, title=f"{TITLE} [Erratum appears in BMJ 2022;3:4]"), "similar_title_year_author"),
        (
            replace(SPARSE, first_author="Berg A"),
            replace(SPARSE, first_author="van Berg A"),
            "similar_title_year_author",
        ),
        (
            replace(SPARSE, first_author="Li X"),
            replace(SPARSE, first_author="Li Xiaoming"),
            "similar_title_year_author",
        ),
        (replace(FULL, first_author="", pages=""), replace(FULL, first_author="Anonymous"), "title_year_journal"),
        (FULL, replace(FULL, title="Befundzeiten auf dem Land"), "author_journal_pages"),
    ],
)
def test_merges(a, b, rule):
    for pair in ([a, b], [b, a]):
        found = find_duplicates(pair)
        assert [(cluster.members, cluster.matched_on) for cluster in found.clusters] == [([0, 1], [rule])]
        assert found.doubts == []


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        (SPARSE, replace(SPARSE, year="2022"), "the same title, but different years"),
        (SPARSE, replace(SPARSE, first_author="Jones"), "the same title, but different first authors"),
        (SPARSE, replace(SPARSE, year=""), "the same title, but a year is missing"),
        (FULL, ABSTRACT, "the same title, but different pages"),
        (FULL, replace(SPARSE, journal="Radiology"), "the same title, but different journals"),
        (FULL, replace(FULL, pages="", issue="3"), "the same title, but different issues"),
        (ABSTRACT, replace(ABSTRACT, title=OTHER), "the same DOI, but different titles"),
        (
            replace(SPARSE, doi=DOI),
            Record(doi=DOI, title=OTHER, first_author="Jones"),
            "the same DOI, but different titles",
        ),
        (
            ABSTRACT,
            replace(ABSTRACT, title=TITLE.replace("rural", "urban")),
            "the same DOI, but differently worded abstracts in one supplement",
        ),
        (
            replace(SPARSE, doi=DOI, pmid="1"),
            replace(SPARSE, doi=DOI_2, pmid="2"),
            "the same title, but different DOIs and PMIDs",
        ),
        (
            replace(SPARSE, doi=DOI, title="Editorial introduction"),
            replace(SPARSE, doi=DOI_2, title="Editorial introduction"),
            "the same title, but different DOIs for a title that journals reuse",
        ),
        (
            replace(SPARSE, title="Malaria"),
            replace(SPARSE, title="Malaria"),
            "the same title, but too little else to go by",
        ),
    ],
)
def test_possible_duplicates(a, b, reason):
    assert find_duplicates([a, b]) == find_duplicates([b, a]) == Duplicates([], [PossibleDuplicate((0, 1), reason)])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("{}: part I", "{}: part II"),
        ("{}: part A", "{}: part B"),
        ("{}", "{}: part 2"),
        ("{} in 2019", "{} in 2020"),
        ("{} with 1.5 T", "{} with 15 T"),
        ("{} for hypertension", "{} for hypotension"),
        ("{} for men", "{} for women"),
        ("{} for typical pain", "{} for atypical pain"),
        ("{}", "Erratum: {}"),
        ("{}", "Correction to: {}"),
        ("{}", "Comment on: {}"),
        ("{}", "Re: {}"),
        ("{}", "{} - reply"),
        ("{}", "{}: study protocol"),
    ],
)
def test_titles_of_different_papers(ours, theirs):
    assert groups([replace(SPARSE, title=form.format(TITLE)) for form in (ours, theirs)]) == []


def test_editorials_of_different_issues_are_not_even_possible_duplicates():
    editorial = replace(FULL, title="Editorial introduction", pages="1-3")
    assert find_duplicates([replace(editorial, issue=issue) for issue in "1234"]) == Duplicates([], [])


@pytest.mark.parametrize("base", [SPARSE, Record(pmid="1")])
def test_two_dois_alone_are_reported_but_do_not_block(base):
    (cluster,) = find_duplicates([replace(base, doi=DOI), replace(base, doi=DOI_2)]).clusters
    assert (cluster.members, cluster.conflicting_dois) == ([0, 1], True)


def test_matching_is_transitive():
    records = [Record(doi=DOI), Record(doi=DOI, pmid="1"), replace(SPARSE, pmid="1"), SPARSE]
    assert find_duplicates(records).clusters == [Cluster(2, [0, 1, 2, 3], ["doi", "pmid", "title_year_author"], False)]
    chain = [Record(doi=f"10.1000/{index // 2}", pmid=str((index + 1) // 2 + 1)) for index in range(2000)]
    assert groups(chain) == [list(range(2000))]


def test_a_sparse_record_does_not_bridge_two_papers():
    assert groups([FULL, SPARSE, ABSTRACT]) == []
    assert groups([FULL, replace(SPARSE, volume="37"), ABSTRACT]) == [[0, 1]]
    assert groups([ABSTRACT, Record(doi=DOI), replace(ABSTRACT, title=OTHER), ABSTRACT]) == [[0, 3]]


def test_the_fullest_record_is_kept_and_the_first_on_a_tie():
    assert find_duplicates([SPARSE, FULL, replace(FULL, abstract="Text"), FULL]).clusters[0].kept == 2
    assert find_duplicates([SPARSE, FULL, FULL]).clusters[0].kept == 1


def test_the_likeliest_possible_duplicate_comes_first_and_names_kept_records():
    other = replace(SPARSE, title=OTHER)
    records = [other, replace(other, year="1999", first_author="Lee"), SPARSE, FULL, replace(SPARSE, year="2022")]
    assert [doubt.indices for doubt in find_duplicates(records).doubts] == [(3, 4), (0, 1)]


@pytest.mark.parametrize(
    "title", ["Телерадиология в сельских больницах", "农村医院远程放射学报告周转时间的多中心回顾性队列研究"]
)
def test_titles_in_other_scripts(title):
    records = [replace(SPARSE, title=text) for text in (title, f"{title.upper()}。", title[::-1])]
    assert groups(records) == [[0, 1]]


def test_empty_and_invalid_values_match_nothing():
    junk = Record(doi="n/a", pmid="0", title="?", year="n.d.")
    assert find_duplicates([]) == find_duplicates([Record(), Record(), junk, junk]) == Duplicates([], [])


@pytest.mark.parametrize(
    "vary",
    [
        lambda n: replace(ABSTRACT, title=f"{TITLE} {n}"),
        lambda n: replace(FULL, pages=str(100 + 2 * n)),
        lambda n: replace(SPARSE, year=str(1000 + n)),
    ],
)
def test_crowds_cost_a_bounded_number_of_comparisons_and_possible_duplicates(vary):
    records = [vary(n) for n in range(500)]
    assert len(candidate_pairs(sorted(map(read_entry, records), key=Entry.order))) <= 3 * 500
    found = find_duplicates(records)
    assert found.clusters == []
    assert len(found.doubts) <= 2 * 500


RECORDS = st.builds(
    Record,
    doi=st.sampled_from(["", "", DOI, DOI_2]),
    pmid=st.sampled_from(["", "", "1", "2"]),
    title=st.sampled_from(["", TITLE, TITLE, TITLE[:-1], f"{TITLE}: part 1", f"{TITLE}: part 2", OTHER, "Editorial"]),
    year=st.sampled_from(["", "2021", "2021", "2022"]),
    authors=st.sampled_from(["", "Smith J", "Smith, J. and Lee, K.", "Lee K"]),
    journal=st.sampled_from(["", "Radiology", "Lancet"]),
    volume=st.sampled_from(["", "3", "4"]),
    issue=st.sampled_from(["", "1", "Suppl 3"]),
    pages=st.sampled_from(["", "41-49", "42", "S7"]),
)


@given(st.lists(RECORDS, max_size=8), st.randoms(use_true_random=False))
def test_order_does_not_change_the_groups_and_no_group_holds_a_guarded_pair(records, rng):
    def content(records):
        clusters = find_duplicates(records).clusters
        return sorted((sorted(repr(records[i]) for i in c.members), c.matched_on) for c in clusters)

    assert content(records) == content(rng.sample(records, len(records)))
    for members in groups(records):
        assert not any(obstacle(read_entry(records[i]), read_entry(records[j])) for i, j in combinations(members, 2))


@given(
    st.sampled_from([str.upper, str.lower, str.title]),
    st.sampled_from([" ", "  ", "-", "\u00a0", " – ", ", ", "\n"]),
    st.sampled_from(["{}", "{}.", "“{}”", "[{}]", "<i>{}</i>"]),
    st.sampled_from(["e", "é", "e\u0301"]),
    st.sampled_from(["Smith J", "Smith, John A.", "J. A. Smith", "SMITH JA, LEE K"]),
)
def test_typography_does_not_hide_a_duplicate(case, space, wrapping, letter, authors):
    title = wrapping.format(case(TITLE.replace("e", letter)).replace(" ", space))
    found = find_duplicates([SPARSE, Record(title=title, year="2021", authors=authors)])
    assert found.clusters == [Cluster(0, [0, 1], ["title_year_author"], False)]


@given(st.builds(Record, **dict.fromkeys(("title", "year", "authors", "journal", "volume", "pages"), st.text())))
def test_any_record_matches_its_copy_by_doi(record):
    assert groups([replace(record, doi=DOI), FULL, replace(record, doi=DOI)]) == [[0, 2]]


@needs_data("dedup")
def test_labelled_sets():
    found = 0
    wrong = []
    for path in sorted((DATA / "dedup").glob("*.jsonl.gz")):
        rows = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        random.Random(0).shuffle(rows)
        records = [Record(**{key: row[key] or "" for key in row.keys() - {"id", "cluster"}}) for row in rows]
        for members in groups(records):
            labels = {rows[index]["cluster"] for index in members}
            found += len(members) - len(labels)
            wrong += [sorted(labels)] * (len(labels) - 1)
    assert found >= 2738
    assert wrong == [["id_0000001", "id_0000002"]]  # One paper under two labels.


def test_three_unrelated_titles_show_that_a_doi_names_a_collection():
    titles = (TITLE, OTHER, "Copper surfaces", TITLE.upper(), "")
    found = find_duplicates([Record(doi=DOI, title=title) for title in titles])
    assert found.clusters == [Cluster(0, [0, 3], ["doi"], False)]
    assert {(doubt.indices[1], doubt.reason) for doubt in found.doubts} == {
        (4, "the same DOI, but that DOI covers several papers")
    }
