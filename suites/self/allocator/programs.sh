# shellcheck shell=bash
# For the tests that put the reference under real programs.
# shellcheck source=suites/self/lib.sh
declare -F run_tests >/dev/null || source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export PROGRAMS=$ROOT/suites/self/allocator/programs
export REFERENCE=$BUILD/lib/libompact-ref.so

unset "${!OMP_@}" "${!KMP_@}" "${!GOMP_@}" "${!MEMKIND_@}"
export OMP_WAIT_POLICY=passive

# link_with_reference COMPILER ARGUMENT...
link_with_reference() {
    "$@" -fopenmp -I"$ROOT/allocator/include" -L"$BUILD/lib" -lompact-ref
    export LD_LIBRARY_PATH=$BUILD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

preloaded() {
    LD_PRELOAD=$REFERENCE "$@"
}
