/* The executable and the libraries of this process. Nothing here allocates. */
#ifndef HARNESS_SHIM_CORE_MODULES_H
#define HARNESS_SHIM_CORE_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Good for as long as the module stays loaded. */
struct module {
    const char *path; /* Empty for the executable. */
    uintptr_t bias;   /* What was added to the addresses in its file. */
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

/* In the order of loading, from the executable at 0. False past the last. */
bool module_at(size_t index, struct module *module);

bool module_holding(uintptr_t address, struct module *module);

/* The library that this code is part of. */
struct module module_of_shim(void);

/* A gap between its segments is no part of it: other libraries may lie there. */
bool module_contains(const struct module *module, uintptr_t address);

/* Whether the address lies in the dynamic loader's code. Quick after the first call. */
bool loader_contains(const void *address);

#endif
