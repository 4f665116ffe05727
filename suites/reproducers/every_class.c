enum { NEIGHBOURS = 4, EDGE = 24, WHOLLY_USED = 16 << 10 };

static unsigned char *blocks[NEIGHBOURS];

/* Of a large block, only the ends are used. */
static size_t used_of(size_t size)
{
    return size > WHOLLY_USED ? EDGE : size;
}

static void mark(unsigned char *block, size_t size, size_t value)
{
    memset(block, (int)value, used_of(size));
    memset(block + size - used_of(size), (int)value, used_of(size));
}

static int holds(const unsigned char *block, size_t size, size_t value)
{
    const size_t used = used_of(size);

    return block[0] == value && memcmp(block, block + 1, used - 1) == 0 &&
           memcmp(block, block + size - used, used) == 0;
}

static void release_all(size_t size, omp_allocator_handle_t allocator)
{
    for (size_t i = 0; i < NEIGHBOURS; i++)
        check(!blocks[i] || holds(blocks[i], size, i + 1), "a live block has lost its contents");
    for (size_t i = 0; i < NEIGHBOURS; i++)
        if (blocks[i])
            omp_free(blocks[i], allocator);
}

/* The alignment is the allocator's trait, or else an argument. */
static void try_aligned(size_t size, size_t alignment, omp_allocator_handle_t allocator)
{
    const int by_trait = allocator != omp_default_mem_alloc;

    for (size_t i = 0; i < NEIGHBOURS; i++) {
        blocks[i] =
            by_trait ? omp_alloc(size, allocator) : omp_aligned_alloc(alignment, size, allocator);
        check_rule(by_trait ? "alignment.trait" : "aligned.argument",
                   (uintptr_t)blocks[i] % alignment == 0, "a block lacks its alignment");
        if (blocks[i])
            mark(blocks[i], size, i + 1);
    }
    release_all(size, allocator);
}

static void try_zeroed(size_t size)
{
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        blocks[i] = omp_calloc(1, size, omp_default_mem_alloc);
        check_rule("calloc.zeroed", !blocks[i] || holds(blocks[i], size, 0),
                   "a zeroed block holds another byte than 0");
        if (blocks[i])
            mark(blocks[i], size, i + 1);
    }
    release_all(size, omp_default_mem_alloc);
}

static void try_resized(size_t before, size_t size)
{
    const size_t kept = before < size ? before : size;

    for (size_t i = 0; i < NEIGHBOURS; i++) {
        blocks[i] = omp_alloc(before, omp_default_mem_alloc);
        assume(blocks[i] != NULL, "a request was refused");
        mark(blocks[i], kept, i + 1);
    }
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        blocks[i] = omp_realloc(blocks[i], size, omp_default_mem_alloc, omp_default_mem_alloc);
        assume(blocks[i] != NULL, "a request was refused");
        check_rule("realloc.contents", holds(blocks[i], kept, i + 1),
                   "a resized block has lost its contents");
        mark(blocks[i], size, i + 1);
    }
    release_all(size, omp_default_mem_alloc);
}

/* Size classes end at a power of two, or at an eighth of the way to the next. */
static size_t next_edge(size_t edge)
{
    size_t step = 8;

    while (step * 16 <= edge)
        step *= 2;
    return edge + step;
}

static void steps(void)
{
    const size_t largest = COUNT(128 << 10, 1 << 20);

    for (size_t alignment = 32; alignment <= largest; alignment *= 2) {
        omp_alloctrait_t traits[] = { { omp_atk_alignment, alignment },
                                      { omp_atk_fallback, omp_atv_null_fb } };
        const omp_allocator_handle_t aligned = omp_init_allocator(omp_default_mem_space, 2, traits);

        for (size_t edge = alignment / 4; edge <= largest; edge = next_edge(edge)) {
            if (aligned != omp_null_allocator)
                try_aligned(edge, alignment, aligned);
            if (HAS_5_1 && edge % alignment == 0)
                try_aligned(edge, alignment, omp_default_mem_alloc);
        }
        if (aligned != omp_null_allocator)
            omp_destroy_allocator(aligned);
    }
    for (size_t edge = 8; HAS_5_1 && edge <= largest; edge = next_edge(edge)) {
        try_resized(edge - 7, edge);
        try_zeroed(edge);
        try_resized(edge, edge + 1);
        try_zeroed(edge + 1);
        try_resized(edge + 1, edge - 1);
        try_zeroed(edge - 1);
    }
}
