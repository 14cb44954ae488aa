"""Read LaTeX as the text that it would typeset. Citations are written as Pandoc writes them: `[@key]`."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from pylatexenc import latexwalker as tex
from pylatexenc.latex2text import LatexNodes2Text

from citeproof.drafts import latex_commands as commands
from citeproof.drafts.blocks import (
    CODE,
    CROSS_REFERENCE,
    FORMULA,
    MAX_CHARACTERS,
    Block,
    Cell,
    Content,
    Reading,
    Table,
    joined,
    raised,
)
from citeproof.drafts.latex_source import Beside, prepared
from citeproof.model.draft import ParagraphKind
from citeproof.rules.manuscript.citation_syntax import PLAIN_KEY
from citeproof_shared.errors import UserError

Nodes = Sequence[tex.LatexNode]

_EMPTY_LINE = re.compile(r"\n[ \t]*\n")
_SPECIALS = {"~": " ", "--": "–", "---": "—", "``": "“", "''": "”", "&": " "}
_REAL_FORMULA = re.compile(
    r"""
      \\(?:[dt]?frac|sum|prod|int|sqrt|lim|begin|partial)(?![A-Za-z])
    | [\w)}]\s*\+\s*[\w(\\]     # a + b, but not +3
    """,
    re.VERBOSE,
)
_POWER = re.compile(r"\^\s*(?:\{([^{}]*)\}|(.))")
_SPACE_AFTER_SIGN = re.compile(r"(?:^|(?<=[=(\[,<>]))(\s*-)\s+(?=[\d.])")
_EXPONENT = re.compile(r"(?<=\d)[eE]\+?(-?\d+)")
_ACCENTED_LETTER = re.compile(r"\\.\s*\{?(?:\w|\\[ij]\s*)\}?")
_PARAMETER = re.compile(r"(?<!\\)#([1-9])")
_COST_OF_AN_EXPANSION = 100
"""In characters. Commands that are defined by each other can grow without end, even if they write nothing."""


def read(source: str, beside: Beside) -> Reading:
    """Return the text of a LaTeX file and of those that it includes. Displayed formulas are left out."""
    reader = _Reader()
    source = prepared(source, beside, reader.reading.warnings)
    preamble, _, body = source.partition("\\begin{document}") if "\\begin{document}" in source else ("", "", source)
    opening = _parsed(preamble, [])
    reader.content_of(opening)  # It defines commands and names the bibliography. Some journals put the abstract there.
    reader.reading.content = reader.content_of([node for node in opening if _is_command(node, "abstract")])
    body = re.sub(r"\\(?:begin|end)\{abstract\}", "\n\n", body.rpartition("\\end{document}")[0] or body)
    reader.reading.content += reader.content_of(_parsed(body, reader.reading.warnings))
    return reader.reading


def math_text(source: str) -> str:
    """Return the text of an inline formula, such as `p < 0.05`."""
    return joined(_Reader().content_of(_parsed(f"${source}$", []))).text


def _parsed(source: str, warnings: list[str]) -> Nodes:
    """Parse LaTeX. A mistake in it is passed over with a warning, since it may swallow the text after it."""
    source += "{}{}"  # The parser looks past the end for the argument of a last command.
    nodes: Nodes
    try:
        nodes, _, _ = tex.LatexWalker(source, commands.context(), tolerant_parsing=False).get_latex_nodes()
    except tex.LatexWalkerError:
        warnings.append("The LaTeX has a brace, a $ or an environment that is not closed, so text may be missed.")
        nodes, _, _ = tex.LatexWalker(source, commands.context(), tolerant_parsing=True).get_latex_nodes()
    return nodes


@cache
def _converter() -> LatexNodes2Text:
    return LatexNodes2Text()


def _sign(node: tex.LatexMacroNode) -> str:
    """Return the character of a command such as `\\alpha` or `\\"u`. A broken one, without its arguments, has none."""
    return "" if node.nodeargd is None else str(_converter().node_to_text(node))


def _arguments(node: tex.LatexNode) -> list[Nodes]:
    """Return the nodes of each required argument. One that the source lacks is empty."""
    parsed = node.nodeargd
    if parsed is None:
        return [[], [], []]
    given = [each for kind, each in zip(parsed.argspec, parsed.argnlist, strict=False) if kind == "{"]
    return [each.nodelist if isinstance(each, tex.LatexGroupNode) else [each] for each in given] or [[]]


def _source(nodes: Nodes) -> str:
    return "".join(node.latex_verbatim() for node in nodes if node is not None).strip()


def _is_command(node: tex.LatexNode, *names: str) -> bool:
    return isinstance(node, tex.LatexMacroNode) and node.macroname in names


class _Reader:
    """Writes nodes into blocks."""

    def __init__(self) -> None:
        self.reading = Reading()
        self._content: Content = []
        self._block = Block()
        self._definitions: dict[str, str] = {}
        self._expanded = 0
        self._is_math = False
        self._is_unit = False

    def content_of(self, nodes: Nodes) -> Content:
        """Return the paragraphs and tables that these nodes make, apart from what is being written."""
        outer_content = self._content
        outer_block = self._block
        content: Content = []
        self._content = content
        self._begin()
        self._write(nodes)
        self._content = outer_content
        self._block = outer_block
        return content

    def _text_of(self, nodes: Nodes) -> str:
        return joined(self.content_of(nodes)).text

    def _begin(self, kind: ParagraphKind = "text", label: str = "") -> None:
        self._block = Block(kind, label)
        self._content.append(self._block)

    @contextmanager
    def _apart(self, kind: ParagraphKind = "text") -> Iterator[None]:
        """Put what is written meanwhile into paragraphs of its own."""
        self._begin(kind)
        yield
        self._begin()

    def _write(self, nodes: Nodes) -> None:
        waiting = deque(nodes or ())
        while waiting:
            node = waiting.popleft()
            if isinstance(node, tex.LatexCharsNode):
                self._characters(node.chars)
            elif isinstance(node, tex.LatexSpecialsNode):
                self._block.flow(_SPECIALS.get(node.specials_chars, node.specials_chars))
            elif isinstance(node, tex.LatexGroupNode):
                self._group(node.nodelist)
                if node.nodelist and waiting and isinstance(waiting[0], tex.LatexGroupNode) and waiting[0].nodelist:
                    self._block.flow(" ")  # They are the arguments of a command that is not known.
            elif isinstance(node, tex.LatexMathNode) and node.displaytype == "inline":
                self._math(node.nodelist)
            elif isinstance(node, tex.LatexEnvironmentNode):
                self._environment(node)
            elif isinstance(node, tex.LatexMacroNode) and self._is_own(node):
                self._expand(node, waiting)
            elif isinstance(node, tex.LatexMacroNode):
                self._command(node)

    def _characters(self, text: str) -> None:
        first, *others = _EMPTY_LINE.split(text.replace("`", "‘"))
        self._block.flow(first)
        for paragraph in others:
            if self._block.kind != "reference":
                self._begin()
            self._block.flow(f" {paragraph}")

    def _group(self, nodes: Nodes) -> None:
        """Write a group. In a formula it keeps its braces for now, since they show what is raised."""
        if self._is_math:
            self._block.write("{")
        self._write(nodes)
        if self._is_math:
            self._block.write("}")

    def _math(self, nodes: Nodes) -> None:
        if _REAL_FORMULA.search(_source(nodes)):
            self._block.write(FORMULA)
            return
        was_math = self._is_math
        self._is_math = True
        text = self._text_of(nodes)
        self._is_math = was_math
        text = _POWER.sub(lambda power: raised(power[1] or power[2] or ""), text)
        self._block.flow(_SPACE_AFTER_SIGN.sub(r"\1", re.sub("[{}_]", "", text)))

    def _environment(self, node: tex.LatexEnvironmentNode) -> None:
        name = node.environmentname
        if name in commands.SKIPPED_ENVIRONMENTS:
            self._block.flow(" ")
        elif name in commands.TABLES:
            self._table(node.nodelist)
            self._begin()
        elif name in commands.QUOTATIONS:
            self._block.flow(" ")
            self._write(node.nodelist)
        else:
            with self._apart():
                self._write(node.nodelist)

    def _table(self, nodes: Nodes) -> None:
        table = Table()
        row: list[list[tex.LatexNode]] = [[]]
        for node in [*nodes, None]:
            if node is None or _is_command(node, "\\", "tabularnewline"):
                cells = [self._cell(cell) for cell in row]
                if any(cell.block.text for cell in cells):
                    table.rows.append(cells)
                row = [[]]
            elif isinstance(node, tex.LatexSpecialsNode) and node.specials_chars == "&":
                row.append([])
            elif _is_command(node, *commands.CAPTIONS):
                self._command(node)
            elif _is_command(node, "midrule"):
                table.header_rows = table.header_rows or len(table.rows) or None
            else:
                row[-1].append(node)
        self._content.append(table)

    def _cell(self, nodes: Nodes) -> Cell:
        spans = [_source(_arguments(node)[0]) for node in nodes if _is_command(node, "multicolumn")]
        columns = int(spans[0]) if spans and re.fullmatch("[1-9][0-9]?", spans[0]) else 1
        return Cell(joined(self.content_of(nodes)), columns)

    def _command(self, node: tex.LatexMacroNode) -> None:
        name = node.macroname
        arguments = _arguments(node)
        if name in commands.CITATIONS:
            self._cite(_source(arguments[-1]), is_narrative=name in commands.NARRATIVE_CITATIONS)
        elif name in commands.DEFINITIONS:
            self._define(node)
        elif name in commands.BIBLIOGRAPHIES:
            names = [each.strip().removesuffix(".bib") for each in _source(arguments[-1]).split(",")]
            self.reading.bibliographies += [f"{each}.bib" for each in names if each]
        elif name in commands.HEADINGS or name in commands.CAPTIONS:
            with self._apart("heading" if name in commands.HEADINGS else "caption"):
                self._write(arguments[-1])
        elif name in commands.FOOTNOTES:
            label = str(len(self.reading.footnotes) + 1)
            self._block.mark_note(label)
            self.reading.footnotes[label] = joined(self.content_of(arguments[-1]))
        elif name == "bibitem":
            self._begin("reference", _source(arguments[-1]))
        elif name in ("item", "par"):
            self._begin()
        elif name not in commands.NOT_SHOWN:
            self._inline_command(node, arguments)

    def _inline_command(self, node: tex.LatexMacroNode, arguments: list[Nodes]) -> None:
        name = node.macroname
        if name in commands.LAST_ARGUMENT_SHOWN or name == "abstract":
            self._write(arguments[-1])
        elif name in commands.QUANTITIES:
            self._quantity(commands.QUANTITIES[name][1], arguments)
        elif name in commands.CROSS_REFERENCES:
            self._block.write(CROSS_REFERENCE)
        elif name in ("textsuperscript", "tnote"):
            self._block.flow(self._text_of(arguments[-1]), is_raised=True)
        elif name == "ensuremath":
            self._math(arguments[-1])
        elif name == "enquote":
            self._block.flow(f"“{self._text_of(arguments[-1])}”")
        elif name in ("url", "doi"):
            self._block.flow(_source(arguments[-1]).replace("\\", ""))
        elif name in ("frac", "nicefrac"):
            self._block.flow("/".join(self._text_of(argument) for argument in arguments))
        elif name == "verb":
            self._block.write(CODE)
        elif self._is_unit and name.isalpha():
            self._block.flow(commands.UNITS.get(name, name))
        elif any(arguments) and not _ACCENTED_LETTER.fullmatch(_source([node])):
            self._block.flow(" ".join(self._text_of(argument) for argument in arguments))
        else:
            # A command that is not known must not let the numbers on either side of it run together.
            self._block.flow(commands.SIGNS.get(name, _sign(node) or " "))
            if _EMPTY_LINE.search(node.macro_post_space):
                self._begin()

    def _cite(self, keys: str, *, is_narrative: bool) -> None:
        names = [key.strip() for key in keys.split(",") if key.strip()]
        written = "; ".join(f"@{name}" if re.fullmatch(PLAIN_KEY, name) else f"@{{{name}}}" for name in names)
        self._block.flow(f" {written}" if is_narrative else f"[{written}]")

    def _quantity(self, layout: str, arguments: list[Nodes]) -> None:
        self._is_unit = True
        texts = [self._text_of(argument) for argument in arguments]
        self._is_unit = False
        text = layout.format(*texts, "", "").replace(" %", "%").replace("+-", "±")
        self._block.flow(_EXPONENT.sub(lambda exponent: f" × 10{raised(exponent[1])}", text))

    def _define(self, node: tex.LatexMacroNode) -> None:
        """Remember an author's own command, which may hold a result or lay one out."""
        arguments = _arguments(node)
        name = _source(arguments[0]).lstrip("\\")
        if name not in commands.NOT_SHOWN:
            self._definitions[name] = _source(arguments[-1])

    def _is_own(self, node: tex.LatexMacroNode) -> bool:
        """Return whether the author has defined a command, other than one whose arguments the parser has taken."""
        return node.macroname in self._definitions and not any(_arguments(node))

    def _expand(self, node: tex.LatexMacroNode, following: deque[tex.LatexNode]) -> None:
        """Write an author's own command. Its arguments are the groups that follow it."""
        definition = self._definitions.pop(node.macroname)  # It may name itself.
        given = []
        for _ in range(max(map(int, _PARAMETER.findall(definition)), default=0)):
            is_group = following and isinstance(following[0], tex.LatexGroupNode)
            given.append(_source(following.popleft().nodelist) if is_group else "")
        source = _PARAMETER.sub(lambda parameter: given[int(parameter[1]) - 1], definition)
        self._expanded += len(source) + _COST_OF_AN_EXPANSION
        if self._expanded > MAX_CHARACTERS:
            raise UserError("draft_too_large", "The draft's own commands expand without end. Check their definitions.")
        self._write(_parsed(source, []))
        self._definitions[node.macroname] = definition
        self._characters(node.macro_post_space)
