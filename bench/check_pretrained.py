"""Compiles each case once, with no options, and checks all its data sets through `om2 run`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
from cases import BenchError, Case, find_cases, read_cases
from compilation import compile_model
from onnx import numpy_helper


def worst_error(build: Path, package: Path, case: Case) -> float:
    """Raises BenchError if the run fails or an output is wrong."""
    with tempfile.TemporaryDirectory(prefix="atc-check-") as scratch:
        inputs = [f"--input={case.data}/input_{index}.pb" for index in range(len(case.inputs))]
        outputs = [f"--output-dir={scratch}", "--output-format=pb"]
        result = subprocess.run(
            [build / "bin" / "om2", "run", package, *inputs, *outputs],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode != 0:
            raise BenchError(result.stderr.strip() or f"om2 ended with status {result.returncode}")
        files = (f"{scratch}/output_{index}.pb" for index in range(len(case.outputs)))
        return max(
            expected.error_of(numpy_helper.to_array(onnx.load_tensor(file)), case.tolerance)
            for expected, file in zip(case.outputs, files, strict=True)
        )


def print_row(model: str, compilation: str, sizes: str, result: str) -> None:
    print(f"{model:<24}{compilation:>8}  {sizes:<24}{result}", flush=True)


def check(build: Path, folder: Path) -> bool:
    """Prints a row for each data set. The package is left beside the model."""
    try:
        cases = read_cases(folder)
        compilation = compile_model(build, folder / "model.onnx", folder / "model.om2")
    except BenchError as error:
        print_row(folder.name, "", "", f"FAILED: {error}")
        return False
    passed = True
    heading = (folder.name, f"{compilation.seconds:.1f} s")
    for case in cases:
        try:
            result = f"{worst_error(build, compilation.package, case):.1e}"
        except BenchError as error:
            result, passed = f"FAILED: {error}", False
        print_row(*heading, case.sizes, result)
        heading = ("", "")
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="ONNX test cases, or folders of them")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    arguments = parser.parse_args()
    folders = []
    for root in arguments.cases:
        if not (found := find_cases(root, ["*"])):
            parser.error(f"{root} holds no model.onnx")
        folders += found

    print_row("model", "compile", "open dimensions", "relative error against ONNX Runtime")
    if failures := [folder.name for folder in folders if not check(arguments.build, folder)]:
        sys.exit(f"\nFailed: {', '.join(failures)}")


if __name__ == "__main__":
    main()
