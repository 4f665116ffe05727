#!/usr/bin/env bash
# Memcheck sees the reference's blocks, though it cannot see into memkind.
# shellcheck source=suites/self/allocator/programs.sh
source "$(dirname "$0")/programs.sh"

MEMCHECK=(valgrind --quiet --leak-check=full --show-leak-kinds=definite --error-exitcode=9
    --errors-for-leak-kinds=definite --read-inline-info=no
    --soname-synonyms=somalloc=nouserintercepts --suppressions="$BUILD/lib/ompact/valgrind.supp")
UNDER_SHIM=("$BUILD/helpers/under-shim" program hbw)

build_planted() {
    need_openmp gcc
    link_with_reference gcc -gdwarf-4 "$PROGRAMS/planted.c" -o planted
}

reports_each_mistake_and_nothing_else() {
    build_planted
    run 9 "$@" "${MEMCHECK[@]}" ./planted mistakes
    sed -nE 's/^==[0-9]+== //p' stderr >report
    lacks stderr "is refused"
    same "$(grep -c '^[0-9A-Z]' report)" 5
    has <(grep -A1 '^Invalid write of size 1' report) ': overrun '
    has report ' is 15 bytes after a block of size 129 '
    same "$(grep -A1 '^Invalid read of size 1' report | grep -c ': read_descriptor ')" 2
    has <(grep -A1 '^Conditional jump' report) ': read_unwritten '
    has <(grep -A8 '^1,234 bytes in 1 blocks are definitely lost' report) ': leak '
}

test_a_clean_program_is_clean() {
    build_planted
    gcc -shared -fPIC "$PROGRAMS/early.c" -o early.so
    MEMKIND_HBW_NODES=0 run 0 env LD_PRELOAD="libompact-ref.so ./early.so" "${MEMCHECK[@]}" ./planted
    lacks stderr '^==[0-9]+=='
}

test_mistakes_in_memkind_blocks_are_reported() {
    reports_each_mistake_and_nothing_else env MEMKIND_HBW_NODES=0
}

test_mistakes_are_reported_once_with_the_shim_loaded() {
    reports_each_mistake_and_nothing_else "${UNDER_SHIM[@]}"
}

run_tests
