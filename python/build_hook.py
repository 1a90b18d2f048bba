"""Builds the native half of the wheel with make, and adds every library that it needs but glibc.

auditwheel would not do: it takes GLib and zlib to be part of every system, and they are not.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

GLIBC = re.compile(r"ld-linux|lib(c|dl|m|pthread|resolv|rt|util)\.so")
OURS = re.compile(r"lib(atc|om2)\.so")
PROGRAMS = ("bin/atc", "bin/om2")
EXTENSION = "_native.abi3.so"
COMMON_LICENCES = Path("/usr/share/common-licenses")

NOTICE = """\
The libraries in ../lib whose names start with "libom2-" come from these Debian packages. Only their
names and search paths were changed, and you may replace them with other builds. Each one's terms
are in the file that is named after its package, and `apt-get source NAME=VERSION` gets its source.

"""


def output_of(*command: str | Path) -> str:
    # pip puts the build's own patchelf on the PATH; make's environment has it beside Python.
    path = os.pathsep.join([os.environ["PATH"], sysconfig.get_path("scripts")])
    return subprocess.check_output(command, text=True, env={"PATH": path, "LC_ALL": "C"})


def make_binaries(root: Path, build: str) -> None:
    check = subprocess.run(
        ["sh", "make/packages.sh", "check", "build"], cwd=root, stderr=subprocess.PIPE, text=True
    )
    if check.returncode != 0:
        sys.exit(f"om2 cannot be built from source here. {check.stderr}A wheel needs none of them.")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        sys.exit(
            "om2 cannot be built from source here. Python's headers are missing:\n"
            f"  sudo apt-get install python{sysconfig.get_python_version()}-dev"
        )
    settings = [f"-j{len(os.sched_getaffinity(0))}", f"BUILD={build}"]
    command = ["make", "--silent", *settings, f"NUMPY_PYTHON={sys.executable}", "python-binaries"]
    subprocess.run(command, cwd=root, check=True)


def needed_libraries(binary: Path) -> dict[str, Path]:
    """By soname, and with those that they need in turn."""
    found = re.findall(r"(\S+) => (.+) \(0x", output_of("ldd", binary))
    return {soname: Path(path) for soname, path in found if not GLIBC.match(soname)}


def bundled_name(soname: str) -> str:
    """Another name than the system's, so that a process can have both."""
    ours = OURS.match(soname)
    return ours[0] if ours else f"libom2-{soname.removeprefix('lib')}"


def copy_binary(source: Path, target: Path, folder: Path, sonames: list[str]) -> None:
    """The copy looks for those libraries in `folder`."""
    target.parent.mkdir(exist_ok=True)
    output_of("strip", "--strip-unneeded", source, "-o", target)
    target.chmod(0o755)
    renames = [word for name in sonames for word in ("--replace-needed", name, bundled_name(name))]
    output_of("patchelf", *renames, target)
    if target.parent == folder:
        output_of("patchelf", "--set-soname", target.name, target)
    # An RPATH comes before LD_LIBRARY_PATH, which may lead to another release of our libraries.
    search_path = f"$ORIGIN/{os.path.relpath(folder, target.parent)}"
    output_of("patchelf", "--force-rpath", "--set-rpath", search_path, target)


def debian_package(library: Path) -> str | None:
    """dpkg may know the file under /lib or under /usr/lib."""
    if not shutil.which("dpkg-query"):
        return None
    pattern = f"*{str(library.resolve()).removeprefix('/usr')}"
    search = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True)
    return search.stdout.partition(": ")[0] or None


def add_licences(packages: set[str], folder: Path) -> None:
    folder.mkdir()
    for package in packages:
        name = package.partition(":")[0]
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
    # The files above refer to these.
    shutil.copytree(COMMON_LICENCES, folder / COMMON_LICENCES.name)
    columns = "${Package}: ${source:Package}=${source:Version}\n"
    sources = output_of("dpkg-query", "--show", f"--showformat={columns}", *sorted(packages))
    (folder / "README").write_text(NOTICE + sources)


def oldest_glibc(binaries: Iterable[Path]) -> int:
    """The minor number of the first release that has every version which they name."""
    text = output_of("readelf", "--version-info", *binaries).replace("ABI_DT_RELR", "2.36")
    return max(map(int, re.findall(r"GLIBC_2\.(\d+)", text)))


def stage(build: Path, folder: Path) -> str:
    """Fills `folder` with what the package has besides Python, and returns its platform's tag."""
    binaries = {name: build / name for name in PROGRAMS}
    binaries[EXTENSION] = build / "python" / "om2" / EXTENSION
    libraries = {
        soname: path
        for binary in binaries.values()
        for soname, path in needed_libraries(binary).items()
    }
    # A library is passed on only with its licence. Without them all, the wheel is for this machine.
    owners = [debian_package(path) for soname, path in libraries.items() if not OURS.match(soname)]
    is_portable = all(owners)
    if is_portable:
        add_licences(set(filter(None, owners)), folder / "licenses")
    sonames = [soname for soname in libraries if is_portable or OURS.match(soname)]
    binaries |= {f"lib/{bundled_name(soname)}": libraries[soname] for soname in sonames}
    for name, source in binaries.items():
        copy_binary(source, folder / name, folder / "lib", sonames)
    system = f"manylinux_2_{oldest_glibc(binaries.values())}" if is_portable else "linux"
    return f"{system}_{platform.machine()}"


class NativeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("To work on om2, run `make python` and put build/python on PYTHONPATH.")
        root, build = Path(self.root), os.environ.get("ATC_BUILD", "build")
        make_binaries(root, build)
        self.staged = tempfile.TemporaryDirectory()
        platform_tag = stage(root / build, Path(self.staged.name))
        build_data["force_include"][self.staged.name] = "om2"
        build_data["pure_python"] = False
        build_data["tag"] = f"cp311-abi3-{platform_tag}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staged.cleanup()
