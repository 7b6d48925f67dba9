"""The files in tests/data, which every later release must open."""

import math
import shutil
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[1] / "data").glob("*.h5"))


def test_there_is_a_file_of_each_kind():
    assert {path.stem.split("-")[1] for path in FILES} == {"flow", "natural", "grid"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_an_old_file_goes_on_and_evaluates(barron, path):
    shutil.copy(path, "old.h5")
    if "grid" not in path.stem:
        assert barron.json("resume", "old.h5", "--steps", 4000 if "flow" in path.stem else 30)
    Path("points.csv").write_text("0\n0.5\n")
    rows = barron.run("eval", "old.h5", "--points", "points.csv").stdout.splitlines()[1:]
    at_wall, in_middle = (float(row.split(",")[1]) for row in rows)
    if "poisson" in path.stem:
        assert at_wall == pytest.approx(1 / math.pi**2, rel=0.1)
    else:
        assert at_wall / in_middle == pytest.approx(0.6067, rel=0.1)
