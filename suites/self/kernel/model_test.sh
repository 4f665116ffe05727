#!/usr/bin/env bash
# The model of the kernel, and the judge of its agreement, without a guest.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

MACHINE=$ROOT/suites/self/kernel/2-socket.txt

test_the_model_has_the_habits_of_the_kernel() {
    local habit
    "$BUILD/tests/habits" >habits
    has habits shared_memory
    while read -r habit; do
        run 0 "$OMPACT" run --machine "$MACHINE" --hbw 16M -- "$BUILD/tests/habits" "$habit"
    done <habits
}

# judged STATUS SED_SCRIPT: holds program 1 to its own lines, after that change to them.
judged() {
    sed -E "$2" lines >trace
    run "$1" "$BUILD/tests/compare" trace 2 "$BUILD/tests/generated" "$OMPACT" run --machine "$MACHINE"
}

test_the_judge_notices_each_kind_of_difference() {
    [[ $(getconf PAGESIZE) == 4096 ]] || skip 'the programs are for pages of 4 KiB'
    run 0 "$OMPACT" run --machine "$MACHINE" --hbw 16M -- "$BUILD/tests/generated" 2 1
    { echo 'program 1' && cat stdout && echo 'p ended: status 0'; } >lines
    judged 0 ''
    has stdout ' 1 agree, 0 are left out, 0 differ'
    judged 1 's/: error 22/: 0/'
    judged 1 's/ended: status 0/ended: status 137/'
    judged 1 's/(count 1: 0 \| [0-9]+ [0-9]+) [0-9]+/\1 9999/'
    judged 1 's/count # [0-9]+/count # 9999/'
    has stdout '^program 1 differs at line'
    judged 2 '/^p ended/d'
}

run_tests
