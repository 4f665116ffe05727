enum { POOL = 1 << 20, BLOCKS = 6, ROUNDS = 12 };

static size_t size_of(size_t block)
{
    return block == 0 ? POOL / 4 : (size_t)24 << (2 * block - 2);
}

/* Each is obtained just after an equal block of the pool, and so is likely to be its neighbour. */
static unsigned char *neighbours[ROUNDS][BLOCKS];
static omp_allocator_handle_t bystander;

static int was_dirty;

static unsigned char *obtain(size_t size, omp_allocator_handle_t allocator, int mark)
{
    unsigned char *block = HAS_5_1 ? omp_calloc(1, size, allocator) : omp_alloc(size, allocator);

    was_dirty |= HAS_5_1 && block && (block[0] | block[size / 2] | block[size - 1]) != 0;
    return block ? memset(block, mark, size) : NULL;
}

/* Whether a new pool serves every block. It is destroyed with or without them. */
static int new_pool_serves(size_t round, int frees)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);
    void *blocks[BLOCKS];
    int serves = 1;

    assume(pool != omp_null_allocator, "the allocator was refused");
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = obtain(size_of(i), pool, 2);
        neighbours[round][i] = obtain(size_of(i), bystander, 1);
        serves &= blocks[i] != NULL;
    }
    for (size_t i = 0; i < BLOCKS && frees; i++)
        if (blocks[i])
            omp_free(blocks[i], pool);
    omp_destroy_allocator(pool);
    return serves;
}

/* NULL, or what went wrong. */
static const char *destroy_pools(int frees)
{
    for (size_t round = 0; round < ROUNDS; round++)
        if (!new_pool_serves(round, frees))
            return "a new pool refuses what the earlier ones served";
    if (was_dirty)
        return "a zeroed block holds another byte than 0";
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            unsigned char *block = neighbours[round][i];

            if (block && (block[0] != 1 || block[size_of(i) - 1] != 1))
                return "a block of another allocator has lost its contents";
            if (block)
                omp_free(block, bystander);
        }
    }
    return NULL;
}

static void steps(void)
{
    bystander = omp_init_allocator(omp_default_mem_space, 0, NULL);
    assume(bystander != omp_null_allocator, "the allocator was refused");
    assume(!destroy_pools(1), "the same goes wrong when all blocks are freed first");

    const char *wrong = destroy_pools(0);
    check(!wrong, wrong);
}
