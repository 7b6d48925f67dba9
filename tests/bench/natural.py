#!/usr/bin/python3
"""Times the natural method, and prints Markdown tables. The programs must be on PATH.

    tests/bench/natural.py rival --python PATH --baseline PATH
    tests/bench/natural.py scaling
    tests/bench/natural.py more_ranks
    tests/bench/natural.py features
"""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterable
from statistics import geometric_mean
from typing import Any

Result = dict[str, Any]

CHAIN = "--bond -20*cos(pi*(x-y))"
DIAGONAL = "--potential -100*cos(2*pi*(x1-x2))"
CLOUD = "--dim 32 --site 40*cos(2*pi*x) --pair 3*exp(-8*(x-y)^2)"
LARGE_CLOUD = "--dim 300 --site 40*cos(2*pi*x) --pair 0.3*exp(-8*(x-y)^2)"
CASES = {  # The baseline's names, with the problem and its lowest level.
    "cosdiag-8": (f"--dim 8 {DIAGONAL}", -56.16449894871),
    "chain20-8": (f"--dim 8 {CHAIN}", -85.728573796),
    "chain20-32": (f"--dim 32 {CHAIN}", -384.81784482),
    "coulomb-8": ("--dim 8 --site 100*(x-0.5)^2 --pair 4/sqrt(0.04+(x-y)^2)", 391.89929614),
    "cloud-32": (CLOUD, 544.025153),
}
# Relative errors below this count as equal.
RESOLUTION = 1e-7

QUARTIC = "--dim 6 --site 10*(x-0.3)^4 --bond 5*(x-y)^2"
FEATURES = {
    "Two coordinates, to 1e-3": f"ground {DIAGONAL} --tolerance 1e-3",
    "Neumann walls, chain of 6": f"ground {QUARTIC}",
    "Dirichlet walls, chain of 6": f"ground {QUARTIC} --boundary dirichlet",
    "Open walls, chain of 6": f"ground {QUARTIC} --boundary open",
    "Periodic walls, chain of 6":
        "ground --dim 6 --boundary periodic --box 0:2*pi --site cos(x) --bond -cos(x-y)",
    "32 particles in pairs": f"ground {CLOUD}",
    "Three states, d = 8": f"ground --dim 8 {DIAGONAL} --states 3",
    "Two observables, chain of 6": f"ground {QUARTIC} --observe x=x1 --observe product=x1*x6",
    "Poisson, d = 8": "poisson --dim 8 --source 10*pi^2*cos(pi*x1)*cos(3*pi*x2)",
}


def barron(arguments: str, ranks: int = 1, simd: str = "") -> Result:
    """The run's JSON, with its elapsed `wall` seconds and the largest rank's peak `megabytes`."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    with tempfile.NamedTemporaryFile("r") as peaks:
        meter = ["time", "--append", "--output", peaks.name, "--format", "%M"]
        command = [*launcher, *meter, "barron", *shlex.split(arguments), "--json",
                   "--progress", "none"]
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.PIPE, check=True,
                              env=os.environ | ({"BARRON_SIMD": simd} if simd else {}))
        cost = {"wall": time.perf_counter() - start, "megabytes": max(map(int, peaks)) / 1024}
    return {**json.loads(done.stdout), **cost}


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def relative_error(result: Result, exact: float) -> float:
    """The larger of the true and the standard error."""
    return float(max(abs(result["energy"] - exact), result["error"]) / abs(exact))


def race(case: str, options: argparse.Namespace) -> list[str]:
    problem, exact = CASES[case]
    command = [options.python, options.baseline, "--case", case, "--seconds", str(options.seconds),
               "--measure-seconds", str(options.measure_seconds)]
    baseline = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    target = relative_error(baseline, exact)
    runs = [barron(f"ground {problem} --tolerance 0 --budget {budget}")
            for budget in options.budgets]
    errors = [relative_error(run, exact) for run in runs]
    equal = [run["wall"] for run, error in zip(runs, errors) if error <= max(target, RESOLUTION)]
    verdict = [f"{equal[0]:.2f}", f"{baseline['seconds'] / equal[0]:.0f}"] if equal else ["–", "–"]
    return [case, *(f"{error:.1e}" for error in [target, *errors]), *verdict]


def rival(options: argparse.Namespace) -> None:
    """Relative errors of a JAX baseline and of barron, on one core. The ratio sets the baseline's
    training time alone against barron's whole run."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    table(["Case", f"Baseline, {options.seconds:g} s",
           *(f"barron, {budget:g} s" for budget in options.budgets),
           "Seconds to equal accuracy", "Times faster"],
          (race(case, options) for case in options.cases))


Job = tuple[str, int, int, int]  # The problem, batch, steps and ranks.


