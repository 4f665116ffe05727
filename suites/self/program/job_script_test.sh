#!/usr/bin/env bash
# Programs that know nothing of HBW, and are put there by their job script.
# shellcheck disable=SC2016 # The job's shell expands these.
# shellcheck source=suites/self/program/common.sh
source "$(dirname "$0")/common.sh"

solver() {
    built "$PROGRAMS/solver.c" "${CC:-cc}" -pthread
}

bursts() {
    built "$PROGRAMS/bursts.c" "${CC:-cc}" -ldl
}

# bound STATUS SIZE COMMAND...: with the report in r.json.
bound() {
    need numactl
    run "$1" "$OMPACT" run --hbw "$2" --output r.json -- \
        sh -c 'exec numactl --membind="$HBW" "$@"' sh "${@:3}"
}

# blames FILE MARK
blames() {
    holds r.json ".nodes[0].exhaustion.where | endswith(\"$(line_of "$1" "$2")\")"
}

# The node that ompact adds.
HBW=$(($(grep -o '[0-9]*$' /sys/devices/system/node/online 2>/dev/null || echo 0) + 1))
export HBW

test_a_bound_heap_is_killed_and_its_line_is_named() {
    bound 137 8M "$(solver)" heap
    blames "$PROGRAMS/solver.c" 'one block'
    holds r.json ".nodes[0] | .peak == 8 * $MIB and .exhaustion.size == 16 * $MIB"
    bound 137 8M "$(solver)" small
    blames "$PROGRAMS/solver.c" 'small blocks'
    bound 0 20M "$(solver)" heap
    holds r.json '.nodes[0].exhaustion == null and .warnings == []'
}

test_the_block_that_is_written_last_is_blamed_although_it_came_first() {
    bound 137 64M "$(built "$APPS/plain_solver.c" "${CC:-cc}")"
    blames "$APPS/plain_solver.c" 'double \*field'
}

test_new_and_allocate_are_named_too() {
    need g++
    need gfortran
    printf '%s\n' '#include <vector>' 'int main() {' \
        'std::vector<char> field(16 << 20, 1); // here' 'return field[5] - 1; }' >a.cpp
    printf '%s\n' 'program a' 'real, allocatable :: field(:)' 'allocate(field(4194304)) ! here' \
        'call random_number(field)' 'print *, sum(field)' 'end' >a.f90
    g++ -g a.cpp -o cpp
    gfortran -g a.f90 -o fortran
    bound 137 8M ./cpp
    blames a.cpp here
    bound 137 8M ./fortran
    blames a.f90 here
}

test_the_other_policies_spill() {
    local policy
    need numactl
    for policy in preferred interleave; do
        run 0 "$OMPACT" run --hbw 8M --output r.json -- numactl "--$policy=$HBW" "$(solver)" heap
        holds r.json ".nodes[0] | .exhaustion.outcome == \"spill\" and .enough > 16 * $MIB"
        blames "$PROGRAMS/solver.c" 'one block'
    done
}

# always_runs_out PLACE FROM_KIB STEP...: at capacities that put the brim all over one burst.
always_runs_out() {
    local kib
    for kib in $(seq "$2" 64 $(($2 + 768))); do
        bound 137 "${kib}K" "$(bursts)" "${@:3}"
        has stderr "^ompact: HBW ran out .*$1;"
    done
}

test_older_pages_that_are_noticed_late_take_no_blame() {
    local block small_mappings=(unseen 40 unseen 40 unseen 40 unseen 40 unseen 40 unseen 40)
    block=$(line_of "$PROGRAMS/bursts.c" 'the block')
    always_runs_out "$block" 1024 "${small_mappings[@]}" block 6144
    always_runs_out "$block" 1024 unseen 400 block 6144
    always_runs_out "$(line_of "$PROGRAMS/bursts.c" 'the small blocks')" 1024 unseen 400 blocks 6144
    always_runs_out 'static data' 2048 unseen 400 block 1024 table 6144
}

