/*
 *     place KIND MIB    writes to that much of MEMKIND_KIND, or with "malloc" of the plain heap
 *     place KIND        prints the kind's capacity in MiB
 *
 * The first prints the nodes that the pages lie on, as in "0 2", or "NULL".
 */
#include <dlfcn.h>
#include <memkind.h>
#include <numaif.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, STRIDE = 17 * 4096, NODES = 64 };

static void print_nodes(char *block, size_t size)
{
    const char *separator = "";
    unsigned long seen = 0;

    for (size_t at = STRIDE; at < size; at += STRIDE) {
        int node = -1;

        if (get_mempolicy(&node, NULL, 0, block + at, MPOL_F_NODE | MPOL_F_ADDR) == 0)
            seen |= 1UL << node;
    }
    for (int node = 0; node < NODES; node++) {
        if (seen >> node & 1) {
            printf("%s%d", separator, node);
            separator = " ";
        }
    }
    puts("");
}

int main(int argc, char **argv)
{
    char symbol[64];

    snprintf(symbol, sizeof symbol, "MEMKIND_%s", argv[1]);

    const memkind_t *kind = dlsym(RTLD_DEFAULT, symbol);
    if (argc == 2) {
        ssize_t (*capacity)(memkind_t) = NULL;

        *(void **)&capacity = dlsym(RTLD_DEFAULT, "memkind_get_capacity");
        return capacity == NULL || printf("%zd\n", capacity(*kind) / MIB) < 0;
    }

    const size_t size = strtoul(argv[2], NULL, 10) * MIB;
    char *block = kind != NULL ? memkind_malloc(*kind, size) : malloc(size); /* the request */
    if (block == NULL)
        return puts("NULL") < 0;
    print_nodes(memset(block, 1, size), size);
    if (kind == NULL)
        free(block);
    return 0;
}
