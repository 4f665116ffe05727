/*
 * allocation_loop ROUTE COUNT: blocks of 64 to 176 bytes. Those of malloc, omp and hbw are freed at
 * once. Those of keep are not, nor those of stacks, where each has a call stack of its own.
 */
#include <memkind.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void *written(void *block)
{
    *(volatile char *)block = 1;
    return block;
}

/* NOLINTNEXTLINE(misc-no-recursion): a stack for each path. */
static __attribute__((noinline)) void descend(size_t path, size_t size)
{
    static volatile int side; /* Keeps the calls apart. */

    if (path == 0) {
        written(memkind_malloc(MEMKIND_HBW, size));
    } else if (path % 2 == 0) {
        descend(path / 2, size);
        side++;
    } else {
        descend(path / 2, size);
        side--;
    }
}

int main(int argc, char **argv)
{
    const char *route = argc == 3 ? argv[1] : "";
    size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    struct rusage usage;

    /* So that every route runs with the capacity in force. */
    void *resident = written(memkind_malloc(MEMKIND_HBW, 1 << 20));

    for (size_t i = 0; i < count; i++) {
        size_t size = 64 + i % 8 * 16;

        if (*route == 'm')
            free(written(malloc(size)));
        else if (*route == 'o')
            omp_free(written(omp_alloc(size, omp_default_mem_alloc)), omp_default_mem_alloc);
        else if (*route == 'h')
            memkind_free(MEMKIND_HBW, written(memkind_malloc(MEMKIND_HBW, size)));
        else if (*route == 's')
            descend(i, size);
        else
            written(memkind_malloc(MEMKIND_HBW, size));
    }
    memkind_free(MEMKIND_HBW, resident);
    getrusage(RUSAGE_SELF, &usage);
    printf("peak %ld\n", usage.ru_maxrss);
    return count == 0;
}
