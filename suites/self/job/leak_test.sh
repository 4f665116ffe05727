#!/usr/bin/env bash
# A leak is found, or said to be undecided, however slow the subject is. It never passes.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

SCENARIO='scenario 1; setting no-memkind; p = alloc 64 default_mem_alloc; free p'
RESULTS='.subjects[0].results'
UNDECIDED='.verdict == "skip" and (.reason | test("too few to tell a leak from a cache"))'

# changed NAME: makes NAME.so, the reference with the routines of NAME.c in place of its own.
changed() {
    run 0 "${CC:-cc}" -shared -fPIC "$1.c" -o "$1.so" -Wl,--no-as-needed \
        "$BUILD/lib/libompact-ref.so" -Wl,-rpath,"$BUILD/lib"
}

# leaky MICROSECONDS [DEFINITION]: makes leaky.so, whose omp_free only sleeps that long.
leaky() {
    cat >leaky.c <<END
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>
void omp_free(void *block, uintptr_t allocator) { if (block && $1) usleep($1); }
${2:-}
END
    changed leaky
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

test_a_refusal_in_a_later_round_is_given_as_the_reason() {
    run 77 "$OMPACT" check "$BUILD/fixtures/broken/handles_run_out.so" --output out.json \
        --filter 'destroy/gives_back_in_the_long_run@no-memkind'
    holds out.json "$RESULTS | length > 0 and all(.reason | test(\"refuse\"))"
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

test_a_scenario_does_not_accuse_a_cache_of_thousands_of_blocks() {
    cat >cache.c <<'END'
#include <stdint.h>
#include <stdlib.h>
static void *kept[4096];
static unsigned frees;
void *omp_alloc(size_t size, uintptr_t allocator) { return malloc(size); }
void omp_free(void *block, uintptr_t allocator) { free(kept[++frees % 4096]); kept[frees % 4096] = block; }
END
    changed cache
    run 0 "$OMPACT" replay ./cache.so \
        --text 'scenario 1; setting no-memkind; repeat 9; p = alloc 64 default_mem_alloc; free p; end'
}

test_an_undecided_run_does_not_hide_a_later_one_that_fails() {
    leaky 5000 "void omp_destroy_allocator(uintptr_t allocator) {
        static int calls;
        if (calls++ == 0 && open(\"$PWD/first\", O_CREAT | O_EXCL, 0600) < 0) __builtin_trap();
    }"
    run 1 "$OMPACT" replay ./leaky.so --timeout 1 --repeat 2 --output out.json \
        --text "$SCENARIO; destroy_allocator null"
    holds out.json "$RESULTS | map(.failure) == [\"crash\"] and (.[0].observed | test(\"in 1 of 2\"))"
}

run_tests
