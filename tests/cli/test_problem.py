"""Stating problems: bad input, config files and plugins."""

import shutil
import subprocess

import pytest

QUICK = ("--method", "flow", "--steps", 5, "--particles", 16, "--batch", 64)
CHAIN = "-20*cos(pi*(x-y))"


def compile_plugin(source, *flags):
    compiler = "gfortran" if str(source).endswith(".f90") else "cc"
    command = [compiler, "-O2", "-shared", "-fPIC", *flags, source, "-o", "plugin.so", "-lm"]
    subprocess.run(command, check=True)


@pytest.mark.parametrize("arguments, cause", [
    (("ground", "--dim", 2, "--potental", "x1"), "did you mean --potential?"),
    (("ground", "--dim", "-1", "--potential", "x1"), "--dim must be a whole number from 1 to 3000"),
    (("ground", "--dim", 2, "--potential", "0,5*x1"), "--potential"),
    (("ground", "--dim", 2, "--potential", "x3"), "x3 is beyond --dim 2"),
    (("ground", "--dim", 2, "--potential", "x1", "--source", "x1"), "--source"),
    (("poisson", "--dim", 2, "--source", "x1", "--states", 2), "--states"),
    (("poisson", "--dim", 9, "--source", "x1*x9"), "--source has the mean 0.25,"),
])
def test_a_mistake_gets_one_message_that_names_it(barron, arguments, cause):
    assert cause in barron.refuses(*arguments)


@pytest.mark.parametrize("arguments, cause", [
    (("--potential", "log(x2-0.5)"), "--potential is not finite at x2 = 0."),
    (("--config", "absent.cfg"), "--config absent.cfg"),
])
def test_three_ranks_give_one_message(barron, arguments, cause):
    assert cause in barron.refuses("ground", "--dim", 3, *arguments, ranks=3)


def test_a_config_file_from_windows_states_the_same_problem(barron, tmp_path):
    text = f'Dim = 3\r\nDefine = g = 1\r\nBond = "g*{CHAIN}"  # a chain\r\n'
    (tmp_path / "chain.cfg").write_bytes(text.encode("utf-8-sig"))
    from_file = barron.json("ground", "--config", "chain.cfg", "--define", "g=2", *QUICK)
    typed = barron.json("ground", "--dim", 3, "--bond", f"2*{CHAIN}", *QUICK)
    assert from_file["energy"] == typed["energy"]


@pytest.mark.parametrize("example", ["chain_plugin.c", "chain_plugin.f90"])
def test_an_example_plugin_adds_to_the_formulas(barron, root, example):
    header = ("-include", root / "lib/problem/plugin.h") if example.endswith(".c") else ()
    compile_plugin(root / "docs/examples" / example, *header)
    problem = ("ground", "--dim", 4, "--site", "10*x", *QUICK)
    compiled = barron.json(*problem, "--plugin", "plugin.so")
    written = barron.json(*problem, "--bond", CHAIN)
    assert compiled["energy"] == pytest.approx(written["energy"], rel=1e-5)
    assert "returned 1" in barron.refuses("ground", "--dim", 1, "--plugin", "plugin.so")


@pytest.mark.parametrize("code, cause", [
    ("int potential(void) { return 0; }", "exports no barron_potential"),
    ("int barron_potential(int d, int n, const double* x, double* w) { return 0; }",
     "--plugin is not finite at x1 = "),
])
def test_a_faulty_plugin_is_refused(barron, tmp_path, code, cause):
    (tmp_path / "faulty.c").write_text(code)
    compile_plugin("faulty.c")
    assert cause in barron.refuses("ground", "--dim", 2, "--plugin", "plugin.so")


def test_a_result_file_never_loads_its_plugin(barron, root, tmp_path):
    shutil.copy(root / "docs/examples/chain_plugin.c", "telltale.c")
    with open("telltale.c", "a", encoding="utf-8") as source:
        source.write('#include <stdio.h>\n__attribute__((constructor)) static void loaded(void) '
                     '{ fclose(fopen("loaded", "w")); }\n')
    compile_plugin("telltale.c")
    barron.run("ground", "--dim", 2, "--plugin", "plugin.so", *QUICK, "--output", "run.h5")
    (tmp_path / "loaded").unlink()

    barron.run("eval", "run.h5", "--grid", 2)
    assert "--plugin" in barron.refuses("eval", "run.h5", "--grid", 2, "--with-potential")
    assert "--plugin" in barron.refuses("resume", "run.h5", "--steps", 10)
    assert not (tmp_path / "loaded").exists()

    table = barron.run("eval", "run.h5", "--grid", 2, "--with-potential", "--plugin", "plugin.so")
    assert [row.split(",")[-1] for row in table.stdout.split()] == ["W", "-20", "20", "20", "-20"]
