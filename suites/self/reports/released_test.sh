#!/usr/bin/env bash
# What a release wrote still opens, whole. The files are its own output, but for the names of the
# folders and the host: never write them anew.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

RELEASED=$ROOT/fixtures/released/1

# keeps_all OLD NEW: each value of OLD is in NEW, but for the version and the catalogue's wording.
keeps_all() {
    same "$(jq -c --slurpfile new "$2" '[paths(type != "object" and type != "array") as $path |
        select($path[-1] | IN("ompact", "section", "statement", "reasoning") | not) |
        select(getpath($path) != ($new[0] | getpath($path))) | $path]' "$1")" '[]'
}

test_results_open_whole_and_in_every_format() {
    local sample
    for sample in 0:check 1:fuzz; do
        run "${sample%:*}" "$OMPACT" report "$RELEASED/${sample#*:}.json" -v -o r.json -o r.tap -o r.xml -o r.html
        keeps_all "$RELEASED/${sample#*:}.json" r.json
        has stdout 'int main'
        has r.tap '^not ok .*(pool/oversize|fuzz/pool.limit)'
        has r.xml '<testcase .*(pool/oversize|fuzz/pool.limit)'
        has r.html 'pool\.(oversize|limit)'
    done
}

test_shards_merge_and_compare_with_results_of_today() {
    local sweep=("$OMPACT" sweep "$BUILD/fixtures/broken/limit_off_by_one.so" --filter sweep/default/null/alloc)
    run 0 "$OMPACT" report "$RELEASED"/sweep.{2,1}.json --output old.json
    holds old.json '.subjects[0].results | all(.rule == "fallback.system-failure" and .verdict == "pass") and
        map(.setting) == ["no-memkind", "no-hbw", "hbw"]'
    run 0 "${sweep[@]}" --output new.json
    run 0 "$OMPACT" report --diff old.json new.json
    has stdout 'No verdict has changed'

    run 0 "${sweep[@]}" --shard 2/2 --output 2.json
    jq --slurpfile old "$RELEASED/sweep.1.json" \
        '.subjects[0] += ($old[0].subjects[0] | {name, build_id})' 2.json >renamed.json
    run 0 "$OMPACT" report "$RELEASED/sweep.1.json" renamed.json --output mixed.json
    holds mixed.json '.subjects[0].results | length == 3'

    echo 'all fallback.system-failure bug 7' >known.txt
    for sample in old new mixed; do
        run 1 "$OMPACT" report "$sample.json" --baseline known.txt
        has stdout '3 unexpectedly passed'
    done
}

test_a_baseline_expects_the_same_failures() {
    cp "$RELEASED/baseline.txt" known.txt
    run 0 "$OMPACT" check "$BUILD/fixtures/broken/limit_off_by_one.so" --filter pool/oversize/omp_alloc \
        --write-baseline known.txt
    has stdout '0 new, 3 known'
    cmp known.txt "$RELEASED/baseline.txt"
    run 1 "$OMPACT" check reference --filter pool/oversize/omp_alloc --baseline known.txt
    has stdout '3 unexpectedly passed'
}

test_a_scenario_shows_the_same_failure() {
    run 0 "$OMPACT" replay "$RELEASED/finding.scenario"
    run 1 "$OMPACT" replay "$RELEASED/finding.scenario" "$BUILD/fixtures/broken/limit_off_by_one.so" -o r.json
    holds r.json '.subjects[0].results | length == 3 and all(.rule == "pool.limit")'
    same "$(jq -j '.subjects[0].results[0].scenario' r.json)" "$(<"$RELEASED/finding.scenario")"
}

test_reports_of_a_run_open_whole_and_merge() {
    run 0 "$OMPACT" report "$RELEASED/run.0.json" -o - -o r.json -o r.html
    keeps_all "$RELEASED/run.0.json" r.json
    same "$(grep -c 'no report of rank 1' stdout)" 1
    has stdout 'hint +build with -g'
    has stdout 'grow\+0x1175 from grow\+0x11a2 +rank 0'
    has stdout 'seed +9007199254740993'
    has r.html 'grow\+0x1175 from grow\+0x11ab<'
    run 0 "$OMPACT" report "$RELEASED"/run.{0,1}.json --format json
    holds stdout '.warnings == [] and (.endings | length) == 2'
}

run_tests
