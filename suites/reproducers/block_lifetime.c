#include <pthread.h>

#ifndef REQUEST
#define REQUEST(size, allocator) omp_alloc(size, allocator)
#endif

enum { SIZE = 5000 };

static void *obtain_and_fill(void *unused)
{
    void *block = REQUEST(SIZE, omp_default_mem_alloc);

    (void)unused;
    return block ? memset(block, 'x', SIZE) : NULL;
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

static void steps(void)
{
    pthread_t thread;
    void *block = NULL;

    omp_free(omp_alloc(64, omp_default_mem_alloc), omp_default_mem_alloc);
    assume(pthread_create(&thread, NULL, obtain_and_fill, NULL) == 0, "no thread can be started");
    pthread_join(thread, &block);
    assume(block != NULL, "the request was refused");
    assume(pthread_create(&thread, NULL, overwrite_what_is_free, NULL) == 0,
           "no thread can be started");
    pthread_join(thread, NULL);
    for (int i = 0; i < SIZE; i++)
        check(((char *)block)[i] == 'x', "the block has lost its contents");
}
