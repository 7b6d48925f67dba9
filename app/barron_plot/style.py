"""The look that all figures share, and how they are saved."""

import math
import re
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .results import InputError

FORMATS = (".png", ".pdf", ".svg")
PANEL_INCHES = (3.5, 2.8)
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
DASHES = ("-", "--", ":", "-.")
SETTINGS = {
    "font.size": 9,
    "axes.titlesize": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "grid.color": "0.9",
    "axes.axisbelow": True,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-3, 5),
    "figure.constrained_layout.wspace": 0.05,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "text.usetex": False,
}


def literal(text: str) -> str:
    """The user's text, so that matplotlib shows it as typed and not as mathematics."""
    printable = "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in text)
    return printable.replace("$", r"\$")


def coordinate_label(name: str) -> str:
    return re.sub(r"x(\d+)", r"$x_{\1}$", name)


def line_style(index: int) -> dict[str, str]:
    turn, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": DASHES[turn % len(DASHES)]}


def make_panels(count: int, most_columns: int = 3) -> tuple[Figure, list[Axes]]:
    matplotlib.rcParams.update(SETTINGS)
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    width, height = PANEL_INCHES
    figure = Figure((max(width * columns, 4.2), height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def add_legend(figure: Figure, entries: list[tuple[Any, str]]) -> None:
    """Puts the legend under the panels, where it hides no curve. Labels are already literal."""
    width = figure.get_figwidth()
    widest = 0.6 + 0.065 * max(len(label) for _, label in entries)
    columns = max(1, min(len(entries), int(width / widest)))
    # Set afterwards, since matplotlib would drop a label that starts with an underscore.
    legend = figure.legend([handle for handle, _ in entries], [" "] * len(entries),
                           loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns)
    for text, (_, label) in zip(legend.get_texts(), entries):
        text.set_text(label)


def check_output(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"--output: '{path}' must end in .png, .pdf or .svg")
    if not path.parent.is_dir():
        raise InputError(f"--output: there is no folder '{path.parent}'")


def save(figure: Figure, path: Path, dpi: int) -> None:
    try:
        figure.savefig(path, dpi=dpi, bbox_inches="tight", pad_inches=0.05)
    except OSError as error:
        raise InputError(f"--output: cannot write '{path}': {error.strerror}") from error
