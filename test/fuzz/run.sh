#!/bin/bash
# run.sh FOLDER TARGET SECONDS fuzzes one target. FOLDER has the fuzzer and seeds/. What is found
# goes to FOLDER/TARGET/findings, and fails the run; the corpus beside it is kept for the next.
set -eu
folder=$(realpath "$1") target=$2 seconds=$3
inputs=$(realpath "test/fuzz/inputs/$target")
results=$folder/$target
mkdir -p "$folder/seeds/$target" "$results"/{corpus,findings}

# Each input becomes a file, which on a disk takes longer than reading it. Seeds name these side files.
scratch=$(mktemp -d -p /dev/shm)
trap 'rm -r "$scratch"' EXIT
cp -r test/cases/air/air_weight test/cases/untidy/external-one-file/*.data "$scratch"
cd "$scratch"

# A tensor too large for this is refused, as where memory is short. Any other such block is a finding.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=256:handle_abort=1:handle_sigtrap=1
# Recording whole stacks would take a third of the time. Repeating a finding shows them.
ASAN_OPTIONS+=:malloc_context_size=3:quarantine_size_mb=16
export UBSAN_OPTIONS=print_stacktrace=1 G_DEBUG=fatal-warnings G_SLICE=always-malloc

# A finding ends libFuzzer, so it is started again. Its -fork would try few of the seeds.
fuzz() {
    while ((SECONDS < seconds)); do
        "$folder/fuzzer" "--target=$target" -max_total_time=$((seconds - SECONDS)) -max_len=16384 \
            -timeout=25 -report_slow_units=25 -mutate_depth=3 -entropic=0 \
            -close_fd_mask=1 -print_funcs=0 -print_final_stats=1 \
            -artifact_prefix="$results/findings/" "$results/corpus" "$folder/seeds/$target" "$inputs" ||
            sleep 1
    done >"$results/log" 2>&1
}
TIMEFORMAT="$target: %0R s, of which %0U + %0S s on a CPU"
SECONDS=0
time fuzz
awk '/^stat::number_of_executed_units/ { runs += $2 }
    END { print runs + 0, "executions; see", FILENAME; exit !runs }' "$results/log"
# A leak that is found only at the end leaves no input.
! { grep '^SUMMARY' "$results/log" | sort -u; find "$results/findings" -type f; } | grep .
