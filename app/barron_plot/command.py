"""The command line of barron-plot."""

import argparse
import difflib
import re
import sys
from pathlib import Path
from typing import NoReturn

from matplotlib.figure import Figure

from .convergence import convergence_figure
from .evaluation import Evaluator
from .results import InputError, Result, read_result
from .states import density_figure, slice_figure
from .style import check_output, literal, save

EXAMPLES = """examples:
  barron-plot run.h5 --output convergence.png
  barron-plot flow.h5 natural.h5 reference.h5 --against seconds --output both.pdf
  barron-plot run.h5 --kind slice --axes x1,x3 --at x2=0.25 --state 2 --output slice.svg
  barron-plot run.h5 --kind density --axes x1,x16 --output density.png
"""
# The kinds of figure that each option applies to.
KINDS_OF = {
    "show": ["convergence"],
    "against": ["convergence"],
    "linear": ["convergence"],
    "axes": ["slice", "density"],
    "state": ["slice", "density"],
    "at": ["slice"],
    "plugin": ["slice"],
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def words(text: str) -> list[str]:
    return [word.strip().lower() for word in text.split(",")]


def coordinates(text: str) -> list[str]:
    numbers = [re.fullmatch(r"x?0*([1-9][0-9]*)", word) for word in words(text)]
    if not all(numbers):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of coordinates such as x1,x3")
    return [f"x{number[1]}" for number in numbers if number]


def make_parser() -> Parser:
    parser = Parser(prog="barron-plot", epilog=EXAMPLES, allow_abbrev=False,
                    description="Draws result files of barron and barron-reference.",
                    formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("files", metavar="FILE.h5", type=Path, nargs="+", help="results, finished or running")
    add("--output", metavar="FIGURE", type=Path, required=True, help="a .png, .pdf or .svg file")
    add("--kind", type=str.lower, choices=["convergence", "slice", "density"],
        help="default: convergence, but slice for a reference alone or with a slice's options")
    add("--label", action="append", default=[], help="a file's name in the legend; one a file")
    add("--title", help="text above the figure")
    add("--dpi", type=int, default=200, help="dots per inch, 30 to 1200 (default 200)")
    add = parser.add_argument_group("convergence").add_argument
    add("--show", metavar="LIST", type=words,
        help="columns of the history, a panel each (default: energy,energy_error,l2_error)")
    add("--against", choices=["step", "seconds"], help="the horizontal axis (default: step)")
    add("--linear", action="store_true", default=None, help="make that axis linear")
    add = parser.add_argument_group("slice and density").add_argument
    add("--axes", metavar="LIST", type=coordinates, help="the coordinates to show, such as x1,x3")
    add("--state", metavar="K", type=int, help="counted from 1, the ground state (default 1)")
    add("--at", metavar="xK=VALUE", action="append",
        help="where a slice holds another coordinate (default: the middle); repeatable")
    add("--plugin", metavar="FILE.so", help="the run's plugin, without which a slice omits W")
    return parser


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = make_parser()
    known = set(re.findall(r"--[a-z]+", parser.format_help()))
    for word in arguments:
        name = word.partition("=")[0]
        if re.fullmatch(r"--[\w-]+", name) and name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            advice = f"; did you mean {near[0]}?" if near else ""
            raise InputError(f"unknown option '{name}'{advice}")
    options = parser.parse_intermixed_args(arguments)
    if not 30 <= options.dpi <= 1200:
        raise InputError("--dpi must be from 30 to 1200")
    if len(options.label) > len(options.files):
        raise InputError("--label is given more often than there are files")
    return options


def read_results(paths: list[Path], labels: list[str]) -> list[Result]:
    distinct = len({path.stem for path in paths}) == len(paths)
    names = [path.stem if distinct else str(path.with_suffix("")) for path in paths]
    return [read_result(path, label) for path, label in zip(paths, labels + names[len(labels):])]


def kind_of(options: argparse.Namespace, results: list[Result]) -> str:
    given = [name for name in KINDS_OF if getattr(options, name) is not None]
    only_references = all(result.is_reference for result in results)
    implied = KINDS_OF[given[0]][0] if given else "slice" if only_references else "convergence"
    kind: str = options.kind or implied
    for name in given:
        if kind not in KINDS_OF[name]:
            raise InputError(f"--{name} is for --kind {' or '.join(KINDS_OF[name])}, not {kind}")
    return kind


def draw(options: argparse.Namespace, barron: Path) -> Figure:
    results = read_results(options.files, options.label)
    kind = kind_of(options, results)
    if kind == "convergence":
        return convergence_figure(results, options.show or [], options.against or "step",
                                  "linear" if options.linear else "log")
    state = 1 if options.state is None else options.state
    evaluator = Evaluator(barron, state, options.at or [], options.plugin)
    figure_of = slice_figure if kind == "slice" else density_figure
    return figure_of(results, evaluator, options.axes or [])


def main(arguments: list[str], barron: Path) -> int:
    try:
        options = parse(arguments)
        check_output(options.output)
        figure = draw(options, barron)
        if options.title:
            figure.suptitle(literal(options.title))
        save(figure, options.output, options.dpi)
    except (InputError, OSError) as error:
        print(f"barron-plot: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0
