#include "harness/guest/machine.h"

#include "harness/base/number.h"
#include "harness/guest/initramfs.h"
#include "harness/guest/protocol/command.h"

#include <unistd.h>

/* The descriptors that QEMU starts with. */
enum { QEMU_CHANNEL = CHILD_FIRST_PASSED, QEMU_INITRAMFS };

static const char KERNEL_ARGUMENTS[] =
    "console=ttyS0 quiet panic=-1 "
    /* Pages stay where they were put, and the node can be filled to its last small page. */
    "transparent_hugepage=never numa_balancing=disable "
    /* Otherwise a small node at times keeps another 2 MiB free. */
    "sysctl.vm.watermark_boost_factor=0 "
    /* Otherwise a node's free memory now and then dips by 1 MiB. */
    "sysctl.vm.compaction_proactiveness=0 "
    /* Emulation translates code anew for each address that it is loaded at. */
    "norandmaps "
    /* These only save time. */
    "mitigations=off cryptomgr.notests no_timer_check tsc=reliable rcupdate.rcu_expedited=1 "
    "init_on_alloc=0 audit=0 nowatchdog " INITRAMFS_KERNEL_ARGUMENTS;

#define ADD_OPTION(command, name, ...) \
    (strings_add(command, name), strings_printf(command, __VA_ARGS__))

static unsigned common_divisor(unsigned a, unsigned b)
{
    unsigned divisor = a;

    while (a % divisor != 0 || b % divisor != 0)
        divisor--;
    return divisor;
}

/* QEMU's sockets are all of one size, so uneven ones are split. */
static void add_processors(struct strings *command, const struct description *machine)
{
    const struct processor_set all = nodes_processors(&machine->shape);
    const unsigned count = processors_count(&all);
    unsigned cores = count;

    for (unsigned next = 1; next < count; next++)
        if (machine->seats.package[next] != machine->seats.package[next - 1])
            cores = common_divisor(cores, next);
    ADD_OPTION(command, "-smp", "%u,sockets=%u,cores=%u", count, count / cores, cores);
    for (unsigned processor = 0; processor < count; processor++)
        ADD_OPTION(command, "-numa", "cpu,node-id=%u,socket-id=%u,core-id=%u",
                   node_having(&machine->shape, processor), processor / cores, processor % cores);
}

static void add_node(struct strings *command, const struct shape *shape, unsigned node)
{
    const size_t size = shape->node[node].size;
    const node_mask initiators = node_initiators(shape, node);
    /* Only then does the kernel need to be told, in a way that QEMU knows from 6.1. */
    const bool is_beyond_our_memory =
        size > (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    AUTO_TEXT struct text more = { 0 };

    ADD_OPTION(command, "-object", "memory-backend-ram,id=node%u,size=%zuM%s", node, size / MIB,
               is_beyond_our_memory ? ",reserve=off" : "");
    /* Where several are as near, the kernel finds them in the table of speeds. */
    if (nodes_count_of(initiators) == 1)
        text_printf(&more, ",initiator=%u", nodes_first(initiators));
    ADD_OPTION(command, "-numa", "node,nodeid=%u,memdev=node%u%s", node, node, text_string(&more));
}

/* The firmware's table, in which memkind takes over 200 GB/s to mean HBW. */
static void add_speed(struct strings *command, const struct shape *shape, unsigned from,
                      unsigned to)
{
    static const char TABLE[] = "hmat-lb,hierarchy=memory";
    struct node_speed speed = node_speed(shape, to);

    if ((node_initiators(shape, to) & node_bit(from)) == 0)
        speed = (struct node_speed){ speed.gibibytes_per_second / 5, speed.nanoseconds * 2 };
    ADD_OPTION(command, "-numa", "%s,initiator=%u,target=%u,data-type=access-latency,latency=%u",
               TABLE, from, to, speed.nanoseconds);
    ADD_OPTION(command, "-numa",
               "%s,initiator=%u,target=%u,data-type=access-bandwidth,bandwidth=%uG", TABLE, from,
               to, speed.gibibytes_per_second);
}

static void add_shape(struct strings *command, const struct description *machine)
{
    const struct shape *shape = &machine->shape;
    const node_mask with_processors = nodes_with_processors(shape);

    ADD_OPTION(command, "-m", "%zuM", (size_t)nodes_size(shape, shape->nodes) / MIB);
    EACH_NODE (node, shape->nodes)
        add_node(command, shape, node);
    add_processors(command, machine);
    EACH_NODE (from, shape->nodes) {
        EACH_NODE (to, shape->nodes) {
            ADD_OPTION(command, "-numa", "dist,src=%u,dst=%u,val=%u", from, to,
                       shape->node[from].distances[to]);
            if ((with_processors & node_bit(from)) != 0)
                add_speed(command, shape, from, to);
        }
    }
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
    add_shape(&command, machine->description);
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
