# shellcheck shell=bash
# The stand-in where it serves the kinds itself, and the choice between it and the real memkind.
# shellcheck source=suites/self/program/common.sh
source "$(dirname "$0")/../program/common.sh"

KINDS=$BUILD/lib/ompact/standin-kinds.so
CASE=(check "$BUILD/fixtures/broken/memkind_result_unchecked.so" --filter starvation/predefined_source_dry/omp_alloc@hbw)

# A copy of the tree whose loader finds no memkind, but for what the test adds.
tree_without_memkind() {
    mkdir -p bin lib/ompact hidden
    cp "$OMPACT" bin
    ln -s "$BUILD"/lib/*.so* lib
    ln -s "$BUILD"/lib/ompact/{shim,hide,standin}* lib/ompact
    touch hidden/libmemkind.so{,.0}
    export LD_LIBRARY_PATH=$PWD/hidden${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    unset OMPACT_MEMKIND
}

test_each_kind_is_bound_as_memkind_binds_it() {
    need_real_memkind
    local nodes
    for nodes in UNRELATED=0 MEMKIND_{HBW,DAX_KMEM}_NODES=0; do
        env "$nodes" "$BUILD/helpers/shim-kinds" "$REAL" >real
        env "$nodes" "$BUILD/helpers/shim-kinds" "$KINDS" >standin
        # Where two things are missing, the deprecated kinds name the other one.
        sed -Ei 's/(GBTLB: status -)[0-9]+/\1/' real standin
        diff real standin
    done
    has standin '^MEMKIND_DAX_KMEM: status 0'
}

test_our_declarations_agree_with_memkinds() {
    need_real_memkind
    local name ours=$ROOT/harness/shim/standin/include
    {
        printf '#include <%s.h>\n' hbwmalloc memkind stdio
        echo 'int main(void) {'
        grep -hoP '^    \K(MEMKIND_(SUCCESS|ERROR)|HBW_)\w*|^enum { \K\w+' "$ours"/*.h | while read -r name; do
            printf 'printf("%s %%d\\n", %s);\n' "$name" "$name"
        done
        echo '}'
    } >constants.c
    "$CC" constants.c -o theirs
    "$CC" -I"$ours" constants.c -o ours
    run 0 ./ours
    has stdout '^HBW_PAGESIZE_1GB 4'
    same "$(<stdout)" "$(./theirs)"
}

test_faults_reach_a_subject_and_each_format_says_what_was_underneath() {
    OMPACT_MEMKIND=stand-in run 1 "$OMPACT" "${CASE[@]}" -o r.json -o r.html
    has stdout 'memkind +stand-in'
    has r.html 'memkind</dt><dd>stand-in'
    holds r.json '.subjects[0] | .memkind == "stand-in" and
        any(.results[]; .verdict == "fail" and .setting == "hbw" and (.fault | test("memkind/")))'
}

test_a_program_runs_out_of_hbw_and_each_format_says_what_was_underneath() {
    export OMPACT_MEMKIND=stand-in
    steps 137 --hbw 8M --output r.html -- kind HBW fill 16 1024
    holds r.json ".memkind == \"stand-in\" and (.nodes[0].peak | $(about 8))"
    has r.html 'memkind</dt><dd>stand-in'
    run 0 "$OMPACT" report r.json
    has stdout 'memkind +stand-in'
    run 0 "$OMPACT" run --setting no-memkind -- true
    has stderr 'memkind +hidden'
}

test_it_is_used_where_no_memkind_can_be_loaded() {
    tree_without_memkind
    run 1 bin/ompact "${CASE[@]}"
    has stdout 'memkind +stand-in'
    OMPACT_MEMKIND=real run 2 bin/ompact "${CASE[@]}"
    has stderr 'no libmemkind.so.0 can be loaded'
}

test_the_real_one_is_used_from_a_named_prefix() {
    need_real_memkind
    tree_without_memkind
    ln -s "$REAL" lib/ompact/named-memkind.so
    run 1 bin/ompact "${CASE[@]}"
    has stdout 'memkind +real'
    ln -sf "$PWD/hidden/libmemkind.so.0" lib/ompact/named-memkind.so
    run 0 bin/ompact run -- true
    has stderr 'named-memkind.so leads to cannot be loaded'
    has stderr 'memkind +stand-in'
}

test_the_build_links_a_named_prefix_into_the_tree() {
    mkdir -p prefix/lib64
    local make=(env -u MAKEFLAGS make -C "$ROOT" BUILD="$PWD/build" MEMKIND_PREFIX="$PWD/prefix" named-memkind)
    run 2 "${make[@]}"
    has stderr 'no lib/libmemkind.so.0 in MEMKIND_PREFIX'
    touch prefix/lib64/libmemkind.so.0
    run 0 "${make[@]}"
    same "$(readlink build/lib/ompact/named-memkind.so)" "$PWD/prefix/lib64/libmemkind.so.0"
}

test_an_unknown_choice_is_refused() {
    OMPACT_MEMKIND=fake run 2 "$OMPACT" "${CASE[@]}"
    has stderr "OMPACT_MEMKIND is 'fake'"
}

test_results_with_different_ones_are_kept_apart() {
    local shard
    for shard in 1 2; do
        OMPACT_MEMKIND=stand-in run 0 "$OMPACT" check reference --filter pool/oversize/omp_alloc \
            --shard "$shard/2" -o "$shard.json"
    done
    jq '.subjects[0].memkind = "real"' 2.json >other.json
    run 2 "$OMPACT" report 1.json other.json
    has stderr 'the memkind underneath differs'
}

test_a_setting_whose_cases_were_all_skipped_is_not_named() {
    run 0 "$OMPACT" check reference --filter pool/oversize/omp_alloc -o r.json
    jq '(.subjects[0].results[] | select(.setting != "no-hbw") | .verdict) = "skip"' r.json >skipped.json
    run 0 "$OMPACT" report skipped.json
    has stdout 'in setting no-hbw$'
}

run_tests
