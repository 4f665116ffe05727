#!/usr/bin/env bash
# Runs the ompact commands that the docs show, on stand-ins for the reader's files.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"

# Whole commands only: not those with a placeholder, and not a mere mention of an option.
commands_in() {
    awk '/^```/ { fenced = !fenced } fenced || /^    / { print; next }
         { n = split($0, parts, "`"); for (i = 2; i < n; i += 2) print parts[i] }' "$1" |
        sed -nE 's/^ *(\$ )?((mpirun .* |build\/bin\/)?ompact [a-z]+ .*)/\2/p' |
        grep -vE '[A-Z]{4}|\.\.\.|^ompact [a-z]+ --vm$|one-byte' | sed 's/--seconds [0-9]*/--seconds 1/' || true
}

lay_out_stand_ins() {
    local subject=$BUILD/fixtures/lawful/only_5_0.so name
    mkdir -p path/to vendor/lib vendor/include
    ln -s "$BUILD" build
    ln -s "$BUILD/apps/careful" app
    ln -s "$ROOT/fixtures/machines/two-sockets.txt" node.txt
    grep -A2 '^#!/bin/sh' "$ROOT/docs/hbw.md" >job.sh
    chmod +x job.sh
    "${CC:-cc}" -g "$ROOT/suites/self/program/programs/phases.c" -o phases -lmemkind -lnuma
    for name in . path/to vendor/lib; do
        ln -s "$subject" "$name/libomp.so"
    done
    cp "$(gcc -print-file-name=include/omp.h)" vendor/include
    for name in main branch libomp-19 libomp-21; do
        ln -s "$subject" "$name.so"
        "$OMPACT" check "$name.so" --filter pool.limit --output "$name.json" >/dev/null
    done
}

test_each_command_is_understood_and_runs() {
    local page command status count=0
    need gcc && need_openmp clang && need mpirun
    MAKEFLAGS='' make -s -C "$ROOT" BUILD="$BUILD" apps >/dev/null
    export PATH=$BUILD/bin:$PATH OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 \
        OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        cd "$(mktemp -dp "$SCRATCH")"
        lay_out_stand_ins
        while read -r command; do
            status=0
            bash -c "${command//\/opt\/vendor/vendor}" >"$SCRATCH/stdout" 2>"$SCRATCH/stderr" </dev/null ||
                status=$?
            # Many show a failure; these statuses mean that the command itself is wrong.
            [[ $status != @(2|77|99|126|127) ]] || fail "status $status from ${page##*/}: $command"
            count=$((count + 1))
        done < <(commands_in "$page")
    done
    ((count >= 25)) || fail "only $count commands were found"
}

run_tests
