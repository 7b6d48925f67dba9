#!/usr/bin/python3
"""Times `barron eval` on a million points in 8 dimensions. The programs must be on PATH."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

PROBLEM = ["--dim", "8", "--potential", "-100*cos(2*pi*(x1-x2))"]
SOLVERS = {
    "natural": ["barron", "ground", "--budget", "2", "--progress", "none"],
    "flow": ["barron", "ground", "--method", "flow", "--budget", "2", "--progress", "none"],
    "reference": ["barron-reference"],
}


def measure(command):
    """Elapsed seconds and peak megabytes, from GNU time."""
    done = subprocess.run(["time", "--format", "%e %M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, check=True)
    seconds, kilobytes = done.stderr.split()[-2:]
    return float(seconds), float(kilobytes) / 1024


def main():
    print("| File | u, s | u and gradient, s | Peak memory, MB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        points = Path(folder) / "points.csv"
        np.savetxt(points, np.random.default_rng(0).random((1_000_000, 8)), delimiter=",")
        for name, solver in SOLVERS.items():
            result = Path(folder) / f"{name}.h5"
            subprocess.run([*solver, *PROBLEM, "--output", result], capture_output=True, check=True)
            command = ["barron", "eval", result, "--points", points]
            plain, _ = measure(command)
            with_gradient, megabytes = measure([*command, "--gradient"])
            print(f"| {name} | {plain:.2f} | {with_gradient:.2f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
