"""Writes the fuzzers' first inputs, from the project's own files: seed.py BUILD FOLDER"""

import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

BUILD, SEEDS = (Path(argument).resolve() for argument in sys.argv[1:])
DOCUMENTS = ["manifest.json", "data/model_0/meta.json", "data/model_0/debug.json"]


def add(target, contents):
    folder = SEEDS / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / str(len(list(folder.iterdir())))).write_bytes(contents)


def add_files():
    for target, suffix in {"onnx": "onnx", "air": "air", "yaml": "yaml", "aipp": "cfg"}.items():
        for path in sorted(
            p for top in ("test", "samples") for p in Path(top).rglob(f"*.{suffix}")
        ):
            add(target, path.read_bytes())


def add_operators():
    """The tests have a graph for every operator."""
    settings = {"KEEP_GRAPHS_IN": str(SEEDS / "yaml"), "CK_FORK": "no", "CK_VERBOSITY": "silent"}
    subprocess.run([BUILD / "test/operators_test"], env=os.environ | settings, check=True)


def add_arrays():
    for index, code in enumerate(["<f4", ">i8", "?", "f2", "V2", "<U3", ">U2", "S4"]):
        array = np.ones((2, 3, 1)[: index % 4], code, order="CF"[index % 2])
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version=(1 + index % 3, 0))
        add("npy", file.getvalue())


def add_package(model, *flags):
    """In both of the forms that package.c reads, and without the code."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.om2")
        command = [BUILD / "bin/atc", f"--model={model}", f"--output={path}", *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with zipfile.ZipFile(path) as package:
            kept = {name: package.read(name) for name in [*DOCUMENTS, "data/constants/weights.bin"]}
    manifest = json.loads(kept["manifest.json"])
    manifest["checksums"] = {k: v for k, v in manifest["checksums"].items() if k in kept}
    kept["manifest.json"] = json.dumps(manifest).encode()
    add("package", b"\f".join(json.dumps(json.loads(kept[name])).encode() for name in DOCUMENTS))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, contents in kept.items():
            archive.writestr(name, contents)
    add("package", file.getvalue())


add_files()
add_operators()
add_arrays()
add_package("test/data/dynamic/decoder.yaml")
add_package("test/data/dynamic/rows.yaml", "--input_shape=x:2,64;column:2,1")
add_package(
    "test/data/dynamic/rows.yaml", "--input_shape=x:-1,64;column:-1,1", "--dynamic_dims=1,1;2,2"
)
add_package("test/fuzz/inputs/yaml/good-containers.yaml")
# So that a package's directory has the records of ZIP64.
zipfile.ZIP64_LIMIT = 0
add_package("test/data/dynamic/sum.yaml")
