"""Read Markdown, with what Pandoc and Quarto add to it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import lxml.html
import yaml
from lxml.etree import ParserError
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin

from citeproof.drafts.blocks import CODE, CROSS_REFERENCE, Block, Cell, Content, Reading, Table, joined, raised
from citeproof.drafts.pandoc_tables import with_pipe_tables
from citeproof.model.draft import Citation, Cited
from citeproof_shared.folding import bare_doi

_DIV_FENCE = re.compile(r"^ {0,3}:{3,}.*$", re.MULTILINE)
_INCLUDE = re.compile(r"\{\{<\s*include\s+([^\s>]{1,200})\s*>\}\}")
_NOT_SHOWN = re.compile(
    r"""
      \{\{<[^<>]{0,200}>\}\}                          # A shortcode: {{< pagebreak >}}
    | \{(?:[\#.][^\W\d]|-\}|[\w-]{1,40}=)[^{}]{0,300}\}?  # Attributes: {#tbl-arms width=50%}
    """,
    re.VERBOSE,
)
_CROSS_REFERENCE = re.compile(r"\\?@(?:(?i:fig|tbl|sec|eq|lst|thm|suppfig|supptbl)[-:][\w:-]*\w|ref\([^()]{1,80}\))")
_TABLE_CAPTION = re.compile(r"(?:[Tt]able)?: +")


def read(text: str) -> Reading:
    """Return the text of a Markdown file. Code, displayed formulas and comments are left out."""
    reader = _Reader()
    for name in _INCLUDE.findall(text):
        reader.reading.warnings.append(f"The included file {name} was not read. Check it by itself.")
    reader.reading.content += reader.parse(text.lstrip("\n"))
    return reader.reading


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin).use(superscript_plugin).use(sub_plugin)
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)


class _Reader:
    """Turns the parser's tree into blocks."""

    def __init__(self) -> None:
        self.reading = Reading()
        self._is_raised = False

    def parse(self, text: str) -> Content:
        """Return the paragraphs and tables of a Markdown text."""
        text = with_pipe_tables(_DIV_FENCE.sub("", text))
        return self._content(SyntaxTreeNode(_parser().parse(text)).children)

    def _content(self, nodes: Sequence[SyntaxTreeNode]) -> Content:
        return [part for node in nodes for part in self._parts(node)]

    def _parts(self, node: SyntaxTreeNode) -> Iterator[Block | Table]:
        match node.type:
            case "front_matter":
                yield from self._front_matter(node.content)
            case "paragraph" | "heading":
                yield self._paragraph(node)
            case "table":
                yield self._table(node)
            case "ordered_list":
                yield from self._numbered_items(node)
            case "footnote":
                self.reading.footnotes[str(node.meta["id"])] = joined(self._content(node.children))
            case "html_block":
                yield from _html(node.content)
            case "code_block":
                self.reading.warnings.append("Lines that are indented by four spaces are code, and were not read.")
            case _:
                yield from self._content(node.children)

    def _front_matter(self, text: str) -> Content:
        """Note the bibliography that the front matter names, and return its abstract."""
        try:
            fields = yaml.load(text, yaml.BaseLoader)  # It builds only texts, lists and mappings.
        except yaml.YAMLError:
            fields = None
        if not isinstance(fields, dict):
            self.reading.warnings.append("The front matter is not valid YAML, and was not read.")
            return []
        named = fields.get("bibliography", [])
        names = named if isinstance(named, list) else [named]
        self.reading.bibliographies += [name for name in names if isinstance(name, str)]
        abstract = fields.get("abstract")
        return self.parse(abstract) if isinstance(abstract, str) else []

    def _numbered_items(self, node: SyntaxTreeNode) -> Iterator[Block | Table]:
        """Yield the items with their numbers. A list that is typed as 1, 1, 1 counts up."""
        number = -1
        for item in node.children:
            number = max(int(item.info), number + 1)
            content = self._content(item.children)
            if content and isinstance(content[0], Block):
                content[0].label = str(number)
            yield from content

    def _table(self, node: SyntaxTreeNode) -> Table:
        rows = [[Cell(self._block(cell)) for cell in row.children] for part in node.children for row in part.children]
        has_header = any(cell.block.text for cell in rows[0])
        return Table(rows, header_rows=int(has_header))

    def _paragraph(self, node: SyntaxTreeNode) -> Block:
        pieces = node.children[0].children if node.children else []
        first = pieces[0].token if pieces else None
        is_caption = first is not None and first.type == "image"
        if first and first.type == "text" and (mark := _TABLE_CAPTION.match(first.content)):
            first.content = first.content[mark.end() :]
            is_caption = True
        block = self._block(node)
        if node.type == "heading":
            block.kind = "heading"
        elif is_caption:
            block.kind = "caption"
        return block

    def _block(self, node: SyntaxTreeNode) -> Block:
        block = Block()
        self._is_raised = False
        self._write_children(node, block)
        return block

    def _write_children(self, node: SyntaxTreeNode, block: Block) -> None:
        for child in node.children:
            self._write(child, block)

    def _write(self, node: SyntaxTreeNode, block: Block) -> None:
        match node.type:
            case "text" | "text_special":
                text = _CROSS_REFERENCE.sub(CROSS_REFERENCE, _NOT_SHOWN.sub("", node.content))
                block.flow(text.replace("---", "—").replace("--", "–"), is_raised=self._is_raised)
            case "softbreak" | "hardbreak":
                block.wrap()
            case "code_inline":
                block.write(CODE)
            case "math_inline":
                from citeproof.drafts.latex import math_text  # Few drafts need the LaTeX parser.

                block.flow(math_text(node.content))
            case "footnote_ref":
                block.mark_note(str(node.meta["id"]))
            case "html_inline":
                self._tag(node.content.lower(), block)
            case "sup":
                block.flow(self._block(node).text, is_raised=True)
            case "link":
                self._link(node, block)
            case "s":
                pass  # What is struck out is no longer claimed.
            case _:
                self._write_children(node, block)

    def _tag(self, tag: str, block: Block) -> None:
        if tag.startswith(("<sup", "</sup")):
            self._is_raised = tag.startswith("<sup")
        elif tag.startswith("<br"):
            block.write("\n")

    def _link(self, node: SyntaxTreeNode, block: Block) -> None:
        """Write a link's words. A link to a DOI cites that paper at its end, so numbers in its words still count."""
        self._write_children(node, block)
        if doi := bare_doi(str(node.attrs.get("href", ""))):
            block.citations.append(Citation(block.length, block.length, (Cited(doi, doi=doi.lower()),)))


def _html(source: str) -> Content:
    """Return the tables and the other text of a piece of HTML."""
    content: Content = []
    with suppress(ParserError):
        root = lxml.html.fragment_fromstring(source, create_parent="div")
        for hidden in root.xpath(".//script | .//style | .//pre | .//comment()"):
            hidden.drop_tree()
        for element in root.iter("sup"):
            element.text = raised(element.text or "")
        for element in root.iter("br", "p", "li", "td", "th"):
            element.tail = f" {element.tail or ''}"
        for table in root.xpath(".//table[not(ancestor::table)]"):
            content += [Block.of(_words(caption), "caption") for caption in table.xpath("caption")]
            content.append(Table([[_html_cell(cell) for cell in row.xpath("td | th")] for row in table.iter("tr")]))
            table.drop_tree()
        content.insert(0, Block.of(_words(root)))
    return content


def _html_cell(element: lxml.html.HtmlElement) -> Cell:
    span = element.get("colspan", "")
    columns = int(span) if re.fullmatch("[1-9][0-9]?", span) else 1
    return Cell(Block.of(_words(element)), columns)


def _words(element: lxml.html.HtmlElement) -> str:
    return " ".join(element.text_content().split())
