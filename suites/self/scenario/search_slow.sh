#!/usr/bin/env bash
# The sweep and the fuzzer on real runtimes, on the fixtures, and under Valgrind and the sanitizers.
# shellcheck source=suites/self/scenario/scenario_lib.sh
source "$(dirname "$0")/scenario_lib.sh"

need_libomp() {
    need clang
    "$OMPACT" replay clang --text 'scenario 1; p = alloc 8 null' >/dev/null 2>&1 ||
        skip 'clang has no libomp'
}

all_are_short() {
    holds "$1" "$FAILURES | all(.scenario | split(\"\n\") | length <= 11)"
}

test_the_sweep_finds_the_pool_that_libomp_leaves_charged() {
    need_libomp
    run 1 "$OMPACT" sweep clang --filter 'sweep/default/null/alloc' --output out.json
    holds out.json "$FAILURES | any(.rule == \"pool.failure-no-charge\")"
    all_are_short out.json
    replays_fail out.json
}

test_the_fuzzer_finds_the_overlap_in_libgomp_16() {
    local library=$BUILD/runtimes/libgomp-16.2.0/lib/libgomp.so
    [[ -e $library ]] || skip 'libgomp 16 has not been fetched'
    run 1 "$OMPACT" fuzz "$library" --scenarios 2048 --output out.json
    holds out.json "$FAILURES | any(.rule == \"alloc.disjoint\" and (.scenario | test(\"pinned\")))"
}

test_no_lawful_fixture_is_accused() {
    run 0 "$ROOT/make/scripts/fuzz-fixtures" "$BUILD" lawful --scenarios 600
}

test_no_lawful_fixture_fails_a_saved_scenario() {
    local name
    for name in heavy_overhead uneven_overhead no_memkind private_heap retries empty_spaces; do
        run 0 "$OMPACT" replay "$SAVED" "$LAWFUL/$name.so"
    done
}

# One flaw for each thing that the model judges. `make fuzz-fixtures` tries them all.
test_the_fuzzer_catches_broken_fixtures() {
    local name
    for name in calloc_argument_lost high_bw_not_cleared product_wraps eight_traits_crash \
        setter_cannot_go_back workers_inherit_nothing explicit_task_has_copy fallback_not_charged \
        chain_ends_at_two hbw_refusal_is_final full_mark_sticks last_request_crosses_limit \
        padding_not_refunded failure_frees_block frees_as_default_kind leaks_resized_blocks; do
        run 1 "$OMPACT" fuzz "$BROKEN/$name.so" --scenarios 20000 --first
    done
}

# Each run ends at its finding, within seconds. Its time is so long that the clock decides nothing.
test_a_timed_run_catches_what_takes_a_crowd_or_megabytes() {
    run 1 "$OMPACT" fuzz "$BROKEN/consumer_keeps_a_copy.so" --seconds 400 --first
    run 1 "$OMPACT" fuzz "$BROKEN/large_growth_skips_pool.so" --seconds 400 --first
}

test_the_sweep_is_clean_under_valgrind() {
    run 0 "$OMPACT" sweep reference --valgrind --filter 'sweep/high_bw/chain-null/realloc@hbw' \
        --filter 'sweep/default/abort/alloc@no-memkind'
}

# A batch gets 20 s there. Stretched a second time, its limit would be ten minutes.
test_the_sweep_finds_a_hang_under_valgrind() {
    run 1 timeout 400 "$OMPACT" sweep "$BROKEN/request_after_refusal_hangs.so" --valgrind --timeout 10 \
        --filter 'sweep/default/null/alloc@no-memkind' --output out.json
    holds out.json "$FAILURES | any(.failure == \"hang\")"
}

# The bytes are zero by luck, which only Valgrind can tell.
test_valgrind_findings_become_verdicts() {
    local scenario='scenario 1; setting no-hbw; p = calloc 1 8M default_mem_alloc'
    run 0 "$OMPACT" replay "$BROKEN/large_blocks_not_cleared.so" --text "$scenario"
    run 1 "$OMPACT" replay "$BROKEN/large_blocks_not_cleared.so" --text "$scenario" --valgrind
    has stdout 'observed +it found [0-9]+ error'
}

fuzz_is_clean_under() {
    local flags="-O0 -g -fsanitize=$1 -fno-sanitize-recover=all" options=allocator_may_return_null=1
    local reference=$PWD/build/lib/libompact-ref.so player=$PWD/build/helpers/play-alone

    # shellcheck disable=SC2086 # The flags are several words.
    (gcc $flags -x c - -o probe <<<'int main(void) { return 0; }' && setarch -R ./probe) ||
        skip "gcc -fsanitize=$1 does not work here"
    run 0 env -u MAKEFLAGS make -C "$ROOT" CC=gcc BUILD="$PWD/build" CFLAGS="$flags" "$reference" "$player"
    # TSan cannot see glibc's lock on its cache of thread stacks, so it takes the freeing of a dead
    # thread's storage for a race with that thread.
    echo race:_dl_deallocate_tls >suppressions
    ASAN_OPTIONS=$options:detect_leaks=0 TSAN_OPTIONS=$options:suppressions=suppressions \
        OMP_WAIT_POLICY=passive MEMKIND_HBW_NODES=0 \
        run 0 setarch -R "$player" "$reference" libgomp.so.1 "${SCENARIOS:-1000}"
    has stdout '^[0-9]{6,} calls$'
}

test_the_reference_is_clean_under_asan_and_ubsan() {
    fuzz_is_clean_under address,undefined
}

test_the_reference_is_clean_under_tsan() {
    fuzz_is_clean_under thread
}

run_tests
