#!/usr/bin/python3
"""Measures the divisible and the replicated part of a step, and models many ranks from them.

The programs must be on PATH. The model's network has 2 µs latency and 12 GB/s.
"""

import math
from dataclasses import dataclass

from natural import CHAIN, DIAGONAL, LARGE_CLOUD, barron, table

LATENCY = 2e-6
BANDWIDTH = 12e9
RANKS = [8, 32, 128, 512]


@dataclass(frozen=True)
class Step:
    """Seconds on one rank, and what a step sums over the ranks."""

    name: str
    divisible: float
    replicated: float
    reductions: float
    summed_bytes: float
    grows_with_ranks: bool

    def communication(self, ranks: int) -> float:
        """Allreduces by recursive halving and doubling."""
        return (2 * self.reductions * math.log2(ranks) * LATENCY
                + 2 * self.summed_bytes * (1 - 1 / ranks) / BANDWIDTH)

    def speed_up(self, ranks: int) -> float:
        alone = self.divisible + self.replicated
        return alone / (self.divisible / ranks + self.replicated + self.communication(ranks))

    def weak_efficiency(self, ranks: int) -> float:
        alone = self.divisible + self.replicated
        return alone / (alone + self.communication(ranks))


def step_seconds(arguments: str, ranks: int = 1) -> float:
    result = barron(f"ground {arguments} --tolerance 0", ranks)
    return float(result["train_seconds"] / result["steps"])


def flow(batch: int) -> Step:
    """Two batch sizes separate the parts. A step sums about 2(d + 2)m floats."""
    shape = f"--method flow --dim 8 {DIAGONAL} --coordinates all --particles 1000 --budget 2"
    small, large = (step_seconds(f"{shape} --batch {size}") for size in (64, batch))
    each = (large - small) / (batch - 64)
    return Step(f"flow, m = 1000, n = {batch}", each * batch, small - 64 * each, 1,
                4 * 2 * 10 * 1000, True)


def natural(name: str, arguments: str, parameters: int) -> Step:
    """One against two ranks separates the parts. A round of some 20 steps sums one matrix."""
    one, two = (step_seconds(f"{arguments} --batch 528", ranks) for ranks in (1, 2))
    replicated = max(0.0, 2 * two - one)
    return Step(name, one - replicated, replicated, 3, 4 * parameters**2 / 20, False)


def main() -> None:
    steps = [flow(1000), flow(4000),
             natural("natural, chain of 32", f"--dim 32 {CHAIN} --steps 500", 350),
             natural("natural, 300 in pairs", f"{LARGE_CLOUD} --steps 60", 100)]
    table(["Step", "Divisible, µs", "Replicated, µs", "Allreduce at 512 ranks, µs"],
          ([step.name, *(f"{1e6 * seconds:.0f}" for seconds in
                         (step.divisible, step.replicated, step.communication(512)))]
           for step in steps))
    table(["Step", *(f"Speed-up on {ranks}" for ranks in RANKS), "Weak efficiency on 512"],
          ([step.name, *(f"{step.speed_up(ranks):.1f}" for ranks in RANKS),
            f"{step.weak_efficiency(512):.0%}" if step.grows_with_ranks else "–"]
           for step in steps))


if __name__ == "__main__":
    main()
