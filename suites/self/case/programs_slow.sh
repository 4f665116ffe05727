#!/bin/bash
# The program that comes with a failure must fail on that subject and pass on the reference,
# with nothing of ompact loaded. EVERY=1 takes all the broken fixtures, not one in four.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

# confirm RESULTS LEAST UNDECIDED: no program is wrong, and at least so many are confirmed. The
# reference may leave undecided only those of the cases that match the last argument.
confirm() {
    # Like the broken fixtures, these serve spaces that the reference finds empty, or have caches.
    run 0 "$ROOT/make/scripts/confirm" "$1" "$BUILD"/fixtures/lawful/{plain,plain_slabs}.so
    (($(tail -n 1 stdout | cut -d ' ' -f 1) >= $2)) || fail "too few failures came with a program"
    ! grep '^UNDECIDED' stdout | grep -Ev "^UNDECIDED: ($3)@" || fail "the reference cannot tell"
}

test_programs_of_broken_fixtures() {
    need gcc
    local kind name rule number=0
    while read -r kind name rule; do
        [[ $kind == broken && $rule != directive.* && $rule != clause.* ]] || continue
        ((number++ % ${EVERY:-4} == 0)) || continue
        # A program has to wait for a hang, and cannot see an exported constant or force a race.
        [[ $name != *_hangs && $rule != predefined.null-handle ]] || continue
        # These need a compiler, and suites/self/compiled tries their programs.
        [[ $rule != @(allocatable|fortran|cxx|target).* ]] || continue
        # OpenMP 6.0 gave the default space and omp_atv_all other numbers than this omp.h has.
        [[ $rule != *memspace.* && $rule != access.device ]] || continue
        run 1 "$OMPACT" check "$(broken "$name")" --filter "$rule" --output all.json
        jq '.subjects[0] | .results |= map(select(.program and (.case | test("^(race|interleaving)/") | not)))[:1]' \
            all.json >>subjects
    done <"$BUILD/fixtures/index"
    jq -s '{subjects: .}' subjects >chosen.json
    # These record a refusal that is peculiar to their fixture, before the call that fails.
    local peculiar='environment/cannot_be_created|(extremes|crossing)/pool_fills[^@]*'
    peculiar+='|spaces/small_space_runs_out|starvation/every_layer_recovers|free/.*starved_thread'
    peculiar+='|starvation/failed_refill_aborts'
    # The allocator that stands for the reference is no whole runtime, and displays nothing.
    confirm chosen.json 45 "$peculiar|environment/is_displayed"
}

test_programs_of_a_real_runtime() {
    need gcc
    need_openmp clang
    run 1 "$OMPACT" check clang --exclude 'race/*' --output all.json
    confirm all.json 1 ''
}

run_tests
