#!/usr/bin/env bash
# The catalogue, and ompact rules.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

test_the_catalogue_is_sound() {
    run 0 "$OMPACT" rules --format json
    holds stdout '.rules | length >= 142 and (map(.id) | unique | length) == length and
        all(.id | test("^[a-z]+\\.[a-z-]+$")) and all(.statement | endswith(".")) and
        all(select(.class == "must") | .section) and
        all(select(.class == "robust" or .class == "open") | .reasoning)'
}

test_a_topic_or_glob_is_listed() {
    run 0 "$OMPACT" rules sync 'POOL.r*'
    same "$(cut -d' ' -f1 stdout | xargs)" \
        'sync.concurrent sync.restricted sync.misuse pool.reclaim pool.race'
    has stdout '^pool.race +5.0 +must +Simultaneous'
}

test_an_id_is_explained() {
    run 0 "$OMPACT" rules pool.race
    has stdout 'because +The limit has no exception'
    has stdout 'source +OpenMP 5.0, 2.11.2'
    has stdout "cases +$("$OMPACT" check --list --filter pool.race | sed -n '1s,\([^/]*/[^/@]*\).*,\1,p')"
    run 0 "$OMPACT" rules free.same-kind
    has stdout 'source +not in the specification'
}

test_rules_without_a_case_are_known_but_not_missed() {
    run 0 "$OMPACT" rules --format json
    holds stdout '[.rules[] | select(.has_no_case)] | all(.cases == [] and .strength == "robust") and
        map(.id) == ["scenario.model", "scenario.faults", "scenario.expectation",
                     "program.survives-failure"]'
    echo '{"format": 1, "command": "check", "subjects": [{"name": "x", "spec": "5.0", "results": []}]}' >empty.json
    run 77 "$OMPACT" report empty.json --format json
    holds stdout '.subjects[0].summary.rules_not_run |
        any(. == "alloc.usable") and all(test("^(scenario|program)") | not)'
}

test_a_mistyped_id_gets_a_suggestion() {
    run 2 "$OMPACT" rules pool.rase
    has stderr 'did you mean pool.race'
    run 2 "$OMPACT" rules 'nothing*'
    has stderr 'no rule matches'
    run 2 "$OMPACT" rules --format tap
}

test_the_docs_count_what_the_catalogue_holds() {
    run 0 "$OMPACT" rules --format json
    local class counts
    for class in must robust open choice unspecified; do
        counts=$(jq -r --arg class "$class" '[.rules[] | select(.class == $class).since] |
            [("5.0", "5.1", "6.0") as $v | map(select(. == $v)) | length] | join(" . ")' stdout)
        has "$ROOT/docs/rules.md" "^. .$class. .* $counts .\$"
    done
}

test_the_docs_name_only_rules_that_exist() {
    local ids
    # shellcheck disable=SC2016 # The backquotes are Markdown's.
    mapfile -t ids < <(grep -Eo '`[a-z]+\.[a-z*-]+`' "$ROOT/docs/rules.md" | tr -d '`')
    ((${#ids[@]} > 10)) || fail "found no ids"
    run 0 "$OMPACT" rules "${ids[@]}"
}

run_tests
