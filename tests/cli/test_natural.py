"""The natural method on problems with known answers: the value is right, and `accuracy` covers
its error."""

import io
from math import pi, sqrt, tan, tanh

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import jv

COSINE = ["--potential", "100*cos(2*pi*x1)"]
COSINE_LEVEL = -58.25378330266  # Mathieu's equation.
DIAGONAL = ["--potential", "-100*cos(2*pi*(x1-x2))"]
DIAGONAL_LEVELS = [-56.16449894871, -54.87749677963]  # Legendre-Galerkin.
CHAIN = ["--dim", 8, "--bond", "-20*cos(pi*(x-y))"]
CHAIN_LEVEL = -85.728573796  # DMRG.
OPEN = ["--boundary", "open"]


def step_level():
    """For W = 50 beyond x = 0.4: a cosine meets a hyperbolic cosine."""
    def mismatch(k):
        decay = sqrt(50 - k * k)
        return k * tan(0.4 * k) - decay * tanh(0.6 * decay)
    return brentq(mismatch, 0.1, 3.9) ** 2


def expect_levels(result, levels, within, uncertainty=1e-8):
    assert result["energies"] == pytest.approx(levels, abs=within, rel=0)
    for found, accuracy, level in zip(result["energies"], result["accuracies"], levels):
        assert abs(found - level) <= accuracy + uncertainty


def converge(barron, *problem, tolerance, **options):
    result = barron.json("ground", *problem, "--tolerance", tolerance, **options)
    assert result["status"] == "converged"
    assert max(result["accuracies"]) <= tolerance
    return result


