#!/usr/bin/env bash
# A leak is found, or said to be undecided, however slow the subject is. It never passes.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

SCENARIO='scenario 1; setting no-memkind; p = alloc 64 default_mem_alloc; free p'
RESULTS='.subjects[0].results'
UNDECIDED='.verdict == "skip" and (.reason | test("too few to tell a leak from a cache"))'

# leaky MICROSECONDS: makes leaky.so, the reference with an omp_free that only sleeps that long.
leaky() {
    cat >leaky.c <<END
#include <stdint.h>
#include <unistd.h>
void omp_free(void *block, uintptr_t allocator) { if (block && $1) usleep($1); }
END
    run 0 "${CC:-cc}" -shared -fPIC leaky.c -o leaky.so -Wl,--no-as-needed \
        "$BUILD/lib/libompact-ref.so" -Wl,-rpath,"$BUILD/lib"
}

test_a_quick_subject_is_accused() {
    leaky 0
    run 1 "$OMPACT" replay ./leaky.so --text "$SCENARIO" --output out.json
    holds out.json "$RESULTS | map(.failure) == [\"leak\"]"
}

test_replay_leaves_a_slow_one_undecided() {
    leaky 5000
    run 77 "$OMPACT" replay ./leaky.so --timeout 1 --text "$SCENARIO" --output out.json
    holds out.json "$RESULTS | length == 1 and all($UNDECIDED)"
}

test_check_does() {
    leaky 5000
    run 77 "$OMPACT" check ./leaky.so --timeout 2 --output out.json \
        --filter 'free/storage_returns_at_every_small_size*@no-memkind'
    holds out.json "$RESULTS | length == 1 and all($UNDECIDED)"
}

test_sweep_does() {
    leaky 5000
    tr ';' '\n' <<<"$SCENARIO" >one.scenario
    run 77 "$OMPACT" sweep ./leaky.so --timeout 1 --workload one.scenario --output out.json
    holds out.json "$RESULTS | length == 1 and all($UNDECIDED)"
}

test_fuzz_does() {
    leaky 2000
    "$OMPACT" fuzz ./leaky.so --timeout 1 --scenarios 1 --output out.json >/dev/null || true
    holds out.json "$RESULTS | any($UNDECIDED) and all(.verdict != \"pass\")"
}

run_tests