test_an_earlier_block_takes_no_blame_for_what_is_filled_after_it() {
    local mappings=() i
    for ((i = 0; i < 24; i++)); do
        mappings+=(unseen 128)
    done
    always_runs_out 'other mappings' 1792 block 1024 unseen 6144
    always_runs_out 'other mappings' 1792 block 1024 "${mappings[@]}"
    always_runs_out 'static data' 1792 block 1024 trickle 2048
}

test_new_pages_are_not_taken_for_old_ones_after_faults_that_wrote_nothing() {
    local peak kib steps=(peek 4096 peek 600 stack 2048)
    bound 0 8M "$(bursts)" "${steps[@]}"
    peak=$(jq '.nodes[0].peak' r.json)
    for kib in 100 120 140 160 180; do
        bound 137 $((peak - kib * 1024)) "$(bursts)" "${steps[@]}"
        has stderr "^ompact: HBW ran out in the program's stack;"
    done
}

# One page in twenty is the tiny blocks', and the node may well run out in that one.
test_scattered_pages_are_not_laid_to_the_tiny_blocks_beside_them() {
    local kib
    for kib in $(seq 1792 64 2560); do
        bound 137 "${kib}K" "$(bursts)" rows 4096
        head -n 1 stderr
    done >places
    (($(grep -c 'static data' places) > $(wc -l <places) / 2)) || fail "$(cat places)"
}

test_static_data_stacks_and_threads_count() {
    bound 137 8M "$(solver)" static
    holds r.json '.nodes[0].holders[0] | tostring | contains("static data")'
    bound 137 3M "$(solver)" stack
    holds r.json '.nodes[0].holders[0] | tostring | contains("stack")'
    bound 137 8M "$(solver)" thread
    blames "$PROGRAMS/solver.c" 'one block'
}

test_shared_memory_counts_once_and_freed_memory_not_at_all() {
    bound 0 24M "$(solver)" shared
    holds r.json ".nodes[0].peak > 16 * $MIB"
    bound 0 12M "$(solver)" freed
    holds r.json ".nodes[0].peak > 4 * $MIB"
}

test_a_program_that_only_computes_dies_at_its_write() {
    bound 137 12M "$(solver)" late 60
    lacks stdout finished
    blames "$PROGRAMS/solver.c" 'the field'
}

test_writes_deep_inside_a_large_mapping_are_found_in_time() {
    bound 137 15M "$(solver)" sparse 60
    lacks stdout finished
    blames "$PROGRAMS/solver.c" 'sparse = '
    bound 0 20M "$(solver)" sparse
    holds r.json ".nodes[0].peak > 16 * $MIB"
}

test_gdb_gets_the_program_alive() {
    need gdb
    need numactl
    echo 'print sizeof(zeros)' >commands
    run 137 "$OMPACT" run --hbw 12M --gdb -- numactl --membind="$HBW" "$(solver)" late 60 <commands
    has stderr "HBW ran out in the block from .*$(line_of "$PROGRAMS/solver.c" 'the field')"
    has stdout '#[0-9]+ .*main .*solver.c'
    has stdout " = $((16 * MIB))"

    run 0 "$OMPACT" run --hbw 4M --when-full null --gdb -- "$(steps_program)" take 1 8192 <commands
    has stdout "#[0-9]+ .*$(line_of "$PROGRAMS/steps.c" 'the request')"
    has stdout 'NULL after 0'

    run 2 "$OMPACT" run --gdb -- true
    has stderr 'needs --hbw'
}

test_a_malloc_on_memkind_works_wherever_it_is_preloaded() {
    local heap preload
    heap=$(built "$PROGRAMS/heap_on_memkind.c" "${CC:-cc}" -shared -fPIC -fno-builtin -lmemkind)
    for preload in "$heap" "$heap:\$LD_PRELOAD" "\$LD_PRELOAD:$heap"; do
        run 137 "$OMPACT" run --hbw 8M --output r.json -- \
            sh -c "LD_PRELOAD=$preload exec $(solver) heap"
        blames "$PROGRAMS/solver.c" 'one block'
        run 0 "$OMPACT" run --hbw 8M --output r.json -- env "LD_PRELOAD=$heap" "$(solver)" freed
        holds r.json ".nodes[0].peak | $(about 4)"
    done
    ulimit -c 0
    run 139 "$OMPACT" run --fail memkind/hbw --output r.json -- env "LD_PRELOAD=$heap" "$(solver)"
    holds r.json '.faults_fired == 1'
}

