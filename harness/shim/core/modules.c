#include "harness/shim/core/modules.h"

struct module_search {
    size_t to_skip;
    uintptr_t address; /* Or 0, to go by to_skip. */
    struct module *module;
};

static struct module describe(const struct dl_phdr_info *info)
{
    struct module module = {
        .path = info->dlpi_name,
        .bias = info->dlpi_addr,
        .start = UINTPTR_MAX,
        .segments = info->dlpi_phdr,
        .segment_count = info->dlpi_phnum,
    };

    for (size_t i = 0; i < module.segment_count; i++) {
        const uintptr_t start = module.bias + module.segments[i].p_vaddr;
        const uintptr_t end = start + module.segments[i].p_memsz;

        if (module.segments[i].p_type != PT_LOAD)
            continue;
        module.start = start < module.start ? start : module.start;
        module.end = end > module.end ? end : module.end;
    }
    return module;
}

static int consider(struct dl_phdr_info *info, size_t size, void *context)
{
    struct module_search *search = context;

    (void)size;
    if (search->to_skip > 0) {
        search->to_skip--;
        return 0;
    }

    const struct module module = describe(info);
    if (search->address != 0 && !module_contains(&module, search->address))
        return 0;
    *search->module = module;
    return 1;
}

bool module_at(size_t index, struct module *module)
{
    struct module_search search = { .to_skip = index, .module = module };

    return dl_iterate_phdr(consider, &search) != 0;
}

bool module_holding(uintptr_t address, struct module *module)
{
    struct module_search search = { .address = address, .module = module };

    *module = (struct module){ .path = "" };
    return address != 0 && dl_iterate_phdr(consider, &search) != 0;
}

struct module module_of_shim(void)
{
    struct module module;

    module_holding((uintptr_t)module_of_shim, &module);
    return module;
}

bool loader_contains(const void *address)
{
    static _Atomic uintptr_t start;
    static _Atomic uintptr_t end;

    if (end == 0) {
        struct module loader;

        module_holding(_r_debug.r_ldbase, &loader);
        start = loader.start;
        end = loader.end;
    }
    return (uintptr_t)address >= start && (uintptr_t)address < end;
}
