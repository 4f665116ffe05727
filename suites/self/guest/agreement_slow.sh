#!/usr/bin/env bash
# Holds the emulation of `ompact run --hbw` to what a real kernel does to the bare program.
# shellcheck disable=SC2016 # The guest's shell expands these.
# shellcheck source=guest.sh
source "$(dirname "$0")/guest.sh"

export EXHAUST=$BUILD/tests/exhaust REFERENCE=$BUILD/lib/libompact-ref.so

# Runs exhaust.c, perhaps under another command, and prints how it ended and after how many MiB:
# "SIGKILL 108", "null 109", "spill 113" or "fit 0".
outcome() {
    local printed status=0
    printed=$("$@") || status=$?
    if ((status > 128)); then
        [[ $printed =~ at\ ([0-9]+)[^a]*$ ]] || true
        echo "SIG$(kill -l "$status") ${BASH_REMATCH[1]:-0}"
    elif ((status != 0)); then
        echo "status-$status 0"
    elif [[ $printed =~ null\ [0-9]+ || $printed =~ spill\ [0-9]+ ]]; then
        echo "${BASH_REMATCH[0]}"
    else
        echo fit 0
    fi
}
export -f outcome

# measure GUEST_OPTION...: for each line "WHAT [RUNTIME]" of input, writes to `measured` the node's
# free KiB before, the outcome and its MiB, and that line.
measure() {
    in_guest --hbw 64M --vm-cpus 1 "$@" -- bash -c '
        while read -r what runtime; do
            free=$(awk "/MemFree/ { print \$4 }" /sys/devices/system/node/node1/meminfo)
            echo "$free $(LD_PRELOAD=$runtime outcome "$EXHAUST" 70 "$what") $what $runtime"
        done' >measured
    cat measured
}

# emulate KIB WHAT [RUNTIME]: sets $emulated and $emulated_at.
emulate() {
    read -r emulated emulated_at < <(outcome "$OMPACT" run --hbw "$1K" ${3:+--subject "$3"} \
        -- "$EXHAUST" 70 "$2" 2>stderr)
}

# agrees OUTCOME...: what the guest must have given, line by line.
agrees() {
    local free real real_at what runtime
    same "$(cut -d' ' -f2 measured | xargs)" "$*"
    while read -r free real real_at what runtime; do
        emulate "$free" "$what" "$runtime"
        same "$what: $emulated" "$what: $real"
        ((10 * (emulated_at - real_at) <= real_at && 10 * (real_at - emulated_at) <= real_at)) ||
            fail "$what ran out after $real_at MiB in the guest, but $emulated_at in the emulation"
    done <measured
}

test_the_three_kinds_agree() {
    need_guest
    printf '%s\n' MEMKIND_HBW{,_PREFERRED,_INTERLEAVE} | measure
    agrees SIGKILL spill spill
}

test_libomp_agrees() {
    need_guest
    need_openmp clang
    echo "null_fb $(clang -print-file-name=libomp.so.5)" | measure
    agrees spill
}

test_a_libgomp_with_memkind_agrees() {
    need_guest
    local runtime=${RUNTIMES:-$BUILD/runtimes}/libgomp-16.2.0/lib/libgomp.so
    [[ -f $runtime ]] || skip "needs $runtime: run 'make runtimes'"
    echo "null_fb $runtime" | measure
    agrees spill
}

test_the_reference_agrees() {
    need_guest
    printf "%s $REFERENCE\n" null_fb default_mem_fb abort_fb | measure
    agrees null spill SIGABRT
}

test_the_huge_page_kinds_agree_on_the_outcome() {
    need_guest
    local real what
    printf '%s\n' MEMKIND_{,HBW_,HBW_PREFERRED_}HUGETLB | measure --vm-huge-pages 16M
    same "$(cut -d' ' -f2 measured | xargs)" 'null SIGBUS null'
    while read -r _ real _ what; do
        emulate 16384 "$what"
        same "$what: $emulated" "$what: $real"
    done <measured
}

test_the_reference_follows_its_fallback_and_is_never_killed_in_20_runs() {
    need_guest
    in_guest --hbw 24M --vm-cpus 1 -- bash -c '
        for fallback in null_fb default_mem_fb allocator_fb abort_fb; do
            for ((run = 0; run < 20; run++)); do
                echo "$fallback $(LD_PRELOAD=$REFERENCE outcome "$EXHAUST" 20 $fallback)"
            done
        done' >outcomes 2>stderr
    same "$(cut -d' ' -f1,2 outcomes | uniq -c | xargs)" \
        '20 null_fb null 20 default_mem_fb spill 20 allocator_fb spill 20 abort_fb SIGABRT'
    # The node did fill up first.
    run 1 grep -E ' [0-7]$' outcomes
}

