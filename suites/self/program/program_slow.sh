#!/usr/bin/env bash
# Real Open MPI, kept to this machine; a real browser; threads; hangs; and the cost of many live blocks.
# shellcheck source=suites/self/program/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=suites/self/reports/browser.sh
source "$ROOT/suites/self/reports/browser.sh"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
readonly MPIRUN=(mpirun --oversubscribe --host localhost:4 --mca plm isolated --mca pml ob1
    --mca btl 'self,vader' --mca oob_tcp_if_include lo)

ranks() {
    built "$APPS/mpi_ranks.c" mpicc -lmemkind
}

test_field_report_ranks_that_fit_only_alone() {
    need mpicc
    run 0 "$OMPACT" run --hbw 64M -- "${MPIRUN[@]}" -n 2 "$(ranks)"
    has stdout solved
    run 137 "$OMPACT" run --hbw 64M --output r.json -- "${MPIRUN[@]}" -n 4 "$(ranks)"
    holds r.json ".nodes[0] | (.holders | length) >= 3 and .peak == 64 * $MIB
        and (.exhaustion.where | endswith(\"$(line_of "$APPS/mpi_ranks.c" memkind_malloc)\"))"
    run 0 "$OMPACT" run --output r.json -- "${MPIRUN[@]}" -n 4 "$(ranks)"
    holds r.json "(.nodes[0].enough | $(about 96)) and [.processes[].rank] == [0, 1, 2, 3]"
}

test_under_mpirun_ranks_share_the_node_and_their_reports_merge() {
    need mpicc
    run 0 "${MPIRUN[@]}" -n 4 "$OMPACT" run --hbw 64M --when-full spill --output r.json -- "$(ranks)"
    run 0 "$OMPACT" report r.{0,1,2,3}.json --format json
    holds stdout "(.nodes | length) == 1 and (.nodes[0].enough | $(about 96))
        and .sites[0].calls == 4 and (.sites[0].spilled_bytes | $(about 32))"

    rm r.*.json
    # mpirun need not wait for the reports of the ranks that it kills. Their writers hold the lock.
    run 137 "${MPIRUN[@]}" -n 4 flock --shared --no-fork lock "$OMPACT" run --hbw 64M --output r.json -- "$(ranks)"
    flock lock true
    run 0 "$OMPACT" report r.{0,1,2,3}.json
    has stdout 'ran out at .*mpi_ranks.c.*SIGKILL'
}

test_the_page_stacks_call_sites_in_a_browser() {
    run 0 "$OMPACT" run --output r.json -- "$(built "$PROGRAMS/phases.c" "${CC:-cc}" -lmemkind -lnuma)"
    run 0 "$OMPACT" report r.json --hbw 24M --output page.html
    browser_start
    browser_open page.html 1200 900
    browser_holds "/would run out at .*phases.c/.test(\$('h1').innerText)"
    browser_holds "Math.abs(Math.max(...\$\$('path.band').map(band => band.getBBox().height)) /
        (\$('.grid').getBBox().y - \$('.capacity').getBBox().y) - 29 / 24) < 0.02"
    browser_holds "new Set(\$\$('path.band').map(band => getComputedStyle(band).fill)).size >= 5"
    browser_open page.html 375 700
    browser_holds 'document.documentElement.scrollWidth <= 375'
    browser_saw_no_error
}

test_the_page_draws_its_timeline_in_a_browser() {
    steps 0 --hbw 8M --output page.html -- kind HBW_PREFERRED fill 12 1024 free say '<b>bold</b>'
    browser_start
    browser_open page.html 1200 900
    browser_holds "/ran out at .*steps.c/.test(\$('h1').innerText) && !\$('b')"
    browser_holds "Math.abs(\$('path.in-use').getBBox().y - \$('.capacity').getBBox().y) < 1"
    browser_holds "Math.abs(\$('path.wanted').getBBox().height / \$('path.in-use').getBBox().height - 1.5) < 0.05"
    browser_open page.html 375 700
    browser_holds 'document.documentElement.scrollWidth <= 375'
    browser_saw_no_error
}

test_threads_that_allocate_while_others_fork_keep_the_books() {
    run 0 "$OMPACT" run --hbw 16M --leaks --output r.json -- \
        "$(built "$PROGRAMS/crowd.c" "${CC:-cc}" -pthread -lmemkind)"
    holds r.json '(.nodes[0] | .exhaustion == null and .peak > 0 and .timeline[-1].in_use < .peak / 64)
        and ([.sites[].calls] | add) == 1 + 4 * 20000 + 40 and all(.sites[]; .leaked == 0)'
}

test_a_program_built_with_address_sanitizer() {
    need_openmp gcc
    gcc -g -fsanitize=address "$APPS/killed_on_touch.c" -o killed -lmemkind || skip 'no AddressSanitizer'
    run 137 "$OMPACT" run --hbw 8M -- ./killed
    has stderr 'ran out at .*killed_on_touch.c'
    gcc -g -fsanitize=address -fopenmp "$APPS/careless.c" -o careless
    run 1 "$OMPACT" sweep --timeout 600 -- ./careless
    has stdout "FAIL .*$(line_of "$APPS/careless.c" unchecked)/call-1 .crash"
    gcc -g -fsanitize=address -fopenmp "$APPS/careful.c" -o careful
    run 0 "$OMPACT" sweep --timeout 600 -- ./careful
}

test_a_hang_is_found_and_ended() {
    need_openmp "${CC:-cc}"
    run 1 "$OMPACT" sweep --output r.json -- \
        "$(built "$PROGRAMS/handling.c" "${CC:-cc}" -fopenmp -lmemkind)" hang
    holds r.json '[.subjects[0].results[].failure] == ["hang"]'
}

# The calls that ask the kernel about pages, while so many untouched blocks are allocated.
searches_for() {
    strace -f -e trace=pread64 -o trace "$OMPACT" run --hbw 1G -- "$(steps_program)" take "$1" 64 free 2>/dev/null
    grep -c pread64 trace
}

test_looking_for_touched_pages_grows_no_faster_than_the_blocks() {
    need strace
    local few many
    few=$(searches_for 1000)
    many=$(searches_for 10000)
    ((many < 15 * few)) || fail "$few reads for 1,000 blocks, but $many for 10,000"
}

run_tests
