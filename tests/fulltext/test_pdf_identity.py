"""Whether a PDF is its item's paper, in any script."""

import pytest

from harness import command, found, sync
from zotero_fulltext.sources.pdf_identity import Opening
from zotero_fulltext.zotero.items import Item

PAPERS = {
    "Chinese": ("针灸治疗慢性失眠症的随机对照临床研究", "王", "运动疗法对老年人骨质疏松的长期影响", "李"),
    "Japanese": ("高齢者における睡眠の質と転倒リスクの関連", "山田", "小児喘息に対する吸入療法の長期的な効果", "鈴木"),
    "Russian": (
        "Влияние физической нагрузки на качество сна",
        "Иванов",
        "Лечение пневмонии у детей раннего возраста",
        "Петров",
    ),
    "Greek": (
        "Η επίδραση της άσκησης στην ποιότητα του ύπνου",
        "Νικολάου",
        "Θεραπεία πνευμονίας σε μικρά παιδιά",
        "Παππάς",
    ),
    "Arabic": ("تأثير التمارين الرياضية على جودة النوم", "الحسن", "علاج الالتهاب الرئوي عند الأطفال الصغار", "منصور"),
    "Turkish": (
        "Yaşlılarda ışık tedavisinin uyku kalitesine etkisi",
        "Işık",
        "Çocuklarda zatürre sonrası izlem",
        "Demir",
    ),
}


def item(title, surname="", doi=""):
    surnames = [surname] if surname else []
    return Item("KEY", "PARENT", None, title, surname, surnames, "2020", doi, "", "")


@pytest.mark.parametrize("script", PAPERS)
def test_the_right_and_the_wrong_paper(script):
    title, surname, other_title, other_surname = PAPERS[script]
    opening = Opening([f"# {title.upper()}\n\n{surname}"], "")
    assert opening.status(item(title, surname)) == "verified"
    assert opening.status(item(other_title, other_surname)) == "possible_mismatch"


def test_a_translated_title_is_unverified_and_not_a_mismatch():
    opening = Opening([f"# {PAPERS['Chinese'][0]}\n\n王"], "")
    assert opening.status(item("Acupuncture for chronic insomnia", "Wang")) == "unverified"


def test_a_doi_counts_only_whole():
    opening = Opening(["# Something else altogether"], "doi:10.5555/ab.123")
    assert opening.status(item("Goats", doi="10.5555/AB.123")) == "verified"
    assert opening.status(item("Goats", doi="10.5555/ab.12")) == "possible_mismatch"


def test_a_doi_is_found_straight_after_a_date():
    opening = Opening(["# Something else altogether"], "Published 21.10.2014.10.5555/ab.123")
    assert opening.has_doi(item("Goats", doi="10.5555/ab.123"))


def test_a_doi_may_have_a_subdivided_prefix():
    opening = Opening(["# Something else altogether"], "doi:10.5555.10/ab.123.")
    assert opening.dois() == ["10.5555.10/ab.123"]
    assert opening.status(item("Goats", doi="10.5555.10/ab.123")) == "verified"
    assert opening.status(item("Goats", doi="10.5555/goat")) == "possible_mismatch"


def test_the_accept_list_settles_a_mismatch_without_converting(library):
    library.add("SWAP2345", library.pdf("DEMC2345").read_bytes(), {"title": "Goat cheese", "DOI": "10.5555/goat"})
    assert [paper["attachment_key"] for paper in sync(library).possible_mismatches] == ["SWAP2345"]
    for settings, status in [
        ({"manually_accepted_mappings": [{"attachment_key": "SWAP2345", "source_name": "x.pdf"}]}, "possible_mismatch"),
        ({"manually_accepted_attachment_keys": ["swap2345"]}, "manual_accepted"),
    ]:
        library.configure(**settings)
        assert command(library, "library-status")["counts"]["current"] == 0
        assert sync(library).converted == 0
        assert found(library, "cheese")["SWAP2345"].document.paper.identity_status == status


@pytest.mark.parametrize(
    ("byline", "status"), [("Carl Okafor, Dan Roe", "possible_mismatch"), ("Ann Varga, Dan Roe", "verified")]
)
def test_a_short_title_over_other_authors_is_not_the_paper_that_it_cites(byline, status):
    title = "Effect of evening tea on sleep quality in older adults"
    reference = f"1. Varga A, Lind B. {title}. J Sleep 2020. doi:10.5555/tea"
    page = f"## Time for tea?\n\n## {byline}\n\nIt is a trial that we have all waited for.\n\n{reference}"
    assert Opening([page], "").status(item(title, "Varga", "10.5555/tea")) == status
