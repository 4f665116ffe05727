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

# deps_on OS_RELEASE ARGUMENT...
deps_on() {
    echo "$1" >os-release
    env PATH="$PWD/bin" DEPS="$PWD/deps" CC=cc OS_RELEASE=os-release "$ROOT/make/scripts/deps" "${@:2}"
}

test_without_apt_the_packages_are_named() {
    bare_machine
    run 1 deps_on ID=arch get build check
    same "$(wc -l <stderr)" 1
    has stderr 'Debian packages: gcc .*jq .*libnuma-dev .*valgrind'
    [[ ! -e deps ]] || fail "it made a folder"
}

test_the_rhel_family_is_told_its_own_packages() {
    bare_machine
    run 1 deps_on $'ID="rocky"\nID_LIKE="rhel centos fedora"' get build check
    has stderr "'dnf install CUnit-devel elfutils-devel .* valgrind-devel', and build .* libfiu-dev$"
    run 1 deps_on ID=fedora verify check
    has stderr "'dnf install jq libxml2 procps-ng valgrind'$"
}

test_suse_is_told_its_own_packages_though_it_has_an_apt_get() {
    bare_machine
    ln -s "$(type -P false)" bin/apt-get
    run 1 deps_on $'ID="opensuse-leap"\nID_LIKE="suse opensuse"' get build check
    has stderr "'zypper install cunit-devel gcc .* libxml2-tools "
}

test_only_what_the_build_needs_stops_it() {
    bare_machine
    ln -s "$(type -P true)" bin/cc
    run 0 deps_on ID=rhel get build wanted check extra
    has stdout "the build can go on.*'dnf install clang .* jq "
}

# A kernel's image, and one module that zstd has packed, as Ubuntu's are.
kernel_with_zstd() {
    need zstd
    mkdir modules
    head -c 4096 /dev/zero >vmlinuz
    printf 'depends=\0' >9p.ko
    zstd -q 9p.ko -o modules/9p.ko.zst
}

test_modules_may_be_packed_by_zstd() {
    kernel_with_zstd
    run 0 "$ROOT/make/scripts/guest-kernel" vmlinuz modules kernel
    cmp 9p.ko kernel/01-9p.ko
}

test_a_module_that_cannot_be_unpacked_leaves_no_kernel() {
    kernel_with_zstd
    truncate -s 8 modules/9p.ko.zst
    run 1 "$ROOT/make/scripts/guest-kernel" vmlinuz modules kernel
    has stderr 'cannot unpack modules/9p.ko.zst'
    same "$(compgen -G 'kernel*')" ''
}

run_tests
