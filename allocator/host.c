#include "allocator/host.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { INITIAL_DEVICE = -1 }; /* omp_initial_device */

/* Null when the process has no OpenMP runtime. Every runtime has all of them, as OpenMP 4.5 does.
 */
#define FROM_HOST __attribute__((weak, visibility("default")))
FROM_HOST int omp_get_level(void);
FROM_HOST int omp_get_ancestor_thread_num(int level);
FROM_HOST int omp_get_team_num(void);
FROM_HOST int omp_get_initial_device(void);
FROM_HOST int omp_get_num_devices(void);

static bool has_host(void)
{
    return omp_get_level != NULL;
}

static _Thread_local uintptr_t thread_word;

static uintptr_t get_thread_word(void)
{
    return thread_word;
}

static void set_thread_word(uintptr_t word)
{
    thread_word = word;
}

static uintptr_t (*get_word)(void) = get_thread_word;
static void (*set_word)(uintptr_t) = set_thread_word;
static pthread_once_t word_found = PTHREAD_ONCE_INIT;

/*
 * We define the same two names as the host, and may come before or after it in the search order,
 * so they are looked up in the very file that supplies its other routines.
 */
static void find_word(void)
{
    Dl_info file;

    if (dladdr((void *)(uintptr_t)omp_get_level, &file) == 0)
        return;
    void *host = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (host == NULL)
        return; /* It is linked into the program itself. */

    const void *get = dlsym(host, "omp_get_default_allocator");
    const void *set = dlsym(host, "omp_set_default_allocator");
    if (get == NULL)
        return; /* It is older than OpenMP 5.0. */
    memcpy(&get_word, &get, sizeof get);
    memcpy(&set_word, &set, sizeof set);
}

uintptr_t host_task_word(void)
{
    pthread_once(&word_found, find_word);
    return get_word();
}

void host_set_task_word(uintptr_t word)
{
    pthread_once(&word_found, find_word);
    set_word(word);
}

/* Unlike pthread_self, never handed on to a later thread. */
static uint64_t thread_serial(void)
{
    static _Atomic uint64_t last;
    static _Thread_local uint64_t serial;

    if (serial == 0)
        serial = ++last;
    return serial;
}

static uint64_t extend_path(uint64_t path, int step)
{
    return (path + (uint64_t)step + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint64_t contention_group(void)
{
    return has_host() ? (uint64_t)omp_get_team_num() : 0;
}

/* OpenMP gives a team no name, but the threads that led to it tell it from all other live ones. */
static uint64_t parallel_team(void)
{
    const int depth = has_host() ? omp_get_level() : 0;
    if (depth == 0)
        return thread_serial();

    uint64_t path = contention_group();
    for (int level = 0; level < depth; level++)
        path = extend_path(path, omp_get_ancestor_thread_num(level));
    return path;
}

uint64_t host_group(enum access access)
{
    if (access == ACCESS_THREAD)
        return thread_serial();
    return access == ACCESS_PTEAM ? parallel_team() : contention_group();
}

bool host_is_device(int device)
{
    return device == INITIAL_DEVICE || device == (has_host() ? omp_get_initial_device() : 0);
}

bool host_is_only_device(void)
{
    return !has_host() || omp_get_num_devices() == 0;
}
