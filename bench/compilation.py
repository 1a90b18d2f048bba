"""Runs atc on a case's model, and measures what that costs."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from cases import BenchError, Case


@dataclass(frozen=True)
class Compilation:
    package: Path
    seconds: float
    peak_bytes: int


def compile_model(build: Path, model: Path, package: Path, *options: str) -> Compilation:
    command = [f"{build}/bin/atc", f"--model={model}", f"--output={package}", *options]
    # Through time(1), because a child of ours would inherit this process's peak memory.
    usage = package.with_suffix(".usage")
    start = time.perf_counter()
    result = subprocess.run(
        ["time", "-f", "%M", "-o", usage, *command],
        capture_output=True,
        text=True,
        errors="replace",
    )
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise BenchError(result.stderr.strip() or usage.read_text().splitlines()[0])
    # Or the kernel would write it back during someone's turn.
    with package.open("rb") as file:
        os.fsync(file.fileno())
    return Compilation(package, seconds, int(usage.read_text()) * 1024)


def compile_static(build: Path, case: Case, package: Path) -> Compilation:
    """With the open dimensions fixed at the sizes of the case's inputs."""
    shapes = (
        f"{tensor.name}:{','.join(map(str, tensor.array.shape))}"
        for tensor in case.inputs
        if tensor.open_sizes
    )
    return compile_model(build, case.model, package, f"--input_shape={';'.join(shapes)}")
