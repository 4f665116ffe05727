#!/usr/bin/env bash
# --cc: a compiler and a subject, judged together.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

readonly WIDE='compiled/clause.type-alignment/wide/*'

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
    need_openmp gcc && need_openmp gfortran omp_aligned_alloc
    run 0 "$OMPACT" check reference gcc --cc gcc --cc gfortran \
        --filter 'compiled/clause.*/full/*' --filter 'compiled/clause.*/named/*' \
        --filter 'compiled/clause.*/parallel_for.private.array/*' -o out.json
    all pass
    holds out.json '.subjects | all(.compiler == "gcc, gfortran")'
}

test_a_failure_comes_with_its_whole_program() {
    need_openmp gcc
    local flawed=$BUILD/fixtures/broken/variable_may_be_null.so
    run 1 "$OMPACT" check "$flawed" --cc gcc --filter 'compiled/clause.null-aborts/full/*' -o out.json
    all fail
    jq -r '.subjects[0].results[0].program' out.json >program.c
    gcc -fopenmp program.c -o program
    run 0 ./program
    LD_PRELOAD=$flawed run 1 ./program
    PATH=$BUILD/bin:$PATH run 1 bash -c "$(jq -r '.subjects[0].results[0].replay' out.json)"
}

test_syntax_that_the_compiler_lacks_is_a_skip() {
    need_openmp gcc
    wrapper old-cc 's/ allocate(/ unknown(/'
    run 77 "$OMPACT" check reference --cc ./old-cc --filter clause.type-alignment -o out.json
    all skip 'lacks the syntax'
}

test_a_directive_that_the_compiler_ignores_is_a_skip() {
    need_openmp gcc
    wrapper deaf-cc '/pragma omp allocate/d'
    run 77 "$OMPACT" check reference --cc ./deaf-cc --filter directive.release -o out.json
    all skip 'ignores the allocate directive'
}

test_an_entry_point_that_the_subject_lacks_is_a_skip() {
    need_openmp gcc
    gcc -shared -fPIC -D_GNU_SOURCE -o linked.so "$ROOT/suites/self/runner/unruly.c" \
        -Wl,--no-as-needed -lgomp
    run 77 "$OMPACT" check linked.so --cc gcc --filter "$WIDE" -o out.json
    all skip 'calls GOMP_(alloc|free), which the subject does not serve'
}

test_a_program_that_crashes_fails() {
    need_openmp gcc
    wrapper wrong-cc 's/^    struct wide first;/__builtin_trap(); &/'
    run 1 "$OMPACT" check reference --cc ./wrong-cc --filter "$WIDE" -o out.json
    holds out.json '.subjects[0].results | all(.failure == "crash")'
}

test_a_form_that_fails_is_named_and_comes_with_its_program() {
    need_openmp gcc
    wrapper lax-cc '/omp task /s/ allocate([^)]*)//'
    run 1 "$OMPACT" check reference --cc ./lax-cc --filter 'compiled/*/task.private.scalar/*' \
        --filter 'compiled/*/parallel.private.scalar/*' -o out.json
    holds out.json '[.subjects[0].results[] | select(.verdict == "fail").case] ==
        ["compiled/clause.allocator/task.private.scalar/lax-cc@no-memkind"]'
    holds out.json '.subjects[0].results | any(.blocked_by == "clause.allocator")'
    has stdout "'task private\(v\) allocate\(pool: v\)', where v is an integer"
    jq -r '.subjects[0].results[].program | values' out.json >program.c
    gcc -fopenmp program.c -o program
    run 0 ./program
    ./lax-cc -fopenmp program.c -o program
    run 1 ./program
}

test_flags_are_passed_and_a_level_of_the_users_stands_alone() {
    need_openmp gcc
    wrapper picky-cc 's/^    struct wide first;/FIRST &/'
    run 1 "$OMPACT" check reference --cc "./picky-cc -O1 '-DFIRST=__builtin_trap();'" \
        --filter "$WIDE" -o out.json
    holds out.json '.subjects[0].results | all(.given | test(" at -O1;"))'
    run 2 "$OMPACT" check reference --cc "gcc '-O2"
    has stderr 'check its quotes'
}

test_a_failure_at_one_level_fails_the_case() {
    need_openmp gcc
    wrapper eager-cc 's/^    struct wide first;/\n#ifdef __OPTIMIZE__\n__builtin_trap();\n#endif\n&/'
    run 1 "$OMPACT" check reference --cc ./eager-cc --filter "$WIDE" -o out.json
    holds out.json '.subjects[0].results | all(.given | test(" at -O2;"))'
}

