"""`verify_dois` against stand-ins for the two registries. No request leaves the process."""

import json
import threading
from contextlib import contextmanager
from itertools import pairwise
from urllib.parse import unquote

import httpx
import pytest

from citeproof.doi_registry import Clock, Registry
from citeproof.library import Library
from citeproof.rules.crossref import read_work
from citeproof.server.tools import build_server
from harness import DATA, Review, connected, needs_data

MANY = [f"10.5555/{n}" for n in range(100)]
PUBLIC = {"x-rate-limit-limit": "5", "x-rate-limit-interval": "1s", "x-concurrency-limit": "1"}


def work(headers=PUBLIC, **fields):
    return httpx.Response(200, json={"message": {"title": ["Tea"], **fields}}, headers=headers)


def failing(error):
    def answer(_doi):
        raise error("No route")

    return answer


class Registries:
    """Time passes only while the client sleeps."""

    def __init__(self):
        self.crossref = lambda doi: work()
        self.doi_org = lambda doi: httpx.Response(302, headers={"location": "https://publisher.invalid/"})
        self.requests, self.times, self.time = [], [], 0.0

    def sleep(self, seconds):
        self.time += seconds + 1e-9

    def handle(self, request):
        self.requests.append(request)
        self.times.append(self.time)
        path = unquote(request.url.raw_path.decode().partition("?")[0])
        assert request.url.scheme == "https"
        answer = {"api.crossref.org": self.crossref, "doi.org": self.doi_org}[request.url.host]
        return answer(path.removeprefix("/works").removeprefix("/"))

    @contextmanager
    def serving(self, clock=None):
        registry = Registry(httpx.MockTransport(self.handle), clock or Clock(lambda: self.time, self.sleep))
        with connected(build_server(Library(), registry)) as self.server:
            yield self

    def verify(self, dois, **more):
        return self.server.call("verify_dois", dois=dois, **more)


@pytest.fixture
def hosts(home, monkeypatch):
    monkeypatch.delenv("CITEPROOF_CONTACT_EMAIL", raising=False)
    with Registries().serving() as registries:
        yield registries


@needs_data("crossref")
def test_the_recorded_replies(hosts):
    index = json.loads((DATA / "crossref" / "index.json").read_text(encoding="utf-8"))
    files = {entry["doi"]: name for name, entry in index.items()}
    hosts.crossref = lambda doi: httpx.Response(200, content=(DATA / "crossref" / files[doi]).read_bytes())
    results = {files[result["doi"]].removesuffix(".json"): result for result in hosts.verify(list(files))["results"]}
    assert {f"{name}.json": result["retracted"] for name, result in results.items()} == {
        name: entry["is_retracted"] for name, entry in index.items()
    }
    flagged = {
        "is_retraction_notice": {"retraction_notice"},
        "corrected": {"corrected_article", "retracted_article"},
        "expression_of_concern": {"expression_of_concern", "retracted_after_concern"},
    }
    assert {flag: {name for name, result in results.items() if result[flag]} for flag in flagged} == flagged
    assert (results["normal"]["year"], results["normal_no_year"]["year"]) == (2011, None)
    assert results["retracted_article"]["authors"].startswith("Wakefield AJ, Murch SH, ")
    assert "Obstetrics & Gynecology" in results["expression_of_concern"]["journal"]
    assert [len(results[name]["updates"]) for name in ("expression_of_concern", "new_version_self_reference")] == [1, 0]


@needs_data("crossref")
def test_the_recorded_statuses(hosts):
    cases = json.loads((DATA / "crossref" / "http_cases.json").read_text(encoding="utf-8"))
    unknown, unregistered, malformed, registered, _ = (
        httpx.Response(case["status"], headers=case["headers"], text=case["body_start"]) for case in cases
    )
    hosts.crossref = lambda doi: unknown
    hosts.doi_org = dict(zip(MANY, (unregistered, malformed, registered), strict=False)).get
    results = hosts.verify(MANY[:3])["results"]
    assert [result["status"] for result in results] == ["not_found", "unverified", "resolved"]
    assert (results[2]["registry"], results[2]["retracted"], len(hosts.requests)) == ("doi.org", None, 6)


def notice(kind, doi):
    return [{"type": kind, "DOI": doi}]


