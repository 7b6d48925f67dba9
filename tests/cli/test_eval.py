"""barron eval, on files of every kind."""

import io
import os
import select
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

POINTS = np.random.default_rng(0).uniform(0.05, 0.95, (20, 2))


def table(done):
    return np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True)


def at_points(barron, result, points, *options):
    np.savetxt("points.txt", points)
    return table(barron.run("eval", result, "--points", "points.txt", *options))


@pytest.fixture(scope="module")
def box(barron_reference, tmp_path_factory):
    """The two lowest states between hard walls, on (0, 1) × (0, 2)."""
    path = tmp_path_factory.mktemp("eval") / "box.h5"
    barron_reference.run("--dim", 2, "--potential", 3, "--boundary", "dirichlet",
                         "--box", "0:1,0:2", "--states", 2, "--output", path)
    return path


def test_states_and_gradients_are_the_exact_ones(barron, box):
    x, y = np.pi * POINTS.T
    ground = at_points(barron, box, POINTS, "--gradient", "--with-potential")
    assert ground.dtype.names == ("x1", "x2", "u", "du_dx1", "du_dx2", "W")
    assert (ground["x2"] == POINTS[:, 1]).all() and (ground["W"] == 3).all()
    assert ground["u"] == pytest.approx(2**0.5 * np.sin(x) * np.sin(y / 2), abs=1e-5)
    assert ground["du_dx1"] == pytest.approx(2**0.5 * np.pi * np.cos(x) * np.sin(y / 2), abs=1e-4)
    second = at_points(barron, box, POINTS, "--state", 2)
    assert abs(second["u"]) == pytest.approx(2**0.5 * np.sin(x) * np.sin(y), abs=1e-5)


@pytest.mark.parametrize("method", ["flow", "natural"])
def test_a_ground_state_is_normalised_and_positive(barron, method):
    barron.run("ground", "--method", method, "--dim", 2, "--box", "0:2", "--potential", "3*x1*x2",
               "--steps", 60, "--output", "run.h5")
    done = barron.run("eval", "run.h5", "--grid", 101)
    u = table(done)["u"].reshape(101, 101)
    assert np.trapz(np.trapz(u**2, dx=0.02), dx=0.02) == pytest.approx(1, abs=0.01)
    assert u.mean() > 0
    assert "normalised" in done.stderr


def test_a_poisson_solution_is_not_rescaled(barron, barron_reference):
    barron_reference.run("--dim", 2, "--source", "7*pi^2*cos(pi*x1)", "--output", "poisson.h5")
    values = at_points(barron, "poisson.h5", POINTS, "--with-potential")
    assert values["u"] == pytest.approx(7 * np.cos(np.pi * POINTS[:, 0]), abs=1e-4)
    assert values["f"] == pytest.approx(np.pi**2 * values["u"], abs=1e-3)


def test_its_own_output_reads_back_from_standard_input(barron, box):
    first = barron.run("eval", box, "--grid", 70, "--gradient").stdout
    assert barron.run("eval", box, "--points", "-", "--gradient", input=first).stdout == first


def test_a_slice_holds_the_other_coordinates(barron, box):
    line = table(barron.run("eval", box, "--grid", 5, "--axes", "x2", "--at", "x1=1/4"))
    assert line["x1"].tolist() == [0.25] * 5
    assert line["x2"].tolist() == [0, 0.5, 1, 1.5, 2]


def test_xdmf_describes_its_numbers(barron, box):
    barron.run("eval", box, "--grid", 6, "--axes", "2,1", "--output", "a&b.xdmf")
    grid = ElementTree.parse("a&b.xdmf").find("Domain/Grid")
    assert grid.find("Topology").get("Dimensions") == "1 6 6"
    arrays = []
    for item in grid.iter("DataItem"):
        name, dataset = item.text.split(":")
        with h5py.File(name) as numbers:
            arrays.append(numbers[dataset][...])
        assert item.get("Dimensions") == " ".join(map(str, arrays[-1].shape))
        assert item.get("Precision") == "8"
    fastest, slower, _, u = arrays
    exact = 2**0.5 * np.outer(np.sin(np.pi * slower), np.sin(np.pi * fastest / 2))
    assert u[0] == pytest.approx(exact, abs=1e-5)
    assert "--overwrite" in barron.refuses("eval", box, "--grid", 6, "--output", "a&b.xdmf")


def test_a_late_bad_row_leaves_the_old_output(barron, box):
    Path("points.csv").write_text("0.5,0.5\n" * 9000 + "0.5,2.5\n")
    Path("values.csv").write_text("old")
    message = barron.refuses("eval", box, "--points", "points.csv",
                             "--output", "values.csv", "--overwrite")
    assert "points.csv, line 9001: x2 = 2.5 is outside the box" in message
    assert Path("values.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["points.csv", "values.csv"]


@pytest.mark.parametrize("options, cause", [
    ((), "--points"),
    (("--grid", 4, "--state", 0), "--state counts from 1"),
    (("--grid", 4, "--axes", "x1,x3"), "--axes"),
    (("--grid", 4, "--axes", "x1", "--at", "x2=3"), "--at: x2 = 3 is outside"),
    (("--grid", "1e6"), "--grid"),
    (("--points", "p.csv", "--output", "p.csv", "--overwrite"), "would replace the input"),
])
def test_mistakes_are_named(barron, box, options, cause):
    Path("p.csv").write_text("0.5,0.5\n")
    assert cause in barron.refuses("eval", box, *options)


def test_rows_come_out_before_the_input_ends(barron, box):
    command = barron.command("eval", box, "--points", "-")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"0.5,0.5\n" * 9000)
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.communicate()[0].count(b"\n") == 9001
