#!/usr/bin/env bash
# GCC 16 is as its baseline expects, plain programs agree, and the reference adds no failure.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

GCC=$BUILD/compilers/gcc-16.2.0

test_gcc_16_on_its_own_runtime_and_on_the_reference() {
    [[ -d $GCC/drivers ]] || skip 'GCC 16 has not been fetched'
    run 0 "$OMPACT" check "$GCC/lib/libgomp.so.1" reference --filter 'compiled/*' \
        --cc "$GCC/drivers/gcc" --cc "$GCC/drivers/g++" --cc "$GCC/drivers/gfortran" \
        --baseline "$ROOT/fixtures/baselines/gcc-16.2.0.txt" -o out.json
    holds out.json '.subjects | all(.summary.pass > 2000)'
    jq '.subjects |= .[:1]' out.json >own.json
    run 0 "$ROOT/make/scripts/confirm-compiled" own.json
    has stdout '^[1-9][0-9]* causes confirmed'
}

run_tests
