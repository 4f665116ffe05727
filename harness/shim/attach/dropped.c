/*
 * With --as-needed, a linker that has found omp_alloc or hbw_malloc in this library leaves the real
 * one out of the program. This loads it after all.
 */
#include "harness/shared/prefix.h"
#include "harness/shim/attach/dynamic.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>

static const struct provider {
    const char *prefix;
    const char *unwrapped; /* A function that we do not wrap. */
    const char *library;
} providers[] = {
    { "omp_", "omp_get_thread_num", "libgomp.so.1" }, /* Only gcc passes that option unasked. */
    { "memkind_", "memkind_get_version", "libmemkind.so.0" },
    { "hbw_", "memkind_get_version", "libmemkind.so.0" },
};

static bool imports(const struct dynamic *program, const char *prefix)
{
    for (size_t i = 0; i < program->symbol_count; i++) {
        const ElfW(Sym) *symbol = &program->symbols[i];

        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
            starts_with(program->names + symbol->st_name, prefix))
            return true;
    }
    return false;
}

__attribute__((constructor)) static void load_dropped_libraries(void)
{
    struct module module;

    shim_start();
    module_at(0, &module);

    const struct dynamic program = dynamic_of(module);
    shim_quiet_begin();
    for (size_t i = 0; i < sizeof(providers) / sizeof(providers[0]); i++)
        if (dlsym(RTLD_DEFAULT, providers[i].unwrapped) == NULL &&
            imports(&program, providers[i].prefix))
            dlopen(providers[i].library, RTLD_LAZY | RTLD_GLOBAL);
    dlerror();
    shim_quiet_end();
}
