#include "probes.h"

enum { POOL = 16 << 20, BLOCKS = 2500, ROUNDS = 6, LOSSES_THAT_GROW = 4 };

static void use(omp_allocator_handle_t pool, size_t count, size_t least, size_t spread)
{
    static void *blocks[BLOCKS];

    for (size_t i = 0; i < count; i++)
        blocks[i] = omp_alloc(least + (count - i) * spread / count, pool);
    for (size_t i = 0; HAS_5_1 && i < count; i += 7) {
        const size_t size = least + (count - i) * spread / count;
        const size_t sizes[] = { size / 3 + 1, size + 1, size - size / 5 };
        void *resized = blocks[i] ? omp_realloc(blocks[i], sizes[i % 3], pool, pool) : NULL;

        blocks[i] = resized ? resized : blocks[i];
    }
    for (size_t start = 0; start < 2; start++)
        for (size_t i = start; i < count; i += 2)
            if (blocks[i])
                omp_free(blocks[i], pool);
}

/* A pool may keep a reserve. So only a loss that grows with each round of the same work counts. */
static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);

    assume(pool != omp_null_allocator, "the allocator was refused");

    size_t room = largest_fit(pool, POOL), losses = 0;

    assume(room > POOL / 4 && room <= POOL, "the pool does not act as its size says");
    for (int round = 0; round < ROUNDS && (round < 2 || losses > 0); round++) {
        const size_t before = room;

        use(pool, COUNT(BLOCKS, BLOCKS), 1, 15);
        use(pool, COUNT(300, 300), 17, 3000);
        use(pool, COUNT(20, 20), 3000, 100000);
        use(pool, COUNT(15, 15), 200000, 500000);
        room = largest_fit(pool, POOL);
        check_rule("pool.limit", room <= POOL, "the pool serves more than its size");
        losses = room < before ? losses + 1 : 0;
        check(losses < LOSSES_THAT_GROW, "it has less room after each round");
        check(room > POOL / 16, "it has lost nearly all of its room");
    }
}
