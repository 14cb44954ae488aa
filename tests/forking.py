"""Runs a command's entry point in a process of its own, forked from one that has loaded its libraries already.

Loading them takes a second, and the tests run hundreds of commands.
"""

import atexit
import gc
import importlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

ENTRY_POINTS = {"citeproof": "citeproof.cli", "zotero-fulltext": "zotero_fulltext.cli"}
LOADED = "citeproof.cli", "zotero_fulltext.cli.app", "zotero_fulltext.live.applying", "jinja2"
_one_at_a_time = threading.Lock()


def run_forked(name, arguments, env, cwd):
    with _one_at_a_time, tempfile.TemporaryDirectory() as folder:
        streams = [str(Path(folder, stream)) for stream in ("stdout", "stderr")]
        request = [name, arguments, {key: str(value) for key, value in env.items()}, str(cwd or Path.cwd()), streams]
        print(json.dumps(request), file=_parent().stdin, flush=True)
        status = int(_parent().stdout.readline())
        return subprocess.CompletedProcess(arguments, status, *(Path(path).read_text("utf-8") for path in streams))


@cache
def _parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    parent = subprocess.Popen([sys.executable, "-P", __file__], env=os.environ | {"PYTHONIOENCODING": "utf-8"}, **pipes)
    atexit.register(parent.communicate)
    return parent


def _serve():
    for module in LOADED:
        importlib.import_module(module)
    gc.freeze()
    for line in sys.stdin:
        if child := os.fork():
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        else:
            sys.exit(_become(*json.loads(line)))


def _become(name, arguments, env, cwd, streams):
    for number, path in enumerate([os.devnull, *streams]):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = [name, *arguments]
    return importlib.import_module(ENTRY_POINTS[name]).main()


if __name__ == "__main__":
    _serve()
