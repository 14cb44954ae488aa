"""Ask an Ollama model what a crop says. Each answer is stored, so that an interrupted run goes on where it stopped."""

import base64
import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import httpx

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from zotero_fulltext.config.settings import ImageOcr
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1
CropKind = Literal["equation", "table", "figure"]

_MOST_ANSWER_TOKENS = 8192
_CONTEXT_TOKENS = 16_384
"""Room for the image and the answer. At Ollama's default of 4,096, GLM-OCR fails on tables."""
_CONNECT_SECONDS = 5
_MOST_ERROR_CHARS = 300
_PROMPTS: dict[CropKind, str] = {
    "equation": "Transcribe this equation as LaTeX. Give only the transcription.",
    "table": "Transcribe this table as Markdown, with every number exactly as printed. Give only the table.",
    "figure": "Transcribe the text in this figure exactly as printed. Give only the transcription.",
}
_GLM_PROMPTS: dict[CropKind, str] = {
    "equation": "Formula Recognition:",
    "table": "Table Recognition:",
    "figure": "Text Recognition:",
}
"""GLM-OCR is trained on these alone."""


@dataclass(frozen=True)
class Ollama:
    """A model on an Ollama server, with its answers stored under the output folder `root`."""

    settings: ImageOcr
    root: Path

    @property
    def name(self) -> str:
        """Return the model's name without its owner and tag: `glm-ocr` for `someone/glm-ocr:q8_0`."""
        name_and_tag = self.settings.model.rpartition("/")[2]
        return name_and_tag.partition(":")[0]

    def kept(self, kind: CropKind, image: bytes) -> str | None:
        """Return the stored answer for this crop, or None if there is none that can be read."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(self._answer_file(kind, image).read_bytes())
            refuse_newer(record, FORMAT_VERSION)
            return str(record["answer"])
        return None

    def read(self, kind: CropKind, image: bytes) -> str:
        """Ask the model, and store and return its answer.

        The answer is empty if the model broke off, since half a number reads as another number.
        """
        request = {
            "model": self.settings.model,
            "prompt": self._prompt(kind),
            "images": [base64.b64encode(image).decode("ascii")],
            "stream": False,
            "options": {"temperature": 0, "num_ctx": _CONTEXT_TOKENS, "num_predict": _MOST_ANSWER_TOKENS},
        }
        answer = self._ask(request)
        record = {"format_version": FORMAT_VERSION, "answer": answer}
        try:
            write_atomically(self._answer_file(kind, image), json.dumps(record).encode())
        except OSError as error:
            message = f"{self.root}: {error.strerror}. Check its space and permissions."
            raise UserError("file_unavailable", message) from error
        return answer

    def _ask(self, request: dict[str, object]) -> str:
        status, reply = self._post(request)
        if status == httpx.codes.NOT_FOUND:
            raise _failed(f"Ollama lacks the model. Run `ollama pull {self.settings.model}`.")
        answer = reply.get("response")
        if "error" in reply or not isinstance(answer, str) or reply.get("done") is False:
            why = str(reply.get("error", "it gave no whole answer"))
            raise _failed(f"Ollama failed: {why[:_MOST_ERROR_CHARS]!r}.")
        return "" if reply.get("done_reason") == "length" else answer

    def _post(self, request: dict[str, object]) -> tuple[int, dict[str, object]]:
        """Send the request, and return the HTTP status and the JSON object of the reply."""
        host = self.settings.host
        port = self.settings.port
        seconds = self.settings.per_image_timeout_seconds
        try:
            url = httpx.URL(scheme="http", host=host, port=port, path="/api/generate")
            timeout = httpx.Timeout(seconds, connect=_CONNECT_SECONDS)
            response = httpx.post(url, json=request, timeout=timeout, trust_env=False)
            return response.status_code, dict(response.json())
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, OverflowError) as error:
            why = f"Ollama does not answer at {host}:{port}. Start it, or check image_ocr in the config."
            raise _failed(why) from error
        except httpx.TimeoutException as error:
            why = f"Ollama took over {seconds} seconds. Raise image_ocr's per_image_timeout_seconds."
            raise _failed(why) from error
        except (httpx.HTTPError, ValueError, TypeError) as error:
            why = f"The answer from {host}:{port} broke off, or is not Ollama's. Check that it runs."
            raise _failed(why) from error

    def _prompt(self, kind: CropKind) -> str:
        if self.name.lower().startswith("glm-ocr"):
            return _GLM_PROMPTS[kind]
        return _PROMPTS[kind]

    def _answer_file(self, kind: CropKind, image: bytes) -> Path:
        """Return where an answer is stored: under a hash of the model, the prompt and the image."""
        question = json.dumps([self.settings.model, self._prompt(kind)]).encode() + image
        sha256 = hashlib.sha256(question).hexdigest()
        return self.root / "readings" / sha256[:2] / f"{sha256}.json"


def _failed(why: str) -> UserError:
    return UserError("ocr_failed", f"{why} The paper keeps its text, and another run goes on where this one stopped.")
