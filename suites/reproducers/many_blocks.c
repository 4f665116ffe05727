enum { BLOCKS_MAX = 70000, MARKED_MAX = 20000, START = 64 };

static struct {
    unsigned char *bytes;
    size_t size;
} held[BLOCKS_MAX];

static unsigned char mark_of(size_t index)
{
    return (unsigned char)(1 + index % 251);
}

/* Of a large block, only the start is used. */
static size_t used_of(size_t size)
{
    return size > MARKED_MAX ? START : size;
}

static void obtain(size_t index, size_t size, omp_allocator_handle_t allocator)
{
    held[index].bytes = omp_alloc(size, allocator);
    held[index].size = size;
    if (held[index].bytes)
        memset(held[index].bytes, mark_of(index), used_of(size));
}

static void release(size_t index, omp_allocator_handle_t allocator)
{
    unsigned char differences = 0;

    if (!held[index].bytes)
        return;
    for (size_t i = 0; i < used_of(held[index].size); i++)
        differences |= held[index].bytes[i] ^ mark_of(index);
    check(differences == 0, "a live block has lost its contents");
    omp_free(held[index].bytes, allocator);
    held[index].bytes = NULL;
}

/* A few blocks stay while all around them go, and then their room is used for another size. */
static void use(omp_allocator_handle_t allocator, size_t count, size_t size, size_t stride)
{
    for (size_t i = 0; i < count; i++)
        obtain(i, size, allocator);
    assume(held[0].bytes != NULL, "the first request was refused");
    for (size_t i = 0; i < count; i++)
        if (i % stride != stride / 2)
            release(i, allocator);
    for (size_t i = 0; i < count; i += 3)
        if (!held[i].bytes)
            obtain(i, i % 2 ? size : size + 16, allocator);
    for (size_t i = count; i-- > 0;)
        release(i, allocator);
}

static void steps(void)
{
    use(omp_default_mem_alloc, COUNT(BLOCKS_MAX, BLOCKS_MAX), 16, 4099);
    use(omp_default_mem_alloc, COUNT(5000, BLOCKS_MAX), 80, 1031);
    use(omp_default_mem_alloc, COUNT(1100, 20000), 1000, 263);
    use(omp_default_mem_alloc, COUNT(300, 1100), 20000, 67);
    use(omp_default_mem_alloc, COUNT(1100, 4200), 270000, 263);

    const omp_allocator_handle_t created = omp_init_allocator(omp_high_bw_mem_space, 0, NULL);
    if (created == omp_null_allocator)
        return;
    use(created, COUNT(5000, BLOCKS_MAX), 48, 1031);
    omp_destroy_allocator(created);
}
