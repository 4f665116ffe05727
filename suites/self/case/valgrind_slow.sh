#!/bin/bash
# Which of Memcheck's findings accuse a subject.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

# Those that are left out use up a table or a heap of their own, which is no leak in the ledger.
test_it_confirms_every_leak_that_the_ledger_finds() {
    need valgrind
    local name rule case confirmed=0
    while read -r _ name rule; do
        # What a cache hoards is still reachable, so only its growth shows.
        [[ $name != *_hoards ]] || continue
        judge 1 "$(broken "$name")" --filter "$rule" --exclude '*/omp_aligned*' --exclude '*/omp_calloc*'
        case=$(jq -r 'map(select(.failure == "leak" and .verdict == "fail").case) |
            sort_by(endswith("hbw"))[0] // ""' results.json)
        [[ $case ]] || continue
        judge 1 "$(broken "$name")" --valgrind --thorough --filter "$case"
        holds results.json '.[0].failure == "leak"'
        # To Memcheck a mapping is no block, so only the ledger sees one that is lost.
        [[ $name != mapping_lost_* ]] || continue
        holds results.json '.[0].output | test("definitely lost")'
        confirmed=$((confirmed + 1))
    done < <(grep -E ' (free.returns-storage|destroy.releases)$' "$BUILD/fixtures/index")
    ((confirmed >= 18)) || fail "the ledger found only $confirmed leaks"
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
