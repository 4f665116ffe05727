#!/usr/bin/env bash
# `ompact run` beside heaptrack on allocation-bound loops, and its growth at ten times the work.
# Each figure is by the clock, and includes the start and the report.
set -euo pipefail
# shellcheck source=suites/bench/timing.bash
source "$(dirname "$0")/timing.bash"

readonly PAIRS=10000000 RUNS=3
${CC:-cc} -O1 -g -fopenmp -o loop "$programs/allocation_loop.c" -lmemkind

# compare ROUTE TITLE
compare() {
    local bare ours peer
    bare=$(MEMKIND_HBW_NODES=0 least $RUNS ./loop "$1" $PAIRS)
    ours=$(least $RUNS "$ompact" run --hbw 64M --leaks -- ./loop "$1" $PAIRS)
    peer=$(MEMKIND_HBW_NODES=0 least $RUNS heaptrack -o trace ./loop "$1" $PAIRS)
    printf '%-38s %5d ms %7d ms %6d ms %6s\n' "$2" "$bare" "$ours" "$peer" "$(ratio "$ours" "$peer")"
}

if command -v heaptrack >/dev/null; then
    printf '%-38s %8s %10s %9s %6s\n' "$PAIRS pairs" bare 'ompact run' heaptrack ratio
    compare malloc 'malloc and free'
    compare omp 'omp_alloc and omp_free'
    compare hbw 'MEMKIND_HBW, unseen by heaptrack'
else
    echo 'heaptrack is not installed, so ompact run has no peer'
fi

# The program's peak, which has the shim's tables in it.
peak_kib() {
    "$ompact" run --hbw 1G --leaks -- ./loop "$@" 2>/dev/null | sed -n 's/^peak //p'
}

# grow ROUTE COUNT TITLE
grow() {
    local few many
    few=$(least $RUNS "$ompact" run --hbw 1G --leaks --output r.json -- ./loop "$1" "$2")
    many=$(least $RUNS "$ompact" run --hbw 1G --leaks --output r.json -- ./loop "$1" "${2}0")
    echo "ten times $2 $3: $(ratio "$many" "$few") times the $few ms," \
        "$(ratio "$(peak_kib "$1" "${2}0")" "$(peak_kib "$1" "$2")") times the memory"
}

grow keep 200000 'live HBW blocks'
grow stacks 2000 'call stacks through one wrapper'
