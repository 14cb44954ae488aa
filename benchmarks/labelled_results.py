"""Turn results that people extracted from trials into `evidence_record` calls, by finding their numbers in the text.

The rule knows nothing of columns or roles. It takes the passage that has the numbers and most words of the outcome.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from scoring import SENTENCE_END

Json = dict[str, Any]

ROWS_IN_A_QUOTE = 3
LONGEST_SENTENCE = 700
"""In characters."""
TOLERANCE_OF_SD = 0.04
"""As a share. People derive an SD with z or with t, and round it."""
WIDTH_OF_INTERVAL = 3.92
"""In standard errors, at 95%."""
RAISED = re.compile(r"<sup>[^<]*</sup>")
NUMBER = re.compile(r"(?<![\w.])(?:(?<![%)])[-−–])?(?:\d{1,3}(?:,\d{3})+\b|\d+(?:\.\d+)?|\.\d+)")
PEOPLE = re.compile(r"(?i)\bn ?=|\bn\b|patients|participants|subjects|randomi|assigned")


def numbers_in(passage: str) -> list[float]:
    written = NUMBER.findall(RAISED.sub("", passage))
    return [float(re.sub("[−–]", "-", number).replace(",", "")) for number in written]


def passages(text: str) -> Iterator[str]:
    """Yield each sentence, each row of a table, and each run of a few rows."""
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if not line.startswith("|"):
            yield from (sentence for sentence in SENTENCE_END.split(line) if len(sentence) < LONGEST_SENTENCE)
            continue
        for count in range(1, ROWS_IN_A_QUOTE + 1):
            rows = lines[index : index + count]
            if all(row.startswith("|") and "---" not in row for row in rows):
                yield "\n".join(rows)


def as_printed(label: Json, arm: int, printed: list[float]) -> Json | None:
    """Return an arm's numbers in the form that a passage has them, or None if it has them in none."""
    numbers = label["numbers"]
    size = numbers[f"n{arm}"]
    if label["type"] == "continuous":
        return mean_as_printed(numbers[f"mean{arm}"], numbers[f"sd{arm}"], size, printed)
    events = numbers[f"events{arm}"]
    if events in printed:
        return {"n": size, "events": events}
    for number in printed:
        if abs(number * size / 100 - events) < 1:
            return {"n": size, "percent": number}
        if number < 1 and abs(number * size - events) < 1:
            return {"n": size, "percent": round(100 * number, 6)}
    return None


def mean_as_printed(mean: float, sd: float, size: int, printed: list[float]) -> Json | None:
    places = [place for place, number in enumerate(printed) if number == mean]
    if places and sd in printed:
        return {"n": size, "mean": mean, "sd": sd}
    error = sd / math.sqrt(size)
    for place in places:
        following = printed[place + 1 : place + 3]
        if following and math.isclose(following[0], error, rel_tol=TOLERANCE_OF_SD):
            return {"n": size, "mean": mean, "se": following[0]}
        width = following[-1] - following[0] if following else 0
        if math.isclose(width / WIDTH_OF_INTERVAL, error, rel_tol=TOLERANCE_OF_SD * 3):
            return {"n": size, "mean": mean, "ci_lower": following[0], "ci_upper": following[1]}
    return None


def word_starts(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())}


def call_for(label: Json, text: str) -> Json | None:
    """Return the call that enters a result in the labellers' own words, or None if no passage has its numbers."""
    calls = []
    for passage in passages(text):
        printed = numbers_in(passage)
        first = as_printed(label, 1, printed)
        second = as_printed(label, 2, printed)
        if not first or not second or first.keys() != second.keys():
            continue
        shared_words = len(word_starts(label["outcome"]) & word_starts(passage))
        is_distinctive = label["type"] == "continuous" or label["numbers"]["events1"] > 20
        if not shared_words and not is_distinctive:
            continue  # Small counts stand together by chance.
        arms = [
            first | {"name": label["intervention"], "role": "intervention"},
            second | {"name": label["comparator"], "role": "comparator"},
        ]
        rank = (-passage.count("\n"), shared_words, "events" in first, passage.startswith("|"), -len(passage))
        calls.append((rank, {"outcome": label["outcome"], "study_design": "trial", "quote": passage, "arms": arms}))
    return max(calls, key=lambda each: each[0])[1] if calls else None


def quotes_for_sizes(call: Json, text: str) -> list[str]:
    """Return the shortest passage about people that has both arms' sizes, or else one for each."""
    sizes = {arm["n"] for arm in call["arms"]}
    about_people = sorted((passage for passage in passages(text) if PEOPLE.search(passage)), key=len)
    for wanted in ([sizes], [{size} for size in sizes]):
        found = [next((each for each in about_people if some <= set(numbers_in(each))), "") for some in wanted]
        if all(found):
            return found
    return []
