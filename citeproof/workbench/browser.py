"""Open the person's browser."""

import os
import subprocess
import sys

_OPENER = "import sys, webbrowser; sys.exit(not webbrowser.open(input()))"
_SECONDS_TO_FAIL = 5


def open_browser(address: str) -> bool:
    """Return whether a browser took the address.

    A child process asks for it, because a browser may print the address, read stdin or not return until it is closed.
    Without TERM, Python offers no browser for the terminal, which could not run the page.
    """
    opener = subprocess.Popen(
        [sys.executable, "-I", "-c", _OPENER],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        start_new_session=True,
    )
    try:
        opener.communicate(f"{address}\n".encode(), _SECONDS_TO_FAIL)
    except subprocess.TimeoutExpired:
        return True
    return opener.returncode == 0
