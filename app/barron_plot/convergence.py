"""Histories of runs: a panel a quantity, a curve a file, and a band over its replicas."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Optional

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .results import Array, History, InputError, Result
from .style import add_legend, line_style, literal, make_panels

DEFAULT_QUANTITIES = ("energy", "energy_error", "l2_error")
LABELS = {
    "step": "step",
    "seconds": "time (s)",
    "energy_error": r"energy error $|E - E_\mathrm{ref}|$",
    "energy": "energy $E$",
    "l2_error": "relative $L^2$ error",
    "variance": "variance of the local energy",
}
# These tend to the eigenvalue, so they get the reference line and a linear scale.
ENERGIES = ("energy", "multiplier")
REFERENCE_STYLE = {"color": "black", "linestyle": (0, (4, 2)), "linewidth": 0.9}
BAND_ALPHA = 0.2


@dataclass
class Run:
    result: Result
    reference: float  # NaN without one.
    style: dict[str, str]

    def column(self, history: History, name: str) -> Optional[Array]:
        if name == "energy_error" and np.isfinite(self.reference) and "energy" in history:
            return np.asarray(np.abs(history["energy"] - self.reference))
        return history.get(name)

    def table(self, name: str) -> Array:
        """Replicas × the steps that all of them recorded; empty if the quantity is unknown."""
        histories = [history for history in self.result.histories if "step" in history]
        columns = [self.column(history, name) for history in histories]
        if not columns or any(column is None for column in columns):
            return np.empty((0, 0))
        common = reduce(np.intersect1d, [history["step"] for history in histories])
        return np.array([
            np.asarray(column)[np.searchsorted(history["step"], common)]
            for history, column in zip(histories, columns)
        ])

    def has(self, name: str) -> bool:
        return bool(np.isfinite(self.table(name)).any())

    def measured(self, name: str) -> float:
        """The final value, from points that training did not see."""
        if name == "energy_error":
            return abs(self.result.number("energy") - self.reference)
        return self.result.number(name) if name in DEFAULT_QUANTITIES else np.nan


def draw_run(axes: Axes, run: Run, name: str, against: str) -> None:
    times, values = run.table(against).mean(axis=0), run.table(name)
    shown = (times > 0) | (run.table("step")[0].max() == 0)
    times, values = times[shown], values[:, shown]
    colour = run.style["color"]
    axes.plot(times, values.mean(axis=0), marker="." if len(times) == 1 else "", **run.style)
    if len(values) > 1:
        axes.fill_between(times, values.min(axis=0), values.max(axis=0), color=colour,
                          alpha=BAND_ALPHA, linewidth=0)
    axes.plot(times[-1:], [run.measured(name)], "o", color=colour, markersize=4.5,
              markeredgecolor="white", markeredgewidth=0.6, zorder=3)


def draw_panel(axes: Axes, runs: list[Run], name: str, against: str, scale: str) -> None:
    present = [run for run in runs if run.has(name)]
    for run in present:
        draw_run(axes, run, name, against)
    values = np.concatenate([run.table(name).ravel() for run in present])
    if name in ENERGIES:
        for reference in {run.reference for run in runs if np.isfinite(run.reference)}:
            axes.axhline(reference, zorder=2.5, **REFERENCE_STYLE)
        axes.ticklabel_format(axis="y", useOffset=False)
    elif np.nanmin(values) >= 0 and np.nanmax(values) > 0:
        axes.set_yscale("log", nonpositive="mask")
        low, high = np.log10(axes.get_ylim())
        if high - low < 2:  # Fewer than two labelled ticks might show.
            axes.set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
            axes.tick_params(axis="y", which="minor", labelleft=False)
    if axes.dataLim.x1 > 10 * axes.dataLim.x0 > 0:  # Less than a decade has no ticks to show.
        axes.set_xscale(scale)
    axes.set(xlabel=LABELS[against], ylabel=LABELS.get(name, literal(name)))
    axes.grid()


def legend_entries(runs: list[Run], names: list[str]) -> list[tuple[Any, str]]:
    entries = [(Line2D([], [], **run.style), literal(run.result.label)) for run in runs]
    if any(name in ENERGIES for name in names) and any(np.isfinite(r.reference) for r in runs):
        entries.append((Line2D([], [], **REFERENCE_STYLE), "reference"))
    counts = {len(run.result.histories) for run in runs} - {1}
    if counts:
        label = f"range of {min(counts)} runs" if len(counts) == 1 else "range of the runs"
        entries.append((Patch(color="0.3", alpha=BAND_ALPHA, linewidth=0), label))
    if any(np.isfinite(run.measured(name)) for run in runs for name in names):
        marker = Line2D([], [], linestyle="", marker="o", markersize=4, color="0.3")
        entries.append((marker, "final measurement"))
    return entries


def chosen_quantities(runs: list[Run], asked: list[str]) -> list[str]:
    columns = {name for run in runs for history in run.result.histories for name in history}
    known = sorted(name for name in columns | {"energy_error"} if any(r.has(name) for r in runs))
    names = asked or [name for name in DEFAULT_QUANTITIES if name in known]
    if not asked and names == ["energy"] and "variance" in known:
        names.append("variance")  # Without a reference it is what shows convergence.
    if not names or not known:
        raise InputError("there is no history to draw yet; try --kind slice")
    for name in names:
        if name not in known:
            raise InputError(f"--show: the histories have no '{name}', only {', '.join(known)}")
    return names


def convergence_figure(results: list[Result], quantities: list[str], against: str,
                       scale: str) -> Figure:
    """A barron-reference file beside other files gives the reference energy."""
    references = [result for result in results if result.is_reference]
    curves = [result for result in results if not result.is_reference] or references
    if len(references) > 1 and curves is not references:
        raise InputError("give at most one file of barron-reference beside the runs")

    def reference_for(result: Result) -> float:
        if result.is_reference:
            return np.nan
        return references[0].number("energy") if references else result.number("reference_energy")

    runs = [Run(result, reference_for(result), line_style(k)) for k, result in enumerate(curves)]
    # A reference's history holds the energies of its parts, so only its accuracy tells much.
    names = chosen_quantities(runs, quantities or ["accuracy"] * (curves is references))
    figure, panels = make_panels(len(names))
    for axes, name in zip(panels, names):
        draw_panel(axes, runs, name, against, scale)
    add_legend(figure, legend_entries(runs, names))
    return figure
