#!/usr/bin/env bash
# Under lit, each exported test fails on its runtime and passes on the reference.
# LIBRARIES names other runtimes than those of gcc and clang.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

LIT=(/usr/lib/llvm-*/build/utils/lit/lit.py)

# lit_counts LIBRARY EXIT_STATUS VARIABLE: prints the statuses that lit gives, with how often.
lit_counts() {
    # A runtime's own omp.h comes first, since the numbers differ.
    cat >tests/lit.cfg <<END
import lit.formats
config.name = "exported"
config.suffixes = [".c"]
config.test_format = lit.formats.ShTest(True)
config.substitutions += [
    ("%libomp-compile", "gcc -O2 -w -I${1%/*}/../include %s -Wl,--as-needed,-rpath,${1%/*} $1 -fopenmp -o %t"),
    ("%libomp-run", "{ env OMP_WAIT_POLICY=passive $3 %t; test \$? = $2; }"),
]
END
    python3 -B "${LIT[0]}" -v -j1 tests >lit.txt || cat lit.txt >&2
    grep -Eo '^(PASS|FAIL|UNRESOLVED|UNSUPPORTED):' lit.txt | sort | uniq -c | xargs
}

tells_apart() {
    local library count hiding
    rm -rf tests
    run 1 "$OMPACT" check "$1" --export tests -o r.json
    library=$(jq -r '.subjects[0].path' r.json)
    count=$(jq '[.subjects[0].results[].cause | values] | unique | length' r.json)
    # Empty files of its names hide memkind.
    mkdir -p no-memkind && touch no-memkind/libmemkind.so{,.0}
    for hiding in '' "LD_LIBRARY_PATH=$PWD/no-memkind"; do
        same "$(lit_counts "$library" 1 "$hiding")" "$count PASS:"
        same "$(lit_counts "$BUILD/lib/libompact-ref.so" 0 "$hiding")" "$count PASS:"
    done
}

test_the_tests_of_real_runtimes() {
    local subject
    [[ -f ${LIT[0]} ]] || skip "lit is not installed"
    need_openmp gcc && need_openmp clang
    for subject in ${LIBRARIES:-gcc clang}; do
        tells_apart "$subject"
    done
}

run_tests
