#include "probes.h"

enum { BYTES_OF_EACH_SIZE = 192 << 10, BLOCKS_MAX = 4500 };

static void fill_and_drain(void)
{
    static void *blocks[BLOCKS_MAX];

    for (size_t size = 16; size <= 64 << 10; size *= 4) {
        const size_t most = BYTES_OF_EACH_SIZE / size;
        const size_t count =
            COUNT(most < BLOCKS_MAX ? most : BLOCKS_MAX, BLOCKS_MAX < most ? BLOCKS_MAX : most);

        for (size_t i = 0; i < count; i++)
            blocks[i] = omp_alloc(size, omp_default_mem_alloc);
        for (size_t start = 0; start < 2; start++)
            for (size_t i = start; i < count; i += 2)
                if (blocks[i])
                    omp_free(blocks[i], omp_default_mem_alloc);
    }
}

/* A cache stops growing. A leak passes any amount, and then doubles along with the work. */
static void steps(void)
{
    fill_and_drain();

    const long start = mapped_kib();
    long grown = 0;

    for (size_t series = 4;; series *= 2) {
        for (size_t round = 0; round < series; round++)
            fill_and_drain();

        const long added = mapped_kib() - start - grown;
        if (added <= 0)
            return;
        check(grown < CACHE_MIB * 1024L || added < grown / 4 * 3,
              "it has grown by more than 96 MiB, and goes on at that rate");
        grown += added;
    }
}
