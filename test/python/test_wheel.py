"""The wheel, made from the existing build. install_from_git.sh starts from nothing."""

import os
import shutil
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

import numpy as np
from models import DIGITS, ROOT

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
WHEEL = [*PIP, "wheel", "--no-build-isolation", "--no-deps", "--no-index", ROOT]


def test_the_wheel_works_by_itself(tmp_path):
    subprocess.run(WHEEL, cwd=tmp_path, check=True)
    (wheel,) = tmp_path.glob("om2-*-cp311-abi3-manylinux_*.whl")
    home = tmp_path / "a venv"
    venv.create(home, symlinks=True)
    environment = {"PATH": f"{home}/bin:{os.environ['PATH']}"}
    install = [*PIP, f"--python={home}/bin/python", "install", "--no-deps", "--no-index", wheel]
    subprocess.run(install, env=environment, check=True)
    # In place of the network.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "numpy").symlink_to(Path(np.__file__).parent)

    script = shutil.copy(Path(__file__).with_name("installed.py"), tmp_path)
    command = ["python", script, shutil.copy(DIGITS, tmp_path)]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)


def test_the_source_archive_has_what_builds(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    with tarfile.open(next(tmp_path.iterdir())) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"Makefile", "include/om2.h", "python/native/run.c"} <= names
    assert not any(name.startswith("build/") for name in names)


def test_a_build_names_the_missing_packages(tmp_path):
    for name in "pkg-config", "dpkg-query":
        (tmp_path / name).symlink_to(shutil.which("false"))
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = subprocess.run(WHEEL, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode != 0
    assert "om2 cannot be built from source here" in result.stderr
    assert "libzip-dev" in result.stderr