test_run_reports_a_real_kill_with_its_line() {
    need_guest
    run 137 "$OMPACT" run --vm --vm-cpus 1 --hbw 32M --output r.json -- "$EXHAUST" 40 MEMKIND_HBW
    has stdout '^at 10$'
    holds r.json '.nodes[0] | .real and .exhaustion.outcome == "sigkill"'
    holds r.json '.nodes[0].exhaustion.where | test("exhaust.c:[0-9]+")'
}

# run_with_a_gap STATUS FIRST THEN: runs two scripts in a guest, the first while ompact is stopped,
# as on a busy host. The timer has no shim, so it never waits for a lock that ompact holds.
# If ompact did hold one, the script outlasts the gap, and the run is made again with a longer one.
run_with_a_gap() {
    local gap
    for gap in 5 10 20 40; do
        rm -f r.json
        # shellcheck disable=SC2016 # The guest's shell expands these.
        run "$1" "$OMPACT" run --vm --vm-cpus 1 --vm-memory 256M --hbw 32M --output r.json -- sh -c '
            LD_PRELOAD= sh -c "kill -STOP $PPID; echo; sleep $3; kill -CONT $PPID; sleep 1" |
                { read -r stopped; eval "$1"; grep ^State: /proc/$PPID/status; }
            eval "$2"' sh "$2" "$3" "$gap"
        ! grep -q '(stopped)' stdout || return 0
    done
    fail "the script never ended while ompact was stopped"
}

test_a_kill_between_two_readings_is_still_laid_to_hbw() {
    need_guest
    run_with_a_gap 0 "${EXHAUST@Q} 40 MEMKIND_HBW" true
    holds r.json '.nodes[0].exhaustion.outcome == "sigkill"'
    holds r.json '.warnings | all(contains("--vm-memory") | not)'
}

test_a_kill_for_ordinary_memory_is_not_laid_to_hbw() {
    need_guest
    run_with_a_gap 137 "for i in 1 2 3 4 5 6; do ${EXHAUST@Q} 6 MEMKIND_HBW && echo ran \$i; done" \
        "${EXHAUST@Q} 400 MEMKIND_REGULAR"
    same "$(grep -c '^ran ' stdout)" 6
    holds r.json '.nodes[0].exhaustion == null'
    holds r.json '.warnings | any(contains("--vm-memory"))'
}

test_the_guest_reports_what_its_kernel_did_whoever_asked() {
    need_guest
    need numactl
    local source=$ROOT/suites/self/program/programs/solver.c
    "${CC:-cc}" -g -pthread "$source" -o solver
    "${CC:-cc}" -static -pthread "$source" -o static || skip 'no static libc'
    in_guest --hbw 20M --vm-cpus 1 -- sh -c '
        ompact=$1
        report() { name=$1; shift; "$ompact" run --output "$name.json" -- "$@" >&2; echo $?; }
        report seen numactl --membind=1 ./solver late 60
        report static numactl --membind=1 ./static heap 60
        report unseen sh -c "env -i numactl --membind=1 ./static late 60"
        report spilled sh -c "env -i numactl --preferred=1 ./static late 1"' sh "$OMPACT" >statuses
    same "$(xargs <statuses)" '137 137 137 0'
    holds seen.json '.nodes[0].exhaustion | .outcome == "sigkill" and (.where | test("solver.c"))'
    holds static.json '.nodes[0].exhaustion | .outcome == "sigkill" and (.who | test("static"))'
    holds static.json '.warnings | length == 1 and (.[0] | test("statically.* to get lines"))'
    holds unseen.json '.nodes[0] | .exhaustion.outcome == "sigkill" and .peak > 4194304'
    holds spilled.json '.nodes[0] | .exhaustion.outcome == "spill" and .enough > 15000000'
}

test_check_judges_on_the_real_node() {
    need_guest
    run 0 "$OMPACT" check reference --vm --vm-cpus 1 --hbw 64M --filter 'high_bandwidth/*@hbw' \
        --output r.json
    has r.json '16 of 16 pages on node 1'
    has r.json 'NULL after [45][0-9](\.[0-9])? MiB'
    holds r.json 'all(.subjects[0].results[]; .replay // " --vm" | contains(" --vm"))'
}

test_the_stand_in_binds_each_kind_to_the_node_that_memkind_does() {
    need_guest
    need_real_memkind
    # shellcheck disable=SC2016 # The guest's shell expands this.
    run 0 in_guest --hbw 64M -- sh -ec '"$0" "$1" >real; "$0" "$2" >standin' \
        "$BUILD/helpers/shim-kinds" "$REAL" "$BUILD/lib/ompact/standin-kinds.so"
    has standin '^MEMKIND_HBW: status 0, mode 2 on 0x2,'
    diff real standin
}

run_tests
