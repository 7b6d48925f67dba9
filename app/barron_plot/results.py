"""What a figure needs from a result file, which docs/files.md describes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
History = dict[str, Array]

FORMAT_VERSION = 1


class InputError(Exception):
    """Something the user gave is wrong; the message names it."""


@dataclass
class Result:
    path: Path
    label: str
    dimension: int
    problem: dict[str, Any]
    outcome: dict[str, Any]
    histories: list[History]  # One a replica.

    @property
    def is_reference(self) -> bool:
        return bool(self.outcome["method"] == "grid")

    @property
    def is_poisson(self) -> bool:
        return bool(self.outcome["equation"] == "poisson")

    @property
    def is_open(self) -> bool:
        return str(self.problem.get("boundary")).strip().lower() == "open"

    def number(self, name: str) -> float:
        """An entry of /result; NaN if it is unknown, as it is while the job runs."""
        return float(self.outcome.get(name, np.nan))


def attributes(group: h5py.Group) -> dict[str, Any]:
    return {
        name: value.decode(errors="replace") if isinstance(value, bytes) else value
        for name, value in group.attrs.items()
    }


def history_in(run: h5py.Group) -> History:
    return {name: np.asarray(column, dtype=float) for name, column in run["history"].items()}


def read_result(path: Path, label: str) -> Result:
    if not path.is_file():
        raise InputError(f"cannot read '{path}': there is no such file")
    try:
        # A running job replaces its file whole, so no lock is needed.
        with h5py.File(path, "r", locking=False) as file:
            header = attributes(file)
            if header.get("format") != "barron":
                raise InputError(f"'{path}' is not a result file of barron")
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(f"'{path}' was written by a later version of barron")
            problem = attributes(file["problem"])
            runs = list(file["replicas"].values()) if "replicas" in file else [file]
            histories = [history_in(run) for run in runs if "history" in run]
            outcome = attributes(file["result"])
            return Result(path, label, int(problem["dim"]), problem, outcome, histories)
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cannot read '{path}' as a result file: {error}") from error
