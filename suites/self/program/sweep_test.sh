#!/usr/bin/env bash
# `ompact sweep -- PROGRAM`
# shellcheck source=suites/self/program/common.sh
source "$(dirname "$0")/common.sh"

readonly HANDLING=$PROGRAMS/handling.c

# On a busy machine, nothing here may pass for a hang.
readonly SWEEP=("$OMPACT" sweep --timeout 600)

# sweep STATUS WAY [OPTION...]: of programs/handling.c, with the findings in the file `found`.
sweep() {
    need_openmp "${CC:-cc}"
    run "$1" "${SWEEP[@]}" "${@:3}" --output r.json -- \
        "$(built "$HANDLING" "${CC:-cc}" -fopenmp -lmemkind)" "$2"
    list_findings
}

list_findings() {
    jq -r '.subjects[0].results[] | select(.verdict == "fail") | "\(.where): \(.observed)"' r.json |
        sed 's|[^ ]*/||g' | sort -u >found
}

test_both_lines_of_the_sample_are_named_and_replay() {
    need_openmp "${CC:-cc}"
    local source=$APPS/careless.c
    run 1 "${SWEEP[@]}" --output r.json -- "$(built "$source" "${CC:-cc}" -fopenmp)"
    list_findings
    same "$(wc -l <found)" 2
    has found "^$(line_of "$source" unchecked): .*SIGSEGV at careless.c"
    has found "^$(line_of "$source" 'leaks left'): .*leaked .* at $(line_of "$source" leaked)$"
    same "$(grep -c '^FAIL' stdout)" 2
    lacks stdout "Add --gdb"

    replay 139 "$(jq -r 'first(.. | select(.failure? == "crash")).replay' r.json)"
    replay 1 "$(jq -r 'first(.. | select(.failure? == "leak")).replay' r.json)"
    has stderr "7.8 KiB .*$(line_of "$source" leaked)"
}

test_nothing_is_found_in_the_mended_twin() {
    need_openmp "${CC:-cc}"
    run 0 "${SWEEP[@]}" --output r.json -- "$(built "$APPS/careful.c" "${CC:-cc}" -fopenmp)"
    holds r.json '[.subjects[0].results[].verdict] == [range(6) | "pass"]'
}

