/* Small experiments that several programs make. */

/* It makes one request, and frees what it gets. */
static inline int serves(size_t size, omp_allocator_handle_t allocator)
{
    void *volatile block = omp_alloc(size, allocator);
    const int served = block != NULL;

    if (served)
        omp_free(block, allocator);
    return served;
}

static inline long size_in_kib(int only_resident)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[64] = "", *rest;

    assume(file && fgets(line, sizeof line, file), "the size of the process cannot be read");
    fclose(file);

    const long mapped = strtol(line, &rest, 10);
    return (only_resident ? strtol(rest, NULL, 10) : mapped) * (getpagesize() / 1024);
}

#define mapped_kib() size_in_kib(0)
#define resident_kib() size_in_kib(1)

/* The largest request that a pool with null_fb serves, up to one byte more than its size. */
static inline size_t largest_fit(omp_allocator_handle_t pool, size_t pool_size)
{
    size_t fits = 0;

    for (size_t too_much = pool_size + 2; too_much - fits > 1;) {
        const size_t size = (fits + too_much) / 2;

        *(serves(size, pool) ? &fits : &too_much) = size;
    }
    return fits;
}

/* Whether thousands of allocators without traits can exist at once. */
static inline int has_room_for_handles(void)
{
    enum { HANDLES = 4200 };
    static omp_allocator_handle_t plain[HANDLES];
    const size_t wanted = COUNT(HANDLES, HANDLES);
    size_t count = 0;

    while (count < wanted && (plain[count] = omp_init_allocator(omp_default_mem_space, 0, NULL)) !=
                                 omp_null_allocator)
        count++;
    for (size_t i = 0; i < count; i++)
        omp_destroy_allocator(plain[i]);
    return count == wanted;
}
