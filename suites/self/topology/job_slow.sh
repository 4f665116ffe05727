#!/usr/bin/env bash
# A job on two sockets, in the emulation and on a real kernel.
# shellcheck source=suites/self/topology/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=suites/self/guest/guest.sh
source "$ROOT/suites/self/guest/guest.sh"

# Both ranks together would fit in the two nodes. The first rank's fate is known before the second
# starts, since mpirun ends the job when a rank dies.
write_job() {
    cat >rank.sh <<END
if [ "\$OMPI_COMM_WORLD_RANK" = 0 ]; then
    numactl --membind=2 '$(place)' malloc 16
    touch "done\$1"
else
    until [ -e "done\$1" ]; do sleep 0.1; done
    exec '$(place)' HBW "\$1"
fi
END
    cat >job.sh <<'END'
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
numactl -H | grep -v -e cpus -e size -e free >shape
for size in 40 100; do
    mpirun --mca plm isolated --mca oob_tcp_if_include lo -n 2 --map-by socket --bind-to socket \
        sh rank.sh $size >placed
    echo "status $?, nodes" $(grep -x '[0-9 ]*' placed | sort)
done
END
}

expect_one_socket_to_run_out() {
    need mpirun
    need numactl
    write_job
    run 0 "$OMPACT" run "$@" --machine "$TWO_SOCKETS" --hbw 80M --output r.json -- sh job.sh
    printed 'status 0, nodes 2 3|status 137, nodes 2'
    diff -b shape <(grep -v -e cpus -e size -e free "$TWO_SOCKETS")
    holds r.json ".nodes[0] | .exhaustion.outcome == \"sigkill\"
        and (.exhaustion.where | endswith(\"$(line_of "$HERE/place.c" 'the request')\"))
        and (.memories | map(.number) == [2, 3] and .[0].peak < 24 * $MIB and .[1].peak > 64 * $MIB)"
}

test_only_one_socket_runs_out_in_the_emulation() {
    expect_one_socket_to_run_out
}

test_only_one_socket_runs_out_in_the_guest() {
    need_guest
    expect_one_socket_to_run_out --vm
}

# One socket in two halves, HBW that is as near to both, and slow memory.
test_the_guest_boots_an_odd_shape() {
    need_guest
    need numactl
    printf '%s\n' 'node 0 cpus: 0' 'node 0 size: 8192 MB' 'node 1 cpus: 1' 'node 1 size: 8192 MB' \
        'node 2 cpus:' 'node 2 size: 64 MB' 'node 3 cpus:' 'node 3 size: 8192 MB' \
        'node 0 1 2 3' '0: 10 12 31 40' '1: 12 10 31 50' '2: 31 31 10 60' '3: 40 50 60 10' >odd.txt
    local look=(--machine odd.txt --hbw-nodes 2 -- sh -c "
        numactl -H | grep -v -e size -e free
        cat /sys/devices/system/node/has_memory /sys/devices/system/cpu/cpu1/topology/physical_package_id
        taskset -c 1 '$(place)' HBW 4; '$(place)' DAX_KMEM 4; taskset -c 1 '$(place)' malloc 4")
    "$OMPACT" run "${look[@]}" >emulated
    run 0 "$OMPACT" run --vm "${look[@]}"
    diff emulated stdout
    same "$(tail -n 4 stdout | xargs)" '0 2 3 1'
}

run_tests
