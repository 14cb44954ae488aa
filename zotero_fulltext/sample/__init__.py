"""A small Zotero library of fictional papers, for trying CiteProof without Zotero."""

import json
from collections.abc import Sequence
from pathlib import Path

from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.sample.database import SampleLibrary
from zotero_fulltext.sample.papers import JOURNAL, PAPERS, SamplePaper


def write_sample_library(folder: Path, papers: Sequence[SamplePaper] = PAPERS) -> Path:
    """Write the library and its config file in the folder, and return the path of that file."""
    library = SampleLibrary(folder / "zotero")
    for paper in papers:
        fields = {
            "title": paper.title,
            "date": f"{paper.year}-00-00",
            "DOI": paper.doi,
            "citationKey": paper.citation_key,
        }
        library.add(paper.key, _pdf_of(paper), fields, paper.authors)
    settings = {"zotero_data_directory": "zotero", "output_root": "converted"}
    config = folder / "config.json"
    config.write_text(json.dumps(settings, indent=2), "utf-8")
    return config


def _pdf_of(paper: SamplePaper) -> bytes:
    authors = ", ".join(f"{given} {family}" for given, family in paper.authors)
    first_page, *later_pages = paper.pages
    title_page = f"# {paper.title}\n{authors}. This paper is fictional. doi:{paper.doi}\n{first_page}"
    running_head = f"{JOURNAL} {paper.year}"
    return typeset([title_page, *later_pages], running_head, paper.first_page)
