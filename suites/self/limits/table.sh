#!/usr/bin/env bash
# Every case under every limit, which takes minutes: make check-slow TESTS=suites/self/limits/table.sh
# The two runtimes are judged if `make runtimes` has fetched them.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=limits.sh
source "$(dirname "$0")/limits.sh"

# The limit, and what a skip must name. Where there is nothing to name, no verdict may change.
readonly TABLE=(
    '-S -l 0 -s 256 -v 400000 -d 400000 -u 8 -n 24 -f 100 -t 1|'
    '-s unlimited -v unlimited -d unlimited -f unlimited -t unlimited|'
    '-s 524288|'
    '-l 64|ulimit -H -l'
    '-l 0|ulimit -H -l'
    '-s 512|ulimit -H -s'
    '-v 2000000 -s unlimited|ulimit -H -v'
    '-v 300000|ulimit -H -v'
    '-v 100000|ulimit -H -v'
    '-d 300000|ulimit -H -d'
    '-u 12|ulimit -H -u'
    '-u 2|ulimit -H -u'
    '-n 32|'
    '-n 16|ulimit -H -n'
    '-f 1024|'
    '-f 100|ulimit -H -f'
    'full-shm|/dev/shm is full'
    'full-tmp|'
)

hold_to_the_table() {
    local row worst=0
    judge_under '-c 0' usual.json "$1"
    for row in "${TABLE[@]}"; do
        # A hard limit of this machine's may be lower than the row's.
        if limited "${row%|*}" true; then
            (same_or_skipped "${row%|*}" "${row#*|}" "$1") || worst=1
        else
            echo "${row%|*}" >>untried
        fi
    done
    ((worst == 0))
    [[ ! -e untried ]] || skip "the other rows held, but these cannot be set here: $(paste -sd, untried)"
}

hold_runtime_to_the_table() {
    local runtime=${RUNTIMES:-$BUILD/runtimes}/$1
    [[ -f $runtime ]] || skip "needs $runtime: run 'make runtimes'"
    cp "$runtime" .
    become_ordinary
    hold_to_the_table "$PWD/${1##*/}"
}

test_the_reference() {
    become_ordinary
    hold_to_the_table reference
}

test_libgomp_16() {
    hold_runtime_to_the_table libgomp-16.2.0/lib/libgomp.so
}

test_libomp_23() {
    hold_runtime_to_the_table libomp-23.1.3/lib/libomp.so
}

run_tests
