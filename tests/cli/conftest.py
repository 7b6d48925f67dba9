"""Fixtures for tests that use the programs as a user does, each in an empty folder."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BARRON_BUILD", ROOT / "build")).resolve()
TIMEOUT = 180

os.environ["PATH"] = f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"
os.environ["OMPI_MCA_rmaps_base_oversubscribe"] = "1"
os.environ["OMPI_MCA_hwloc_base_binding_policy"] = "none"
os.environ["OMPI_MCA_mpi_yield_when_idle"] = "1"
if os.geteuid() == 0:
    os.environ["OMPI_ALLOW_RUN_AS_ROOT"] = "1"
    os.environ["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1"


class Program:
    """One of the programs. Arguments may be numbers or paths; `ranks=N` goes through mpirun."""

    def __init__(self, name):
        self.name = name
        self.started = []

    def command(self, *arguments, ranks=1):
        launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
        return [*launcher, self.name, *map(str, arguments)]

    def run(self, *arguments, ranks=1, code=0, **options):
        """Runs to the end, checks the exit code, and returns the CompletedProcess."""
        done = subprocess.run(
            self.command(*arguments, ranks=ranks),
            capture_output=True, text=True, timeout=TIMEOUT, check=False, **options,
        )
        assert done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def refuses(self, *arguments, **options):
        """Checks for exit 2 with one message and no other output, and returns the message."""
        done = self.run(*arguments, code=2, **options)
        assert done.stdout == ""
        assert done.stderr.count(f"{self.name}: ") == 1, done.stderr
        return done.stderr

    def start(self, *arguments, ranks=1, until=None):
        """Starts in the background, and returns the Popen once `until()` holds."""
        process = subprocess.Popen(
            self.command(*arguments, ranks=ranks),
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        )
        self.started.append(process)
        deadline = time.monotonic() + TIMEOUT
        while until and not until():
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return process

    def end_started(self):
        for process in self.started:
            process.send_signal(signal.SIGTERM)
            process.wait(TIMEOUT)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    """The top of the source tree."""
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def barron():
    program = Program("barron")
    yield program
    program.end_started()


@pytest.fixture(scope="session")
def barron_reference():
    return Program("barron-reference")


@pytest.fixture(scope="session")
def barron_plot():
    return Program("barron-plot")
