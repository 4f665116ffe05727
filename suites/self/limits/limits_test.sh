#!/usr/bin/env bash
# The machine decides no verdict. This is a sample of table.sh, and what that cannot show.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=limits.sh
source "$(dirname "$0")/limits.sh"

UNRULY_SUBJECT=$BUILD/tests/unruly.so
ONE_CASE=$("$OMPACT" check --list --filter init.default-empty | head -n 1)
readonly PINNING='placement/pinned_block_stays/omp_alloc@no-memkind' TEAMS='icv/*large*'

# unchanged LIMIT FILTER
unchanged() {
    judge_under '-c 0' usual.json reference --filter "$2"
    same_or_skipped "$1" '' reference --filter "$2"
    holds limited.json '.subjects[0] | .summary.pass > 0 and .limits == []'
}

# skipped LIMIT NAME FILTER: the cases pass without the limit, and none does with it.
skipped() {
    judge_under '-c 0' usual.json reference --filter "$3" --jobs 1
    holds usual.json '.subjects[0].summary.pass > 0'
    same_or_skipped "$1" "$2" reference --filter "$3" --jobs 1
    holds limited.json '.subjects[0] | .summary.pass == 0 and (.limits | length) == 1'
}

test_soft_limits_are_raised() {
    become_ordinary
    unchanged '-S -l 0 -f 100' "$PINNING"
    unchanged '-S -v 200000 -n 16' "$TEAMS"
}

test_threads_get_the_usual_stack() {
    become_ordinary
    (($(ulimit -Hs | sed s/unlimited/524288/) >= 524288)) || skip 'the stack cannot be that large here'
    unchanged '-s 524288 -v 16000000' "$TEAMS"
}

test_too_little_locked_memory_is_a_skip() {
    become_ordinary
    skipped '-l 0' 'locked memory is 0 bytes.*ulimit -H -l' "$PINNING"
}

test_too_little_address_space_is_a_skip() {
    become_ordinary
    skipped '-v 2000000' 'address space is 1.9 GiB.*ulimit -H -v' 'alloc/usable_above_4_gib/omp_alloc@no-memkind'
    skipped '-v 100000' 'ulimit -H -v' "$TEAMS"
}

test_too_few_threads_or_processes_are_a_skip() {
    ((EUID == 0)) || skip "the limit counts all of a user's processes, so this needs a user of its own"
    become_ordinary
    skipped '-u 6' 'threads is 6.*ulimit -H -u' "$TEAMS"
    skipped '-u 3' 'ulimit -H -u' lifetime/in_exit_handlers@no-memkind
    skipped '-u 2' 'ulimit -H -u' "$TEAMS"
    run 99 limited '-u 1' "$OMPACT" check reference
    has stderr 'cannot start a process: .*ulimit -H -u'
}

test_few_files_mean_fewer_jobs_and_too_few_a_skip() {
    become_ordinary
    judge_under '-n 32' limited.json reference --filter 'free/*' --jobs 16
    holds limited.json '.subjects[0].summary | .pass > 0 and .broken == 0'
    skipped '-n 16' 'ulimit -H -n' "$ONE_CASE"
    skipped '-f 100' 'ulimit -H -f' "$ONE_CASE"
}

test_a_scenario_that_meets_a_limit_is_a_skip() {
    become_ordinary
    printf '%s\n' 'scenario 1' 'a = init_allocator default_mem_space fallback=null_fb' 'p = alloc 4G a' >large.scenario
    run 0 "$OMPACT" replay large.scenario
    run 77 limited '-v 2000000' "$OMPACT" replay large.scenario
    has stdout 'limits +the limit on address space'
}

test_a_full_dev_shm_is_named() {
    need_mounts
    UNRULY=register run 0 "$OMPACT" check "$UNRULY_SUBJECT" --filter "$ONE_CASE"
    UNRULY=register run 77 limited full-shm "$OMPACT" check "$UNRULY_SUBJECT" --filter "$ONE_CASE"
    has stdout 'limits +/dev/shm is full'
    UNRULY_AT_LOAD=register run 77 limited full-shm "$OMPACT" check "$UNRULY_SUBJECT"
    has stdout 'reason +/dev/shm is full'
}

test_a_rule_of_which_a_limit_stopped_a_case_is_not_held() {
    run 0 "$OMPACT" check reference --filter pool.limit -o whole.json
    jq '.subjects[0] |= (.limits = ["a limit"] | .results[1] += {verdict: "skip", reason: "a limit"})' \
        whole.json >limited.json
    run 0 "$OMPACT" report limited.json --brief -o out.json -o out.tap
    holds out.json '.subjects[0].summary.unjudged_rules == ["pool.limit"]'
    has stdout 'limits +a limit'
    has stdout 'memkind +(real|stand-in)'
    has out.tap '^# reference: limit: a limit'
    has out.tap '^# reference: memkind: '
}

test_a_subject_that_hoards_memory_is_ended() {
    UNRULY=hoard run 77 "$OMPACT" check "$UNRULY_SUBJECT" --filter "$ONE_CASE" --job-memory 64M \
        --output out.json --output out.html
    holds out.json '.subjects[0] | .limits == [.results[0].reason]'
    has stdout 'limits +a job took more than 64 MiB of memory: raise --job-memory'
    has out.html '<dt>limits'
    run 2 "$OMPACT" check reference --job-memory 0
}

# kill_job STATUS KILLS: while the job waits, the kernel's count of its kills goes from 7 to KILLS.
kill_job() {
    local job status=0
    printf 'pgfault 1\noom_kill 7\n' >vmstat
    touch once
    UNRULY=wait UNRULY_ONCE=once UNRULY_LOG=started unshare --map-root-user --mount \
        bash -c 'mount --bind vmstat /proc/vmstat && exec "$@"' - \
        "$OMPACT" check "$UNRULY_SUBJECT" --filter "$ONE_CASE" >stdout &
    read -r -t 120 -u 3 job
    printf 'pgfault 1\noom_kill %s\n' "$2" >vmstat
    kill -KILL "$job"
    wait $! || status=$?
    same "$status" "$1"
}

test_a_kill_for_lack_of_memory_is_a_skip() {
    need_mounts
    mkfifo started
    exec 3<>started
    kill_job 1 7
    kill_job 77 8
    has stdout 'limits +the kernel killed a job for lack of memory'
}

test_merged_shards_keep_the_limits_of_each() {
    local shard=("$OMPACT" check "$UNRULY_SUBJECT" --filter "${ONE_CASE%@*}@*" --shard)
    run 0 "${shard[@]}" 1/2 --output 1.json
    UNRULY=hoard run 77 "${shard[@]}" 2/2 --output 2.json --job-memory 64M
    run 0 "$OMPACT" report 1.json 2.json
    has stdout 'limits +a job took more than 64 MiB'
}

test_time_spent_stopped_is_no_hang() {
    local job worker
    mkfifo started
    UNRULY=wait UNRULY_LOG=started "$OMPACT" check "$UNRULY_SUBJECT" --filter "$ONE_CASE" --timeout 2 >stdout &
    exec 3<>started
    read -r -t 120 -u 3 job
    worker=$(cut -d ' ' -f 4 "/proc/$job/stat")
    kill -STOP "$job" "$worker" $!
    touch go-on
    sleep 2.5
    # The worker looks at the clock before the job can end.
    kill -CONT "$worker" $!
    sleep 0.1
    kill -CONT "$job"
    wait $! || fail "status $?"
}

run_tests
