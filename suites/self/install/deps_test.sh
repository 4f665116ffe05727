#!/usr/bin/env bash
# shellcheck source=install.sh
source "$(dirname "$0")/install.sh"

# A machine with a shell and little else.
bare_machine() {
    local name
    mkdir bin
    for name in bash dirname grep paste rm sort uname; do
        ln -s "$(command -v "$name")" bin
    done
}

test_a_missing_header_stops_make_with_one_line() {
    mkdir broken
    echo '#error' >broken/jansson.h
    run 2 fresh_make -C "$ROOT" BUILD="$PWD/build" CPPFLAGS="-I$PWD/broken" \
        "$PWD/build/obj/harness/base/text.o"
    same "$(grep -v '^make' stderr)" "ompact: missing libjansson-dev: run 'make deps'"
    lacks stdout CC
}

test_without_apt_the_packages_are_named() {
    bare_machine
    run 1 env PATH="$PWD/bin" DEPS="$PWD/deps" CC=cc "$ROOT/make/scripts/deps" get build check
    same "$(wc -l <stderr)" 1
    has stderr 'Debian packages: gcc .*jq .*libmemkind-dev .*valgrind'
    [[ ! -e deps ]] || fail "it made a folder"
}

run_tests
