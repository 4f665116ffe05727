/* Uses memory where ompact has little room: on the least stack, or in a signal handler. */
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 4 << 20, FORKS = 100, MICROSECONDS = 200 };

static void *use_heap(void *unused)
{
    void *(*volatile set)(void *, int, size_t) = memset;

    free(set(malloc(SIZE), 1, SIZE));
    return unused;
}

static int use_least_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    return pthread_create(&thread, &attributes, use_heap, NULL) || pthread_join(thread, NULL);
}

static void tick_soon(void)
{
    static long ticks;

    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 20 + ticks++ % MICROSECONDS },
              NULL);
}

static void map_a_page(int signal_number)
{
    (void)signal_number;
    munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    tick_soon();
}

static int fork_among_signals(void)
{
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = map_a_page, .sa_flags = SA_RESTART },
              NULL);
    tick_soon();
    for (int i = 0; i < FORKS; i++) {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
    }
    return 0;
}

int main(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "stack") == 0 ? use_least_stack() : fork_among_signals();
}
