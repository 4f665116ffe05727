/* Fills HBW from five places in turn, to 3, 9, 17, 21 and 29 MiB. The argument is a pause in ms. */
#include <memkind.h>
#include <numaif.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MIB = 1 << 20, MASK_BITS = 64 };

static char table[3 * MIB];
static unsigned pause_ms;

static void fill(char *block, size_t mebibytes)
{
    for (size_t i = 0; i < mebibytes; i++) {
        memset(block + i * MIB, 1, MIB);
        usleep(pause_ms * 1000);
    }
}

int main(int argc, char **argv)
{
    char *mesh = memkind_malloc(MEMKIND_HBW, 6 * MIB); /* the mesh */
    unsigned long hbw = 0;

    pause_ms = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;
    if (get_mempolicy(NULL, &hbw, MASK_BITS + 1, mesh, MPOL_F_ADDR) != 0 ||
        set_mempolicy(MPOL_BIND, &hbw, MASK_BITS + 1) != 0)
        return 1;
    fill(table, 3);
    set_mempolicy(MPOL_DEFAULT, NULL, 0);
    fill(mesh, 6);

    char *scratch = memkind_malloc(MEMKIND_HBW, 8 * MIB); /* the scratch */
    fill(scratch, 8);
    memkind_free(NULL, scratch);

    char *halo = memkind_malloc(MEMKIND_HBW_PREFERRED, 12 * MIB); /* the halo */
    fill(halo, 12);

    char *result = memkind_malloc(MEMKIND_HBW, 8 * MIB); /* the result */
    fill(result, 8);
    return table[argc] != 1;
}
