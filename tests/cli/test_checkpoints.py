"""Stopping, killing, resuming and extending runs, and what can go wrong with their files."""

import json
import os
import resource
import shlex
import signal
import subprocess
from pathlib import Path

import h5py
import pytest

PROBLEM = ("ground", "--dim", 2, "--potential", "20*cos(2*pi*x1)")
FLOW = (*PROBLEM, "--method", "flow", "--particles", 32, "--batch", 64)
SHORT = (*FLOW, "--steps", 500)
ENDLESS = (*FLOW, "--steps", "1e12", "--output", "run.h5")
RUNS = {"flow": SHORT, "natural": (*PROBLEM, "--tolerance", 0, "--steps", 20, "--batch", 512)}
AT_ONCE = ("--walltime", 0.01)
FILE = Path("run.h5")


def saved(name):
    with h5py.File(FILE) as file:
        return file["result"].attrs[name]


def stop_at_once(barron, *arguments, **options):
    return barron.json(*arguments, "--output", FILE, *AT_ONCE, code=75, **options)


@pytest.mark.parametrize("method", RUNS)
def test_a_stopped_run_resumes_to_the_same_bits(barron, method):
    assert stop_at_once(barron, *RUNS[method], ranks=2)["energy"] is None
    barron.run("resume", FILE, *AT_ONCE, code=75, ranks=2)
    assert saved("status") == "stopped"
    unbroken = barron.json(*RUNS[method], ranks=2)
    assert barron.json("resume", FILE, ranks=2)["energy"] == unbroken["energy"]


def test_walkers_stopped_at_every_step_and_slice_of_measuring_give_the_same_bits(barron):
    chain = ("ground", "--dim", 6, "--bond", "-20*cos(pi*(x-y))", "--tolerance", 0, "--steps", 8)
    stop_at_once(barron, *chain)
    again = barron.command("resume", FILE, *AT_ONCE)
    assert any(subprocess.run(again, check=False).returncode != 75 for _ in range(200))
    assert saved("energy") == barron.json(*chain)["energy"]


@pytest.mark.parametrize("method", RUNS)
def test_a_run_resumes_on_another_rank_count(barron, method):
    stop_at_once(barron, *RUNS[method], "--replicas", 2, ranks=3)
    result = barron.json("resume", FILE)
    unbroken = barron.json(*RUNS[method], "--replicas", 2)
    assert result["energy"] == pytest.approx(unbroken["energy"], abs=0.05)
    assert (result["steps"], result["ranks"]) == (unbroken["steps"], 1)


@pytest.mark.parametrize("method", RUNS)
def test_killed_runs_resume_to_the_same_bits(root, method):
    script = root / "tests/bench/kill_and_resume.py"
    subprocess.run([script, "--kills", "3", "--method", method], check=True, timeout=600)


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_and_stops(barron, number):
    process = barron.start(*ENDLESS, "--json", until=FILE.exists)
    process.send_signal(number)
    output, errors = process.communicate()
    assert process.returncode == 75 and "barron resume run.h5" in errors
    assert saved("status") == "stopped" and saved("steps") == json.loads(output)["steps"]


def test_mpirun_forwards_usr1_and_the_running_file_can_be_read(barron):
    process = barron.start(
        *ENDLESS, "--replicas", 2, "--checkpoint-every", 0.05,
        ranks=3, until=lambda: FILE.exists() and saved("steps") > 0,
    )
    assert saved("status") == "running"
    process.send_signal(signal.SIGUSR1)
    process.communicate()
    assert (process.returncode, saved("status")) == (75, "stopped")


def test_without_an_output_a_stopped_run_says_how_to_go_on(barron):
    advice = barron.run(*SHORT, *AT_ONCE, code=75).stderr.split("To go on:")[1]
    assert barron.json(*shlex.split(advice)[1:])["steps"] == 500


