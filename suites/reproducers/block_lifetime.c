#include <pthread.h>

#ifndef REQUEST
#define REQUEST(size, allocator) omp_alloc(size, allocator)
#endif

static void *obtain_and_fill(void *size)
{
    void *block = REQUEST(*(size_t *)size, omp_default_mem_alloc);

    return block ? memset(block, 'x', *(size_t *)size) : NULL;
}

static void *overwrite_what_is_free(void *unused)
{
    for (size_t size = 64; size <= 2 << 20; size *= 2) {
        char *volatile ours = malloc(size), *volatile theirs = REQUEST(size, omp_default_mem_alloc);

        if (ours)
            memset(ours, 0, size);
        if (theirs)
            memset(theirs, 0, size);
    }
    return unused;
}

static void bequeath(size_t size)
{
    pthread_t thread;
    void *block = NULL;

    assume(pthread_create(&thread, NULL, obtain_and_fill, &size) == 0, "no thread can be started");
    pthread_join(thread, &block);
    assume(block != NULL, "the request was refused");
    assume(pthread_create(&thread, NULL, overwrite_what_is_free, NULL) == 0,
           "no thread can be started");
    pthread_join(thread, NULL);
    for (size_t i = 0; i < size; i++)
        check(((char *)block)[i] == 'x', "the block has lost its contents");
}

static void steps(void)
{
    static const size_t sizes[] = { 5000, 40, 704, 40000, 200000, 1500000 };

    omp_free(omp_alloc(64, omp_default_mem_alloc), omp_default_mem_alloc);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        bequeath(sizes[i]);
}
