"""libatc's sessions. It is loaded on first use, so running a package needs only libom2."""

import ctypes
import functools
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from om2._errors import CompileError, text_of
from om2._operators import Operator, serving


class _OptionInfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_char_p) for name in ("name", "argument", "help")]


_SESSION, _TEXT = ctypes.c_void_p, ctypes.c_char_p
# The result, and then the arguments.
_SIGNATURES: dict[str, list[Any]] = {
    "atc_option_info": [ctypes.POINTER(_OptionInfo), ctypes.c_int],
    "atc_session_new": [_SESSION],
    "atc_session_free": [None, _SESSION],
    "atc_set_option": [ctypes.c_bool, _SESSION, _TEXT, _TEXT],
    "atc_load_plugin": [ctypes.c_bool, _SESSION, _TEXT],
    "atc_compile": [ctypes.c_bool, _SESSION],
    "atc_cancel": [None, _SESSION],
    "atc_error": [_TEXT, _SESSION],
    "atc_summary": [_TEXT, _SESSION],
}


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libatc.so"))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def flag_syntax(name: str) -> str:
    """What its value looks like, such as "N,...". Empty if there is no such flag."""
    index = 0
    while info := _library().atc_option_info(index):
        if text_of(info.contents.name) == name:
            return text_of(info.contents.argument)
        index += 1
    return ""


class Compiler:
    def __init__(self) -> None:
        self._library = _library()
        self._session = self._library.atc_session_new()

    def __del__(self) -> None:
        if hasattr(self, "_session"):
            self._library.atc_session_free(self._session)

    def _check(self, succeeded: bool) -> None:
        if not succeeded:
            raise CompileError(text_of(self._library.atc_error(self._session)))

    def set_flag(self, name: str, value: str) -> None:
        if "\0" in value:
            raise CompileError(f"the value of {name} contains NUL")
        self._check(self._library.atc_set_option(self._session, name.encode(), os.fsencode(value)))

    def load_plugin(self, path: Path) -> None:
        self._check(self._library.atc_load_plugin(self._session, bytes(path)))

    def run(self, operators: Sequence[Operator]) -> str:
        """Returns the summary. Another thread works, so that this one can be interrupted."""

        def work() -> None:
            with serving(operators):
                self._check(self._library.atc_compile(self._session))

        with ThreadPoolExecutor(1, "atc") as pool:
            try:
                pool.submit(work).result()
            except BaseException:
                self._library.atc_cancel(self._session)
                raise
        return text_of(self._library.atc_summary(self._session))
