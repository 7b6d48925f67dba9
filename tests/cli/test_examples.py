"""The manual's worked examples, against exact values worked out here."""

import re

import numpy as np
import pytest
from scipy.special import mathieu_a, mathieu_b


def oscillators_level(dimension):
    frequencies = np.sqrt(np.arange(1, dimension + 1) / 2)
    stiffness = 0.1 * np.sqrt(np.outer(frequencies, frequencies))
    np.fill_diagonal(stiffness, frequencies**2)
    return np.sqrt(np.linalg.eigvalsh(stiffness)).sum() / 2


def mathieu_pair(q):
    return np.array([mathieu_a(0, q), mathieu_b(1, q)])


EXAMPLES = {  # The levels, further options, and the accuracy to reach.
    "oscillators": ([oscillators_level(64)], ["--tolerance", 0.1], 0.1),
    "periodic-wells": (mathieu_pair(0.75) + 4 * mathieu_a(0, 0.1), [], 1e-4),
    "bosons": ([23], [], 2e-3),
    "tunnelling": (np.pi**2 * mathieu_pair(5), [], 1e-6),
}


def test_every_example_is_tested(root):
    assert {path.stem for path in root.glob("docs/examples/*.conf")} == set(EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_file_states_the_exact_levels(root, name):
    text = (root / f"docs/examples/{name}.conf").read_text()
    stated = re.search(r"^# Exact.*[:=] (.*)$", text, re.M)[1].split(",")
    assert list(map(float, stated)) == pytest.approx(list(EXAMPLES[name][0]), abs=1e-9, rel=0)


@pytest.mark.parametrize("name", EXAMPLES)
def test_barron_finds_them(barron, root, name):
    levels, options, goal = EXAMPLES[name]
    result = barron.json("ground", "--config", root / f"docs/examples/{name}.conf", *options)
    assert result["status"] == "converged"
    for found, accuracy, level in zip(result["energies"], result["accuracies"], levels,
                                      strict=True):
        assert abs(found - level) - 1e-11 <= accuracy <= goal
