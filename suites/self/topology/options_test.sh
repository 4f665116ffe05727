#!/usr/bin/env bash
# --machine and --hbw-nodes.
# shellcheck source=suites/self/topology/common.sh
source "$(dirname "$0")/common.sh"

# shown FILE [OPTION...]: each node's processors, distances and size.
shown() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    "$OMPACT" run --machine "$@" --output r.json -- sh -c \
        'for node in /sys/devices/system/node/node*; do "$@" $node/cpulist $node/distance $node/meminfo; done' \
        sh grep -h -e '^[0-9]' -e MemTotal
}

# refused MESSAGE OPTION...
refused() {
    run 2 "$OMPACT" run "${@:2}" -- touch ran
    has stderr "$1"
    [[ ! -e ran ]] || fail "the program ran"
}

# Writes the two sockets as m.xml, with lstopo itself.
write_xml() {
    need lstopo-no-graphics
    on_two_sockets 0 lstopo-no-graphics --of xml m.xml
    "$OMPACT" run --machine m.xml -- true 2>said || true
    ! grep -qE 'built without|cannot be loaded' said || skip "ompact lacks hwloc"
}

test_xml_describes_the_same_machine_however_it_was_saved() {
    write_xml
    shown "$TWO_SOCKETS" --hbw 16M >expected
    has expected '^24 14 24 10$'
    shown m.xml | diff expected -
    { printf '\xef\xbb\xbf$ lstopo --of xml\n' && cat m.xml && echo '$ exit'; } | sed 's/$/\r/' >pasted
    shown pasted | diff expected -
}

test_xml_without_distances_keeps_each_node_by_its_socket() {
    write_xml
    lstopo-no-graphics -i 'pack:2 [numa(memory=1GB)] [numa(memory=64MB)] core:2 pu:1' --of xml s.xml
    run 0 "$OMPACT" run --machine s.xml -- taskset -c 2 "$(place)" HBW 8
    printed 3
    has stderr 's.xml gives no distances'
}

test_damaged_xml_is_refused_with_a_line() {
    write_xml
    head -n 9 m.xml >short.xml
    refused '^ompact: short.xml:9: the XML ends here' --machine short.xml
    { echo && sed 's/type="Package"/type="Parcel"/' m.xml; } >odd.xml
    refused '^ompact: odd.xml:2: hwloc cannot read' --machine odd.xml
    lstopo-no-graphics -i 'numa:65 pu:1' --of xml wide.xml
    refused 'node 64 is above the limit of 63' --machine wide.xml
    lstopo-no-graphics -i 'pu:1025' --of xml many.xml
    refused 'processor 1024 is above the limit of 1023' --machine many.xml
}

test_a_file_that_is_neither_is_refused_with_its_line() {
    printf '\nArchitecture: x86_64\n' >lscpu.txt
    refused "^ompact: lscpu.txt:2: 'Architecture: x86_64' begins neither" --machine lscpu.txt
    sed '6s/129010/many/' "$TWO_SOCKETS" >bad.txt
    refused "^ompact: bad.txt:6: .*not a node's size" --machine bad.txt
    refused 'absent.txt' --machine absent.txt
    refused '/dev/zero' --machine /dev/zero
}

test_the_hbw_nodes_can_be_named() {
    local on=(run --machine "$TWO_SOCKETS" --hbw-nodes 3 --hbw 16M -- numactl)
    need numactl
    run 137 "$OMPACT" "${on[@]}" --cpunodebind=0 "$(place)" HBW_ALL 24
    run 0 "$OMPACT" "${on[@]}" --membind=2 "$(place)" malloc 24
    refused "'4' is not among the nodes with memory of .*, which are 0-3" \
        --machine "$TWO_SOCKETS" --hbw-nodes 4
    refused "'two' is neither a number" --machine "$TWO_SOCKETS" --hbw-nodes two
    refused 'needs --machine' --hbw-nodes 1
}

test_on_a_machine_with_only_hbw_every_page_counts() {
    printf 'node 0 cpus: 0 1\nnode 0 size: 65536 MB\n' >only.txt
    refused 'say with --hbw-nodes which of its nodes \(0\)' --machine only.txt
    run 0 "$OMPACT" run --machine only.txt --hbw-nodes 0 --hbw 16M -- "$(place)" malloc 8
    run 137 "$OMPACT" run --machine only.txt --hbw-nodes 0 --hbw 16M -- "$(place)" malloc 24
}

test_a_node_without_memory_takes_that_of_the_nearest() {
    printf 'node %s\n' '0 cpus: 0' '0 size: 1 GB' '1 cpus: 1' '1 size: 0 MB' '2 cpus:' '2 size: 1 GB' >m.txt
    run 0 "$OMPACT" run --machine m.txt -- taskset -c 1 "$(place)" malloc 4
    printed 0
}

test_the_replay_line_names_the_machine() {
    cp "$TWO_SOCKETS" 'my node.txt'
    run 137 "$OMPACT" run --machine 'my node.txt' --hbw-nodes 2-3 --hbw 16M -o r.json -- "$(place)" HBW 24
    holds r.json ".nodes[0].capacity == 32 * $MIB"
    holds r.json '.replay | test("--machine .my node.txt. --hbw-nodes 2-3 --hbw 16M ")'
    replay 137 "$(jq -r .replay r.json)"
    refused "would overwrite the machine's description" --machine 'my node.txt' -o 'my node.txt'
}

test_measuring_keeps_the_machine() {
    run 137 "$OMPACT" run --machine "$TWO_SOCKETS" --hbw 16M --measure -o r.json -- \
        taskset -c 7 "$(place)" HBW 24
    holds r.json ".nodes[0] | .enough_is_exact and (.enough | $(about 24))"
}

test_a_sweep_shows_the_machine_to_every_run() {
    run 0 "$OMPACT" sweep --machine "$TWO_SOCKETS" --hbw 16M -- \
        sh -c "cat /sys/devices/system/node/online >>'$PWD/seen'; exec '$(place)' HBW 1"
    same "$(sort -u seen)" 0-3
    (($(wc -l <seen) > 1))
    run 2 "$OMPACT" sweep reference --machine "$TWO_SOCKETS"
    has stderr 'needs a program'
}

test_a_shape_that_no_guest_can_have_is_refused() {
    printf 'node %s\n' '0 cpus:' '0 size: 64 MB' '1 cpus: 0' '1 size: 4096 MB' >odd.txt
    refused 'cannot boot odd.txt: .*with processors first' --vm --machine odd.txt
    refused 'vm-cpus must be from 2' --vm --machine "$TWO_SOCKETS" --vm-cpus 1
    has stderr 'each HBW node of the guest has 128 MiB'
    run 2 "$OMPACT" check --machine "$TWO_SOCKETS"
    has stderr 'machine needs --vm'
}

run_tests
