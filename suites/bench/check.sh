#!/usr/bin/env bash
# `ompact check` beside compiling and running one small test per case, and its growth with subjects.
# Each figure is the best of several runs, by the clock, with every processor in use on both sides.
set -euo pipefail

readonly RUNS=3 PEER_TESTS=32
ompact=$(realpath "${BUILD:-build}/bin/ompact")
reference=$(realpath "${BUILD:-build}/lib/libompact-ref.so")
small_test=$(realpath "$(dirname "$0")/../compiled/clause.allocator/default.c")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

seconds() {
    local TIMEFORMAT=%3R run
    for ((run = 0; run < RUNS; run++)); do
        { time "$@" >output 2>&1 || (($? == 1)); } 2>&1
    done | sort -n | sed -n 1p
}

# peer COMPILER JOBS
peer() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    seq "$PEER_TESTS" | CCACHE_DISABLE=1 xargs -P "$2" -I N \
        sh -c '"$0" -O3 -fopenmp "$1" -o test-N && ./test-N' "$1" "$small_test"
}

printf '%-10s %6s %8s %8s  %s\n' check cases seconds cases/s \
    "times the peer's rate: one test at a time (target: 40), $(nproc) at a time"
for subject in gcc clang reference; do
    compiler=${subject/reference/gcc}
    "$ompact" check "$subject" --list >cases 2>/dev/null || { echo "$subject is not here" && continue; }
    awk -v name="$subject" -v cases="$(wc -l <cases)" -v ours="$(seconds "$ompact" check "$subject")" \
        -v alone="$(seconds peer "$compiler" 1)" -v together="$(seconds peer "$compiler" "$(nproc)")" \
        -v tests="$PEER_TESTS" 'BEGIN { rate = cases / ours
            printf "%-10s %6d %8.2f %8.0f  %.0f (peer: %.1f/s), %.0f (peer: %.1f/s)\n", name, cases, ours,
                rate, rate * alone / tests, tests / alone, rate * together / tests, tests / together }'
done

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
