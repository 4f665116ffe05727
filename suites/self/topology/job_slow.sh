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
    echo >turn
else
    read -r _ <turn
    exec '$(place)' HBW "\$1"
fi
END
    cat >job.sh <<'END'
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
numactl -H | grep -v -e size -e free >shape
mkfifo turn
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
    diff -b shape <(grep -v -e size -e free "$TWO_SOCKETS")
    holds r.json '.nodes[0].exhaustion.outcome == "sigkill"'
}

test_only_one_socket_runs_out_in_the_emulation() {
    expect_one_socket_to_run_out
}

test_only_one_socket_runs_out_in_the_guest() {
    need_guest
    expect_one_socket_to_run_out --vm
}

run_tests
