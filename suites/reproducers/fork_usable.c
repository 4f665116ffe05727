#include <pthread.h>
#include <sys/wait.h>

enum { BLOCKS = 40 };

static pthread_barrier_t meeting;

/* More blocks than a thread's cache holds, and a large one, so that shared locks are taken. */
static int use_the_heap(void)
{
    int served = 0;
    void *volatile blocks[BLOCKS];

    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = omp_alloc(i % 2 ? 64 : 20000, omp_default_mem_alloc);
    for (size_t i = 0; i < BLOCKS; i++)
        if (blocks[i] && ++served)
            omp_free(blocks[i], omp_default_mem_alloc);
    return served;
}

static void *use_and_wait(void *unused)
{
    use_the_heap();
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

/* The other thread is outside the runtime at the fork, or POSIX would promise nothing. */
static void steps(void)
{
    pthread_t thread;
    int status = 0;

    assume(use_the_heap() > 0, "the parent is not served");
    pthread_barrier_init(&meeting, NULL, 2);
    assume(pthread_create(&thread, NULL, use_and_wait, NULL) == 0, "no thread can be started");
    pthread_barrier_wait(&meeting);

    const pid_t process = fork();
    assume(process >= 0, "no process can be started");
    if (process == 0)
        _exit(use_the_heap() == 0);
    waitpid(process, &status, 0);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
    assume(!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL, "the child was killed");
    check(status == 0, "the child died, or was refused every request");
}
