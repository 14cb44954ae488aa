"""Store a library that 0.1.0 converted in every way that it could, and a review that quotes its misreadings.

Run it with the Python of a checkout of 0.1.0, and with that checkout's `tests` folder in PYTHONPATH.
It needs Tesseract.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pymupdf

from citeproof_shared import __version__
from drawing import after, column, drawn
from harness import Library, command, reviewing, run, sync

TARGET = Path(__file__).resolve().parents[1] / "released" / "outdated" / "0.1.0"
SHOWN = "Tea lengthened sleep by 1.5 hours in the gnomes."
HIDDEN = "Tea lengthened sleep by 4.5 hours in the trolls."
STRUCK = "Coffee halved the number of deaths."
PARTED = "Waking changed (mean difference - 0.5 hours)."
ENROLLED = "In all we enrolled "
KEYS = {"fast": "FAST2345", "layout": "LAYT2345", "plain": "PLAN2345", "model": "MODL2345", "gone": "GONE2345"}
MARKER = {
    "__init__.py": "",
    "converters/__init__.py": "",
    "models.py": "def create_model_dict(): return {}",
    "converters/pdf.py": f"""
import types
class PdfConverter:
    def __init__(self, artifact_dict, config=None): pass
    def __call__(self, path): return types.SimpleNamespace(markdown="\\n\\n{{0}}{"-" * 48}\\n\\n{SHOWN}\\n")
""",
}


def paper(name):
    """A page with a sentence in white, one that is struck out, and a number that is struck out and replaced."""
    old_number = after(50, ENROLLED)

    def strike(document):
        document[0].draw_line((50, 297), (after(50, STRUCK), 297), width=0.6)
        document[0].draw_line((old_number, 337), (after(old_number, "48"), 337), width=0.6)

    page = [
        *column(50, 200, f"This is the {name} paper about marmalade.", SHOWN),
        (50, 260, HIDDEN, {"color": (1, 1, 1)}),
        (50, 300, STRUCK),
        (50, 340, f"{ENROLLED}4852 gnomes at nine sites."),
        (50, 380, PARTED),
    ]
    return drawn(page, change=strike)


def scan():
    with pymupdf.open(stream=paper("scan")) as printed, pymupdf.open() as document:
        page = document.new_page()
        page.insert_image(page.rect, pixmap=printed[0].get_pixmap(dpi=200, colorspace="gray"))
        return document.tobytes(deflate=True)


def slow_paper():
    """Its page draws a form that draws another ten times, and so on down."""
    with pymupdf.open(stream=paper("plain")) as document:
        form = None
        for _ in range(6):
            inner = form
            form = document.get_new_xref()
            resources = f"/Resources<</XObject<</F {inner} 0 R>>>>" if inner else ""
            document.update_object(form, f"<</Subtype/Form/BBox[0 0 9 9]{resources}>>")
            document.update_stream(form, b"/F Do " * 10 if inner else b"0 0 m 1 1 l S")
        page = document[0]
        _, page_resources = document.xref_get_key(page.xref, "Resources")
        document.xref_set_key(int(page_resources.split()[0]), "XObject", f"<</F {form} 0 R>>")
        stream = page.get_contents()[-1]
        document.update_stream(stream, document.xref_stream(stream) + b" /F Do")
        return document.tobytes()


def convert(library, site):
    for key in ("DEMA2345", "DEMB2345", "DEMC2345"):
        library.trash(key)
        shutil.rmtree(library.pdf(key).parent)
    pdfs = {name: paper(name) for name in KEYS} | {"plain": slow_paper(), "scan": scan(), "corrupt": b"no PDF"}
    for name, key in (KEYS | {"scan": "SCAN2345", "corrupt": "CRPT2345"}).items():
        library.add(key, pdfs[name], {"title": f"The {name} paper about marmalade", "DOI": f"10.5555/{name}"})
    sync(library, keys=frozenset([KEYS["plain"]]), seconds=0.1)
    command(library, "retry-timeout", "--key", KEYS["plain"], "--skip", "--reason", "It is slow.")
    sync(library)
    sync(library, keys=frozenset([KEYS["layout"]]), extractor="layout")
    for name, source in MARKER.items():
        path = site / "marker" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    arguments = ("reconvert-math", "--key", KEYS["model"], "--config", library.config)
    done = run("zotero-fulltext", *arguments, env={"PYTHONPATH": os.fspath(site)}, installed=True)
    assert done.returncode == 0, done.stderr


def fill(review):
    def hours(estimate):
        return {"effect_measure": "md", "effect_estimate": estimate}

    for name in (*KEYS, "scan"):
        assert review.cite(f"10.5555/{name}", SHOWN, "shown", **hours(1.5))["quote_verified"]
    for name in ("fast", "layout"):
        assert review.cite(f"10.5555/{name}", HIDDEN, "hidden", **hours(4.5))["quote_verified"]
    assert review.cite("10.5555/fast", STRUCK, "struck")["quote_verified"]
    assert review.cite("10.5555/fast", "we enrolled 4852 gnomes", "fused", sample_size=4852)["quote_verified"]
    assert not review.cite("10.5555/fast", PARTED, "parted", **hours(0.5))["numbers_not_in_quote"]
    assert not review.cite("10.5555/fast", SHOWN.replace("1.5", "2.5"), "altered")["quote_verified"]
    review.claim_record(paper_ref="10.5555/fast", claim_text="It helps.", label="supported", reason="So.", quote=HIDDEN)
    review.rob_record(paper_ref="10.5555/fast", tool="rob2", domain="D1", judgement="low", quote=HIDDEN)


def main():
    assert __version__ == "0.1.0"
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as site:
        folder = Path(scratch)
        library = Library(folder / "library")
        convert(library, Path(site))
        with reviewing(library.config, folder) as review:
            fill(review)
            answers = {"review_id": review.id, "head_hash": review.export_bundle()["head_hash"]}
        library.pdf(KEYS["gone"]).rename(folder / "gone.pdf")
        (folder / "answers.json").write_text(json.dumps(answers), "ascii")
        print(shutil.make_archive(TARGET, "zip", folder))


if __name__ == "__main__":
    main()
