#!/usr/bin/env bash
# One cause, one finding; and what proves nothing is not held against a subject.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

readonly LEAK_CASES=(--filter destroy/null_handle_does_nothing@no-memkind
    --filter free/null_pointer_does_nothing@no-memkind
    --filter destroy/gives_back_each_kind@no-memkind)

test_a_leak_blocks_the_cases_that_meet_it() {
    judge 1 "$(broken destroy_leaks)" "${LEAK_CASES[@]}"
    same "$(failed_rules)" destroy.releases
    holds results.json 'map(select(.verdict == "skip") | [.rule, .blocked_by]) ==
        [["destroy.null", "destroy.releases"], ["free.null", "destroy.releases"]]'
}

test_shards_are_blocked_as_one_run_is() {
    local shard verdicts='[.subjects[].results[] | .case, .rule, .verdict, .blocked_by]'
    judge 1 "$(broken destroy_leaks)" "${LEAK_CASES[@]}"
    for shard in 1 2 3; do
        run 1 "$OMPACT" check "$(broken destroy_leaks)" "${LEAK_CASES[@]}" --shard "$shard/3" -o "$shard.json"
    done
    run 1 "$OMPACT" report {1,2,3}.json -o merged.json
    same "$(jq -c "$verdicts" merged.json)" "$(jq -c "$verdicts" all.json)"
}

test_a_leak_in_mixed_use_hides_no_wrong_block_on_other_threads() {
    local shard
    for shard in 1 2; do
        run 1 "$OMPACT" check "$(broken clears_the_last_size)" --shard "$shard/2" -o "$shard.json" \
            --filter scale/long_mixed_use@no-memkind --filter 'scale/mixed_use_in_turn*'
    done
    jq '.subjects[0].results[0].rule = "free.returns-storage"' 1.json >leak.json
    run 1 "$OMPACT" report leak.json 2.json -o merged.json
    jq '.subjects[0].results' merged.json >results.json
    same "$(failed_rules)" 'calloc.zeroed free.returns-storage'
}

test_misplaced_blocks_are_blamed_on_the_basic_rules_of_alignment() {
    judge 1 "$(broken any_alignment_capped)" --filter 'align*/*' --filter 'calloc/aligned*' \
        --exclude '*hbw'
    holds results.json 'map(select(.verdict == "fail").rule) | unique |
        length <= 3 and contains(["aligned.argument", "alignment.trait"])'
    holds results.json 'any(.blocked_by)'
}

test_a_blocked_case_alone_is_known_to_the_baseline() {
    judge 0 "$(broken destroy_leaks)" "${LEAK_CASES[@]}" --write-baseline known.txt
    same "$(grep -c kind=leak known.txt)" 1
    judge 0 "$(broken destroy_leaks)" "${LEAK_CASES[@]::2}" --baseline known.txt
    holds results.json '.[0] | .verdict == "fail" and .strength == "robust" and .baseline == "known"'
}

test_a_known_hang_is_not_waited_for_again() {
    judge 1 "$(broken lock_kept_after_a_refusal_hangs)" --timeout 1 --jobs 2 \
        --filter 'starvation/*@no-memkind' --filter 'fallback/*@no-memkind' --exclude '*/omp_*alloc@*'
    same "$(failed_rules | wc -w)" 1
    judge 1 "$(broken lock_kept_after_a_refusal_hangs)" --timeout 1 --jobs 2 \
        --filter 'starvation/impossible_size/*@no-memkind'
    holds results.json 'all(.failure == "hang") and
        (map(select(.observed | test("stood still"))) | length >= 2)'
}

test_a_fork_handler_that_hangs_is_not_waited_for_without_end() {
    need gcc
    cat >handler.c <<'C'
#include <pthread.h>
#include <unistd.h>
int omp_get_thread_num(void);
static void wait_for_ever(void) { for (;;) pause(); }
__attribute__((constructor)) static void start(void) { pthread_atfork(wait_for_ever, 0, 0); }
int needs_a_host(void) { return omp_get_thread_num(); }
C
    gcc -shared -fPIC handler.c -o handler.so -pthread -Wl,--no-as-needed "$(lawful plain)"
    run 99 "$OMPACT" check ./handler.so --timeout 1 --filter calloc.zeroed
    has stderr 'a fork handler of the subject does not return'
}

