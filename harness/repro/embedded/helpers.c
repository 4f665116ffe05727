/*
 * The parts that generated programs are made of. This file is embedded as text, not linked.
 * A part runs from its "// part:" line to the next one; ../program.c says what each needs.
 */

#define EXPECTED "that the rules hold" /* Each program has its own. */

// part: opening
#define _GNU_SOURCE 1
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Some requests are impossible on purpose. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Walloc-size-larger-than="
#endif

enum { HELD = 0, BROKEN = 1, CANNOT_TELL = 77 };

/* How the parent is to read the end of the child process that takes the steps. */
static struct {
    _Atomic int has_verdict; /* Its exit status is one of the three. */
    _Atomic int may_end;     /* abort_fb is allowed to end it now. */
    _Atomic int unsure;      /* If abort_fb ends it now, that shows nothing. */
} * child;

static void stop_unless(int holds, int status, const char *message)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n",
            status == BROKEN ? "FAIL: expected: " EXPECTED "; got" : "cannot tell", message);
    child->has_verdict = 1;
    _exit(status);
}

#define check(holds, otherwise) stop_unless(holds, BROKEN, otherwise)
#define assume(holds, otherwise) stop_unless(holds, CANNOT_TELL, otherwise)

// part: none, since each program has its own
enum { TIME_LIMIT = 10 };
static unsigned char *volatile b[1];
static void steps(void);

// part: hide_memkind
#include <dlfcn.h>

/* The runtime finds no memkind, whatever the machine has. */
void *dlopen(const char *file, int mode)
{
    void *(*next)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");

    return file && strstr(file, "libmemkind") ? NULL : next(file, mode);
}

// part: bulk
/* An OpenMP 5.0 runtime lacks these. */
void *omp_aligned_alloc(size_t, size_t, omp_allocator_handle_t) __attribute__((weak));
void *omp_calloc(size_t, size_t, omp_allocator_handle_t) __attribute__((weak));
void *omp_aligned_calloc(size_t, size_t, size_t, omp_allocator_handle_t) __attribute__((weak));
void *omp_realloc(void *, size_t, omp_allocator_handle_t, omp_allocator_handle_t)
    __attribute__((weak));
#define HAS_5_1 (omp_aligned_alloc && omp_calloc && omp_aligned_calloc && omp_realloc)
#define check_rule(rule, holds, otherwise) check(holds, otherwise)
#define COUNT(usual, thorough) (usual)
#define CACHE_MIB 96
#define RACE_ROUNDS(rounds) (100 * (rounds))
#define team_barrier() _Pragma("omp barrier")
#define with_racing_team with_team

__attribute__((unused)) static void with_team(int threads, void (*body)(unsigned thread))
{
#pragma omp parallel num_threads(threads)
    {
        assume(omp_get_num_threads() == threads, "the team is too small");
        body((unsigned)omp_get_thread_num());
    }
}

// part: restart_with
/* A runtime may read the variable while it is being loaded. */
static void restart_with(const char *name, const char *value)
{
    const char *now = getenv(name);

    if (now && strcmp(now, value) == 0)
        return;
    setenv(name, value, 1);
    child->has_verdict = 1;
    execl("/proc/self/exe", "repro", (char *)NULL);
    assume(0, "the program cannot restart itself");
}

// part: created
static omp_allocator_handle_t created(omp_allocator_handle_t handle)
{
    assume(handle != omp_null_allocator, "this runtime refuses an allocator");
    return handle;
}

// part: declined
static omp_allocator_handle_t declined(omp_allocator_handle_t handle)
{
    assume(handle == omp_null_allocator, "this runtime accepts an allocator");
    return handle;
}

// part: served
static void *served(void *block)
{
    assume(block != NULL, "this runtime refuses an earlier request");
    return block;
}

// part: refused
static void refused(void *block)
{
    assume(block == NULL, "this runtime serves an earlier request");
}

// part: fill
static void fill(size_t n, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        b[n][i] = 1 + (i + 17 * n) % 251;
}

// part: changed
static int changed(size_t n, size_t from, size_t to)
{
    while (from < to && b[n][from] == 1 + (from + 17 * n) % 251)
        from++;
    return from < to;
}

// part: all_are
static int all_are(int value, const unsigned char *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == value)
        size--;
    return size == 0;
}

// part: take
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block {
    unsigned char *at;
    size_t size;
    omp_allocator_handle_t owner;
    int tag; /* What it was filled with, if anything. */
} live[sizeof b / sizeof *b];

enum { ZEROED = 1, READ_ONLY = 2 };

/* Checks b[n] if it is a new block, and fills it. */
static void take(int n, size_t size, omp_allocator_handle_t owner, size_t alignment, int how)
{
    static int tag;
    const uintptr_t start = (uintptr_t)b[n];

    if (!b[n] || live[n].at)
        return;
    check(size < (size_t)1 << 58, "a block of an impossible size");
    check(start % alignment == 0, "the block is misaligned");
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < sizeof live / sizeof *live; i++)
        check(start >= (uintptr_t)live[i].at + live[i].size ||
                  start + size <= (uintptr_t)live[i].at,
              "two live blocks overlap");
    tag = tag % 255 + 1;
    live[n] = (struct block){ b[n], size, owner, how & READ_ONLY ? 0 : tag };
    pthread_mutex_unlock(&lock);
    check(!(how & ZEROED) || all_are(0, b[n], size), "the block is not zeroed");
    if (live[n].tag)
        memset(b[n], live[n].tag, live[n].size);
}

