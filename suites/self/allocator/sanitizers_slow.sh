#!/usr/bin/env bash
# The allocator's unit tests again, with the allocator built under each sanitizer.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# The tests redirect standard error, and leave blocks allocated on purpose.
is_clean_under() {
    local flags="-O1 -fsanitize=$1 -fno-sanitize-recover=all" options="log_path=$PWD/report" test
    export ASAN_OPTIONS=$options:detect_leaks=0 UBSAN_OPTIONS=$options TSAN_OPTIONS=$options

    # shellcheck disable=SC2086 # The flags are several words.
    (gcc $flags -x c - -o probe <<<'int main(void) { return 0; }' && setarch -R ./probe) ||
        skip "gcc -fsanitize=$1 does not work here"
    run 0 env -u MAKEFLAGS make -C "$ROOT" CC=gcc BUILD="$PWD/build" CFLAGS="$flags" \
        allocator-test-products
    for test in build/tests/allocator/*_test; do
        BUILD=$PWD/build setarch -R "$test" >stdout || fail "$(cat report.* 2>/dev/null)"
    done
    same "$(cat report.* 2>/dev/null || true)" ''
}

test_address_and_undefined_behaviour() {
    is_clean_under address,undefined
}

test_threads() {
    is_clean_under thread
}

run_tests
