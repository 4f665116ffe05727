#!/usr/bin/env bash
# Where a subject was when it crashed, exited or hung, and stopping there in gdb.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# subject STATEMENTS [FLAG...]: runs them at bad.c:7, below omp_destroy_allocator at bad.c:9.
subject() {
    cat >bad.c <<END
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static long current = 1;
static void *idle(void *unused) { for (;;) pause(); }
static void go_wrong(void)
{ $1 }
void omp_destroy_allocator(long allocator)
{ go_wrong(); }
long omp_init_allocator(long space, int count, void *traits) { return (long)&current; }
void omp_set_default_allocator(long allocator) { current = allocator; }
long omp_get_default_allocator(void) { return current; }
void *omp_alloc(size_t size, long allocator) { return malloc(size); }
void omp_free(void *block, long allocator) { free(block); }
END
    "${CC:-cc}" -shared -fPIC -pthread -w -g -O0 -o bad.so bad.c "${@:2}"
}

# fails CONDITION [OPTION...]
fails() {
    run 1 "$OMPACT" check bad.so --filter destroy.null --exclude '*hbw' -o out.json -o out.tap \
        -o out.html "${@:2}"
    holds out.json ".subjects[0].results[0] | $1"
}

readonly FRAMES='["go_wrong at bad.c:7 in bad.so", "omp_destroy_allocator at bad.c:9 in bad.so"]'

test_a_crash_has_its_file_and_line_in_every_format() {
    subject '*(volatile int *)8 = 1;'
    fails "(.observed | test(\"SIGSEGV\")) and .stack == $FRAMES"
    has stdout 'stack +go_wrong at bad.c:7'
    has out.tap 'stack: "go_wrong at bad.c:7 in bad.so\\nomp_destroy'
    has out.html 'go_wrong at bad.c:7'
    run 1 "$OMPACT" report out.json --format json
    holds stdout ".subjects[0].results[0].stack == $FRAMES"
}

test_without_symbols_there_are_offsets() {
    subject '*(volatile int *)8 = 1;' -s
    fails '.stack | join("|") | test("^bad.so\\+0x[0-9a-f]+\\|omp_destroy_allocator in bad.so\\+0x[0-9a-f]+$")'
}

test_abort_and_exit_keep_their_endings() {
    subject 'abort();'
    fails "(.observed | test(\"SIGABRT\")) and (.stack[0] | test(\"abort\")) and .stack[1:] == $FRAMES"
    subject 'exit(3);'
    fails "(.observed | test(\"status 3\")) and .stack[1:] == $FRAMES"
}

test_a_ruined_or_overflowing_stack_changes_no_ending() {
    subject 'void **frame = __builtin_frame_address(0); frame[0] = frame[1] = (void *)8; abort();'
    fails '(.observed | test("SIGABRT")) and any(.stack[]; test("go_wrong"))'
    subject 'volatile char room[65536]; room[0] = 1; go_wrong();'
    fails '(.observed | test("SIGSEGV")) and (.stack[1] | test("go_wrong"))'
}

test_a_hang_shows_the_thread_that_was_called() {
    subject 'pthread_t t; for (int i = 0; i < 3; i++) pthread_create(&t, 0, idle, 0); sleep(600);'
    fails ".failure == \"hang\" and .stack[1:] == $FRAMES" --timeout 0.5
}

test_a_scenario_has_a_stack_too() {
    subject '*(volatile int *)8 = 1;'
    run 1 "$OMPACT" replay bad.so --text 'scenario 1; a = init_allocator default_mem_space; destroy_allocator a' -o out.json
    holds out.json "all(.subjects[0].results[]; .stack == $FRAMES)"
}

# debug COMMANDS ARGUMENT...: ompact fails, and gdb is given those lines.
debug() {
    need gdb
    HOME=$PWD DEBUGINFOD_URLS='' run 1 "$OMPACT" "${@:2}" --gdb <<<"$1"
    ! grep -q 'ptrace: ' stderr || skip 'this machine does not let gdb attach'
}

test_gdb_stops_at_the_crash_or_the_exit() {
    subject '*(volatile int *)8 = 1;'
    debug bt check bad.so --filter destroy.null
    has stdout '^1 case, 1 failed'
    has stdout '#0 .*go_wrong .*bad.c:7'
    subject 'exit(3);'
    debug bt replay bad.so --text 'scenario 1; a = init_allocator default_mem_space; destroy_allocator a'
    has stdout '#1 .*go_wrong .*bad.c:7'
}

test_gdb_stops_before_the_call_that_was_wrong() {
    subject ''
    local commands=$'break omp_alloc\ncontinue' size
    debug "$commands" check bad.so --filter pool/oversize/omp_alloc -o out.json
    size=$(jq -r '.subjects[0].results[-1].expected | capture("\\((?<n>[0-9]+)").n' out.json)
    has stdout "Breakpoint 2, omp_alloc \(size=$size,"
    debug "$commands" replay bad.so --text 'scenario 1; a = init_allocator default_mem_space pool_size=4096 fallback=null_fb
        p = alloc 8 a; q = alloc 7777 a; r = alloc 9 a'
    has stdout 'Breakpoint 2, omp_alloc \(size=7777,'
}

test_gdb_needs_one_subject_and_a_failure() {
    need gdb
    run 2 "$OMPACT" check --gdb
    has stderr 'exactly one subject'
    run 0 "$OMPACT" check reference --filter destroy.null --gdb
    has stderr 'no failure to stop at'
    PATH=/nonexistent run 2 "$OMPACT" check reference --gdb
    has stderr 'needs gdb'
}

run_tests
