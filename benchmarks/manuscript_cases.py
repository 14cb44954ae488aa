"""Make true and altered sentences of a draft from a paper's JATS XML, by rule.

The numbers are found by plain patterns, and not by the product, so a number that it fails to list counts against it.
"""

import random
import re
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from pathlib import Path

from scoring import SENTENCE_END, UNUSABLE, own_tables, paragraphs, read_article, text_of

Span = tuple[int, int]

SENTENCES_PER_PAPER = 8
ROWS_PER_PAPER = 5
SHARE_OF_WORDS_DROPPED = 0.25
RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
"""With a tag for raised text, a draft would be read as Markdown, and its offsets would not be those of the case."""
# A decimal, a percentage, a group's size or a number of people.
NUMBER = re.compile(
    r"""
    (?: (?<=[\s(\[=<>])[-−–](?<![\d%]\ .) )? (?<![\w.,·])(?<![A-Za-z]-)
    (?: \d+\.\d+ (?!\.\d) | \d+(?=\ ?%) | (?<=\b[nN]\ =\ )\d+ | (?<=\b[nN]=)\d+
      | \d+(?=\ (?:patients|participants|women|children|subjects)\b) )
    (?![\w]|\ million|\ ?×|/s\d|/journal|[.,]\d|\ \d{3}\b|\ ?%\ ?\(?(?:CI|[Cc]onfidence|CrI))
    """,
    re.VERBOSE,
)
CELL_NUMBER = re.compile(r"(?:(?<![\d%])(?<![\d%] )[-−–])?\d+(?:\.\d+)?")
CELL = re.compile(r"[-−–]?\d+(?:\.\d+)? ?%?(?: ?± ?\d+(?:\.\d+)?| ?\([-−–\d.%,; to]+\))?")
NOT_A_RESULT = re.compile(r"(?i)(?:version|table|fig\w*\.?|section|eq\w*\.?|\bv|SPSS|RevMan|Stata|Prism|\bR) ?\(?$")
NO_GROUP = re.compile(r"(?i)\bp\b|\bsig|^year$|\b(?:lower|upper)$")
STATISTIC = re.compile(r"%|\b(?:n|no|number|mean|median|sd|se|std|err|error|coef|estimate|min|max|[ohr]r|smd|ci|t|z)\b")
YEAR = re.compile(r"(?:19|20)\d\d")
INTERVAL = re.compile(r"(\d+\.\d+)[ ,;(\[]*95 ?% ?CI[ =:,(\[]*(\d+\.\d+) ?(?:to|[-–,]) ?\d+\.\d+")
PAIR = re.compile(r"(?:vs\.?|versus|compared (?:with|to))\s")
REWORDINGS = {
    "patients": "participants",
    "participants": "people",
    "subjects": "individuals",
    "showed": "had",
    "significantly": "clearly",
    "significant": "clear",
    "higher": "greater",
    "increased": "rose",
    "decreased": "fell",
    "compared with": "versus",
    "compared to": "against",
    "group": "arm",
    "groups": "arms",
    "observed": "seen",
    "associated with": "linked to",
    "mean": "average",
    "approximately": "about",
    "majority": "bulk",
    "used": "employed",
    "reported": "described",
    "study": "investigation",
    "our": "their",
    "Our": "Their",
    "we": "they",
    "We": "They",
    "odds ratio": "OR",
    "95% CI": "95% confidence interval",
    "levels": "concentrations",
    "treatment": "therapy",
    "rate": "frequency",
    "prevalence": "frequency",
}
OPENINGS = ("In one earlier report, ", "Those investigators state that ", "According to a recent paper, ", "")
KEPT_WORDS = re.compile(
    r"(?i)median|than|respectively|versus|compared|range|ratio|interval|less|below|above|over|under|reduc|decreas|lower"
    r"|increas|deviation|error|million|between|control|placebo|percent"
)


@dataclass(frozen=True)
class Case:
    """A sentence, and the numbers in it that are scored."""

    kind: str
    text: str
    spans: tuple[Span, ...]
    is_true: bool = True
    made_from: str = ""


