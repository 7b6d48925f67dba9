"""barron-reference against exact values."""

import io
import math
from math import pi

import h5py
import numpy as np
import pytest

COSINE_DIAGONAL = "-100*cos(2*pi*(x1-x2))"
# Too weak to matter, but it puts both coordinates on one grid.
LINK = "1e-200*x1*x2"


def mathieu_levels(amplitude, count):
    """The levels of amplitude*cos(2 pi x) between Neumann walls at 0 and 1, by Fourier series."""
    waves = np.arange(80)
    matrix = np.diag((pi * waves) ** 2) + amplitude / 2 * (np.eye(80, k=2) + np.eye(80, k=-2))
    matrix[0, 2] = matrix[2, 0] = amplitude / math.sqrt(2)
    matrix[1, 1] += amplitude / 2
    return np.linalg.eigvalsh(matrix)[:count]


def step_level(height, place):
    """The ground state of height*(x > place), from matching a cosine to a hyperbolic cosine."""
    low, high = 0, min(height, (pi / 2 / place) ** 2)
    for _ in range(100):
        energy = (low + high) / 2
        k, q = math.sqrt(energy), math.sqrt(height - energy)
        too_high = k * math.tan(k * place) > q * math.tanh(q * (1 - place))
        low, high = (low, energy) if too_high else (energy, high)
    return energy


def assert_covered(result, exact, known_to=1e-10):
    errors = np.abs(np.subtract(result["energies"], exact))
    assert len(result["energies"]) == len(exact)
    assert np.all(errors <= np.add(result["accuracies"], known_to)), (errors, result)


def assert_solved(result, exact, known_to=1e-10):
    assert result["status"] == "converged"
    assert_covered(result, exact, known_to)


def evaluate(barron, *arguments):
    text = barron.run("eval", *arguments).stdout
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True)


@pytest.mark.parametrize("potential, exact", [
    ("100*cos(2*pi*x1)", -58.25378330266),
    (COSINE_DIAGONAL, -56.16449894871),
    ("-100*exp(-(x1-x2)^2/2)", -94.55649446006),
    ("100*exp(-((4*(x1-0.5))^2-1)^(-2))", 24.01603434001),
])
def test_the_papers_potentials(barron_reference, potential, exact):
    result = barron_reference.json("--potential", potential)
    assert_solved(result, [exact], known_to=1e-9)
    assert result["accuracy"] < 1e-9 * abs(exact)


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_share_a_grid_and_report_once(barron_reference, ranks):
    arguments = ["--potential", COSINE_DIAGONAL, "--grid", 101]
    alone = barron_reference.json(*arguments)
    done = barron_reference.run(*arguments, "--output", "r.h5", ranks=ranks)
    assert done.stdout.count("status") == 1
    with h5py.File("r.h5") as file:
        assert file["result"].attrs["energy"] == pytest.approx(alone["energy"], abs=1e-11)
        assert file["result"].attrs["ranks"] == ranks


def test_a_single_grid_gives_the_plain_differences_and_their_error(barron_reference):
    result = barron_reference.json("--potential", LINK, "--boundary", "dirichlet", "--grid", 11)
    assert result["energy"] == pytest.approx(2 * (22 * math.sin(pi / 22)) ** 2, rel=1e-12)
    assert result["status"] == "finished"
    assert result["accuracy"] == pytest.approx(2 * pi**2 - result["energy"], rel=0.01)


@pytest.mark.parametrize("potential", ["0", LINK])
@pytest.mark.parametrize("boundary, levels", [
    ("neumann", [0, 1, 1, 2]), ("dirichlet", [2, 5, 5, 8]), ("periodic", [0, 4, 4, 4, 4, 8]),
])
def test_repeated_levels_are_all_counted(barron_reference, potential, boundary, levels):
    result = barron_reference.json("--dim", 2, "--potential", potential, "--boundary", boundary,
                                   "--states", len(levels), "--tolerance", 1e-5)
    assert_solved(result, np.multiply(levels, pi**2))


def test_unmentioned_coordinates_carry_excitations(barron_reference):
    result = barron_reference.json("--dim", 8, "--states", 4,
                                   "--potential", "-100*cos(2*pi*(x7-x3))")
    assert_solved(result, [-56.16449894871, -54.87749677963] + [-46.29489454762] * 2, 1e-9)


def test_a_tiny_splitting_is_resolved(barron_reference):
    result = barron_reference.json("--potential", "-600*cos(2*pi*x1)", "--states", 2)
    splitting = np.diff(mathieu_levels(-600, 2))
    assert splitting < 1e-5
    assert np.diff(result["energies"]) == pytest.approx(splitting, rel=1e-3)


