#!/usr/bin/env bash
# `ompact run`: the field reports, languages and compilers, faults, reports and bad input.
# shellcheck source=suites/self/program/common.sh
source "$(dirname "$0")/common.sh"

memkind_app() { built "$APPS/$1.c" "${CC:-cc}" -lmemkind; }
openmp_app() { built "$APPS/$1.c" "${2:-${CC:-cc}}" -fopenmp; }

need_libomp() {
    need_openmp clang
}

test_field_report_killed_on_touch() {
    run 137 "$OMPACT" run --hbw 64M -- "$(memkind_app killed_on_touch)"
    [[ ! -s stdout ]] || fail 'the report is in the output'
    has stderr "ran out at .*$(line_of "$APPS/killed_on_touch.c" 'fields.i. = ')"
    has stderr " 40(\.0)? MiB .*$(line_of "$APPS/killed_on_touch.c" 'mesh = ')"
    has stderr 'seed +1'
    lacks stderr ' $'
    replay 137 "$(sed -n 's/^  replay *//p' stderr)"
}

test_a_program_without_lines_is_told_how_to_get_them() {
    strip --strip-debug -o bare "$(steps_program)"
    run 137 "$OMPACT" run --hbw 1M -- ./bare fill 2 1024
    has stderr 'ran out at bare\+0x'
    has stderr 'build with -g'
}

test_a_request_that_names_no_kind_is_reported_so() {
    steps 0 --hbw 1M -- kindless
    has stdout '^refused'
    holds r.json '.sites[0].request == "memkind (no kind)"'
}

test_field_report_silent_spill() {
    need_libomp && need_openmp "${CC:-cc}"
    run 0 "$OMPACT" run --hbw 64M --subject clang -- "$(openmp_app silent_spill)"
    has stdout '^24 of 24'
    has stderr 'Spilled to ordinary memory'
    has stderr 'enough .*--hbw 97M'
}

test_the_reference_sees_the_spill_and_returns_null() {
    need_openmp "${CC:-cc}"
    run 0 "$OMPACT" run --hbw 18M --subject reference --output r.json -- "$(openmp_app silent_spill)"
    has stdout '^4 of 24'
    holds r.json '.nodes[0].exhaustion.outcome == "null" and .sites[0].spilled_bytes == 0'
}

test_field_report_no_fallback() {
    need_libomp
    run 139 "$OMPACT" run --fail memkind/hbw_preferred -- "$(openmp_app no_fallback clang)"
    has stderr "1 .*$(line_of "$APPS/no_fallback.c" omp_alloc) +omp_alloc .omp_high_bw_mem_alloc"
    has stderr "at .*$(line_of "$APPS/no_fallback.c" 'values.i. = i')"

    run 0 "$OMPACT" run --fail memkind/hbw_preferred --subject reference --output r.json -- \
        "$(openmp_app no_fallback clang)"
    holds r.json '.sites[0] | .fell_back == 1 and .fell_back_bytes == 524288'
}

test_field_report_no_hbw_node() {
    run 1 "$OMPACT" run --hbw 0 -- "$(memkind_app no_hbw_node)"
    has stderr 'there is no HBW node'
    has stderr "$(line_of "$APPS/no_hbw_node.c" memkind_malloc)"
    run 0 "$OMPACT" run --hbw 2M -- "$(memkind_app no_hbw_node)"
}

test_the_allocate_clause_of_both_compilers() {
    local compiler
    need_libomp && need_openmp gcc
    for compiler in gcc clang; do
        run 0 "$OMPACT" run --hbw 4M --subject clang --output r.json -- \
            "$(built "$PROGRAMS/clause.c" "$compiler" -fopenmp)"
        holds r.json ".nodes[0] | (.enough | $(about 6)) and (.exhaustion.where | test(\"clause.c:\"))"
    done
}

test_cxx_is_told_its_own_line_and_not_the_library_s() {
    need g++
    g++ -E "$PROGRAMS/vector.cpp" >/dev/null || skip "memkind's C++ headers are not installed"
    run 0 "$OMPACT" run --hbw 8M -- "$(built "$PROGRAMS/vector.cpp" g++ -lmemkind)"
    has stderr "ran out at .*$(line_of "$PROGRAMS/vector.cpp" 'the request')"
}

test_fortran() {
    need_openmp gfortran omp_aligned_alloc
    run 3 "$OMPACT" run --hbw 8M --subject reference -- "$(built "$PROGRAMS/field.f90" gfortran -fopenmp)"
    has stderr "ran out at .*$(line_of "$PROGRAMS/field.f90" 'the request')"
    has stderr 'omp_high_bw_mem_space, null_fb'
    run 0 "$OMPACT" run --hbw 16M --subject reference -- "$(built "$PROGRAMS/field.f90" gfortran)"
}

