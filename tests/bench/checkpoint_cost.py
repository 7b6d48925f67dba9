#!/usr/bin/python3
"""Times a checkpoint, written to the current folder, against the default interval of a minute.

    source jobs/local.sh && tests/bench/checkpoint_cost.py

With --checkpoint-every 0 a run saves after every slice of steps. The time between two versions of
its file, less that of the steps between them, is the cost of one checkpoint.
"""

import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import h5py

INTERVAL = 60
CHECKPOINTS = 20
CASES = {
    "flow, d = 8, m = 1000": "--method flow --dim 8 --particles 1000 --site '10*cos(2*pi*x)'",
    "natural, chain of 32": "--dim 32 --bond '-20*cos(pi*(x-y))'",
    "natural, cloud of 300": "--dim 300 --site '40*cos(2*pi*x)' --pair '0.3*exp(-8*(x-y)^2)'",
}


def await_versions(path: Path, count: int, process: subprocess.Popen[bytes]) -> None:
    seen = set()
    while len(seen) < count:
        if process.poll() is not None:
            raise SystemExit(f"{process.args!r} exited {process.returncode}")
        if path.exists():
            seen.add(os.stat(path).st_mtime_ns)
        time.sleep(0.0005)


def seconds_not_training(path: Path) -> float:
    with h5py.File(path) as file:
        return float(file["result"].attrs["seconds"] - file["result"].attrs["train_seconds"])


def main() -> None:
    print("| Run | File | Checkpoint | Share of a minute |\n|---|---|---|---|")
    for name, arguments in CASES.items():
        with tempfile.TemporaryDirectory(dir=".") as folder:
            path = Path(folder, "run.h5")
            command = ["barron", "ground", *shlex.split(arguments), "--output", str(path)]
            command += "--steps 1e9 --tolerance 0 --checkpoint-every 0 --progress none".split()
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
                await_versions(path, 2, run)
                before = seconds_not_training(path)
                await_versions(path, CHECKPOINTS + 1, run)
                cost = (seconds_not_training(path) - before) / CHECKPOINTS
                run.terminate()
                run.communicate()
            size = path.stat().st_size / 1e6
        print(f"| {name} | {size:.2f} MB | {1e3 * cost:.1f} ms | {cost / INTERVAL:.3%} |")


if __name__ == "__main__":
    main()