def cases_of(xml: Path) -> list[Case]:
    """Return the same true and altered sentences at each run."""
    chance = random.Random(xml.stem)
    article = read_article(xml)
    true = []
    sentences = list(dict.fromkeys(result_sentences(article)))
    for sentence in chance.sample(sentences, min(len(sentences), SENTENCES_PER_PAPER)):
        true.append(prose_case("verbatim", sentence))
        true.append(prose_case("reworded", reworded(sentence, chance)))
        if (shorter := rounded(sentence)) != sentence:
            true.append(prose_case("rounded", shorter))
    rows = list(table_rows(article))
    wrong = []
    for row in chance.sample(rows, min(len(rows), ROWS_PER_PAPER)):
        template = chance.choice(TEMPLATES)
        true.append(row_case("table row", row, template))
        wrong += [replace(case, made_from=true[-1].text) for case in wrong_rows(row, rows, template, chance)]
    true = [case for case in true if case.spans]
    for case in true:
        if case.kind != "rounded":
            wrong += [replace(each, made_from=case.text) for each in altered(case, chance)]
    return true + [case for case in wrong if case.spans]


def result_sentences(article: ET.Element) -> Iterator[str]:
    for part in (*article.findall("front//abstract"), *article.findall("body")):
        for paragraph in paragraphs(part):
            for raised in paragraph.iter("sup"):
                raised.text = (raised.text or "").translate(RAISED)
            for written in SENTENCE_END.split(" ".join(text_of(paragraph).split())):
                sentence = re.sub(rf" ?[(\[][{UNUSABLE} ,;–-]+[)\]]", "", written)
                if UNUSABLE not in sentence and 60 <= len(sentence) <= 400 and numbers_in(sentence):
                    yield sentence


def numbers_in(text: str) -> list[Span]:
    return [found.span() for found in NUMBER.finditer(text) if not NOT_A_RESULT.search(text[: found.start()])]


def prose_case(kind: str, text: str) -> Case:
    return Case(kind, text, tuple(numbers_in(text)))


def reworded(sentence: str, chance: random.Random) -> str:
    """Exchange words for others, drop some, move an opening phrase to the end, and cut what follows a semicolon."""
    for word, other in REWORDINGS.items():
        sentence = re.sub(rf"\b{word}\b", f"\0{other}".replace(" ", "\1"), sentence) if word in sentence else sentence
    words = sentence.rstrip(".").split(" ")
    kept = []
    for position, word in enumerate(words):
        is_near_number = any(re.search(r"\d", each) for each in words[max(position - 1, 0) : position + 2])
        may_go = word.isalpha() and len(word) > 3 and not is_near_number and not KEPT_WORDS.match(word)
        if not may_go or chance.random() > SHARE_OF_WORDS_DROPPED:
            kept.append(word)
    sentence = " ".join(kept).replace("\0", "").replace("\1", " ")
    sentence = re.sub(r"^((?:In|At|After|Among|For|During) [^,\d()]{3,50}), (.*)", r"\2, \1", sentence)
    first_clause = re.split(r"(?<=\)); |, (?:whereas|while|but|which) ", sentence)[0]
    if numbers_in(first_clause) and first_clause.count("(") == first_clause.count(")"):
        sentence = first_clause
    return f"{chance.choice(OPENINGS)}{sentence}."


def rounded(sentence: str) -> str:
    """Drop the last decimal of each number that keeps two digits that count. A bound and a p value stay."""

    def shorter(found: re.Match[str]) -> str:
        value = Decimal(found[0])
        is_bound = re.search(r"(?:[<>≤≥]|\b[pP] ?=|than) ?$", sentence[: found.start()])
        is_thousands = re.search(r" (?:de|da|que|los) ", sentence) and len(found[0].split(".")[1]) == 3
        if len(value.as_tuple().digits) < 3 or is_bound or is_thousands:
            return found[0]
        return str(value.quantize(Decimal(1).scaleb(int(value.as_tuple().exponent) + 1), ROUND_HALF_UP))

    scored = {end for _, end in numbers_in(sentence)}
    return re.sub(r"\d+\.\d+", lambda found: shorter(found) if found.end() in scored else found[0], sentence)


@dataclass(frozen=True)
class Row:
    """Two values of one row, under different headings."""

    table: int
    label: str
    headings: tuple[str, str]
    values: tuple[str, str]


