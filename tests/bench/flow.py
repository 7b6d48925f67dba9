#!/usr/bin/python3
"""Times the flow's whole step: on 1 and 2 ranks, and beside a Keras baseline if one is given.

The programs must be on PATH. The network sees all d coordinates, as the baseline's does.
A machine's speed drifts, so runs take turns. Rivals keep their fastest, and ranks their median.
"""

import argparse
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from statistics import median

# d, m, n
SHAPES = [(2, 100, 100), (8, 100, 100), (8, 1000, 100), (8, 1000, 1000), (3, 37, 51),
          (5, 333, 77), (21, 150, 250)]
LARGE = (8, 1000, 1000)


def run(command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)


def shape_options(shape):
    return [word for pair in zip(["--dim", "--particles", "--batch"], shape) for word in pair]


def barron(launcher, shape, seconds):
    """Steps a second, and the megabytes of the largest rank."""
    done = run([*launcher, "time", "--format", "%M", "barron", "ground", "--method", "flow",
                "--potential", "-100*cos(2*pi*(x1-x2))", "--coordinates", "all",
                *shape_options(shape), "--budget", seconds, "--progress", "none", "--json"])
    result = json.loads(done.stdout)
    kilobytes = max(int(line) for line in done.stderr.splitlines() if line.isdigit())
    return result["steps"] / result["train_seconds"], kilobytes / 1024


def beside_keras(python, script, seconds, repeats):
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    best = dict.fromkeys(SHAPES, (0, 0))
    for shape in SHAPES * repeats:
        ours, _ = barron(one_core, shape, seconds)
        done = run([*one_core, python, script, "--case", "cosdiag", "--mode", "xla",
                    *shape_options(shape), "--seconds", seconds, "--sobol", 8])
        theirs = json.loads(done.stdout)["steps_per_second"]
        best[shape] = tuple(map(max, best[shape], (ours, theirs)))
    print("| d, m, n | barron, steps/s | Keras with XLA, steps/s | Ratio |\n|---|--:|--:|--:|")
    for shape, (ours, theirs) in best.items():
        print(f"| {', '.join(map(str, shape))} | {ours:,.0f} | {theirs:,.0f} | "
              f"{ours / theirs:.1f} |")
    print()


def over_ranks(seconds, repeats):
    """Two separate runs at once show what the two cores can give together."""
    def separate():
        cores = sorted(os.sched_getaffinity(0))[:2]
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(lambda core: barron(["taskset", "-c", core], LARGE, seconds),
                                 cores))
        return sum(rate for rate, _ in runs), runs[0][1]

    turns = [{"1 rank": barron(["mpirun", "-n", 1], LARGE, seconds),
              "2 ranks": barron(["mpirun", "-n", 2], LARGE, seconds),
              "2 separate runs": separate()} for _ in range(3 * repeats)]
    print("| Run | Steps/s | Speed-up | MB a rank |\n|---|--:|--:|--:|")
    for name, (_, megabytes) in turns[0].items():
        rate = median(turn[name][0] for turn in turns)
        speed_up = median(turn[name][0] / turn["1 rank"][0] for turn in turns)
        print(f"| {name} | {rate:,.0f} | {speed_up:.2f} | {megabytes:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keras", nargs=2, metavar=("PYTHON", "SCRIPT"),
                        help="an interpreter with TensorFlow, and the baseline to run with it")
    parser.add_argument("--seconds", type=float, default=1, help="for each run (default 1)")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if options.keras:
        beside_keras(*options.keras, options.seconds, options.repeats)
    over_ranks(options.seconds, options.repeats)


if __name__ == "__main__":
    main()
