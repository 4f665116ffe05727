#!/usr/bin/env bash
# `ompact run` beside heaptrack on allocation-bound loops, and its growth at ten times the work.
# Each figure is the least CPU time of several runs, over all processes and with start-up.
set -euo pipefail

readonly PAIRS=2000000 RUNS=5
ompact=$(realpath "${BUILD:-build}/bin/ompact")
source=$(realpath "$(dirname "$0")/programs/allocation_loop.c")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

${CC:-cc} -O1 -g -fopenmp -o loop "$source" -lmemkind

milliseconds() {
    local TIMEFORMAT='%3U %3S' run
    for ((run = 0; run < RUNS; run++)); do
        { time "$@" >output 2>&1; } 2>&1 || { cat output >&2 && exit 1; }
    done | awk '{ print int(($1 + $2) * 1000) }' | sort -n | sed -n 1p
}

ratio() {
    awk "BEGIN { printf \"%.2f\", $1 / $2 }"
}

compare() {
    local bare ours peer
    bare=$(MEMKIND_HBW_NODES=0 milliseconds ./loop "$1" $PAIRS)
    ours=$(milliseconds "$ompact" run --hbw 64M --leaks -- ./loop "$1" $PAIRS)
    peer=$(MEMKIND_HBW_NODES=0 milliseconds heaptrack -o trace ./loop "$1" $PAIRS)
    printf '%-28s %5d ms %7d ms %6d ms %6s  %s\n' "$2" "$bare" "$ours" "$peer" \
        "$(ratio "$ours" "$peer")" "$3"
}

if command -v heaptrack >/dev/null; then
    printf '%-28s %8s %10s %9s %6s\n' "$PAIRS pairs" bare 'ompact run' heaptrack ratio
    compare malloc 'malloc and free' 'target: at most 0.25'
    compare omp 'omp_alloc and omp_free' 'target: at most 0.25'
    compare hbw 'MEMKIND_HBW' 'heaptrack sees none of these'
else
    echo 'heaptrack is not installed, so ompact run has no peer'
fi

# The program's peak, which has the shim's tables in it.
peak_kib() {
    "$ompact" run --hbw 1G --leaks -- ./loop "$@" 2>/dev/null | sed -n 's/^peak //p'
}

grow() {
    local few many
    few=$(milliseconds "$ompact" run --hbw 1G --leaks --output r.json -- ./loop "$1" "$2")
    many=$(milliseconds "$ompact" run --hbw 1G --leaks --output r.json -- ./loop "$1" "${2}0")
    echo "ten times $2 $3: $(ratio "$many" "$few") times the $few ms," \
        "$(ratio "$(peak_kib "$1" "${2}0")" "$(peak_kib "$1" "$2")") times the memory"
}

grow keep 200000 'live HBW blocks'
grow stacks 1000 'call stacks in the report'