TEMPLATES = (
    "{label} was {a} for {first} and {b} for {second}.",
    "The authors give {label} as {b} with {second}, against {a} with {first}.",
    "For {first} and {second}, {label} came to {a} and {b}, respectively.",
    "With {second}, the trial recorded {label} of {b}.",
)


def table_rows(article: ET.Element) -> Iterator[Row]:
    """Yield the rows that their label names alone, of tables whose first two columns of values have names."""
    for number, table in enumerate(own_tables(article)):
        headings = column_headings(table)
        rows = [[cell_words(cell) for cell in row] for body in table.iter("tbody") for row in body]
        labels = [row[0] for row in rows if row]
        for row in rows:
            if len(row) != len(headings) or labels.count(row[0]) > 1 or not is_name(row[0]):
                continue
            columns = [
                x
                for x in range(1, len(row))
                if CELL.fullmatch(row[x]) and not YEAR.fullmatch(row[x]) and is_name(headings[x])
            ]
            columns = [x for x in columns if headings.count(headings[x]) == 1 and not NO_GROUP.search(headings[x])]
            for x, y in combinations(columns, 2):
                if row[x] != row[y] and are_groups(headings[x], headings[y]) and shape(row[x]) == shape(row[y]):
                    yield Row(number, row[0], (headings[x], headings[y]), (row[x], row[y]))
                    break


def are_groups(*headings: str) -> bool:
    """Return whether two headings name the same statistic of different things, and not a mean and its SD."""
    statistics = {tuple(STATISTIC.findall(heading.lower())) for heading in headings}
    return len(statistics) == 1


def shape(cell: str) -> str:
    return re.sub(r"[-−–]?[\d.]+|\s", "", cell)


def cell_words(cell: ET.Element) -> str:
    """Return a cell without its footnote marks and its group's size."""
    for mark in (*cell.iter("xref"), *cell.iter("sup")):
        if not (mark.text or "").strip("−-").isdigit() or mark.tag == "xref":
            tail = mark.tail
            mark.clear()
            mark.tail = tail
    words = re.sub(r"[(\[,]? ?\b[nN] ?= ?[\d,]+ ?[)\]]?|[*†‡]", "", " ".join(text_of(cell, in_cell=True).split()))
    return " ".join(words.split())


def column_headings(table: ET.Element) -> list[str]:
    headings: dict[int, list[str]] = {}
    taken: set[tuple[int, int]] = set()
    for y, row in enumerate(row for head in table.iter("thead") for row in head):
        x = 0
        for cell in row:
            while (y, x) in taken:
                x += 1
            columns = range(x, x + int(cell.get("colspan") or 1))
            taken |= {(y + down, column) for down in range(int(cell.get("rowspan") or 1)) for column in columns}
            for column in columns:
                headings.setdefault(column, []).append(cell_words(cell))
    return [" ".join(filter(None, headings.get(x, []))) for x in range(len(headings))]


def is_name(label: str) -> bool:
    return bool(re.search(r"[^\W\d]{3}", label)) and UNUSABLE not in label and len(label) < 70


def row_case(kind: str, row: Row, template: str, *, is_true: bool = True) -> Case:
    text = ""
    spans = []
    fields = {"label": row.label, "first": row.headings[0], "second": row.headings[1]}
    values = dict(zip("ab", row.values, strict=True))
    for piece in re.split(r"[{}]", template):
        if piece in values:
            found = CELL_NUMBER.finditer(values[piece])
            spans += [(len(text) + each.start(), len(text) + each.end()) for each in found]
        text += (fields | values).get(piece, piece)
    return Case(kind, text, tuple(spans), is_true)


def wrong_rows(row: Row, rows: list[Row], template: str, chance: random.Random) -> Iterator[Case]:
    """Yield the row with its columns swapped, and with another row's values. Only what is then wrong is scored."""
    others = [each for each in rows if (each.table, each.headings) == (row.table, row.headings) and each is not row]
    mistakes = {"columns swapped": row.values[::-1]} | ({"other row": chance.choice(others).values} if others else {})
    for kind, values in mistakes.items():
        case = row_case(kind, replace(row, values=(values[0], values[1])), template, is_true=False)
        right = {each for own, given in zip(row.values, values, strict=True) for each in shared_numbers(own, given)}
        yield replace(case, spans=tuple(span for span in case.spans if case.text[slice(*span)] not in right))


