/*
 * Writes to plain memory in bursts, with a look after each. The arguments are steps.
 *
 *     unseen KIB     a mapping that is made as the loader makes one, with no call that ompact sees
 *     block KIB      the start of one large block
 *     blocks KIB     as much in small blocks
 *     table KIB      static data
 *     trickle KIB    the same, a few pages at a time
 *     rows KIB       the same in every other page, with a tiny block for each
 *     peek KIB       reads untouched memory, which takes page faults but no pages
 *     stack KIB      a whole block, and then a local array, with no look between the two
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    KIB = 1024,
    SMALL = 4 * KIB,
    TRICKLE = 32 * KIB,
    SPARE = 64 * KIB,
    BURST = 768 * KIB,
    ARRAY = 400 * KIB
};

static char table[8 * KIB * KIB];
static void *volatile kept;

/* The watcher may be late on a busy machine, but so many calls make the process look for itself. */
static void await_look(void)
{
    enum { CALLS = 1024, PAUSE_MICROSECONDS = 1000 };

    usleep(PAUSE_MICROSECONDS);
    for (int i = 0; i < CALLS; i++)
        free(kept = malloc(1));
}

static void fill(char *start, size_t size, size_t burst)
{
    kept = start;
    for (size_t at = 0; at < size; at += burst) {
        memset(start + at, 1, size - at < burst ? size - at : burst);
        await_look();
    }
}

static void fill_small_blocks(size_t size)
{
    for (size_t at = SMALL; at <= size; at += SMALL) {
        kept = memset(malloc(SMALL), 1, SMALL); /* the small blocks */
        if (at % BURST == 0)
            await_look();
    }
}

__attribute__((noinline)) static void fill_local_array(void)
{
    volatile char array[ARRAY];

    for (size_t at = sizeof(array); at > 0; at -= SMALL)
        array[at - 1] = 1;
}

static void fill_then_use_stack(size_t size)
{
    char *block = malloc(size);

    fill(block, size - BURST, BURST);
    kept = memset(block + size - BURST, 1, BURST);
    fill_local_array();
    await_look();
}

static void fill_rows(size_t size)
{
    enum { TINY = 200, BETWEEN_LOOKS = 128 * KIB };

    kept = table;
    for (size_t at = 0; at < size; at += SMALL) {
        table[2 * at] = 1;
        kept = memset(malloc(TINY), 1, TINY);
        if (at % BETWEEN_LOOKS == 0)
            await_look();
    }
}

static char *map_unseen(size_t size)
{
    void *(*map)(void *, size_t, int, int, int, off_t);

    *(void **)&map = dlsym(dlopen("libc.so.6", RTLD_NOW), "mmap");
    return map(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void peek(size_t size)
{
    const volatile char *start = map_unseen(size);

    for (size_t at = 0; at < size; at += SMALL)
        (void)start[at];
    await_look();
}

int main(int argc, char **argv)
{
    char *block = kept = malloc(sizeof(table)); /* the block */

    for (int i = 1; i + 1 < argc; i += 2) {
        const size_t size = strtoul(argv[i + 1], NULL, 10) * KIB;

        if (strcmp(argv[i], "unseen") == 0)
            fill(map_unseen(size + SPARE), size, BURST);
        else if (strcmp(argv[i], "block") == 0)
            fill(block, size, BURST);
        else if (strcmp(argv[i], "blocks") == 0)
            fill_small_blocks(size);
        else if (strcmp(argv[i], "table") == 0)
            fill(table, size, BURST);
        else if (strcmp(argv[i], "trickle") == 0)
            fill(table, size, TRICKLE);
        else if (strcmp(argv[i], "rows") == 0)
            fill_rows(size);
        else if (strcmp(argv[i], "peek") == 0)
            peek(size);
        else if (strcmp(argv[i], "stack") == 0)
            fill_then_use_stack(size);
        else
            abort();
    }
    return 0;
}