test_a_million_calls_take_a_few_runs_and_stacks_tell_callers_apart() {
    sweep 1 million
    holds r.json '.subjects[0].results | length == 12'
    holds r.json "[.subjects[0].results[] | select(.verdict == \"fail\" and (.case | test(\"/call-\")))
        | .given | contains(\"$(line_of "$HANDLING" 'careless caller') \")] == [true, true]"
}

test_a_loop_that_drops_its_earlier_blocks() {
    sweep 1 loop_leak
    same "$(<found)" "$(line_of "$HANDLING" 'the rows'): the program leaked what it had allocated at $(line_of "$HANDLING" 'the rows')"
}

test_every_call_on_request() {
    sweep 1 third_call --every-call
    holds r.json '[.subjects[0].results[] | select(.case | test("/call-")) | .verdict]
        == ["pass", "pass", "fail", "pass", "pass"]'
}

test_a_fallback_that_is_not_checked() {
    sweep 1 bad_fallback
    has found "^$(line_of "$HANDLING" 'the fallback'): .*SIGSEGV"
}

test_malloc_s_blocks_can_leak_and_its_calls_fail_on_request() {
    sweep 1 malloc_leak
    same "$(wc -l <found)" 1
    has found "leaked .* at $(line_of "$HANDLING" 'the name')"
    sweep 1 malloc_leak --with-malloc
    has found "^$(line_of "$HANDLING" 'the name'): .*SIGSEGV"
}

test_a_silent_double_free_on_an_error_path() {
    local expected
    expected="double free at .*$(line_of "$HANDLING" 'second free'), of the block from .*$(line_of "$HANDLING" 'twice freed')"
    sweep 1 double_free
    has found "$expected"
    replay 0 "$(jq -r 'first(.. | select(.verdict? == "fail")).replay | sub("run"; "run --format json")' r.json)"
    has stderr "$expected"
}

test_a_crash_in_a_parallel_region() {
    sweep 1 threads
    has found "^$(line_of "$HANDLING" "the threads'"): .*SIGSEGV at $(line_of "$HANDLING" 'the use ')"
}

test_a_clean_error_exit_is_no_finding() {
    sweep 0 holds_and_gives_up
    sweep 0 complains
    sweep 0 stops
    sweep 0 gives_up
    holds r.json 'any(.subjects[0].results[]; .observed == "the program exited with status 3")'
}

test_an_error_exit_does_not_hide_what_was_lost_before() {
    sweep 1 leaks_and_gives_up
    has found "^$(line_of "$HANDLING" 'the rows'): .*leaked"
}

test_the_exit_that_every_run_takes_excuses_nothing() {
    sweep 1 leaks_before_usual_exit
    has found "leaked .* at $(line_of "$HANDLING" 'the name')"
}

test_an_old_leak_is_no_finding() {
    sweep 0 always_leaks
}

test_requests_that_cannot_return_null_are_left_alone() {
    sweep 0 cannot_fail
    holds r.json '.subjects[0].results | length == 2'
}

test_waiting_for_a_processor_is_no_hang_but_spinning_is() {
    local program
    [[ -r /proc/self/schedstat && -r /proc/thread-self/children ]] || skip "the kernel does not tell of waits"
    program=$(built "$PROGRAMS/busy_tree.c" "${CC:-cc}")
    run 77 "$OMPACT" sweep --timeout 0.5 --output r.json -- "$program"
    has r.json 'the program exited with status 0'
    run 77 "$OMPACT" sweep --timeout 0.1 --output r.json -- "$program" for-ever
    has r.json 'the program did not end within 0.1 s'
}

test_jobs_change_no_result() {
    sweep 1 third_call --every-call
    mv r.json serial.json
    sweep 1 third_call --every-call --jobs 4
    cmp serial.json r.json
}

test_runs_go_side_by_side_on_request() {
    need_openmp "${CC:-cc}"
    mkfifo meeting
    # After the first run, each of the two runs waits for the other.
    # shellcheck disable=SC2016 # For the inner shell.
    run 0 "${SWEEP[@]}" --jobs 2 -- sh -c 'if mkdir control; then :
        elif mkdir first; then echo >meeting; else cat meeting; fi; exec "$0" cannot_fail' \
        "$(built "$HANDLING" "${CC:-cc}" -fopenmp -lmemkind)"
}

test_every_run_reads_the_same_input() {
    need_openmp "${CC:-cc}"
    # shellcheck disable=SC2016 # For the inner shell.
    local command=("${SWEEP[@]}" --jobs 2 --output r.json -- sh -c 'read -r way; exec "$0" "$way"'
        "$(built "$HANDLING" "${CC:-cc}" -fopenmp -lmemkind)")
    echo cannot_fail >input
    run 0 "${command[@]}" <input
    holds r.json '[.subjects[0].results[].verdict] == ["pass", "pass"]'
    run 0 "${command[@]}" < <(yes cannot_fail)
    holds r.json '[.subjects[0].results[].verdict] == ["pass", "pass"]'
}

test_shards_add_up() {
    sweep 1 bad_fallback --shard 2/2
    mv r.json second.json
    sweep 0 bad_fallback --shard 1/2
    run 1 "$OMPACT" report r.json second.json --format json
    holds stdout '.subjects[0].results | length == 2'
}

test_a_program_that_cannot_be_swept_says_why() {
    sweep 77 nothing
    has stdout 'made no request'
    run 77 "${SWEEP[@]}" -- sh -c 'kill -SEGV $$'
    has stdout 'even without a fault'
    run 2 "${SWEEP[@]}" -- ./missing
    run 2 "${SWEEP[@]}" --spec 5.0 -- true
    has stderr 'do not apply to a program'
}

test_no_process_core_file_or_scratch_is_left() {
    need_openmp "${CC:-cc}"
    mkdir work temporary
    cd work
    ulimit -c unlimited || true
    # shellcheck disable=SC2016 # For the inner shell.
    TMPDIR=$SCRATCH/temporary run 1 "${SWEEP[@]}" -- \
        sh -c 'setsid sleep 600 & echo $! >>../strays; "$0"' "$(built "$APPS/careless.c" "${CC:-cc}" -fopenmp)"
    same "$(find . ../temporary -mindepth 1)" ''
    run 1 ps -p "$(paste -sd, ../strays)"
}

run_tests
