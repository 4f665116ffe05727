#!/bin/bash
# The program that comes with a failure must fail on that subject and pass on the reference,
# with nothing of ompact loaded. EVERY=1 takes all the broken fixtures, not one in four.
# shellcheck source=suites/self/case/common.sh
source "$(dirname "$0")/common.sh"

# What the compiler's omp.h may be too old for.
readonly NEWER_NAMES=(-Domp_null_mem_space=0 -Domp_atk_pin_device=9 -Domp_atk_preferred_device=10
    -Domp_atk_target_access=12 -Domp_atk_atomic_scope=13 -Domp_atk_part_size=14 -Domp_atv_device=7
    -Domp_atv_single=20 -Domp_atv_multiple=21 -Domp_atv_memspace=22)

# run_plainly SETTING LIBRARY: links program.o with it, and runs that. Empty files hide memkind.
run_plainly() {
    local variables=(OMP_WAIT_POLICY=passive "LD_PRELOAD=$2")
    case $1 in
    no-memkind) variables+=("LD_LIBRARY_PATH=$PWD/hidden:${LD_LIBRARY_PATH:-}") ;;
    hbw) variables+=(MEMKIND_HBW_NODES=0 MEMKIND_DAX_KMEM_NODES=0) ;;
    esac
    gcc program.o "$2" -Wl,--as-needed -fopenmp -o program || fail "cannot link with $2"
    (ulimit -c 0 && timeout 60 env "${variables[@]}" ./program; exit $?) >/dev/null 2>&1
}

# try_programs SUBJECT JQ_SELECTION: adds a line to `tried` for each, and to `wrong` if it is.
try_programs() {
    local path name program
    mkdir -p hidden && touch hidden/libmemkind.so hidden/libmemkind.so.0 tried wrong
    path=$(jq -r '.subjects[0].path' all.json)
    jq -j ".subjects[0].results | map(select(.program)) | $2 | .[]"' | .case, "\u0000", .program, "\u0000"' \
        all.json >programs
    while read -rd '' name && read -rd '' program; do
        gcc -std=c11 -O1 -fopenmp -Werror=implicit-function-declaration -Wno-alloc-size-larger-than "${NEWER_NAMES[@]}" \
            -c -o program.o -x c - <<<"$program"
        echo "$1 $name" >>tried
        ! run_plainly "${name##*@}" "$path" || echo "$1 $name: the program does not fail" >>wrong
        run_plainly "${name##*@}" "$BUILD/lib/libompact-ref.so" ||
            echo "$1 $name: it fails on the reference" >>wrong
    done <programs
}

test_programs_of_broken_fixtures() {
    need gcc
    local kind name rule number=0
    while read -r kind name rule; do
        [[ $kind == broken && $rule != directive.* && $rule != clause.* ]] || continue
        ((number++ % ${EVERY:-4} == 0)) || continue
        # A program has to wait for a hang, and cannot see an exported constant or force a race.
        [[ $name != *_hangs && $rule != predefined.null-handle ]] || continue
        # OpenMP 6.0 gave the default space and omp_atv_all other numbers than this omp.h has.
        [[ $rule != *memspace.* && $rule != access.device ]] || continue
        run 1 "$OMPACT" check "$(broken "$name")" --filter "$rule" --output all.json
        try_programs "$name" 'map(select(.case | startswith("race/") | not))[:1]'
    done <"$BUILD/fixtures/index"
    [[ ! -s wrong ]] || fail "$(cat wrong)"
    (($(wc -l <tried) >= 45)) || fail "only $(wc -l <tried) failures came with a program"
}

test_programs_of_a_real_runtime() {
    need gcc
    need clang
    run 1 "$OMPACT" check clang --exclude 'race/*' --output all.json
    try_programs clang 'unique_by(.case | split("/")[:2] | join("/") | split("@")[0])'
    [[ ! -s wrong ]] || fail "$(cat wrong)"
    [[ -s tried ]] || fail "no failure came with a program"
}

run_tests
