#!/usr/bin/python3
"""Measures the divisible and the replicated part of each method, and models many ranks from them.

The programs must be on PATH, and OPENBLAS_NUM_THREADS be 1. The model's network has 2 µs latency
and 12 GB/s.
"""

import math
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import dataclass

import h5py
import numpy as np
from natural import CHAIN, DIAGONAL, LARGE_CLOUD, barron, table

LATENCY = 2e-6
BANDWIDTH = 12e9
RANKS = [8, 32, 128, 512]
BATCH = 528
BATCH_A_RANK = 132


def allreduce(size: float, ranks: int) -> float:
    """Seconds for `size` bytes, by recursive halving and doubling."""
    return 2 * math.log2(ranks) * LATENCY + 2 * size * (1 - 1 / ranks) / BANDWIDTH


@dataclass(frozen=True)
class Cycle:
    """A step of the flow or a round of the natural method."""

    name: str
    sample_seconds: float
    replicated: float
    samples: Callable[[int], float]  # On a number of ranks, when the work grows with them.
    communication: Callable[[int, float], float]  # For ranks and samples.

    def seconds(self, ranks: int, samples: float) -> float:
        return (samples * self.sample_seconds / ranks + self.replicated
                + self.communication(ranks, samples))

    def speed_up(self, ranks: int) -> float:
        return self.seconds(1, self.samples(1)) / self.seconds(ranks, self.samples(1))

    def weak_efficiency(self, ranks: int) -> float:
        def rate(count: int) -> float:
            return self.samples(count) / count / self.seconds(count, self.samples(count))
        return rate(ranks) / rate(1)


def flow(batch: int) -> Cycle:
    """Two batch sizes separate the parts. A step sums about 2(d + 2)m floats."""
    shape = f"--method flow --dim 8 {DIAGONAL} --coordinates all --particles 1000 --budget 0.4"
    runs = [barron(f"ground {shape} --batch {size} --tolerance 0") for size in (64, batch) * 12]
    times = [run["train_seconds"] / run["steps"] for run in runs]
    small, large = min(times[::2]), min(times[1::2])
    each = (large - small) / (batch - 64)
    return Cycle(f"flow, m = 1000, n = {batch}", each, small - 64 * each,
                 lambda ranks: batch * ranks, lambda ranks, _: allreduce(4 * 2 * 10 * 1000, ranks))


def natural(name: str, dimension: int, arguments: str) -> Cycle:
    """From the last half of a run. LAPACK's time for an inverse stands for the solve."""
    with tempfile.TemporaryDirectory() as folder:
        barron(f"ground {arguments} --batch {BATCH} --budget 20 --tolerance 0 --output {folder}/a")
        with h5py.File(f"{folder}/a") as file:
            seconds, steps, sizes = (file["history"][key][:-1]  # The last row includes measuring.
                                     for key in ("seconds", "step", "parameters"))
    half = np.searchsorted(seconds, seconds[-1] / 2)
    each = (seconds[-1] - seconds[half]) / (steps[-1] - steps[half]) / BATCH
    size = int(sizes[-1])
    matrix = np.random.default_rng(0).normal(size=(size, size))
    solve = min(timeit.repeat(lambda: np.linalg.inv(matrix), number=1, repeat=5))

    def samples(ranks: int) -> float:
        return max(20 * size, BATCH_A_RANK * ranks, 4 * ranks * solve / each)

    def communication(ranks: int, count: float) -> float:
        """Four small sums a step. A round sums the matrix and, at worst, resamples: it gathers
        all weights, and each rank takes the walkers of two others."""
        batch = max(BATCH, BATCH_A_RANK * ranks)
        walkers = 2 * (LATENCY + 8 * dimension * batch / ranks / BANDWIDTH) * (ranks > 1)
        return (4 * count / batch * allreduce(32, ranks) + allreduce(4 * size**2, ranks)
                + allreduce(8 * batch, ranks) + walkers)
    return Cycle(f"natural, {name}, {size} parameters", each, solve, samples, communication)


def main() -> None:
    cycles = [flow(1000), flow(4000), natural("chain of 32", 32, f"--dim 32 {CHAIN}"),
              natural("chain of 8", 8, f"--dim 8 {CHAIN}"),
              natural("300 in pairs", 300, LARGE_CLOUD)]
    table(["Step or round", "Divisible, ms", "Replicated, ms", "Communication on 512, ms"],
          ([cycle.name, *(f"{1e3 * seconds:.3g}" for seconds in
                          (cycle.samples(1) * cycle.sample_seconds, cycle.replicated,
                           cycle.communication(512, cycle.samples(512))))] for cycle in cycles))
    table(["Step or round", *(f"Speed-up on {ranks}" for ranks in RANKS), "Weak efficiency on 512"],
          ([cycle.name, *(f"{cycle.speed_up(ranks):.0f}" for ranks in RANKS),
            f"{cycle.weak_efficiency(512):.0%}"] for cycle in cycles))


if __name__ == "__main__":
    main()
