"""Word files, from the XML that Word writes."""

import io
import json
import zipfile
from xml.sax.saxutils import escape

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:m="{_OFFICE}/math"'
)
RAISED = '<w:vertAlign w:val="superscript"/>'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*pieces, properties=""):
    """A piece is XML, or else the text of a run."""
    content = "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def row(*cells, properties=""):
    content = "".join(cell if cell.startswith("<w:tc>") else f"<w:tc>{paragraph(cell)}</w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


def field_mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def field_code(code):
    """The beginning of a field, with its code spread over many runs."""
    pieces = [escape(code[start : start + 37]) for start in range(0, len(code), 37)]
    runs = "".join(f'<w:r><w:instrText xml:space="preserve">{piece}</w:instrText></w:r>' for piece in pieces)
    return field_mark("begin") + runs + field_mark("separate")


def zotero(shown, key, library="users/1", **item_data):
    item = {"id": 7, "uris": [f"http://zotero.org/{library}/items/{key}"], "itemData": item_data}
    code = f" ADDIN ZOTERO_ITEM CSL_CITATION {json.dumps({'citationID': 'a', 'citationItems': [item]})} "
    return field_code(code) + run(shown) + field_mark("end")


def word_file(*body, **parts):
    """`parts` are the contents of `footnotes`, `endnotes`, `styles` and `numbering`."""
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    types = [f'<Override PartName="/word/{name}.xml" ContentType="{kind}.{name}+xml"/>' for name in parts]
    types.append(f'<Override PartName="/word/document.xml" ContentType="{kind}.document.main+xml"/>')
    types.append('<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>')
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{_PACKAGE}/content-types">{"".join(types)}</Types>')
        archive.writestr("_rels/.rels", _relationships({"officeDocument": "word/document.xml"}))
        archive.writestr("word/_rels/document.xml.rels", _relationships({name: f"{name}.xml" for name in parts}))
        for name, content in {"document": f"<w:body>{''.join(body)}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {_NAMESPACES}>{content}</w:{name}>")
    return data.getvalue()


def _relationships(targets):
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_OFFICE}/relationships/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{listed}</Relationships>'
