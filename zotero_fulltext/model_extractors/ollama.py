"""Ask an Ollama model what a crop says. Each answer is kept, so that an interrupted run goes on where it stopped."""

import base64
import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from zotero_fulltext.config.settings import ImageOcr
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1
_MOST_TOKENS = 8192
_PROMPTS = {
    "equation": "Transcribe this equation as LaTeX. Give only the transcription.",
    "table": "Transcribe this table as Markdown, with every number exactly as printed. Give only the table.",
    "figure": "Transcribe the text in this figure exactly as printed. Give only the transcription.",
}
_GLM_PROMPTS = {"equation": "Formula Recognition:", "table": "Table Recognition:", "figure": "Text Recognition:"}
"""That model is trained on these alone."""


@dataclass(frozen=True)
class Ollama:
    settings: ImageOcr
    root: Path

    @property
    def name(self) -> str:
        return self.settings.model.rpartition("/")[2].partition(":")[0]

    def kept(self, kind: str, image: bytes) -> str | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(self._file(kind, image).read_bytes())
            refuse_newer(record, FORMAT_VERSION)
            return str(record["answer"])
        return None

    def read(self, kind: str, image: bytes) -> str:
        """Empty if the model broke off, since half a number reads as another number."""
        request = {
            "model": self.settings.model,
            "prompt": self._prompt(kind),
            "images": [base64.b64encode(image).decode("ascii")],
            "stream": False,
            "options": {"temperature": 0, "num_predict": _MOST_TOKENS},
        }
        reply = self._ask(request)
        answer = "" if reply.get("done_reason") == "length" else str(reply["response"])
        try:
            write_atomically(
                self._file(kind, image), json.dumps({"format_version": FORMAT_VERSION, "answer": answer}).encode()
            )
        except OSError as error:
            raise UserError(
                "file_unavailable", f"{self.root}: {error.strerror}. Check its space and permissions."
            ) from error
        return answer

    def _ask(self, request: dict[str, object]) -> dict[str, object]:
        host, port, seconds = self.settings.host, self.settings.port, self.settings.per_image_timeout_seconds
        try:
            url = httpx.URL(scheme="http", host=host, port=port, path="/api/generate")
            response = httpx.post(url, json=request, timeout=httpx.Timeout(seconds, connect=5), trust_env=False)
            reply = dict(response.json())
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, OverflowError) as error:
            raise _failed(
                f"Ollama does not answer at {host}:{port}. Start it, or check image_ocr in the config."
            ) from error
        except httpx.TimeoutException as error:
            raise _failed(
                f"Ollama took over {seconds} seconds. Raise image_ocr's per_image_timeout_seconds."
            ) from error
        except (httpx.HTTPError, ValueError, TypeError) as error:
            raise _failed(
                f"The answer from {host}:{port} broke off, or is not Ollama's. Check that it runs."
            ) from error
        if response.status_code == 404:
            raise _failed(f"Ollama lacks the model. Run `ollama pull {self.settings.model}`.")
        if "error" in reply or not isinstance(reply.get("response"), str) or reply.get("done") is False:
            raise _failed(f"Ollama failed: {str(reply.get('error', 'it gave no whole answer'))[:300]!r}.")
        return reply

    def _prompt(self, kind: str) -> str:
        return (_GLM_PROMPTS if self.name.lower().startswith("glm-ocr") else _PROMPTS)[kind]

    def _file(self, kind: str, image: bytes) -> Path:
        question = hashlib.sha256(json.dumps([self.settings.model, self._prompt(kind)]).encode() + image).hexdigest()
        return self.root / "readings" / question[:2] / f"{question}.json"


def _failed(why: str) -> UserError:
    return UserError("ocr_failed", f"{why} The paper keeps its text, and another run goes on where this one stopped.")
