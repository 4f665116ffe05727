/* The dynamic symbols and relocations of a loaded module. */
#ifndef HARNESS_SHIM_ATTACH_DYNAMIC_H
#define HARNESS_SHIM_ATTACH_DYNAMIC_H

#include "harness/shim/core/modules.h"

struct relocations {
    const ElfW(Rela) * entries;
    size_t count;
};

struct dynamic {
    struct module module;
    ElfW(Sym) * symbols;
    size_t symbol_count;
    const char *names;
    struct relocations relocations[2]; /* Of data, and of calls. */
};

struct dynamic dynamic_of(struct module module);

/* The name of the symbol if it is a function that the module defines, or else NULL. */
const char *dynamic_function_name(const struct dynamic *dynamic, size_t index);

/* The address of the module's own function of that name, or 0. Slow in a large module. */
uintptr_t dynamic_function(const struct dynamic *dynamic, const char *name);

/* The groups of functions that have to be wrapped all together or not at all. */
enum family {
    FAMILY_NONE,
    FAMILY_MALLOC,
    FAMILY_NEW,
    FAMILY_PROVIDER, /* Of memkind, OpenMP, CUDA or HIP. */
};

/* By the look of the name: not every function of a family has a wrapper. */
enum family family_of_name(const char *name);

#endif
