"""How long each server takes to start, against a bare MCP server, and how long each package takes to import.

A server has started when it has answered `initialize` and `tools/list`. The programs take turns, so that a busy moment
slows them all alike. It needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

BARE = "bare MCP server"
_BARE_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("bare")

@server.tool()
def echo(text: str) -> str:
    return text

server.run()
"""
SERVERS = {
    BARE: ["-c", _BARE_SERVER],
    "citeproof-mcp": ["-m", "citeproof.server"],
    "zotero-fulltext-mcp": ["-m", "zotero_fulltext.server"],
}
PACKAGES = ("citeproof", "zotero_fulltext")
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


class Start(NamedTuple):
    """What one start took, in seconds."""

    wall: float
    cpu: float


def time_start(python: str, arguments: list[str], folder: Path) -> Start:
    """Start a server in an empty folder, and wait for its list of tools."""
    variables = os.environ | {"CITEPROOF_MCP_HOME": str(folder), "CITEPROOF_OUTPUT_FOLDER": str(folder)}
    started = time.perf_counter()
    with subprocess.Popen(
        [python, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder, env=variables, text=True
    ) as server:
        _send(server, id=1, method="initialize", params=_HELLO)
        _receive(server)
        _send(server, method="notifications/initialized")
        _send(server, id=2, method="tools/list")
        _receive(server)
        wall = time.perf_counter() - started
        used = psutil.Process(server.pid).cpu_times()
    return Start(wall, used.user + used.system)


def _send(server: "subprocess.Popen[str]", **message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def _receive(server: "subprocess.Popen[str]") -> None:
    line = server.stdout.readline() if server.stdout else ""
    if not line or "result" not in json.loads(line):
        sys.exit(f"{server.args!r} did not answer: {line}")


def time_import(python: str, package: str, folder: Path) -> float:
    """Return the seconds that a new process takes to import a package."""
    code = f"import time; started = time.perf_counter(); import {package}; print(time.perf_counter() - started)"
    return float(subprocess.check_output([python, "-c", code], cwd=folder))


def report(python: str, starts: dict[str, list[Start]], imports: dict[str, list[float]]) -> None:
    """Print the medians of one installation."""
    print(python)
    bare_wall = median(start.wall for start in starts[BARE])
    bare_cpu = median(start.cpu for start in starts[BARE])
    for name, runs in starts.items():
        wall = median(start.wall for start in runs)
        cpu = median(start.cpu for start in runs)
        print(f"  {name:<24}{wall:5.2f} s ({wall / bare_wall:.2f} ×), {cpu:.2f} s of CPU ({cpu / bare_cpu:.2f} ×)")
    for package, seconds in imports.items():
        print(f"  import {package:<17}{1000 * median(seconds):5.1f} ms")


def main() -> None:
    """Measure each installation that is named, or this one."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=[sys.executable], help="The Python of each installation.")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    pythons = [str(Path(python).absolute()) for python in arguments.pythons]

    starts: dict[str, dict[str, list[Start]]] = {python: {} for python in pythons}
    imports: dict[str, dict[str, list[float]]] = {python: {} for python in pythons}
    with tempfile.TemporaryDirectory() as empty:
        folder = Path(empty)
        for _ in range(arguments.rounds):
            for python in pythons:
                for name, command in SERVERS.items():
                    starts[python].setdefault(name, []).append(time_start(python, command, folder))
                for package in PACKAGES:
                    imports[python].setdefault(package, []).append(time_import(python, package, folder))
    for python in pythons:
        report(python, starts[python], imports[python])


if __name__ == "__main__":
    main()
