#!/usr/bin/env bash
# ompact replay, and the C programs that it writes.
# shellcheck source=suites/self/scenario/scenario_lib.sh
source "$(dirname "$0")/scenario_lib.sh"

readonly POOL='scenario 1; setting hbw; a = init_allocator default_mem_space pool_size=1K'

# verdict STATUS SUBJECT TEXT CONDITION: about the first result.
verdict() {
    run "$1" "$OMPACT" replay "$2" --text "$3" --output out.json
    holds out.json ".subjects[0].results[0] | $4"
}

test_the_reference_passes_every_saved_scenario() {
    local file
    run 0 "$OMPACT" replay "$SAVED" --output out.json
    for file in "$SAVED"/*.scenario; do
        holds out.json "any(.subjects[0].results[]; .verdict == \"pass\" and
                            (.case | startswith(\"replay/$(basename "$file" .scenario)@\")))"
    done
}

test_a_violation_names_rule_and_line() {
    printf 'scenario 1\n\na = init_allocator default_mem_space pool_size=1K fallback=null_fb\n%s\n' \
        'p = alloc 1025 a expect null' >'a bug.scenario'
    run 1 "$OMPACT" replay 'a bug.scenario' "$BROKEN/limit_off_by_one.so" --output out.json
    holds out.json "$FAILURES | length == 3 and all(.rule == \"pool.oversize\" and
                                                    (.where | startswith(\"line 4: p = \")))"
    replays_fail out.json
}

test_expectations_and_assumptions() {
    verdict 0 reference "$POOL fallback=null_fb; p = alloc 2K a expect null" '.verdict == "pass"'
    verdict 1 reference "$POOL fallback=null_fb; p = alloc 2K a expect block" \
        '.rule == "scenario.expectation" and .observed == "NULL"'
    verdict 1 reference "$POOL; p = alloc 16 a expect aligned 2^40" '.verdict == "fail"'
    verdict 77 reference "$POOL; p = alloc 2K a assume null" '.reason | test("line 4 assumes")'
}

test_abort_fb() {
    verdict 0 reference "$POOL fallback=abort_fb; p = alloc 2K a expect abort" '.verdict == "pass"'
    verdict 0 "$LAWFUL/exits_with_success.so" "$POOL fallback=abort_fb; p = alloc 2K a" \
        '.verdict == "pass"'
    verdict 1 reference "$POOL fallback=abort_fb; p = alloc 2K a expect null" '.verdict == "fail"'
    verdict 1 reference "$POOL fallback=abort_fb; p = alloc 8 a expect abort" '.verdict == "fail"'
    verdict 1 "$BROKEN/abort_fb_returns.so" "$POOL fallback=abort_fb; p = alloc 2K a" \
        '.rule == "fallback.abort"'
    run 1 "$OMPACT" replay "$BROKEN/abort_fb_hangs.so" --timeout 0.3 --output out.json \
        --text "$POOL fallback=abort_fb; p = alloc 2K a"
    holds out.json "${FAILURES}[0] | .rule == \"fallback.abort\" and .failure == \"hang\""
}

test_what_was_not_shown_is_no_pass() {
    verdict 77 reference "$POOL; fail mlock; p = alloc 8 a" '.reason == "no fault fired"'
    verdict 77 "$LAWFUL/refuses_everything.so" "$POOL; p = alloc 2K a expect null" \
        '.reason | test("refused")'
    verdict 77 "$LAWFUL/only_5_0.so" "$POOL; p = calloc 1 1 a" '.reason == "it lacks omp_calloc"'
    verdict 77 "$LAWFUL/teams_of_one.so" "$POOL; parallel 2; end" '.reason | test("team of 2")'
    verdict 77 reference 'scenario 1' '.reason == "no call was made"'
}

test_a_leak_is_growth_and_a_cache_is_not() {
    local spills="$POOL; p = alloc 2K a"
    verdict 1 "$BROKEN/leaks_fallback_blocks.so" "$spills" '.failure == "leak"'
    verdict 0 "$LAWFUL/quarantines.so" "$spills" '.verdict == "pass"'
}

test_a_race_says_how_often_it_recurs() {
    verdict 1 "$BROKEN/limit_off_by_one.so" "$POOL fallback=null_fb; concurrent 2; p = alloc 1025 a; end" \
        '.observed | test("recurred in 20 of 20 runs")'
}

test_later_runs_do_not_hide_one_that_broke() {
    local replay=("$OMPACT" replay "$BUILD/tests/unruly.so" --repeat 3 --output out.json --text
        'scenario 1; setting no-memkind; a = init_allocator default_mem_space; destroy_allocator a')
    touch once
    UNRULY=kill-worker UNRULY_ONCE=$PWD/once run 99 "${replay[@]}"
    holds out.json '.subjects[0].results | map(.verdict) == ["broken"]'
    UNRULY=kill-worker UNRULY_ONCE=$PWD/once run 0 "${replay[@]}"
}

test_files_as_people_save_them() {
    sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' "$SAVED/hbw-runs-out.scenario" >windows.scenario
    run 0 "$OMPACT" replay windows.scenario
}

test_bad_input() {
    printf 'scenario 1\nfree p\n' >bad.scenario
    run 2 "$OMPACT" replay bad.scenario
    has stderr "bad.scenario:2: no block has been named 'p'"
    truncate -s 1G huge.scenario
    run 2 "$OMPACT" replay huge.scenario
    has stderr 'larger than the limit of 1 MiB'
    mkdir empty
    run 2 "$OMPACT" replay empty
    run 2 "$OMPACT" replay absent.scenario
    run 2 "$OMPACT" replay
    run 2 "$OMPACT" replay "$SAVED" --emit-c
}

test_the_c_program_fails_where_the_scenario_does() {
    run 0 "$OMPACT" replay "$SAVED/failure-stays-charged.scenario" --emit-c --output repro.c
    has repro.c 'ompact run'
    build_program repro.c
    run 77 ./program
    has stderr "need 'ompact run'"
    run_program 0 reference no-hbw
    run_program 1 "$BROKEN/system_failure_stays_charged.so" no-hbw
}

test_the_c_program_has_every_kind_of_step() {
    "$OMPACT" replay "$SAVED/every-step.scenario" --emit-c >repro.c
    build_program repro.c
    run_program 0 reference hbw
}

test_a_direct_request_promises_no_room_at_the_end_of_a_long_chain() {
    local hop
    {
        echo 'scenario 1'
        echo 'a0 = init_allocator default_mem_space fallback=null_fb pool_size=2048'
        echo 'p = alloc 1984 a0 expect block'
        echo 'free p'
        for hop in {1..28}; do
            echo "a$hop = init_allocator default_mem_space pool_size=1 fallback=allocator_fb fb_data=a$((hop - 1))"
        done
        echo 'p = alloc 256 a28 expect null'
    } >chain.scenario
    run 0 "$OMPACT" replay chain.scenario "$LAWFUL/uneven_overhead.so"
}

test_a_pass_or_skip_borrows_no_rule() {
    local rules='[.subjects[0].results[] | [.rule, .strength]] | unique'
    run 0 "$OMPACT" replay --text 'scenario 1; get_default_allocator' --output out.json
    holds out.json "$rules"' == [["scenario.model", "robust"]]'
    run 0 "$OMPACT" fuzz --scenarios 10 --output out.json
    holds out.json "$rules"' == [["scenario.model", "robust"]]'
    run 0 "$OMPACT" replay "$SAVED/failure-stays-charged.scenario" --output out.json
    holds out.json "$rules"' == [["scenario.faults", "robust"]]'
    run 0 "$OMPACT" sweep reference --filter 'sweep/high_bw/*' --output out.json
    holds out.json "$rules"' == [["scenario.faults", "robust"]]'
}

test_baselines_and_filters_that_name_the_former_rule_keep_their_meaning() {
    echo 'fallback.system-failure bug 7' >known.txt
    run 1 "$OMPACT" replay "$SAVED/failure-stays-charged.scenario" --baseline known.txt
    has stdout '^UNEXPECTED PASS'
    echo 'scenario.* unmet expectations' >known.txt
    run 0 "$OMPACT" replay "$SAVED/failure-stays-charged.scenario" --baseline known.txt
    same "$("$OMPACT" sweep --list --filter fallback.system-failure)" "$("$OMPACT" sweep --list)"
}

run_tests
