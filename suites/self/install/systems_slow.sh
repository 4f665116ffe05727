#!/usr/bin/env bash
# The README's first command on new Debian systems, and a bundle on one with glibc 2.28.
# shellcheck source=install.sh
source "$(dirname "$0")/install.sh"

SYSTEMS=$(mktemp -d)
trap 'rm -rf --one-file-system "$SYSTEMS"' EXIT
readonly NOBODY=65534

# inside SYSTEM USER COMMAND...: the mounts end with the command.
inside() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --mount bash -c '
        mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys" &&
            exec env -i ${http_proxy:+"http_proxy=$http_proxy"} PATH=/usr/sbin:/usr/bin:/sbin:/bin \
                chroot --userspec="$1:$1" "$0" "${@:2}"' "$SYSTEMS/$1" "${@:2}"
}

machines_mirror() (
    DEPS=$SYSTEMS/host
    # shellcheck source=make/scripts/apt.sh
    source "$ROOT/make/scripts/apt.sh"
    apt_prepare >&2
    debian_mirror
)

# new_debian CODENAME USER: a system with apt and make, and with our sources in /src.
new_debian() {
    local system=$SYSTEMS/$1 mirror
    ((EUID == 0)) || skip "only root can make a system"
    need mmdebstrap
    unshare --mount true || skip "there are no mount namespaces here"
    mirror=$(machines_mirror)
    [[ -n $mirror ]] || skip "apt has no source of Debian"

    run 0 mmdebstrap --variant=apt --include=make --dpkgopt=force-unsafe-io \
        --keyring=/usr/share/keyrings/debian-archive-keyring.gpg "$1" "$system" "$mirror"
    # No package may start a service.
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$system/usr/sbin/policy-rc.d"
    run 0 fresh_make -C "$ROOT" dist BUILD="$PWD"
    mkdir "$system/src"
    tar xf ompact-*.tar.gz -C "$system/src" --strip-components=1
    chown -R "$2" "$system/src"
}

# withhold SYSTEM PACKAGES: apt then has no version of them to offer.
withhold() {
    printf 'Package: %s\nPin: version *\nPin-Priority: -1\n' "$2" \
        >"$SYSTEMS/$1/etc/apt/preferences.d/withheld"
}

# reports SYSTEM USER
reports() {
    run 0 inside "$1" "$2" make -C /src -j"$(nproc)" deps report CFLAGS=-O0
    cp "$SYSTEMS/$1/src/build/report.json" .
    holds report.json '.subjects[0] | .name == "reference" and all(.results[]; .verdict != "fail")'
    holds report.json '[.subjects[0].results[] | select(.verdict == "pass" and .setting == "hbw")]
                       | length > 100'
}

new_debian_11() {
    new_debian bullseye 0
    withhold bullseye 'clang* libomp* g++ gfortran qemu* linux-image-*'
}

test_debian_11_as_root_with_optional_packages_withheld() {
    new_debian_11
    reports bullseye 0
    has stdout 'going on without: clang g\+\+ gfortran libomp-dev qemu-system-x86$'
    has stdout 'going on without a kernel'
    # These depend most on the loader, which works differently before glibc 2.34.
    local tests=(suites/self/{observe/region_test.c,kernel/model_test.sh}
        suites/self/program/{capacity,job_script}_test.sh)
    run 0 inside bullseye 0 make -C /src -j"$(nproc)" check CFLAGS=-O0 TESTS="${tests[*]}"
}

test_debian_13_without_root_takes_the_memkind_of_12() {
    new_debian trixie "$NOBODY"
    withhold trixie 'clang* libomp* g++ gfortran qemu*'
    reports trixie "$NOBODY"
    holds report.json 'any(.subjects[]; .path | test("libgomp"))'
    has stdout "Taking libmemkind-dev from Debian's release bookworm"
    [[ -f $SYSTEMS/trixie/src/build/lib/ompact/vendor/libmemkind.so.0 ]] || fail "it has no memkind"
    [[ -f $SYSTEMS/trixie/src/build/lib/ompact/kernel/kernel ]] || fail "it has no kernel"
}

skipped() {
    jq -r '.subjects[0].results[] | select(.verdict == "skip") | .case' "$1"
}

# The recipe of docs/install.md. The cluster has glibc, libgcc and libgomp, and nothing else.
test_the_bundle_on_glibc_2_28() {
    local debian=$SYSTEMS/bullseye cluster=$SYSTEMS/cluster
    need micromamba
    [[ -d $debian/src ]] || new_debian_11
    run 0 micromamba create --quiet --yes --prefix "$PWD/conda" --channel conda-forge --no-deps \
        sysroot_linux-64=2.28 kernel-headers_linux-64=4.18 libgomp=16.2.0 libgcc=16.2.0
    cp -a conda/x86_64-conda-linux-gnu/sysroot "$debian/old"
    run 0 inside bullseye 0 make -C /src -j"$(nproc)" deps bundle BUILD=build/old CFLAGS=-O0 \
        GLIBC_SYSROOT=/old
    has stdout 'needs glibc 2\.28 or later'

    cp -a "$debian/old" "$cluster"
    mkdir -p "$cluster"/{proc,dev,sys,tmp,opt}
    cp conda/lib/libgomp.so.1.0.0 "$cluster/lib64/libgomp.so.1"
    cp conda/lib/libgcc_s.so.1 "$cluster/lib64"
    tar xf "$debian"/src/build/old/ompact-*.tar.gz -C "$cluster/opt" --strip-components=1

    run 0 inside cluster 0 /opt/bin/ompact check reference --host /lib64/libgomp.so.1 -o /tmp/old.json
    mv "$cluster/tmp/old.json" .
    holds old.json '[.subjects[0].results[] | select(.verdict == "pass")] | length > 300'
    OMPACT_MEMKIND=stand-in run 0 "$OMPACT" check reference --host conda/lib/libgomp.so.1.0.0 \
        --format json
    same "$(skipped old.json)" "$(skipped stdout)"
}

run_tests
