#!/usr/bin/env bash
# `ompact check` beside compiling and running one small test per case, and its growth with subjects.
set -euo pipefail

readonly RUNS=3 PEER_TESTS=32
reference=$(realpath "${BUILD:-build}/lib/libompact-ref.so")
small_test=$(realpath "$(dirname "$0")/../compiled/clause.allocator/default.c")
# shellcheck source=suites/bench/timing.bash
source "$(dirname "$0")/timing.bash"

# peer COMPILER RUNTIME JOBS
peer() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    seq "$PEER_TESTS" | CCACHE_DISABLE=1 xargs -P "$3" -I N sh -c \
        '"$0" -O3 -fopenmp "$1" -o test-N && LD_PRELOAD="$2" ./test-N' "$1" "$small_test" "$2"
}

# Status 1 is a verdict, and no error.
judge() {
    "$ompact" check "$1" || (($? == 1))
}

# compare NAME COMPILER RUNTIME
compare() {
    awk -v name="$1" -v cases="$("$ompact" check "$3" --list | grep -vc ^compiled/)" \
        -v tests="$PEER_TESTS" -v ours="$(least $RUNS judge "$3")" \
        -v alone="$(least $RUNS peer "$2" "$3" 1)" \
        -v together="$(least $RUNS peer "$2" "$3" "$(nproc)")" 'BEGIN { rate = cases / ours
            printf "%-10s %6d %8.2f %8.0f  %.0f (peer: %.1f/s), %.0f (peer: %.1f/s)\n", name, cases,
                ours / 1000, rate * 1000, rate * alone / tests, tests / alone * 1000,
                rate * together / tests, tests / together * 1000 }'
}

printf '%-10s %6s %8s %8s  %s\n' check cases seconds cases/s \
    "times the peer's rate: one test at a time, $(nproc) at a time"
compare libgomp gcc "$LIBGOMP"
compare libomp clang "$LIBOMP"
compare reference gcc "$reference"

for copy in {1..10}; do
    cp "$reference" "copy-$copy.so"
done

# Prints the seconds, and the peak memory of the largest process.
measure() {
    # shellcheck disable=SC2069 # The timing is what we print.
    command time --quiet --format '%e %M' "$ompact" check "$@" --output results.json 2>&1 >output
}

awk -v one="$(measure copy-1.so)" -v ten="$(measure copy-*.so)" 'BEGIN { split(one, a); split(ten, b)
    printf "ten times the subjects: %.1f times the %.1f s, %.1f times the memory\n",
        b[1] / a[1], a[1], b[2] / a[2] }'
