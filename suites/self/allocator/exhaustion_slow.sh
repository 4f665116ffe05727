#!/usr/bin/env bash
# The reference on a real kernel whose high-bandwidth node really runs out.
# shellcheck disable=SC2016 # The guest's shell expands this.
# shellcheck source=suites/self/guest/guest.sh
source "$(dirname "$0")/../guest/guest.sh"
# shellcheck source=suites/self/allocator/programs.sh
source "$(dirname "$0")/programs.sh"

test_it_follows_each_fallback_and_is_never_killed_in_20_runs() {
    need_guest
    need_openmp gcc
    link_with_reference gcc -O2 "$PROGRAMS/exhaust.c" -o exhaust
    run 0 in_guest --hbw 16M -- sh -ec 'for run in $(seq 20); do ./exhaust; done'
    same "$(grep -Ec '^NULL after [0-9]+ MiB$' stdout)" 20
    same "$(grep -c 'the memory space is full, and the fallback is abort_fb' stderr)" 20
}

test_it_finds_the_node_and_follows_each_fallback_without_memkind() {
    need_guest
    need_openmp gcc
    link_with_reference gcc -O2 "$PROGRAMS/exhaust.c" -o exhaust
    touch libmemkind.so.0
    run 0 in_guest --hbw 16M -- env LD_LIBRARY_PATH="$PWD:$LD_LIBRARY_PATH" ./exhaust
    has stdout '^NULL after [0-9]+ MiB$'
    has stderr 'the memory space is full, and the fallback is abort_fb'
}

run_tests
