#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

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

int main(void)
{
    pthread_t thread;
    void *block = NULL;

    omp_free(omp_alloc(64, omp_default_mem_alloc), omp_default_mem_alloc);
    pthread_create(&thread, NULL, obtain_and_fill, NULL);
    pthread_join(thread, &block);
    pthread_create(&thread, NULL, overwrite_what_is_free, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; block && i < SIZE; i++)
        if (((char *)block)[i] != 'x')
            return 1;
    return 0;
}
