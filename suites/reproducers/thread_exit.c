#include <pthread.h>

enum { SIZE = 200, PASSES = 3, EACH_TIME = 100 };

static pthread_key_t key;
static int passes, count;
static char *kept[(PASSES + 2) * EACH_TIME];

static char *obtain(int mark)
{
    void *block = omp_alloc(SIZE, omp_default_mem_alloc);

    return block ? memset(block, mark, SIZE) : NULL;
}

/* It leaves a freed block, which the runtime may keep for the thread. */
static void obtain_some(void)
{
    char *volatile spare = obtain(0);

    for (int i = 0; i < EACH_TIME; i++, count++)
        kept[count] = obtain(count % 127);
    if (spare)
        omp_free(spare, omp_default_mem_alloc);
}

/* By setting the key again, it also runs after the runtime's own destructors. */
static void on_thread_exit(void *value)
{
    obtain_some();
    pthread_setspecific(key, ++passes < PASSES ? value : NULL);
}

static void *run(void *unused)
{
    obtain_some();
    pthread_setspecific(key, &key);
    return unused;
}

static void steps(void)
{
    pthread_t thread;

    assume(obtain(0) != NULL, "the first request was refused");
    assume(pthread_key_create(&key, on_thread_exit) == 0 &&
               pthread_create(&thread, NULL, run, NULL) == 0,
           "no thread can be started");
    pthread_join(thread, NULL);
    assume(kept[count - 1] != NULL, "the last destructor was refused its request");
    obtain_some();
    for (int i = 0; i < count; i++)
        check(!kept[i] || (kept[i][0] == i % 127 && kept[i][SIZE - 1] == i % 127),
              "a live block has lost its contents");
    for (int i = 0; i < count; i++)
        if (kept[i])
            omp_free(kept[i], omp_default_mem_alloc);
}
