#!/usr/bin/env bash
# Cross-compiles, and runs what qemu-user allows: it has no NUMA calls, so there is no HBW setting.
# shellcheck source=install.sh
source "$(dirname "$0")/install.sh"

readonly SYSROOT=${DEPS:-$BUILD/deps}/aarch64
readonly CROSS=$BUILD/aarch64

build_for_aarch64() {
    need aarch64-linux-gnu-gcc
    [[ -d $SYSROOT ]] || skip "needs $SYSROOT: run 'make deps-dev'"
    run 0 fresh_make -C "$ROOT" aarch64 BUILD="$(realpath --relative-to="$ROOT" "$BUILD")" \
        STRICT=1 CFLAGS='-O1 -g'
}

as_aarch64() {
    "$ROOT/make/scripts/as-aarch64" "$SYSROOT" "$@"
}

test_it_builds_without_a_warning() {
    build_for_aarch64
    local binary
    for binary in bin/ompact lib/libompact.so lib/libompact-ref.so lib/ompact/shim.so; do
        run 0 readelf -h "$CROSS/$binary"
        has stdout 'Machine: +AArch64'
    done
    QEMU_LD_PREFIX=$SYSROOT run 0 "$SYSROOT/qemu" "$CROSS/bin/ompact" rules fallback.null
    has stdout null_fb
}

test_the_reference_passes_under_emulation() {
    build_for_aarch64
    as_aarch64 true || skip "this kernel has no binfmt_misc for user namespaces"
    run 0 as_aarch64 "$CROSS/bin/ompact" check reference --format json
    holds stdout '[.subjects[0].results[] | select(.verdict == "pass")] | length > 100'
}

run_tests
