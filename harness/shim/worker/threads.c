/* A runtime that gets no thread aborts, hangs or shrinks its team. None of that is its fault. */
#include "harness/shim/core/refusals.h"
#include "harness/shim/core/shim.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define ROOM_FOR_STACKS ((size_t)64 << 20)

/* A stack that cannot be mapped gives the same error as too many threads. */
static enum resource lacking_resource(void)
{
    void *room = NEXT(mmap)(NULL, ROOM_FOR_STACKS, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (room == MAP_FAILED)
        return RESOURCE_ADDRESS_SPACE;
    NEXT(munmap)(room, ROOM_FOR_STACKS);
    return RESOURCE_PROCESSES;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*start)(void *), void *argument)
{
    const int error = NEXT(pthread_create)(thread, attributes, start, argument);

    if (error == EAGAIN)
        refusal_note(lacking_resource());
    return error;
}

/* One limit counts threads and processes together. */
EXPORTED pid_t fork(void)
{
    const pid_t process = NEXT(fork)();

    if (process < 0 && errno == EAGAIN)
        refusal_note(RESOURCE_PROCESSES);
    return process;
}
