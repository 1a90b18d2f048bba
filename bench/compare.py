"""Times ONNX test cases with atc, ONNX Runtime and OpenVINO, as docs/performance.md describes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path

from cases import BenchError, Case, find_cases, read_case
from contestant import Contestant
from report import PEERS, Compilation, Row, Table, Timing

OURS = "atc"
PLANNED_ROUNDS = 10
# Slow models overrun their turns, and get fewer rounds.
FEWEST_ROUNDS = 3


def compile_model(atc: Path, model: Path, package: Path) -> Compilation:
    # Through time(1), because a child of ours would inherit this process's peak memory.
    usage = package.with_suffix(".usage")
    start = time.perf_counter()
    result = subprocess.run(
        ["time", "-f", "%M", "-o", usage, atc, f"--model={model}", f"--output={package}"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    seconds = time.perf_counter() - start
    if result.returncode != 0:
        raise BenchError(result.stderr.strip() or usage.read_text().splitlines()[0])
    # Or the kernel would write it back during someone's turn.
    with package.open("rb") as file:
        os.fsync(file.fileno())
    return Compilation(seconds, int(usage.read_text()) * 1024)


def peer_thread_counts(ours: list[int]) -> list[int]:
    return sorted({*ours, *(2**power for power in range(max(ours).bit_length()))})


def play_round(contestants: list[Contestant], turn_seconds: float) -> dict[Contestant, float]:
    """Each one's time, but for peers that fail. Raises BenchError if we do."""
    medians = {}
    for contestant in contestants:
        try:
            medians[contestant] = contestant.take_turn(turn_seconds)
        except BenchError as error:
            who = f"{PEERS.get(contestant.engine, OURS)} ({contestant.threads})"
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


def row_for(ours: Contestant, finishers: list[Contestant], compilation: Compilation) -> Row:
    peers = {}
    for peer in PEERS:
        if eligible := [c for c in finishers if c.engine == peer and c.threads <= ours.threads]:
            best = min(eligible, key=lambda contestant: contestant.seconds)
            peers[peer] = Timing(best.seconds, best.threads)
    timing = Timing(ours.seconds, ours.threads)
    return Row(ours.case.name, compilation, timing, ours.worst_error, peers)


def measure(case: Case, build: Path, thread_counts: list[int], seconds: float) -> list[Row]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="atc-bench-")))

        def enter(engine: str, model: Path, threads: int) -> Contestant:
            timer = build / "bench" / f"time-{engine}"
            return stack.enter_context(closing(Contestant(timer, model, threads, case, scratch)))

        package = scratch / "model.om2"
        compilation = compile_model(build / "bin" / "atc", case.model, package)
        ours = [enter(OURS, package, threads) for threads in thread_counts]
        peers = [
            enter(peer, case.model, threads)
            for threads in peer_thread_counts(thread_counts)
            for peer in PEERS
        ]
        finishers = race(sorted(ours + peers, key=lambda c: c.threads), seconds)
        return [row_for(contestant, finishers, compilation) for contestant in ours]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a folder of ONNX test cases, or one case")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--models", nargs="+", default=["*"], help="parts of names, or globs")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], help="default: 1 2")
    parser.add_argument("--seconds", type=float, default=5, help="per model; default: 5")
    arguments = parser.parse_args()
    if min(arguments.threads) < 1 or not arguments.seconds > 0:
        parser.error("threads and seconds must be positive")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    folders = find_cases(arguments.cases.expanduser(), arguments.models)
    if not folders:
        sys.exit(
            f"{arguments.cases}: no case matches {' '.join(arguments.models)}\n"
            "  hint: a case is a folder with model.onnx and test_data_set_0/"
        )

    peers = " and ".join(f"{title} {version(peer)}" for peer, title in PEERS.items())
    print(f"atc beside {peers}, on {len(os.sched_getaffinity(0))} CPUs.")
    table = Table([folder.name for folder in folders])
    thread_counts = sorted(set(arguments.threads))
    failures = []
    for folder in folders:
        try:
            for row in measure(
                read_case(folder), arguments.build, thread_counts, arguments.seconds
            ):
                table.add(row)
        except BenchError as error:
            failures.append(folder.name)
            print(f"{folder.name}: FAILED: {error}", flush=True)
    table.print_means()
    if failures:
        sys.exit(f"\nFailed, and in none of the means: {', '.join(failures)}")


if __name__ == "__main__":
    main()
