/* shim-linked [BUG]: uses a memkind that it was linked with, and makes the mistake named. */
#include <hbwmalloc.h>
#include <memkind.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 1000, ALIGNMENT = 4096 };

static int use_correctly(void)
{
    char *grown = memkind_realloc(MEMKIND_HBW, memkind_calloc(MEMKIND_HBW, SIZE, 1), 2 * SIZE);
    void *aligned = NULL;

    if (grown == NULL || grown[SIZE - 1] != 0 || hbw_posix_memalign(&aligned, ALIGNMENT, SIZE) != 0)
        return 1;
    memset(grown, 1, memkind_malloc_usable_size(MEMKIND_HBW, grown));
    memset(aligned, 1, SIZE);

    const int wrong =
        (uintptr_t)aligned % ALIGNMENT != 0 || memkind_detect_kind(grown) != MEMKIND_HBW;
    hbw_free(aligned);
    return wrong || memkind_realloc(NULL, grown, 0) != NULL;
}

int main(int argc, char **argv)
{
    const char *bug = argc > 1 ? argv[1] : "";
    char *volatile block = memkind_malloc(MEMKIND_HBW, SIZE);

    printf("version %d, hbw %s\n", memkind_get_version(), block ? "served" : "refused");
    if (block == NULL)
        return hbw_check_available() == 0;

    if (strcmp(bug, "mistakes") == 0) {
        block[SIZE] = 1;
        block[-1] = 1;
        memkind_free(MEMKIND_HBW, block);
        block[1] = 1;
        memkind_free(MEMKIND_HBW, block);
        block = memkind_malloc(MEMKIND_HBW, SIZE + 234);
        block = NULL;
    }
    memkind_free(MEMKIND_HBW, block);
    return use_correctly();
}
