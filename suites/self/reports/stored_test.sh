#!/usr/bin/env bash
# ompact report: reading, merging and comparing.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=suites/self/reports/samples.sh
source "$ROOT/suites/self/reports/samples.sh"

# shard FILE INDEX COUNT RESULT...
shard() {
    local file=$1 HEADER="\"shard\": {\"index\": $2, \"count\": $3}"
    shift 3
    one "$file" "$@"
}

test_json_reads_back_unchanged() {
    results r.json "$(mixed libx.so)" '{"name": "old", "unjudged": "why", "missing": ["f"], "results": []}'
    sed -i 's/"seed": 1/"seed": "18446744073709551615", "later": {}/' r.json
    run 0 "$OMPACT" report r.json --write-baseline b --output first.json
    run 0 "$OMPACT" report first.json --output second.json
    cmp first.json second.json
    holds second.json '.seed == "18446744073709551615" and .subjects[1].missing == ["f"]'
}

test_shards_merge_into_the_unsharded_order() {
    shard 1.json 1 2 'a pool.limit pass "order": 0' 'b pool.limit pass "order": 0' \
        'd pool.limit pass "order": 2'
    shard 2.json 2 2 'c pool.limit fail "order": 1' 'e pool.limit pass "order": 3'
    run 1 "$OMPACT" report 2.json 1.json --format json
    holds stdout '.shard == null and ([.subjects[].results[].case] | add) == "abcde"'
}

test_a_finding_of_several_shards_is_kept_once() {
    shard 1.json 1 2 'a pool.limit fail "scenario": "same"' 'b pool.limit fail "scenario": "other"'
    shard 2.json 2 2 'c pool.limit fail "scenario": "same"'
    run 1 "$OMPACT" report 1.json 2.json --format json
    holds stdout '[.subjects[].results[].case] == ["a", "b"]'
}

test_shards_have_to_be_one_whole_run() {
    shard 1.json 1 3 'a pool.limit pass'
    shard 2.json 2 3 'b pool.limit pass'
    shard 3.json 3 3 'c pool.limit pass'
    run 2 "$OMPACT" report 1.json 3.json
    has stderr 'missing shard of libx.so: 2/3$'
    run 2 "$OMPACT" report 1.json 2.json 3.json 2.json
    has stderr 'shard 2/3 of libx.so is given twice'
    local change
    for change in 's/"seed": 1/"seed": 2/|seed differs' 's/"count": 3/"count": 4/|number of shards' \
        's/"spec"/"build_id": "ab", &/|build of the subject' \
        's/"seed"/"interrupted": true, &/|3/3 in other.json was interrupted'; do
        sed "${change%|*}" 3.json >other.json
        run 2 "$OMPACT" report 1.json 2.json other.json
        has stderr "${change#*|}"
    done
    shard huge.json 1 4000000000 'a pool.limit pass'
    run 2 "$OMPACT" report huge.json
    has stderr '11/4000000000 and 3999999989 more'
}

test_subjects_stand_side_by_side_and_parts_of_one_are_joined() {
    one a.json 'a pool.limit pass'
    one b.json 'b pool.limit pass'
    results c.json "$(subject gcc 'a pool.limit pass')"
    run 0 "$OMPACT" report a.json b.json c.json --format json
    holds stdout '[.subjects[] | .name, (.results | length)] == ["libx.so", 2, "gcc", 1]'
    cp a.json again.json
    run 0 "$OMPACT" report a.json again.json --merge --format json
    holds stdout '[.subjects[].name] == ["libx.so", "libx.so (again.json)"]'
}

test_two_runs_of_a_subject_are_compared() {
    one old.json 'same pool.limit fail' 'mended pool.race fail "failure": "crash"' \
        'worse pool.reclaim pass' 'gone pool.oversize fail'
    one new.json 'same pool.limit fail' 'mended pool.race pass' 'worse pool.reclaim fail' \
        'added pool.usable pass'
    run 1 "$OMPACT" report old.json new.json --output changes.json
    has stdout '^PASS mended \(was fail: crash\)'
    has stdout '^FAIL worse \(was pass\)'
    has stdout '^PASS added \(was absent\)'
    has stdout '^SKIP gone \(was fail\)'
    lacks stdout '^FAIL same'
    holds changes.json '[.subjects[0].results[] | select(.was).case] | length == 4'
    run 0 "$OMPACT" report new.json new.json
    has stdout 'No verdict has changed'
}

test_a_comparison_calls_another_kind_of_failure_new() {
    one old.json 'a pool.limit fail "failure": "wrong result"'
    one new.json 'a pool.limit fail "failure": "crash"'
    run 1 "$OMPACT" report old.json new.json
    has stdout '1 new, 0 known'
}

test_diff_compares_subjects_of_different_names() {
    results old.json "$(subject v1 'a pool.limit fail' 'b pool.race fail')"
    results new.json "$(subject v2 'a pool.limit fail' 'b pool.race pass')"
    run 0 "$OMPACT" report --diff old.json new.json
    has stdout '^PASS b \(was fail\)'
    run 2 "$OMPACT" report --diff old.json
    has stderr 'two files'
}

test_bad_files_are_refused_by_name() {
    local input
    for input in '|is empty' '{"format": 1,|1:13: not valid JSON' '[]|no "format"' \
        '{"format": 2, "subjects": 0}|format 2 need a newer ompact' \
        '{"format": 1}|list of "subjects"' \
        '{"format": 1, "subjects": [{"name": 1}]}|subject 1: "name" is not a string' \
        '{"format": 1, "subjects": [], "shard": {"index": 3, "count": 2}}|"shard" needs' \
        "$(printf '[%.0s' {1..3000})|maximum parsing depth"; do
        printf %s "${input%|*}" >r.json
        run 2 "$OMPACT" report r.json
        has stderr "r.json.*${input#*|}"
    done
    one r.json 'a pool.limit pass' 'b pool.limit maybe'
    run 2 "$OMPACT" report r.json
    has stderr 'subject 1: result 2: "verdict"'
    truncate -s 257M r.json
    run 2 "$OMPACT" report r.json
    has stderr 'limit of 256 MiB'
    run 2 "$OMPACT" report
}

run_tests
