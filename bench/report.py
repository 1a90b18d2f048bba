"""The benchmark's table: a row per model and thread count, and then the means."""

import statistics
from dataclasses import dataclass

from cases import is_quantised

PEERS = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO"}


@dataclass(frozen=True)
class Timing:
    seconds: float
    threads: int


@dataclass(frozen=True)
class Compilation:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Row:
    model: str
    compilation: Compilation
    ours: Timing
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
        self.name_width = max(map(len, ["float models", *models]))
        self.rows: list[Row] = []
        print("Times are in ms, with a peer's best thread count in brackets.")
        print("The ratio is the faster peer's time over ours: above 1, atc is faster.\n")
        self._print("model", "threads", "atc", *PEERS.values(), "ratio", "error", "compile", "peak")

    def add(self, row: Row) -> None:
        self.rows.append(row)
        peers = (row.peers.get(peer) for peer in PEERS)
        self._print(
            row.model,
            str(row.ours.threads),
            milliseconds(row.ours),
            *(f"{milliseconds(peer)} ({peer.threads})" if peer else "-" for peer in peers),
            f"{row.ratio:.2f}" if row.ratio else "-",
            f"{row.error:.0e}",
            f"{row.compilation.seconds:.1f} s",
            f"{row.compilation.peak_bytes / 1e6:.0f} MB",
        )

    def print_means(self) -> None:
        for threads in sorted({row.ours.threads for row in self.rows if row.ratio}):
            ratios = {r.model: r.ratio for r in self.rows if r.ratio and r.ours.threads == threads}
            title = f"{threads} thread{'s' if threads > 1 else ''}"
            print(f"\n{title:<{self.name_width}}  models  geometric mean  minimum")
            for group, models in groups(list(ratios)).items():
                mean = statistics.geometric_mean(ratios[model] for model in models)
                lowest, worst = min((ratios[model], model) for model in models)
                print(
                    f"{group:<{self.name_width}}{len(models):8}{mean:16.2f}{lowest:9.2f}  {worst}"
                )

    def _print(self, model: str, *cells: str) -> None:
        widths = (8, 10, 15, 15, 7, 7, 9, 9)
        line = "".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        print(model.ljust(self.name_width) + line, flush=True)


def groups(models: list[str]) -> dict[str, list[str]]:
    """The classes (a name's part before its first hyphen), the float models, and all."""
    members: dict[str, list[str]] = {}
    for model in models:
        if "-" in model:
            members.setdefault(model.partition("-")[0], []).append(model)
    if floats := [model for model in models if not is_quantised(model)]:
        members["float models"] = floats
    return members | {"all models": models}
