"""Times the first answer: a whole `om2 run`, against ONNX Runtime's session creation and first run.

Usage: startup.py CASES BUILD
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnxruntime as ort
from cases import Case, find_cases, read_cases
from compilation import compile_model

SMALLEST_MODEL_BYTES = 10e6
ROUNDS = 5


def time_onnxruntime(case: Case) -> float:
    feed = {tensor.name: tensor.array for tensor in case.inputs}
    start = time.perf_counter()
    session = ort.InferenceSession(case.model)
    session.run(None, feed)
    return time.perf_counter() - start


def time_om2(om2: Path, package: Path, case: Case) -> tuple[float, int]:
    """Seconds from the process's start to its end, and its peak memory in bytes."""
    inputs = [f"--input={case.data}/input_{index}.pb" for index in range(len(case.inputs))]
    outputs = tempfile.mkdtemp(dir=package.parent)
    command = [f"{om2}", "run", f"{package}", *inputs, f"--output-dir={outputs}"]
    start = time.perf_counter()
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return time.perf_counter() - start, int(result.stderr) * 1024


def measure(case: Case, build: Path, scratch: Path) -> float:
    om2 = build / "bin" / "om2"
    package = compile_model(build, case.model, scratch / "model.om2").package
    sizes = json.loads(subprocess.check_output([om2, "inspect", package, "--json"]))
    rounds = [(*time_om2(om2, package, case), time_onnxruntime(case)) for _ in range(ROUNDS)]
    ours, peak, theirs = map(statistics.median, zip(*rounds, strict=True))
    beyond = peak - sizes["weight_bytes"] - sizes["arena_bytes"]
    figures = f"{ours * 1e3:8.1f}{theirs * 1e3:14.1f}{theirs / ours:7.2f}{beyond / 1e6:10.1f} MB"
    print(f"{case.name:30}{figures}", flush=True)
    return float(theirs / ours)


def main() -> None:
    cases = [read_cases(folder)[0] for folder in find_cases(Path(sys.argv[1]), ["*"])]
    print("Times are in ms. The last column is our peak memory beyond the weights and the arena.")
    print(f"{'model':30}     atc  ONNX Runtime  ratio       memory")
    with tempfile.TemporaryDirectory(prefix="atc-bench-") as scratch:
        ratios = [
            measure(case, Path(sys.argv[2]), Path(scratch))
            for case in cases
            if not case.sizes and case.model.stat().st_size > SMALLEST_MODEL_BYTES
        ]
    print(f"{'geometric mean':52}{statistics.geometric_mean(ratios):7.2f}")


if __name__ == "__main__":
    main()
