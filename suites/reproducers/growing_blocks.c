enum { LARGEST = 6 << 20, STEPS_MAX = 256, PERIOD = 251 };

/* Each block is a copy of this from a start of its own. */
static unsigned char model[LARGEST + PERIOD];

struct vector {
    unsigned char *bytes;
    size_t size;
    const unsigned char *contents;
};

static void resize(struct vector *vector, size_t size, omp_allocator_handle_t allocator,
                   size_t alignment)
{
    const size_t kept = size < vector->size ? size : vector->size;
    unsigned char *bytes = omp_realloc(vector->bytes, size, allocator, allocator);

    if (!bytes)
        return;
    check(memcmp(bytes, vector->contents, kept) == 0, "a resized block has lost some of its bytes");
    check_rule("realloc.alignment", (uintptr_t)bytes % alignment == 0,
               "a resized block lacks its allocator's alignment");
    memcpy(bytes + kept, vector->contents + kept, size - kept);
    vector->bytes = bytes;
    vector->size = size;
}

/* Two blocks are in each other's way as they grow in small steps, and then shrink again. */
static void grow_and_shrink(size_t alignment, size_t largest, size_t fineness)
{
    omp_alloctrait_t traits[] = { { omp_atk_alignment, alignment },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 2, traits);
    struct vector pair[2] = { { NULL, 0, model }, { NULL, 0, model + PERIOD / 2 } };
    size_t sizes[STEPS_MAX], count = 0;

    if (allocator == omp_null_allocator)
        return;
    for (size_t size = 1; size <= largest; size += 1 + size / (size < 64 << 10 ? fineness : 2))
        sizes[count++] = size;
    for (size_t step = 0; step < 2 * count; step++) {
        const size_t size = sizes[step < count ? step : 2 * count - 1 - step];

        resize(&pair[0], size, allocator, alignment);
        if (size < 1 << 20)
            resize(&pair[1], size, allocator, alignment);
    }
    for (size_t i = 0; i < 2; i++)
        if (pair[i].bytes)
            omp_free(pair[i].bytes, allocator);
    omp_destroy_allocator(allocator);
}

static void steps(void)
{
    assume(HAS_5_1, "the routines of OpenMP 5.1 are missing");
    for (size_t i = 0; i < sizeof model; i++)
        model[i] = i < PERIOD ? (unsigned char)(1 + i) : model[i - PERIOD];
    grow_and_shrink(1, COUNT(LARGEST, LARGEST), 16);
    grow_and_shrink(64, COUNT(64 << 10, LARGEST), 8);
    grow_and_shrink(64 << 10, COUNT(LARGEST / 2, LARGEST), 2);
}
