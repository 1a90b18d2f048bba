"""One engine at one thread count, in a process of its own (timer.c).

The process is stopped except during its turns, so its workers may spin as much as they like.
"""

import os
import signal
import statistics
import struct
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
from cases import BenchError, Case, Tensor

DOUBLE = struct.Struct("d")


def describe(tensor: Tensor) -> str:
    shape = tensor.array.shape
    return " ".join(map(str, (tensor.onnx_type, len(shape), *shape, tensor.name)))


class Contestant:
    def __init__(self, timer: Path, model: Path, threads: int, case: Case, scratch: Path) -> None:
        """Starts loading the model, and does not wait for that."""
        self.engine = timer.name.removeprefix("time-")
        self.model = model
        self.threads = threads
        self.case = case
        self.turn_medians: list[float] = []
        self.worst_error = 0.0
        self.log = scratch / f"{self.engine}-{model.stem}-{threads}.log"
        tensors = map(describe, case.inputs + case.outputs)
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [timer, model, str(threads), str(len(case.inputs)), *tensors],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self._send(b"".join(tensor.array.tobytes() for tensor in case.inputs))

    @property
    def seconds(self) -> float:
        return statistics.median(self.turn_medians)

    def take_turn(self, seconds: float) -> float:
        """The median time of a run. Raises BenchError if the engine fails or is wrong."""
        self.process.send_signal(signal.SIGCONT)
        self._send(DOUBLE.pack(seconds))
        median: float = DOUBLE.unpack(self._receive(DOUBLE.size))[0]
        results = [self._receive(output.array.nbytes) for output in self.case.outputs]
        os.kill(self.process.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        for result, expected in zip(results, self.case.outputs, strict=True):
            self._check(result, expected)
        return median

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def _check(self, result: bytes, expected: Tensor) -> None:
        actual = np.frombuffer(result, expected.array.dtype).reshape(expected.array.shape)
        self.worst_error = max(self.worst_error, expected.error_of(actual, self.case.tolerance))

    def _send(self, data: bytes) -> None:
        assert self.process.stdin
        # If the process has ended, _receive() says why.
        with suppress(BrokenPipeError):
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def _receive(self, size: int) -> bytes:
        assert self.process.stdout
        data = self.process.stdout.read(size)
        if len(data) == size:
            return data
        status = self.process.wait()
        ending = signal.strsignal(-status) if status < 0 else ""
        raise BenchError(" ".join(f"{self.log.read_text(errors='replace')} {ending}".split()))
