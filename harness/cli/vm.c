#include "harness/cli/vm.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"

#include <string.h>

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
    AUTO_TEXT struct text joined = { 0 };
    AUTO_FREE char *self = path_of_self();
    char *error = NULL;

    if (!file_read("/proc/self/cmdline", GIB, &joined, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    for (size_t at = 0; at < joined.length; at += strlen(joined.bytes + at) + 1)
        strings_add(&words, at == 0 ? self : joined.bytes + at);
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
    const int status = guest_run(&guest, command.items);

    exit(WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status));
}
