#!/usr/bin/env bash
# --export: one test for each cause, which needs nothing of ompact.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=suites/self/reports/samples.sh
source "$ROOT/suites/self/reports/samples.sh"

# tells_apart FIXTURE: the only test in tests/ fails on that fixture, and passes on the reference.
tells_apart() {
    local tests=(tests/*.c)
    need_openmp cc
    same "${#tests[@]}" 1
    has "${tests[0]}" '^// RUN: %libomp-compile'
    has "${tests[0]}" 'dg-do run'
    run 0 cc -fopenmp "${tests[0]}" -ldl -pthread
    LD_PRELOAD=$BUILD/lib/libompact-ref.so run 0 ./a.out
    LD_PRELOAD=$BUILD/fixtures/broken/$1.so run 1 ./a.out
    has stderr 'FAIL: expected: .*; got: '
}

test_a_test_injects_its_own_fault_into_its_own_memkind() {
    run 1 "$OMPACT" check "$BUILD/fixtures/broken/hbw_refusal_is_final.so" --export tests \
        --filter 'starvation/predefined_source_dry/*'
    has stderr '1 test for .* in tests'
    tells_apart hbw_refusal_is_final
}

test_a_leak_gets_a_test_from_stored_results() {
    local name
    name=$(awk '$3 == "destroy.releases" { print $2; exit }' "$BUILD/fixtures/index")
    run 1 "$OMPACT" check "$BUILD/fixtures/broken/$name.so" --filter 'destroy.releases' \
        --exclude '*hbw' -o r.json
    run 1 "$OMPACT" report r.json --export tests
    tells_apart "$name"
}

test_no_name_leads_out_of_the_folder() {
    one r.json '../../up pool.limit fail "program": "int main;"' 'b pool.race fail'
    run 1 "$OMPACT" report r.json --export deep/tests
    same "$(find . -name '*.c')" ./deep/tests/______up.c
    has stderr 'cause 2 of libx.so has no test'
}

test_a_test_that_was_edited_is_kept() {
    one r.json 'a pool.limit fail "program": "int main;"'
    run 1 "$OMPACT" report r.json --export tests
    run 1 "$OMPACT" report r.json --export tests
    same "$(echo tests/*)" tests/a.c
    echo mine >tests/a.c
    run 1 "$OMPACT" report r.json --export tests
    same "$(<tests/a.c)" mine
    has tests/a_2.c 'int main;'
}

test_a_folder_that_cannot_be_made_is_refused_before_the_work() {
    touch file
    run 2 "$OMPACT" check reference --export file/tests
    has stderr 'cannot create file/tests'
}

run_tests
