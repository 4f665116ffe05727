#include "harness/shim/core/kinds.h"

#include "harness/shared/setting.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic memkind_t handles[KIND_CREATED];
static enum kind substitutes[KIND_CREATED];
static bool substituted[KIND_CREATED];
static bool without_hbw;

void kind_serve_from(enum kind kind, enum kind substitute)
{
    substitutes[kind] = substitute;
    substituted[kind] = true;
}

void kinds_serve_themselves(void)
{
    memset(substituted, 0, sizeof(substituted));
}

/* Containers often forbid mbind, and every kind but the default then fails each allocation. */
static void do_without_mbind(void)
{
    for (enum kind kind = KIND_DEFAULT + 1; kind < KIND_CREATED; kind++)
        if (strstr(kind_name(kind), "tlb") == NULL)
            kind_serve_from(kind, KIND_DEFAULT);
}

SHIM_STARTER(read_setting, START_CORE)
{
    const char *setting = getenv(SETTING_VARIABLE);

    if (setting == NULL)
        return;
    without_hbw = strcmp(setting, setting_name(SETTING_NO_HBW)) == 0;
    if (NEXT(syscall)(SYS_mbind, 0L, 0L, 0L, 0L, 0L, 0L) != 0)
        do_without_mbind();
}

static void look_up_handles(void)
{
    /* Backwards, since KIND_DEFAULT tells other threads that all are there. */
    for (size_t kind = KIND_CREATED; kind-- > 0;) {
        const memkind_t *variable = shim_find_next(kind_symbol((enum kind)kind));

        handles[kind] = variable ? *variable : NULL;
    }
}

memkind_t kind_handle(enum kind kind)
{
    if (handles[KIND_DEFAULT] == NULL)
        look_up_handles();
    return kind < KIND_CREATED ? handles[kind] : NULL;
}

/*
 * With a malloc that is built on memkind, a look-up that fails calls memkind's wrappers for its
 * message. They could not look anything up themselves then, so that is done at their first call.
 */
static void prepare_wrappers(void)
{
    static atomic_bool has_begun;

    if (atomic_load_explicit(&has_begun, memory_order_relaxed))
        return;
    has_begun = true;
    shim_quiet_begin();
    shim_look_up_nexts("memkind_");
    shim_quiet_end();
}

enum kind kind_of(memkind_t handle)
{
    enum kind kind = KIND_DEFAULT;

    prepare_wrappers();
    shim_start();
    if (handle == NULL)
        return KIND_ANY;
    while (kind < KIND_CREATED && kind_handle(kind) != handle)
        kind++;
    return kind;
}

memkind_t kind_serving(enum kind kind, memkind_t handle)
{
    while (kind < KIND_CREATED && substituted[kind]) {
        kind = substitutes[kind];
        handle = kind_handle(kind);
    }
    return handle;
}

/* A verdict may not depend on the machine's large-capacity memory either. */
bool kind_is_withheld(enum kind kind)
{
    if (!without_hbw)
        return false;
    return kind_memory(kind) == MEMORY_HBW ||
           (kind_memory(kind) == MEMORY_LARGE && !shim_observes_everything);
}

void kinds_warm_up(void)
{
    static const enum kind common[] = {
        KIND_DEFAULT,        KIND_INTERLEAVE, KIND_HBW,          KIND_HBW_PREFERRED,
        KIND_HBW_INTERLEAVE, KIND_DAX_KMEM,   KIND_DAX_KMEM_ALL,
    };

    if (dlsym(RTLD_NEXT, "MEMKIND_DEFAULT") == NULL) {
        dlerror();
        return;
    }
    for (size_t i = 0; i < sizeof(common) / sizeof(common[0]); i++) {
        memkind_t handle = kind_handle(common[i]);

        if (handle != NULL && memkind_check_available(handle) == MEMKIND_SUCCESS)
            memkind_free(handle, memkind_malloc(handle, 1));
    }
    memkind_check_available(kind_handle(KIND_HUGETLB));
}