test_a_runtime_that_never_asks_memkind_is_named() {
    need_openmp "${CC:-cc}"
    cat >deaf.c <<'END'
#include <stdlib.h>
void *omp_alloc(size_t size, size_t allocator) { return malloc(size); }
void omp_free(void *block, size_t allocator) { free(block); }
END
    ${CC:-cc} -shared -fPIC -o 'lib deaf.so' deaf.c
    run 0 "$OMPACT" run --hbw 1M --subject './lib deaf.so' --output r.json -- "$(openmp_app careful)"
    has stderr 'warning: .*deaf.so never asked memkind.*--subject reference'
    holds r.json '.warnings | length == 1'
}

test_a_subject_that_served_nothing_is_named() {
    need_openmp "${CC:-cc}"
    echo 'int omp_get_thread_num(void) { return 0; }' | ${CC:-cc} -shared -fPIC -x c -o old.so -
    run 0 "$OMPACT" run --subject ./old.so -- "$(openmp_app careful)"
    has stderr 'The subject has no omp_alloc'
}

test_a_static_program_is_named() {
    echo 'int main(void) { return 4; }' | ${CC:-cc} -static -x c -o alone - || skip 'no static libc'
    run 4 "$OMPACT" run --hbw 1M -- ./alone
    has stderr 'alone is statically linked'
    run 77 "$OMPACT" sweep -- ./alone
    has stdout 'statically linked'
}

test_a_run_that_tested_nothing_says_so() {
    run 0 "$OMPACT" run --hbw 1M --fail memkind/hbw -- true
    has stderr 'No request for HBW was seen'
    has stderr 'No fault fired'
}

test_faults_repeat_by_their_seed() {
    steps 0 --fail memkind/hbw:3 -- take 9 4
    has stdout '^NULL after 2$'
    local seed outcomes=()
    for seed in 5 5 6 7; do
        steps 0 --fail memkind/hbw:2% --seed "$seed" -- take 2000 4
        has stderr "seed $seed"
        outcomes+=("$(<stdout)")
    done
    same "${outcomes[0]}" "${outcomes[1]}"
    [[ ${outcomes[1]} != "${outcomes[2]}" || ${outcomes[2]} != "${outcomes[3]}" ]] || fail 'one outcome'
}

test_faults_spare_the_shell_around_the_program() {
    run 0 "$OMPACT" run --fail memory -- sh -c "echo shell; '$(steps_program)' take 1 4"
    same "$(xargs <stdout)" 'shell NULL after 0'
}

test_leaks_are_listed_by_line_and_once_across_fork() {
    steps 0 --leaks -- take 2 8 free take 3 4 fork wait
    holds r.json "[.sites[] | select(.leaked > 0) | [.leaked, .leaked_bytes]] == [[3, 12288]]"
    steps 0 --leaks -- take 2 8 free
    holds r.json '.leaks_sought and all(.sites[]; .leaked == 0)'
}

test_streams_and_status_are_the_program_s() {
    echo in >input
    run 7 "$OMPACT" run --format json -- sh -c 'cat; exit 7' <input
    same "$(<stdout)" in
    holds stderr '.command == "run" and .endings[0].status == 7'
}

test_nothing_is_left_behind() {
    need_libomp
    mkdir 'a temporary'
    TMPDIR="$PWD/a temporary" run 137 "$OMPACT" run --hbw 5M --when-full kill --output r.json -- \
        "$(openmp_app silent_spill clang)"
    same "$(ls -A 'a temporary')" ''
    same "$(find /dev/shm -name "__KMP_REGISTERED_LIB_$(jq '.processes[0].pid' r.json)_*")" ''
}

test_the_report_is_written_even_if_ompact_is_killed() {
    local program
    program=$(steps_program)
    mkdir temporary
    mkfifo output
    TMPDIR=$PWD/temporary "$OMPACT" run --output r.json -- "$program" fill 3 1024 say up pause >output &
    {
        read -r
        kill -KILL $!
        cat
    } <output
    holds r.json '.endings[0].signal == "SIGKILL" and .sites[0].calls == 3'
    same "$(ls -A temporary)" ''
}

test_the_page_stands_alone_and_keeps_text_as_text() {
    steps 0 --hbw 4M --output page.html -- kind HBW_PREFERRED fill 6 1024 say '<script>"&'
    has page.html '<svg .*Timeline'
    has page.html '&lt;script&gt;'
    lacks page.html '<script|https?:|src='
    run 0 "$OMPACT" report r.json --output again.html
    same "$(grep -c 'class="reading"' again.html)" "$(jq '.nodes[0].timeline | length' r.json)"
}

