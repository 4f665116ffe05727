#!/usr/bin/env bash
# How a guest ends, and the shapes that it can have.
# shellcheck disable=SC2016 # The guest's shell expands these.
# shellcheck source=guest.sh
source "$(dirname "$0")/guest.sh"

# start SCRIPT: in the background, until it prints "ready". Sets $runner and $qemu.
start() {
    mkfifo output
    mkdir temporary
    # A background command would ignore SIGINT.
    TMPDIR=$PWD/temporary env --default-signal=INT "$BUILD/tests/in-guest" --vm-cpus 1 -- bash -c "$1" \
        >output 2>stderr </dev/null &
    runner=$!
    exec 3<output
    await_line 3 ready
    qemu=$(ps -o pid= --ppid "$runner")
    qemu=${qemu// /}
}

# ends_with STATUS
ends_with() {
    local status=0
    wait "$runner" || status=$?
    same "$status" "$1"
    timeout 60 tail --pid="$qemu" -s 0.1 -f /dev/null || [[ $(ps -o stat= "$qemu") == Z* ]]
    same "$(ls -A temporary)" ''
}

test_an_interrupt_reaches_the_command_and_leaves_nothing() {
    need_guest
    start 'trap "echo partial >results; exit 130" INT; echo ready; sleep 1000 & wait'
    kill -INT "$runner"
    ends_with 130
    same "$(<results)" partial
}

test_a_second_interrupt_ends_a_command_that_will_not() {
    need_guest
    start 'trap "echo ignored" INT; echo ready; while :; do sleep 1000 & wait; done'
    kill -INT "$runner"
    await_line 3 ignored
    kill -INT "$runner"
    ends_with 130
}

test_qemu_does_not_outlive_a_killed_command() {
    need_guest
    start 'echo ready; sleep 1000'
    kill -KILL "$runner"
    ends_with 137
}

test_a_guest_that_dies_is_no_quiet_success() {
    need_guest
    start 'echo ready; sleep 1000'
    kill -KILL "$qemu"
    ends_with 99
    has stderr 'the guest died'
}

test_a_closed_pipe_ends_the_command() {
    need_guest
    start 'exec yes ready'
    exec 3<&-
    ends_with 141
}

test_a_terminal_stays_a_terminal_in_a_guest_without_hbw() {
    need_guest
    need script
    local inside='[ -t 1 ] && cat /sys/devices/system/node/online && nproc >&2'
    run 0 script -qec "'$BUILD/tests/in-guest' --hbw 0 --vm-cpus 3 -- sh -c '$inside'" /dev/null
    same "$(tr -d '\r' <stdout)" $'0\n3'
}

test_more_huge_pages_than_fit_are_refused() {
    need_guest
    run 2 in_guest --hbw 16M --vm-huge-pages 64M --vm-no-kvm -- true
    has stderr 'node 1 has room for .* of huge pages, not 64 MiB'
}

run_tests