def test_an_ended_run_goes_on_only_under_a_new_limit(barron):
    first = barron.json(*SHORT, "--output", FILE)
    before = FILE.read_bytes()
    assert barron.json("resume", FILE) == first
    assert "already taken 500" in barron.refuses("resume", FILE, "--steps", 100)
    assert barron.json("resume", FILE, "--steps", 900, "--output", "longer.h5")["steps"] == 900
    assert FILE.read_bytes() == before
    longer = barron.json("resume", FILE, "--budget", first["seconds"] + 1)
    assert longer["seconds"] > first["seconds"] and longer["status"] == "finished"


def test_a_converged_run_is_extended_past_its_tolerance(barron):
    first = barron.json(*PROBLEM, "--tolerance", 0.01, "--output", FILE)
    assert first["status"] == "converged"
    steps = first["steps"] + 30
    assert barron.json("resume", FILE, "--steps", steps)["steps"] == steps


def test_continue_resumes_only_the_same_run(barron):
    stop_at_once(barron, *SHORT, "--continue")
    again = (*SHORT, "--output", FILE, "--continue")
    assert "another problem" in barron.refuses(*again, "--site", "x")
    assert "other settings" in barron.refuses(*again, "--seed", 1)
    assert barron.json(*again)["energy"] == barron.json(*SHORT)["energy"]


def test_an_existing_file_needs_overwrite(barron):
    FILE.write_text("precious")
    assert "--overwrite" in barron.refuses(*SHORT, "--output", FILE)
    barron.refuses(*SHORT, "--site", "1/", "--output", FILE, "--overwrite")
    assert FILE.read_text() == "precious"
    barron.run(*SHORT, "--output", FILE, "--overwrite")
    assert saved("status") == "finished"


@pytest.mark.parametrize("output", [".", "absent/run.h5", "folder/", ""])
def test_an_impossible_output_is_refused_at_the_start(barron, output):
    assert "--output" in barron.refuses(*FLOW, "--steps", "1e12", "--output", output, "--overwrite")


def test_a_full_disk_leaves_the_last_checkpoint(barron):
    process = barron.start(*ENDLESS, "--checkpoint-every", 0.01, until=FILE.exists)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
    errors = process.communicate()[1]
    assert process.returncode == 1 and "cannot write 'run.h5'" in errors
    assert os.listdir() == ["run.h5"]
    barron.run("resume", FILE, *AT_ONCE, code=75)


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-600] + bytes(600),
        lambda data: data.replace(b"20*cos", b"21*cos"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(barron, harm):
    stop_at_once(barron, *SHORT)
    damaged = harm(FILE.read_bytes())
    FILE.write_bytes(damaged)
    assert "cannot read 'run.h5'" in barron.refuses("resume", FILE)
    assert FILE.read_bytes() == damaged


def test_a_file_with_a_users_additions_resumes_and_keeps_them(barron):
    stop_at_once(barron, *SHORT)
    with h5py.File(FILE, "r+") as file:
        file.attrs["comment"] = "for figure 2"
    barron.run("resume", FILE)
    with h5py.File(FILE) as file:
        assert file.attrs["comment"] == "for figure 2"


def test_a_plugin_must_be_named_again_and_be_the_same(barron):
    for name, factor in [("well", 10), ("other", 11)]:
        Path("plugin.c").write_text(
            "int barron_potential(int d, int n, const double* x, double* w) {"
            f"  for (int p = 0; p < n; ++p) w[p] = {factor} * x[p * d];"
            "  return 0;"
            "}"
        )
        subprocess.run(["cc", "-shared", "-fPIC", "plugin.c", "-o", f"{name}.so"], check=True)
    stop_at_once(barron, *SHORT, "--plugin", "well.so")
    assert "name it with --plugin" in barron.refuses("resume", FILE)
    assert "other values" in barron.refuses("resume", FILE, "--plugin", "other.so")
    assert barron.json("resume", FILE, "--plugin", "well.so")["steps"] == 500
