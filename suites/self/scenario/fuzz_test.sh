#!/usr/bin/env bash
# ompact fuzz. The counts of scenarios are fixed, so nothing here depends on speed.
# shellcheck source=suites/self/scenario/scenario_lib.sh
source "$(dirname "$0")/scenario_lib.sh"

test_finds_nothing_in_the_reference() {
    run 0 "$OMPACT" fuzz --scenarios 3072 --output out.json
    holds out.json '.subjects[0].results | length == 3 and
                    all(.verdict == "pass" and (.observed | startswith("1024 scenarios")))'
}

test_shrinks_and_saves_a_finding() {
    local subject=$BROKEN/copies_whole_words.so
    run 1 "$OMPACT" fuzz "$subject" --scenarios 256 --first --save new/folder --output out.json
    holds out.json "$FAILURES | map(.rule) == [\"realloc.contents\"]"
    (($(wc -l <new/folder/realloc.contents.scenario) <= 4))
    replays_fail out.json
    build_program new/folder/realloc.contents.c
    run_program 1 "$subject" no-hbw
    run_program 0 reference no-hbw

    # The same seed gives the same finding, and one that differs is never overwritten.
    run 1 "$OMPACT" fuzz "$subject" --scenarios 256 --first --save new/folder
    same "$(find new -name '*.scenario' | wc -l)" 1
    echo '# mine' >>new/folder/realloc.contents.scenario
    run 1 "$OMPACT" fuzz "$subject" --scenarios 256 --first --save new/folder
    has new/folder/realloc.contents.scenario '# mine'
    has new/folder/realloc.contents-2.scenario realloc
}

test_goes_on_past_crashes() {
    run 1 "$OMPACT" fuzz "$BROKEN/blocked_partition_asserts.so" --scenarios 100 --output out.json
    holds out.json "$FAILURES | length == 1 and (.[0].scenario | test(\"partition=blocked\n$\"))"
    holds out.json 'any(.subjects[0].results[]; .observed | startswith("100 scenarios"))'
}

test_stops_in_time() {
    local status=0
    timeout 60 "$OMPACT" fuzz --seconds 0.3 --shard 2/2 >stdout || status=$?
    [[ $status == 0 || $status == 77 ]] || fail "status $status"
    has stdout 'shard 2/2'
}

test_a_finding_that_cannot_be_saved_is_a_failed_write() {
    mkdir -p found/pool.limit.c
    TMPDIR=$PWD run 99 "$OMPACT" fuzz "$BROKEN/limit_off_by_one.so" --scenarios 20000 --first --save found
    has stderr 'cannot write found/pool.limit.c'
    has stderr 'the results are kept in'
}

run_tests
