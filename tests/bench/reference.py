#!/usr/bin/python3
"""Times barron-reference and barron-plot. The programs must be on PATH."""

import json
import shlex
import subprocess
import tempfile
import time
from math import sqrt

DIAGONAL = "--potential -100*cos(2*pi*(x1-x2))"
# A name, the arguments, and the lowest level if it is known.
PROBLEMS = [
    ("cosine", "--potential 100*cos(2*pi*x1)", -58.25378330266),
    ("cosine of x1 - x2", f"{DIAGONAL} --output diagonal.h5", -56.16449894871),
    ("Gaussian of x1 - x2", "--potential -100*exp(-(x1-x2)^2/2)", -94.55649446006),
    ("double well", "--potential 100*exp(-((4*(x1-0.5))^2-1)^(-2))", 24.01603434001),
    ("cosine of x1 - x2, 6 states", f"{DIAGONAL} --states 6", -56.16449894871),
    ("cosine of x1 - x2, height 1e4", "--potential -1e4*cos(2*pi*(x1-x2))", None),
    ("step in 1 coordinate", "--potential 100*(x1>0.3)", 15.2131103022),
    ("2 open oscillators", "--boundary open --potential x1^2+x2^2+x1*x2", sqrt(1.5) + sqrt(0.5)),
    ("chain of 3", "--dim 3 --bond -20*cos(pi*(x-y))", None),
    ("3 open oscillators", "--boundary open --dim 3 --site x^2 --bond x*y/2",
     1 + sqrt(1 + sqrt(2) / 4) + sqrt(1 - sqrt(2) / 4)),
    ("32 independent coordinates", "--dim 32 --site 100*cos(2*pi*x) --output sites.h5",
     32 * -58.25378330266),
    ("Poisson, 2 coordinates", "--source cos(pi*x1)*cos(3*pi*x2)", None),
    ("Poisson, 3 coordinates", "--source 1 --dim 3 --boundary dirichlet", None),
]
FIGURES = [
    ("convergence, 8 replicas", "run.h5"),
    ("slice of a network, d = 8", "run.h5 --kind slice"),
    ("slice of a grid", "diagonal.h5"),
    ("densities of a network, d = 8", "run.h5 --kind density"),
    ("densities of a grid, d = 32", "sites.h5 --kind density"),
]


def timed(command, folder):
    start = time.perf_counter()
    done = subprocess.run(shlex.split(command), cwd=folder, capture_output=True, text=True,
                          check=True)
    return done.stdout, time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        print("| Problem | Status | Accuracy | True error | Seconds |\n|---|---|--:|--:|--:|")
        for name, arguments, exact in PROBLEMS:
            text, seconds = timed(f"barron-reference --json {arguments}", folder)
            result = json.loads(text)
            error = "" if exact is None else f"{abs(result['energy'] - exact):.0e}"
            print(f"| {name} | {result['status']} | {result['accuracy']:.0e} | {error} "
                  f"| {seconds:.2f} |", flush=True)
        timed(f"barron ground --method flow --dim 8 {DIAGONAL} --steps 2000 --replicas 8 "
              "--reference diagonal.h5 --output run.h5", folder)
        print("\n| Figure | Seconds |\n|---|--:|")
        for name, arguments in FIGURES:
            _, seconds = timed(f"barron-plot {arguments} --output figure.png", folder)
            print(f"| {name} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
