"""How often a search for a known sentence puts the right paper, and the right passage, first.

    python benchmarks/ranking.py FOLDER [--seed N] [--peer ENVIRONMENT]

FOLDER holds each paper as NAME.pdf, with its publisher's JATS XML as NAME.xml. Sentences are drawn from the XML, and
each query is made from one by rule. The set is model-labelled: no person has judged that a query fits its sentence, and
another passage may fit it as well.
"""

import argparse
import random
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from peer import Peer
from running import SERVER, Call, converted, served
from scoring import plain, truth, worded

from zotero_fulltext.index.stop_words import STOP_WORDS

_FOR_EACH_PAPER, _LEAST_WORDS = 10, 7
_OPENINGS = ["What is known about", "Which study reports", "Is there any evidence on", "What did the authors say about"]
_ENDINGS = [("ies", "y"), ("ed", "ing"), ("ing", "ed"), ("ss", "ss"), ("is", "is"), ("s", ""), ("t", "ts"), ("n", "ns")]


class KnownItem(NamedTuple):
    key: str
    sentence: str
    searches: dict[str, dict[str, Any]]


def reworded(word: str) -> str:
    return next((word.removesuffix(old) + new for old, new in _ENDINGS if word.endswith(old)), word)


def telling_words(sentence: str) -> list[str]:
    words = re.findall(r"(?<![^\s(])[a-z]{3,}(?![^\s,.;)])", sentence.lower())
    return list(dict.fromkeys(word for word in words if word not in STOP_WORDS))


def known_items(xmls: list[Path], seed: int) -> Iterator[KnownItem]:
    draw = random.Random(seed)
    for number, xml in enumerate(xmls):
        usable = [sentence for sentence in truth(xml)[0] if len(telling_words(sentence)) >= _LEAST_WORDS]
        for sentence in draw.sample(usable, min(_FOR_EACH_PAPER, len(usable))):
            words, start = telling_words(sentence), draw.randrange(len(sentence.split()) - 4)
            asked = " ".join(map(reworded, draw.sample(words, 5)))
            searches = {
                "Three of its words, in any order": {"query": " ".join(draw.sample(words, 3))},
                "Five of its words, any of them": {
                    "query": " ".join(draw.sample(words, 5)),
                    "search_mode": "any_terms",
                },
                "Five words in a row": {
                    "query": " ".join(sentence.split()[start : start + 5]),
                    "search_mode": "phrase",
                },
                "A question, five words in other forms": {
                    "query": f"{draw.choice(_OPENINGS)} {asked}?",
                    "search_mode": "question",
                },
            }
            yield KnownItem(f"P{number:07}", sentence, searches)


def judged(call: Call, item: KnownItem, arguments: dict[str, Any]) -> tuple[bool, bool]:
    """The passage is right if its chunk holds the start or the end of the sentence."""
    hits = call("search_fulltext", arguments | {"limit": 1})[0]["results"]
    if not hits or hits[0]["attachment_key"] != item.key:
        return False, False
    chunk = {"attachment_key": item.key, "chunk_index": hits[0]["source_locator"]["chunk_index"]}
    text, sentence = worded(plain(call("get_fulltext_chunk", chunk)[0]["text"])), worded(plain(item.sentence))
    return True, sentence[:50] in text or sentence[-50:] in text


def report(name: str, call: Call, items: list[KnownItem], question_mode: str) -> None:
    print(f"{name:<42}{'Paper':>8}{'Passage':>9}")
    for kind, example in items[0].searches.items():
        mode = {"search_mode": question_mode} if example.get("search_mode") == "question" else {}
        verdicts = [judged(call, item, item.searches[kind] | mode) for item in items]
        print(
            f"  {kind:<40}", *(f"{sum(right) / len(items):7.1%} " for right in zip(*verdicts, strict=True)), flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peer", type=Path, metavar="ENVIRONMENT", help="it answers a question with any_terms")
    arguments = parser.parse_args()
    xmls = [xml for xml in sorted(arguments.folder.glob("*.xml")) if xml.with_suffix(".pdf").is_file()]
    items = list(known_items(xmls, arguments.seed))
    if not items:
        parser.error(f"{arguments.folder} has no PDF with an XML file of the same name")
    with tempfile.TemporaryDirectory() as scratch:
        converted([xml.with_suffix(".pdf") for xml in xmls], Path(scratch))
        with served(*SERVER, "--config", Path(scratch, "config.json")) as call:
            report(f"CiteProof, {len(items)} sentences", call, items, "question")
        if arguments.peer:
            (peer := Peer(arguments.peer, Path(scratch, "peer"))).index(Path(scratch, "output"))
            with served(*peer.server) as call:
                report("The peer", call, items, "any_terms")


if __name__ == "__main__":
    main()
