#!/usr/bin/env python3
"""Prints the barron --json reports in a folder as one tab-separated table."""

import argparse
import csv
import json
import math
import sys
from pathlib import Path

COLUMNS = "status energy error accuracy l2_error steps train_seconds seconds ranks".split()


def place(report: Path) -> tuple[float, str]:
    """Reports named NAME=NUMBER come in the order of their numbers."""
    try:
        return float(report.stem.rpartition("=")[2]), report.stem
    except ValueError:
        return math.inf, report.stem


def row_of(report: Path) -> dict[str, object]:
    result = json.loads(report.read_text())
    row: dict[str, object] = {"run": report.stem}
    row.update({name: result.get(name) for name in COLUMNS})
    for state, energy in enumerate(result["energies"][1:], 1):
        row[f"energy_{state}"] = energy
    for name, observable in result["observables"].items():
        row[f"<{name}>"] = observable["value"]
        row[f"<{name}> error"] = observable["error"]
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    rows = [row_of(path) for path in sorted(parser.parse_args().folder.glob("*.json"), key=place)]
    names = dict.fromkeys(["run", *COLUMNS, *(name for row in rows for name in row)])
    writer = csv.DictWriter(sys.stdout, names, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
