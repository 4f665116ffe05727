#!/usr/bin/env bash
# Debian's libgomp and libomp are as their baselines expect, and plain C programs agree.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

test_debians_runtimes_match_their_baselines() {
    local runtime
    need apt-get && need gcc
    (cd "$ROOT" && make/scripts/runtimes "$BUILD/runtimes" debian)
    mkdir runtimes
    # One of each family, and the newest: the builds between them have the same baselines.
    for runtime in debian-libgomp-12.2.0 debian-libomp-14.0.6 debian-libomp-19.1.7; do
        [[ -d $BUILD/runtimes/$runtime ]] || skip "this release of Debian has no $runtime"
        ln -s "$BUILD/runtimes/$runtime" runtimes/
    done
    BASELINES=$ROOT/fixtures/baselines "$ROOT/make/scripts/matrix" runtimes matrix ||
        fail "$(tail -n 60 matrix/debian-*.txt)"
    has matrix.html 'debian-libomp-19'
    holds matrix.json '.subjects[1:] | length == 3 and all(any(.results[]; .verdict == "fail"))'
    run 0 "$ROOT/make/scripts/confirm" matrix.json
    has stdout '^[1-9][0-9]+ failures confirmed'
}

test_make_check_judges_one_subject_against_its_baseline() {
    local subject=$BUILD/fixtures/lawful/only_5_0.so
    echo 'pool.limit   it does not really fail' >known.txt
    make_check() {
        MAKEFLAGS='' make -s -C "$ROOT" --old-file=all check BUILD="$BUILD" JUNIT="$PWD/junit.xml" "$@"
    }
    run 0 make_check SUBJECT="$subject"
    same "$(xmllint --xpath 'count(//failure)' junit.xml)" 0
    run 2 make_check SUBJECT="$subject" BASELINE="$PWD/known.txt"
    has junit.xml '<failure'
}

run_tests
