#!/usr/bin/env bash
# `ompact report --hbw`: what a stored run tells of other capacities, held to real runs with them.
# shellcheck disable=SC2016 # The dollars are jq's.
# shellcheck source=suites/self/program/common.sh
source "$(dirname "$0")/common.sh"

phases() {
    built "$PROGRAMS/phases.c" "${CC:-cc}" -lmemkind -lnuma
}

record_phases() {
    run 0 "$OMPACT" run --output whole.json -- "$(phases)" "$@"
}

# ask FILE SIZE: the text is in stdout, and the JSON in answer.json.
ask() {
    run 0 "$OMPACT" report "$1" --hbw "$2" --output - --output answer.json
}

# What the answer and the run in r.json must share. Holders of under 256 KiB are only headers.
agrees_with_the_run() {
    local gist='def gist: [(.exhaustion | .outcome, .where, .request, .who, .node),
        [.holders[] | (.bytes / 524288 | round) as $size | select($size > 0) | [.where, $size]] | sort];'
    same "$(jq -c "$gist .nodes[0].what_if | gist" answer.json)" "$(jq -c "$gist .nodes[0] | gist" r.json)"
}

test_one_run_tells_what_runs_at_each_capacity_meet() {
    local size status place
    record_phases
    while read -r size status place; do
        ask whole.json "$size"
        has stdout "^ompact: With ${size%M} MiB, HBW would run out .*$place\$"
        run "$status" "$OMPACT" run --hbw "$size" --output r.json -- "$(phases)"
        agrees_with_the_run
    done <<END
2.5M 137 in the program's static data
7M 137 $(line_of "$PROGRAMS/phases.c" 'the mesh')
13M 137 $(line_of "$PROGRAMS/phases.c" 'the scratch')
19M 137 $(line_of "$PROGRAMS/phases.c" 'the halo')
25M 137 $(line_of "$PROGRAMS/phases.c" 'the result')
END
    ask whole.json 32M
    has stdout 'HBW would not run out'
    has stdout 'fits +with [23](\.[0-9])? MiB to spare'
    run 0 "$OMPACT" run --hbw 32M -- "$(phases)"
}

test_the_answer_turns_at_the_peak() {
    local peak
    steps 0 -- fill 900 3 free fill 3 1000 fill 200 1
    mv r.json whole.json
    peak=$(jq '.nodes[0].memories[0].peak' whole.json)
    ask whole.json "$peak"
    holds answer.json '.nodes[0].what_if.answer == "fits"'
    steps 0 --hbw "$peak" -- fill 900 3 free fill 3 1000 fill 200 1
    ask whole.json $((peak - 1))
    holds answer.json '.nodes[0].what_if.answer == "runs_out"'
    steps 137 --hbw $((peak - 1)) -- fill 900 3 free fill 3 1000 fill 200 1
}

test_a_smaller_node_runs_out_sooner() {
    local size
    record_phases 2
    for size in 2M 13M 25M; do
        ask whole.json "$size"
        jq '.nodes[0].what_if.exhaustion.seconds' answer.json
    done >moments
    sort --check --general-numeric-sort --unique moments
    holds whole.json ".nodes[0].seconds >= $(tail -n 1 moments) and $(tail -n 1 moments) > 0.06"
}

