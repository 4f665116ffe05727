#!/usr/bin/env bash
# What `ompact run` costs a solver, also when all of its memory is bound to HBW.
# SOLVER='COMMAND...' times a program of yours instead; give its whole path.
set -euo pipefail
# shellcheck source=suites/bench/timing.bash
source "$(dirname "$0")/timing.bash"

readonly ROUNDS=7
${CC:-cc} -O2 -g -fopenmp -o solver "$programs/solver.c" -lm
read -ra solver <<<"${SOLVER:-./solver 150}"
hbw=$(hbw_node)

# The ways take turns, and each is held against the bare run of its own round.
for ((round = 0; round < ROUNDS; round++)); do
    time_once "${solver[@]}" >>bare
    time_once "$ompact" run --hbw 1G -- "${solver[@]}" >>'under run'
    time_once "$ompact" run --hbw 1G --with-malloc -- "${solver[@]}" >>'with --with-malloc'
    time_once "$ompact" run --hbw 1G -- numactl --membind="$hbw" "${solver[@]}" >>'bound to HBW'
done

for way in 'under run' 'with --with-malloc' 'bound to HBW'; do
    paste "$way" bare | awk '{ print $1 / $2 }' | sort -g | awk -v way="$way" '{ ratios[NR] = $1 }
        END { printf "a solver %s: %.2f times its bare time (from %.2f to %.2f)\n", way,
            ratios[(NR + 1) / 2], ratios[1], ratios[NR] }'
done
