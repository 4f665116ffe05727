#!/usr/bin/env bash
# What an installed tree holds, and what its parts say.
# shellcheck source=install.sh
source "$(dirname "$0")/install.sh"

exports() {
    nm -D --defined-only "$BUILD/lib/$1" | awk '$2 != "A" { print $3 }' | sed 's/@.*//' | sort -u
}

declared_in_headers() {
    grep -ohE '\bompact_[a-z_]+\(' "$BUILD"/include/ompact/*.h | tr -d '(' | sort -u
}

# completes WORD...: what bash would offer for the last word, one to a line in stdout.
completes() {
    # shellcheck source=/dev/null
    source "$BUILD/share/bash-completion/completions/ompact"
    COMP_WORDS=("$OMPACT" "$@") COMP_CWORD=$#
    _ompact "$OMPACT" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}" >stdout
}

test_libraries_have_versioned_sonames() {
    local name
    for name in libompact.so libompact-ref.so; do
        run 0 readelf -d "$BUILD/lib/$name"
        has stdout "SONAME.*\[$name\.0\]"
        same "$(readlink "$BUILD/lib/$name")" "$name.0"
    done
}

test_the_reference_exports_only_openmp() {
    exports libompact-ref.so >names
    has names '^omp_alloc$'
    run 1 grep -vE '^(omp_|GOMP_|__kmpc_)' names
}

# Besides its own, it exports what it wraps: names that the libraries under it have too.
test_the_public_library_exports_only_what_it_declares_or_wraps() {
    local wrapped='^(omp_|GOMP_|__kmpc_|memkind_|hbw_|numa_|fiu_|cu[A-Z]|cuda|hip|_Zn|_Zd)'
    local others='^(mbind|move_pages|[gs]et_mempolicy)$'
    names_of_libc >known
    declared_in_headers >>known
    exports libompact.so >names
    has names '^ompact_'
    grep -vE "$wrapped|$others|^ompact_private_" names >rest
    run 1 grep -vxFf known rest
}

test_the_man_page_has_every_command_and_option() {
    need groff
    local command option
    run 0 groff -man -ww -Tascii -P-cbou -rLL=200n "$BUILD/share/man/man1/ompact.1"
    same "$(<stderr)" ''
    has stdout "$("$OMPACT" --version)"
    for command in $(commands); do
        awk -v name="$command" '/^ ? ? ?[^ ]/ { on = $2 == name } on' stdout >section
        for option in $(options_of "$command"); do
            has section "^ +(-., )?$option( |\$)"
        done
    done
    has section .
}

test_completion_offers_every_command_and_option() {
    local command
    completes ch
    same "$(<stdout)" check
    for command in $(commands); do
        completes "$command" --
        same "$(<stdout)" "$(options_of "$command")"
    done
}

test_completion_offers_values_but_leaves_a_programs_words_alone() {
    completes check --format j
    same "$(<stdout)" $'json\njunit'
    completes check ref
    same "$(<stdout)" reference
    completes rules fallback.nu
    has stdout '^fallback.null$'
    completes check --filter fallback.nu
    has stdout '^fallback.null$'
    completes run -- ./program --h
    same "$(<stdout)" ''
}

test_destdir_stages_and_uninstall_leaves_only_what_was_there() {
    export DESTDIR="$PWD/a stage"
    mkdir -p "$DESTDIR/usr/lib"
    touch "$DESTDIR/usr/lib/libother.so"
    (umask 077 && install_built /usr)

    run 0 "$DESTDIR/usr/bin/ompact" --version
    same "$(find "$DESTDIR" ! -type l ! -perm -o+r)" ''
    run 1 grep -rlF --exclude=kernel "$DESTDIR" "$DESTDIR"
    has "$DESTDIR/usr/lib/pkgconfig/ompact.pc" '^prefix=/usr$'
    lacks "$DESTDIR/usr/lib/pkgconfig/ompact.pc" rpath

    run 0 fresh_make -C "$ROOT" uninstall PREFIX=/usr DESTDIR="$DESTDIR"
    same "$(find "$DESTDIR" ! -type d -o -name '*ompact*')" "$DESTDIR/usr/lib/libother.so"
}

test_other_programs_are_never_offered_our_memkind() {
    local file
    for file in "$BUILD"/lib/*.so*; do
        run 0 readelf -d "$file"
        lacks stdout 'SONAME.*memkind'
    done
    same "$(find "$BUILD/lib" -name 'libmemkind*' ! -path '*/ompact/vendor/*')" ''
}

test_pkg_config_builds_programs_under_a_prefix_with_a_space() {
    need pkg-config
    install_built "$PWD/a prefix"
    export PKG_CONFIG_PATH="$PWD/a prefix/lib/pkgconfig"
    same "ompact $(pkg-config --modversion ompact)" "$("$OMPACT" --version)"

    find 'a prefix/include' -name '*.h' ! -name ref.h -printf '#include <%P>\n' >library.c
    echo 'int main(void) { ompact_heal(); }' >>library.c
    eval "${CC:-cc} library.c -o library $(pkg-config --cflags --libs ompact)"
    run 0 ./library

    cat >reference.c <<'EOF'
#include <ompact/ref.h>
extern void *omp_alloc(__SIZE_TYPE__, __UINTPTR_TYPE__);
int main(void) { return !omp_alloc(100, 1); }
EOF
    eval "${CC:-cc} reference.c -o reference $(pkg-config --cflags --libs ompact-ref)"
    run 0 ./reference
}

run_tests
