/*
 * workload events|totals|nothing: threads allocate and free blocks of many sizes.
 *
 * `events` lists what the hooks hear of the system between two calls of getppid, which mark that
 * stretch in a trace. `totals` prints the region's counts in Valgrind's words. `nothing` starts the
 * threads and lets them do no work, for Valgrind's count to be set against.
 */
#include <ompact/hooks.h>

#include "check.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, STEPS = 3000, SLOTS = 40, EVENTS_MAX = 100000 };

static struct event {
    const char *what;
    void *address;
    size_t length;
} events[EVENTS_MAX];
static atomic_size_t event_count;
static int steps = STEPS;

static void note(const char *what, void *address, size_t length)
{
    const size_t index = event_count++;

    CHECK(index < EVENTS_MAX);
    events[index] = (struct event){ what, address, length };
}

static void obtained(void *address, size_t length, void *unused)
{
    (void)unused;
    note("obtained", address, length);
}

static void released(void *address, size_t length, void *unused)
{
    (void)unused;
    note("released", address, length);
}

static void *work(void *argument)
{
    unsigned seed = (unsigned)(uintptr_t)argument;
    void *slots[SLOTS] = { NULL };

    ompact_region_start("work");
    for (int step = 0; step < steps; step++) {
        void **slot = &slots[rand_r(&seed) % SLOTS];
        const size_t size = 1 + ((size_t)rand_r(&seed) >> (step % 200 == 0 ? 5 : 14 + step % 12));

        if (step % 2 == 0) {
            void *moved = realloc(*slot, size);

            CHECK(moved != NULL);
            *slot = moved;
        } else {
            free(*slot);
            *slot = step % 3 == 0 ? calloc(size, 1) : malloc(size);
        }
        for (size_t i = 0; step % 300 == 299 && i < SLOTS; i++) {
            free(slots[i]);
            slots[i] = NULL;
        }
    }
    ompact_region_stop();
    return NULL;
}

static void work_in_threads(void)
{
    pthread_t threads[THREADS];

    for (uintptr_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)(i + 1)) == 0);
    work(NULL);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static int list_events(void)
{
    if (ompact_hooks_register(OMPACT_HOOKS_SYSTEM, obtained, released, NULL) != 0)
        return SKIPPED;
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* Or glibc would learn to give nothing back. */
    getppid();
    work_in_threads();
    getppid();
    ompact_hooks_unregister(OMPACT_HOOKS_SYSTEM, obtained, released, NULL);
    for (size_t i = 0; i < event_count; i++)
        printf("%s %p %zu\n", events[i].what, events[i].address, events[i].length);
    return 0;
}

int main(int argc, char **argv)
{
    struct ompact_usage usage;

    CHECK(argc == 2);
    if (strcmp(argv[1], "events") == 0)
        return list_events();

    steps = strcmp(argv[1], "totals") == 0 ? STEPS : 0;
    work_in_threads();
    ompact_region_read("work", NULL, &usage);
    printf("%" PRIu64 " allocs, %" PRIu64 " frees, %" PRIu64 " bytes allocated\n", usage.calls,
           usage.frees, usage.bytes_allocated);
    return 0;
}
