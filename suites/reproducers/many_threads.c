#include <pthread.h>

enum { AT_ONCE = 270, SIZE = 100, STACK = 256 << 10 };

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static _Atomic size_t arrived;
static _Atomic int damaged;

static void *use_a_block(void *mark)
{
    unsigned char *volatile block = omp_alloc(SIZE, omp_default_mem_alloc);

    if (block)
        memset(block, *(unsigned char *)mark, SIZE);
    arrived++;
    pthread_rwlock_rdlock(&gate);
    pthread_rwlock_unlock(&gate);
    if (block && (block[0] != *(unsigned char *)mark || block[SIZE - 1] != block[0]))
        damaged = 1;
    if (block)
        omp_free(block, omp_default_mem_alloc);
    return NULL;
}

/* Each has its block before any frees one. */
static void run_threads(size_t count)
{
    static pthread_t threads[AT_ONCE];
    static unsigned char marks[AT_ONCE];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK);
    arrived = 0;
    if (count > 1)
        pthread_rwlock_wrlock(&gate);
    for (size_t i = 0; i < count; i++) {
        marks[i] = (unsigned char)(1 + i % 251);
        assume(pthread_create(&threads[i], &small, use_a_block, &marks[i]) == 0 ||
                   pthread_create(&threads[i], NULL, use_a_block, &marks[i]) == 0,
               "no more threads can be started");
    }
    while (count > 1 && arrived < count)
        usleep(100);
    if (count > 1)
        pthread_rwlock_unlock(&gate);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&small);
    check(!damaged, "a live block has lost its contents");
}

static void steps(void)
{
    for (size_t i = 0; i < COUNT(4200, 66000); i++) {
        void *volatile own = omp_alloc(SIZE, omp_default_mem_alloc);

        assume(own != NULL, "a request was refused");
        run_threads(i == 1 ? COUNT(AT_ONCE, AT_ONCE) : 1);
        omp_free(own, omp_default_mem_alloc);
    }
}
