#!/usr/bin/python3
"""Kills runs at random moments, resumes them, and compares them bit for bit with unbroken runs.

    source jobs/local.sh && tests/bench/kill_and_resume.py --kills 200
"""

import argparse
import contextlib
import itertools
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py

GROUND = ["ground", "--dim", "3", "--bond", "-20*cos(pi*(x-y))"]
POISSON = ["poisson", "--dim", "2", "--source", "cos(pi*x1)*cos(2*pi*x2)"]
METHODS = {
    "flow": ["--method", "flow", "--particles", "64", "--batch", "64", "--steps", "6000"],
    "natural": ["--tolerance", "0", "--batch", "512", "--steps", "40"],
}
PROBLEMS = {"ground": GROUND, "poisson": POISSON, "replicas": [*GROUND, "--replicas", "2"]}
# Rank counts vary with the problems, so that the first few kills already cover them all.
CASES = [
    (method, problem, (turn + index) % 3 + 1)
    for turn in range(3)
    for index, problem in enumerate(PROBLEMS)
    for method in METHODS
]


def bits(path: Path) -> dict[str, bytes]:
    """Every number of the solution, the history and the result, except times."""
    found = {}

    def add(name: str, item: h5py.HLObject) -> None:
        entries = {f"{name}/{key}": value for key, value in item.attrs.items()}
        if isinstance(item, h5py.Dataset):
            entries[name] = item[()]
        for key, value in entries.items():
            if "seconds" not in key and "state" not in key.split("/"):
                found[key] = value.encode() if isinstance(value, str) else value.tobytes()

    with h5py.File(path) as file:
        file.visititems(add)
    return found


def start(ranks: int, arguments: list[str], output: Path) -> subprocess.Popen[bytes]:
    """Returns once the first checkpoint is there."""
    launcher = ["mpirun", "--mca", "odls_base_sigkill_timeout", "0", "-n", str(ranks)]
    command = [*(launcher if ranks > 1 else []), "barron", *arguments, "--output", str(output)]
    process = subprocess.Popen(
        [*command, "--checkpoint-every", "0.02", "--progress", "none"],
        stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
    )
    while not output.exists() and process.poll() is None:
        time.sleep(0.002)
    return process


def finish(process: subprocess.Popen[bytes]) -> None:
    errors = process.communicate()[1]
    if process.returncode not in (0, 3):
        sys.exit(f"{process.args!r} exited {process.returncode}: {errors.decode()}")


def kill(process: subprocess.Popen[bytes], ranks: int) -> None:
    victims = [process.pid]
    if ranks > 1:
        listed = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, check=False)
        victims = [int(word) for word in listed.stdout.split()]
    for victim in victims:
        with contextlib.suppress(ProcessLookupError):
            os.kill(victim, signal.SIGKILL)
    process.communicate()


def kill_once(ranks: int, arguments: list[str], output: Path, delay: float) -> None:
    """Tries earlier moments until the kill lands before the run's end."""
    while True:
        output.unlink(missing_ok=True)
        process = start(ranks, arguments, output)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(delay)
        if process.poll() is None:
            kill(process, ranks)
        with h5py.File(output) as file:
            if file["result"].attrs["status"] == "running":
                return
        delay /= 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--method", choices=list(METHODS))
    options = parser.parse_args()
    chance = random.Random(options.seed)
    cases = [case for case in CASES if options.method in (None, case[0])]
    unbroken = {}
    tally = {case: [0, 0] for case in cases[: options.kills]}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "run.h5")
        for case in itertools.islice(itertools.cycle(cases), options.kills):
            method, problem, ranks = case
            arguments = [*PROBLEMS[problem], *METHODS[method]]
            if case not in unbroken:
                output.unlink(missing_ok=True)
                process = start(ranks, arguments, output)
                begun = time.monotonic()
                finish(process)
                unbroken[case] = (time.monotonic() - begun, bits(output))
            seconds, expected = unbroken[case]
            kill_once(ranks, arguments, output, chance.uniform(0, seconds))
            finish(start(ranks, ["resume", str(output)], output))
            found = bits(output)
            wrong = sorted({key for key, _ in found.items() ^ expected.items()})
            if wrong:
                print(f"{case} differs in {wrong[:6]}", file=sys.stderr)
            tally[case][0] += 1
            tally[case][1] += not wrong
    print("| Method | Run | Ranks | Kills | Same bits |\n|---|---|---|---|---|")
    for case, counts in sorted(tally.items()):
        print("|", " | ".join(map(str, [*case, *counts])), "|")
    return 0 if all(kills == same for kills, same in tally.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
