#include "harness/shim/core/shim.h"

#include "harness/shared/prefix.h"
#include "harness/shim/core/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

PER_THREAD struct shim_thread shim_thread;

/* The linker marks the ends of the sections that SHIM_STARTER and NEXT fill. */
#pragma GCC visibility push(hidden)
extern const struct shim_starter *const first_starter[] __asm__("__start_shim_starters");
extern const struct shim_starter *const last_starter[] __asm__("__stop_shim_starters");
extern struct next_definition first_next[] __asm__("__start_shim_nexts");
extern struct next_definition last_next[] __asm__("__stop_shim_nexts");
#pragma GCC visibility pop

enum { SETTLED_MAX = 160 };

static struct {
    const char *name;
    void *definition;
} settled[SETTLED_MAX];
static size_t settled_count;

static atomic_bool started;
static PER_THREAD bool starting;

static void *find_settled(const char *name)
{
    for (size_t i = 0; i < settled_count; i++)
        if (strcmp(settled[i].name, name) == 0)
            return settled[i].definition;
    return NULL;
}

static void *look_up_next(const char *name)
{
    shim_thread.looking_up++;
    void *found = dlsym(RTLD_NEXT, name);
    shim_thread.looking_up--;
    return found;
}

/* What is missing now may be loaded later, and is looked for when it is first needed. */
void shim_look_up_nexts(const char *prefix)
{
    for (struct next_definition *next = first_next; next != last_next; next++) {
        void *found = find_settled(next->name);

        if (next->address == NULL && starts_with(next->name, prefix))
            next->address = found ? found : look_up_next(next->name);
    }
}

static void run_phases(enum start_phase first, enum start_phase end)
{
    const int saved_errno = errno;

    starting = true;
    shim_quiet_begin();
    for (enum start_phase phase = first; phase < end; phase++)
        for (const struct shim_starter *const *entry = first_starter; entry != last_starter;
             entry++)
            if ((*entry)->phase == phase)
                (*entry)->run();
    if (first == START_KERNEL)
        shim_look_up_nexts("");
    dlerror();
    shim_quiet_end();
    starting = false;
    errno = saved_errno;
}

static void run_early_phases(void)
{
    run_phases(START_KERNEL, START_OBSERVE);
}

static void run_last_phases(void)
{
    run_phases(START_OBSERVE, START_PHASE_COUNT);
    started = true;
}

void shim_start_early(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!starting)
        pthread_once(&once, run_early_phases);
}

__attribute__((constructor)) void shim_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (atomic_load_explicit(&started, memory_order_acquire) || starting)
        return;
    shim_start_early();
    pthread_once(&once, run_last_phases);
}

/* RTLD_NEXT overlooks libraries that were opened with RTLD_LOCAL, and those before us. */
static void *find_in_any_module(const char *name)
{
    const struct module self = module_of_shim();
    struct module module;

    for (size_t index = 1; module_at(index, &module); index++) {
        void *handle = dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD);
        void *found = handle ? dlsym(handle, name) : NULL;

        /* The handle stays open, since the address is going to be cached. */
        if (found != NULL && !module_contains(&self, (uintptr_t)found))
            return found;
        /* Before glibc 2.34, dlclose itself may have to be found here, and we wrap it. */
        if (handle != NULL && strcmp(name, "dlclose") != 0)
            dlclose(handle);
    }
    return NULL;
}

bool shim_set_next(const char *name, void *definition)
{
    if (find_settled(name) != NULL)
        return find_settled(name) == definition;
    if (settled_count == SETTLED_MAX)
        return false;
    settled[settled_count].name = name;
    settled[settled_count++].definition = definition;
    return true;
}

void *shim_find_next(const char *name)
{
    const int saved_errno = errno;

    if (find_settled(name) != NULL)
        return find_settled(name);

    shim_quiet_begin();
    void *found = look_up_next(name);
    if (found == NULL) {
        found = find_in_any_module(name);
        dlerror(); /* Our failed look-ups are not the program's. */
    }
    shim_quiet_end();
    errno = saved_errno;
    return found;
}
