/* Four threads take and free far more HBW than they ever hold, while the main one forks. */
#include <memkind.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 20000, FORKS = 40 };

static void use_block(size_t size)
{
    memkind_free(MEMKIND_HBW, memset(memkind_malloc(MEMKIND_HBW, size), 1, size));
}

static void *work(void *unused)
{
    for (size_t i = 0; i < ROUNDS; i++)
        use_block((size_t)64 << i % 12);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    int failures = 0;

    /* memkind sets a kind up under a lock that a fork would copy locked. */
    use_block(1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < FORKS; i++) {
        int status = 0;

        if (fork() == 0) {
            use_block(1 << 20);
            exit(0);
        }
        wait(&status);
        failures += status != 0;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return failures;
}
