/*
 * Gets in front of allocators that the loader put before this library: a preloaded jemalloc, a
 * library that came earlier on the link line, or libc itself if we were opened with dlopen.
 *
 * Their symbols are made to point at our wrappers, for references still to be bound, and the
 * references that are bound already are rewritten. The wrappers then pass calls on to them.
 */
#include "harness/shim/attach/dynamic.h"
#include "harness/shim/attach/reach.h"
#include "harness/shim/core/divert.h"
#include "harness/shim/core/heap.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <dlfcn.h>
#include <string.h>

struct takeover {
    struct dynamic self;
    bool heap_bypasses_us;
    bool heap_is_out_of_reach; /* It is only for the ledger macros to pass calls on to. */
};

static void rebind(const struct dynamic *user, const struct dynamic *provider,
                   const struct dynamic *self, const struct relocations *relocations)
{
    for (size_t i = 0; relocations->entries != NULL && i < relocations->count; i++) {
        const ElfW(Rela) *relocation = &relocations->entries[i];
        const size_t symbol = ELF64_R_SYM(relocation->r_info);
        uintptr_t *slot = (uintptr_t *)(user->module.bias + relocation->r_offset);

        if (symbol == 0 || (uintptr_t)slot % sizeof(*slot) != 0 ||
            ELF64_ST_TYPE(user->symbols[symbol].st_info) == STT_OBJECT ||
            !module_contains(&provider->module, *slot))
            continue;

        /* Only if the provider's own symbol was changed. */
        const char *name = user->names + user->symbols[symbol].st_name;
        const uintptr_t wrapper = family_of_name(name) ? dynamic_function(self, name) : 0;
        if (wrapper != 0 && dynamic_function(provider, name) == wrapper)
            divert_word(slot, wrapper);
    }
}

static void rebind_all_users(const struct dynamic *provider, const struct dynamic *self)
{
    struct module module;

    for (size_t index = 0; module_at(index, &module); index++) {
        const struct dynamic user = dynamic_of(module);

        rebind(&user, provider, self, &user.relocations[0]);
        rebind(&user, provider, self, &user.relocations[1]);
    }
}

/* Never a function that passes its calls on to us: those would go round for ever. */
static bool is_wanted(const struct takeover *takeover, const struct dynamic *provider,
                      const char *name, bool provides_heap)
{
    const char *path = provider->module.path;

    switch (family_of_name(name)) {
    case FAMILY_MALLOC:
        return takeover->heap_bypasses_us;
    case FAMILY_NEW:
        return !takeover->heap_is_out_of_reach &&
               (provides_heap || strstr(path, "/libstdc++") != NULL ||
                strstr(path, "/libc++") != NULL);
    case FAMILY_PROVIDER:
        return path[0] != '\0' && dlsym(RTLD_NEXT, name) == NULL;
    default:
        return false;
    }
}

static void take_from(struct takeover *takeover, const struct dynamic *provider)
{
    const bool provides_heap =
        takeover->heap_bypasses_us && dynamic_function(provider, "malloc") != 0;
    bool changed = false;

    /* The executable's calls of its own functions pass through no table. */
    if (provides_heap && provider->module.path[0] == '\0')
        takeover->heap_is_out_of_reach = true;

    for (size_t i = 0; i < provider->symbol_count; i++) {
        const char *name = dynamic_function_name(provider, i);
        const enum family family = name ? family_of_name(name) : FAMILY_NONE;
        const uintptr_t wrapper = family ? dynamic_function(&takeover->self, name) : 0;
        uintptr_t *value = &provider->symbols[i].st_value;

        if (wrapper == 0 || !is_wanted(takeover, provider, name, provides_heap) ||
            !shim_set_next(name, (void *)(provider->module.bias + *value)))
            continue;
        if (family != FAMILY_MALLOC || !takeover->heap_is_out_of_reach)
            changed |= divert_word(value, wrapper - provider->module.bias);
    }
    if (changed)
        rebind_all_users(provider, &takeover->self);
}

SHIM_STARTER(get_in_front, START_ATTACH)
{
    struct takeover takeover = { 0 };
    struct module module;

    system_prepare();
    takeover.self = dynamic_of(module_of_shim());
    if (!heap_was_reached())
        reach_free(reach_malloc(1));
    takeover.heap_bypasses_us = !heap_was_reached();
    takeover.heap_is_out_of_reach = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
    if (takeover.heap_bypasses_us)
        ledger_note_older_blocks();

    for (size_t index = !takeover.heap_bypasses_us;
         module_at(index, &module) && module.segments != takeover.self.module.segments; index++) {
        const struct dynamic provider = dynamic_of(module);

        take_from(&takeover, &provider);
    }
    dlerror();
}
