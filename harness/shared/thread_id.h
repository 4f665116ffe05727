/* glibc has gettid only from 2.30. */
#ifndef HARNESS_SHARED_THREAD_ID_H
#define HARNESS_SHARED_THREAD_ID_H

#include <sys/syscall.h>
#include <unistd.h>

static inline pid_t kernel_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

#endif
