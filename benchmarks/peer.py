"""The `zotero-fulltext-mcp` package from PyPI, run from its own environment on the texts that CiteProof converted."""

import json
from pathlib import Path

from running import Cost, measured

from zotero_fulltext.index.generation import current_generation


class Peer:
    def __init__(self, environment: Path, folder: Path) -> None:
        self._programs, self._folder = environment.absolute() / "bin", folder
        self.server: list[str | Path] = [
            self._programs / "zotero-fulltext-mcp",
            "--db",
            folder / "index" / "zotero_text_index.sqlite",
        ]

    def index(self, output_root: Path) -> Cost:
        """It writes its whole index anew at each publication, so this is also what one new paper costs it."""
        self._folder.mkdir(exist_ok=True)
        records = self._folder / "records.jsonl"
        with current_generation(output_root) as generation, records.open("w", encoding="utf-8") as file:
            for key, paper in generation.all_papers().items():
                record = {
                    **{
                        name: getattr(paper.item, name) for name in ("title", "creators", "year", "doi", "citation_key")
                    },
                    "zotero_parent_key": paper.item.parent_key,
                    "zotero_attachment_key": key,
                    "source_path": f"{key}.pdf",
                    "source_sha256": paper.pdf_sha256,
                    "markdown_path": str(generation.store.text_path(paper.content_sha256)),
                    "markdown_sha256": paper.content_sha256,
                    "extraction_tool": "pymupdf4llm.to_markdown",
                    "char_count": paper.char_count,
                    "word_count": paper.word_count,
                    "page_count": str(paper.page_count),
                    "classification": "mapped_verified",
                    "identity_status": "verified",
                    "identity_rule": "doi_exact",
                    "has_math": False,
                    "text": generation.document(paper).text,
                }
                print(json.dumps(record), file=file)
        program = self._programs / "zotero-pdf-text"
        return measured(program, "rebuild-index", "--from-jsonl", records, "--output-root", self._folder)

    def index_bytes(self) -> int:
        """Of its one generation."""
        return sum(file.stat().st_size for file in (self._folder / "index").rglob("*") if file.is_file())
