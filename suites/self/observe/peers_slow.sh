# shellcheck shell=bash
# The library beside other tools and other heaps.
# shellcheck source=suites/self/observe/programs.sh
source "$(dirname "$0")/programs.sh"

pages() {
    echo $((($1 + PAGE - 1) / PAGE * PAGE))
}

# Turns one thread's calls into the lines that the workload prints. brk is left to the caller.
traced_events() {
    local call first second third fourth result
    sed -E 's/^([a-z]+)\((.*)\) += ([^ ]+).*/\1, \3, \2/; s/ //g' |
        while IFS=, read -r call result first second third fourth _; do
            case $call in
            mmap) [[ $fourth == *DENYWRITE* ]] || echo "obtained $result $(pages "$second")" ;;
            munmap) echo "released $first $(pages "$second")" ;;
            madvise) [[ $third != MADV_DONTNEED ]] || echo "released $first $(pages "$second")" ;;
            mremap) echo "released $first $(pages "$second")"$'\n'"obtained $result $(pages "$third")" ;;
            esac
        done
}

# From the results of brk, in order, with `marker` where the traced stretch begins or ends.
traced_breaks() {
    local result old=0 inside=0
    while read -r result; do
        if [[ $result == marker ]]; then
            inside=$((!inside))
            continue
        fi
        ((!inside || result <= old)) || printf 'obtained %#x %d\n' "$old" $((result - old))
        ((!inside || result >= old)) || printf 'released %#x %d\n' "$result" $((old - result))
        old=$result
    done
}

test_system_events_match_straces_record() {
    need strace
    strace -o /dev/null true || skip 'strace may not trace here'
    PAGE=$(getconf PAGESIZE)
    build workload.c "${LIBRARY[@]}"
    passes strace -ff -o trace -e trace=mmap,munmap,mremap,madvise,brk,getppid ./program events

    local main
    main=$(grep -l getppid trace.*)
    cat trace.* >all
    {
        sed -En 's/^getppid.*/marker/p; s/^brk.* = //p' "$main" | traced_breaks
        sed -n '/^getppid/,/^getppid/p' "$main" | traced_events
        rm "$main"
        cat trace.* | traced_events
    } | sort >traced
    sort stdout | diff traced - || fail 'the hooks and strace differ'
    (($(grep -c released traced) > 100)) || fail 'the workload released too little to tell'
    for call in brk madvise mremap munmap; do
        (($(grep -c "^$call" all) > 10)) || fail "the workload made too few calls of $call"
    done
}

# Valgrind's allocs, frees and bytes for the workload.
valgrinds_count() {
    valgrind --undef-value-errors=no ./program "$1" 2>&1 >/dev/null | tr -d , |
        awk '/total heap usage/ { print $5, $7, $9 }'
}

test_region_totals_match_valgrinds_count() {
    need valgrind
    local all idle
    build workload.c "${LIBRARY[@]}"
    read -ra all < <(valgrinds_count totals)
    read -ra idle < <(valgrinds_count nothing)
    passes ./program totals
    ((all[0] - idle[0] > 10000)) || fail "Valgrind counted only ${all[0]} calls"
    same "$(<stdout)" \
        "$((all[0] - idle[0])) allocs, $((all[1] - idle[1])) frees, $((all[2] - idle[2])) bytes allocated"
}

test_ten_million_blocks_take_at_most_64_bytes_each() {
    local count=10000000 plain recorded listed left
    build many.c -O2
    read -r plain _ < <(./program "$count")
    build many.c -O2 -DOMPACT_LEDGER "${LIBRARY[@]}"
    read -r recorded listed left _ < <(./program "$count")
    same "$listed $left" "$count 0"
    (((recorded - plain) * 1024 <= 64 * count)) || fail "$((recorded - plain)) KiB of ledger"
}

works_with_heap() {
    local heap preload suite
    heap=$("$CC" -print-file-name="$1")
    [[ -f $heap ]] || skip "$1 is not installed"
    build support.c "${LIBRARY[@]}"
    mv program support
    build vector.cpp -std=c++17 "${LIBRARY[@]}"

    for preload in "$heap" "$BUILD/lib/libompact.so $heap"; do
        passes env LD_PRELOAD="$preload" ./support
        has stdout '^blocks yes'
        passes env LD_PRELOAD="$preload" ./program
        for suite in ledger region hooks; do
            passes env LD_PRELOAD="$preload" "$BUILD/tests/observe/${suite}_test"
        done
    done
}

test_it_works_with_jemalloc() {
    works_with_heap libjemalloc.so.2
}

test_it_works_with_mimalloc() {
    works_with_heap libmimalloc.so
}

test_support_tells_what_valgrind_leaves_working() {
    need valgrind
    build support.c "${LIBRARY[@]}"
    passes valgrind -q --error-exitcode=1 ./program
    same "$(<stdout)" 'blocks no, system no'
    passes valgrind -q --error-exitcode=1 --soname-synonyms=somalloc=nouserintercepts ./program
    same "$(<stdout)" 'blocks yes, system no'
}

test_support_tells_when_code_may_not_be_written() {
    "$BUILD/helpers/shim-forbid" writable-code true || skip 'seccomp filters are not allowed here'
    build support.c "${LIBRARY[@]}"
    passes "$BUILD/helpers/shim-forbid" writable-code ./program
    same "$(<stdout)" 'blocks yes, system no'
}

test_with_a_malloc_in_the_executable_the_macros_work_and_support_says_no() {
    build support.c "$PROGRAMS/own_malloc.c" "${LIBRARY[@]}"
    passes ./program
    same "$(<stdout)" 'blocks no, system no'
    build macros.c "$PROGRAMS/own_malloc.c" -DOMPACT_LEDGER "${LIBRARY[@]}"
    run 0 ./program leak
    has stderr "$(line_of macros.c allocation): 300 bytes in 1 block$"
}

test_under_a_sanitizer_the_macros_work_and_support_says_no() {
    COMPILER=gcc build support.c -fsanitize=address "${LIBRARY[@]}" || skip 'gcc has no sanitizer'
    export ASAN_OPTIONS=detect_leaks=0
    passes ./program
    same "$(<stdout)" 'blocks no, system no'
    COMPILER=gcc build macros.c -DOMPACT_LEDGER -fsanitize=address "${LIBRARY[@]}"
    run 0 ./program leak
    has stderr "$(line_of macros.c allocation): 300 bytes in 1 block$"
}

test_the_real_cuda_runtime_is_wrapped() {
    local folder=${CUDA_HOME:-/usr/local/cuda}/lib64
    [[ -f $folder/libcudart.so ]] || skip 'the shared CUDA runtime is not installed'
    build real_cuda.c "${LIBRARY[@]}" -L"$folder" -Wl,-rpath,"$folder" -lcudart
    passes ./program
}

run_tests
