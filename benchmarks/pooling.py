"""The CPU time of a REML fit beside metafor's, and that of a whole `synthesis_record` call.

python benchmarks/pooling.py [--studies N] [--rounds N]

metafor is timed on the same studies if `Rscript` is on the path and has it.
"""

import argparse
import math
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from citeproof import Review, Reviews
from citeproof.rules.arm_effects import Estimate
from citeproof.rules.pooling.effects import Method
from citeproof.rules.pooling.models import Effects, pool

METAFOR = """
    suppressMessages(library(metafor))
    studies <- read.table(file("stdin"))
    took <- system.time(fit <- rma(studies$V1, studies$V2))
    cat(took[["user.self"]] + took[["sys.self"]], fit$tau2)
"""


def invented(count: int) -> list[Estimate]:
    chance = random.Random(1)
    variances = [chance.uniform(0.01, 0.5) for _ in range(count)]
    return [Estimate(chance.gauss(0.3, math.sqrt(0.1 + variance)), variance) for variance in variances]


def best_time(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def metafor(studies: list[Estimate]) -> tuple[float, float] | None:
    """Return metafor's CPU time and its τ²."""
    if not shutil.which("Rscript"):
        return None
    table = "".join(f"{value} {variance}\n" for value, variance in studies)
    done = subprocess.run(["Rscript", "-e", METAFOR], input=table, capture_output=True, text=True, check=False)
    if done.returncode:
        return None
    seconds, tau2 = map(float, done.stdout.split())
    return seconds, tau2


def review_of(studies: list[Estimate], folder: Path) -> Review:
    review = Reviews(folder).create("Many studies", "How long does pooling take?")
    for number, (value, variance) in enumerate(studies, 1):
        estimate, lower, upper = (round(value + z * math.sqrt(variance), 3) for z in (0, -1.96, 1.96))
        quote = f"The mean difference was {estimate} (95% CI {lower} to {upper})."
        review.evidence_record(
            paper_ref=f"pmid:{number}",
            outcome="Sleep",
            study_design="Trial",
            quote=quote,
            source_text=quote,
            effect_measure="md",
            effect_estimate=estimate,
            ci_lower=lower,
            ci_upper=upper,
            ci_level=95,
        )
    return review


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    studies = invented(options.studies)
    method = Method("md")
    effects = Effects.of(studies, [], method)
    fit = pool(effects, method)
    assert fit is not None
    own = best_time(lambda: pool(effects, method), options.rounds)
    print(f"One REML fit: {own:.4f} s, tau2 {fit.tau2:.6f}")
    if peer := metafor(studies):
        seconds, tau2 = peer
        print(f"metafor's rma: {seconds:.2f} s ({seconds / own:.0f} times as long), tau2 {tau2:.6f}")
    with tempfile.TemporaryDirectory() as folder:
        review = review_of(studies, Path(folder))
        whole = best_time(lambda: review.synthesis_record("Sleep", "md"), options.rounds)
        print(f"synthesis_record, with every study left out in turn: {whole:.2f} s")
        print(f"synthesis_table: {best_time(review.synthesis_table, options.rounds):.2f} s")


if __name__ == "__main__":
    main()
