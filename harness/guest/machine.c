#include "harness/guest/machine.h"

#include "harness/base/number.h"
#include "harness/guest/initramfs.h"
#include "harness/guest/protocol/command.h"

#include <unistd.h>

enum { DEFAULT_CPUS_MAX = 4 };

/* The descriptors that QEMU starts with. */
enum { QEMU_CHANNEL = CHILD_FIRST_PASSED, QEMU_INITRAMFS };

static const char KERNEL_ARGUMENTS[] =
    "console=ttyS0 quiet panic=-1 "
    /* Pages stay where they were put, and the node can be filled to its last small page. */
    "transparent_hugepage=never numa_balancing=disable "
    /* Emulation translates code anew for each address that it is loaded at. */
    "norandmaps "
    /* These only save time. */
    "mitigations=off cryptomgr.notests no_timer_check tsc=reliable rcupdate.rcu_expedited=1 "
    "init_on_alloc=0 audit=0 nowatchdog " INITRAMFS_KERNEL_ARGUMENTS;

#define ADD_OPTION(command, name, ...) \
    (strings_add(command, name), strings_printf(command, __VA_ARGS__))

/* Rounded up to whole huge pages. */
static size_t in_mebibytes(size_t size)
{
    return (size + COMMAND_HUGE_PAGE_SIZE - 1) / COMMAND_HUGE_PAGE_SIZE *
           (COMMAND_HUGE_PAGE_SIZE / MIB);
}

/* The firmware's table of speeds, in which memkind takes over 200 GB/s to mean HBW. */
static void add_node(struct strings *command, int node, size_t mebibytes, const char *bandwidth)
{
    static const char TABLE[] = "hmat-lb,initiator=0,hierarchy=memory";
    /* Only then does the kernel need to be told, in a way that QEMU knows from 6.1. */
    const bool is_beyond_our_memory =
        mebibytes * MIB > (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);

    ADD_OPTION(command, "-object", "memory-backend-ram,id=node%d,size=%zuM%s", node, mebibytes,
               is_beyond_our_memory ? ",reserve=off" : "");
    ADD_OPTION(command, "-numa", "node,nodeid=%d,memdev=node%d,initiator=0", node, node);
    if (node == 0)
        ADD_OPTION(command, "-numa", "cpu,node-id=0,socket-id=0");
    ADD_OPTION(command, "-numa", "%s,target=%d,data-type=access-latency,latency=%d", TABLE, node,
               node == 0 ? 80 : 100);
    ADD_OPTION(command, "-numa", "%s,target=%d,data-type=access-bandwidth,bandwidth=%s", TABLE,
               node, bandwidth);
}

/* The host pays only for the pages that are touched, so the default leaves room for any spill. */
static void add_memory(struct strings *command, const struct guest *guest)
{
    const size_t hbw = in_mebibytes(guest->hbw);
    const size_t ordinary = in_mebibytes(guest->memory ? guest->memory : 2 * GIB + guest->hbw);

    ADD_OPTION(command, "-m", "%zuM", ordinary + hbw);
    add_node(command, 0, ordinary, "100G");
    if (hbw > 0)
        add_node(command, GUEST_HBW_NODE, hbw, "400G");
}

static void add_devices(struct strings *command)
{
    ADD_OPTION(command, "-serial", "stdio");
    ADD_OPTION(command, "-chardev", "socket,id=channel,fd=%d", QEMU_CHANNEL);
    ADD_OPTION(command, "-device", "virtio-serial-pci,max_ports=2");
    ADD_OPTION(command, "-device", "virtserialport,chardev=channel");
    ADD_OPTION(command, "-fsdev", "local,id=files,path=/,security_model=none,multidevs=remap");
    ADD_OPTION(command, "-device", "virtio-9p-pci,fsdev=files,mount_tag=" COMMAND_SHARE_TAG);
}

pid_t machine_start(const struct virtual_machine *machine, int channel, int log)
{
    const unsigned cpus =
        machine->guest->cpus > 0 ? machine->guest->cpus : usable_processors(DEFAULT_CPUS_MAX);
    AUTO_STRINGS struct strings command = { 0 };

    strings_add(&command, machine->qemu);
    strings_add(&command, "-nodefaults");
    strings_add(&command, "-no-user-config");
    strings_add(&command, "-no-reboot");
    ADD_OPTION(&command, "-display", "none");
    ADD_OPTION(&command, "-nic", "none");
    ADD_OPTION(&command, "-machine", "q35,hmat=on,sata=off,smbus=off,smm=off");
    ADD_OPTION(&command, "-accel", "%s", machine->uses_kvm ? "kvm" : "tcg");
    ADD_OPTION(&command, "-cpu", "max,la57=off");
    ADD_OPTION(&command, "-smp", "%u,sockets=1,cores=%u", cpus, cpus);
    add_memory(&command, machine->guest);
    add_devices(&command);
    ADD_OPTION(&command, "-kernel", "%s", machine->kernel);
    ADD_OPTION(&command, "-initrd", "/proc/self/fd/%d", QEMU_INITRAMFS);
    ADD_OPTION(&command, "-append", "%s", KERNEL_ARGUMENTS);

    /* In a session of its own, out of the terminal's reach, and never outliving us. */
    return child_spawn(&(struct child_options){ .argv = command.items,
                                                .output = &log,
                                                .passed = { channel, machine->initramfs },
                                                .passed_count = 2,
                                                .group = CHILD_IN_OWN_SESSION,
                                                .dies_with_us = true });
}
