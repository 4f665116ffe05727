#!/usr/bin/env bash
# check --thorough, and the sweep of a subject that caches.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

test_one_report_has_the_cases_the_sweep_and_the_fuzz() {
    judge 0 reference --thorough --shard 1/8
    holds results.json 'map(select(.verdict == "pass") | .case | split("/")[0]) |
        contains(["pool", "sweep", "fuzz"])'
    holds all.json '.filtered == false and .command == "check"'
}

test_no_trial_is_left_out() {
    local case=pool/limit/omp_alloc@hbw trials='.[0].observed | split(" ")[2] | tonumber' usual
    judge 0 reference --filter "$case"
    usual=$(jq "$trials" results.json)
    judge 0 reference --filter "$case" --thorough
    holds results.json "length == 1 and ($trials) > $usual and (.[0].replay | test(\"--thorough\"))"
}

test_the_sweep_reaches_the_refills_of_a_cache() {
    run 0 "$OMPACT" sweep "$(lawful slabs_with_large_caches)" --filter 'sweep/default_mem_alloc/*' -o r.json
    holds r.json '.subjects[0].results | length > 0 and all(.observed != "0 fault points")'
    run 1 "$OMPACT" sweep "$(broken failed_refill_is_used)" --filter 'sweep/default_mem_alloc/alloc@no-memkind'
    has stdout SIGSEGV
}

run_tests
