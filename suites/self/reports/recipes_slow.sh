#!/usr/bin/env bash
# The recipes of docs/ci.md, on a runtime that fails a few cases.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

RECIPES=$ROOT/docs/recipes
PATH=$BUILD/bin:$PATH
SUBJECT=$BUILD/fixtures/broken/$(awk '$3 == "calloc.zero-size" { print $2; exit }' \
    "$BUILD/fixtures/index").so

SHARED=$(mktemp -d)
trap 'rm -rf "$SHARED"' EXIT

# Makes known.txt, which expects the subject's failures, and baseline.txt, which expects none.
make_baselines() {
    [[ -f $SHARED/known.txt ]] || run 0 ompact check "$SUBJECT" --write-baseline "$SHARED/known.txt"
    cp "$SHARED/known.txt" .
    : >baseline.txt
}

test_ctest() {
    need cmake
    cp "$RECIPES/ctest/CMakeLists.txt" .
    make_baselines
    run 0 cmake -B build -DOMPACT_SUBJECT="$SUBJECT"
    run 8 ctest --test-dir build --output-on-failure -R calloc
    has stdout 'rule +calloc.zero-size'
    cp known.txt baseline.txt
    run 0 ctest --test-dir build -R 'calloc|compiled'
    has stdout 'ompact.calloc .*Passed'
    has stdout 'ompact.compiled .*Skipped'
}

test_lit() {
    local scripts=(/usr/lib/llvm-*/build/utils/lit/lit.py)
    local lit=(python3 -B "${scripts[0]}")
    [[ -f ${scripts[0]} ]] || skip "lit is not installed"
    cp "$RECIPES"/lit/* .
    make_baselines
    run 1 "${lit[@]}" -v --param runtime="$SUBJECT" .
    has stdout 'rule +calloc.zero-size'
    run 0 "${lit[@]}" --param runtime="$SUBJECT" --param baseline="$PWD/known.txt" .
}

test_prove() {
    need_prove
    make_baselines
    run 1 prove -e 'ompact check --filter calloc.* --format tap --baseline baseline.txt' "$SUBJECT"
    run 0 prove -e 'ompact check --filter calloc.* --format tap --baseline known.txt' "$SUBJECT"
}

test_slurm_shards_add_up_to_one_run() {
    export SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_COUNT=3
    local task verdicts='[.subjects[].results[] | .case, .verdict]'
    for task in 0 1 2; do
        SLURM_ARRAY_TASK_ID=$task run 0 sh "$RECIPES/shard.sbatch" "$SUBJECT" --filter 'calloc.*'
    done
    run 1 ompact report ompact-7/*.json --output merged.json
    run 1 ompact check "$SUBJECT" --filter 'calloc.*' --output whole.json
    same "$(jq -c "$verdicts" merged.json)" "$(jq -c "$verdicts" whole.json)"
    SLURM_ARRAY_TASK_ID=0 run 1 sh "$RECIPES/shard.sbatch" ./absent.so
}

test_the_workflows_commands() {
    step() { bash -e -c "$(sed -n "s/^ *run: \(ompact $1 .*\)/\1/p" "$RECIPES/github.yml")"; }
    make_baselines
    export SUBJECT SHARDS=2
    SHARD=1 run 0 step check
    BASELINE=known.txt run 2 step report
    has stderr 'missing shard'
    SHARD=2 run 0 step check
    BASELINE=baseline.txt run 1 step report
    BASELINE=known.txt run 0 step report
    xmllint --noout junit.xml
}

test_the_workflow_is_valid() {
    need actionlint
    run 0 actionlint "$RECIPES/github.yml"
}

run_tests
