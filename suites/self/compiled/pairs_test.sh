#!/usr/bin/env bash
# --cc: a compiler and a subject, judged together.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# all VERDICT [REASON]
all() {
    holds out.json "[.subjects[].results[]] | length > 0 and
        all(.verdict == \"$1\" and (.reason // \"\" | test(\"${2:-}\")))"
}

# wrapper NAME SED_SCRIPT: gcc, as if it saw every source through that script.
wrapper() {
    cat >"$1" <<EOF
#!/bin/sh
for word; do case \$word in *.c) sed -i '$2' "\$word" ;; esac; done
exec gcc "\$@"
EOF
    chmod +x "$1"
}

test_without_a_compiler_the_rules_are_skipped() {
    run 77 "$OMPACT" check reference --filter 'clause.*' --filter 'directive.*' -o out.json
    all skip 'give one with --cc'
}

test_c_and_fortran_pass_on_the_reference_and_their_own_runtime() {
    need gcc && need gfortran
    run 0 "$OMPACT" check reference gcc --cc gcc --cc gfortran --filter clause.null-aborts \
        --filter clause.allocator -o out.json
    all pass
    holds out.json '.subjects | all(.compiler == "gcc, gfortran")'
}

test_a_failure_comes_with_its_whole_program() {
    need gcc
    local flawed=$BUILD/fixtures/broken/variable_may_be_null.so
    run 1 "$OMPACT" check "$flawed" --cc gcc --filter clause.null-aborts -o out.json
    all fail
    jq -r '.subjects[0].results[0].program' out.json >program.c
    gcc -fopenmp program.c -o program
    run 0 ./program
    LD_PRELOAD=$flawed run 1 ./program
    PATH=$BUILD/bin:$PATH run 1 bash -c "$(jq -r '.subjects[0].results[0].replay' out.json)"
}

test_syntax_that_the_compiler_lacks_is_a_skip() {
    need gcc
    wrapper old-cc 's/ allocate(/ unknown(/'
    run 77 "$OMPACT" check reference --cc ./old-cc --filter clause.type-alignment -o out.json
    all skip 'lacks the syntax'
}

test_a_directive_that_the_compiler_ignores_is_a_skip() {
    need gcc
    wrapper deaf-cc '/pragma omp allocate/d'
    run 77 "$OMPACT" check reference --cc ./deaf-cc --filter directive.release -o out.json
    all skip 'ignores the allocate directive'
}

test_an_entry_point_that_the_subject_lacks_is_a_skip() {
    need gcc
    gcc -shared -fPIC -D_GNU_SOURCE -o linked.so "$ROOT/suites/self/runner/unruly.c" \
        -Wl,--no-as-needed -lgomp
    run 77 "$OMPACT" check linked.so --cc gcc --filter clause.type-alignment -o out.json
    all skip 'calls GOMP_(alloc|free), which the subject does not serve'
}

test_a_program_that_crashes_fails() {
    need gcc
    wrapper wrong-cc 's/^    struct wide first;/__builtin_trap(); &/'
    run 1 "$OMPACT" check reference --cc ./wrong-cc --filter clause.type-alignment -o out.json
    holds out.json '.subjects[0].results | all(.failure == "crash")'
}

test_a_missing_compiler_is_bad_input() {
    run 2 "$OMPACT" check reference --cc gcc-999
    has stderr "cannot find the compiler 'gcc-999'"
}

run_tests
