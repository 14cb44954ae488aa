"""A small Zotero library of fictional papers, for trying CiteProof without Zotero."""

import json
from pathlib import Path

from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.sample.database import SampleLibrary
from zotero_fulltext.sample.papers import JOURNAL, PAPERS


def write_sample_library(folder: Path) -> Path:
    """Return the path of its config file."""
    library = SampleLibrary(folder / "zotero")
    for paper in PAPERS:
        fields = {
            "title": paper.title,
            "date": f"{paper.year}-00-00",
            "DOI": paper.doi,
            "citationKey": paper.citation_key,
        }
        authors = ", ".join(f"{given} {family}" for given, family in paper.authors)
        opening = f"# {paper.title}\n{authors}. This paper is fictional. doi:{paper.doi}\n{paper.pages[0]}"
        pdf = typeset([opening, *paper.pages[1:]], f"{JOURNAL} {paper.year}", paper.first_page)
        library.add(paper.key, pdf, fields, paper.authors)
    config = folder / "config.json"
    config.write_text(json.dumps({"zotero_data_directory": "zotero", "output_root": "converted"}, indent=2), "utf-8")
    return config
