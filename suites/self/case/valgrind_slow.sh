#!/bin/bash
# Which of Memcheck's findings accuse a subject.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

test_the_ledger_still_sees_leaks() {
    need valgrind
    judge 1 "$(broken leaks_memkind_blocks)" --valgrind --filter 'free/storage_returns_when_predefined/omp_alloc@hbw'
    holds results.json '.[0].failure == "leak"'
}

test_a_lost_block_is_a_leak() {
    need valgrind
    judge 1 "$(broken leaks_fallback_blocks)" --valgrind --filter 'fallback/default_mem_fb_delivers/omp_alloc@hbw'
    holds results.json '.[0] | .rule == "free.returns-storage" and .failure == "leak"
        and (.output | test("definitely lost"))'
}

test_an_overrun_fails_the_case_that_caused_it() {
    need valgrind
    judge 1 "$(broken odd_sizes_short)" --valgrind --filter 'traffic/requests_and_frees/omp_alloc@hbw'
    holds results.json '.[0] | (.observed | test("Valgrind")) and (.output | test("Invalid write"))'
}

test_a_runtimes_threads_are_not_the_rules_business() {
    need valgrind
    need_openmp clang
    judge 0 clang --valgrind --filter 'icv/regions_inherit@*' --filter 'sharing/one_pool_for_all/omp_alloc@hbw'
    holds results.json 'all(.verdict == "pass")'
}

run_tests