test_each_kind_has_its_own_outcome() {
    local kind status
    for kind in HBW_INTERLEAVE:0 HBW_HUGETLB:135; do
        status=${kind#*:} kind=${kind%:*}
        steps 0 -- kind "$kind" fill 6 2048
        ask r.json 8M
        steps "$status" --hbw 8M -- kind "$kind" fill 6 2048
        agrees_with_the_run
    done
}

test_processes_fill_a_node_together() {
    steps 0 -- fork fill 1 5120 stop wait fill 1 5120 take 1 1024 slay
    ask r.json 8M
    holds answer.json "[.nodes[0].what_if.holders[:2][].bytes / $MIB | round] == [5, 3]"
}

test_each_node_of_a_machine_has_its_own_answer() {
    need numactl
    local machine=$ROOT/suites/self/kernel/2-socket.txt size policy status
    while read -r policy size status; do
        run 0 "$OMPACT" run --machine "$machine" --hbw 1G --output whole.json -- \
            numactl --cpunodebind=1 "$policy" "$(steps_program)" kind DEFAULT fill 12 1024
        ask whole.json "$size"
        run "$status" "$OMPACT" run --machine "$machine" --hbw "$size" --output r.json -- \
            numactl --cpunodebind=1 "$policy" "$(steps_program)" kind DEFAULT fill 12 1024
        same "$(jq -c '.nodes[0].what_if.exhaustion | [.outcome, .node, .where]' answer.json)" \
            "$(jq -c '.nodes[0].exhaustion | [.outcome, .node, .where]' r.json)"
    done <<END
--membind=3 10M 137
--membind=2,3 10M 0
--membind=2,3 5M 137
--preferred=2 10M 0
--interleave=2,3 10M 0
END
}

test_each_node_is_in_the_json_with_its_holders() {
    run 137 "$OMPACT" run --hbw 25M --output r.json -- "$(phases)"
    holds r.json ".nodes[0] | .memories[0] as \$node | (.memories | length) == 1
        and \$node.capacity == 25 * $MIB and \$node.peak == .peak and .exhaustion.node == \$node.number
        and [\$node.holders[:5][].peak / $MIB | round] == [12, 8, 6, 4, 3]
        and \$node.holders[4].where == \"static data\""
    run 0 "$OMPACT" report r.json --verbose --output - --output again.json
    has stdout '3(\.0)? MiB +static data +phases +outside any block'
    diff r.json again.json
}

test_a_large_block_does_not_pass_through_the_heap_when_it_is_freed() {
    need numactl
    printf '%s\n' '#include <stdlib.h>' '#include <string.h>' \
        'int main(void) { char *volatile p = malloc(8 << 20); memset(p, 1, 8 << 20); free(p); }' >large.c
    run 0 "$OMPACT" run --machine "$ROOT/suites/self/kernel/1-socket.txt" --output r.json -- \
        numactl --membind=1 "$(built "$PWD/large.c" "${CC:-cc}" -fno-builtin)"
    holds r.json "[.nodes[0].memories[0].holders[] | select(.peak > $MIB) | .request] == [\"malloc\"]"
}

test_a_run_with_a_limit_answers_only_for_less() {
    run 137 "$OMPACT" run --hbw 13M --output limited.json -- "$(phases)"
    ask limited.json 7M
    has stdout "would run out at .*$(line_of "$PROGRAMS/phases.c" 'the mesh')"
    ask limited.json 13M
    has stdout "would run out at .*$(line_of "$PROGRAMS/phases.c" 'the scratch')"
    ask limited.json 40M
    has stdout 'cannot tell'
    has stdout 'hit its own limit first'
}

test_a_run_that_shows_too_little_is_never_said_to_fit() {
    steps 0 -- kind DEFAULT fill 1 1024
    ask r.json 8M
    has stdout 'unknown +No use of HBW was seen'
    ulimit -c 0
    steps 134 -- fill 1 1024 abort
    ask r.json 8M
    holds answer.json '.nodes[0].what_if | .answer == "unknown" and (.reason | test("cut short"))'
    PMI_SIZE=2 PMI_RANK=0 steps 0 -- fill 1 1024
    ask r.0.json 8M
    has stdout 'not one whole job'
    steps 0 -- fill 1 1024
    jq '.nodes[0].memories[0].history_is_whole = false' r.json >cut.json
    ask cut.json 8M
    has stdout 'end of its history is missing'
}

test_a_report_of_the_first_release_has_no_history() {
    run 2 "$OMPACT" report "$ROOT"/fixtures/released/1/run.{0,1}.json --hbw 1M
    has stderr 'run.0.json was written by an older ompact'
}

test_bad_questions_and_damaged_histories_are_refused() {
    local moment
    steps 0 -- fill 2 1024
    run 2 "$OMPACT" report r.json --hbw 0
    has stderr 'ompact run --hbw 0'
    run 2 "$OMPACT" report r.json --hbw much
    run 2 "$OMPACT" report --diff r.json r.json --hbw 1M
    run 2 "$OMPACT" report "$ROOT/fixtures/released/1/check.json" --hbw 1M
    has stderr 'not a report of .ompact run.'
    for moment in '' '1 2' '1 2 99 spill 1' '1 2 0 melt 1' '1 2 0 spill 0' '1 2 0 spill 1 99=1' \
        '1 2 0 spill 1 0' '1 2 0 spill 1 0=-1' '1 99999999999999999999 0 spill 1'; do
        jq --arg moment "$moment" '.nodes[0].memories[0].history[0] = $moment' r.json >bad.json
        run 2 "$OMPACT" report bad.json --hbw 1M
        has stderr 'moment 1 of "history" is damaged'
    done
}

test_the_page_stacks_the_sites_and_keeps_names_as_text() {
    record_phases
    jq '.nodes[0].memories[0].holders[0].where = "<script>\"&"' whole.json >named.json
    run 0 "$OMPACT" report named.json --hbw 19M --output page.html
    has page.html '&lt;script&gt;.* \(peak 12(\.0)? MiB\)'
    has page.html 'static data \(peak 3(\.0)? MiB\)'
    has page.html '>would run out<'
    lacks page.html '<script|https?:|src='
}

run_tests
