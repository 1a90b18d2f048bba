"""The exceptions. Each has the library's message: the place, the cause and a remedy."""


class Error(RuntimeError):
    """The base of all that this package raises about a model."""


class CompileError(Error):
    """The model or a flag is wrong or unsupported, or the C compiler failed."""


class PackageError(Error):
    """The package is damaged, or is for another CPU or a later release."""


class NoSuchFile(Error, OSError):
    """The model or the package cannot be opened."""


class InvalidArgument(Error, ValueError):
    """An input, a name or an option does not fit the model."""


class OperatorError(Error):
    """A custom operator failed. If it is written in Python, its exception is the cause."""


class OutOfMemory(Error, MemoryError):
    """Memory or file descriptors ran out."""


# By Om2Status. The others blame the caller's arguments.
_CLASSES: dict[int, type[Error]] = {
    2: NoSuchFile,  # OM2_BAD_FILE
    3: PackageError,  # OM2_BAD_PACKAGE
    4: PackageError,  # OM2_UNSUPPORTED
    8: OutOfMemory,  # OM2_NO_RESOURCES
    10: OperatorError,  # OM2_OPERATOR_FAILED
}
_CANCELLED = 11


def text_of(message: bytes) -> str:
    return message.decode(errors="backslashreplace")


def error_of(status: int, message: bytes) -> Error:
    if status == _CANCELLED:
        return Error("the run was ended, because its options' terminate is set")
    return _CLASSES.get(status, InvalidArgument)(text_of(message))
