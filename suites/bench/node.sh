#!/usr/bin/env bash
# The emulated node: how long a program outlives the write that did not fit.
set -euo pipefail

readonly RUNS=10
ompact=$(realpath "${BUILD:-build}/bin/ompact")
programs=$(realpath "$(dirname "$0")/programs")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

${CC:-cc} -O1 -g -o last_words "$programs/last_words.c"
hbw=$("$ompact" run -- cat /sys/devices/system/node/online 2>/dev/null | grep -o '[0-9]*$')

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
