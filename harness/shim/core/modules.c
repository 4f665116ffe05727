#include "harness/shim/core/modules.h"

struct module_search {
    size_t to_skip;
    uintptr_t address; /* Or 0, to go by to_skip. */
    struct module *module;
};

bool module_contains(const struct module *module, uintptr_t address)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];

        if (segment->p_type == PT_LOAD &&
            address - (module->bias + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

static int consider(struct dl_phdr_info *info, size_t size, void *context)
{
    struct module_search *search = context;

    (void)size;
    if (search->to_skip > 0) {
        search->to_skip--;
        return 0;
    }

    const struct module module = {
        .path = info->dlpi_name,
        .bias = info->dlpi_addr,
        .segments = info->dlpi_phdr,
        .segment_count = info->dlpi_phnum,
    };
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
        for (size_t i = 0; i < loader.segment_count; i++) {
            const ElfW(Phdr) *segment = &loader.segments[i];

            if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) != 0) {
                start = loader.bias + segment->p_vaddr;
                end = start + segment->p_memsz;
            }
        }
    }
    return (uintptr_t)address >= start && (uintptr_t)address < end;
}
