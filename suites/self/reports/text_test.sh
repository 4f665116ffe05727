#!/usr/bin/env bash
# The text report, exit statuses, and where output goes.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=suites/self/reports/samples.sh
source "$ROOT/suites/self/reports/samples.sh"

test_a_failure_shows_its_evidence() {
    results r.json "$(mixed libx.so)"
    run 1 "$OMPACT" report r.json
    local line
    for line in '^FAIL pool/limit@hbw$' 'rule +pool.limit \(must; OpenMP 5.0, 2.11.2\)' \
        'never exceed pool_size' 'given +a pool of 4096' 'injected +memkind/hbw once' \
        'expected +NULL' 'observed +a block' 'at +pool.c:7' \
        'replay +ompact check libx.so --filter pool/limit@hbw$' \
        '^FAIL alloc/thread@hbw \(crash\)' 'because +Only omp_free'; do
        has stdout "$line"
    done
}

test_failures_of_one_rule_are_grouped_unless_verbose() {
    results r.json "$(mixed libx.so)"
    run 1 "$OMPACT" report r.json
    has stdout 'likewise +pool/limit@no-hbw'
    lacks stdout 'another block|int main|48 bytes'
    run 1 "$OMPACT" report r.json --verbose
    has stdout 'observed +another block'
    has stdout 'program +int main'
    has stdout '^NOTE pool/overhead@hbw: 48 bytes a block'
    has stdout '^SKIP pinned/use@hbw: allocator refused'
}

test_findings_outside_the_catalogue_are_grouped_by_symptom() {
    one r.json 'p/1 program.survives fail "observed": "died at a.c:1"' \
        'p/2 program.survives fail "observed": "died at b.c:2"' \
        'p/3 program.survives fail "observed": "died at a.c:1"'
    run 1 "$OMPACT" report r.json
    same "$(grep -E '^FAIL|likewise' stdout | xargs)" 'FAIL p/1 likewise p/3 FAIL p/2'
}

test_each_scenario_is_shown() {
    one r.json 'a pool.limit fail "scenario": "first"' 'b pool.limit fail "scenario": "second"'
    run 1 "$OMPACT" report r.json
    has stdout 'scenario +second'
}

test_the_summary_keeps_broken_rules_defects_and_skips_apart() {
    results r.json "$(mixed libx.so)"
    run 1 "$OMPACT" report r.json
    has stdout '^libx.so: 1 must rule broken, 1 defect, 1 rule held$'
    has stdout 'level +OpenMP 5.1, in setting hbw'
    has stdout 'broken +pool.limit$'
    has stdout 'defects +alloc.lifetime$'
    has stdout 'unjudged +.*pinned.stays.*allocator refused'
    has stdout 'not run +space'
}

test_many_subjects_become_a_table() {
    results r.json "$(mixed a)" "$(mixed b)" "$(subject c 'x pool.limit pass')" "$(mixed d)" \
        '{"name": "e", "unjudged": "no 5.0 routines", "results": []}'
    run 1 "$OMPACT" report r.json
    same "$(grep -c '^FAIL' stdout)" 2
    has stdout '^ +2 +5.1 +1 +1 +1 +1 +2 +3 +2 +b$'
    has stdout 'e: no 5.0 routines'
    has stdout 'broken +pool.limit +in 1-2,4$'
}

test_exit_statuses() {
    local unjudged='{"name": "old", "unjudged": "no 5.0 routines", "results": []}'
    one r.json 'a pool.limit pass' 'b pool.limit skip'
    run 0 "$OMPACT" report r.json
    one r.json 'a pool.limit skip'
    run 77 "$OMPACT" report r.json
    one r.json 'a pool.limit fail' 'b pool.limit broken "reason": "no worker"'
    run 99 "$OMPACT" report r.json
    has stdout '^BROKEN b'
    results r.json "$unjudged"
    run 77 "$OMPACT" report r.json
    results r.json "$unjudged" "$(subject new 'a pool.limit pass')"
    run 0 "$OMPACT" report r.json
    has stdout 'old: not judged'
    HEADER='"interrupted": true' one r.json 'a pool.limit pass'
    run 1 "$OMPACT" report r.json
    has stdout 'interrupted'
}