test_a_vendors_compiler_gets_its_own_flag() {
    need_openmp gcc
    # shellcheck disable=SC2016 # The script expands these.
    printf '%s\n' '#!/bin/bash' '[[ $* != *-fopenmp\ * ]] && exec gcc "${@/#-qopenmp/-fopenmp}"' >icx
    chmod +x icx
    run 0 "$OMPACT" check reference --cc ./icx --filter "$WIDE" -o out.json
    all pass
}

test_a_program_that_is_rejected_although_its_probes_build_is_our_fault() {
    need_openmp gcc
    wrapper odd-cc 's/^    struct wide first;/nonsense/'
    run 99 "$OMPACT" check reference --cc ./odd-cc --filter "$WIDE" -o out.json
    all broken "has the syntax, but rejects ompact's program"
}

test_a_compiler_that_crashes_fails() {
    need_openmp gcc
    # shellcheck disable=SC2016 # The script expands these.
    printf '%s\n' '#!/bin/sh' \
        'for w; do case $w in *.c) ! grep -q "struct wide first" "$w" || kill -SEGV $$ ;; esac; done' \
        'exec gcc "$@"' >frail-cc
    chmod +x frail-cc
    run 1 "$OMPACT" check reference --cc ./frail-cc --filter "$WIDE" -o out.json
    holds out.json '.subjects[0].results | all(.observed == "the compiler crashed" and .program)'
}

test_a_crash_behind_the_driver_fails_too() {
    need_openmp gcc
    # shellcheck disable=SC2016 # The script expands these.
    printf '%s\n' '#!/bin/sh' \
        'for w; do case $w in *.c) ! grep -qs "struct wide first" "$w" || kill -SEGV $$ ;; esac; done' \
        'exec "$@"' >frail-part
    chmod +x frail-part
    run 1 "$OMPACT" check reference --cc "gcc -wrapper $PWD/frail-part" --filter "$WIDE" -o out.json
    holds out.json '.subjects[0].results | all(.observed == "the compiler crashed")'
}

test_a_form_whose_body_never_runs_does_not_pass() {
    need_openmp gcc
    wrapper idle-cc 's/^#pragma omp parallel private(v).*/if (0)/'
    run 77 "$OMPACT" check reference --cc ./idle-cc -o out.json \
        --filter 'compiled/clause.allocator/parallel.private.scalar/*'
    all skip 'fails without the allocate clause too'
}

test_ordinary_flags_change_no_verdict() {
    need_openmp gcc && need_openmp gfortran omp_aligned_alloc
    run 0 "$OMPACT" check reference --cc 'gcc -fvisibility=hidden -I offload' -o out.json \
        --cc 'gfortran -fdefault-integer-8' --filter 'compiled/*/parallel.private.scalar/*' \
        --filter 'compiled/target.routines/*'
    all pass
}

test_a_header_that_does_not_fit_the_runtime_accuses_nobody() {
    need_openmp gcc
    wrapper strange-cc 's/^    omp_alloctrait_t traits/abort(); &/'
    run 77 "$OMPACT" check reference --cc ./strange-cc --filter "$WIDE" -o out.json
    all skip 'may be that of another runtime'
}

# No released header has templates that can be converted.
test_templates_that_are_whole_pass() {
    need_openmp g++ omp_aligned_alloc
    mkdir include
    cat >include/omp.h <<'END'
#include_next <omp.h>
#ifndef WHOLE_TEMPLATES
#define WHOLE_TEMPLATES
#include <new>
#define TEMPLATE(name) \
    template <class T> struct name { \
        using value_type = T; \
        name() = default; \
        template <class U> name(const name<U> &) {} \
        T *allocate(std::size_t n) { \
            void *block = omp_aligned_alloc(alignof(T), n * sizeof(T), omp_##name##_alloc); \
            return block ? static_cast<T *>(block) : throw std::bad_alloc(); \
        } \
        void deallocate(T *block, std::size_t) { omp_free(block, omp_##name##_alloc); } \
        bool operator==(const name &) const { return true; } \
        bool operator!=(const name &) const { return false; } \
    };
namespace whole { namespace allocator {
TEMPLATE(default_mem) TEMPLATE(large_cap_mem) TEMPLATE(high_bw_mem) TEMPLATE(low_lat_mem)
TEMPLATE(cgroup_mem) TEMPLATE(pteam_mem) TEMPLATE(thread_mem)
} }
#define omp whole
#endif
END
    run 0 "$OMPACT" check reference --cc "g++ -I$PWD/include" --filter cxx.templates -o out.json
    all pass
}

test_a_missing_compiler_is_bad_input() {
    run 2 "$OMPACT" check reference --cc gcc-999
    has stderr "cannot find the compiler 'gcc-999'"
}

run_tests