test_any_seed_is_stored_exactly() {
    local seed
    for seed in 7 9223372036854775807 '"9223372036854775808"' '"18446744073709551615"'; do
        steps 0 --seed "${seed//\"/}" --
        has r.json "^ \"seed\": $seed,"
        run 0 "$OMPACT" report r.json
        has stdout "seed +${seed//\"/}\$"
    done
    # As the first release wrote the largest one.
    sed -i 's/"seed": .*/"seed": null,/' r.json
    run 0 "$OMPACT" report r.json
    has stdout 'seed +18446744073709551615$'
}

test_bad_reports_are_refused() {
    steps 0 -- take 1 4
    run 2 "$OMPACT" report r.json r.json
    has stderr 'repeats a run'
    jq '.format = 2' r.json >newer.json
    run 2 "$OMPACT" report newer.json
    has stderr 'newer.json: .*only format 1'
    jq '.sites[0].calls = "many"' r.json >odd.json
    run 2 "$OMPACT" report odd.json
    has stderr 'site 1: "calls" is not a whole number'
    head -c 99 r.json >cut.json
    run 2 "$OMPACT" report r.json cut.json
    has stderr 'cut.json:[0-9]+:'
}

test_bad_usage_is_refused_before_the_program_runs() {
    local bad
    for bad in '--hbw lots' '--when-full null' '--hbw 1M --when-full never' '--fail nowhere' \
        '--fail site/xyz' '--fail site/12:5%' '--subject ./missing.so' '--format tap' \
        '--output missing/r.json' '--hbw 1M --setting no-hbw' 'stray'; do
        # shellcheck disable=SC2086 # Several words.
        run 2 "$OMPACT" run $bad -- touch ran
        has stderr '^ompact: '
    done
    [[ ! -e ran ]] || fail 'the program ran'
    run 2 "$OMPACT" run -- ./missing
    has stderr 'cannot run ./missing: No such file'
}

test_a_place_is_not_read_from_the_name_of_its_file() {
    cp "$PROGRAMS/steps.c" 'odd+0x1 (copy).c'
    run 0 "$OMPACT" run --hbw 1M --output r.json -- \
        "$(built 'odd+0x1 (copy).c' "${CC:-cc}" -O0 -lmemkind -lnuma -ldl)" kind HBW_PREFERRED fill 2 1024
    run 0 "$OMPACT" report r.json
    has stdout 'from odd\+0x1 \(copy\)\.c:[0-9]+'
    lacks stdout 'build with -g'
}

test_a_report_that_cannot_be_written_is_rescued() {
    TMPDIR=$PWD run 99 "$OMPACT" run --output /dev/full -- "$(steps_program)" take 1 4
    has stderr 'ended +exited with status 0'
    holds "$(sed -n 's/.*kept in \(.*\), for.*/\1/p' stderr)" '.command == "run" and .sites[0].calls == 1'
}

test_faults_that_allocate_nothing_are_counted_too() {
    local probes
    probes=$(built "$PROGRAMS/probes.c" "${CC:-cc}" -lmemkind -lnuma -ldl)
    run 0 "$OMPACT" run --fail mlock --fail available/hbw --output r.json -- "$probes"
    same "$(xargs <stdout)" 'numa 0 0 mlock -1 hbw -1'
    holds r.json '.faults_fired == 2'
    run 0 "$OMPACT" run --fail numa_available:2 -- "$probes"
    has stdout '^numa 0 -1$'
    has stderr 'fired 1 time'
}

test_a_plug_in_is_not_taken_for_the_one_that_lay_there_before() {
    local line
    for line in 100 200; do
        "${CC:-cc}" -g -shared -fPIC -DPLUGIN="$line" "$PROGRAMS/plugins.c" -o "$line.so" -lmemkind
    done
    run 0 "$OMPACT" run --output r.json -- \
        "$(built "$PROGRAMS/plugins.c" "${CC:-cc}" -lmemkind -ldl)" ./100.so ./200.so ./200.so
    holds r.json '[.sites[] | [(.where | split(":")[1]), .calls]] | sort == [["100", 1], ["200", 2]]'
}

test_stacks_that_differ_in_any_frame_are_told_apart() {
    run 0 "$OMPACT" run --output r.json -- \
        "$(built "$PROGRAMS/many_stacks.c" "${CC:-cc}" -O0 -lmemkind)"
    holds r.json '(.sites | length) == 256 and all(.sites[]; .calls == 3)'
}

run_tests
