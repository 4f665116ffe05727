# shellcheck shell=bash
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

UNDER=$BUILD/helpers/under-shim
OPENED=$BUILD/helpers/shim-opened
LINKED=$BUILD/helpers/shim-linked

finds() {
    run 0 "$UNDER" worker "$1" "${4:-$OPENED}" kind "$2"
    same "$(<stdout)" "$3"
}

real_memkind() {
    ldd "$LINKED" | awk '/libmemkind/ { print $3 }'
}

test_each_setting_shows_its_machine_under_both_names() {
    for name in libmemkind.so libmemkind.so.0; do
        finds hbw "$name" 'hbw available, reached'
        finds no-hbw "$name" 'hbw unavailable, reached'
        finds no-memkind "$name" 'not found'
    done
}

test_a_memkind_on_the_openers_own_path_changes_nothing() {
    cp "$(real_memkind)" libmemkind.so
    "$CC" -I"$ROOT" -D_GNU_SOURCE "$ROOT/suites/self/shim/opened_helper.c" -o opener -ldl \
        -Wl,--disable-new-dtags,-rpath,"$PWD"
    finds hbw libmemkind.so 'hbw available, reached' ./opener
    finds no-memkind libmemkind.so 'not found' ./opener
    finds no-memkind "$PWD/libmemkind.so" 'not found'
}

test_hbw_is_withheld_from_a_machine_that_has_it() {
    run 0 "$UNDER" program no-hbw env MEMKIND_HBW_NODES=0 "$LINKED"
    has stdout 'hbw refused'
}

test_hbw_is_served_where_mbind_is_forbidden() {
    "$BUILD/helpers/shim-forbid" mbind true || skip 'seccomp filters are not allowed here'
    run 0 "$BUILD/helpers/shim-forbid" mbind "$UNDER" worker hbw "$LINKED"
    has stdout 'hbw served'
}

test_the_callers_variables_do_not_reach_a_worker() {
    MEMKIND_HBW_NODES=99 finds hbw libmemkind.so 'hbw available, reached'
}

test_a_program_that_links_memkind_gets_all_of_it() {
    run 0 "$OMPACT" run -- "$LINKED"
    has stdout '^version [1-9][0-9]+, hbw served'
}

test_paths_may_have_spaces() {
    mkdir -p 'a tree/bin' 'a tree/lib' 'a scratch'
    cp "$UNDER" 'a tree/bin/'
    ln -s "$BUILD/lib/ompact" 'a tree/lib/'
    UNDER='a tree/bin/under-shim'
    TMPDIR="$PWD/a scratch" finds hbw libmemkind.so 'hbw available, reached'
    TMPDIR="$PWD/a scratch" finds no-memkind libmemkind.so 'not found'
    same "$(<stderr)" ''
}

test_a_scratch_folder_that_the_loader_would_split_is_refused() {
    mkdir a:b
    TMPDIR=$PWD/a:b run 2 "$UNDER" worker hbw true
    has stderr 'set TMPDIR'
}

test_a_missing_shim_is_named() {
    mkdir bin
    cp "$UNDER" bin/
    run 2 bin/under-shim worker no-memkind true
    has stderr 'cannot read .*/lib/ompact/.*\.so'
}

test_every_point_is_listed_and_documented() {
    run 0 "$OMPACT" run --list-points
    has stdout '^memkind/hbw_preferred$'
    local point
    while read -r point; do
        has "$ROOT/docs/faults.md" "\`$point\`"
    done < <(sed -E 's,^(memkind|available)/.*,\1/KIND,' stdout | sort -u)
}

test_no_file_of_ours_bears_memkinds_name() {
    same "$(find "$BUILD/lib" -name 'libmemkind*' ! -path '*/vendor/*')" ''
}

run_tests