def test_deep_equal_wells_give_the_symmetric_state(barron_reference):
    result = barron_reference.json("--potential", "-1e4*cos(2*pi*x1)", "--observe", "x=x1")
    assert_solved(result, mathieu_levels(-1e4, 1), 1e-9)
    assert result["observables"]["x"]["value"] == pytest.approx(0.5, abs=1e-6)


def test_independent_groups_add_up(barron_reference):
    result = barron_reference.json("--dim", 5, "--boundary", "periodic", "--box", "0:2*pi",
                                   "--site", "0.2*cos(2*x)", "--potential", "1.3*cos(2*x1)+7",
                                   "--states", 2)
    assert_solved(result, [7 - 0.28585620906438, 7 + 0.16603814620131])


def test_boxes_and_masses_differ_by_coordinate(barron_reference):
    result = barron_reference.json("--potential", "-100*cos(2*pi*(x1-5-x2/1000))",
                                   "--box", "5:6,0:1000", "--kinetic", "1,1e6")
    assert_solved(result, [-56.16449894871], 1e-9)


@pytest.mark.parametrize("ranks", [1, 2])
def test_three_coupled_coordinates(barron_reference, ranks):
    # u = exp(c), with c = cos(pi x1) cos(pi x2) cos(pi x3), has the energy 0.
    slopes = "+".join(f"(sin(pi*x{a})*cos(pi*x{b})*cos(pi*x{c}))^2"
                      for a, b, c in ["123", "231", "312"])
    result = barron_reference.json(
        "--define", "c=cos(pi*x1)*cos(pi*x2)*cos(pi*x3)", "--potential", f"pi^2*({slopes}-3*c)",
        "--exact", "exp(c)", "--tolerance", 1e-3, ranks=ranks)
    assert_solved(result, [0])
    assert result["l2_error"] < 1e-5


@pytest.mark.parametrize("potential, levels", [
    ("1e8*(x1-1000)^2", [1e4, 3e4]),
    ("1e-12*(x1+1e7)^2", [1e-6]),
    ("-6/cosh(x1-300)^2", [-4, -1]),
    ("-0.0101/cosh(x1)^2", [-1e-4]),
    ("25*(exp(-2*x1)-2*exp(-x1))", [-4.5**2, -3.5**2]),
    ("-2/cosh(x1-20)^2-2/cosh(x1+20)^2", [-1, -1]),
])
def test_open_states_are_found_wherever_they_are(barron_reference, potential, levels):
    result = barron_reference.json("--boundary", "open", "--potential", potential,
                                   "--states", len(levels))
    assert_solved(result, levels, known_to=0)


@pytest.mark.parametrize("arguments, cause", [
    (["x1"], "nothing is bound"),
    (["exp(-x1^2)"], "nothing is bound"),
    (["cos(x1)"], "nothing is bound"),
    (["(x1-0.7*x2)^2"], "nothing is bound"),
    (["x1^2", "--dim", 2], "x2"),
    (["-5/cosh(x1)^2", "--states", 3], "binds only 2"),
])
def test_unbound_states_are_refused(barron_reference, arguments, cause):
    assert cause in barron_reference.refuses("--boundary", "open", "--potential", *arguments)


def test_observables_and_the_stored_states_of_coupled_oscillators(barron_reference, barron):
    result = barron_reference.json(
        "--boundary", "open", "--potential", "(x1+x2)^2/2+2*(x1-x2)^2+(x3-1)^2", "--states", 2,
        "--observe", "xy=x1*x2", "--observe", "mixed=x1^2*x3+2", "--observe", "right=x3>1.5",
        "--tolerance", 1e-7, "--output", "r.h5")
    assert_solved(result, [4, 6])
    exact = {"kinetic_energy": 2, "potential_energy": 2, "xy": 1 / 8, "mixed": 2 + 3 / 8,
             "right": math.erfc(0.5) / 2}
    for name, value in exact.items():
        found = result["observables"][name]
        goal = 1e-3 if name == "right" else 1e-4
        assert abs(found["value"] - value) <= found["accuracy"] < goal

    table = evaluate(barron, "r.h5", "--grid", 30, "--at", "x3=0.5", "--gradient")
    x, y = table["x1"], table["x2"]
    u = (2 / pi**3) ** 0.25 * np.exp(-((x + y) ** 2) / 4 - (x - y) ** 2 / 2 - 1 / 8)
    assert table["u"] == pytest.approx(u, abs=1e-7)
    assert table["du_dx1"] == pytest.approx(u * (y - 3 * x) / 2, abs=1e-6)


@pytest.mark.parametrize("potential, exact", [
    ("2/x1^2+x1^2", 5), ("-0.1875/x1^2+x1^2", 2.5), ("-4/x1", -4),
])
def test_a_pole_on_a_hard_wall(barron_reference, potential, exact):
    assert_solved(barron_reference.json("--boundary", "dirichlet", "--box", "0:12",
                                        "--potential", potential, "--tolerance", 1e-2), [exact])


