"""Limits, reports, histories, comparisons and replicas."""

import os
import pty
import statistics
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

POTENTIAL = ("--potential", "20*cos(2*pi*x1)")
FLOW = ("ground", "--method", "flow", "--dim", 3, *POTENTIAL, "--particles", 32)
SHORT = (*FLOW, "--steps", 2000)


@pytest.fixture(scope="module")
def reference(barron_reference, tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "reference.h5"
    barron_reference.run(*POTENTIAL, "--output", path)
    return path


def test_json_and_file_tell_the_same(barron):
    result = barron.json(*SHORT, "--seed", 7, "--output", "run.h5", ranks=2)
    assert (result["status"], result["steps"], result["ranks"]) == ("finished", 2000, 2)
    assert result["accuracy"] is None and result["energies"] == [result["energy"]]
    assert 0 < result["train_seconds"] < result["seconds"]
    with h5py.File("run.h5") as file:
        assert file.attrs["format_version"] == 1
        assert barron.run("--version").stdout == f"barron {file.attrs['program_version']}\n"
        assert file["options"].attrs["seed"] == 7
        assert file["problem"].attrs["potential"] == POTENTIAL[1]
        assert file["result"].attrs["energy"] == result["energy"]
        assert file["history/step"][-1] == 2000
        assert len({len(column) for column in file["history"].values()}) == 1


def test_summary_goes_to_standard_output_and_progress_to_standard_error(barron):
    done = barron.run(*SHORT, ranks=2)
    assert done.stdout.count("status") == 1 and "±" in done.stdout
    assert "left" in done.stderr and "[" not in done.stderr
    assert barron.run(*SHORT, "--progress", "none").stderr == ""
    assert not os.listdir()


def test_a_terminal_gets_a_bar(barron):
    screen, terminal = pty.openpty()
    subprocess.run(barron.command(*SHORT), stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = os.read(screen, 1 << 16).decode()
    assert "[" in shown and "left" in shown and "\n" not in shown


@pytest.mark.parametrize("command", [(), ("ground",), ("poisson",), ("resume",)])
def test_help_has_examples(barron, command):
    assert "Examples:\n  barron " in barron.run(*command, "--help").stdout


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ((), "name a command"),
        (("gronud",), "did you mean ground"),
        ((*FLOW, "--tolerance", "1e-3"), "--tolerance"),
        (("ground", "--dim", 1, *POTENTIAL, "--tolerance", 0), "--steps or --budget"),
        ((*FLOW, "--budget", "nan"), "--budget"),
        ((*FLOW, "--steps", -1), "--steps"),
        ((*FLOW, "--replicas", "1e9"), "--replicas"),
        ((*FLOW, "--continue"), "--output"),
        ((*FLOW, "--init", "absent.h5"), "--init"),
        ((*FLOW, "--reference", "absent.h5"), "--reference"),
        (("resume", "absent.h5"), "absent.h5"),
    ],
)
def test_bad_input_names_its_cause(barron, arguments, cause):
    assert cause in barron.refuses(*arguments)


def test_a_mistake_that_one_rank_sees_is_told_once(barron):
    assert "--output" in barron.refuses(*SHORT, "--output", "absent/run.h5", ranks=3)


def test_a_budget_ends_the_run(barron):
    assert barron.json(*FLOW, "--steps", "1e12", "--budget", 0.5, ranks=2)["status"] == "finished"


def test_a_reference_is_tracked_without_changing_the_run(barron, reference):
    result = barron.json(*SHORT, "--reference", reference, "--output", "run.h5")
    assert result["energy"] == barron.json(*SHORT)["energy"]
    assert result["energy_error"] == result["energy"] - result["reference_energy"]
    assert 0 < result["l2_error"] < 0.05
    with h5py.File("run.h5") as file:
        errors = file["history/l2_error"][:]
    assert errors[-1] == pytest.approx(result["l2_error"], rel=0.1) and errors[0] > 3 * errors[-1]


@pytest.mark.parametrize(
    "change, cause",
    [
        (("--site", "1e-3*x"), "potential"),
        (("--kinetic", 0.5), "--kinetic"),
        (("--box", "0:2"), "--box"),
    ],
)
def test_a_reference_for_another_problem_is_refused(barron, reference, change, cause):
    assert f"its {cause} differs" in barron.refuses(*SHORT, *change, "--reference", reference)


def test_a_reference_is_neither_overwritten_nor_resumed(barron, reference):
    before = reference.read_bytes()
    barron.refuses(*SHORT, "--reference", reference, "--output", reference, "--overwrite")
    assert "no run that can be resumed" in barron.refuses("resume", reference)
    assert reference.read_bytes() == before


def test_replicas_are_independent_runs_on_any_rank_count(barron):
    result = barron.json(*SHORT, "--replicas", 3, "--output", "runs.h5", ranks=2)
    energies = [run["energy"] for run in result["runs"]]
    assert len(set(energies)) == 3 and energies[0] == barron.json(*SHORT)["energy"]
    assert energies == [run["energy"] for run in barron.json(*SHORT, "--replicas", 3)["runs"]]
    assert result["energy"] == pytest.approx(statistics.mean(energies), rel=1e-14)
    assert result["energy_spread"] == pytest.approx(statistics.stdev(energies))
    with h5py.File("runs.h5") as file:
        each = np.array([run["history/energy"][:] for run in file["replicas"].values()])
        np.testing.assert_allclose(file["history/energy"], each.mean(0))
        np.testing.assert_allclose(file["history/energy_spread"], each.std(0, ddof=1))


def test_init_starts_from_the_earlier_network(barron, reference):
    barron.run(*SHORT, "--output", "first.h5")
    brief = (*FLOW, "--steps", 0, "--reference", reference)
    afresh = barron.json(*brief)["l2_error"]
    assert barron.json(*brief, "--init", "first.h5")["l2_error"] < afresh / 3
    assert "--init" in barron.refuses(*SHORT, "--init", reference)


def test_a_full_standard_output_is_an_error(barron):
    with Path("/dev/full").open("w") as full:
        assert subprocess.run(barron.command(*SHORT), stdout=full, check=False).returncode == 1
