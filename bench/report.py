"""The benchmark's table: a row per model and thread count, and then the means."""

import statistics
from dataclasses import dataclass

from cases import is_quantised
from compilation import Compilation

PEERS = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO"}
ROOM_FOR_SIZES = len(" 8x224x224")


@dataclass(frozen=True)
class Timing:
    seconds: float
    threads: int


@dataclass(frozen=True)
class Row:
    model: str
    compilation: Compilation
    ours: Timing
    static: Timing | None  # of a dynamic model, when compiled for this size alone
    error: float
    peers: dict[str, Timing]  # each one that gave right results, at its best thread count

    @property
    def ratio(self) -> float | None:
        """How many times as fast as the faster peer we are."""
        if not self.peers:
            return None
        return min(peer.seconds for peer in self.peers.values()) / self.ours.seconds


def milliseconds(timing: Timing) -> str:
    return f"{timing.seconds * 1e3:#.4g}".rstrip(".")


class Table:
    def __init__(self, models: list[str]) -> None:
        self.name_width = max(map(len, ["float models", *models])) + ROOM_FOR_SIZES
        self.rows: list[Row] = []
        print("Times are in ms, with a peer's best thread count in brackets.")
        print("The ratio is the faster peer's time over ours: above 1, atc is faster.")
        print("For a dynamic model, 'vs static' is our time over that of a package for one size.\n")
        titles = ("threads", "atc", *PEERS.values(), "ratio", "vs static", "error", "compile")
        self._print("model", *titles, "peak")

    def add(self, row: Row) -> None:
        self.rows.append(row)
        peers = (row.peers.get(peer) for peer in PEERS)
        self._print(
            row.model,
            str(row.ours.threads),
            milliseconds(row.ours),
            *(f"{milliseconds(peer)} ({peer.threads})" if peer else "-" for peer in peers),
            f"{row.ratio:.2f}" if row.ratio else "-",
            f"{row.ours.seconds / row.static.seconds:.2f}" if row.static else "-",
            f"{row.error:.0e}",
            f"{row.compilation.seconds:.1f} s",
            f"{row.compilation.peak_bytes / 1e6:.0f} MB",
        )

    def print_means(self) -> None:
        for threads in sorted({row.ours.threads for row in self.rows if row.ratio}):
            rows = [row for row in self.rows if row.ours.threads == threads]
            title = f"{threads} thread{'s' if threads > 1 else ''}"
            print(f"\n{title:<{self.name_width}}  models  geometric mean  minimum")
            for group, members in groups(rows).items():
                if ratios := [(row.ratio, row.model) for row in members if row.ratio]:
                    mean = statistics.geometric_mean(ratio for ratio, _ in ratios)
                    lowest, worst = min(ratios)
                    figures = f"{len(ratios):8}{mean:16.2f}{lowest:9.2f}"
                    print(f"{group:<{self.name_width}}{figures}  {worst}")

    def _print(self, model: str, *cells: str) -> None:
        widths = (8, 10, 15, 15, 7, 11, 7, 9, 9)
        line = "".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        print(model.ljust(self.name_width) + line, flush=True)


def groups(rows: list[Row]) -> dict[str, list[Row]]:
    """The classes (a name's part before its first hyphen), the float models, and all.

    Dynamic models have a row per size, which would outweigh the others, so they stand apart.
    """
    static = [row for row in rows if not row.static]
    classes: dict[str, list[Row]] = {}
    for row in static:
        if "-" in row.model:
            classes.setdefault(row.model.partition("-")[0], []).append(row)
    return classes | {
        "float models": [row for row in static if not is_quantised(row.model)],
        "all static models": static,
        "dynamic models": [row for row in rows if row.static],
    }
