#!/usr/bin/env bash
# A sample of `make agreement`, and the habits that the model is tested for, on a real kernel.
# shellcheck source=../guest/guest.sh
source "$(dirname "$0")/../guest/guest.sh"

test_generated_programs_agree() {
    need_guest
    run 0 "$ROOT/suites/self/kernel/agreement" 1 20 .
    same "$(grep -cE '^20 programs.*: (1[7-9]|20) agree' stdout)" 2
}

test_the_kernel_has_those_habits() {
    need_guest
    # shellcheck disable=SC2016 # The guest's shell expands this.
    run 0 in_guest --machine "$ROOT/suites/self/kernel/2-socket.txt" --hbw 22M -- \
        sh -ec 'for habit in $("$0"); do echo "$habit"; "$0" "$habit"; done' "$BUILD/tests/habits"
    has stdout shared_memory
}

run_tests
