#!/bin/bash
# What the case API makes of each way in which a subject can go wrong, and whom it blames.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

test_a_wrong_result_is_told_in_full() {
    judge 1 "$(broken fallback_not_charged)" --filter fallback/allocator_fb_passes_on/omp_alloc@hbw
    holds results.json '.[0] | .verdict == "fail" and .rule == "fallback.allocator"
        and (.given | test("a\\[0\\] on omp_default_mem_space with pool_size=65536, fallback=null_fb"))
        and (.earlier | any(test("^b\\[[0-9]+\\] = omp_alloc\\(40960, a")))
        and (.expected | test("^omp_alloc\\(40960, a\\[0\\]\\) returns NULL, because "))
        and .observed == "a block"
        and (.where | test("^suites/conformance/fallback.c:[0-9]+$"))
        and (.program | test("int main"))'
}

test_the_page_has_the_earlier_calls() {
    run 1 "$OMPACT" check "$(broken fallback_not_charged)" --output page.html \
        --filter fallback/allocator_fb_passes_on/omp_alloc@hbw
    has page.html '"b\[[0-9]+\] = omp_alloc\(40960, a'
}

test_a_crash_names_the_call() {
    judge 1 "$(broken destroy_null_crashes)" --filter destroy.null
    holds results.json 'all(.failure == "crash"
        and (.observed | test("SIGSEGV in omp_destroy_allocator\\(omp_null_allocator\\)")))'
}

test_a_hang_is_no_abort() {
    judge 1 "$(broken abort_fb_hangs)" --filter fallback/abort_fb_when_filled@hbw --timeout 0.3
    holds results.json '.[0] | .failure == "hang" and (.expected | test("ends the program"))'
}

test_any_ending_satisfies_abort_fb() {
    local name
    for name in exits_with_success kills_itself; do
        judge 0 "$(lawful "$name")" --filter 'fallback/abort_fb_*/omp_alloc@hbw'
        holds results.json '.[0] | .verdict == "pass" and (.observed | test("held in [2-9] trials"))'
    done
}

test_an_injected_fault_is_named() {
    judge 1 "$(broken hbw_refusal_is_final)" --filter 'starvation/predefined_source_dry/omp_alloc@hbw'
    holds results.json '.[0].fault | test("memkind/hbw")'
}

test_a_fault_that_never_fires_cannot_pass() {
    run 0 "$OMPACT" check "$(lawful private_heap)" --output all.json \
        --filter 'starvation/no_memory_aborts/*' --filter 'spaces/null_handle*'
    holds all.json '.subjects[0].results | map(select(.case | test("starvation")))
        | length > 0 and all(.verdict == "skip" and (.reason | test("not injectable")))'
}

test_a_refused_allocator_is_a_skip() {
    judge 0 "$(lawful refuses_everything)" --filter 'pool/limit/omp_alloc@*' --filter init.default-empty
    holds results.json 'map(select(.rule == "pool.limit"))
        | length == 3 and all(.verdict == "skip" and (.reason | test("allocator refused")))'
}

test_a_death_in_creation_is_blamed_once() {
    judge 1 "$(broken blocked_partition_asserts)" --filter 'pool/oversize/omp_alloc@hbw' \
        --filter 'init/every_pair*@hbw'
    same "$(failed_rules)" init.refuse-cleanly
    holds results.json 'map(select(.rule == "pool.oversize"))[0]
        | .verdict == "pass" and (.observed | test("could not be judged.*init.refuse-cleanly"))'
}

test_a_failed_control_step_is_a_skip() {
    judge 1 "$(broken never_refunds)" --filter 'free/after_one_hop/omp_alloc@hbw' \
        --filter 'pool/reclaims_freed_room/omp_alloc@hbw'
    same "$(failed_rules)" pool.reclaim
    holds results.json '.[0] | .verdict == "skip" and (.reason | test("pool.reclaim"))'
}

test_a_leak_seen_in_passing_goes_to_its_own_rule() {
    judge 1 "$(broken leaks_fallback_blocks)" --filter 'fallback/default_mem_fb_delivers/omp_alloc@hbw'
    holds results.json '.[0] | .rule == "free.returns-storage" and .failure == "leak"
        and .strength == "robust"'
}

test_a_cache_is_no_leak() {
    judge 0 "$(lawful quarantines)" --filter 'free/storage_returns_when_predefined/omp_alloc@*' \
        --filter 'destroy/gives_back_in_the_long_run@*'
    holds results.json 'all(.verdict == "pass")'
}

test_a_death_from_the_variable_is_the_subjects() {
    judge 1 "$(broken bare_space_crashes)" --filter 'environment/names_a_space@no-memkind'
    holds results.json '.[0] | .failure == "crash" and (.given | test("OMP_ALLOCATOR=\"omp_"))'
}

test_posix_threads_stand_in_for_teams() {
    judge 0 "$(lawful no_teams)" --filter 'sharing/one_pool_for_all/omp_alloc@hbw' --filter icv.inherit
    holds results.json 'map(select(.rule == "pool.shared-all").verdict) == ["pass"]'
    holds results.json 'map(select(.rule == "icv.inherit")) | length > 0 and all(.verdict == "skip")'
}

test_later_rules_are_left_out_at_5_0() {
    run 0 "$OMPACT" check "$(lawful only_5_0)" --list --verbose
    has stdout $'\tpool.limit$'
    lacks stdout 'omp_calloc|omp_realloc|free\.null$|alloc\.zero-size|env\.traits'
}

test_open_rules_are_notes() {
    judge 0 "$(lawful drops_alignment)" --filter alignment.through-fallback --filter spaces/null_handle_is_zero
    holds results.json '.[0] | .verdict == "note"
        and .observed == "default_mem_fb: dropped; allocator_fb: dropped"'
}

run_tests
