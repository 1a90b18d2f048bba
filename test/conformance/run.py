"""Runs ONNX's backend test data through `atc` and `om2 run`, as a user would.

The cases that fail must be exactly those in failures.txt. With --list, this prints that file as it
should be instead: known cases keep their reasons, and new ones get the error that they met.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

KINDS = ("node", "pytorch-converted", "pytorch-operator", "simple")
FAILURES = Path(__file__).with_name("failures.txt")
BIN = Path(os.environ.get("ATC_BUILD", "build")).resolve() / "bin"
# The first word of a reason. A listed case must fail in the way that it gives, and the list never
# excuses a crash.
REFUSED, DIFFERS, CRASHED = "refused", "differs", "crashed"


class Failure(Exception):
    def __init__(self, verdict, message):
        super().__init__(f"{verdict}: {' '.join(message.split())}")


def command(*arguments):
    try:
        result = subprocess.run(arguments, capture_output=True, timeout=300, check=False)
    except subprocess.TimeoutExpired as error:
        raise Failure(CRASHED, str(error)) from error
    if result.returncode != 0:
        message = result.stderr.decode(errors="replace")
        is_clear = result.returncode > 0 and "hint:" in message and "internal error" not in message
        message = re.sub(r"\A.*?model\.onnx: |\n  (hint|inputs): .*", "", message)
        raise Failure(REFUSED if is_clear else CRASHED, message)


def load(path, declared):
    if declared.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(path.read_bytes()))
    if declared.HasField("optional_type"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))
    return numpy_helper.to_array(onnx.load_tensor(path))


def compare(actual, expected, case):
    assert type(actual) is type(expected), f"{type(actual)}, not {type(expected)}"
    if isinstance(expected, list):
        assert len(actual) == len(expected), f"{len(actual)} elements, not {len(expected)}"
        for pair in zip(actual, expected, strict=True):
            compare(*pair, case)
    elif expected is not None:
        found, wanted = (f"{array.dtype}{list(array.shape)}" for array in (actual, expected))
        assert found == wanted, f"{found}, not {wanted}"
        if expected.dtype == object:
            np.testing.assert_array_equal(actual, expected)
        else:
            np.testing.assert_allclose(actual, expected, rtol=case.rtol, atol=case.atol)


def check(case, scratch):
    folder = Path(case.model_dir)
    package = scratch / "model.om2"
    command(BIN / "atc", f"--model={folder / 'model.onnx'}", f"--output={package}")
    outputs = onnx.load(folder / "model.onnx").graph.output
    data_sets = sorted(folder.glob("test_data_set_*"))
    assert data_sets, "the case has no data"
    for data in data_sets:
        inputs = [f"--input={data}/input_{i}.pb" for i in range(len(list(data.glob("input_*"))))]
        results = scratch / data.name
        command(
            BIN / "om2", "run", package, *inputs, f"--output-dir={results}", "--output-format=pb"
        )
        for i, output in enumerate(outputs):
            name = f"output_{i}.pb"
            compare(load(results / name, output.type), load(data / name, output.type), case)


def failure_of(case):
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check(case, Path(scratch))
        except AssertionError as error:
            return str(Failure(DIFFERS, str(error)))[:300]
        except Failure as error:
            return str(error)
    return None


def verdict(reason):
    return reason.partition(":")[0] if reason else "passed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="picks cases, such as node/cast")
    parser.add_argument("--list", action="store_true", help="print the list of failures")
    # A case spends half of its time waiting for the file system.
    parser.add_argument("--jobs", type=int, default=2 * len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    cases = {
        f"{kind}/{case.name.removeprefix('test_')}": case
        for kind in KINDS
        for case in load_model_tests(kind=kind)
    }
    listed = dict(line.split(maxsplit=1) for line in FAILURES.read_text().splitlines())
    problems = [f"{name} is listed, but is no case" for name in listed.keys() - cases.keys()]
    names = sorted(name for name in cases if re.search(options.pattern, name))
    if not names:
        parser.error("no case matches")

    passed, counts = Counter(), Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for name, reason in zip(names, pool.map(failure_of, map(cases.get, names)), strict=True):
            kind = name.partition("/")[0]
            counts[kind] += 1
            passed[kind] += reason is None
            is_known = verdict(reason) == verdict(listed.get(name)) != CRASHED
            if options.list and reason:
                print(name, listed[name] if is_known else reason, flush=True)
            if not is_known:
                problems.append(f"{name} {reason or 'passes: take it off the list'}")
    for kind, count in counts.items():
        print(f"{kind}: {passed[kind]} of {count}", file=sys.stderr)
    sys.exit("\n".join(problems) if problems and not options.list else 0)


if __name__ == "__main__":
    main()
