"""Starts a program's entry point in a process of its own, forked from one that has loaded its libraries already.

Loading them takes a second or two, and the tests start hundreds of programs. What they start is this file, which hands
over its arguments, variables, folder and streams, and exits as the program does.
"""

import atexit
import functools
import gc
import importlib
import json
import os
import select
import signal
import socket
import sys

ENTRY_POINTS = {
    "citeproof": "citeproof.cli",
    "citeproof-mcp": "citeproof.server",
    "zotero-fulltext": "zotero_fulltext.cli",
    "zotero-fulltext-mcp": "zotero_fulltext.server",
}
LOADED = (
    "anyio._backends._asyncio",
    "chardet",
    "httpx",
    "jinja2",
    "citeproof.review.audit.report",
    "citeproof.rules.pooling.models",
    "citeproof.rules.screening.ranking",
    "citeproof.store.transactions",
    "citeproof.cli",
    "citeproof.server.tools",
    "zotero_fulltext.cli.app",
    "zotero_fulltext.live.applying",
    "zotero_fulltext.search.run",
    "zotero_fulltext.server.tools",
    "zotero_fulltext.sync.run",
)


def forked(name):
    """The command that stands for this program."""
    return [sys.executable, "-I", "-S", __file__, _address(), name]


@functools.cache
def _address():
    import subprocess
    import tempfile

    folder = tempfile.TemporaryDirectory(dir="/tmp")  # A socket's path must be short.
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder.name}/fork")
        listener.listen()
        variables = os.environ | {"PYTHONIOENCODING": "utf-8"}
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        parent = subprocess.Popen(command, pass_fds=[listener.fileno()], env=variables, stdin=subprocess.PIPE)
    atexit.register(lambda: (parent.communicate(), folder.cleanup()))
    return address


def _hand_over(address, *arguments):
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rw") as lines:
        connection.connect(address)
        socket.send_fds(connection, [b"."], [0, 1, 2])
        print(json.dumps([arguments, dict(os.environ), os.path.abspath(".")]), file=lines, flush=True)  # noqa: PTH100
        return int(lines.readline())


def _serve(descriptor):
    """Returns only in a program's process, with its entry point."""
    for module in LOADED:
        importlib.import_module(module)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=int(descriptor)) as listener:
        while True:
            if 0 in select.select([0, listener], [], [])[0]:  # The tests have ended.
                sys.exit()
            connection = listener.accept()[0]
            if not os.fork():
                break
            connection.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if child := os.fork():
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        os._exit(0)
    with connection, connection.makefile() as lines:
        for number, stream in enumerate(socket.recv_fds(connection, 1, 3)[1]):
            os.dup2(stream, number)
            os.close(stream)
        sys.argv, variables, folder = json.loads(lines.readline())
    sys.stdin, sys.stdout, sys.stderr = (
        os.fdopen(number, mode, encoding="utf-8", errors=errors, closefd=False)
        for number, (mode, errors) in enumerate([("r", "strict"), ("w", "strict"), ("w", "backslashreplace")])
    )
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(folder)
    return importlib.import_module(ENTRY_POINTS[sys.argv[0]]).main


if __name__ == "__main__":
    sys.exit(_hand_over(*sys.argv[1:]) if sys.argv[2:] else _serve(sys.argv[1])())
