"""barron-plot and barron density, as a user runs them, and what the figures hold."""

import importlib
import io
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

POTENTIAL = "-100*cos(2*pi*(x1-x2))"
FLOW = ["ground", "--method", "flow", "--dim", 3, "--potential", POTENTIAL, "--particles", 32]


@pytest.fixture(scope="module")
def files(tmp_path_factory, barron, barron_reference):
    folder = tmp_path_factory.mktemp("results")
    barron_reference.run("--potential", POTENTIAL, "--states", 2, "--tolerance", 1e-4,
                         "--output", folder / "reference.h5")
    barron.run(*FLOW, "--steps", 200, "--replicas", 3, "--reference", folder / "reference.h5",
               "--output", folder / "replicas.h5")
    barron.run(*FLOW, "--steps", 200, "--output", folder / "single.h5")
    barron_reference.run("--boundary", "open", "--potential", "(x1-50)^2+16*x2^2", "--states", 2,
                         "--output", folder / "open.h5")
    barron_reference.run("--source", "cos(pi*x1)", "--output", folder / "poisson.h5")
    return folder


@pytest.fixture(autouse=True)
def results_here(files, empty_folder):
    shutil.copytree(files, ".", dirs_exist_ok=True)


@pytest.fixture
def command(build, monkeypatch):
    """The program's module, which is quicker to call than to start and shows its figures."""
    monkeypatch.syspath_prepend(build / "share/barron/python")
    return importlib.import_module("barron_plot.command")


@pytest.fixture
def draw(command, build):
    def figure_of(*arguments):
        options = command.parse([*map(str, arguments), "--output", "unused.png"])
        return command.draw(options, build / "bin/barron")
    return figure_of


@pytest.mark.parametrize("name, start", [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")])
def test_formats(barron_plot, name, start):
    done = barron_plot.run("replicas.h5", "--output", name)
    assert Path(name).read_bytes().startswith(start)
    assert done.stderr == ""


def test_users_text_stays_text(barron_plot):
    label, title = r"_$\nonsense{$ 50%", "$a$ <b> & $c$"
    Path("matplotlibrc").write_text("svg.fonttype: none\n")
    barron_plot.run("single.h5", "--label", label, "--title", title, "--output", "a.svg")
    texts = re.findall(r">([^<]+)</text>", Path("a.svg").read_text())
    assert label in texts
    assert "$a$ &lt;b&gt; &amp; $c$" in texts


def test_convergence_shows_the_mean_the_range_and_the_reference(draw):
    energy, error, l2_error = draw("replicas.h5").axes
    with h5py.File("replicas.h5") as file:
        reference = file["result"].attrs["reference_energy"]
        last = np.array([run["history/energy"][-1] for run in file["replicas"].values()])
    assert energy.lines[0].get_ydata()[-1] == pytest.approx(last.mean())
    assert energy.lines[-1].get_ydata()[0] == reference
    band = energy.collections[0].get_paths()[0].vertices
    assert set(band[band[:, 0] == 200, 1]) == {last.min(), last.max()}
    assert error.lines[0].get_ydata()[-1] == pytest.approx(np.abs(last - reference).mean())
    assert energy.get_xscale() == "log"
    assert [axes.get_yscale() for axes in (energy, error, l2_error)] == ["linear", "log", "log"]
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in (energy, error, l2_error))


def test_a_reference_file_gives_errors_to_runs_made_without_it(draw):
    assert len(draw("single.h5").axes) == 1
    figure = draw("single.h5", "reference.h5", "--against", "seconds", "--label", "mine")
    assert len(figure.axes) == 2
    assert [text.get_text() for text in figure.legends[0].texts][:2] == ["mine", "reference"]


def test_a_reference_alone_shows_its_accuracy(draw):
    (panel,) = draw("reference.h5", "--kind", "convergence").axes
    assert (panel.get_ylabel(), panel.get_xscale()) == ("accuracy", "linear")


def test_any_column_of_the_history_can_be_shown(draw):
    assert [axes.get_ylabel() for axes in draw("single.h5", "--show", "velocity").axes] == [
        "velocity"]


def test_a_slice_puts_each_coordinate_on_its_own_axis(draw):
    panel = draw("open.h5", "--state", 2).axes[0]
    x, y = np.moveaxis(np.asarray(panel.collections[0].get_coordinates()), -1, 0)
    u = np.asarray(panel.collections[0].get_array()).reshape(x.shape)
    exact = (x - 50) * np.exp(-((x - 50) ** 2) / 2 - 2 * y**2) * 2 / np.sqrt(np.pi)
    assert u * np.sign(np.sum(u * exact)) == pytest.approx(exact, abs=1e-6)
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("$x_{1}$", "$x_{2}$")
    assert 45 < x.min() < 47 and y.max() < 2.5


def test_a_line_slice_holds_the_other_coordinates_where_asked(draw):
    potential = draw("single.h5", "--axes", "x2", "--at", "x1=0.1").axes[1]
    x, values = potential.lines[0].get_data()
    assert values == pytest.approx(-100 * np.cos(2 * np.pi * (0.1 - x)), abs=1e-9)


def test_poisson_shows_its_solution_and_source(draw):
    assert [axes.get_ylabel() for axes in draw("poisson.h5").axes] == ["solution $u$", "source $f$"]


def test_densities_are_drawn_for_each_file(draw):
    figure = draw("single.h5", "reference.h5", "--kind", "density", "--axes", "2")
    assert [len(axes.lines) for axes in figure.axes] == [2]


def test_the_density_of_a_concentrated_excited_state(barron, barron_reference):
    barron_reference.run("--dim", 4, "--boundary", "open", "--site", "(x-3*i)^2", "--states", 2,
                         "--potential", "-0.75*(x4-12)^2", "--tolerance", 1e-3, "--output", "r.h5")
    text = barron.run("density", "r.h5", "--axes", "x4", "--state", 2).stdout
    x, density = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1).T
    exact = (x - 12) ** 2 * np.exp(-((x - 12) ** 2) / 2) / np.sqrt(2 * np.pi)
    assert density == pytest.approx(exact, abs=1e-3)


