#!/usr/bin/env bash
# Whatever a subject does, it gets a verdict and nothing is left behind.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

UNRULY_SUBJECT=$BUILD/tests/unruly.so
ONE_CASE=$("$OMPACT" check --list --filter init.default-empty | head -n 1)

prepare() {
    mkdir tmp
    export UNRULY=$1 UNRULY_LOG=$PWD/processes TMPDIR=$PWD/tmp
    ulimit -c "$(ulimit -Hc)"
}

# judge STATUS BEHAVIOUR [OPTION...]
judge() {
    prepare "$2"
    run "$1" "$OMPACT" check "$UNRULY_SUBJECT" --filter "$ONE_CASE" --output out.json "${@:3}"
}

is_running() {
    [[ -e /proc/$1/exe ]]
}

nothing_is_left() {
    local process
    [[ -s processes ]] || fail "the subject was never reached"
    while read -r process; do
        ! is_running "$process" || fail "process $process is still there"
        ! compgen -G "/dev/shm/__KMP_REGISTERED_LIB_${process}_*" || fail "a registration is left"
    done <processes
    ! compgen -G 'core*' || fail "a core file is left"
    [[ ${1:-} == but-scratch ]] || same "$(ls -A tmp)" ""
}

failed_by() {
    holds out.json ".subjects[0].results[0] | .verdict == \"fail\" and .failure == \"$1\""
    nothing_is_left
}

test_a_crash_is_a_failure() {
    judge 1 crash
    failed_by crash
    has stdout SIGSEGV
}

test_an_exit_with_status_0_is_no_pass() {
    judge 1 exit
    failed_by crash
    has stdout 'exited with status 0'
}

test_a_hang_is_a_failure() {
    judge 1 hang --timeout 0.5
    failed_by hang
}

test_a_stopped_process_is_a_hang() {
    judge 1 stop --timeout 0.5
    failed_by hang
}

test_a_flood_of_output_is_cut_short() {
    judge 1 flood --timeout 0.5
    failed_by hang
    (($(wc -c <out.json) < 65536)) || fail "the flood is in the results"
    lacks stdout $'\033'
}

test_killing_its_process_group_hits_only_itself() {
    judge 1 kill-group
    failed_by crash
}

test_a_daemon_that_it_starts_is_ended() {
    judge 0 daemon
    (($(wc -l <processes) > 1))
    nothing_is_left
}

test_a_child_that_it_reaps_leaves_nothing_either() {
    judge 0 child
    (($(wc -l <processes) > 1))
    nothing_is_left
}

test_losing_the_worker_accuses_no_one() {
    judge 99 kill-worker
    holds out.json '.subjects[0].results[0].verdict == "broken"'
    rm -f "/dev/shm/__KMP_REGISTERED_LIB_$(head -n 1 processes)_$UID"
}

test_the_callers_variables_do_not_reach_the_subject() {
    OMP_ALLOCATOR=omp_high_bw_mem_alloc KMP_SETTINGS=1 judge 0 environment
}

test_a_crash_or_hang_while_loading_is_named() {
    UNRULY_AT_LOAD=crash run 2 "$OMPACT" check "$UNRULY_SUBJECT"
    has stderr 'cannot load .*SIGSEGV while loading'
    UNRULY_AT_LOAD=hang run 2 "$OMPACT" check "$UNRULY_SUBJECT" --timeout 0.3
    has stderr 'did not end within'
}

test_numbers_that_do_not_work_ask_for_the_header() {
    for UNRULY in other-handles other-spaces no-memory; do
        UNRULY=$UNRULY run 77 "$OMPACT" check "$UNRULY_SUBJECT"
        cat stdout stderr >said
        has said 'cannot work out the constants'
    done
}

wait_until() {
    for _ in {1..1200}; do
        ! "$@" || return 0
        sleep 0.05
    done
    fail "it never came true: $*"
}

# interrupt SIGNAL STATUS
interrupt() {
    local status=0
    prepare hang
    "$OMPACT" check "$UNRULY_SUBJECT" --filter env.predefined --filter "$ONE_CASE" \
        --jobs 1 --timeout 600 --output out.json >stdout 2>stderr &
    wait_until test -s processes
    kill "-$1" $!
    wait $! || status=$?
    same "$status" "$2"
}

test_ctrl_c_keeps_what_was_judged() {
    interrupt INT 130
    nothing_is_left
    holds out.json '.interrupted and (.subjects[0].results | length > 0)'
}

test_being_killed_outright_still_ends_the_subject() {
    interrupt KILL 137
    wait_until test ! -e "/dev/shm/__KMP_REGISTERED_LIB_$(head -n 1 processes)_$UID"
    nothing_is_left but-scratch
}

run_tests
