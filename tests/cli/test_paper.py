"""The script that redoes the paper's figures, on runs cut short."""

import csv
import subprocess
from pathlib import Path


def test_makes_every_figure_and_the_table(root):
    script = [root / "jobs/paper.sh", "my figures", "--steps", "3", "--replicas", "2"]
    subprocess.run(script, check=True, timeout=600)
    figures = sorted(path.name for path in Path("my figures").glob("*.png"))
    assert figures == [f"figure-{number}.png" for number in range(1, 8)]
    with Path("my figures/table.tsv").open() as file:
        rows = {row["run"]: row for row in csv.DictReader(file, delimiter="\t")}
    for solver in (root / "jobs/paper/solvers").iterdir():
        assert any(name.endswith(solver.stem) for name in rows), f"{solver.name} is not used"
    assert all(0 < float(row["l2_error"]) < 2 for row in rows.values())


def test_a_failed_run_fails_the_script_with_its_message(root):
    done = subprocess.run([root / "jobs/paper.sh", "figures", "--steps", "many"],
                          capture_output=True, text=True, check=False, timeout=600)
    assert done.returncode == 2
    assert "--steps" in done.stderr
    assert not list(Path("figures").glob("*.png"))
