"""How many of a draft's true numbers the review's record confirms, and how many mistakes it catches.

python benchmarks/record_check.py [--list] [DRAFT ...]

A draft in `record_drafts` reports the review of `melatonin_review`. Each number that the record holds is in braces.
Every one of them is altered in turn. A `!` marks those of a pooled result that the record lacks. The other numbers
are right, but are not the record's.
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from pathlib import Path

from melatonin_review import build

from citeproof import Review, Reviews
from citeproof.model.draft_check import CheckedNumber
from citeproof.review.manuscript.draft_files import load_text
from citeproof.rules.quotes.number_words import value_of_words

DRAFTS = sorted(Path(__file__).with_name("record_drafts").glob("*.txt"))
INVENTED = "!"
_MARKED = re.compile(r"\{([^{}]+)\}")
_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen")

Outcome = tuple[str, CheckedNumber | None]
"""A number as it is written, and its result if it was listed."""


def altered(number: str) -> str:
    """Return a number that is a little off, as a slip of the pen would be."""
    if number[0].isalpha():
        word = _WORDS[(value_of_words(number) - 1) % len(_WORDS)]
        return word.capitalize() if number.istitle() else word
    value = Decimal(number.replace(",", "").replace("−", "-"))
    if value == Decimal("0.001"):
        return "0.00001"  # It is a bound on p, and a higher one would be true.
    return str(value + 2 * Decimal(1).scaleb(int(value.as_tuple().exponent))).replace("-", "−")


def with_mistakes(draft: str, turn: int) -> tuple[str, int]:
    """Alter one marked number of each line, and leave only those marked. Return the draft and how many there are."""
    lines = []
    for line in re.sub(rf"\{{{INVENTED}(.*?)\}}", r"\1", draft).splitlines():
        pieces = _MARKED.split(line)
        place = 2 * turn + 1
        if place < len(pieces):
            pieces[place] = f"{{{altered(pieces[place])}}}"
        lines.append("".join(pieces))
    text = "\n".join(lines)
    return text, len(_MARKED.findall(text))


def check(review: Review, draft: str, folder: Path) -> tuple[list[Outcome], list[CheckedNumber]]:
    """Return the result of each marked number, and those of all the others."""
    file = folder / "draft.md"
    file.write_text(_MARKED.sub(lambda found: found[1].removeprefix(INVENTED), draft), "utf-8")
    numbers = {(each["paragraph_index"], each["start"]): each for each in review.check_file(file)["numbers"]}
    marked = []
    for index, paragraph in enumerate(load_text(draft).draft.paragraphs):
        marks = 0
        for found in _MARKED.finditer(paragraph.text):
            marked.append((found[1], numbers.pop((index, found.start() - marks), None)))
            marks += len("{}") + found[1].count(INVENTED)
    return marked, list(numbers.values())


def outcomes(review: Review, draft: str, folder: Path) -> Iterator[tuple[str, Outcome]]:
    """Yield each number's kind, which is `true`, `invented`, `other` or `altered`, with its result."""
    marked, others = check(review, draft, folder)
    yield from (("invented" if each[0].startswith(INVENTED) else "true", each) for each in marked)
    yield from (("other", (each["text"], each)) for each in others)
    for turn in count():
        text, mistakes = with_mistakes(draft, turn)
        if not mistakes:
            return
        yield from (("altered", each) for each in check(review, text, folder)[0])


def main() -> None:
    """Print the counts of each draft, and with `--list` each number whose status is not the best."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drafts", nargs="*", type=Path, default=DRAFTS)
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_args()
    best = {"true": "matched", "altered": "differs", "invented": "differs", "other": "unknown"}
    with tempfile.TemporaryDirectory() as name:
        review = build(Reviews(Path(name) / "home"))
        for path in arguments.drafts:
            counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
            for kind, (text, number) in outcomes(review, path.read_text("utf-8"), Path(name)):
                status = number["status"] if number else "not listed"
                counts[kind][status] += 1
                if arguments.list and status != best[kind]:
                    print(kind, status, text, *([number["sentence"], number["note"]] if number else []), sep=" | ")
            for kind, statuses in counts.items():
                print(f"{path.stem}, {statuses.total()} {kind}: {dict(statuses)}")


if __name__ == "__main__":
    main()
