#!/usr/bin/env bash
# The emulated node: how it grows with pages and ranges, and how long a program outlives the write
# that did not fit. It takes a little more than 2 GiB of memory.
set -euo pipefail
# shellcheck source=suites/bench/timing.bash
source "$(dirname "$0")/timing.bash"

readonly RUNS=10 GROWTH_RUNS=3
${CC:-cc} -O1 -g -o last_words "$programs/last_words.c"
${CC:-cc} -O1 -g -o fill_node "$programs/fill_node.c" -lnuma
hbw=$(hbw_node)
fill=("$ompact" run --hbw 4G -- ./fill_node "$hbw")

# resident_kib PID: of it and its descendants, with each shared page counted once.
resident_kib() {
    local child sum
    sum=$(awk '$1 == "Pss:" { print $2 }' "/proc/$1/smaps_rollup")
    for child in $(pgrep -P "$1"); do
        sum=$((sum + $(resident_kib "$child")))
    done
    echo "$sum"
}

# own_share RANGES PAGES: all that is resident besides the program's pages, in percent of those.
own_share() {
    local bytes input
    coproc RUN { exec "${fill[@]}" "$@" 2>/dev/null; }
    read -r bytes <&"${RUN[0]}"
    sleep 0.5 # For the watcher's next look.
    ratio "100 * ($(resident_kib "$RUN_PID") * 1024 - $bytes)" "$bytes"
    input=${RUN[1]}
    exec {input}>&-
    wait
}

# grow TITLE RANGES PAGES MORE_RANGES MORE_PAGES
grow() {
    local few many
    few=$(least $GROWTH_RUNS "${fill[@]}" "$2" "$3")
    many=$(least $GROWTH_RUNS "${fill[@]}" "$4" "$5")
    echo "ten times $1: $(ratio "$many" "$few") times the $few ms;" \
        "ompact's memory is then $(own_share "$4" "$5")% of the program's"
}

grow '50000 resident pages' 1 50000 1 500000
grow '2000 ranges of 25 pages' 2000 25 20000 25

# delay CAPACITY_MIB MORE_MIB UNTOUCHED_MIB
delay() {
    local run
    for ((run = 0; run < RUNS; run++)); do
        rm -f lived
        "$ompact" run --hbw "$1M" -- numactl --membind="$hbw" ./last_words lived "$@" 2>/dev/null || true
        od -An -td8 lived
    done | sort -n | awk -v what="a node of $1 MiB, $2 MiB too little, $3 MiB untouched" '{ delay[NR] = $1 / 1000 }
        END { printf "%s: killed after %.1f ms, and at worst %.1f ms\n", what, delay[int(NR / 2)], delay[NR] }'
}

delay 64 1 0
delay 64 1024 0
delay 1024 1 0
delay 1024 1024 0
delay 64 1 16384
delay 64 1 65536
