enum { NEIGHBOURS_MAX = 1100, SLAB = 72 << 10, EDGE = 24 };

static void mark_ends(unsigned char *block, size_t size, unsigned char mark)
{
    const size_t edge = size < EDGE ? size : EDGE;

    memset(block, mark, edge);
    memset(block + size - edge, mark, edge);
}

static int has_marks(const unsigned char *block, size_t size, unsigned char mark)
{
    for (size_t i = 0; i < EDGE && i < size; i++)
        if (block[i] != mark || block[size - 1 - i] != mark)
            return 0;
    return 1;
}

static void try_neighbours(size_t size, size_t count)
{
    static unsigned char *blocks[NEIGHBOURS_MAX];

    for (size_t i = 0; i < count; i++) {
        blocks[i] = omp_alloc(size, omp_default_mem_alloc);
        assume(blocks[i] != NULL, "a request was refused");
        mark_ends(blocks[i], size, (unsigned char)(1 + i % 251));
    }
    for (size_t i = 0; i < count; i++)
        check(has_marks(blocks[i], size, (unsigned char)(1 + i % 251)),
              "a live block has lost its contents");
    for (size_t i = 0; i < count; i++)
        omp_free(blocks[i], omp_default_mem_alloc);
}

/* Size classes end at a power of two, or at an eighth of the way to the next. */
static void steps(void)
{
    static const size_t offsets[] = { 0, 1, 8, 9, 16, 64 };

    for (size_t size = 1; size <= COUNT(2100, 17000); size++)
        try_neighbours(size, 3);
    for (size_t step = 8; step <= COUNT(256 << 10, 2 << 20); step *= 2) {
        for (size_t edge = step == 8 ? step : 9 * step; edge <= 16 * step; edge += step) {
            const size_t to_fill = SLAB / edge + 3;

            try_neighbours(edge, to_fill < NEIGHBOURS_MAX ? to_fill : NEIGHBOURS_MAX);
            for (size_t i = 1; edge > 2000 && i < sizeof offsets / sizeof *offsets; i++) {
                try_neighbours(edge - offsets[i], 2);
                try_neighbours(edge + offsets[i], 3);
            }
        }
    }
}
