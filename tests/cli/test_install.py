"""Both kinds of install work from any folder, with nothing of the checkout in them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def call(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options)
    return done.stdout


def solve_and_plot(prefix):
    environment = {**os.environ, "PATH": f"{prefix / 'bin'}:/usr/bin:/bin"}
    session = """
        barron-reference --potential '10*x1' --output reference.h5
        barron ground --dim 2 --potential '10*x1' --method flow --steps 500 \
            --reference reference.h5 --output run.h5
        barron-plot run.h5 --output run.png
    """
    call("bash", "-ec", session, env=environment)
    assert Path("run.png").stat().st_size > 0


def check_independent(prefix, *trees):
    """No script, CMake file or library search path leads back to the trees."""
    for path in filter(Path.is_file, prefix.rglob("*")):
        data = path.read_bytes()
        if data.startswith(b"\x7fELF"):
            data = call("readelf", "--dynamic", path).encode()
        if not data.startswith(b"!<arch>"):
            assert not any(f"{tree}/".encode() in data for tree in trees), path


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", build, "--prefix", folder / "first")
    return Path(shutil.move(folder / "first", folder / "moved"))


def test_an_install_solves_and_plots(prefix, root, build):
    check_independent(prefix, root, build)
    solve_and_plot(prefix)


def test_a_program_finds_the_library_and_solves_a_lambda(prefix):
    example = prefix / "share/barron/examples/library"
    call("cmake", "-S", example, "-B", "example", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", "example")
    words = call("mpirun", "-n", "2", "example/oscillator").split()
    assert float(words[1]) == pytest.approx(4, abs=2e-3)


def test_the_debian_package_solves_and_plots(root, build):
    call("cpack", "--config", build / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("barron_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("libslepc", "libhdf5", "openmpi-bin", "python3-h5py"))
    call("apt-get", "install", "--simulate", package.resolve())
    call("dpkg-deb", "--extract", package, "system")
    check_independent(Path("system"), root, build)
    solve_and_plot(Path("system/usr").resolve())
