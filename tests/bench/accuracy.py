#!/usr/bin/python3
"""How honest is `accuracy`? Runs random problems with known answers, and prints a table.

    PATH=build/bin:$PATH tests/bench/accuracy.py [--runs 100] [--first 0] [--verbose]

"Cover" is `accuracy` over the true error. Errors that the known answer cannot resolve count as
covered, and are left out of the median.
"""

import argparse
import json
import math
import random
import shlex
import statistics
import subprocess
from collections import defaultdict

from problems import FAMILIES, Known

LIMITS = [["--budget", "0.5"], ["--budget", "1"], ["--budget", "2"], ["--steps", "150"]]


def covers(known: Known, limit: list[str], seed: int) -> list[float] | None:
    """One a level, or none if the run ends `unreliable`."""
    command = ["barron", "ground", *known.arguments, *limit, "--seed", str(seed), "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if result["status"] == "unreliable":
        return None
    errors = [abs(found - level) for found, level in zip(result["energies"], known.levels)]
    return [accuracy / error if error > 2 * known.uncertainty else math.inf
            for accuracy, error in zip(result["accuracies"], errors)]


def row(name: str, runs: list[list[float] | None]) -> str:
    levels = [cover for run in runs for cover in run or []]
    resolved = [cover for cover in levels if cover < math.inf] or [math.nan]
    return (f"| {name} | {len(runs)} | {runs.count(None)} "
            f"| {sum(cover >= 1 for cover in levels)} of {len(levels)} "
            f"| {min(resolved):.2g} | {statistics.median(resolved):.2g} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first problem's seed")
    parser.add_argument("--verbose", action="store_true", help="print every run")
    options = parser.parse_args()
    results = defaultdict(list)
    for seed in range(options.first, options.first + options.runs):
        rng = random.Random(seed)
        family = FAMILIES[seed % len(FAMILIES)]
        known = family(rng)
        limit = rng.choice([[], *([*limit, "--tolerance", "0"] for limit in LIMITS)])
        results[family.__name__].append(covers(known, limit, seed))
        if options.verbose:
            print(seed, family.__name__, results[family.__name__][-1], known.levels,
                  shlex.join([*known.arguments, *limit]), flush=True)
    print("| Family | Runs | Unreliable | Levels covered | Least cover | Median cover |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, runs in results.items():
        print(row(name.replace("_", " "), runs))
    print(row("**all**", [run for runs in results.values() for run in runs]))


if __name__ == "__main__":
    main()
