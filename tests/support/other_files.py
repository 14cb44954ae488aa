"""Files that are no PDF, and a way to attach them to a paper of the sample library."""

import io
import zipfile

import openpyxl

from harness import sql
from zotero_fulltext.extract import files
from zotero_fulltext.text.file_types import file_type_of


def extracted(name, data):
    file_type = file_type_of(name)
    return files.extract(file_type, files.load_reader(file_type), data.encode() if isinstance(data, str) else data)


def attach(library, paper_key, key, name, data, content_type="application/octet-stream"):
    """Store a file under the item of the attachment `paper_key`, and return its path."""
    sql(library.database, "insert into items values (null, 2, 1, ?)", key)
    parent = library.item_id(paper_key[::-1])
    statement = "insert into itemAttachments values (?, ?, 0, ?, ?)"
    sql(library.database, statement, library.item_id(key), parent, content_type, f"storage:{name}")
    path = library.data_directory / "storage" / key / name
    path.parent.mkdir()
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return data.getvalue()


def epub(*pages, metadata="", **more):
    """The pages are stored in the opposite order from that of the spine."""
    names = [f"page {number}.xhtml" for number in range(len(pages))]
    items = "".join(f'<item id="{name}" href="{name.replace(" ", "%20")}"/>' for name in reversed(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    head = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><link rel="stylesheet" href="book.css"/></head>'
    members = {f"book/{name}": f"{head}<body>{page}</body></html>" for name, page in zip(names, pages, strict=True)}
    return archive(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
            "book/book.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<metadata>{metadata}</metadata><manifest>{items}</manifest><spine>{spine}</spine></package>",
            "book/book.css": ".aside { display: none }",
            **dict(reversed(members.items())),
            **more,
        }
    )


def workbook(rows, change=lambda sheet: None, title="Outcomes"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    change(book.active)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def jats(body, meta="", back=""):
    return (
        '<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS.dtd">'
        '<article xmlns:mml="http://www.w3.org/1998/Math/MathML">'
        f"<front><article-meta>{meta}</article-meta></front><body>{body}</body>{back}</article>"
    )
