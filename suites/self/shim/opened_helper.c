/*
 * shim-opened kind NAME: opens memkind by that name, as runtimes do, and says what it finds.
 * shim-opened plant RUNTIME: overruns and then leaks a high-bandwidth block of that runtime.
 */
#include "harness/shared/control.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 4000, HIGH_BW_ALLOCATOR = 4, LEAKS = 5 };

static void describe_kind(const struct shim_control *shim, void *library)
{
    void *const *kind = dlsym(library, "MEMKIND_HBW");
    int (*check)(void *);

    *(void **)&check = dlsym(library, "memkind_check_available");
    shim->enter();
    const int status = check(*kind);
    shim->leave();
    printf("hbw %s, %s\n", status == 0 ? "available" : "unavailable",
           shim->calls("available/hbw") == 1 ? "reached" : "missed");
}

static void plant(void *library)
{
    char *(*allocate)(size_t, uintptr_t);

    *(void **)&allocate = dlsym(library, "omp_alloc");
    for (int i = 0; i < LEAKS; i++) {
        volatile char *block = allocate(SIZE, HIGH_BW_ALLOCATOR);

        /* A runtime may pad a block, and nobody can see an overrun into that. */
        for (size_t at = SIZE; i == 0 && at < SIZE + 16; at++)
            block[at] = 1;
    }
}

int main(int argc, char **argv)
{
    const struct shim_control *shim = dlsym(RTLD_DEFAULT, SHIM_CONTROL_SYMBOL);

    if (argc != 3 || shim == NULL)
        return 2;

    shim->warm_up();
    void *library = dlopen(argv[2], RTLD_NOW);
    if (library == NULL)
        puts("not found");
    else if (strcmp(argv[1], "kind") == 0)
        describe_kind(shim, library);
    else
        plant(library);
    return 0;
}
