/* This test is racy: with few processors, a broken runtime may pass it now and then. */
enum { RACERS = 6, ROUNDS = 10000 };

/* An OpenMP 5.0 runtime lacks it. */
void *omp_realloc(void *, size_t, omp_allocator_handle_t, omp_allocator_handle_t)
    __attribute__((weak));

static _Atomic int clashes;

/* The others wake up in the middle of the first thread's calls, and get what it has just let go. */
static void pass_memory_on(int thread)
{
    static const size_t sizes[] = { 3000, 40 << 10, 600 << 10, 3 << 20, 20 << 20 };
    const omp_allocator_handle_t handle = omp_default_mem_alloc;

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        for (int round = 0; round < (thread == 0 ? 8 : 1) * ROUNDS && !clashes; round++) {
            volatile unsigned char *block = omp_alloc(sizes[i], handle);

            if (!block)
                continue;
            block[0] = (unsigned char)(1 + thread);
            if (thread > 0)
                usleep(20);
            clashes += block[0] != 1 + thread;

            void *grown = omp_realloc && round % 256 == 0
                              ? omp_realloc((void *)block, 3 * sizes[i], handle, handle)
                              : NULL;
            omp_free(grown ? grown : (void *)block, handle);
        }
#pragma omp barrier
    }
}

static void steps(void)
{
#pragma omp parallel num_threads(RACERS)
    pass_memory_on(omp_get_thread_num());
    check(!clashes, "a live block has lost its contents");
}
