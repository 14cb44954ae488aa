"""One review from protocol to export, by two reviewers, with the real papers as its library.

The decisions and judgements are made up for the test. The papers, quotes and numbers are real.
"""

import json
import re

import httpx
import pytest

from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.server.tools import build_server
from harness import DATA, Review, connected, serving

TRIAL, SECOND_REPORT, COHORT, CITED = "sage-chronic-stress", "bmc-trials", "lancet-haem", "springer-eur-j-epi"
OFF_TOPIC, UNAVAILABLE = "portland-biosci-rep", "bmj-open"
SOUGHT = [TRIAL, SECOND_REPORT, COHORT, OFF_TOPIC, UNAVAILABLE]


class Conduct:
    def __init__(self, real, fulltext, review):
        self.real, self.fulltext, self.review = real, fulltext, review
        papers = json.loads((DATA / "papers" / "papers.json").read_text(encoding="utf-8"))
        self.papers = {paper["slug"]: paper for paper in papers}
        self.found = [slug for slug in self.papers if slug != CITED]

    def ref(self, slug):
        paper = self.papers[slug]
        return (paper["doi"] or f"title:{paper['title']}|{paper['year']}").lower()

    def status(self, phase, step):
        status = self.review.review_status()
        assert (status["phase"], step in " ".join(status["next_steps"])) == (phase, True), status
        return status

    def decide(self, stage, reviewer, slugs, included, **more):
        decisions = [
            {"paper_ref": self.ref(slug), "stage": stage, "reviewer": reviewer, "title": self.papers[slug]["title"]}
            | ({"decision": "include"} if slug in included else {"decision": "exclude", "reason": "Not a trial"})
            | more
            for slug in slugs
        ]
        self.review.screening_record_many(decisions=decisions)

    def quoted(self, slug, query, pattern):
        """The first match of `pattern` in the best passages, with its locator."""
        hits = self.fulltext.call("search_within_fulltext", attachment_key=self.real.keys[slug], query=query)
        chunks = map(self.fulltext.read, hits["results"])
        match, chunk = next((match, chunk) for chunk in chunks if (match := re.search(pattern, chunk["text"])))
        return {"paper_ref": self.ref(slug), "quote": match[0], "source_locator": chunk["source_locator"]}

    def plan(self):
        status = self.status("protocol", "population")
        assert status["library"].items() >= {"connected": True, "pdfs": 55}.items()
        self.review.protocol_record(population="Anyone", intervention="Any", outcomes="Any", rob_tool="mixed")
        assert self.status("protocol", "databases")["protocol"]["missing_required"][0] == "inclusion_criteria"
        self.review.protocol_record(
            inclusion_criteria="Trials", exclusion_criteria="Reviews", databases="PubMed; Embase", search_strategy="all"
        )

    def search(self):
        self.status("searching", "prisma_record_search")
        self.review.search(54)
        self.review.search(6, "Embase")
        self.review.search(1, "Citation searching", source_kind="other")
        records = [self.papers[slug] for slug in self.found]
        again = [
            {"title": paper["title"].upper(), "year": paper["year"], "authors": paper["authors"]}
            for paper in records[:6]
        ]
        self.status("deduplication", "dedup_papers")
        self.review.dedup_papers(papers=records)
        assert "records_checked is 54" in self.status("deduplication", "dedup_papers")["warnings"][0]
        assert self.review.dedup_papers(papers=records + again)["removed_indices"] == list(range(54, 60))

    def screen_titles(self):
        assert self.status("title/abstract screening", "54 more")["prisma"]["records_awaiting_screening"] == 54
        self.decide("title_abstract", "primary", self.found[:50], SOUGHT[:-1])
        assert self.status("title/abstract screening", "4 more")["screening"]["single_reviewer_stages"] == [
            "title_abstract"
        ]
        self.decide("title_abstract", "primary", self.found[50:], SOUGHT[:-1])
        self.decide("title_abstract", "second", self.found, SOUGHT[1:])
        status = self.status("full-text screening", "Settle the conflicts")
        assert {c["paper_ref"] for c in status["screening"]["unsettled_conflicts"]} == {
            self.ref(TRIAL),
            self.ref(UNAVAILABLE),
        }
        self.decide("title_abstract", "primary", [TRIAL, UNAVAILABLE], SOUGHT, consensus=True)
        agreement = self.review.screening_agreement(stage="title_abstract", reviewer_a="primary", reviewer_b="second")
        assert (agreement["kappa_initial"], agreement["kappa"]) == (0.73, 0.879)

    def screen_full_texts(self):
        assert self.status("full-text screening", "5 more")["warnings"] == []
        for reviewer in ("second", "primary"):
            self.decide("full_text", reviewer, SOUGHT[:4], SOUGHT[:3])
            self.decide("full_text", reviewer, [CITED], [CITED], source_kind="other")
        self.status("full-text screening", "1 more")
        self.review.screening_record(paper_ref=self.ref(UNAVAILABLE), stage="full_text", decision="not_retrieved")
        assert self.status("data extraction", "4 paper")["included_studies"] == 4
        self.review.study_link(paper_refs=[self.ref(TRIAL), self.ref(SECOND_REPORT)], study="One trial")
        assert self.status("data extraction", "evidence_record")["included_studies"] == 3

    def extract(self):
        result = self.quoted(
            COHORT, "progression-free survival CI", r"progression-free survival was 46% \(95% CI 39–53\)"
        )
        row = {
            "outcome": "Survival",
            "study_design": "Trial",
            "effect_measure": "other",
            "ci_lower": 39,
            "ci_upper": 53,
        }
        altered = result | {"quote": result["quote"].replace("46", "48")}
        assert not self.review.evidence_record(**altered, **row, effect_estimate=48)["quote_verified"]
        assert self.status("data extraction", "true quote")["extraction"]["rows_quote_not_verified"] == 1
        mended = self.review.evidence_record(**result, **row, effect_estimate=46)
        assert (mended["quote_verified"], mended["numbers_not_in_quote"], mended["warnings"]) == (True, [], [])
        gaps = self.status("data extraction", "3 paper")["extraction"]["included_without_rows"]
        assert set(gaps) == set(map(self.ref, (TRIAL, SECOND_REPORT, CITED)))
        for slug in (TRIAL, CITED, OFF_TOPIC):
            stray = self.review.evidence_record(**self.sentence(slug), outcome="Any", study_design="Any")
        assert self.status("risk of bias", "rob_record")["extraction"]["not_included"] == [self.ref(OFF_TOPIC)]
        self.review.record_retract(kind="evidence", id=stray["evidence_id"], reason="The paper was excluded")

    def sentence(self, slug):
        return self.quoted(slug, "were", r"(?<=\. )[A-Z][^.\n]{30,200} were [^.\n]{10,200}\.(?= )")

    def judge(self):
        for slug, tool, judgements in (
            (TRIAL, "rob2", {f"D{n}": "low" for n in range(1, 6)}),
            (COHORT, "robins_i", {f"D{n}": "moderate" for n in range(1, 8)}),
            (CITED, "nos", {"selection": 2, "comparability": 1}),
        ):
            assert self.ref(slug) in self.status("risk of bias", "rob_record")["risk_of_bias"]["included_without_rob"]
            quoted = self.sentence(slug)
            for domain, judgement in judgements.items():
                assert self.review.rob_record(**quoted, tool=tool, domain=domain, judgement=judgement)["quote_verified"]
        assert self.status("risk of bias", "1 more")["risk_of_bias"]["incomplete"] == [self.ref(CITED)]
        self.review.rob_record(**quoted, tool="nos", domain="outcome", judgement=3)

    def claim(self):
        bias = self.status("claim checking", "claim_record")["risk_of_bias"]
        assert bias["counts_by_overall"] == {"low": 1, "moderate": 1, "fair": 1}
        claim = {"claim_text": "Nearly half lived without progression.", "label": "supported", "reason": "46%"}
        invented = "Half of the patients lived for ever."
        self.review.claim_record(paper_ref=self.ref(COHORT), quote=invented, source_text=invented, **claim)
        assert self.status("reporting", "suspicious")["claims"]["suspicious_count"] == 1
        self.review.claim_record(paper_ref=self.ref(COHORT), quote="progression-free survival was 46%", **claim)

    def check_dois(self):
        unchecked = self.status("reporting", "4 included DOI")["dois"]["unchecked"]
        registry = Registry(httpx.MockTransport(lambda _: httpx.Response(200, json={"message": {"title": ["T"]}})))
        with connected(build_server(Library(), registry)) as server:
            assert server.call("verify_dois", dois=unchecked, review_id=self.review.id)["summary"]["resolved"] == 4

    def report(self):
        status = self.status("reporting", "export_bundle")
        assert (status["warnings"], len(status["next_steps"]), status["history"]["intact"]) == ([], 2, True)
        draft = (
            "# Anything: a systematic review\n\nWe identified 60 records. After removing 6 duplicates, we screened 54 "
            "records. Three studies were included. Nearly half lived without progression (Ferreri et al., 2021)."
        )
        checked = self.review.prisma_checklist(report_text=draft)
        assert (len(checked["numbers"]), checked["number_mismatches"]) == (4, 0)
        assert self.review.claim_report(report_text=draft)["weak_claims_in_report"] == []
        assert self.review.server.call("resolve_citations", text=draft, papers=[*self.papers.values()])["resolved"] == 1
        assert "Reports of included studies (n = 4)" in self.review.prisma_flow_diagram(format="svg")["diagram"]
        bundle = json.loads(self.review.export_bundle(format="json")["content"])
        proofs = [*bundle["evidence"], *bundle["claims"], *bundle["risk_of_bias"]["judgements"]]
        assert len(proofs) == 3 + 1 + 15
        assert all(row["quote_verified"] and row["source"]["page"] >= 1 for row in proofs)
        assert "quote verified (library, p. e1" in self.review.export_bundle()["content"]


@pytest.fixture
def conduct(real, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEPROOF_MCP_HOME", str(tmp_path))
    monkeypatch.setenv("ZOTERO_PDF_TEXT_CONFIG", str(real.config))
    with serving("zotero-fulltext-mcp") as fulltext, serving("citeproof-mcp") as reviews:
        yield Conduct(real, fulltext, Review(reviews, tmp_path))


def test_a_whole_review_is_told_its_phase_and_gaps_at_every_step(conduct):
    conduct.plan()
    conduct.search()
    conduct.screen_titles()
    conduct.screen_full_texts()
    conduct.extract()
    conduct.judge()
    conduct.claim()
    conduct.check_dois()
    conduct.report()
    assert conduct.review.prisma_status()["complete"]
