"""Random problems with known answers, for judging `accuracy`."""

import json
import math
import random
import subprocess
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Known:
    """Arguments of `barron ground`, the lowest levels, and how well those are known."""

    arguments: list[str]
    levels: list[float]
    uncertainty: float = 0.0


def by_reference(arguments: list[str], tolerance: float) -> Known:
    command = ["barron-reference", *arguments, "--tolerance", f"{tolerance:g}", "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return Known(arguments, result["energies"], max(result["accuracies"]))


def waves(rng: random.Random, sites: list[int], size: float, periodic: bool = False) -> str:
    """A few plane waves in the given coordinates."""
    terms = []
    for _ in range(3):
        numbers = [2 * math.pi * rng.choice([-1, 1]) if periodic else rng.uniform(-7, 7)
                   for _ in sites]
        phase = "+".join(f"({k!r})*x{site}" for k, site in zip(numbers, sites))
        terms.append(f"{rng.uniform(0.2, 1) * size:.3f}*cos({phase}+{rng.random() * 6:.2f})")
    return "+".join(terms)


def boxed(rng: random.Random) -> Known:
    """Two or three coordinates, with each kind of wall, and sometimes several levels."""
    dim = rng.choice([2, 2, 2, 3])
    boundary = rng.choice(["neumann", "dirichlet", "periodic"])
    size = rng.choice([3, 30, 300]) if dim == 2 else 20
    potential = waves(rng, list(range(1, dim + 1)), size, boundary == "periodic")
    return by_reference(["--dim", str(dim), "--boundary", boundary, "--potential", potential,
                         "--states", str(rng.choice([1, 1, 3]) if dim == 2 else 1)],
                        1e-9 if dim == 2 else 1e-7)


def open_well(rng: random.Random) -> Known:
    """An anharmonic well away from the origin, in all of the plane."""
    a, b = (f"(x{k}-({rng.uniform(-20, 20):.2f}))" for k in (1, 2))
    potential = (f"{rng.uniform(-2, 2):.2f}*{a}^2+{rng.uniform(0.1, 2):.2f}*{a}^4+{b}^2"
                 f"+{rng.uniform(0, 1):.2f}*{a}^2*{b}^2+{rng.uniform(-1, 1):.2f}*{a}*{b}+0.3*{a}")
    return by_reference(["--dim", "2", "--boundary", "open", "--kinetic", "0.5", "--potential",
                         potential, "--states", str(rng.choice([1, 2]))], 1e-9)


def two_wells(rng: random.Random) -> Known:
    """A narrow deep well beside a broad shallow one, either of which may hold the state."""
    width = rng.uniform(0.015, 0.04)
    x, y = rng.uniform(0.65, 0.9), rng.uniform(0.65, 0.9)
    potential = (f"-{rng.uniform(50, 250):.1f}*exp(-((x1-0.3)^2+(x2-0.3)^2)/0.08)"
                 f"-{rng.uniform(1.2, 2.6) / width**2:.1f}"
                 f"*exp(-((x1-{x:.3f})^2+(x2-{y:.3f})^2)/{width:.4f}^2)")
    return by_reference(["--dim", "2", "--potential", potential], 1e-6)


def rough(rng: random.Random) -> Known:
    """A kink or a step in one coordinate."""
    at = rng.choice([0.25, 0.375, 0.5, 0.625])
    shape = rng.choice([f"abs(x1-{at})", f"(x1>{at})"])
    return by_reference(["--dim", "1", "--potential", f"{rng.uniform(20, 400):.1f}*{shape}+9*x1"],
                        1e-7)


def groups(rng: random.Random) -> Known:
    """A sum over independent pairs of coordinates."""
    count = rng.choice([2, 3, 5])
    potential = "+".join(waves(rng, [k + 1, k + 1 + count], 25) for k in range(count))
    return by_reference(["--dim", str(2 * count), "--potential", potential], 1e-9)


def manufactured(rng: random.Random) -> Known:
    """W = Δu/u + λ for log u = Σ a sin(s), each s a sum of cosines of a few coordinates."""
    dim = rng.choice([4, 6, 8, 12, 20])
    span = rng.choice([2, 2, 3, min(dim, 6)])
    arguments = ["--dim", str(dim)]
    slopes: list[list[str]] = [[] for _ in range(dim)]
    terms = []
    for first in range(0, dim - span + 1, max(1, span - 1)):
        size = rng.uniform(0.5, 1.5)
        weights = {site: rng.uniform(0.3, 1.4) / math.sqrt(span) * rng.choice([-1, 1])
                   for site in range(first, first + span)}
        total = "+".join(f"({c!r})*cos(pi*x{site + 1})" for site, c in weights.items())
        arguments += ["--define", f"s{first}={total}+{rng.random() * 6:.2f}"]
        for site, c in weights.items():
            rate = f"({-c!r})*pi*sin(pi*x{site + 1})"
            slopes[site].append(f"{size!r}*cos(s{first})*{rate}")
            terms.append(f"{size!r}*(({-c!r})*pi^2*cos(pi*x{site + 1})*cos(s{first})"
                         f"-sin(s{first})*({rate})^2)")
    terms += [f"({'+'.join(parts)})^2" for parts in slopes if parts]
    level = round(rng.uniform(-50, 50), 1)
    return Known([*arguments, "--potential", "+".join(terms) + f"+({level})"], [level], 1e-13)


def turned(rng: random.Random) -> Known:
    """Anharmonic oscillators in open space, which separate only in rotated coordinates."""
    dim = rng.choice([4, 5, 6])
    rotation, _ = np.linalg.qr(np.array([[rng.gauss(0, 1) for _ in range(dim)]
                                         for _ in range(dim)]))
    shapes = [f"{rng.uniform(1, 3):.2f}*Y^2+{rng.uniform(0, 0.3):.2f}*Y^4" for _ in range(dim)]
    common = ["--dim", str(dim), "--boundary", "open"]
    apart = "+".join(shape.replace("Y", f"x{k + 1}") for k, shape in enumerate(shapes))
    known = by_reference([*common, "--potential", apart], 1e-10)
    for k, row in enumerate(rotation):
        total = "+".join(f"({float(c)!r})*x{i + 1}" for i, c in enumerate(row))
        common += ["--define", f"q{k}={total}"]
    joined = "+".join(shape.replace("Y", f"q{k}") for k, shape in enumerate(shapes))
    return Known([*common, "--potential", joined], known.levels, known.uncertainty)


def trapped_pair(rng: random.Random) -> Known:
    """Two particles in a spherical trap. Their distance has an equation of its own."""
    force = rng.choice(["1/R", "exp(-R)/R", "exp(-2*R^2)", "-exp(-R^2)", "1/sqrt(0.1+R^2)"])
    force = f"{rng.uniform(0.5, 4):.2f}*({force})"
    known = by_reference(["--boundary", "dirichlet", "--box", "0:12", "--potential",
                          "x1^2/4+" + force.replace("R", "x1")], 1e-9)
    return Known(["--dim", "6", "--boundary", "open", "--kinetic", "0.5", "--site", "x^2/2",
                  "--define", "R=hypot(x1-x4,x2-x5,x3-x6)", "--potential", force],
                 [known.levels[0] + 1.5], known.uncertainty)


def long_tails(rng: random.Random) -> Known:
    """Wells that confine weakly. A coupling too small to matter makes the coordinates one part."""
    shape = rng.choice(["-sech(x)^2", "-exp(-x^2)", "-1/sqrt(1+x^2)", "sqrt(1+x^2)",
                        "log(1+x^2)", "3*(1-exp(-x/2))^2"])
    arguments = ["--dim", str(rng.choice([4, 6, 10])), "--boundary", "open", "--site",
                 f"{rng.uniform(0.7, 6):.2f}*({shape})"]
    known = by_reference(arguments, 1e-9)
    return Known([*arguments, "--bond", "1e-12*tanh(x*y)"], known.levels, known.uncertainty)


def normal_modes(rng: random.Random) -> Known:
    """A chain of unequal oscillators."""
    dim = rng.choice([10, 30, 60])
    spring = round(rng.uniform(0.5, 4), 2)
    differences = np.diff(np.eye(dim), axis=0)
    stiffness = np.diag(2 + np.sin(np.arange(1, dim + 1))) + spring * differences.T @ differences
    modes = np.sqrt(np.linalg.eigvalsh(stiffness))
    levels = [modes.sum(), modes.sum() + 2 * modes[0]][:rng.choice([1, 2]) if dim == 10 else 1]
    return Known(["--dim", str(dim), "--boundary", "open", "--site", "(2+sin(i))*x^2", "--bond",
                  f"{spring}*(x-y)^2", "--states", str(len(levels))], levels, 1e-13 * dim)


FAMILIES = [boxed, boxed, open_well, two_wells, rough, groups, manufactured, manufactured, turned,
            trapped_pair, long_tails, normal_modes]
