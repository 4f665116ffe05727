#!/usr/bin/env bash
# The three ways to install, each used by an ordinary user once the sources are gone.
# shellcheck source=install.sh
source "$(dirname "$0")/install.sh"

as_user() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${drop[@]}" env -i PATH=/usr/bin:/bin "$@"
}

# works_from PREFIX
works_from() {
    local ompact=$1/bin/ompact
    mkdir -p work
    cp "$BUILD/tests/exhaust" work
    chmod -R a+rX,a-w work "$1"
    chmod a+rx .
    cd work

    run 0 as_user "$ompact" check reference --filter 'fallback.*' --format json
    holds ../stdout '[.subjects[0].results[] | select(.verdict == "pass")] | length > 10'
    holds ../stdout ".subjects[0].path | startswith(\"$1/lib/\")"
    run 0 as_user "$ompact" sweep reference --shard 1/8 --format json
    holds ../stdout 'any(.subjects[0].results[]; .verdict == "pass")'
    run 137 as_user "$ompact" run --hbw 8M -- ./exhaust 16 MEMKIND_HBW
    has ../stderr 'exhaust\.c:[0-9]+'
    run 0 as_user "$ompact" fuzz reference --seconds 1 --format json
    holds ../stdout 'any(.subjects[0].results[]; .verdict == "pass")'
    cd ..
}

test_from_the_source_tarball_with_clang_and_the_users_flags() {
    need clang
    run 0 fresh_make -C "$ROOT" dist BUILD="$PWD"
    tar xf ompact-*.tar.gz
    rm ompact-*.tar.gz
    run 0 fresh_make -C ompact-*/ install PREFIX="$PWD/a prefix" CC=clang \
        CFLAGS='-O0 -frecord-command-line' LDFLAGS=-Wl,--build-id=0xfeedface
    rm -rf ompact-*/

    local binary
    for binary in bin/ompact lib/libompact.so lib/libompact-ref.so; do
        run 0 readelf --notes --string-dump=.GCC.command.line "a prefix/$binary"
        has stdout 'Build ID: feedface'
        has stdout 'clang.* -O *0'
    done
    works_from "$PWD/a prefix"
}

test_from_a_clone_in_a_folder_with_a_space() {
    [[ -e $ROOT/.git ]] || skip "this is no checkout"
    git clone --quiet --depth 1 "file://$ROOT" 'the clone' 2>stderr
    run 0 fresh_make -C 'the clone' install PREFIX="$PWD/it's here" CFLAGS=-O0
    rm -rf 'the clone'
    works_from "$PWD/it's here"
}

test_from_the_bundle_after_a_move() {
    need patchelf
    DEPS=${DEPS:-$BUILD/deps} run 0 env -C "$ROOT" make/install/bundle "$BUILD" "$PWD/made"
    mv made "a bundle"

    local binary
    for binary in bin/ompact lib/libompact.so lib/ompact/vendor/libmemkind.so.0; do
        run 0 env -u LD_LIBRARY_PATH ldd "$PWD/a bundle/$binary"
        mv stdout libraries
        run 1 grep -vE '=> .*/a bundle/|^\s(linux-vdso|lib(c|m|gcc_s)\.so|/lib)' libraries
    done
    [[ -n $(ls 'a bundle/share/doc/ompact/vendor') ]] || fail "it carries no licences"
    works_from "$PWD/a bundle"
}

run_tests