@pytest.mark.parametrize(
    ("title", "fields", "retracted", "is_notice"),
    [
        ("RETRACTED ARTICLE: Tea", {}, True, False),
        ("WITHDRAWN: Tea", {}, True, False),
        ("Retracted papers in tea research", {}, False, False),
        ("Tea", {"updated-by": notice("withdrawal", "10.5555/n")}, True, False),
        ("Tea", {"update-to": notice("retraction", "10.5555/OWN")}, True, False),
        ("Retracted: Tea", {"update-to": notice("retraction", "10.5555/a")}, False, True),
        ("RETRACTED: Tea", dict.fromkeys(("update-to", "updated-by"), notice("retraction", "10.5555/n")), True, False),
        (
            "Retraction: Tea",
            dict.fromkeys(("update-to", "updated-by"), notice("retraction", "10.5555/a")),
            False,
            True,
        ),
        (
            "Withdrawal of tea",
            dict.fromkeys(("update-to", "updated-by"), notice("retraction", "10.5555/n")),
            True,
            False,
        ),
        (None, {"updated-by": 3, "author": [None, {}], "issued": {"date-parts": []}}, False, False),
    ],
)
def test_an_article_is_told_from_its_notice(title, fields, retracted, is_notice):
    facts = read_work({"DOI": "10.5555/own", "title": [title], **fields})
    assert (facts.retracted, facts.is_retraction_notice) == (retracted, is_notice)


def test_dois_are_read_as_typed_and_only_dois_are_sent(hosts):
    result = hosts.verify("doi: 10.5555/A, https://doi.org/10.5555/a\nDOI 10.5555/b;10.5555/c%281%29 http://x.invalid/")
    assert [(r["doi"], r["status"]) for r in result["results"]] == [
        *((doi, "resolved") for doi in ("10.5555/a", "10.5555/b", "10.5555/c(1)")),
        ("http://x.invalid/", "invalid"),
    ]
    assert (result["summary"]["checked"], result["saved"], result["offline"], len(hosts.requests)) == (
        4,
        False,
        False,
        3,
    )
    for too_many in ([*MANY, "10.5555/x"], " ".join([*MANY, "10.5555/x"])):
        assert "100" in hosts.verify(too_many)["error"]


@pytest.mark.parametrize(
    "doi", ["10.5555/(sici)1:2<3::a-b>3.0.co;2-#", "10.5555/a?b=c+d", "10.5555/../../x", "10.5555//é"]
)
def test_an_odd_doi_arrives_whole(hosts, doi):
    hosts.crossref = lambda asked: work() if asked == doi else httpx.Response(400)
    assert hosts.verify([doi])["results"][0]["registry"] == "crossref"


def test_a_contact_address_goes_to_crossref_alone(hosts, monkeypatch):
    hosts.crossref = lambda doi: httpx.Response(404)
    monkeypatch.setenv("CITEPROOF_CONTACT_EMAIL", "set@example.org")
    hosts.verify(MANY[:1])
    hosts.verify(MANY[:1], contact_email="given@example.org")
    sent = [request.url.params.get("mailto") for request in hosts.requests]
    assert sent == ["set@example.org", None, "given@example.org", None]
    assert "contact_email" in hosts.verify(MANY[:1], contact_email="me\r\nX: y")["error"]


@pytest.mark.parametrize(("limit", "interval"), [(5, 1), (10, 1), (1, 2)])
def test_requests_keep_to_the_stated_rate_also_across_calls(hosts, limit, interval):
    hosts.crossref = lambda doi: work(
        PUBLIC | {"x-rate-limit-limit": str(limit), "x-rate-limit-interval": f"{interval}s"}
    )
    assert [hosts.verify(batch)["summary"]["resolved"] for batch in (MANY[:10], MANY[10:20])] == [10, 10]
    gaps = [later - earlier for earlier, later in pairwise(hosts.times)]
    assert min(gaps) >= interval / limit
    assert max(gaps[1:]) < 1.2 * interval / limit


@pytest.mark.parametrize("allowed", [1, 2])
def test_requests_keep_to_the_stated_concurrency(home, allowed):
    hosts, running, seen = Registries(), [], []
    together = threading.Barrier(allowed, timeout=30)

    def answer(doi):
        running.append(doi)
        seen.append(len(running))
        if len(seen) > 1:
            together.wait()
            threading.Event().wait(0.02)
        running.remove(doi)
        return work({"x-rate-limit-limit": "1000", "x-rate-limit-interval": "1s", "x-concurrency-limit": str(allowed)})

    hosts.crossref = answer
    with hosts.serving(Clock()):
        assert hosts.verify(MANY[:9])["summary"]["resolved"] == 9
    assert max(seen) == allowed


@pytest.mark.parametrize(("headers", "pauses"), [({}, [1, 2]), ({"retry-after": "7"}, [7, 7])])
def test_a_429_is_waited_out(hosts, headers, pauses):
    hosts.crossref = lambda doi: work() if len(hosts.requests) > 2 else httpx.Response(429, headers=headers)
    assert hosts.verify(MANY[:1])["results"][0]["registry"] == "crossref"
    assert [round(later - earlier) for earlier, later in pairwise(hosts.times)] == pauses


