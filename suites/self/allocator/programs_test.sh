#!/usr/bin/env bash
# The reference under real programs, on the real memkind and beside both real hosts.
# shellcheck source=suites/self/allocator/programs.sh
source "$(dirname "$0")/programs.sh"

# serves_both_ways COMPILER ARGUMENT...: leaves the linked program as ./linked.
serves_both_ways() {
    need_openmp "$1" omp_aligned_calloc
    "$@" -fopenmp -O1 -c -o user.o
    "$1" -fopenmp user.o -o plain
    link_with_reference "$1" user.o -o linked
    run 0 ./linked
    run 0 preloaded ./plain
    MEMKIND_HBW_NODES=0 run 0 preloaded ./plain
    ! ./plain &>/dev/null || fail "the program passes without the reference"
}

stops_when_the_clause_fails() {
    run 134 ./linked 511
    has stderr "cannot supply 512 bytes: the pool has no room"
}

test_gcc() {
    serves_both_ways gcc "$PROGRAMS/user.c"
    stops_when_the_clause_fails
}

test_gxx() {
    serves_both_ways g++ -x c++ "$PROGRAMS/user.c"
}

test_gfortran() {
    serves_both_ways gfortran "$PROGRAMS/user.f90"
}

test_clang() {
    serves_both_ways clang "$PROGRAMS/user.c"
    stops_when_the_clause_fails
}

# starts_as VALUE EXPECTED
starts_as() {
    OMP_ALLOCATOR=$1 run 0 preloaded ./initial
    same "$(<stdout)" "$2"
}

obeys_the_variable() {
    need_openmp "$1"
    "$1" -fopenmp "$PROGRAMS/initial.c" -o initial
    starts_as ' OMP_Pteam_Mem_Alloc ' 'predefined 7'
    starts_as omp_high_bw_mem_alloc 'predefined 4'
    starts_as omp_default_mem_space:pool_size=4096,alignment=2048,fallback=null_fb \
        'offset 0, then NULL'
    starts_as omp_low_lat_mem_space:alignment=2048,pool_size=1 'offset 0, then a block'
    starts_as nonsense 'predefined 1'
    has stderr 'ompact-ref: OMP_ALLOCATOR is ignored'
}

test_the_variable_beside_libgomp() {
    obeys_the_variable gcc
}

test_the_variable_beside_libomp() {
    obeys_the_variable clang
}

test_the_variable_for_all_devices() {
    need_openmp gcc
    gcc -fopenmp "$PROGRAMS/initial.c" -o initial
    OMP_ALLOCATOR_ALL=omp_high_bw_mem_alloc run 0 preloaded ./initial
    same "$(<stdout)" 'predefined 4'
}

test_a_vendors_handles_and_spaces_go_to_the_host() {
    local family
    need_openmp gcc
    for family in -DLIBGOMP -DLIBOMP; do
        gcc -shared -fPIC "$family" "$PROGRAMS/vendor_host.c" -o libhost.so
        gcc -fno-builtin "$family" "$PROGRAMS/vendor.c" -L"$BUILD/lib" -lompact-ref ./libhost.so \
            -Wl,-rpath,"$BUILD/lib" -o vendor
        run 0 ./vendor
    done
    run 134 ./vendor too-large
    has stderr "the host's allocator 0x64 cannot supply 5000 bytes"
}

test_the_header_as_c() {
    need_openmp gcc
    link_with_reference gcc -std=c99 -Wall -Wextra -Werror "$PROGRAMS/extensions.c" -o extensions
    run 0 ./extensions
}

test_the_header_as_cxx() {
    need_openmp clang
    link_with_reference clang -Wall -Werror -x c++ "$PROGRAMS/extensions.c" -o extensions
    run 0 ./extensions
}

test_it_works_without_memkind_and_says_what_it_refuses() {
    need_openmp gcc
    link_with_reference gcc "$PROGRAMS/user.c" -o linked
    touch libmemkind.so.0
    export LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH
    MEMKIND_HBW_NODES='' run 0 ./linked
    same "$(wc -l <stderr)" 1
    has stderr '^ompact-ref: omp_high_bw_mem_space is refused: libmemkind.so.0 cannot be loaded'
    MEMKIND_HBW_NODES=0 run 0 ./linked
    same "$(<stderr)" ''
}

test_it_follows_each_fallback_when_emulated_hbw_runs_out() {
    need_openmp gcc
    link_with_reference gcc "$PROGRAMS/exhaust.c" -o exhaust
    run 0 "$OMPACT" run --hbw 8M -- ./exhaust
    same "$(<stdout)" 'NULL after 7 MiB'
}

test_it_exports_only_openmp_names_and_needs_only_libc() {
    nm --dynamic --defined-only "$REFERENCE" >symbols
    has symbols ' R omp_default_mem_space$'
    same "$(grep -Ev ' (omp_|GOMP_|__kmpc_)[a-z0-9_]+$' symbols || true)" ''
    readelf --dynamic "$REFERENCE" >dynamic
    has dynamic 'soname: \[libompact-ref\.so\.0\]'
    same "$(grep NEEDED dynamic | grep -Ev '\[(libc|libdl|libpthread|ld-linux.*)\.so' || true)" ''
}

run_tests
