#!/usr/bin/env bash
# What the usual tools and libraries see of the emulated machine.
# shellcheck source=suites/self/topology/common.sh
source "$(dirname "$0")/common.sh"

# The one above this machine's own.
added_node() {
    local online
    online=$(cat /sys/devices/system/node/online 2>/dev/null || echo 0)
    echo $((${online##*[-,]} + 1))
}

test_numactl_sees_one_more_node_and_none_without_hbw() {
    need numactl
    local node
    node=$(added_node)
    run 0 "$OMPACT" run --hbw 96M -- numactl -H
    has stdout "^node $node cpus: *$"
    has stdout "^node $node size: 96 MB"
    has stdout "^node $node free: 96 MB"
    run 0 "$OMPACT" run --hbw 0 -- sh -c 'numactl -H; true'
    lacks stdout "^node $node "
}

test_numactl_binds_or_prefers_the_added_node() {
    need numactl
    local node policy policies=(preferred interleave)
    node=$(added_node)
    run 137 "$OMPACT" run --hbw 16M -- numactl --membind="$node" "$(place)" malloc 24
    has stderr "ran out at .*$(line_of "$HERE/place.c" 'the request')"
    [[ $(numactl 2>&1) != *preferred-many* ]] || policies+=(preferred-many)
    for policy in "${policies[@]}"; do
        run 0 "$OMPACT" run --hbw 16M -- numactl "--$policy=$node" "$(place)" malloc 24
        has stdout "^[0-9]+ $node$"
    done
}

test_a_script_may_name_the_hbw_node_and_a_laptops_setting_does_not_lift_the_limit() {
    run 0 "$OMPACT" run --hbw 16M -- env MEMKIND_HBW_NODES="$(added_node)" "$(place)" HBW 8
    printed "$(added_node)"
    MEMKIND_HBW_NODES=0 run 137 "$OMPACT" run --hbw 16M -- "$(place)" HBW 24
    MEMKIND_HBW_NODES=3 on_two_sockets 0 "$(place)" HBW 8
    printed 3
}

test_the_setting_with_hbw_has_large_capacity_memory_too() {
    run 0 "$OMPACT" run --setting hbw -- "$(place)" DAX_KMEM 1
    has stdout '^[0-9]+$'
    run 0 "$OMPACT" run --machine "$TWO_SOCKETS" --hbw-nodes 2 -- "$(place)" DAX_KMEM 1
    printed 3
}

test_numactl_prints_the_described_machine() {
    need numactl
    run 0 "$OMPACT" run --machine "$TWO_SOCKETS" -- numactl -H
    diff -b <(grep -v free stdout) <(grep -v free "$TWO_SOCKETS")
    on_two_sockets 0 numactl -H
    same "$(grep size stdout | cut -d ' ' -f 4 | xargs)" '128540 129010 16 16'
    run 0 "$OMPACT" run --machine "$TWO_SOCKETS" --hbw 0 -- numactl --membind=1 numactl -H
    has stdout '^available: 2 nodes'
}

test_free_memory_follows_use() {
    run 0 "$OMPACT" run --machine "$TWO_SOCKETS" --hbw 16M -- bash -c "
        coproc '$(steps_program)' kind HBW fill 6 1024 where say ready pause
        while read -r line <&\$COPROC && [[ \$line != ready ]]; do :; done
        grep -h MemFree /sys/devices/system/node/node[23]/meminfo
        kill \$COPROC_PID"
    same "$(awk '{ print int($4 / 1024 + 0.5) }' stdout | xargs)" '10 16'
}

test_every_routine_that_takes_a_path_finds_the_nodes() {
    local offsets
    for offsets in 32 64; do
        on_two_sockets 0 "$(built "$HERE/files.c" "${CC:-cc} -D_FILE_OFFSET_BITS=$offsets" \
            -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)"
        printed ''
    done
}

test_the_status_of_a_process_has_its_nodes_and_processors() {
    on_two_sockets 0 taskset -c 1,3-5 grep _allowed /proc/self/status
    has stdout $'^Cpus_allowed:\t3a$'
    has stdout $'^Cpus_allowed_list:\t1,3-5$'
    has stdout $'^Mems_allowed:\t[0,]*f$'
    has stdout $'^Mems_allowed_list:\t0-3$'
    on_two_sockets 0 sh -c 'nproc; grep -c ^processor /proc/cpuinfo'
    printed '8|8'
}

# As the kernel does, wherever the cgroups are mounted with that controller.
test_the_cpuset_allows_every_node() {
    local file
    file=$(find /sys/fs/cgroup -maxdepth 2 -name 'cpuset.*mems*' -print -quit 2>/dev/null) || true
    [[ -n $file ]] || skip "no cpuset is mounted"
    on_two_sockets 0 cat "$file" "${file//mems/cpus}"
    printed '0-3|0-7'
}

# expect_kinds: with whichever memkind the environment chooses.
expect_kinds() {
    need numactl
    on_two_sockets 0 sh -c "
        numactl --cpunodebind=0 '$(place)' HBW 8
        numactl --cpunodebind=1 '$(place)' HBW 8
        MEMKIND_HBW_NODES=2,3 numactl --cpunodebind=1 '$(place)' HBW_ALL 24
        numactl --cpunodebind=1 '$(place)' HBW_PREFERRED 8
        MEMKIND_HBW_NODES=2,3 '$(place)' HBW_INTERLEAVE 8
        numactl --cpunodebind=1 '$(place)' DEFAULT 8"
    printed '2|3|2 3|3|2 3|1'
    on_two_sockets 137 numactl --cpunodebind=1 "$(place)" HBW 24
}

# With no list of nodes, even HBW_ALL keeps to the caller's socket, as it does on a real kernel.
expect_kinds_by_speed() {
    on_two_sockets 0 taskset -c 6 sh -c "
        '$(place)' HIGHEST_BANDWIDTH_LOCAL 8; '$(place)' HBW_INTERLEAVE 8; '$(place)' HBW_ALL"
    printed '3|3|16'
}

test_memkind_takes_the_nearest_hbw_node() {
    expect_kinds
}

test_so_does_the_stand_in() {
    export OMPACT_MEMKIND=stand-in
    expect_kinds
    expect_kinds_by_speed
}

test_memkind_finds_the_nodes_by_their_speed() {
    need memkind-hbw-nodes
    need_real_memkind
    on_two_sockets 0 memkind-hbw-nodes
    printed 2,3
    ldd "$(command -v memkind-hbw-nodes)" >libraries
    grep -q hwloc libraries || skip "this memkind cannot read speeds"
    expect_kinds_by_speed
    run 0 "$OMPACT" run --hbw 16M -- env -u MEMKIND_HBW_NODES memkind-hbw-nodes
    printed "$(added_node)"
}

test_hwloc_sees_sockets_cores_and_nodes_without_complaint() {
    need hwloc-calc
    # shellcheck disable=SC2016 # The inner shell expands it.
    on_two_sockets 0 sh -c 'exec 2>&1
        for kind in package core pu numa; do hwloc-calc --number-of $kind all; done
        hwloc-calc --physical-output --intersect pu package:1
        hwloc-bind package:1 -- hwloc-bind --get'
    printed '2|4|8|4|2,6,3,7|0x000000cc'
}

test_openmp_places_threads_on_the_described_sockets() {
    need_openmp "${CC:-cc}" omp_get_num_places
    cat >places.c <<'END'
#include <sched.h>
#include <stdio.h>
int main(void)
{
#pragma omp parallel for ordered num_threads(2) schedule(static, 1)
    for (int i = 0; i < 2; i++)
#pragma omp ordered
        printf("%d\n", sched_getcpu() / 2 % 2);
}
END
    OMP_PLACES=sockets OMP_PROC_BIND=spread on_two_sockets 0 "$(built places.c "${CC:-cc}" -fopenmp)"
    printed '0|1'
}

run_tests
