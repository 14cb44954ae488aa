"""Pool random data sets under every model, and let the exported R script repeat each analysis in metafor.

python benchmarks/against_metafor.py [--sets N] [--seed N] [--published FOLDER]

It needs `Rscript` with metafor. With --published, it takes the cases of pooling.json and revman.json instead.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from citeproof import Review, Reviews
from citeproof.model.synthesis import Measure
from citeproof_shared.errors import UserError

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from trials import binary, continuous, enter, of_case, reported  # type: ignore[import-not-found]

DataSet = tuple[str, Measure, list[dict[str, Any]]]
"""A name, a measure, and the arguments of each study's row."""
METHODS: list[dict[str, Any]] = [
    *({"model": model} for model in ("reml", "dl", "pm", "common", "mh", "peto")),
    {"model": "reml", "hartung_knapp": True},
    *({"model": model, "conventions": "revman"} for model in ("dl", "mh", "mh_random")),
]
RUN_EACH = 'for (script in commandArgs(TRUE)) { cat("\\n@@", basename(script), "\\n"); source(script) }'


def random_sets(count: int, seed: int) -> Iterator[DataSet]:
    chance = random.Random(seed)
    for number in range(count):
        measure: Measure = chance.choice(["rr", "or", "rd", "md", "smd", "hr"])
        scale = 10 ** chance.randint(-2, 3)
        k = chance.choice([2, 2, 3, 4, 6, 11])
        yield f"random-{number}", measure, [random_study(chance, measure, scale) for _ in range(k)]


def random_study(chance: random.Random, measure: str, scale: float) -> dict[str, Any]:
    """Return a study of 3 to 30,000 people an arm. Many have an empty cell."""
    size = 10 ** chance.uniform(0.6, 4.4)
    n, control_n = (round(size * chance.uniform(0.8, 1.2)) for _ in range(2))
    if measure == "hr":
        ratio = chance.lognormvariate(0, 0.5)
        factor = 1 + 4 / size**0.5
        return dict(reported(measure, *(round(value, 4) for value in (ratio, ratio / factor, ratio * factor))))
    if measure in ("md", "smd"):
        mean, control_mean = (round(chance.gauss(10, 1) * scale, 5) for _ in range(2))
        sd, control_sd = (round(chance.uniform(0.5, 8) * scale, 5) for _ in range(2))
        return dict(continuous(mean, sd, n, control_mean, control_sd, control_n))
    risk = chance.choice([0.001, 0.02, 0.3, 0.99])
    events, control_events = (min(each, round(each * risk * chance.uniform(0.5, 1.5))) for each in (n, control_n))
    return dict(binary(events, n, control_events, control_n))


def published_sets(folder: Path) -> Iterator[DataSet]:
    for name in ("pooling.json", "revman.json"):
        for case in json.loads((folder / name).read_text("utf-8")):
            measure = case["measure"].lower().replace("gen", "md")
            rows = [of_case(study, measure) | {"subgroup": study.get("subgroup")} for study in case["studies"]]
            yield case["name"], measure, rows


def script_of(review: Review, data_set: DataSet, folder: Path) -> list[Path]:
    """Record every analysis that the data allow, and write the script, if there is any."""
    name, measure, rows = data_set
    for number, row in enumerate(rows, 1):
        enter(review, number, row)
    subgroup_by = "subgroup" if rows[0].get("subgroup") else None
    for method in METHODS:
        with suppress(UserError):  # The model does not go with the measure, or the data give no estimate.
            review.synthesis_record("Sleep", measure, subgroup_by=subgroup_by, title=str(method), **method)
    if not review.synthesis_table()["syntheses"]:
        return []
    for file, content in review.export_r()["files"].items():
        (folder / f"{name}-{file}").write_text(content, "utf-8", newline="")
    return [folder / f"{name}-analyses.R"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--published", type=Path)
    options = parser.parse_args()
    data_sets = published_sets(options.published) if options.published else random_sets(options.sets, options.seed)
    with tempfile.TemporaryDirectory() as folder:
        reviews = Reviews(folder)
        scripts = []
        for data_set in data_sets:
            scripts += script_of(reviews.create(data_set[0], "Does it agree?"), data_set, Path(folder))
        done = subprocess.run(["Rscript", "-e", RUN_EACH, *scripts], stdout=subprocess.PIPE, text=True, check=True)
    for output in done.stdout.split("\n@@")[1:]:
        name, *analyses = output.split("\n====")
        for analysis in analyses:
            if "DIFFERS" in analysis:
                print(name.strip(), analysis)
    counts = re.findall(r"(\d+) of (\d+) results agree", done.stdout)
    agreeing, total = (sum(map(int, column)) for column in zip(*counts, strict=True))
    print(
        f"{agreeing} of {total} results agree, in {done.stdout.count('==== Analysis')} analyses of {len(counts)} sets."
    )


if __name__ == "__main__":
    main()
