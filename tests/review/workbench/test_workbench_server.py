"""Who gets an answer from the workbench's server, and how the command and the tool start it."""

import json
import re
import shlex
import sys

import httpx
import pytest

from citeproof import Reviews
from harness import run, serving
from workbenches import opened, to_screen

VOTE = {"paper_ref": "record:1", "stage": "title_abstract", "wanted": {"decision": "include"}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def review(folder):
    return to_screen(Reviews(folder), 2)


@pytest.fixture(scope="module")
def workbench(folder, review):
    with opened(folder, review.review_id, "--reviewer", "ana") as running:
        yield running


@pytest.fixture(scope="module")
def client():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


def entries(review):
    return review.review_status()["history"]["chain_length"]


def test_nothing_is_served_or_written_without_the_secret_or_for_another_site(workbench, review, client):
    origin, secret, _ = workbench.address.rsplit("/", 2)
    port = origin.rpartition(":")[2]
    attempts = [(f"{origin}/{wrong}", {}) for wrong in ("", f"{secret[:-1]}/", f"{secret}0/", "é/")]
    attempts += [(workbench.address, {"Host": host}) for host in (f"example.org:{port}", "127.0.0.1")]
    attempts += [(workbench.address, {"Origin": site}) for site in ("http://example.org", "null", f"{origin}0")]
    before = entries(review)
    for address, headers in attempts:
        shown = client.get(address, headers=headers)
        voted = client.post(f"{address}{review.review_id}/vote", json=VOTE, headers=headers)
        assert (shown.status_code, voted.status_code) == (403, 403), (address, headers)
        assert secret not in shown.text
    assert entries(review) == before

    page = client.get(workbench.address, headers={"Origin": origin})
    assert "Moonberry" in page.text
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'sha256-")


def test_the_page_reaches_only_its_own_calls_review_and_reviewer(workbench, review, folder, client):
    other = to_screen(Reviews(folder), 1)
    before = entries(review)
    assert workbench.call(other, "vote", **VOTE).json()["code"] == "invalid_review_id"
    assert workbench.call(review, "backup", output=str(folder)).json()["code"] == "invalid_input"
    assert workbench.call(review, "vote", **VOTE, reviewer="bo").json()["code"] == "invalid_input"
    assert (
        workbench.call(review, "vote", **VOTE | {"wanted": {"decision": "exclude"}}).json()["code"] == "invalid_reason"
    )
    address = f"{workbench.address}{review.review_id}/vote"
    for body in (b"", b"[1]", b"\xff", b"[" * 100_000):
        assert client.post(address, content=body).json()["code"] == "invalid_input"
    assert client.post(address, content=b" " * 2_000_001).status_code == 413
    for looking in ("overview", "pairs", "rows", "results"):
        assert workbench.call(review, looking).status_code == 200
    assert entries(review) == before


def test_warnings_and_refusals_name_no_field_tool_or_reference(workbench, review):
    late = {"paper_ref": "record:1", "stage": "full_text", "wanted": {"decision": "include"}}
    told = workbench.call(review, "vote", **late).json()["result"]["warnings"]
    workbench.call(review, "vote", **late | {"wanted": None, "seen": late["wanted"]})
    told += workbench.call(review, "download", format="svg").json()["result"]["warnings"]
    told.append(workbench.call(review, "vote", **VOTE | {"wanted": {"decision": "not_retrieved"}}).json()["error"])
    assert len(told) >= 3
    assert [text for text in told if re.search(r"[a-z]_[a-z]|record:", text)] == []


def test_a_repeated_write_adds_nothing(workbench, review):
    review.screening_record("record:2", "title_abstract", "include", reviewer="bo")
    review.screening_record("record:2", "title_abstract", "exclude", "No", "cy")
    review.claim_record("Tea helps.", "record:2", "unsupported", "It does not say so.")
    (conflict,) = workbench.call(review, "conflicts", stage="title_abstract").json()["result"]["records"]
    card = workbench.call(review, "card", kind="claim", id=1).json()["result"]
    writes = [
        ("vote", VOTE),
        ("vote", VOTE | {"wanted": None, "seen": VOTE["wanted"]}),
        ("settle", VOTE | {"paper_ref": "record:2", "seen": conflict["votes"]}),
        ("sign", {"kind": "claim", "id": 1, "version": card["version"], "action": "confirm"}),
        ("decide_pair", {"first": 1, "second": 2, "wanted": "split"}),
    ]
    for name, arguments in writes:
        lengths = [entries(review)]
        for _ in range(2):
            assert workbench.call(review, name, **arguments).status_code == 200
            lengths.append(entries(review))
        assert lengths[0] < lengths[1] == lengths[2], name


@pytest.mark.parametrize(
    ("words", "status", "told"),
    [
        (["open"], 0, "Moonberry tea for sleep"),
        (["open", "REVIEW"], 2, "Give --reviewer a name"),
        (["open", "rev-unknown", "--reviewer", "ana"], 2, "review_not_found"),
        (["share", "REVIEW", "--reviewer", "dee", "--stage", "title_abstract", "--for", "checking"], 2, "--stage"),
        (["share", "EMPTY", "--reviewer", "dee"], 2, "nothing_to_share"),
    ],
)
def test_what_the_commands_say_instead_of_starting(folder, review, words, status, told):
    ids = {"REVIEW": review.review_id, "EMPTY": Reviews(folder).create("Empty", "Why?").review_id}
    done = run("citeproof", *(ids.get(word, word) for word in words), env={"CITEPROOF_MCP_HOME": folder})
    assert done.returncode == status
    assert told in done.stdout + done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a browser to fall back on")
def test_the_tool_gives_the_address_to_the_browser_alone(folder, review, client, capfd, tmp_path):
    """The browser is a script that prints its address and writes it down, or fails if it cannot."""
    noted = tmp_path / "later" / "address"
    script = f"import sys; print(sys.argv[1]); open({str(noted)!r}, 'w').write(sys.argv[1])"
    (tmp_path / "browser.py").write_text(script)
    variables = {"BROWSER": shlex.join([sys.executable, "-IS", str(tmp_path / "browser.py"), "%s"])}
    variables |= {"CITEPROOF_MCP_HOME": folder, "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    with serving("citeproof-mcp", env=variables) as server:
        assert len(server.tools()["workbench_open"].model_dump_json(by_alias=True, exclude_none=True)) <= 450
        failed = server.call("workbench_open", review_id=review.review_id, reviewer="Dee Dee")
        assert not failed["opened"]
        assert f"`citeproof open {review.review_id} --reviewer 'dee dee'`" in failed["next_step"]
        assert not server.call("workbench_open", review_id="rev-unknown", reviewer="dee")["ok"]

        noted.parent.mkdir()
        reply = server.call("workbench_open", review_id=review.review_id, reviewer="Dee Dee")
        assert reply["opened"]
        address = noted.read_text()
        assert client.post(f"{address}{review.review_id}/vote", json=VOTE).status_code == 200
        history = server.call("review_history", review_id=review.review_id, limit=1)
        assert history["entries"][0]["way_in"] == "workbench"
    secret = address.split("/")[-2]
    assert secret not in json.dumps([failed, reply, history, *capfd.readouterr()])