KNOWN = {  # The problem, its levels, and the tolerance to ask for.
    "no potential": (["--dim", 5, "--potential", 0], [0], 1e-8),
    "one coordinate": (COSINE, [COSINE_LEVEL], 1e-6),
    "offset": (["--potential", "1e4+100*cos(2*pi*x1)"], [1e4 + COSINE_LEVEL], 1e-6),
    "scale": (["--potential", "1e6*cos(2*pi*x1)", "--kinetic", 1e4], [1e4 * COSINE_LEVEL], 1e-2),
    "chain": (CHAIN, [CHAIN_LEVEL], 1e-2),
    "pairs": (["--dim", 8, "--site", "100*(x-0.5)^2", "--pair", "4/sqrt(0.04+(x-y)^2)"],
              [391.89929614], 1e-2),
    "step": (["--potential", "x1>0.4 ? 50 : 0"], [step_level()], 1e-5),
    # The step's box, twice over.
    "periodic steps": (["--boundary", "periodic", "--box", "0:2", "--potential", "50*(x1>0.8)"],
                       [step_level()], 1e-4),
    "hard walls": (["--dim", 10, "--boundary", "dirichlet", "--potential", 0], [10 * pi**2], 1e-6),
    # The level is the square of the first zero of the spherical Bessel function j₁.
    "pole on a hard wall": (["--boundary", "dirichlet", "--potential", "2/x1^2"],
                            [4.493409457909064**2], 1e-5),
    # The normal modes are the eigenvalues of diag(1, 4) [[2, -1], [-1, 2]].
    "masses": ([*OPEN, "--kinetic", "1,4", "--potential", "x1^2+x2^2+(x1-x2)^2"],
               [sqrt(5 - sqrt(13)) + sqrt(5 + sqrt(13))], 1e-5),
    "far from the origin": ([*OPEN, "--potential", "(x1-300)^2+4*(x2+70)^2"], [3], 1e-6),
    "repeated levels": ([*OPEN, "--dim", 3, "--site", "x^2", "--states", 5], [3, 5, 5, 5, 7], 1e-5),
    "unmentioned coordinates": (
        [*DIAGONAL, "--dim", 8, "--states", 4],
        [*DIAGONAL_LEVELS, *[DIAGONAL_LEVELS[0] + pi**2] * 2], 1e-2),
    "tunnelling": (["--potential", "-10*pi^2*cos(2*pi*x1)", "--states", 2],
                   [-57.24415973392, -57.14580495898], 1e-5),
    "radial hydrogen": (["--boundary", "dirichlet", "--box", "0:60", "--kinetic", 0.5,
                         "--potential", "-1/x1", "--states", 2], [-1 / 2, -1 / 8], 1e-5),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_levels(barron, name):
    problem, levels, tolerance = KNOWN[name]
    result = converge(barron, *problem, tolerance=tolerance)
    expect_levels(result, levels, tolerance, uncertainty=1e-10 * abs(levels[0]) + 1e-12)


LOPSIDED = "30*(x1-0.3)^4+20*(x2-0.6)^2+15*sin(3*x1*x2)+8*x2^4"
AGAINST_THE_GRID = {
    "neumann": ["--potential", LOPSIDED],
    "dirichlet": ["--boundary", "dirichlet", "--potential", LOPSIDED],
    "open": [*OPEN, "--potential", LOPSIDED],
    "periodic": ["--boundary", "periodic", "--box", "0:2*pi",
                 "--potential", "2*cos(x1-0.7)+exp(sin(x1-x2+0.3))+sin(2*x2)"],
    "narrow deep well beside a broad one": [
        "--potential", "-200*exp(-((x1-0.3)/0.2)^2)-2e4*exp(-((x1-0.83)/0.003)^2)"],
}


@pytest.mark.parametrize("name", AGAINST_THE_GRID)
def test_agreement_with_the_reference(barron, barron_reference, name):
    problem = AGAINST_THE_GRID[name]
    grid = barron_reference.json(*problem, "--tolerance", 1e-5)
    result = converge(barron, *problem, tolerance=1e-3)
    expect_levels(result, grid["energies"], 1e-3, uncertainty=grid["accuracy"])


@pytest.mark.parametrize("potential, code, reason", [
    ("x1", 3, "bound"),
    ("-x1^2", 3, "bound"),
    ("exp(-x1^2)", 3, "bound"),
    ("x2^2", 2, "does not depend on x1"),
])
def test_nothing_bound_is_no_result(barron, potential, code, reason):
    done = barron.run("ground", *OPEN, "--potential", potential, "--steps", 100, code=code)
    assert reason in done.stdout + done.stderr


def expect_observable(result, name, exact, within):
    found = result["observables"][name]
    assert abs(found["value"] - exact) <= min(within, found["accuracy"] + 1e-12)


def test_a_deep_double_well_stays_symmetric(barron):
    result = converge(barron, *OPEN, "--potential", "20*(x1^2-4)^2", "--observe", "x=x1",
                      "--observe", "right=x1>0", tolerance=1e-4)
    expect_observable(result, "x", 0, 0.01)
    expect_observable(result, "right", 0.5, 0.01)


# Too weak to matter, but it makes the four coordinates one part, which walkers sample.
JOINED = ["--dim", 4, "--bond", "1e-12*tanh(x*y)"]


def test_walkers_reach_long_tails(barron):
    result = converge(barron, *JOINED, *OPEN, "--site", "-0.75*sech(x)^2", tolerance=1e-5)
    expect_levels(result, [-1], 1e-5)  # u = √sech x in each coordinate.


def test_walkers_cross_a_step(barron):
    result = converge(barron, *JOINED, "--site", "50*(x>0.4)", tolerance=5e-3)
    expect_levels(result, [4 * step_level()], 5e-3)


def spherical_well_level(depth):
    """For a radius of 1: a sine meets an exponential."""
    k = brentq(lambda k: k / tan(k) + sqrt(depth - k * k), pi / 2, min(3.1, sqrt(depth)))
    return k * k - depth


@pytest.mark.parametrize("potential, level, within", [
    ("-10*(r<1)", spherical_well_level(10), 1e-3),
    # No Gaussian is bound in these two.
    ("-3.5*(r<1)", spherical_well_level(3.5), 3e-4),
    ("-2*exp(-r)", -brentq(lambda k: jv(2 * k, sqrt(8)), 0.01, 0.5) ** 2, 1e-5),
])
def test_spherical_wells_off_the_origin(barron, potential, level, within):
    problem = [*OPEN, "--define", "r=hypot(x1-2,x2,x3+1)", "--potential", potential]
    expect_levels(converge(barron, *problem, tolerance=within), [level], within)


def test_a_well_just_too_shallow_binds_nothing(barron):
    result = barron.json("ground", *OPEN, "--potential", "-2.3*(hypot(x1,x2,x3)<1)", code=3)
    assert "no bound state" in result["reason"]  # The least depth is π²/4.


ELECTRONS = ["--define", "r12=hypot(x1-x4,x2-x5,x3-x6)"]
HELIUM = ["--potential", "1/r12-2/hypot(x1,x2,x3)-2/hypot(x4,x5,x6)"]


@pytest.mark.parametrize("problem, level, within", [
    (["--potential", "-1/sqrt((x1-pi)^2+(x2+2)^2)"], -2, 1e-6),
    (["--potential", "-1/hypot(x1-1,x2,x3)-1/hypot(x1+1,x2,x3)"], -1.1026342145, 2e-3),  # H₂⁺
    ([*ELECTRONS, "--dim", 6, "--site", "x^2/8", "--potential", "1/r12"], 2, 1e-5),  # Hooke's atom
    (["--dim", 4, "--site", "x^2/2", "--potential", "1/hypot(x1-x2,x3-x4)"], 3, 1e-5),  # Taut, 1994
    ([*ELECTRONS, *HELIUM], -2.903724377, 1e-2),
])
def test_coulomb_poles(barron, problem, level, within):
    result = converge(barron, *OPEN, "--kinetic", 0.5, *problem, tolerance=within)
    expect_levels(result, [level], within)


def test_particles_with_a_short_range_force_agree_with_the_mesh(barron, barron_reference):
    problem = [*OPEN, "--dim", 2, "--site", "x^2", "--pair", "1/sqrt(0.04+(x-y)^2)"]
    level = barron_reference.json(*problem, "--tolerance", 1e-7)["energy"]
    expect_levels(converge(barron, *problem, tolerance=1e-5), [level], 1e-5, 1e-6)


@pytest.mark.parametrize("problem", [
    [*OPEN, "--site", "(x^2-2)^2", "--bond", "0.6*(x-y)^2"],
    [*OPEN, "--site", "0.2*x^2", "--pair", "2*x^2*y^2"],
    ["--box", "-6:6", "--site", "x^2", "--pair", "exp(-(x-y)^2)"],
])
def test_walkers_stay_out_of_false_peaks_in_the_tails(barron, problem):
    runs = [barron.json("ground", "--dim", 4, *problem, "--steps", 150, "--seed", seed)
            for seed in range(4)]
    assert max(run["accuracy"] for run in runs) < 5e-3
    assert max(run["energy"] - run["accuracy"] for run in runs) < min(
        run["energy"] + run["accuracy"] for run in runs)


@pytest.mark.parametrize("seed", range(3))
def test_a_function_of_a_sum_is_learnt_from_any_start(barron, seed):
    def total(term):
        return "+".join(term.replace("X", f"pi*x{site}") for site in range(1, 9))

    # W = Δu/u - 20 for u = exp(-cos s).
    result = barron.json(
        "ground", "--dim", 8, "--define", "s=" + total("exp(cos(X))/2"),
        "--define", "t=" + total("(sin(X)*exp(cos(X))/2)^2"),
        "--define", "r=" + total("(sin(X)^2-cos(X))*exp(cos(X))/2"),
        "--potential", "pi^2*((sin(s)^2+cos(s))*t+sin(s)*r)-20",
        "--steps", 400, "--tolerance", 0, "--seed", seed)
    assert result["variance"] < 0.05
    assert result["energy"] == pytest.approx(-20, abs=2e-3)


def test_observables_of_coupled_oscillators(barron):
    result = converge(barron, *OPEN, "--dim", 4, "--site", "x^2", "--pair", "2*(x-y)^2",
                      "--observe", "square=x1^2", tolerance=1e-3)
    expect_levels(result, [10], 1e-3)
    expect_observable(result, "square", 1 / 4, 0.02)
    expect_observable(result, "kinetic_energy", 5, 0.1)
    expect_observable(result, "potential_energy", 5, 0.1)
    parts = [result["observables"][f"{name}_energy"]["value"] for name in ("kinetic", "potential")]
    assert sum(parts) == pytest.approx(result["energy"], abs=1e-6)


def test_eval_gives_the_normalised_state_and_its_gradient(barron):
    converge(barron, *OPEN, "--potential", "x1^2+x2^2+4*(x1-x2)^2+x3^2", "--output", "run.h5",
             tolerance=1e-7)
    x = np.random.default_rng(0).uniform(-0.7, 0.7, (20, 3))
    np.savetxt("points.csv", x, delimiter=",")
    done = barron.run("eval", "run.h5", "--points", "points.csv", "--gradient")
    table = np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1)
    frequencies = np.array([[2, -1, 0], [-1, 2, 0], [0, 0, 1]])
    u = (3 / pi**3) ** 0.25 * np.exp(-np.sum(x @ frequencies * x, axis=1) / 2)
    assert table[:, 3] == pytest.approx(u, abs=5e-4)
    assert table[:, 4:] == pytest.approx(-x @ frequencies * u[:, None], abs=2e-3)


