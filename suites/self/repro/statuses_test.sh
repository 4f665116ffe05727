#!/usr/bin/env bash
# Every generated program exits with 0 if the rule held, 1 if it was broken, and 77 if it cannot tell.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

readonly BROKEN=$BUILD/fixtures/broken REFERENCE=$BUILD/lib/libompact-ref.so

build() {
    need_openmp gcc omp_aligned_alloc
    run 0 gcc -std=c11 -O1 -Wall -Wextra -Werror -Wno-alloc-size-larger-than -Wno-alloc-size -fopenmp repro.c -o repro
}

# from_case FIXTURE FILTER [OPTION...]: builds the program of the first failure.
from_case() {
    run 1 "$OMPACT" check "$BROKEN/$1.so" --filter "${@:2}" --output out.json
    jq -er 'first(.subjects[0].results[].program // empty)' out.json >repro.c
    build
}

from_scenario() {
    tr ';' '\n' <<<"scenario 1; $1" >repro.scenario
    "$OMPACT" replay repro.scenario --emit-c >repro.c
    build
}

# exits STATUS LIBRARIES
exits() { run "$1" env LD_PRELOAD="$2" ./repro; }

# exits_with_change STATUS DEFINITION: on the reference, with that routine in place of its own.
exits_with_change() {
    printf '#include <%s.h>\n' signal stdlib unistd >change.c
    echo "$2" >>change.c
    gcc -w -shared -fPIC change.c -o change.so
    exits "$1" "$PWD/change.so $REFERENCE"
}

readonly REFUSES_ALLOCATORS='long omp_init_allocator() { return 0; }'
readonly POOL='a = init_allocator default_mem_space pool_size=1K'

test_a_program_of_recorded_steps() {
    from_case last_request_crosses_limit pool.limit
    exits 1 "$BROKEN/last_request_crosses_limit.so"
    exits 0 "$REFERENCE"
    exits_with_change 77 "$REFUSES_ALLOCATORS"
    has stderr '^cannot tell: .*allocator'
}

test_a_ready_made_program() {
    from_case traits_not_copied init.traits-copied
    exits 1 "$BROKEN/traits_not_copied.so"
    exits 0 "$REFERENCE"
    exits_with_change 77 "$REFUSES_ALLOCATORS"
}

test_the_helpers_and_the_ready_made_programs_build_without_warnings() {
    need_openmp gcc omp_aligned_alloc
    local file
    for file in "$ROOT"/suites/reproducers/*.c; do
        run 0 gcc -std=c11 -Wall -Wextra -Werror -Wno-unused-function -Wno-unused-variable -fopenmp \
            -include "$ROOT/harness/repro/embedded/helpers.c" -c "$file"
    done
}

test_the_programs_of_saved_scenarios_build_without_warnings() {
    local file
    for file in "$ROOT"/fixtures/scenarios/*.scenario; do
        "$OMPACT" replay "$file" --emit-c >repro.c
        build
    done
    from_scenario 'p = alloc SIZE_MAX-39 default_mem_alloc'
}

test_only_the_last_call_may_end_a_program_that_expects_an_abort() {
    from_case abort_fb_returns fallback.abort
    exits 1 "$BROKEN/abort_fb_returns.so"
    exits 0 "$REFERENCE"
    exits_with_change 77 "$REFUSES_ALLOCATORS"
    exits_with_change 77 'long omp_init_allocator() { abort(); }'
}

test_a_crash_while_the_runtime_reads_its_variable() {
    from_case bare_space_crashes env.memspace
    exits 1 "$BROKEN/bare_space_crashes.so"
    exits 0 "$REFERENCE"
    exits_with_change 1 '__attribute__((constructor)) void start() { if (getenv("OMP_ALLOCATOR")) abort(); }'
    has stderr Aborted
}

test_an_exit_while_the_runtime_is_loaded_is_a_failure() {
    from_case bare_space_crashes env.memspace
    exits_with_change 1 '__attribute__((constructor)) void start() { if (getenv("OMP_ALLOCATOR")) exit(0); }'
    has stderr 'exit with status 0'
    exits_with_change 1 '__attribute__((constructor)) void start() { exit(0); }'
}

test_a_crash_in_a_call_that_is_no_recorded_step_gets_no_program() {
    need_openmp gcc omp_aligned_alloc
    printf '#include <stdlib.h>\n%s\n' 'int omp_get_initial_device() { abort(); }' >dies.c
    gcc -w -shared -fPIC dies.c -o dies.so -Wl,--no-as-needed "$REFERENCE" -Wl,-rpath,"$BUILD/lib"
    run 1 "$OMPACT" check ./dies.so --filter 'devices/device_traits/omp_alloc@no-memkind' --output out.json
    holds out.json '.subjects[0].results | map([.failure, .program]) == [["crash", null]]'
}

test_the_plainest_allocator_may_not_be_refused() {
    from_scenario 'a = init_allocator default_mem_space'
    exits 0 "$REFERENCE"
    exits_with_change 1 "$REFUSES_ALLOCATORS"
}

test_a_scenario_cannot_tell_without_its_limit_on_hbw() {
    from_scenario 'hbw 4K; p = alloc 64K high_bw_mem_alloc'
    exits 77 "$REFERENCE"
    run 0 "$OMPACT" run --hbw 4096 --when-full null -- ./repro
}

test_any_end_that_nothing_allows_is_a_failure() {
    local ending
    from_scenario 'p = alloc 64 default_mem_alloc'
    exits 0 "$REFERENCE"
    for ending in 'exit(0)' '_exit(0)' 'exit(77)' 'abort()' 'raise(SIGSEGV)'; do
        exits_with_change 1 "void *omp_alloc() { $ending; }"
        has stderr 'the steps were ended by'
    done
    exits_with_change 77 'void *omp_alloc() { raise(SIGKILL); }'
}

test_a_hang_is_a_failure() {
    from_scenario "$POOL fallback=abort_fb; p = alloc 2K a expect abort"
    # The alarm has to be set; it is only brought forward.
    exits_with_change 1 'void *omp_alloc() { if (!alarm(1)) exit(0); for (;;) pause(); }'
    has stderr 'hang'
}

test_abort_fb_may_end_a_scenario_in_any_way() {
    from_scenario "$POOL fallback=abort_fb; p = alloc 2K a expect abort"
    exits 0 "$REFERENCE"
    exits_with_change 0 'void *omp_alloc() { _exit(3); }'
    exits_with_change 1 'void *omp_alloc() { return 0; }'
}

test_a_scenario_cannot_tell_without_the_block_that_it_resizes() {
    from_scenario "$POOL fallback=null_fb; p = alloc 64 a; p = realloc p 128 a"
    exits 0 "$REFERENCE"
    exits_with_change 77 'void *omp_alloc() { return 0; }'
}

test_an_abort_where_a_scenario_assumes_a_block_shows_nothing() {
    from_scenario "$POOL fallback=abort_fb; p = alloc 2K a assume block"
    exits 77 "$REFERENCE"
    from_scenario "$POOL fallback=abort_fb; p = alloc 2K a expect block"
    exits 1 "$REFERENCE"
}

test_a_scenario_cannot_tell_without_an_allocator_that_it_uses() {
    from_scenario "$POOL; p = alloc 64 a"
    exits 0 "$REFERENCE"
    exits_with_change 77 "$REFUSES_ALLOCATORS"
    from_scenario "$POOL"
    exits_with_change 0 "$REFUSES_ALLOCATORS"
}

run_tests
