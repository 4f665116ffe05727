# shellcheck shell=bash
# What the tests of replay, sweep and fuzz share.
# shellcheck source=suites/self/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export BROKEN=$BUILD/fixtures/broken LAWFUL=$BUILD/fixtures/lawful SAVED=$ROOT/fixtures/scenarios
export FAILURES='[.subjects[0].results[] | select(.verdict == "fail")]'

# build_program SOURCE: makes ./program.
build_program() {
    need_openmp gcc omp_aligned_alloc
    run 0 gcc -O1 -Wall -Wextra -Werror -Wno-alloc-size-larger-than -fopenmp -pthread "$1" -o program
}

# run_program STATUS SUBJECT SETTING
run_program() {
    run "$1" "$OMPACT" run --subject "$2" --setting "$3" -- ./program
}

# replays_fail RESULTS: each failure's replay command has to show the same rule broken.
replays_fail() {
    local rule command
    while read -r rule && read -r command; do
        PATH=$BUILD/bin:$PATH run 1 bash -c "$command --output again.json"
        holds again.json "$FAILURES | any(.rule == \"$rule\")"
    done < <(jq -r "${FAILURES}[] | .rule, .replay" "$1")
}