def test_a_running_job_is_plotted(barron, command, build):
    job = barron.start(*FLOW, "--budget", 100, "--checkpoint-every", 0.1, "--output", "live.h5",
                       until=Path("live.h5").exists)
    codes = [command.main(["live.h5", "--kind", kind, "--dpi", "30", "--output", "a.png"],
                          build / "bin/barron") for kind in ("slice", "convergence")]
    job.terminate()
    job.communicate()
    assert codes == [0, 0]


def test_a_copy_elsewhere_finds_barron_beside_itself(build):
    shutil.copytree(build / "share", "prefix/share")
    Path("prefix/bin").mkdir()
    shutil.copy(build / "bin/barron-plot", "prefix/bin")
    Path("prefix/bin/barron").symlink_to(build / "bin/barron")
    subprocess.run(["prefix/bin/barron-plot", "poisson.h5", "--output", "a.png"], check=True,
                   env={"PATH": "/usr/bin"})
    assert Path("a.png").exists()


@pytest.mark.parametrize("arguments, cause", [
    (["absent.h5"], "absent.h5"),
    (["text.h5"], "text.h5"),
    (["other.h5"], "not a result file"),
    (["single.h5", "--output", "single.h5"], ".png"),
    (["single.h5", "--output", "absent/a.png"], "absent"),
    (["single.h5", "--lable", "x"], "did you mean --label"),
    (["single.h5", "--show", "enrgy"], "energy"),
    (["single.h5", "--kind", "convergence", "--state", "2"], "--state"),
    (["single.h5", "--state", "2"], "--state"),
    (["single.h5", "--axes", "x1,x9"], "x9"),
    (["single.h5", "--axes", "x1,x2,x3"], "--axes"),
    (["poisson.h5", "--kind", "density"], "Poisson"),
])
def test_bad_input_is_refused(command, build, capsys, arguments, cause):
    Path("text.h5").write_text("not HDF5")
    h5py.File("other.h5", "w").close()
    assert command.main(["--output", "a.png", *arguments], build / "bin/barron") == 2
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1
    assert not Path("a.png").exists()
