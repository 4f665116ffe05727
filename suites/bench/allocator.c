/*
 * What an allocation and a free cost in the reference, beside libomp, libgomp and bare memkind.
 *
 * The variables LIBOMP and LIBGOMP name the two libraries.
 * All four are loaded into this process, so those that use memkind use the same one. They take
 * turns at short rounds. A round counts only if no thread lost its processor in it, since threads
 * that do not run at the same time do not contend. The figure is the median.
 */
#include "harness/base/clock.h"
#include "harness/base/path.h"
#include "harness/base/status.h"
#include "harness/omp/api.h"
#include "harness/shared/random.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { LIVE = 256, SMALLEST = 16, LARGEST = 1040, PAIRS = 8192, ROUNDS = 201, SECONDS_MAX = 20 };
enum { REFERENCE, LIBOMP, LIBGOMP, MEMKIND, PEERS };

static struct peer {
    void *(*omp_alloc)(size_t size, uintptr_t allocator);
    void (*omp_free)(void *block, uintptr_t allocator);
    void *(*memkind_malloc)(void *kind, size_t size);
    void (*memkind_free)(void *kind, void *block);
    void *kind;
    uintptr_t allocators[2]; /* The default one, and one with a pool. */
} peers[PEERS];

static struct {
    const struct peer *peer;
    bool pooled;
    int threads;
    _Atomic int ready;
    pthread_barrier_t fence;
    struct lap {
        double start, end, processor;
    } laps[2];
} trial;

static size_t sizes[PAIRS];

static void *symbol(void *library, const char *name)
{
    void *found = library == NULL ? NULL : dlsym(library, name);

    if (found == NULL)
        give_up(EXIT_NOTHING_JUDGED, "the allocator benchmark lacks a peer: %s", dlerror());
    return found;
}

static void load_runtime(struct peer *peer, const char *path)
{
    /* pool_size = 1 GiB and null_fb, in numbers that every runtime shares. */
    static const struct raw_trait traits[] = { { 4, 1 << 30 }, { 5, 12 } };
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    uintptr_t (*create)(uintptr_t, int, const struct raw_trait *) = NULL;

    *(void **)&create = symbol(library, "omp_init_allocator");
    *(void **)&peer->omp_alloc = symbol(library, "omp_alloc");
    *(void **)&peer->omp_free = symbol(library, "omp_free");
    peer->allocators[0] = 1;
    peer->allocators[1] = create(0, COUNT_OF(traits), traits);
}

static void load_memkind(struct peer *peer)
{
    /* libomp opens it by this name, and falls back on a heap of its own without it. */
    void *library = dlopen("libmemkind.so", RTLD_NOW | RTLD_LOCAL);

    *(void **)&peer->memkind_malloc = symbol(library, "memkind_malloc");
    *(void **)&peer->memkind_free = symbol(library, "memkind_free");
    peer->kind = *(void **)symbol(library, "MEMKIND_DEFAULT");
}

static inline void *obtain(const struct peer *peer, uintptr_t allocator, size_t size)
{
    char *block = peer->kind != NULL ? peer->memkind_malloc(peer->kind, size)
                                     : peer->omp_alloc(size, allocator);

    *block = 1;
    return block;
}

static inline void release(const struct peer *peer, uintptr_t allocator, void *block)
{
    if (peer->kind != NULL)
        peer->memkind_free(peer->kind, block);
    else
        peer->omp_free(block, allocator);
}

static double processor_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void run_lap(struct lap *lap)
{
    const struct peer peer = *trial.peer;
    const uintptr_t allocator = peer.allocators[trial.pooled];
    void *live[LIVE];

    for (size_t i = 0; i < LIVE; i++)
        live[i] = obtain(&peer, allocator, sizes[i]);
    for (trial.ready++; trial.ready < trial.threads;)
        continue;

    const double start = clock_seconds();
    const double processor = processor_seconds();
    for (size_t i = 0; i < PAIRS; i++) {
        release(&peer, allocator, live[i % LIVE]);
        live[i % LIVE] = obtain(&peer, allocator, sizes[i]);
    }
    *lap = (struct lap){ .processor = processor_seconds() - processor, .start = start };
    lap->end = clock_seconds();

    for (size_t i = 0; i < LIVE; i++)
        release(&peer, allocator, live[i]);
}

