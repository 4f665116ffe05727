# shellcheck shell=bash
# shellcheck source=suites/self/observe/programs.sh
source "$(dirname "$0")/programs.sh"

GPU=(-L"$BUILD/helpers" "-Wl,-rpath,$BUILD/helpers" "-Wl,--no-as-needed" -lgpu-standin)

test_only_public_names_and_wrappers_are_exported() {
    need nm
    nm -D --defined-only "$BUILD/lib/libompact.so" | awk '{ print $3 }' | sort >exported
    grep -ho 'ompact_[a-z_]*(' "$ROOT"/harness/observe/include/ompact/*.h | tr -d '(' |
        sort -u >declared
    same "$(grep '^ompact_' exported | comm -23 - declared)" ompact_private_shim_control

    names_of_libc | sort -u >in_libc
    local wrapped='^(ompact_|omp_|GOMP_|__kmpc_|memkind_|hbw_|cuda|hip|_Z[nd]|fiu_fail$)'
    same "$(comm -23 exported in_libc | grep -Ev "$wrapped|numa_|mbind|move_pages|mempolicy" || true)" ''
}

test_the_library_has_a_versioned_soname_and_needs_only_the_c_runtime() {
    need readelf
    readelf -d "$BUILD/lib/libompact.so" >dynamic
    has dynamic 'soname: \[libompact\.so\.0\]'
    same "$(grep NEEDED dynamic | grep -Ev 'lib(c|dl|pthread|gcc_s)\.so|ld-linux' || true)" ''
}

test_without_the_macro_nothing_is_linked() {
    build macros.c -std=c99 -Wextra -Wpedantic
    run 0 ./program leak
    same "$(<stderr)" ''
}

test_the_ledger_names_leaks_and_stops_at_misuses() {
    build macros.c -DOMPACT_LEDGER "${LIBRARY[@]}"
    run 0 ./program
    same "$(<stderr)" ''

    run 0 ./program leak
    same "$(grep -c . stderr)" 2
    has stderr "$(line_of macros.c allocation): 300 bytes in 1 block$"

    ulimit -c 0
    run 134 ./program twice
    has stderr "$(line_of macros.c second): double free of 0x"
    has stderr "first freed at .*$(line_of macros.c first)$"
    has stderr "allocated at .*$(line_of macros.c allocation)$"

    run 134 ./program inside
    has stderr "$(line_of macros.c first): free of unknown pointer 0x"
    has stderr "inside a block allocated at .*$(line_of macros.c allocation)$"
}

test_a_deleted_vector_is_told_at_both_levels() {
    build vector.cpp -std=c++17 -ldl "${LIBRARY[@]}"
    passes ./program
}

test_a_programs_own_operator_new_stays_in_charge() {
    build own_new.cpp "${LIBRARY[@]}"
    passes ./program
}

test_libraries_that_are_loaded_late_are_counted() {
    build plugin.c -shared -fPIC "${GPU[@]}"
    mv program plugin.so
    build late.c "${LIBRARY[@]}" -ldl
    passes ./program libompact.so.0 ./plugin.so by-dlsym-too
}

test_the_library_itself_may_be_loaded_late() {
    build plugin.c -shared -fPIC "${GPU[@]}"
    mv program plugin.so
    build late.c -ldl -Wl,-z,now
    passes ./program "$BUILD/lib/libompact.so" ./plugin.so
}

test_a_runtime_may_come_first_on_the_link_line() {
    need_openmp gcc
    COMPILER=gcc build layers.c -fopenmp -no-pie -Wl,--no-as-needed -lgomp "${LIBRARY[@]}"
    passes ./program
}

test_runtimes_that_the_linker_dropped_are_loaded() {
    need_openmp gcc
    COMPILER=gcc build only_wrapped.c -fopenmp "${LIBRARY[@]}" -Wl,--as-needed -lmemkind
    passes ./program
}

test_an_openmp_block_counts_once_in_each_runtime() {
    need_openmp gcc
    COMPILER=gcc build layers.c -fopenmp "${LIBRARY[@]}"
    passes ./program
    passes "$OMPACT" run --subject reference -- ./program
    need_openmp clang
    COMPILER=clang build layers.c -fopenmp "${LIBRARY[@]}"
    passes ./program
}

test_run_reports_regions_as_a_tree() {
    build regions.c "${LIBRARY[@]}"
    run 137 "$OMPACT" run --output run.json -- sh -c ./program
    holds run.json '[.regions[] | [.depth, .name, .visits]] ==
        [[0, "", 0], [1, "solve", 2], [2, "child", 1], [2, "<step>", 3], [1, "write", 1]]'
    holds run.json '.regions[] | select(.name == "solve").sources |
        map([.source, .calls, .bytes_allocated]) == [["total", 4, 3050], ["malloc", 4, 3050]]'

    run 0 "$OMPACT" report run.json
    has stdout ' 3 +0 .* total +\. \. <step>$'
    jq '.regions += .regions[1:]' run.json >long.json
    run 0 "$OMPACT" report long.json
    same "$(grep -c '<step>$' stdout)" 2
    run 0 "$OMPACT" report --format html run.json
    has stdout '&lt;step&gt;'

    run 137 "$OMPACT" run --output other.json -- ./program
    run 0 "$OMPACT" report --output both.json run.json other.json
    holds both.json '.regions | length == 5 and any(.name == "<step>" and .sources[0].calls == 6)'
}

test_run_counts_the_sources_of_a_program_that_knows_nothing_of_it() {
    build plugin.c -Dplugin_work=main "${GPU[@]}"
    run 0 "$OMPACT" run --output run.json -- ./program
    holds run.json '.regions[0].sources | map({ (.source): .bytes_freed }) | add |
        .malloc >= 100 and .malloc < 2000 and .["gpu/device"] == 2000 and .total == .malloc + 2000'
}

test_a_registration_cache_goes_stale_without_the_hooks() {
    run 1 "$BUILD/apps/registration_cache"
    has stdout "wrote 'third', sent '(first|second)': the cache is stale"
    passes "$BUILD/apps/registration_cache" --hooks
    has stdout '^3 registrations for 6 sends'
}

run_tests
