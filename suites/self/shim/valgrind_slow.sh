# shellcheck shell=bash
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# memcheck STATUS SETTING COMMAND...
memcheck() {
    need valgrind
    run "$1" "$BUILD/helpers/under-shim" worker "$2" valgrind -q --error-exitcode=9 --leak-check=full \
        --errors-for-leak-kinds=definite --soname-synonyms=somalloc=nouserintercepts \
        --suppressions="$BUILD/lib/ompact/valgrind.supp" "${@:3}"
}

planted_bugs_are_reported() {
    [[ -f $1 ]] || skip "$1 is not installed"
    memcheck 9 hbw "$BUILD/helpers/shim-opened" plant "$1"
    has stderr 'Invalid write of size 1'
    has stderr ' [0-9]+,[0-9]{3} bytes in [45] blocks are definitely lost'
}

test_correct_use_of_memkind_is_clean() {
    memcheck 0 hbw "$BUILD/helpers/shim-linked"
}

test_hiding_memkind_is_clean() {
    memcheck 0 no-memkind "$BUILD/helpers/shim-opened" kind libmemkind.so
    has stdout 'not found'
}

test_every_mistake_with_a_memkind_block_is_reported() {
    memcheck 9 hbw "$BUILD/helpers/shim-linked" mistakes
    has stderr '0 bytes after a block of size 1,000 alloc'
    has stderr '1 bytes before a block of size 1,000 alloc'
    has stderr '1 bytes inside a block of size 1,000 free'
    has stderr 'Invalid free'
    has stderr '1,234 bytes in 1 blocks are definitely lost'
}

test_planted_bugs_in_the_reference() {
    planted_bugs_are_reported "$BUILD/lib/libompact-ref.so"
}

test_planted_bugs_in_libomp() {
    need_openmp clang
    planted_bugs_are_reported "$(clang -print-file-name=libomp.so.5)"
}

test_planted_bugs_in_libgomp() {
    planted_bugs_are_reported "$(gcc -print-file-name=libgomp.so.1)"
}

run_tests