@pytest.mark.parametrize(
    "answer",
    [
        failing(httpx.ConnectError),
        failing(httpx.ReadTimeout),
        lambda doi: httpx.Response(503),
        lambda doi: httpx.Response(429),
        lambda doi: httpx.Response(429, headers={"retry-after": "3000"}),
    ],
)
def test_registries_that_are_down_are_given_up_at_once(hosts, answer):
    hosts.crossref = hosts.doi_org = answer
    result = hosts.verify(MANY)
    assert result["summary"]["unverified"] == 100
    assert len(hosts.requests) <= 24
    assert hosts.time < 60


def test_a_silent_registry_costs_one_timeout(hosts):
    hosts.crossref = hosts.doi_org = failing(httpx.ConnectTimeout)
    assert (hosts.verify(MANY)["offline"], len(hosts.requests)) == (True, 2)


def test_one_failure_does_not_spoil_the_rest(hosts):
    odd = {MANY[3]: failing(httpx.ReadTimeout), MANY[6]: lambda doi: httpx.Response(200, text="<html>")}
    hosts.crossref = lambda doi: odd.get(doi, lambda doi: work())(doi)
    results = hosts.verify(MANY[:9])["results"]
    assert [result["doi"] for result in results if result["registry"] == "doi.org"] == list(odd)
    assert {result["status"] for result in results} == {"resolved"}


def test_a_doi_that_crossref_could_not_vouch_for_is_named_until_its_check_is_retracted(hosts, home):
    review = Review(hosts.server, home / ".citeproof-mcp")
    hosts.crossref = lambda doi: httpx.Response(503)
    review.verify_dois(dois=MANY[:1])
    assert "not checked for retraction" in review.review_status()["warnings"][0]
    review.record_retract(kind="doi_check", id=review.review_history(paper_ref=MANY[0])["entries"][0]["id"], reason="R")
    assert review.review_status()["warnings"] == []


def test_an_outage_does_not_wipe_out_a_retraction(hosts, home):
    review = Review(hosts.server, home / ".citeproof-mcp")
    hosts.crossref = lambda doi: work(**{"updated-by": notice("retraction", "10.5555/n")})
    assert review.verify_dois(dois=MANY[:1])["warnings"] == ["Retracted: 10.5555/0."]
    hosts.crossref = failing(httpx.ConnectError)
    review.verify_dois(dois=MANY[:1])
    hosts.doi_org = hosts.crossref
    review.verify_dois(dois=[*MANY[:2], "nonsense"])
    assert review.review_status()["dois"].items() >= {"checked": 2, "retracted": MANY[:1], "unverified": 1}.items()
    assert "retraction 10.5555/n" in review.export_bundle()["content"]
    sent = len(hosts.requests)
    assert "review_id" in review.refusal("verify_dois", dois=MANY, review_id="rev-00000000")
    assert len(hosts.requests) == sent


def moved_to(location):
    return httpx.Response(301, headers={"location": location})


@pytest.mark.parametrize(
    "location",
    [
        "/works/10.5555/prime(1)",
        "https://api.crossref.org/works/10.5555%2FPrime%281%29",
        "http://api.crossref.org/v1/works/10.5555/prime(1)?mailto=x",
    ],
)
def test_an_alias_gets_the_verdict_of_its_prime_doi_and_names_it(hosts, home, location):
    hosts.crossref = lambda doi: moved_to(location) if doi == "10.5555/alias" else work(title=["RETRACTED: Tea"])
    review = Review(hosts.server, home / ".citeproof-mcp")
    (result,) = review.verify_dois(dois=["10.5555/Alias"], contact_email="ann@example.org")["results"]
    assert (result["doi"], result["prime_doi"]) == ("10.5555/alias", "10.5555/prime(1)")
    assert (result["status"], result["registry"], result["retracted"]) == ("resolved", "crossref", True)
    assert [request.url.params["mailto"] for request in hosts.requests] == ["ann@example.org"] * 2
    (saved,) = json.loads(review.export_bundle(format="json")["content"])["doi_checks"]
    assert "alias of 10.5555/prime(1)" in saved["note"]


@pytest.mark.parametrize(
    ("location", "most_requests"),
    [
        ("https://elsewhere.invalid/works/10.5555/prime", 2),
        ("https://api.crossref.org.invalid/works/10.5555/prime", 2),
        ("/members/5", 2),
        ("/works/10.5555/alias", 5),
    ],
)
def test_a_redirect_that_leaves_crossrefs_works_or_goes_in_circles_is_not_followed(hosts, location, most_requests):
    hosts.crossref = lambda doi: moved_to(location)
    (result,) = hosts.verify(["10.5555/alias"])["results"]
    assert (result["registry"], result["retracted"], result["prime_doi"]) == ("doi.org", None, None)
    assert {request.url.host for request in hosts.requests} == {"api.crossref.org", "doi.org"}
    assert len(hosts.requests) == most_requests