/* Checks a block that is about to be freed or resized, and forgets it. */
static struct block give_back(int n)
{
    const struct block old = live[n];

    check(!old.tag || all_are(old.tag, old.at, old.size), "a block has lost its contents");
    pthread_mutex_lock(&lock);
    live[n] = (struct block){ 0 };
    pthread_mutex_unlock(&lock);
    b[n] = NULL;
    return old;
}

// part: check_resize
/* After a failure the old block is still there, and becomes b[n]. */
static void check_resize(int n, struct block old, size_t size)
{
    if (!b[n] && size > 0) {
        pthread_mutex_lock(&lock);
        live[n] = old;
        pthread_mutex_unlock(&lock);
        b[n] = old.at;
        size = old.size;
    }
    if (old.tag && size < (size_t)1 << 58)
        check(all_are(old.tag, b[n], size < old.size ? size : old.size), "the contents were lost");
}

// part: check_pool
static void check_pool(omp_allocator_handle_t owner, size_t pool_size)
{
    size_t held = 0;

    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < sizeof live / sizeof *live; i++)
        held += live[i].owner == owner ? live[i].size : 0;
    pthread_mutex_unlock(&lock);
    check(held <= pool_size, "the live blocks exceed pool_size");
}

// part: left_out
static int left_out; /* Whether a block to be resized was never served. */

// part: mapped_bytes
static long mapped_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char pages[32] = "";

    assume(file && fgets(pages, sizeof pages, file), "/proc/self/statm cannot be read");
    fclose(file);
    return strtol(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}

// part: under_ompact
/* 'ompact run' supplies these. */
int ompact_fail(const char *fault) __attribute__((weak));
void ompact_heal(void) __attribute__((weak));
unsigned long ompact_faults_fired(void) __attribute__((weak));

// part: prepare_for_faults
/* The runtime's own start-up is not to meet a fault. */
static void prepare_for_faults(void)
{
    const omp_allocator_handle_t all[] = { omp_default_mem_alloc, omp_high_bw_mem_alloc,
                                           omp_large_cap_mem_alloc };

    for (int i = 0; i < 3; i++) {
        void *block = omp_alloc(64, all[i]);

        if (block)
            omp_free(block, all[i]);
    }
}

// part: on_thread
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>

static struct thread {
    pthread_t id;
    sem_t turn, done;
    void (*steps)(void); /* NULL while there is no such thread. */
} threads[8];

static void *take_turns(void *argument)
{
    struct thread *thread = argument;

    while (sem_wait(&thread->turn) == 0 && thread->steps) {
        thread->steps();
        sem_post(&thread->done);
    }
    return NULL;
}

/* Has a POSIX thread take some steps, and waits. With NULL, the thread exits. */
static void on_thread(int number, void (*its_steps)(void))
{
    struct thread *thread = &threads[number];

    if (!thread->steps) {
        sem_init(&thread->turn, 0, 0);
        sem_init(&thread->done, 0, 0);
        assume(!pthread_create(&thread->id, NULL, take_turns, thread), "no thread can be started");
    }
    thread->steps = its_steps;
    sem_post(&thread->turn);
    if (its_steps)
        sem_wait(&thread->done);
    else
        pthread_join(thread->id, NULL);
}

// part: main
/* Only the child returns. In gdb, "set follow-fork-mode child" leads to the steps. */
static void fork_and_judge(void)
{
    int end = 0;

    child = mmap(NULL, sizeof *child, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (child == MAP_FAILED)
        _exit(CANNOT_TELL);
    if (fork() == 0) {
        alarm(TIME_LIMIT);
        return;
    }
    assume(wait(&end) > 0, "no child process can be started");

    const int status = WIFEXITED(end) ? WEXITSTATUS(end) : -1;
    const int killer = WIFSIGNALED(end) ? WTERMSIG(end) : 0;

    if (child->has_verdict && (status == HELD || status == BROKEN || status == CANNOT_TELL))
        _exit(status);
    check(killer != SIGALRM, "the steps hang");
    char how[96];
    if (killer)
        snprintf(how, sizeof how, "the steps were ended by a signal: %s", strsignal(killer));
    else
        snprintf(how, sizeof how, "the steps were ended by an exit with status %d", status);
    assume(child->may_end || !child->unsure, "abort_fb may have been set off too early");
    assume(child->may_end || killer != SIGKILL, "the system may have run out of memory");
    check(child->may_end, how);
    _exit(HELD);
}

/* It runs before the runtime's constructors, since they too may end the process. */
__attribute__((section(".preinit_array"), used)) static void (*at_start)(void) = fork_and_judge;

int main(void)
{
    if (!child) /* Not every C library runs that section. */
        fork_and_judge();
    steps();
    child->has_verdict = 1;
    return HELD;
}
