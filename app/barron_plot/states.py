"""Pictures of a solution: slices of u and W, and one-coordinate densities."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .evaluation import Evaluator, Table
from .results import Array, InputError, Result
from .style import add_legend, coordinate_label, line_style, literal, make_panels

LABELS = {"W": "potential $W$", "f": "source $f$"}


def label_of(name: str, result: Result, state: int) -> str:
    if name != "u":
        return LABELS[name]
    if result.is_poisson:
        return "solution $u$"
    return "ground state $u$" if state == 1 else f"state {state}, $u$"


def quantities_in(table: Table) -> list[str]:
    return [name for name in ("u", *LABELS) if name in table]


def without_poles(values: Array) -> Array:
    """If the values reach infinity, hides those so near it that they would flatten the rest."""
    finite = np.isfinite(values)
    if finite.all() or not finite.any():
        return values
    low, high = np.percentile(values[finite], [10, 90])
    margin = 2 * (high - low)
    return np.where((low - margin <= values) & (values <= high + margin), values, np.nan)


def span_of(arrays: list[Array]) -> tuple[float, float]:
    return min(array.min() for array in arrays), max(array.max() for array in arrays)


def held_text(table: Table, axes: list[str], dimension: int) -> str:
    """Where the slice lies in the other coordinates."""
    held = {f"x{i + 1}": table[f"x{i + 1}"].flat[0] for i in range(dimension)}
    held = {name: value for name, value in held.items() if name not in axes}
    if len(held) > 3 and len(set(held.values())) == 1:
        return f"other coordinates at {next(iter(held.values())):.3g}"
    parts = [f"{coordinate_label(name)} = {value:.3g}" for name, value in held.items()]
    return ", ".join(parts[:3] + ["…"] * (len(parts) > 3))


def colours_for(name: str, values: Array, positive: bool) -> dict[str, Any]:
    """Diverging colours for a function with two signs, unless it ought to be `positive`."""
    values = values[np.isfinite(values)]
    if name == "W" or values.size == 0:
        return {"cmap": "cividis"}
    largest = np.abs(values).max()
    if not positive and values.min() < -0.02 * largest:
        return {"cmap": "RdBu_r", "vmin": -largest, "vmax": largest}
    return {"cmap": "viridis", "vmin": min(values.min(), 0), "vmax": largest}


def draw_contours(panel: Axes, table: Table, axes: list[str]) -> None:
    """Outlines the wells, which colours alone lose beside steep walls."""
    values = table["W"][np.isfinite(table["W"])]
    if values.size == 0:
        return
    levels = np.unique(np.quantile(values, [0.02, 0.08, 0.2, 0.4, 0.7]))
    levels = levels[(values.min() < levels) & (levels < values.max())]
    if levels.size > 0:
        panel.contour(*(table[axis] for axis in axes), table["W"], levels, colors="white",
                      linewidths=0.4, linestyles="solid", alpha=0.7)


def map_figure(results: list[Result], tables: list[Table], axes: list[str], state: int) -> Figure:
    """Each file's u, then the first file's W or f, and any other's that differs."""
    maps = [(result, table, "u") for result, table in zip(results, tables)]
    for result, table in zip(results, tables):
        for name in quantities_in(table)[1:]:
            if not any(n == name and alike(t[n], table[n]) for _, t, n in maps):
                maps.append((result, table, name))
    figure, panels = make_panels(len(maps), 2 if len(maps) == 4 else 3)
    for panel, (result, table, name) in zip(panels, maps):
        # Panels of one quantity share their colours.
        together = np.concatenate([t[name].ravel() for _, t, n in maps if n == name])
        positive = name == "u" and state == 1 and not result.is_poisson
        image = panel.pcolormesh(*(table[axis] for axis in axes), table[name], shading="gouraud",
                                 rasterized=True, **colours_for(name, together, positive))
        if name == "W":
            draw_contours(panel, table, axes)
        figure.colorbar(image, ax=panel, pad=0.02, label=label_of(name, result, state))
        panel.set(xlabel=coordinate_label(axes[0]), ylabel=coordinate_label(axes[1]))
        several = sum(other == name for _, _, other in maps) > 1
        parts = [literal(result.label) * several, held_text(table, axes, result.dimension)]
        panel.set_title("\n".join(part for part in parts if part))
    return figure


def alike(one: Array, other: Array) -> bool:
    return one.shape == other.shape and np.allclose(one, other, atol=0, equal_nan=True)


def add_files_legend(figure: Figure, results: list[Result]) -> None:
    if len(results) > 1:
        add_legend(figure, [(Line2D([], [], **curve_style(result, k)), literal(result.label))
                            for k, result in enumerate(results)])


def curve_style(result: Result, index: int) -> dict[str, Any]:
    """A reference after other files is dashed, so that a curve which agrees shows through."""
    style: dict[str, Any] = dict(line_style(index))
    if result.is_reference and index > 0:
        style["linestyle"] = (0, (4, 3))
    return style


def line_figure(results: list[Result], tables: list[Table], axis: str, state: int) -> Figure:
    names = list(dict.fromkeys(name for table in tables for name in quantities_in(table)))
    figure, panels = make_panels(len(names))
    for panel, name in zip(panels, names):
        for k, (result, table) in enumerate(zip(results, tables)):
            if name in table:
                panel.plot(table[axis], table[name], **curve_style(result, k))
        panel.set(xlabel=coordinate_label(axis), ylabel=label_of(name, results[0], state),
                  xlim=span_of([table[axis] for table in tables]),
                  title=held_text(tables[0], [axis], results[0].dimension))
        panel.grid()
    add_files_legend(figure, results)
    return figure


def slice_figure(results: list[Result], evaluator: Evaluator, axes: list[str]) -> Figure:
    axes = axes or ["x1", "x2"][:min(result.dimension for result in results)]
    if len(axes) > 2:
        raise InputError("--axes: a slice spans one or two coordinates")
    tables = [evaluator.slice(result, axes) for result in results]
    for table in tables:
        table.update({name: without_poles(table[name]) for name in LABELS if name in table})
    if len(axes) == 1:
        return line_figure(results, tables, axes[0], evaluator.state)
    return map_figure(results, tables, axes, evaluator.state)


def density_figure(results: list[Result], evaluator: Evaluator, axes: list[str]) -> Figure:
    dimension = min(result.dimension for result in results)
    axes = axes or [f"x{i}" for i in sorted({1, min(2, dimension), dimension // 2 + 1})]
    densities = [evaluator.density(result, axes) for result in results]
    figure, panels = make_panels(len(axes))
    for panel, axis in zip(panels, axes):
        for k, (result, density) in enumerate(zip(results, densities)):
            style = curve_style(result, k)
            panel.plot(*density[axis], **style)
            if len(results) == 1:
                panel.fill_between(*density[axis], color=style["color"], alpha=0.15, linewidth=0)
        of_state = f", state {evaluator.state}" * (evaluator.state > 1)
        panel.set(xlabel=coordinate_label(axis), xmargin=0,
                  ylabel=f"density of {coordinate_label(axis)}{of_state}")
        if results[0].is_open:
            curves = [density[axis] for density in densities]
            panel.set_xlim(span_of([x[y > 1e-4 * y.max()] for x, y in curves]))
        panel.set_ylim(0, 1.08 * max(density[axis][1].max() for density in densities))
        panel.grid()
    add_files_legend(figure, results)
    return figure
