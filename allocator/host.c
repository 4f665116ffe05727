#include "allocator/host.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { INITIAL_DEVICE = -1 }; /* omp_initial_device */

/* Null when the process has no OpenMP runtime. All of them are in OpenMP 4.5. */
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

static struct host_allocator own_routines;
static allocator_handle (*create)(space_handle, int, const struct alloctrait *);
static void (*destroy)(allocator_handle);

/* libomp's public routines call these by name, which would lead back to us. */
static allocator_handle (*create_in_libomp)(int, space_handle, int, const struct alloctrait *);
static void (*destroy_in_libomp)(int, allocator_handle);
static int (*thread_in_libomp)(void *);

static pthread_once_t routines_found = PTHREAD_ONCE_INIT;

/* Into a pointer to a function, which stays as it is if the host lacks that one. */
static void find(void *host, const char *name, void *function)
{
    const void *address = dlsym(host, name);

    if (address != NULL)
        memcpy(function, &address, sizeof address);
}

/*
 * We define the same names as the host, and may come before or after it in the search order,
 * so they are looked up in the very file that supplies its other routines.
 */
static void find_routines(void)
{
    Dl_info file;

    if (dladdr((void *)(uintptr_t)omp_get_level, &file) == 0)
        return;
    void *host = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (host == NULL)
        return; /* It is linked into the program itself. */

    find(host, "omp_get_default_allocator", &get_word);
    find(host, "omp_set_default_allocator", &set_word);
    find(host, "omp_aligned_alloc", &own_routines.aligned_alloc);
    find(host, "omp_aligned_calloc", &own_routines.aligned_calloc);
    find(host, "omp_free", &own_routines.free);
    find(host, "omp_init_allocator", &create);
    find(host, "omp_destroy_allocator", &destroy);
    find(host, "__kmpc_init_allocator", &create_in_libomp);
    find(host, "__kmpc_destroy_allocator", &destroy_in_libomp);
    find(host, "__kmpc_global_thread_num", &thread_in_libomp);
}

const struct host_allocator *host_allocator(void)
{
    pthread_once(&routines_found, find_routines);
    return &own_routines;
}

bool host_is_libomp(void)
{
    return create_in_libomp != NULL;
}

allocator_handle host_create(space_handle space, int count, const struct alloctrait *traits)
{
    return create_in_libomp != NULL ? create_in_libomp(thread_in_libomp(NULL), space, count, traits)
                                    : create(space, count, traits);
}

void host_destroy(allocator_handle handle)
{
    if (destroy_in_libomp != NULL)
        destroy_in_libomp(thread_in_libomp(NULL), handle);
    else
        destroy(handle);
}

uintptr_t host_task_word(void)
{
    pthread_once(&routines_found, find_routines);
    return get_word();
}

void host_set_task_word(uintptr_t word)
{
    pthread_once(&routines_found, find_routines);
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