def fastest(jobs: list[Job], repeats: int) -> dict[Job, Result]:
    """Each job's fastest run, with `step` in ms. Jobs take turns, as a machine's speed drifts."""
    runs: dict[Job, list[Result]] = {job: [] for job in jobs}
    for job in jobs * repeats:
        problem, batch, steps, ranks = job
        result = barron(f"ground {problem} --batch {batch} --steps {steps} --tolerance 0", ranks)
        runs[job].append(result | {"step": 1000 * result["train_seconds"] / result["steps"]})
    return {job: min(results, key=lambda run: run["step"]) for job, results in runs.items()}


def scaling(options: argparse.Namespace) -> None:
    """Time a step and memory, against ranks, dimension and batch."""
    problems = {"Chain, d = 32": (f"--dim 32 {CHAIN}", 4096, 4 * options.steps),
                "Pairs, d = 32": (CLOUD, 4096, 4 * options.steps),
                "Pairs, d = 300": (LARGE_CLOUD, 512, options.steps)}
    runs = fastest([(*job, ranks) for job in problems.values() for ranks in (1, 2)],
                   options.repeats)
    table(["Problem", "Batch", "1 rank, ms a step", "2 ranks, ms a step", "Speed-up", "MB a rank"],
          ([name, str(job[1]), f"{one['step']:.1f}", f"{two['step']:.1f}",
            f"{one['step'] / two['step']:.2f}", f"{two['megabytes']:.0f}"]
           for name, job in problems.items() for one, two in [(runs[(*job, 1)], runs[(*job, 2)])]))
    sizes = [(30, 256), (300, 256), (3000, 256), (30, 2560), (300, 2560)]
    runs = fastest([(f"--dim {dimension} {CHAIN}", batch, options.steps, 1)
                    for dimension, batch in sizes], options.repeats)
    table(["Chain's dimension", "Batch", "ms a step", "Peak MB"],
          ([str(dimension), str(batch), f"{run['step']:.2f}", f"{run['megabytes']:.0f}"]
           for (dimension, batch), run in zip(sizes, runs.values())))


def ranks_row(case: str, options: argparse.Namespace) -> list[str]:
    problem, exact = CASES[case]
    timed = f"ground {problem} --tolerance 0 --budget {options.budget}"
    turns = [[barron(f"{timed} --seed {seed}", count)["accuracy"] for count in (1, 2)]
             for seed in range(options.seeds)]
    one, two = (geometric_mean(column) for column in zip(*turns))
    crowded = barron(f"ground {problem} --tolerance 0 --steps 100", 16)
    figures = [one, two, crowded["accuracy"], abs(crowded["energy"] - exact)]
    return [case, *(f"{figure / abs(exact):.1e}" for figure in figures)]


def more_ranks(options: argparse.Namespace) -> None:
    """Relative accuracy from the same time on 1 and 2 ranks, and from 100 steps on 16."""
    table(["Case", "Accuracy, 1 rank", "Accuracy, 2 ranks", "Accuracy, 16 ranks",
           "True error, 16 ranks"],
          (ranks_row(case, options) for case in ("chain20-8", "chain20-32", "coulomb-8")))


def feature_row(name: str, budget: float) -> list[str]:
    runs = [barron(f"{FEATURES[name]} --budget {budget}", simd=simd) for simd in ("", "avx2")]
    times = [f"{run['wall']:.2f}{'' if run['status'] == 'converged' else ' (not converged)'}"
             for run in runs]
    return [name, *times, f"{runs[0]['accuracy']:.1e}"]


def features(options: argparse.Namespace) -> None:
    """Seconds to the default tolerance on one rank, start-up included."""
    table(["Run", "Seconds", "With AVX2", "Accuracy"],
          (feature_row(name, options.budget) for name in FEATURES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {}
    for action in (rival, scaling, more_ranks, features):
        parsers[action] = commands.add_parser(action.__name__, help=action.__doc__)
        parsers[action].set_defaults(action=action)
    add = parsers[rival].add_argument
    add("--python", required=True, help="an interpreter that has JAX")
    add("--baseline", required=True, help="the baseline's script")
    add("--seconds", type=float, default=60)
    add("--measure-seconds", type=float, default=5)
    add("--budgets", type=float, nargs="+", default=[0.25, 0.5, 1, 2, 4, 6])
    add("--cases", nargs="+", choices=CASES, default=list(CASES))
    parsers[scaling].add_argument("--steps", type=int, default=10)
    parsers[scaling].add_argument("--repeats", type=int, default=7)
    parsers[more_ranks].add_argument("--budget", type=float, default=4)
    parsers[more_ranks].add_argument("--seeds", type=int, default=5)
    parsers[features].add_argument("--budget", type=float, default=4, help="the most for one run")
    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
