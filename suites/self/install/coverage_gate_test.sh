#!/usr/bin/env bash
# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

# record FILE LINES_HIT BRANCHES_HIT, each of 100
record() {
    local i
    echo "SF:/top/$1"
    for ((i = 1; i <= 100; i++)); do
        echo "DA:$i,$((i <= $2))"
        ((i <= $3)) && echo "BRDA:$i,0,0,7" || echo "BRDA:$i,0,0,-"
    done
}

# gate STATUS ALLOCATOR_LINES ALLOCATOR_BRANCHES HARNESS_LINES
gate() {
    { record allocator/pool.c "$2" "$3" && record harness/base/text.c "$4" 0; } >trace
    run "$1" awk -v root=/top/ -f "$ROOT/coverage/minimums.awk" trace
}

test_each_minimum_is_just_enough() {
    gate 0 100 95 90
}

test_one_short_of_any_minimum_fails_and_names_the_file() {
    gate 1 99 95 90
    has stdout '1 missed in allocator/pool.c'
    gate 1 100 94 90
    has stdout 'FAIL +allocator/ +94.00% of 100 branches'
    gate 1 100 95 89
    has stdout '11 missed in harness/base/text.c'
}

test_an_empty_trace_fails() {
    run 1 awk -v root=/top/ -f "$ROOT/coverage/minimums.awk" /dev/null
}

run_tests
