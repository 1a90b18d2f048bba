from typing import Any, TypeAlias, final

VERSION: str
MAX_THREADS: int

# The fields of _ports.Port, without the labels.
_Port: TypeAlias = tuple[str, int, bool, bool, list[int | str | None]]

@final
class Model:
    def __new__(cls, path_or_package: str | bytes, threads: int, /) -> Model: ...
    def name(self) -> str: ...
    def inputs(self) -> list[_Port]: ...
    def outputs(self) -> list[_Port]: ...
    def attributes(self) -> dict[str, str]: ...
    def cancel(self, options: object, /) -> None:
        """Ends the runs that were given these options."""
    def run(
        self, output_names: object, feed: object, buffers: object, options: object, /
    ) -> list[Any] | None:
        """None, without running, if a name is wrong or a value has to be converted first.

        An output is the array that the dict `buffers` has for it, if it could be written there.
        """

def zip_rows(labels: tuple[int | str, ...], scores: object, /) -> list[dict[int | str, float]]:
    """A dict for each row."""
