# shellcheck shell=bash
# What the benchmarks share. They work in a folder of their own, which is removed afterwards.

# shellcheck disable=SC2034 # The benchmarks use these.
ompact=$(realpath "${BUILD:-build}/bin/ompact") programs=$(realpath "$(dirname "$0")/programs")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# The number of the HBW node that a program sees under `ompact run`.
hbw_node() {
    "$ompact" run -- cat /sys/devices/system/node/online 2>/dev/null | grep -o '[0-9]*$'
}

# time_once COMMAND...: prints milliseconds by the clock.
time_once() {
    local start=${EPOCHREALTIME//[^0-9]/}
    "$@" </dev/null >output 2>&1 || { cat output >&2 && exit 1; }
    echo $(((${EPOCHREALTIME//[^0-9]/} - start) / 1000))
}

# least RUNS COMMAND...: the best of several runs, since a disturbance only adds time.
least() {
    local run
    for ((run = 0; run < $1; run++)); do
        time_once "${@:2}"
    done | sort -n | sed -n 1p
}

ratio() {
    awk "BEGIN { printf \"%.2f\", $1 / $2 }"
}
