# shellcheck shell=bash
# What the tests of the guest share.

# shellcheck source=../lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

need_guest() {
    [[ $(uname -m) == x86_64 ]] || skip "the guest is for x86-64"
    need qemu-system-x86_64
    [[ -e $BUILD/lib/ompact/kernel/kernel ]] || skip "no kernel was unpacked: run 'make deps'"
}

in_guest() {
    "$BUILD/tests/in-guest" "$@"
}

# Waits until a background command has written a line to a FIFO, which it has as its output.
await_line() {
    local line
    read -r -t 300 line <&"$1" || fail "the guest said nothing"
    same "$line" "$2"
}