test_what_cannot_be_seen_is_named() {
    "${CC:-cc}" -static -pthread "$PROGRAMS/solver.c" -o static 2>/dev/null || skip 'no static libc'
    run 0 "$OMPACT" run --hbw 8M -- sh -c './static heap 1; true'
    has stderr 'The job ran'
    tr -s '\n ' ' ' <stderr >said
    has said 'static, which is statically linked'
    lacks said 'No request for HBW'

    run 0 "$OMPACT" run --hbw 8M -- sh -c 'env -i "$0" heap 1; true' "$(solver)"
    tr -s '\n ' ' ' <stderr >said
    has said "solver, which did not load ompact's library"
}

test_a_script_that_shuts_ompact_out_is_told_how() {
    local start
    for start in 'unset LD_PRELOAD; exec' 'LD_PRELOAD= exec' 'exec env -i'; do
        run 0 "$OMPACT" run --hbw 8M --output r.json -- sh -c "$start /bin/true"
        holds r.json '.warnings | length == 1 and (.[0] | contains("true, which did not load"))'
    done
    run 0 "$OMPACT" run --hbw 8M --output r.json -- sh -c 'ulimit -v 400000; exec /bin/true'
    holds r.json '.warnings | length == 1 and (.[0] | contains("ulimit -v"))'
}

test_a_script_that_names_an_ordinary_node_as_hbw_is_told() {
    local program
    program=$(built "$APPS/killed_on_touch.c" "${CC:-cc}" -lmemkind)
    run 0 "$OMPACT" run --hbw 8M --output r.json -- env MEMKIND_HBW_NODES=0 "$program"
    holds r.json '.warnings | length == 1 and (.[0] | contains("MEMKIND_HBW_NODES to 0"))'
    run 137 "$OMPACT" run --hbw 8M --output r.json -- env MEMKIND_HBW_NODES="$HBW" "$program"
    holds r.json '.warnings == []'
}

test_a_policy_and_the_limit_pass_through_every_way_to_start_a_program() {
    local how starter
    starter=$(built "$PROGRAMS/starter.c" "${CC:-cc}" -pthread -lnuma)
    for how in execl execle execlp system popen; do
        run 137 "$OMPACT" run --hbw 8M --output r.json -- "$starter" "$how" "$(solver)"
        blames "$PROGRAMS/solver.c" 'one block'
        holds r.json '.warnings == []'
    done
    run 0 "$OMPACT" run --hbw 8M -- "$starter" from-main "$(solver)"
}

test_only_a_huge_mapping_that_can_be_written_gets_a_warning() {
    bound 0 32M "$(solver)" reserve
    holds r.json '.warnings == []'
    bound 0 32M "$(solver)" huge
    holds r.json '.warnings | length == 1 and (.[0] | contains("128 GiB"))'
}

test_a_thread_with_little_stack_lives() {
    bound 0 32M "$(built "$PROGRAMS/cramped.c" "${CC:-cc}" -pthread)" stack
    holds r.json ".nodes[0].peak > 4 * $MIB"
}

test_a_signal_handler_may_map_memory() {
    bound 0 32M timeout 60 "$(built "$PROGRAMS/cramped.c" "${CC:-cc}" -pthread)" signals
}

test_the_leak_sanitizer_finds_nothing_of_ours() {
    echo 'int main(void) { return 0; }' >clean.c
    { "${CC:-cc}" -fsanitize=address clean.c -o clean && ./clean; } 2>/dev/null ||
        skip 'no AddressSanitizer'
    bound 0 256M ./clean
}

test_a_child_that_lives_on_is_named() {
    mkfifo release
    run 0 "$OMPACT" run --hbw 8M --output r.json -- sh -c 'read -r line <release &'
    echo >release
    holds r.json '.warnings | length == 1 and (.[0] | contains("still running"))'
}

run_tests
