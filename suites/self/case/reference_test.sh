#!/bin/bash
# The whole suite on the reference: as it is, and under Valgrind.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

test_passes_every_rule_that_can_fail() {
    judge 0 reference
    holds results.json 'all(.verdict != "fail" and .verdict != "broken")'
    # The reference has no display of its own: that is its host's.
    holds results.json 'map(select(.strength != "info" and (.case | startswith("compiled/") | not)))
        | map(select(.rule != "env.display")) | group_by(.rule) | length >= 105 and all(any(.verdict == "pass"))'
    holds results.json 'map(.case) | length == (unique | length)'
}

test_is_clean_under_valgrind() {
    need valgrind
    judge 0 reference --valgrind
    holds results.json 'map(select(.verdict == "pass")) | length > 150'
}

run_tests