test_colour_only_on_a_terminal_and_never_with_no_color() {
    need script
    results r.json "$(mixed libx.so)"
    local command="${OMPACT@Q} report r.json --output r.txt"
    run 1 env -u NO_COLOR TERM=xterm script -qec "$command" /dev/null
    has stdout $'\e\\[31mFAIL'
    lacks r.txt $'\e'
    run 1 env NO_COLOR=1 TERM=xterm script -qec "$command" /dev/null
    lacks stdout $'\e'
    run 1 "$OMPACT" report r.json
    lacks stdout $'\e'
}

test_extensions_imply_formats_and_text_is_still_shown() {
    one r.json 'a pool.limit pass'
    run 0 "$OMPACT" report r.json --output o.JSON --output o.tap --output o.xml --output o.html \
        --output o.log --output o.htm
    cmp o.html o.htm
    has o.JSON '"format": 1'
    has o.tap '^TAP version 13'
    has o.xml '<testsuites'
    has o.html '<!DOCTYPE html>'
    cmp o.log stdout
}

test_format_is_for_a_lone_file_or_else_for_standard_output() {
    one r.json 'a pool.limit pass'
    run 0 "$OMPACT" report r.json --format tap --output o.xml
    has o.xml '^TAP'
    has stdout '1 rule held'
    run 0 "$OMPACT" report r.json --format tap --output - --output o.xml
    has o.xml '<testsuites'
    has stdout '^TAP'
    run 0 "$OMPACT" report r.json --format json --output /dev/stdout
    holds stdout '.format == 1'
    run 2 "$OMPACT" report r.json --format yaml
    has stderr "unknown format 'yaml'.*text, json, tap, junit, html"
}

test_a_failed_write_is_reported_and_loses_nothing() {
    results r.json "$(mixed libx.so)"
    run 2 "$OMPACT" report r.json --output no/such/o.json
    has stderr 'cannot write no/such/o.json'
    TMPDIR=$PWD run 99 "$OMPACT" report r.json --output /dev/full --output o.tap
    has stderr 'cannot write /dev/full: No space'
    has o.tap '^1\.\.7'
    holds "$(sed -n 's/.*kept in \(.*\), for.*/\1/p' stderr)" '.subjects[0].results | length == 7'
    # shellcheck disable=SC2016 # For the inner shell.
    TMPDIR=$PWD run 99 bash -c '"$OMPACT" report r.json >/dev/full'
    has stderr 'cannot write to standard output'
}

test_a_closed_pipe_ends_quietly() {
    large r.json 2 1000
    local status=0
    "$OMPACT" report r.json --format json --output - --output o.tap 2>stderr | head -c 1 >/dev/null ||
        status=$?
    same "$status $(<stderr)" '1 '
    has o.tap '^1\.\.2000'
}

test_no_output_overwrites_an_input() {
    one r.json 'a pool.limit pass'
    echo 'scenario 1' >s.scenario
    cp "$BUILD/lib/libompact-ref.so" lib.so
    cp "$(type -P true)" app
    echo '/* empty */' >omp.h
    ln -s s.scenario link
    cksum r.json s.scenario lib.so app omp.h >before
    local words
    for words in 'report r.json -o ./r.json' 'replay s.scenario --emit-c -o s.scenario' \
        'replay . -o link' 'replay s.scenario --write-baseline s.scenario' \
        'sweep --workload s.scenario -o s.scenario' 'check lib.so -o lib.so' \
        'check lib.so --header omp.h -o omp.h' 'sweep -o app -- ./app' 'run -o app -- ./app' \
        'report r.json --write-baseline new.txt -o ./new.txt'; do
        # shellcheck disable=SC2086 # They are several words.
        run 2 "$OMPACT" $words
        has stderr 'would overwrite the'
    done
    cksum r.json s.scenario lib.so app omp.h | cmp - before
}

run_tests
