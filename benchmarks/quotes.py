"""How the CPU time of a quote check grows with its source, up to the largest that a tool takes.

python benchmarks/quotes.py [--rounds N]
"""

import argparse
import random
import time
from collections.abc import Callable

from citeproof.rules.quotes.closest import closest
from citeproof.rules.quotes.match import Quote, Source

SIZES = (50_000, 400_000)
WORDS = (
    "patients",
    "risk",
    "fell",
    "by",
    "12.5%",
    "(95% CI 0.71–0.95)",
    "in",
    "the",
    "trial<sup>4</sup>",
    "was",
    "not",
)


def prose(size: int) -> str:
    chance = random.Random(1)
    return " ".join(chance.choice(WORDS) for _ in range(size // 5))[:size]


def with_ellipses(text: str) -> str:
    """Five words in every fifty: the parts grow in number with the source."""
    words = text.split()
    return " ... ".join(" ".join(words[at : at + 5]) for at in range(0, len(words) - 5, 50))


CASES: dict[str, Callable[[int], tuple[str, str]]] = {
    "a sentence at the end": lambda size: (f"{prose(size)} The last words are these.", "The last words are these"),
    "a sentence that is not there": lambda size: (prose(size), "patients risk fell by 13.5% in the trial"),
    "many ellipses, last part wrong": lambda size: (prose(size), f"{with_ellipses(prose(size))} ... zebra"),
    "300 ellipses in a repeating text": lambda size: ("ab " * (size // 3), "ab ab ... " * 300 + "zebra"),
}


def seconds(text: str, quoted: str) -> float:
    start = time.process_time()
    source, quote = Source(text), Quote(quoted)
    if not source.find(quote):
        closest(source, quote)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    print(f"The source grows {SIZES[1] // SIZES[0]} x, from {SIZES[0]} to {SIZES[1]} characters.")
    for name, case in CASES.items():
        small, large = (min(seconds(*case(size)) for _ in range(rounds)) for size in SIZES)
        print(f"{name:<34} {small:.2f} s  {large:.2f} s  {large / small:.1f} x")


if __name__ == "__main__":
    main()
