"""Times ONNX test cases with atc, ONNX Runtime and OpenVINO, as docs/performance.md describes."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path

from cases import BenchError, Case, find_cases, read_cases
from chart import draw
from compilation import Compilation, compile_model, compile_static
from contestant import Contestant
from report import PEERS, Row, Table, Timing

OURS = "atc"
PLANNED_ROUNDS = 10
# Slow models overrun their turns, and get fewer rounds.
FEWEST_ROUNDS = 3


def peer_thread_counts(ours: list[int]) -> list[int]:
    return sorted({*ours, *(2**power for power in range(max(ours).bit_length()))})


def play_round(contestants: list[Contestant], turn_seconds: float) -> dict[Contestant, float]:
    """Each one's time, but for peers that fail. Raises BenchError if we do."""
    medians = {}
    for contestant in contestants:
        try:
            medians[contestant] = contestant.take_turn(turn_seconds)
        except BenchError as error:
            title = PEERS.get(contestant.engine, f"{OURS}, {contestant.model.name}")
            who = f"{title} ({contestant.threads})"
            if contestant.engine == OURS:
                raise BenchError(f"{who}: {error}") from error
            contestant.close()
            print(f"{contestant.case.name}: {who} is left out: {error}", flush=True)
    return medians


def race(contestants: list[Contestant], seconds: float) -> list[Contestant]:
    """Gives them turns for about `seconds` in all, and returns those that never failed."""
    # This round is not counted: it waits for the models to load.
    contestants = list(play_round(contestants, 0))
    turn_seconds = seconds / (PLANNED_ROUNDS * len(contestants))
    deadline = time.monotonic() + seconds
    rounds = 0
    while rounds < FEWEST_ROUNDS or time.monotonic() < deadline:
        medians = play_round(contestants, turn_seconds)
        for contestant, median in medians.items():
            contestant.turn_medians.append(median)
        # Back and forth, so that a drift in the machine's speed favours no place in the order.
        contestants = list(reversed(medians))
        rounds += 1
    return contestants


def row_for(
    ours: Contestant, static: Contestant | None, finishers: list[Contestant], cost: Compilation
) -> Row:
    peers = {}
    for peer in PEERS:
        if eligible := [c for c in finishers if c.engine == peer and c.threads <= ours.threads]:
            best = min(eligible, key=lambda contestant: contestant.seconds)
            peers[peer] = Timing(best.seconds, best.threads)
    timing = Timing(ours.seconds, ours.threads)
    static_timing = Timing(static.seconds, static.threads) if static else None
    return Row(ours.case.name, cost, timing, static_timing, ours.worst_error, peers)


def measure_case(case: Case, compilation: Compilation, options: argparse.Namespace) -> list[Row]:
    scratch = compilation.package.parent
    with ExitStack() as stack:

        def enter(engine: str, model: Path, threads: int) -> Contestant:
            timer = options.build / "bench" / f"time-{engine}"
            return stack.enter_context(closing(Contestant(timer, model, threads, case, scratch)))

        static = {}
        if case.sizes:
            package = compile_static(options.build, case, scratch / "static.om2").package
            static = {threads: enter(OURS, package, threads) for threads in options.threads}
        ours = [enter(OURS, compilation.package, threads) for threads in options.threads]
        peers = [
            enter(peer, case.model, threads)
            for threads in peer_thread_counts(options.threads)
            for peer in options.peers
        ]
        everyone = sorted([*ours, *static.values(), *peers], key=lambda c: c.threads)
        finishers = race(everyone, options.seconds)
        return [row_for(c, static.get(c.threads), finishers, compilation) for c in ours]


def measure(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    """A static model at its first data set, and a dynamic one at each size, from one package."""
    cases: dict[str, Case] = {}
    for case in read_cases(folder):
        cases.setdefault(case.sizes, case)
    with tempfile.TemporaryDirectory(prefix="atc-bench-") as scratch:
        package = Path(scratch, "model.om2")
        compilation = compile_model(options.build, folder / "model.onnx", package)
        for case in cases.values():
            yield from measure_case(case, compilation, options)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a folder of ONNX test cases, or one case")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--models", nargs="+", default=["*"], help="parts of names, or globs")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], help="default: 1 2")
    parser.add_argument("--seconds", type=float, default=5, help="per model and size; default: 5")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the ratios in")
    arguments = parser.parse_args()
    if min(arguments.threads) < 1 or not arguments.seconds > 0:
        parser.error("threads and seconds must be positive")
    arguments.threads = sorted(set(arguments.threads))
    return arguments


def main() -> None:
    arguments = parse_arguments()
    folders = find_cases(arguments.cases.expanduser(), arguments.models)
    if not folders:
        sys.exit(
            f"{arguments.cases}: no case matches {' '.join(arguments.models)}\n"
            "  hint: a case is a folder with model.onnx and test_data_set_0/"
        )

    peers = " and ".join(f"{PEERS[peer]} {version(peer)}" for peer in arguments.peers)
    print(f"atc beside {peers}, on {len(os.sched_getaffinity(0))} CPUs.")
    table = Table([folder.name for folder in folders])
    failures = []
    for folder in folders:
        try:
            for row in measure(folder, arguments):
                table.add(row)
        except BenchError as error:
            failures.append(folder.name)
            print(f"{folder.name}: FAILED: {error}", flush=True)
    table.print_means()
    if arguments.chart and not failures:
        arguments.chart.write_text(draw(table.rows))
    if failures:
        sys.exit(f"\nFailed, and missing from the means: {', '.join(failures)}")


if __name__ == "__main__":
    main()
