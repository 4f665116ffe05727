# shellcheck shell=bash
# For the tests of the machine that a program is shown.

# shellcheck source=suites/self/program/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../program/common.sh"

HERE=$ROOT/suites/self/topology
TWO_SOCKETS=$ROOT/fixtures/machines/two-sockets.txt
export HERE TWO_SOCKETS

place() {
    built "$HERE/place.c" "${CC:-cc}" -lmemkind -lnuma -ldl
}

# on_two_sockets STATUS COMMAND...: each has 16 MiB of HBW. The report is in r.json.
on_two_sockets() {
    run "$1" "$OMPACT" run --machine "$TWO_SOCKETS" --hbw 16M --output r.json -- "${@:2}"
}

printed() {
    same "$(paste -sd '|' stdout)" "$1"
}
