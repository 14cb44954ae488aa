"""The review server with a registry that answers only once the file `answer` is in its home, and with short waits."""

import os
import time
from pathlib import Path

import httpx

from citeproof.doi_registry import Registry
from citeproof.library import Library
from citeproof.server.tools import build_server
from citeproof_shared import calls


def answer_late(_):
    for _ in range(600):
        if Path(os.environ["CITEPROOF_MCP_HOME"], "answer").exists():
            break
        time.sleep(0.05)
    return httpx.Response(404)


if __name__ == "__main__":
    calls.HAND_BACK_SECONDS = 1.5
    calls.PATIENCE_SECONDS = 0.2
    build_server(Library(), Registry(httpx.MockTransport(answer_late))).run()
