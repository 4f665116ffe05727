# shellcheck shell=bash
# For test scripts: source this, define test_* functions, and end with run_tests.
# Each test runs in a subshell under `set -e`, in an empty folder of its own.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(cd "${BUILD:-$ROOT/build}" && pwd)
OMPACT=$BUILD/bin/ompact
export ROOT BUILD OMPACT

SKIP_STATUS=77

fail() {
    echo "$*"
    local stream
    for stream in stdout stderr; do
        [[ ! -s $SCRATCH/$stream ]] || { echo "--- $stream" && tail -n 40 "$SCRATCH/$stream"; }
    done
    exit 1
}

skip() {
    echo "$*" >"$SCRATCH/.skipped"
    exit "$SKIP_STATUS"
}

need() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# Sets REAL to the library that the tests are linked with.
need_real_memkind() {
    REAL=$(ldd "$BUILD/helpers/shim-linked" | awk '/libmemkind/ { print $3 }')
    ! grep -q ompact_private_standin "$REAL" || skip 'the tests have no real memkind'
}

# An unpacked perl may lack the path to its own modules.
need_prove() {
    prove --version >/dev/null 2>&1 || skip 'prove is not installed'
}

# What the C library defines, with the parts that were separate before glibc 2.34. Before 2.33,
# programs had the family of stat linked in.
names_of_libc() {
    local library
    for library in libc.so.6 libdl.so.2 libpthread.so.0; do
        nm -D --defined-only "$("${CC:-cc}" -print-file-name=$library)"
    done | awk '{ sub(/@.*/, ""); print $3 }'
    printf '%s\n' {,l}stat{,64} fstatat{,64}
}

# need_openmp COMPILER [ROUTINE]: clang may be installed without libomp, and GCC 10 has no allocators.
need_openmp() {
    local routine=${2:-omp_alloc}
    need "${1%% *}"
    echo "int main(void) { void *volatile address = (void *)$routine; return !address; }" |
        $1 -fopenmp -include omp.h -x c -o /dev/null - 2>/dev/null ||
        skip "$1 cannot build OpenMP programs that call $routine"
}

# run STATUS COMMAND...: runs it into the files stdout and stderr, and expects that exit status.
run() {
    local expected=$1 status=0
    shift
    "$@" >"$SCRATCH/stdout" 2>"$SCRATCH/stderr" || status=$?
    [[ $status == "$expected" ]] || fail "status $status, not $expected, from: $*"
}

# has FILE REGEX, lacks FILE REGEX
has() { grep -aEq -- "$2" "$1" || fail "$1 does not match: $2"; }
lacks() { ! grep -aEq -- "$2" "$1" || fail "$1 matches: $2"; }

# same ACTUAL EXPECTED
same() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }

# holds FILE JQ_CONDITION
holds() { jq -e "$2" "$1" >/dev/null || fail "$1 does not satisfy: $2"; }

run_tests() {
    local name status worst=0
    for name in $(compgen -A function test_); do
        # shellcheck disable=SC2053 # ONLY is a glob.
        [[ $name == ${ONLY:-*} ]] || continue
        SCRATCH=$(mktemp -d)
        (
            set -eEuo pipefail
            trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
            cd "$SCRATCH"
            "$name"
        ) >"$SCRATCH/.log" 2>&1
        status=$?
        if ((status == 0)); then
            echo "ok - ${name#test_}"
        elif ((status == SKIP_STATUS)) && [[ -f $SCRATCH/.skipped ]]; then
            echo "ok - ${name#test_} # SKIP $(<"$SCRATCH/.skipped")"
        else
            echo "not ok - ${name#test_}"
            sed 's/^/# /' "$SCRATCH/.log"
            worst=1
        fi
        chmod -R u+w "$SCRATCH"
        rm -rf "$SCRATCH"
    done
    exit "$worst"
}
