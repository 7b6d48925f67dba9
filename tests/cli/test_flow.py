"""The paper's method, as users run it."""

import math

import h5py
import numpy as np
import pytest

COS_DIAGONAL = ["--potential", "-100*cos(2*pi*(x1-x2))"]
COS_DIAGONAL_LEVEL = -56.16449894871
FLOW = ["ground", "--method", "flow"]


@pytest.mark.parametrize(
    ("potential", "exact", "goal"),
    [
        ("100*cos(2*pi*x1)", -58.25378330266, 1e-6),
        ("-100*cos(2*pi*(x1-x2))", COS_DIAGONAL_LEVEL, 4e-4),
        ("-100*exp(-(x1-x2)^2/2)", -94.55649446006, 3e-6),
        ("100*exp(-((4*(x1-0.5))^2-1)^(-2))", 24.01603434001, 1e-5),
    ],
)
def test_solves_the_papers_potentials(barron, potential, exact, goal):
    result = barron.json(*FLOW, "--dim", 8, "--potential", potential, "--steps", 6000)
    assert result["status"] == "finished"
    assert result["accuracy"] is None
    assert -4 * result["error"] < result["energy"] - exact < goal * abs(exact)


def test_without_a_limit_it_ends_by_itself(barron):
    result = barron.json(*FLOW, "--dim", 1, "--potential", "0", "--particles", 16, "--batch", 16)
    assert result["status"] == "finished"
    assert abs(result["energy"]) < 1e-4


def test_a_budget_covers_training_and_measuring(barron):
    result = barron.json(*FLOW, "--dim", 2, *COS_DIAGONAL, "--budget", 1, "--tolerance", 0, ranks=2)
    assert result["status"] == "finished"
    assert result["energy"] > COS_DIAGONAL_LEVEL - 5 * result["error"]


def test_solves_poissons_equation(barron):
    exact = "cos(pi*x1)*cos(pi*x2)"
    result = barron.json("poisson", "--method", "flow", "--dim", 8, "--source", f"2*pi^2*{exact}",
                         "--exact", exact, "--steps", 3000)
    assert result["l2_error"] < 3e-3
    assert result["energy"] == pytest.approx(-math.pi**2 / 4, rel=1e-3)


def test_the_papers_recipe_is_its_options_and_survives_a_resume(barron):
    problem = [*FLOW, "--dim", 2, *COS_DIAGONAL]
    spelt_out = ("--particles 100 --batch 100 --dataset 1e5 --tau 20 --hat-width 1 --rate 5e-4 "
                 "--mobility constant --amplitude-mobility 1e4 --memory 0 --decay 0 "
                 "--start support --coordinates all").split()
    whole = barron.json(*problem, *spelt_out, "--steps", 20000)
    barron.run(*problem, "--recipe", "paper", "--steps", 100, "--output", "run.h5")
    assert barron.json("resume", "run.h5", "--steps", 20000)["energy"] == whole["energy"]
    assert whole["energy"] == pytest.approx(COS_DIAGONAL_LEVEL, rel=0.15)
    with h5py.File("run.h5") as file:
        assert file["options"].attrs["recipe"] == "paper"


def test_the_file_holds_the_network_and_the_history_as_the_manual_says(barron):
    barron.run(*FLOW, "--dim", 3, "--box", "1:3", "--potential", "5*x1*x3", "--tau", 1000,
               "--steps", 300, "--output", "run.h5")
    points = np.array([[1.1, 2, 1.3], [1.5, 2.9, 1.2], [1.2, 1, 1.9]])
    np.savetxt("points.csv", points, delimiter=",")
    rows = barron.run("eval", "run.h5", "--points", "points.csv").stdout.splitlines()
    with h5py.File("run.h5") as file:
        net = file["solution"]
        low, high = net["box"][:].T
        y = ((points - low) / (high - low) - net.attrs["centre"]) / net.attrs["hat_width"]
        z = y[:, net["coordinates"][:] - 1] @ net["directions"][:].T + net["biases"][:]
        u = np.mean(net["amplitudes"][:] * np.maximum(1 - abs(z), 0), axis=1)
        assert np.linalg.norm(net["directions"], axis=1) == pytest.approx(1, abs=1e-6)
        assert {"energy", "multiplier", "velocity"} <= set(file["history"])
    evaluated = np.loadtxt(rows[1:], delimiter=",")[:, 3]
    assert u / math.sqrt(8) == pytest.approx(evaluated, rel=0.03)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--dim", 2, *COS_DIAGONAL, "--recipe", "paper", "--rate", 10], "lower --rate"),
        (["--dim", 2, *COS_DIAGONAL, "--rate", 1e6], "lower --rate"),
        (["--dim", 400, *COS_DIAGONAL, "--recipe", "paper", "--particles", 1], "u = 0"),
        (["--dim", 16, "--site", "100*cos(2*pi*x)", "--particles", 64, "--batch", 256],
         "--method natural"),
    ],
)
def test_a_run_that_diverges_or_collapses_says_so(barron, arguments, reason):
    result = barron.json(*FLOW, *arguments, "--steps", 1000, code=3)
    assert result["status"] == "unreliable"
    assert reason in result["reason"]


@pytest.mark.parametrize("steps", [0, 1, 10, 100])
def test_a_short_run_is_merely_finished(barron, steps):
    result = barron.json(*FLOW, "--dim", 2, "--potential", "1e4*cos(2*pi*x1)", "--steps", steps)
    assert (result["status"], result["steps"]) == ("finished", steps)


@pytest.mark.parametrize(
    "arguments", [["--boundary", "periodic"], ["--states", 2], ["--observe", "mean=x1"]]
)
def test_what_it_cannot_do_points_to_natural(barron, arguments):
    message = barron.refuses(*FLOW, "--dim", 2, *COS_DIAGONAL, *arguments, ranks=2)
    assert arguments[0] in message
    assert "--method natural" in message


@pytest.mark.parametrize(
    "arguments",
    [
        ["--particles", 0], ["--particles", 100001], ["--batch", "1e9"], ["--tau", 1],
        ["--memory", 1], ["--rate", 0], ["--decay", -1], ["--start", "cube"],
        ["--dataset", 10, "--batch", 11], ["--particles", "1e5", "--coordinates", "all"],
    ],
)
def test_a_bad_setting_is_named(barron, arguments):
    assert arguments[0] in barron.refuses(*FLOW, "--dim", 3000, *COS_DIAGONAL, *arguments)


def test_its_options_are_not_ignored_by_the_other_method(barron):
    assert "--method flow" in barron.refuses("ground", "--dim", 2, *COS_DIAGONAL, "--tau", 3)
