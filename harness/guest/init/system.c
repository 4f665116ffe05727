#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/guest/init/init.h"

#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void load_modules(void)
{
    glob_t modules;

    if (glob(COMMAND_MODULES, 0, NULL, &modules) != 0)
        return;
    for (size_t i = 0; i < modules.gl_pathc; i++) {
        const int file = must(open(modules.gl_pathv[i], O_RDONLY), "open a module");

        must((int)syscall(SYS_finit_module, file, "", 0), "load a module");
        close(file);
    }
    globfree(&modules);
}

static void mount_new(const char *type, const char *folder, const char *options)
{
    mkdir(folder, 0755);
    must(mount(type, folder, type, 0, options), "mount a file system");
}

/* Only a cached mount lets programs map files shared, and it is many times faster. */
static void move_to_host_files(void)
{
    mkdir("/host", 0755);
    must(mount(COMMAND_SHARE_TAG, "/host", "9p", 0,
               "trans=virtio,version=9p2000.L,cache=loose,msize=512000"),
         "mount the host's files");
    must(chdir("/host"), "enter the host's files");
    must(mount(".", "/", NULL, MS_MOVE, NULL), "move the root");
    must(chroot("."), "change the root");

    mount_new("proc", "/proc", NULL);
    mount_new("sysfs", "/sys", NULL);
    mount_new("devtmpfs", "/dev", NULL);
    mount_new("tmpfs", "/dev/shm", "mode=1777");
    mount_new("devpts", "/dev/pts", NULL);
}

static void link_descriptors(void)
{
    must(symlink("/proc/self/fd", "/dev/fd"), "make a link");
    must(symlink("fd/0", "/dev/stdin"), "make a link");
    must(symlink("fd/1", "/dev/stdout"), "make a link");
    must(symlink("fd/2", "/dev/stderr"), "make a link");
}

/* MPI needs it even on one node. */
static void start_loopback(void)
{
    const int handle = must(socket(AF_INET, SOCK_DGRAM, 0), "make a socket");
    struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };

    must(ioctl(handle, SIOCSIFFLAGS, &request), "start the loopback");
    close(handle);
}

/* Returns what the kernel made of the value. */
static uint64_t set_kernel_value(const char *path, size_t value)
{
    const int file = must(open(path, O_RDWR), "open a kernel setting");
    AUTO_FREE char *wanted = format_string("%zu", value);
    char got[32] = "";

    must(write_all(file, wanted, strlen(wanted)) ? 0 : -1, "change a kernel setting");
    must((int)pread(file, got, sizeof got - 1, 0), "read a kernel setting");
    close(file);
    return strtoull(got, NULL, 10);
}

/* The driver adds its port in its own time. */
static int open_channel(void)
{
    glob_t ports;

    while (glob("/dev/vport*", 0, NULL, &ports) != 0)
        usleep(1000);

    const int channel = must(open(ports.gl_pathv[0], O_RDWR | O_CLOEXEC), "open the channel");
    globfree(&ports);
    return channel;
}

int system_start(const struct command_settings *settings)
{
    load_modules();
    move_to_host_files();
    link_descriptors();
    start_loopback();
    must(sethostname(settings->names.nodename, strlen(settings->names.nodename)), "name the host");

    /* Otherwise the largest process dies, which on a small node may be a bystander. */
    set_kernel_value("/proc/sys/vm/oom_kill_allocating_task", 1);
    return open_channel();
}

bool system_reserve_huge_pages(const struct command_settings *settings, char **error)
{
    const size_t wanted = settings->huge_pages_per_node;

    for (unsigned node = 0; wanted > 0 && node < settings->nodes; node++) {
        AUTO_FREE char *path =
            format_string("/sys/devices/system/node/node%u/hugepages/hugepages-%zukB/"
                          "nr_hugepages",
                          node, COMMAND_HUGE_PAGE_SIZE / KIB);
        const size_t got = set_kernel_value(path, wanted);

        if (got < wanted)
            return refuse(error, "node %u has room for %s of huge pages, not %s", node,
                          size_text(got * COMMAND_HUGE_PAGE_SIZE).text,
                          size_text(wanted * COMMAND_HUGE_PAGE_SIZE).text);
    }
    return true;
}
