#!/usr/bin/env bash
# shellcheck disable=SC2016 # The guest's shell expands these.
# shellcheck source=guest.sh
source "$(dirname "$0")/guest.sh"

# A boot takes seconds, so one serves for all that a command should find and leave.
test_a_command_runs_in_the_guest_as_it_would_here() {
    need_guest
    mkdir 'a folder' && cd 'a folder'
    head -c 200000 /dev/urandom >input
    cat >script <<'EOF'
printf '%s\n' "$PWD" "$(id -u)" "$WORD" "$@" >facts
cd /sys/devices/system/node
cat online node1/cpulist node1/access0/initiators/read_bandwidth >"$OLDPWD/nodes"
awk '/MemTotal/ { print $4 }' node1/meminfo >"$OLDPWD/size"
cat /sys/kernel/mm/transparent_hugepage/enabled >"$OLDPWD/huge"
ls /sys/class/net >"$OLDPWD/network"
sleep 1000 &
cat
echo complaint >/dev/stderr
exit 42
EOF
    WORD=$'two\nlines' run 42 in_guest --hbw 64M --vm-cpus 1 -- bash script 'a "b"' '' '$c' <input

    cmp input ../stdout
    same "$(<../stderr)" complaint
    same "$(<facts)" "$(printf '%s\n' "$PWD" "$(id -u)" $'two\nlines' 'a "b"' '' '$c')"
    same "$(<nodes)" $'0-1\n\n409600'
    (($(<size) > 60 * 1024 && $(<size) <= 64 * 1024)) || fail "the node has $(<size) KiB"
    has huge '\[never\]'
    same "$(<network)" lo
}

test_sizes_that_no_guest_can_have_are_refused() {
    run 2 in_guest --hbw 1M -- true
    has stderr 'HBW node must be from 16 MiB to 256 GiB, not 1 MiB'
    run 2 in_guest --vm-memory 1T -- true
    has stderr 'ordinary memory must be from'
}

test_a_missing_kernel_is_named() {
    need_guest
    OMPACT_VM_KERNEL=$PWD run 2 in_guest -- true
    has stderr "needs a kernel at $PWD/kernel"
}

test_a_kernel_that_does_not_boot_shows_what_qemu_said() {
    need_guest
    echo nonsense >kernel
    OMPACT_VM_KERNEL=$PWD run 99 in_guest -- true
    has stderr 'the guest did not boot'
    has stderr 'qemu.*(kernel|load)'
}

run_tests
