/* shim-kinds LIBRARY: says whether each kind of that memkind is there, and how it is bound. */
#include "harness/shared/points.h"
#include "harness/shim/standin/include/memkind.h"

#include <dlfcn.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MASK_WORDS = 16, MASK_BITS = 1024 };

static void describe(void *library, const char *name)
{
    const memkind_t *kind = dlsym(library, name);
    __typeof__(&memkind_check_available) check;
    __typeof__(&memkind_malloc) obtain;

    *(void **)&check = dlsym(library, "memkind_check_available");
    *(void **)&obtain = dlsym(library, "memkind_malloc");
    printf("%s: status %d", name, check(*kind));
    for (size_t size = 100; size < 10000000 && check(*kind) == MEMKIND_SUCCESS; size *= 10000) {
        unsigned long nodes[MASK_WORDS] = { 0 };
        int mode = -1;

        syscall(SYS_get_mempolicy, &mode, nodes, (long)MASK_BITS, obtain(*kind, size),
                (long)MPOL_F_ADDR);
        printf(", mode %d on %#lx", mode, nodes[0]);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;

    if (library == NULL)
        return 2;
#define DESCRIBE(symbol, name, memory) describe(library, "MEMKIND_" #symbol);
    MEMKIND_KINDS(DESCRIBE)
    return 0;
}
