"""Values of a solution. They all come from barron, which alone knows the networks."""

import io
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import numpy as np

from .results import Array, InputError, Result

Table = dict[str, Array]


@dataclass
class Evaluator:
    barron: Path
    state: int
    held: list[str]  # As in `--at x3=0.5`.
    plugin: Optional[str]

    def table(self, command: str, result: Result, options: list[str], points: str = "") -> Table:
        done = subprocess.run(
            [self.barron, command, result.path.absolute(), f"--state={self.state}", *options],
            input=points, capture_output=True, text=True, errors="replace", check=False,
        )
        if done.returncode != 0:
            message = done.stderr.strip().removeprefix("barron: ")
            raise InputError(message) if done.returncode == 2 else OSError(message)
        text = io.StringIO(done.stdout)
        names = text.readline().strip().split(",")
        return dict(zip(names, np.loadtxt(text, delimiter=",", ndmin=2).T))

    def potential_options(self, result: Result) -> list[str]:
        """A plugin is loaded only if the command line names it; otherwise W is left out."""
        if not result.problem.get("plugin"):
            return ["--with-potential"]
        return ["--with-potential", f"--plugin={self.plugin}"] if self.plugin else []

    def slice(self, result: Result, axes: list[str]) -> Table:
        """The coordinates, u, and W or f, as arrays with one dimension for each of `axes`."""
        side = 801 if len(axes) == 1 else 201 if result.dimension <= 16 else 81
        options = self.potential_options(result)
        grid = [f"--grid={side}", f"--axes={','.join(axes)}", *(f"--at={at}" for at in self.held)]
        table = self.table("eval", result, grid + options)
        while result.is_open:
            points = closer_points(table, axes, result.dimension)
            if points is None:
                break
            table = self.table("eval", result, ["--points=-", *options], points)
        order = np.lexsort([table[name] for name in reversed(axes)])
        return {name: column[order].reshape([side] * len(axes)) for name, column in table.items()}

    def density(self, result: Result, axes: list[str]) -> dict[str, tuple[Array, Array]]:
        """For each of `axes`, positions and the density there."""
        table = self.table("density", result, [f"--axes={','.join(axes)}"])
        return {name: (table[name], table[f"density_{name}"]) for name in axes}


def closer_points(table: Table, axes: list[str], dimension: int) -> Optional[str]:
    """The table's points shrunk onto the state, as CSV; None if the state fills them already."""
    size = np.abs(table["u"])
    visible = size >= 2e-3 * size.max()
    points = {f"x{i + 1}": table[f"x{i + 1}"] for i in range(dimension)}
    least_share = 1.0
    for name in axes:
        x = points[name]
        spacing = np.diff(np.unique(x)[:2])[0]
        low, high = x[visible].min() - spacing, x[visible].max() + spacing
        share = (high - low) / np.ptp(x)
        points[name] = low + (x - x.min()) * share
        least_share = min(least_share, share)
    if least_share > 0.85:
        return None
    text = io.StringIO()
    np.savetxt(text, np.column_stack(list(points.values())), delimiter=",")
    return text.getvalue()
