#include "harness/job/threads.h"

#include <sys/stat.h>
#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#endif

/* glibc's answer is the better one, since the kernel also counts an emulator's threads. */
bool has_other_threads(void)
{
#if __GLIBC_PREREQ(2, 32)
    return !__libc_single_threaded;
#else
    enum { LINKS_OF_EMPTY_FOLDER = 2 };
    struct stat threads;

    return stat("/proc/self/task", &threads) != 0 || threads.st_nlink > LINKS_OF_EMPTY_FOLDER + 1;
#endif
}
