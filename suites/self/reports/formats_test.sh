#!/usr/bin/env bash
# JSON, TAP and JUnit, as the tools that read them see them.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=suites/self/reports/samples.sh
source "$ROOT/suites/self/reports/samples.sh"

xpath() { xmllint --xpath "$1" o.xml; }

test_json_names_the_rule_and_adds_up() {
    results r.json "$(mixed libx.so)"
    run 1 "$OMPACT" report r.json --format json
    holds stdout '.subjects[0] |
        (.results | all(has("expected") and has("observed") and has("replay"))) and
        (.results[4] | .section == "3.7.6, 3.7.7" and .failure == "crash" and
            (.statement | test("outlives")) and (.reasoning | test("omp_free"))) and
        (.summary | [.pass, .fail, .broken_rules, .defects, .unjudged_rules] ==
            [2, 3, ["pool.limit"], ["alloc.lifetime"], ["pinned.stays"]])'
}

test_prove_agrees_with_the_exit_status() {
    need_prove
    results r.json "$(mixed libx.so)" '{"name": "old", "unjudged": "no routines", "results": []}'
    run 1 "$OMPACT" report r.json --output failing.tap
    run 1 prove -e cat failing.tap
    has stdout 'Failed tests: +1-2, 5$'
    lacks stdout 'Parse errors'
    run 0 "$OMPACT" report r.json --write-baseline b --output known.tap
    run 0 prove -e cat known.tap
    has known.tap '^ok 8 - old: all # SKIP no routines'
    echo pool/small@hbw >>b
    run 1 "$OMPACT" report r.json --baseline b --output mended.tap
    run 1 prove -e cat mended.tap
    has stdout 'Failed test: +3$'
}

test_a_name_cannot_excuse_a_failure_in_tap() {
    need_prove
    results r.json "$(subject 'a\\# TODO\nok 2 # SKIP' 'x pool.limit fail')"
    run 1 "$OMPACT" report r.json --output o.tap
    run 1 prove -e cat o.tap
    has stdout 'Tests: 1 Failed: 1'
}

test_junit_counts_and_explains() {
    results r.json "$(mixed libx.so)" "$(subject gcc 'x pool.limit broken "reason": "no worker"')"
    echo alloc/thread@hbw >b
    run 99 "$OMPACT" report r.json --baseline b --output o.xml
    same "$(xpath 'concat(/*/@tests, /*/@failures, /*/@errors, sum(/*/*/@skipped))')" 8212
    same "$(xpath 'count(/*/@skipped)')" 0
    same "$(xpath 'concat(count(//testcase), count(//failure), count(//error), count(//skipped))')" 8212
    xpath 'string(//failure)' >failure
    has failure 'rule +pool.limit'
    has failure 'replay +ompact check'
    has failure 'program +int main'
}

test_junit_names_are_unique() {
    local twins
    twins=$(subject libx.so 'a pool.limit pass' 'a pool.race pass' 'b pool.race pass')
    results r.json "$twins" "$twins"
    run 0 "$OMPACT" report r.json --output o.xml
    same "$(xpath '//testcase/@name' | sort -u | wc -l)" 6
}

run_tests
