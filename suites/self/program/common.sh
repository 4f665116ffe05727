# shellcheck shell=bash
# For the tests of `ompact run` and `ompact sweep -- PROGRAM`.

# shellcheck source=suites/self/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PROGRAMS=$ROOT/suites/self/program/programs
APPS=$ROOT/fixtures/apps
MIB=$((1 << 20))
export PROGRAMS APPS MIB

# Built once for all the tests of a file.
BINARIES=$(mktemp -d)
trap 'rm -rf "$BINARIES"' EXIT

# built SOURCE COMPILER FLAGS...: prints the path of the program.
built() {
    local source=$1 compiler=$2 program
    shift 2
    program=$BINARIES/$(basename "${compiler// /_}")/$(basename "${source%.*}")
    mkdir -p "${program%/*}"
    # shellcheck disable=SC2086 # CC may have arguments.
    [[ -x $program ]] || $compiler -D_GNU_SOURCE -O1 -g -o "$program" "$source" "$@" >&2
    echo "$program"
}

# line_of FILE MARK: NAME:LINE of the line with that comment.
line_of() {
    echo "$(basename "$1"):$(grep -n -- "$2" "$1" | cut -d: -f1)"
}

# steps STATUS [OPTION...] -- STEP...: runs programs/steps.c, with the report in r.json.
steps() {
    local status=$1 options=()
    shift
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    run "$status" "$OMPACT" run "${options[@]}" --output r.json -- "$(steps_program)" "${@:2}"
}

steps_program() {
    built "$PROGRAMS/steps.c" "${CC:-cc}" -lmemkind -lnuma -ldl
}

# about MIB: a jq condition on a number of bytes, allowing for headers and partly used pages.
about() {
    echo "(. >= $1 * $MIB * 0.97 and . <= $1 * $MIB * 1.03)"
}

# replay STATUS COMMAND: runs a command line from a report.
replay() {
    PATH=$BUILD/bin:$PATH run "$1" bash -c "$2"
}
