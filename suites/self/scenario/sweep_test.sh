#!/usr/bin/env bash
# ompact sweep SUBJECT
# shellcheck source=suites/self/scenario/scenario_lib.sh
source "$(dirname "$0")/scenario_lib.sh"

test_finds_nothing_in_the_reference() {
    run 0 "$OMPACT" sweep reference --output out.json
    holds out.json '[.subjects[0].results[] | select(.verdict == "pass") | .observed | split(" ")[0] |
                     tonumber] | length > 300 and min > 0 and add > 5000'
}

test_finds_a_pool_that_stays_charged_and_groups_it() {
    run 1 "$OMPACT" sweep "$BROKEN/system_failure_stays_charged.so" --filter 'sweep/default/null/*alloc' \
        --save found --output out.json
    holds out.json "$FAILURES | map(.rule) == [\"pool.failure-no-charge\"]"
    (($(wc -l <found/pool.failure-no-charge.scenario) <= 10))
    has found/pool.failure-no-charge.c ompact_fail
    replays_fail out.json
}

test_goes_on_after_a_crash() {
    run 1 "$OMPACT" sweep "$BROKEN/memkind_result_unchecked.so" --filter 'sweep/*/null/alloc@hbw' \
        --output out.json
    holds out.json "$FAILURES | map(.failure) == [\"crash\"]"
    holds out.json 'any(.subjects[0].results[]; .verdict == "pass")'
}

test_does_not_wait_out_a_hang_in_every_workload() {
    run 1 "$OMPACT" sweep "$BROKEN/request_after_refusal_hangs.so" --timeout 1 --jobs 6 --output out.json
    holds out.json "$FAILURES | any(.failure == \"hang\")"
    holds out.json 'any(.subjects[0].results[]; .reason // "" | test("have hung"))'
}

test_finds_a_leak_on_the_failure_path() {
    run 1 "$OMPACT" sweep "$BROKEN/leaks_when_system_refuses.so" --filter sweep/default/null/alloc \
        --output out.json
    holds out.json "$FAILURES | map(.failure) == [\"leak\"]"
}

test_nothing_to_fail_is_no_pass() {
    run 77 "$OMPACT" sweep "$LAWFUL/private_heap.so" --filter sweep/default_mem_alloc/alloc -v
    has stdout 'no back-end call'
}

test_sweeps_a_workload_of_ones_own() {
    printf 'scenario 1\nsetting hbw\np = alloc 1K high_bw_mem_alloc\n' >mine.scenario
    run 0 "$OMPACT" sweep reference --workload mine.scenario --output out.json
    holds out.json '.subjects[0].results | map(.observed) == ["3 fault points"]'
    run 1 "$OMPACT" sweep "$BROKEN/hbw_refusal_is_final.so" --workload mine.scenario
    has stdout 'fallback.system-failure'
    printf 'fail malloc\nfail mmap\n' >>mine.scenario
    run 2 "$OMPACT" sweep reference --workload mine.scenario
    has stderr 'mine.scenario:5: a workload has at most one fail step'
}

test_shards_share_the_workloads_out() {
    "$OMPACT" sweep --list | sort >whole
    { "$OMPACT" sweep --list --shard 1/2 && "$OMPACT" sweep --list --shard 2/2; } | sort >parts
    cmp whole parts
    run 0 "$OMPACT" sweep --list --verbose --filter sweep/default/null/alloc@hbw
    has stdout '^fail memory'
}

test_merged_shards_are_in_the_order_of_a_whole_run() {
    local sweep=("$OMPACT" sweep "$BROKEN/memkind_result_unchecked.so" --filter 'sweep/*/null/alloc@hbw')
    run 1 "${sweep[@]}" --output whole.json
    "${sweep[@]}" --shard 1/2 --output 1.json || true
    "${sweep[@]}" --shard 2/2 --output 2.json || true
    holds whole.json '.subjects[0].results[-1].verdict == "pass"'
    run 1 "$OMPACT" report 1.json 2.json --output merged.json
    same "$(jq -c '[.subjects[0].results[].case]' merged.json)" "$(jq -c '[.subjects[0].results[].case]' whole.json)"
}

test_bad_usage() {
    run 2 "$OMPACT" sweep reference --filter nothing
    run 2 "$OMPACT" sweep reference --every-call
    run 2 "$OMPACT" sweep --list -- true
    touch file
    run 2 "$OMPACT" sweep reference --save file/folder
}

run_tests
