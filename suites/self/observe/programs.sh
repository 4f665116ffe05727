# shellcheck shell=bash
# Building and running the programs beside this file, as a user of the library would.
# shellcheck source=suites/self/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PROGRAMS=$ROOT/suites/self/observe/programs
# shellcheck disable=SC2034 # For the scripts that source this.
LIBRARY=(-L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib" "-Wl,--no-as-needed" -lompact)

# build FILE FLAGS...: makes ./program, with $COMPILER if that is set.
build() {
    local compiler=${COMPILER:-$CC}
    [[ $1 != *.cpp ]] || compiler=g++
    need "$compiler"
    "$compiler" -g -fno-builtin -pthread -Wall -Werror -D_GNU_SOURCE -I"$ROOT/harness/observe/include" \
        "$PROGRAMS/$1" -o program "${@:2}"
}

# passes COMMAND...: and turns its status 77 into a skip.
passes() {
    local status=0
    "$@" >stdout 2>stderr || status=$?
    ((status != SKIP_STATUS)) || skip 'this level of hooks does not work here'
    ((status == 0)) || fail "status $status from: $*"
}

# line_of FILE WORD: where the comment /* WORD */ is.
line_of() {
    echo "$1:$(grep -n "/\* $2 \*/" "$PROGRAMS/$1" | cut -d: -f1)"
}
