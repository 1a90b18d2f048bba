"""Times a run from Python, against the same run from C and against ONNX Runtime's Python API.

The three take turns, and each figure is the median of its turns' medians.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
from cases import Case, find_cases, read_cases

import om2

MODELS = ["small-mlp", "small-lenet", "cnn-resnet50", "dynamic-minilm"]
TURNS = 5
# Runs are timed in batches this long, so that reading the clock does not count.
BATCH_SECONDS = 200e-6
# Longer than either engine's workers spin.
REST_SECONDS = 0.1


def time_session(session: Any, feed: dict[str, Any], seconds: float) -> float:
    """In microseconds. The loop's own cost counts."""
    count = 1
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or not samples:
        for _ in range(count):
            session.run(None, feed)
        samples.append((time.perf_counter() - start) / count)
        count = max(1, int(BATCH_SECONDS / samples[-1]))
    return statistics.median(samples) * 1e6


def time_from_c(build: Path, package: Path, case: Case, seconds: float) -> float:
    inputs = [f"--input={case.data}/input_{index}.pb" for index in range(len(case.inputs))]
    command = [f"{build}/bin/om2", "bench", f"{package}", *inputs, f"--seconds={seconds}", "--json"]
    return float(json.loads(subprocess.check_output(command))["median_us"])


def take_turns(timers: list[Callable[[float], float]], seconds: float) -> list[float]:
    times: list[list[float]] = [[] for _ in timers]
    for _ in range(TURNS):
        for timer, own in zip(timers, times, strict=True):
            time.sleep(REST_SECONDS)
            own.append(timer(seconds / TURNS))
    return [statistics.median(own) for own in times]


def measure(folder: Path, build: Path, package: Path, seconds: float) -> None:
    cases = read_cases(folder)
    sessions = (
        om2.InferenceSession(om2.compile(cases[0].model, package)),
        onnxruntime.InferenceSession(cases[0].model),
    )
    for case in cases:
        feed = {tensor.name: tensor.array for tensor in case.inputs}
        for expected, actual in zip(case.outputs, sessions[0].run(None, feed), strict=True):
            expected.error_of(actual, case.tolerance)
        timers: list[Callable[[float], float]] = [partial(time_from_c, build, package, case)]
        timers += [partial(time_session, session, feed) for session in sessions]
        from_c, ours, theirs = take_turns(timers, seconds)
        figures = f"{from_c:12.2f}{ours:12.2f}{ours - from_c:10.2f}{theirs:14.2f}"
        print(f"{case.name:24}{figures}{theirs / ours:7.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a folder of ONNX test cases")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--models", nargs="+", default=MODELS, help="patterns of their names")
    parser.add_argument("--seconds", type=float, default=2, help="for each engine and case")
    options = parser.parse_args()
    folders = find_cases(options.cases, options.models)
    if not folders:
        parser.error("no case matches")
    print("Times are in µs. Every engine has its default threads.")
    print(f"{'model':24}{'from C':>12}{'from Python':>12}{'added':>10}{'ONNX Runtime':>14}  ratio")
    with tempfile.TemporaryDirectory(prefix="atc-bench-") as scratch:
        for folder in folders:
            measure(folder, options.build, Path(scratch, "model.om2"), options.seconds)


if __name__ == "__main__":
    main()
