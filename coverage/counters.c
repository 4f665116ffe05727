/*
 * Counts coverage in processes that fork, abort or are killed.
 *
 * gcov writes its counters at exit, which most of our workers never reach. So each binary maps a
 * shared file over them (counters.ld puts them on pages of their own), and every process counts
 * straight into that. Afterwards the binary is loaded once more, only to write the totals.
 */
#include "harness/base/in_guest.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN extern char coverage_counters_start[], coverage_counters_end[];
HIDDEN void __gcov_dump(void);
HIDDEN void __wrap___gcov_exit(void);

void __wrap___gcov_exit(void)
{
}

/* gcov's own constructors have priority 100. The shim wraps mmap, and must not see ours. */
__attribute__((constructor(101))) static void share_counters(void)
{
    const off_t size = coverage_counters_end - coverage_counters_start;

    /* A guest's cached copy of the file would overwrite what the host has counted since. */
    if (size == 0 || guest_is_inside())
        return;

    const int file = open(COUNTER_FILE, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return;
    if (ftruncate(file, size) == 0)
        syscall(SYS_mmap, coverage_counters_start, size, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_FIXED, file, 0L);
    close(file);

    const char *wanted = getenv("OMPACT_WRITE_COVERAGE");
    if (wanted != NULL && strcmp(wanted, COUNTER_FILE) == 0) {
        __gcov_dump();
        syscall(SYS_exit_group, 0);
    }
}
