#!/usr/bin/env bash
# The command line: help, bad usage, and choosing cases.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# misused MESSAGE ARGUMENT...
misused() {
    run 2 "$OMPACT" "${@:2}"
    has stderr "$1"
    [[ ! -s stdout ]] || fail "bad usage wrote to standard output"
}

verdicts() {
    jq -c '[.subjects[].results[] | [.case, .verdict]]' "$1"
}

test_every_command_has_help_with_examples() {
    local command commands
    run 0 "$OMPACT" --help
    commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' stdout)
    [[ $commands == *check* ]]
    for command in $commands; do
        run 0 "$OMPACT" "$command" --help
        has stdout "^Usage: ompact $command"
        has stdout '^Examples:'
        lacks stdout '.{101}'
        same "$("$OMPACT" help "$command")" "$(<stdout)"
    done
    run 0 "$OMPACT" --version
    has stdout '^ompact [0-9]+\.[0-9]+\.[0-9]+$'
}

test_slips_get_a_suggestion() {
    misused "unknown command 'chek'; did you mean 'check'" chek
    misused "unknown option '--fliter'; did you mean '--filter'" check --fliter x
    misused "did you mean '--jobs'" check -jobs 2
    misused "did you mean 'pool.limit'" check --filter pool.limt
}

test_each_misuse_has_its_own_message() {
    misused '^Usage:'
    misused "unknown option '--frobnicate'; see" check --frobnicate
    misused "unknown option '--frobnicate'; see" --frobnicate
    misused 'needs a value' check --jobs
    misused 'needs a value' check --filter --list
    misused 'takes no value' check --list=yes
    misused 'value is empty' check --filter ''
    misused "jobs: '0' is not a whole number from 1" check -j0
    misused "timeout: 'nan' is not a number of seconds" check --timeout nan
    misused "seed: '-1' is not a whole number" check --seed -1
    misused "spec: '4.5' is not one of" check --spec 4.5
    misused "shard: '3/2' is not K/N" check --shard 3/2
    misused 'given twice' check reference reference
    misused "filter 'zzz\*' matches no case" check --filter 'pool.*' --filter 'zzz*'
    misused "ompact rules free.misuse" check --filter free.misuse
    misused 'leaves no case' check --exclude '*'
    misused "only for ompact's own use" worker
}

test_cases_are_chosen_by_rule_or_name() {
    local name
    run 0 "$OMPACT" check --list --verbose --filter 'POOL.*' --exclude pool.limit
    has stdout $'\tpool.reclaim$'
    lacks stdout $'\t(pool.limit|fallback.*)$'
    name=$(head -n 1 stdout | cut -f 1)
    same "$("$OMPACT" check reference --list --filter "$name")" "$name"
    "$OMPACT" check --list --filter "${name%@*}" | grep -qxF "$name"
    same "$("$OMPACT" check --list | sort | uniq -d)" ""
}

test_results_do_not_depend_on_jobs_or_shards() {
    local chosen=(reference --filter 'fallback.null' --filter 'icv.*')
    run 0 "$OMPACT" check "${chosen[@]}" --jobs 1 -o one.json
    run 0 "$OMPACT" check "${chosen[@]}" --jobs=7 -o seven.json
    same "$(verdicts seven.json)" "$(verdicts one.json)"
    run 0 "$OMPACT" check "${chosen[@]}" --shard 1/2 -o first.json
    run 0 "$OMPACT" check "${chosen[@]}" --shard 2/2 -o second.json
    run 0 "$OMPACT" report second.json first.json -o merged.json
    same "$(verdicts merged.json)" "$(verdicts one.json)"
}

test_repeats_are_counted() {
    UNRULY=crash run 1 "$OMPACT" check "$BUILD/tests/unruly.so" --filter destroy.null --repeat 3 -o out.json
    holds out.json '.subjects[0].results | all(.observed | endswith("(in 3 of 3 runs)"))'
}

test_progress_shows_only_on_a_terminal() {
    need script
    run 0 "$OMPACT" check reference --filter 'icv.*'
    lacks stderr .
    lacks stdout $'\033'
    TERM=xterm script -qec "'$OMPACT' check reference --filter 'icv.*'" typescript >/dev/null
    has typescript 'loading reference'
}

test_a_full_disk_or_closed_pipe_is_handled() {
    local command
    echo 'scenario 1' >empty.scenario
    for command in --help --version 'check --help' 'check --list' 'sweep --list' rules \
        'run --list-points' 'replay --emit-c empty.scenario' 'run --output - -- true' \
        'replay --emit-c empty.scenario --output /dev/full' 'fuzz --scenarios 1'; do
        TMPDIR=$PWD run 99 bash -c "\"\$OMPACT\" $command >/dev/full"
        has stderr 'No space left'
    done
    run 2 "$OMPACT" replay --emit-c empty.scenario --output no/such/file.c
    { "$OMPACT" check --list 2>stderr || true; } | head -n 1 >/dev/null
    lacks stderr .
}

run_tests
