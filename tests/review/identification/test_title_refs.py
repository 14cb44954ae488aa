"""References by titles that differ only in a sign."""

from citeproof.rules.paper_ref import PaperRef
from citeproof.store.history import Author
from citeproof.store.review_file import ReviewFile
from harness import reviewing, sql, sync

PLUS = "Moonberry tea in HER2+ garden gnomes"
MINUS = "Moonberry tea in HER2- garden gnomes"
UNSIGNED = "moonberry tea in her2 garden gnomes"


def ref(title):
    return f"title:{title}|2020"


def vote(review, title, decision="include", /, **more):
    return review.screening_record(
        paper_ref=ref(title), stage="title_abstract", decision=decision, reason="Why", **more
    )


def votes(review, title):
    return [row["decision"] for row in review.screening_list(paper_ref=ref(title))["records"]]


def take(review, *titles):
    text = "".join(f"TY  - JOUR\nTI  - {title}\nAU  - Gnome, A.\nPY  - 2020\nER  -\n" for title in titles)
    review.records_import(source="PubMed", text=text)


def store_as_released(review, **more):
    """Store an included paper as version 0.1.0 did: without signs, under the bare alias."""
    with ReviewFile(review.file, Author("screening_record", "test")).writing() as writer:
        paper = writer.save("papers", {"paper_ref": ref(UNSIGNED)})
        writer.save("paper_aliases", {"alias": "title:moonberryteainher2gardengnomes|2020", "paper_id": paper["id"]})
    assert vote(review, UNSIGNED, **more)["paper_ref"] == ref(UNSIGNED)


def test_each_sign_names_its_own_paper(review):
    titles = [UNSIGNED, PLUS, MINUS, "Age <65", "Age >65", "Age ≥65", "EGFR- gnomes", "EGFR+ gnomes"]
    replies = [vote(review, title) for title in titles]
    assert not any(reply["updated"] or reply["warnings"] for reply in replies)
    assert len({reply["paper_ref"] for reply in replies}) == len(titles)
    for reply in replies:
        assert str(PaperRef.parse(reply["paper_ref"])) == reply["paper_ref"]
    for spelling in (PLUS.upper(), PLUS.replace("2+", "-2 (+)"), MINUS.replace("-", "−"), "age &gt;= 65"):
        assert vote(review, spelling)["updated"]


def test_each_sign_names_its_own_record(review):
    take(review, PLUS, MINUS)
    assert review.dedup_papers()["unique_records"] == 2
    vote(review, MINUS, "exclude")
    assert [record["title"] for record in review.screening_next()["records"]] == [PLUS]
    assert "fits 2 papers" in review.refusal("screening_list", paper_ref=ref(UNSIGNED))


def test_a_record_that_lost_its_sign_stands_for_one_of_the_two(review):
    take(review, UNSIGNED)
    vote(review, PLUS)
    assert review.screening_next()["records"] == []
    assert not vote(review, MINUS, "exclude")["updated"]
    review.dedup_papers()
    assert (votes(review, PLUS), votes(review, MINUS)) == (["include"], ["exclude"])


def test_the_first_signed_title_claims_a_released_paper_with_a_warning(review):
    store_as_released(review)
    history = sql(review.file, "select id, before, after, hash from history")
    assert votes(review, PLUS) == ["include"]
    first = vote(review, PLUS)
    assert first["updated"]
    assert "without its signs" in first["warnings"][0]
    assert not vote(review, MINUS, "exclude")["updated"]
    assert vote(review, PLUS)["warnings"] == []
    take(review, MINUS)
    assert [votes(review, title) for title in (PLUS, MINUS)] == [["include"], ["exclude"]]
    assert sql(review.file, "select id, before, after, hash from history")[: len(history)] == history
    assert review.review_verify()["holds"]


def test_a_released_paper_keeps_the_sign_of_the_title_that_its_reviewer_gave(review):
    store_as_released(review, title=PLUS)
    assert not vote(review, MINUS, "exclude")["updated"]
    again = vote(review, PLUS)
    assert (again["previous_decision"], again["warnings"]) == ("include", [])


def test_a_title_is_not_confirmed_by_the_item_with_the_opposite_sign(library, tmp_path):
    library.add_paper("PLUS2345", PLUS, "The tea helped these gnomes to sleep.", date="2020")
    library.add_paper("MNUS2345", MINUS, "The tea kept those gnomes awake all night.", date="2020")
    sync(library)
    with reviewing(library.config, tmp_path / "home") as review:
        quote = "The tea helped these gnomes to sleep"
        rows = [review.cite(ref(title), quote) for title in (PLUS, MINUS, UNSIGNED)]
    assert [row["quote_verified"] for row in rows] == [True, False, True]
    assert [rows[0]["source"]["identity"], rows[2]["source"]["identity"]] == ["confirmed", "unconfirmed"]
