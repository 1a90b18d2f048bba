#!/bin/bash
# run.sh FOLDER TARGET SECONDS fuzzes one target. FOLDER has the fuzzer and seeds/. What is found
# goes to FOLDER/TARGET/findings, and fails the run; the corpus beside it is kept for the next.
set -eu
folder=$(realpath "$1") target=$2 seconds=$3
inputs=$(realpath "test/fuzz/inputs/$target")
mkdir -p "$folder/seeds/$target" "$folder/$target"/{corpus,findings}
# The side files that seeds name.
cp -r test/cases/air/air_weight test/cases/untidy/external-one-file/*.data "$folder/$target"
cd "$folder/$target"

# A tensor too large for this is refused, as where memory is short. Any other such block is a finding.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=256:handle_abort=1:handle_sigtrap=1
export UBSAN_OPTIONS=print_stacktrace=1 G_DEBUG=fatal-warnings G_SLICE=always-malloc
TIMEFORMAT="$target: %0R s, of which %0U + %0S s on a CPU"
time "$folder/fuzzer" "--target=$target" -max_total_time="$seconds" -max_len=16384 -timeout=25 \
    -fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1 -report_slow_units=25 -print_funcs=0 \
    -artifact_prefix=findings/ corpus "$folder/seeds/$target" "$inputs" >log 2>&1 || true
grep '^#[0-9]*: cov' log | tail -n 1 | grep . || { cat log; exit 1; }
! find "$PWD/findings" -type f | grep .
