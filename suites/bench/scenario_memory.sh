#!/usr/bin/env bash
# How the peak memory of the largest process grows with ten times the steps, blocks and points.
set -euo pipefail

ompact=$(realpath "${BUILD:-build}/bin/ompact")

peak_kib() {
    { command time --quiet --format %M "$ompact" "$@" >/dev/null; } 2>&1
}

# replay_peak LIVE_BLOCKS ROUNDS
replay_peak() {
    peak_kib replay <(awk -v live="$1" -v rounds="$2" 'BEGIN { print "scenario 1"
        for (round = 0; round < rounds; round++) {
            for (i = 0; i < live; i++) print "p" i " = alloc 256 default_mem_alloc"
            for (i = 0; i < live; i++) print "free p" i
        } }') reference
}

compare() {
    awk "BEGIN { printf \"ten times the $1: %.2f times the $2 KiB\\n\", $3 / $2 }"
}

compare 'steps of a scenario' "$(replay_peak 10 50)" "$(replay_peak 10 500)"
compare 'live blocks of a scenario' "$(replay_peak 100 10)" "$(replay_peak 1000 1)"
compare 'workloads of a sweep' "$(peak_kib sweep reference --shard 1/10)" "$(peak_kib sweep reference)"
