/*
 * exhaust MIB KIND       takes that much of a memkind kind, such as MEMKIND_HBW
 * exhaust MIB FALLBACK   the same from OpenMP's high-bandwidth space, such as null_fb
 *
 * It touches each block and asks where its pages went. Before each it prints "at N", for the MiB so
 * far, then "null N" or "spill N" if that happens. The OpenMP runtime is whichever is preloaded.
 */
#include <dlfcn.h>
#include <memkind.h>
#include <numaif.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 1 << 20, PAGE = 4096, PAGES = BLOCK / PAGE };

/* As every runtime that we test defines them. */
enum { HIGH_BW_SPACE = 3, DEFAULT_MEM_ALLOC = 1, FALLBACK = 5, FB_DATA = 6, FIRST_FALLBACK = 11 };
static const char *const FALLBACKS[] = { "default_mem_fb", "null_fb", "abort_fb", "allocator_fb" };

struct trait {
    int key;
    uintptr_t value;
};

__attribute__((weak)) uintptr_t omp_init_allocator(uintptr_t, int, const struct trait *);
__attribute__((weak)) void *omp_alloc(size_t, uintptr_t);

static uintptr_t make_allocator(const char *fallback)
{
    for (uintptr_t i = 0; i < sizeof FALLBACKS / sizeof FALLBACKS[0]; i++) {
        const struct trait traits[] = { { FALLBACK, FIRST_FALLBACK + i },
                                        { FB_DATA, DEFAULT_MEM_ALLOC } };

        if (strcmp(fallback, FALLBACKS[i]) == 0 && omp_init_allocator != NULL)
            return omp_init_allocator(HIGH_BW_SPACE, strcmp(fallback, "allocator_fb") ? 1 : 2,
                                      traits);
    }
    return 0;
}

/* HBW is never node 0, which has the processors. */
static bool has_spilled(char *block)
{
    void *pages[PAGES];
    int nodes[PAGES];

    for (size_t i = 0; i < PAGES; i++)
        pages[i] = block + i * PAGE;
    if (move_pages(0, PAGES, pages, NULL, nodes, 0) != 0)
        exit(3);
    for (size_t i = 0; i < PAGES; i++)
        if (nodes[i] == 0)
            return true;
    return false;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    const long total = strtol(argv[1], NULL, 10);
    const memkind_t *kind = dlsym(RTLD_DEFAULT, argv[2]);
    const uintptr_t allocator = kind ? 0 : make_allocator(argv[2]);

    if (kind == NULL && allocator == 0)
        return 2;
    setvbuf(stdout, NULL, _IONBF, 0);
    for (long taken = 0; taken < total; taken++) {
        printf("at %ld\n", taken);

        char *block = kind ? memkind_malloc(*kind, BLOCK) : omp_alloc(BLOCK, allocator);
        if (block == NULL) {
            printf("null %ld\n", taken);
            return 0;
        }
        for (size_t at = 0; at < BLOCK; at += PAGE)
            ((volatile char *)block)[at] = 1;
        if (has_spilled(block))
            printf("spill %ld\n", taken);
    }
    return 0;
}