@pytest.mark.parametrize("boundary, exact, eigenvalue", [
    ("neumann", "cos(pi*x1)*cos(3*pi*x2)", "10*pi^2"),
    ("dirichlet", "sin(pi*x1)*sin(2*pi*x2)", "5*pi^2"),
    ("periodic", "sin(2*pi*x1+1)*cos(4*pi*x2)", "20*pi^2"),
])
def test_poisson(barron, boundary, exact, eigenvalue):
    result = barron.json("poisson", "--boundary", boundary, "--source", f"{eigenvalue}*{exact}",
                         "--exact", exact)
    assert result["status"] == "converged"
    assert result["l2_error"] <= result["accuracy"] + 1e-12
    assert result["accuracy"] <= 1e-4


def test_poisson_with_a_step_in_the_source_is_exact(barron):
    exact = "(x1<0.3 ? -0.35*x1^2 : 0.15*(1-x1)^2-0.105)+0.0595"
    result = barron.json("poisson", "--source", "(x1<0.3)-0.3", "--exact", exact,
                         "--tolerance", 1e-9)
    assert result["l2_error"] < 1e-9


def test_an_earlier_result_gives_a_head_start(barron):
    converge(barron, "--potential", "-99*cos(2*pi*(x1-x2))", "--output", "near.h5", tolerance=1e-5)
    brief = ["ground", *DIAGONAL, "--steps", 10, "--tolerance", 0]
    cold, warm = barron.json(*brief), barron.json(*brief, "--init", "near.h5")
    expect_levels(warm, DIAGONAL_LEVELS[:1], 1e-2)
    assert warm["variance"] < cold["variance"] / 10
    assert "--init" in barron.refuses(*brief, "--box", "0:2", "--init", "near.h5")


def test_three_ranks_with_a_batch_that_does_not_divide(barron):
    result = converge(barron, *CHAIN, "--batch", 250, tolerance=0.1, ranks=3)
    expect_levels(result, [CHAIN_LEVEL], 0.1)


def test_more_ranks_than_points(barron):
    arguments = ["ground", *COSINE, "--batch", 2, "--steps", 30, "--tolerance", 0]
    shared = barron.json(*arguments, ranks=3)
    assert abs(shared["energy"] - COSINE_LEVEL) <= shared["accuracy"] + 1e-9
    assert shared["energy"] == pytest.approx(barron.json(*arguments)["energy"], rel=1e-4)
