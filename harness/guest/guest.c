#include "harness/guest/guest.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/guest/initramfs.h"
#include "harness/guest/machine.h"
#include "harness/guest/relay.h"
#include "harness/guest/shape.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define QEMU "qemu-system-x86_64"

/* Nested KVM can open and then hang, and emulation is still to be tried. */
enum { KVM_BOOT_SECONDS = 10, EMULATED_BOOT_SECONDS = 600 };

static int must(int result, const char *action)
{
    if (result < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot %s for the guest: %s", action, strerror(errno));
    return result;
}

static char *find_qemu(void)
{
    struct utsname names;

    if (uname(&names) == 0 && strcmp(names.machine, "x86_64") != 0)
        give_up(EXIT_BAD_INPUT, "--vm works on x86-64 only, and this machine is %s", names.machine);

    char *qemu = path_of_program(QEMU);
    if (qemu == NULL)
        give_up(EXIT_BAD_INPUT, "--vm needs " QEMU ": install QEMU, or run 'make deps'");
    return qemu;
}

static char *find_kernel(const char *folder)
{
    char *kernel = format_string("%s/kernel", folder);

    if (access(kernel, R_OK) != 0)
        give_up(EXIT_BAD_INPUT, "--vm needs a kernel at %s: run 'make deps all', or set %s", kernel,
                GUEST_KERNEL_VARIABLE);
    return kernel;
}

/* Some clouds offer /dev/kvm without the processor's help, and no ordinary kernel boots on that. */
static bool kvm_is_usable(void)
{
    AUTO_TEXT struct text cpus = { 0 };

    return access("/dev/kvm", R_OK | W_OK) == 0 && file_read("/proc/cpuinfo", GIB, &cpus, NULL) &&
           (strstr(text_string(&cpus), " vmx ") || strstr(text_string(&cpus), " svm "));
}

static enum relay_end boot(const struct virtual_machine *machine, int signals, int log, int *status)
{
    int ends[2];

    must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "make a channel");

    const pid_t qemu = must(machine_start(machine, ends[1], log), "start QEMU");
    close(ends[1]);

    const enum relay_end end = relay(
        ends[0], signals, machine->uses_kvm ? KVM_BOOT_SECONDS : EMULATED_BOOT_SECONDS, status);

    /* Init wrote every file back before its last message, so there is nothing to shut down. */
    kill(qemu, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(qemu, NULL, 0));
    close(ends[0]);
    return end;
}

static _Noreturn void give_up_with_log(const char *what, int log)
{
    char *tail = file_tail(log, 4 * KIB);

    if (*tail == '\0')
        give_up(EXIT_HARNESS_BROKE, "%s, and QEMU said nothing", what);
    for (char *at = tail; (at = strchr(at, '\r')) != NULL;)
        *at = ' ';
    give_up(EXIT_HARNESS_BROKE, "%s. QEMU and its console said:\n%s", what, tail);
}

static int run_machine(struct virtual_machine *machine)
{
    sigset_t earlier;
    void (*const on_broken_pipe)(int) = signal(SIGPIPE, SIG_IGN);
    const sigset_t held = signals_hold(HOLD_STOP | HOLD_QUIT, &earlier); /* To be passed on. */
    const int signals = must(signalfd(-1, &held, SFD_CLOEXEC), "watch signals");
    const int log = must(memfd_create("log", MFD_CLOEXEC), "make a log");
    int status = 0;
    enum relay_end end = boot(machine, signals, log, &status);

    if (end == RELAY_NO_BOOT && machine->uses_kvm) {
        machine->uses_kvm = false;
        end = boot(machine, signals, log, &status);
    }
    if (end == RELAY_REFUSED)
        exit(EXIT_BAD_INPUT);
    if (end != RELAY_ENDED)
        give_up_with_log(end == RELAY_NO_BOOT ? "the guest did not boot" : "the guest died", log);

    close(log);
    close(signals);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    signal(SIGPIPE, on_broken_pipe);
    return status;
}

int guest_run(const struct guest *guest, char *const argv[])
{
    const struct description description = guest_describe(guest);
    const char *chosen = getenv(GUEST_KERNEL_VARIABLE);
    AUTO_FREE char *folder =
        chosen && *chosen ? xstrdup(chosen) : path_in_tree("lib/ompact/kernel");
    AUTO_FREE char *qemu = find_qemu();
    AUTO_FREE char *kernel = find_kernel(folder);
    struct virtual_machine machine = {
        .description = &description,
        .qemu = qemu,
        .kernel = kernel,
        .uses_kvm = !guest->emulate && kvm_is_usable(),
        .initramfs = must(memfd_create("initramfs", MFD_CLOEXEC), "make a file"),
    };

    initramfs_write(machine.initramfs, folder, guest, &description.shape, argv);

    const int status = run_machine(&machine);
    close(machine.initramfs);
    return status;
}
