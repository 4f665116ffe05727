/* Between the size classes and the single mappings, many allocators cut runs out of segments. */
enum { STRIDE = 32 << 10, EACH = 6, BLOCKS_MAX = 7 * 2 * EACH };

static struct span {
    unsigned char *bytes;
    size_t size;
} blocks[BLOCKS_MAX];
static size_t count;

/* Only these addresses are used, so that a block meets the marks of an earlier one. */
static unsigned char *first_place(struct span block)
{
    return block.bytes + -(uintptr_t)block.bytes % STRIDE;
}

static struct span marked(struct span block)
{
    for (unsigned char *at = first_place(block); at < block.bytes + block.size; at += STRIDE)
        *at = 1;
    block.bytes[0] = block.bytes[block.size - 1] = 1;
    return block;
}

static int holds(struct span block, unsigned char value)
{
    for (const unsigned char *at = first_place(block); at < block.bytes + block.size; at += STRIDE)
        if (*(const volatile unsigned char *)at != value)
            return 0;
    return block.bytes[0] == value && block.bytes[block.size - 1] == value;
}

static struct span received(void *bytes, size_t size)
{
    assume(bytes != NULL, "default memory refuses");
    for (const struct span *other = blocks; other < blocks + count; other++)
        check((uintptr_t)other->bytes >= (uintptr_t)bytes + size ||
                  (uintptr_t)bytes >= (uintptr_t)other->bytes + other->size,
              "two live blocks overlap");
    return (struct span){ bytes, size };
}

static struct span grown(size_t size, size_t factor)
{
    const omp_allocator_handle_t handle = omp_default_mem_alloc;
    const struct span block = received(omp_alloc(size, handle), size);

    return marked(received(omp_realloc(block.bytes, factor * size, handle, handle), factor * size));
}

/* Blocks stay live, so that each size comes to memory that was never used. */
static void steps(void)
{
    assume(HAS_5_1, "the routines of OpenMP 5.1 are missing");
    for (size_t size = 25000; size < COUNT(1 << 20, 2 << 20); size *= 2) {
        omp_free(grown(size, 5).bytes, omp_default_mem_alloc);
        for (size_t i = 0; i < EACH; i++) {
            const size_t bytes = i < EACH - 1 ? size : 4 * size;
            const struct span block = received(omp_calloc(bytes, 1, omp_default_mem_alloc), bytes);

            check_rule("calloc.zeroed", holds(block, 0),
                       "a zeroed block holds another byte than 0");
            blocks[count++] = marked(block);
        }
        for (size_t i = 0; i < EACH; i++) {
            const struct span block = grown(size, 9 - i);

            blocks[count++] = block;
        }
    }
    while (count > 0) {
        check(holds(blocks[--count], 1), "a live block has lost its contents");
        omp_free(blocks[count].bytes, omp_default_mem_alloc);
    }
}
