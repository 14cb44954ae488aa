"""Servers on loopback that answer as Zotero and Ollama do."""

import hashlib
import json
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

TOKEN, SERVER_ID = "bridge-secret", "server-1"
HANG = object()
LIBRARY_IDS = {"users/0": 1, "groups/4241": 3, "groups/4242": 2}
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


@contextmanager
def listening(answer, tls=None):
    """`answer(request)` gives a status, a body and perhaps headers; HANG; or None to drop the connection."""
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            path, _, query = self.path.partition("?")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = answer(
                SimpleNamespace(method=self.command, path=path, query=query, headers=self.headers, body=body)
            )
            if reply is HANG:
                ended.wait()
            elif reply:
                status, content, headers = (*reply, {})[:3]
                data = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **headers}.items():
                    self.send_header(name, value)
                with suppress(OSError):
                    self.end_headers()
                    self.wfile.write(data)

        do_GET = do_POST = do_PATCH = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            ended.set()
            server.shutdown()


def form(text):
    """A plus is not a space."""
    return {name: unquote(value) for name, _, value in (pair.partition("=") for pair in text.split("&"))}


class ZoteroStandIn:
    """With a connector alone, until `has_bridge` or `api_version` is set."""

    def __init__(self, storage):
        self.state = {"items": [], "storage": str(storage), "registered": {}, "findable": None, "prefs": {}}
        self.has_bridge, self.api_version, self.dialog = False, None, "remember"
        self.sessions = {}
        self.moves_after = None
        """The number of requests after which ZotMoov replaces a stored file."""
        self.interfere = lambda request, answer: answer()
        self.requests, self.keys, self.uploads, self.bibliography, self.url = [], {}, {}, {}, ""

    @property
    def items(self):
        return [item for item in self.state["items"] if not item.get("deleted")]

    def add(self, **data):
        data = {"itemType": "journalArticle", "key": f"NEW{len(self.state['items']):2>5}"} | data
        self.state["items"].append(data)
        return data["key"]

    def paths(self):
        return [request.path for request in self.requests]

    def run(self, script):
        request = json.dumps({"state": self.state, "script": script})
        node = ["node", str(Path(__file__).with_name("fake_zotero.js"))]
        outcome = json.loads(subprocess.run(node, input=request.encode(), capture_output=True, check=True).stdout)
        self.state = outcome.pop("state")
        return outcome

    def __call__(self, request):
        self.requests.append(request)
        if "Origin" in request.headers or request.headers["User-Agent"].startswith("Mozilla/"):
            return None
        if not request.headers["Host"].startswith("127.0.0.1") or "Transfer-Encoding" in request.headers:
            return 400, b"Invalid request"
        self._move_files()
        parts = {
            "connector": self._connector,
            "debug-bridge": self._bridge,
            "api": self._api,
            "better-bibtex": self._bibtex,
        }
        return self.interfere(request, lambda: parts[request.path.split("/")[1]](request))

    def _move_files(self):
        for item in [item for item in self.items if self.moves_after is not None and "filename" in item]:
            item["age"] = item.get("age", 0) + 1
            if item["age"] > self.moves_after:
                stored = Path(self.state["storage"], item["key"], item.pop("filename"))
                item |= {
                    "key": "MOVED234",
                    "linkMode": "linked_file",
                    "path": str(stored.rename(stored.parents[1] / "moved.pdf")),
                }

    def _connector(self, request):
        if request.path == "/connector/saveItems":
            saving = json.loads(request.body)
            self.sessions[saving["sessionID"]] = {item.pop("id", None): self.add(**item) for item in saving["items"]}
            return 201, b""
        if request.path == "/connector/saveAttachment":
            return self._save_attachment(request)
        return (200, b"Zotero is running") if request.path == "/connector/ping" else (404, b"No endpoint found")

    def _save_attachment(self, request):
        metadata = json.loads(request.headers["X-Metadata"])
        if metadata["sessionID"] not in self.sessions:
            return 400, {"error": "SESSION_NOT_FOUND"}
        key = self.add(
            itemType="attachment",
            parentItem=self.sessions[metadata["sessionID"]][metadata["parentItemID"]],
            linkMode="imported_url",
            url=metadata["url"],
            contentType=request.headers["Content-Type"],
            filename="paper.pdf",
        )
        (folder := Path(self.state["storage"], key)).mkdir(parents=True)
        (folder / "paper.pdf").write_bytes(request.body)
        return 201, b""

    def _bridge(self, request):
        if not self.has_bridge:
            return 404, b"No endpoint found"
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, f"Invalid token {request.headers['Authorization']}".encode()
        assert request.headers["Content-Type"] == "text/plain"
        outcome = self.run(request.body.decode("ascii"))
        return (500, outcome["error"].encode()) if "error" in outcome else (201, outcome.get("result"))

    def _bibtex(self, request):
        call = json.loads(request.body)
        keys, translator = call["params"][:2] or ([], "Better BibTeX")
        unknown = [key for key in keys if key not in self.bibliography]
        if unknown or not translator.startswith("Better Bib"):
            error = (
                {"code": -32602, "message": f"not found: {unknown[0]}"}
                if unknown
                else {"code": -32603, "message": "Unknown"}
            )
            return 200, {"id": None, "error": error}
        return 200, {"id": call["id"], "result": "\n".join(map(self.bibliography.get, keys)) or {"zotero": "7.0"}}

    def _api(self, request):
        parts = request.path.split("/")[2:]
        if not self.api_version:
            return 403, b"Local API is not enabled"
        if request.method == "GET":
            return self._api_read(parts, form(request.query))
        if self.api_version < 10:
            return 501, b"Not implemented"
        if parts[0] == "uploads":
            ticket = self.uploads[parts[1]]
            ticket["data"] = request.body
            return (201, b"") if hashlib.md5(request.body).hexdigest() == ticket["md5"] else (400, b"Wrong MD5")
        if (server_id := request.headers["Zotero-Server-ID"]) != SERVER_ID:
            return (412 if server_id else 428), b""
        if parts == ["local", "authorize"]:
            if self.dialog == "deny":
                return 403, {"denied": True}
            self.keys[key := f"api-secret-{len(self.requests)}"] = self.dialog == "remember"
            return 200, {"key": key, "remember": self.keys[key]}
        if (key := request.headers["Zotero-API-Key"]) not in self.keys:
            return 401, b""
        if not self.keys[key]:
            del self.keys[key]
        return self._api_write(request, LIBRARY_IDS["/".join(parts[:2])], parts[3:])

    def _api_read(self, parts, query):
        if parts == [""]:
            return 200, b"", {"Zotero-Server-ID": SERVER_ID} if self.api_version >= 10 else {}
        if parts == ["users", "0", "groups"]:
            return 200, [{"id": 4241}, {"id": 4242}]
        library_id = LIBRARY_IDS["/".join(parts[:2])]
        own = [item for item in self.state["items"] if item.get("libraryID", 1) == library_id]
        if parts[3:] == []:
            fields = ("title", "DOI", "extra") if query.get("qmode") == "everything" else ("title",)
            found = [item for item in own if any(query["q"].lower() in item.get(name, "").lower() for name in fields)]
        elif not (named := [item for item in own if item["key"] == parts[3]]):
            return 404, b"Not found"
        elif parts[4:] == []:
            return 200, {"version": 7, "data": named[0]}
        else:
            found = [item for item in own if item.get("parentItem") == parts[3]]
        return 200, [{"data": item} for item in found if not item.get("deleted")]

    def _api_write(self, request, library_id, parts):
        own_keys = [item["key"] for item in self.items if item.get("libraryID", 1) == library_id]
        if parts and parts[0] not in own_keys:
            return 404, b"Not found"
        if request.method == "PATCH":
            change = json.loads(request.body)
            if change.pop("version", None) != 7:
                return 428, b""
            next(item for item in self.items if item["key"] == parts[0]).update(change)
            return 204, b""
        if not parts:
            (item,) = json.loads(request.body)
            order = [name for name in item if name in ("linkMode", "path", "filename")]
            is_misplaced = item.get("parentItem") not in (None, *own_keys) or ("path" in item and library_id != 1)
            if order[:1] not in ([], ["linkMode"]) or is_misplaced or item.get("title") == "Refuse me":
                return 200, {"success": {}, "failed": {"0": {"code": 400, "message": "Invalid item"}}}
            return 200, {"success": {"0": self.add(**item, libraryID=library_id)}, "failed": {}}
        fields = form(request.body.decode())
        if request.headers["If-None-Match"] != "*":
            return 428, b""
        if "upload" in fields:
            ticket = self.uploads.pop(fields["upload"])
            (folder := Path(self.state["storage"], parts[0])).mkdir(parents=True)
            (folder / ticket["filename"]).write_bytes(ticket["data"])
            return 204, b""
        self.uploads["up1"] = fields
        url = f"{self.url}/api/uploads/up1"
        return 200, {"url": url, "uploadKey": "up1", "contentType": "application/pdf", "prefix": "", "suffix": ""}