def shared_numbers(own: str, given: str) -> set[str]:
    """Return the given numbers that are right after all, since they are the cell's own or round them."""
    return {each for each in CELL_NUMBER.findall(given) if any(rounds(each, true) for true in CELL_NUMBER.findall(own))}


def rounds(written: str, exact: str) -> bool:
    one, other = (Decimal(re.sub("[−–]", "-", number)) for number in (written, exact))
    return abs(one - other) <= Decimal(5).scaleb(int(one.as_tuple().exponent) - 1)


def altered(case: Case, chance: random.Random) -> Iterator[Case]:
    """Yield the sentence with one number changed, and with each other mistake that can be made in it."""
    span = chance.choice(case.spans)
    yield changed("digit changed", case.text, span, other_digits(case.text[slice(*span)], chance))
    for mistake in MISTAKES:
        yield from list(mistake(case))[:1]


def changed(kind: str, text: str, span: Span, new: str) -> Case:
    start, end = span
    return Case(kind, text[:start] + new + text[end:], ((start, start + len(new)),), is_true=False)


def other_digits(number: str, chance: random.Random) -> str:
    """Exchange two digits, or replace one."""
    places = [index for index, character in enumerate(number) if character.isdigit()]
    while True:
        digits = list(number)
        one, other = chance.choice(places), chance.choice(places)
        if one == other:
            digits[one] = chance.choice("0123456789")
        else:
            digits[one], digits[other] = digits[other], digits[one]
        new = "".join(digits)
        if not rounds(new, number) and not re.match(r"\D?0\d", new):
            return new


def sign_changed(case: Case) -> Iterator[Case]:
    for start, end in case.spans:
        number = case.text[start:end]
        if not number[0].isdigit():
            yield changed("sign changed", case.text, (start, end), number[1:])
        elif re.search(r"(?:\b(?:r|β|B|MD|SMD) ?= ?|difference (?:of|was) )$", case.text[:start]):
            yield changed("sign changed", case.text, (start, end), f"−{number}")


def comparison_turned(case: Case) -> Iterator[Case]:
    for start, end in case.spans:
        if found := re.search(r"[<>](?= ?$)", case.text[:start]):
            text = case.text[: found.start()] + {"<": ">", ">": "<"}[found[0]] + case.text[found.end() :]
            yield Case("< for >", text, ((start, end),), is_true=False)


def measure_changed(case: Case) -> Iterator[Case]:
    for start, end in case.spans:
        if found := re.search(r"\b(OR|RR|HR)(?=[ =:,]*$)", case.text[:start]):
            text = case.text[: found.start()] + ("RR" if found[0] == "OR" else "OR") + case.text[found.end() :]
            yield Case("OR as RR", text, ((start, end),), is_true=False)


def limit_as_estimate(case: Case) -> Iterator[Case]:
    for found in INTERVAL.finditer(case.text):
        closing = ")" if case.text[: found.start()].count("(") > case.text[: found.start()].count(")") else ""
        if found[1] != found[2]:
            yield changed("limit as estimate", f"{case.text[: found.end(1)]}{closing}.", found.span(1), found[2])


def arms_swapped(case: Case) -> Iterator[Case]:
    """Exchange the values on the two sides of `versus`, if they are written alike."""
    for one, other in zip(case.spans, case.spans[1:], strict=False):
        first, second = case.text[slice(*one)], case.text[slice(*other)]
        gap = case.text[one[1] : other[0]]
        is_alike = gap.startswith("%") == case.text.startswith("%", other[1]) and not re.search(r"[\d()]", gap)
        is_whole_value = not re.search(r"(?:[±(–-]|\d|to) ?$", case.text[: one[0]]) or gap.startswith("%")
        if (
            PAIR.search(gap)
            and is_alike
            and is_whole_value
            and not rounds(first, second)
            and not rounds(second, first)
            and case.kind != "table row"
        ):
            text = case.text[: one[0]] + second + gap + first + case.text[other[1] :]
            spans = ((one[0], one[0] + len(second)), (other[1] - len(first), other[1]))
            yield Case("arms swapped", text, spans, is_true=False)


MISTAKES: tuple[Callable[[Case], Iterator[Case]], ...] = (
    sign_changed,
    comparison_turned,
    measure_changed,
    limit_as_estimate,
    arms_swapped,
)
