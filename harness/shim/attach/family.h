/* The groups of functions that have to be wrapped all together or not at all. */
#ifndef HARNESS_SHIM_ATTACH_FAMILY_H
#define HARNESS_SHIM_ATTACH_FAMILY_H

enum family {
    FAMILY_NONE,
    FAMILY_MALLOC,
    FAMILY_NEW,
    FAMILY_PROVIDER, /* Of memkind, OpenMP, CUDA or HIP. */
};

/* By the look of the name: not every function of a family has a wrapper. */
enum family family_of_name(const char *name);

#endif
