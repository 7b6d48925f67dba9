"""The scripts in jobs/, on a private one-node SLURM cluster that listens on loopback only."""

import csv
import getpass
import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import pytest

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
TmpFS={folder}
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes={host} Default=YES State=UP
"""
FLOW = ("ground", "--method", "flow", "--dim", "2", "--particles", "32", "--batch", "64")
POTENTIAL = ("--potential", "20*cos(2*pi*x1)")


def call(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=300)
    return done.stdout.strip()


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, logs()
        time.sleep(0.1)


def logs():
    return "\n".join(path.read_text() for path in Path().glob("slurm-*.out"))


def free_ports():
    any_port = ("127.0.0.1", 0)
    with socket.create_server(any_port) as one, socket.create_server(any_port) as two:
        return one.getsockname()[1], two.getsockname()[1]


def queue():
    return call("squeue", "--noheader")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    # Not under pytest's folder, whose long name would not fit a socket's.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        host = socket.gethostname().split(".")[0]
        settings = dict(host=host, ports=free_ports(), user=getpass.getuser(), folder=folder)
        Path(folder, "slurm.conf").write_text(CONFIGURATION.format(**settings))
        for name in list(os.environ):
            if name.startswith(("SLURM_", "SBATCH_")):
                patch.delenv(name)
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        patch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
        os.chmod(folder, 0o755)
        call("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munged = ["munged", "--foreground", f"--socket={folder}/munge.socket", *files]
        daemons = [subprocess.Popen(munged)]
        try:
            wait_for(Path(folder, "munge.socket").exists)
            daemons += [subprocess.Popen([name, "-D"]) for name in ("slurmctld", "slurmd")]
            wait_for(lambda: call("sinfo", "--noheader", "--format=%t") == "idle")
            yield
            call("scancel", "--partition=test")
            wait_for(lambda: not queue())
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


@pytest.fixture
def submit(root):
    def submit_script(script, *arguments, options=()):
        site = ("--parsable", "--partition=test")
        return call(root / "jobs/submit.sh", *site, *options, root / "jobs" / script, *arguments)

    return submit_script


def table(folder):
    with Path(folder, "table.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_a_run_is_signalled_before_the_limit_and_requeues_to_the_same_bits(barron, submit):
    # The plugin adds nothing, but dawdles until the first run has been stopped.
    Path("slow.c").write_text("""
        #include <stdlib.h>
        #include <unistd.h>
        int barron_potential(int dimension, int count, const double* x, double* w) {
          if (getenv("SLURM_JOB_ID") && !getenv("SLURM_RESTART_COUNT") && !access("run.h5", F_OK))
            usleep(200000);
          for (int p = 0; p < count; ++p) w[p] = 0;
          return 0;
        }
    """)
    call("cc", "-shared", "-fPIC", "slow.c", "-o", "slow.so")
    run = (*FLOW, *POTENTIAL, "--plugin", "slow.so", "--steps", "20000")
    # The script asks for USR1 a minute before the limit, and SLURM looks twice a minute.
    job = submit("run.sbatch", "run.h5", *run, options=["--time=5"])
    wait_for(Path("run.h5").exists)
    call("scontrol", "update", f"JobId={job}", "TimeLimit=1")
    wait_for(lambda: "Requeueing" in logs() or not queue())
    wait_for(lambda: not queue())
    assert "Stopped and saved" in logs() and "Restarts=1" in call("scontrol", "show", "job", job)
    result = json.loads(Path("run.json").read_text())
    assert (result["status"], result["ranks"]) == ("finished", 2)
    barron.run(*run, "--output", "unbroken.h5", ranks=2)
    call("h5diff", "run.h5", "unbroken.h5", "/solution")
    with h5py.File("unbroken.h5") as file:
        assert file["result"].attrs["energy"] == result["energy"]


def test_a_sweep_the_reference_and_a_scaling_run(submit):
    sweep = (*FLOW, "--potential", "g*cos(2*pi*x1)", "--steps", "3000")
    submit("sweep.sbatch", "sweep", "g=20,5", *sweep, options=["--array=1-2"])
    submit("reference.sbatch", *POTENTIAL, "--output", "reference.h5")
    submit("scaling.sbatch", "scaling", *FLOW, *POTENTIAL, "--steps", "10")
    wait_for(lambda: not queue())
    weak, strong = table("sweep")
    assert (weak["run"], strong["run"]) == ("g=5", "g=20"), logs()
    with h5py.File("reference.h5") as file:
        assert file["result"].attrs["ranks"] == 2
        assert float(strong["energy"]) == pytest.approx(file["result"].attrs["energy"], abs=0.1)
    assert [row["ranks"] for row in table("scaling")] == ["1", "2"]


def test_the_papers_figures_as_an_array(submit):
    submit("paper.sh", "paper", "--steps", "1", "--replicas", "1", options=["--array=1-2"])
    wait_for(lambda: not queue())
    assert len(list(Path("paper").glob("figure-*.png"))) == 7, logs()
    assert {row["ranks"] for row in table("paper")} == {"2"}


def test_bad_input_fails_the_job_without_a_requeue(submit):
    job = submit("run.sbatch", "run.h5", *FLOW, "--potential", "x3")
    wait_for(lambda: not queue())
    record = call("scontrol", "show", "job", job)
    assert "JobState=FAILED" in record and "Restarts=0" in record and "--potential" in logs()