@pytest.mark.parametrize("height, place", [(100, 0.3), (100, 0.5002), (1e4, 0.4137), (1e10, 0.37)])
def test_a_step_gets_an_honest_accuracy(barron_reference, height, place):
    result = barron_reference.json("--potential", f"{height}*(x1>{place})", "--tolerance", 3e-3)
    assert_solved(result, [step_level(height, place)])


def test_a_tolerance_out_of_reach_ends_as_finished(barron_reference):
    result = barron_reference.json("--potential", "100*(x1>0.5002)")
    assert result["status"] == "finished"
    assert_covered(result, [step_level(100, 0.5002)])


def test_a_narrow_well_beside_a_broad_one(barron_reference):
    potential = "-2e8/cosh(1e4*(x1-0.8123))^2-50*(x1<0.5)"
    assert_solved(barron_reference.json("--potential", potential), [-1e8])
    coarse = barron_reference.json("--potential", potential, "--grid", 64)
    assert coarse["energy"] > -100
    assert_covered(coarse, [-1e8])


@pytest.mark.parametrize("ranks, arguments", [
    (1, ["--source", "10*pi^2*cos(pi*x1)*cos(3*pi*x2)", "--exact", "cos(pi*x1)*cos(3*pi*x2)"]),
    (2, ["--source", "9*sin(x1+2*x3)", "--exact", "sin(x1+2*x3)", "--boundary", "periodic",
         "--box", "0:2*pi", "--kinetic", "1,7,2"]),
    (1, ["--source", "2", "--exact", "(x1-1)*(3-x1)", "--boundary", "dirichlet", "--box", "1:3"]),
    (1, ["--source", "3*pi^2*s", "--exact", "s", "--boundary", "dirichlet",
         "--define", "s=sin(pi*x1)*sin(pi*x2)*sin(pi*x3)", "--tolerance", 1e-4]),
    (1, ["--source", "x1>0.3", "--subtract-mean", "--tolerance", 1e-3,
         "--exact", "x1<0.3 ? 0.35*x1^2 : 0.105-0.15*(x1-1)^2"]),
])
def test_poisson(barron_reference, ranks, arguments):
    result = barron_reference.json(*arguments, ranks=ranks)
    assert result["status"] == "converged"
    goal = 1e-3 if "--tolerance" in arguments else 1e-8
    assert result["l2_error"] <= result["accuracy"] <= goal


def test_a_poisson_solution_keeps_its_scale_and_has_zero_mean(barron_reference, barron):
    result = barron_reference.json("--source", "x1-0.5", "--box", "0:1,0:4", "--output", "r.h5")
    assert result["energy"] == pytest.approx(-4 / 240)
    table = evaluate(barron, "r.h5", "--grid", 5)
    x = table["x1"]
    assert table["u"] == pytest.approx(x**2 / 4 - x**3 / 6 - 1 / 24, abs=1e-10)


@pytest.mark.parametrize("arguments, cause", [
    (["--potential", "x1*x2*x3*x9"], "x1, x2, x3, x9"),
    (["--pair", "x*y", "--dim", 300], "300 coordinates"),
    (["--potential", "x1", "--observe", "r=x1*x2*x3*x4"], "--observe r"),
    (["--source", "1", "--boundary", "dirichlet", "--dim", 4], "dirichlet"),
    (["--source", "x1"], "mean"),
    (["--potential", "x1*x2", "--grid", 1e5], "--grid"),
    (["--potential", "x1", "--grid", 2], "--grid"),
    (["--potential", "x1", "--grid", 8, "--states", 9], "--grid"),
    (["--potential", "x1", "--tolerence", 1], "--tolerance"),
    (["--potential", "x1", "--output", "absent/r.h5"], "absent"),
])
def test_bad_input_is_refused(barron_reference, arguments, cause):
    assert cause in barron_reference.refuses(*arguments)


def test_an_error_is_told_once_on_three_ranks(barron_reference):
    assert "bound" in barron_reference.refuses("--potential", "x1", "--boundary", "open", ranks=3)


def test_a_result_is_replaced_only_on_request(barron_reference):
    arguments = ["--potential", "0", "--output", "r.h5"]
    barron_reference.run(*arguments)
    assert "--overwrite" in barron_reference.refuses(*arguments)
    barron_reference.run(*arguments, "--overwrite")


def test_only_what_follows_two_dashes_goes_to_petsc(barron_reference):
    arguments = ["--potential", "x1", "--grid", 32, "--progress", "none"]
    assert "EPS Object" in barron_reference.run(*arguments, "--", "-eps_view").stdout
    barron_reference.refuses(*arguments, "-eps_view")
