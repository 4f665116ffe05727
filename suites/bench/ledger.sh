#!/usr/bin/env bash
# The ledger with ten million live blocks, beside itself with ten thousand and beside plain malloc.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
lib=$(realpath "${BUILD:-build}/lib")
# shellcheck source=suites/bench/timing.bash
source "$(dirname "$0")/timing.bash"

build() {
    ${CC:-cc} -O2 -fno-builtin -I"$root/harness/observe/include" \
        "$root/suites/self/observe/programs/many.c" -o "$@"
}

# Nanoseconds per call, the least of three runs of twenty million calls, and the peak in KiB.
measure() {
    for _ in 1 2 3; do "$1" "$2" $((10000000 / $2)); done | sort -n -k4 | awk 'NR == 1 { print $4, $1 }'
}

build plain
build macros -DOMPACT_LEDGER -L"$lib" -Wl,-rpath,"$lib" -lompact
build wrapped -L"$lib" -Wl,-rpath,"$lib",--no-as-needed -lompact

printf '%-24s %9s %11s %6s %14s\n' 'ns per call, live blocks' 10,000 10,000,000 ratio 'bytes a block'
for program in plain wrapped macros; do
    read -r few _ < <(measure ./$program 10000)
    read -r many peak < <(measure ./$program 10000000)
    plain_peak=${plain_peak:-$peak}
    awk "BEGIN { printf \"%-24s %9.1f %11.1f %6.2f %14.1f\n\", \"$program\", $few, $many, \
        $many / $few, ($peak - $plain_peak) * 1024 / 1e7 }"
done
