"""Starts the atc and om2 programs that the wheel holds.

It stands outside the package because importing that, and so NumPy, takes longer than most runs.
"""

import os
import signal
import sys
from pathlib import Path


def _become(name: str) -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "om2" / "bin" / name, [name, *sys.argv[1:]])


def atc() -> None:
    _become("atc")


def om2() -> None:
    _become("om2")
