"""Calls that are sent without waiting, and calls that take long."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from mcp import StdioServerParameters

import slow_server
from harness import Review, connected, starting, wait_until

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "hasty", "version": "1"}}


@contextmanager
def hasty_client(review):
    """Give a function that sends calls in one go, and the server. An SDK's client would not promise their order."""
    command = starting("citeproof-mcp", [], installed=False)
    variables = os.environ | {"CITEPROOF_MCP_HOME": str(review.folder)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables, text=True) as server:

        def write(*messages):
            server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages))
            server.stdin.flush()

        def send(calls):
            requests = [{"name": tool, "arguments": {"review_id": review.id, **more}} for tool, more in calls]
            write(*({"id": n, "method": "tools/call", "params": request} for n, request in enumerate(requests)))

        write({"id": "hello", "method": "initialize", "params": HELLO})
        server.stdout.readline()
        write({"method": "notifications/initialized"})
        yield send, server


def vote(number):
    exclusion = {"paper_ref": "pmid:1", "stage": "title_abstract", "decision": "exclude"}
    return "screening_record", exclusion | {"reason": f"Reason {number}"}


def saved_reasons(review):
    entries = review.review_history(kind="screening", limit=200)["entries"]
    return [entry["after"]["reason"] for entry in reversed(entries)]


def test_writes_are_applied_in_the_order_sent_and_a_later_read_sees_them(review):
    calls = [*map(vote, range(60)), ("screening_list", {})]
    with hasty_client(review) as (send, server):
        send(calls)
        replies = {reply["id"]: reply for reply in (json.loads(server.stdout.readline()) for _ in calls)}
    assert saved_reasons(review) == [f"Reason {number}" for number in range(60)]
    assert replies[60]["result"]["structuredContent"]["records"][0]["reason"] == "Reason 59"


def test_writes_that_wait_their_turn_are_saved_though_the_client_leaves(review):
    with hasty_client(review) as (send, server):
        send([vote(number) for number in range(30)])
        server.stdout.readline()
        server.communicate()
    assert saved_reasons(review) == [f"Reason {number}" for number in range(30)]


def test_a_slow_call_sends_progress_stalls_nothing_and_hands_back(tmp_path):
    variables = os.environ | {"CITEPROOF_MCP_HOME": str(tmp_path), "CITEPROOF_MAX_REPLY_CHARS": "40000"}
    reports = []

    async def hear(progress, total, message):
        reports.append((progress, message))

    with connected(StdioServerParameters(command=sys.executable, args=[slow_server.__file__], env=variables)) as server:
        review = Review(server, tmp_path)
        arguments = {"review_id": review.id, "dois": ["10.5555/a", "10.5555/b"]}
        call = partial(server.client.call_tool, "verify_dois", arguments, progress_callback=hear)
        slow = server.portal.start_task_soon(call)
        wait_until(lambda: reports)
        review.include(1)
        handed_back = slow.result().structured_content
        assert (handed_back["still_running"], handed_back["truncated"]) == (True, True)
        assert "ok" not in handed_back

        (tmp_path / "answer").touch()
        result = handed_back
        while result.get("still_running"):
            result = server.call("review_reply_next", cursor=handed_back["next_cursor"])
        assert (result["saved"], result["summary"]["not_found"]) == (True, 2)
        assert review.review_history(kind="doi_check")["total"] == 2
    assert reports[0][0] < reports[1][0]
    assert reports[-1][1] == "Asking about each DOI: 1 of 2"