static void keep_to_processor(int nth)
{
    cpu_set_t allowed;

    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t processor = 0; processor < CPU_SETSIZE; processor++)
        if (CPU_ISSET(processor, &allowed) && nth-- != 0)
            CPU_CLR(processor, &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static _Noreturn void *be_partner(void *unused)
{
    (void)unused;
    keep_to_processor(1);
    for (pthread_barrier_wait(&trial.fence);; pthread_barrier_wait(&trial.fence)) {
        pthread_barrier_wait(&trial.fence);
        run_lap(&trial.laps[1]);
    }
}

/* Nanoseconds a pair, or 0 if the round was disturbed. */
static double run_round(const struct peer *peer)
{
    trial.peer = peer;
    trial.ready = 0;
    if (trial.threads == 2)
        pthread_barrier_wait(&trial.fence);
    run_lap(&trial.laps[0]);
    if (trial.threads == 2)
        pthread_barrier_wait(&trial.fence);

    const struct lap one = trial.laps[0];
    const struct lap other = trial.laps[trial.threads - 1];
    const double wall = (one.end > other.end ? one.end : other.end) -
                        (one.start < other.start ? one.start : other.start);
    const double busy = (one.processor + other.processor) / 2;
    return busy > 0.8 * wall ? busy / PAIRS * 1e9 : 0;
}

static int by_value(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static void measure(const char *title, bool pooled, int threads)
{
    const double deadline = clock_seconds() + SECONDS_MAX;
    double times[PEERS][ROUNDS] = { 0 };
    size_t counted[PEERS] = { 0 };
    double median[PEERS];

    trial.pooled = pooled;
    trial.threads = threads;
    while (counted[REFERENCE] < ROUNDS && clock_seconds() < deadline) {
        for (size_t peer = 0; peer < PEERS; peer++) {
            const double time = run_round(&peers[peer]);
            if (time > 0 && counted[peer] < ROUNDS)
                times[peer][counted[peer]++] = time;
        }
    }

    printf("%-9s %7d", title, threads);
    for (size_t peer = 0; peer < PEERS; peer++) {
        qsort(times[peer], counted[peer], sizeof(double), by_value);
        median[peer] = times[peer][counted[peer] / 2];
        printf(" %9.1f", median[peer]);
    }
    if (counted[REFERENCE] > 0 && counted[LIBOMP] > 0)
        printf(" %17.2f\n", median[REFERENCE] / median[LIBOMP]);
    else
        printf("   no undisturbed round\n");
}

int main(void)
{
    struct random random = { 1 };
    char *reference = path_in_tree("lib/libompact-ref.so");
    pthread_t partner;

    load_memkind(&peers[MEMKIND]);
    load_runtime(&peers[REFERENCE], reference);
    load_runtime(&peers[LIBOMP], getenv("LIBOMP"));
    load_runtime(&peers[LIBGOMP], getenv("LIBGOMP"));
    free(reference);
    for (size_t i = 0; i < PAIRS; i++)
        sizes[i] = SMALLEST + random_below(&random, LARGEST - SMALLEST + 1);

    printf("One allocation and one free, in ns: %d to %d bytes, %d live.\n", SMALLEST, LARGEST,
           LIVE);
    printf("allocator threads reference    libomp   libgomp   memkind  reference/libomp\n");
    measure("pooled*", true, 1);

    pthread_barrier_init(&trial.fence, NULL, 2);
    pthread_create(&partner, NULL, be_partner, NULL);
    pthread_barrier_wait(&trial.fence);
    keep_to_processor(0);
    for (int threads = 1; threads <= 2; threads++) {
        measure("default", false, threads);
        measure("pooled", true, threads);
    }
    printf("* in a process that has never had a second thread\n");
    return EXIT_AS_EXPECTED;
}