test_an_allocator_that_never_serves_is_found_and_its_refusals_prove_nothing() {
    judge 1 "$(broken always_falls_back)" --exclude '*hbw' --filter fallback.null \
        --filter pool.oversize --filter init.ntraits --filter 'fallback/created_allocator_serves*'
    same "$(failed_rules)" fallback.only-on-failure
    holds results.json 'map(select(.rule == "fallback.null" or .rule == "pool.oversize")) |
        length > 0 and all(.verdict == "skip" and .blocked_by == "fallback.only-on-failure")'
}

test_an_allocator_that_never_serves_does_not_hide_traits_that_carry_over() {
    judge 1 "$(broken recycled_record_behind_refusals)" --exclude '*hbw' --filter 'init/*' \
        --filter 'pool/small_request*' --filter 'fallback/created_allocator_serves*'
    holds results.json 'map(select(.verdict == "fail")) | any(.rule == "fallback.only-on-failure") and
        any(.rule == "init.independent" and (.case | startswith("init/abort_fb_does_not_carry")))'
}

test_a_bounded_reserve_is_no_loss() {
    judge 0 "$(lawful keeps_a_slab_of_each_class)" --filter pool.reclaim --exclude '*hbw'
    holds results.json 'any(.reason | values | test("keep a reserve")) and
        any((.case | startswith("scale/room")) and .verdict == "pass")'
}

test_a_limit_of_default_memory_is_not_taken_for_a_lasting_refusal() {
    judge 0 "$(lawful prefers_mappings)" --filter 'starvation/every_layer_recovers*'
    holds results.json '.[0].verdict == "pass"'
}

test_a_large_quarantine_is_no_leak() {
    judge 0 "$(lawful large_quarantine)" --filter 'free/storage_returns_when_predefined/omp_alloc@no-memkind'
    holds results.json '.[0].verdict == "pass"'
}

test_user_level_threads_take_turns_and_skip_only_races() {
    judge 0 "$(lawful user_level_threads)" --filter 'icv/*' --filter sync.concurrent --exclude '*hbw'
    holds results.json 'any(.rule == "icv.inherit" and .verdict == "pass") and
        all(.[] | select(.rule == "sync.concurrent"); .reason | test("user-level"))'
}

test_an_initial_thread_may_move_to_another_kernel_thread() {
    judge 0 "$(lawful initial_thread_migrates)" --filter 'icv/*' --exclude '*hbw'
    holds results.json 'any(.rule == "icv.inherit" and .verdict == "pass")'
}

test_a_rule_does_not_hold_until_the_long_programs_that_check_it_have_run() {
    judge 1 "$(broken clears_the_last_size)" --filter calloc.zeroed
    same "$(failed_rules)" calloc.zeroed
}

test_a_rule_above_the_level_is_no_must() {
    judge 1 "$(broken product_wraps)" --filter 'calloc/product_overflows/omp_calloc@hbw'
    holds results.json '.[0].strength == "must"'
    cp "$(broken product_wraps)" .
    # With one routine of 5.1 gone, the level is 5.0.
    LC_ALL=C sed -i 's/omp_aligned_alloc\x00/omp_aligned_allox\x00/g' product_wraps.so
    judge 1 ./product_wraps.so --filter 'calloc/product_overflows/omp_calloc@hbw'
    holds all.json '.subjects[0] | .spec == "5.0" and .results[0].strength == "robust"'
}

test_a_damaged_heap_is_not_taken_for_a_fault_of_ours() {
    judge 1 "$(broken padding_left_out)" --filter 'starvation/no_memory_at_all/*' --filter alloc.usable
    holds results.json 'all(.verdict != "broken") and any(.rule == "alloc.usable" and .verdict == "fail")'
}

test_the_claim_is_given_beside_the_level() {
    need_openmp gcc
    judge 0 gcc --filter destroy.null
    holds all.json '.subjects[0].claims | test("^[0-9.]+ .*\\([0-9]{6}\\)$")'
    has stdout 'claims +[0-9]'
}

run_tests
