#include "harness/cli/vm.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/number.h"
#include "harness/base/path.h"

const struct command_option vm_options[] = {
    { "vm", NULL, read_flag, offsetof(struct vm, wanted),
      "run in a QEMU guest with real HBW nodes" },
    { "vm-memory", "SIZE", read_size, offsetof(struct vm, guest.memory),
      "the guest's ordinary memory (default: 2G more than its HBW)" },
    { "vm-huge-pages", "SIZE", read_size, offsetof(struct vm, guest.huge_pages),
      "set this much of each node aside as huge pages" },
    { "vm-cpus", "N", read_positive, offsetof(struct vm, guest.cpus),
      "the guest's processors (default: ours, up to 4, or a few on each node of --machine)" },
    { "vm-no-kvm", NULL, read_flag, offsetof(struct vm, guest.emulate),
      "emulate the processor even where KVM works" },
    { 0 },
};

static struct strings own_command_line(void)
{
    struct strings words = { 0 };
    char *error = NULL;

    if (!file_read_strings("/proc/self/cmdline", GIB, &words, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    free(words.items[0]);
    words.items[0] = path_of_self();
    return words;
}

void vm_enter(const struct vm *vm, const struct machine_choice *machine)
{
    struct guest guest = vm->guest;

    if (!vm->wanted && (guest.memory || guest.huge_pages || guest.cpus || guest.emulate))
        give_up(EXIT_BAD_INPUT, "the --vm-... options need --vm");
    if (!vm->wanted || guest_is_inside())
        return;
    guest.machine = *machine;

    AUTO_STRINGS struct strings command = own_command_line();
    exit(child_ending_of(guest_run(&guest, command.items)).exit_status);
}
