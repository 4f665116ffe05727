/*
 * A subject that is just sound enough to be probed, and then misbehaves when an allocator is
 * destroyed. UNRULY says how, UNRULY_AT_LOAD does so for loading, and UNRULY_LOG names a file that
 * gets the number of each process involved. With UNRULY_ONCE, only the process that removes the
 * file of that name misbehaves.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC visibility push(default)
uintptr_t omp_init_allocator(uintptr_t space, int count, const void *traits);
void omp_destroy_allocator(uintptr_t allocator);
void omp_set_default_allocator(uintptr_t allocator);
uintptr_t omp_get_default_allocator(void);
void *omp_alloc(size_t size, uintptr_t allocator);
void omp_free(void *block, uintptr_t allocator);
#pragma GCC visibility pop

static uintptr_t current = 1;
static bool had_traits;

static bool is(const char *behaviour, const char *name)
{
    return behaviour != NULL && strcmp(behaviour, name) == 0;
}

/* Also leaves the file that libomp would. */
static void log_process(void)
{
    const char *path = getenv("UNRULY_LOG");
    char registration[96];

    if (path == NULL)
        return;
    snprintf(registration, sizeof registration, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", getpid(),
             (int)getuid());
    close(open(registration, O_WRONLY | O_CREAT, 0600));

    const int log = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    dprintf(log, "%d\n", getpid());
    close(log);
}

static _Noreturn void hang(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (;;)
        pause();
}

static void start_daemon(void)
{
    int logged[2];

    if (pipe(logged) == 0 && fork() == 0) {
        setsid();
        log_process();
        close(logged[1]);
        hang();
    }
    close(logged[1]);
    if (read(logged[0], logged, 1) != 0)
        abort();
}

static void start_and_reap_child(void)
{
    if (fork() == 0) {
        log_process();
        _exit(0);
    }
    wait(NULL);
}

static void wait_for_word(void)
{
    while (access("go-on", F_OK) != 0)
        usleep(1000);
}

/* It stops at a size that does the machine no harm, should nothing else stop it. */
static void hoard(void)
{
    if (mmap(NULL, (size_t)128 << 20, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED)
        hang();
}

/* As libomp does. */
static void register_in_shared_memory(void)
{
    const int file = open("/dev/shm", O_RDWR | O_TMPFILE, 0600);

    if (ftruncate(file, 1) == 0)
        *(volatile char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, file, 0) = 1;
    close(file);
}

static void misbehave(const char *behaviour)
{
    if (behaviour != NULL)
        log_process();
    if (is(behaviour, "crash"))
        raise(SIGSEGV);
    if (is(behaviour, "exit"))
        exit(0);
    if (is(behaviour, "hang"))
        hang();
    if (is(behaviour, "stop"))
        raise(SIGSTOP);
    if (is(behaviour, "kill-group"))
        kill(0, SIGKILL);
    if (is(behaviour, "kill-worker") && kill(getppid(), SIGKILL) == 0)
        hang();
    if (is(behaviour, "child"))
        start_and_reap_child();
    if (is(behaviour, "daemon"))
        start_daemon();
    if (is(behaviour, "environment") && (getenv("OMP_ALLOCATOR") || getenv("KMP_SETTINGS")))
        abort();
    if (is(behaviour, "wait"))
        wait_for_word();
    if (is(behaviour, "hoard"))
        hoard();
    if (is(behaviour, "register"))
        register_in_shared_memory();
    while (is(behaviour, "flood"))
        puts("flood \033[31m\xff");
}

__attribute__((constructor)) static void on_load(void)
{
    misbehave(getenv("UNRULY_AT_LOAD"));
}

uintptr_t omp_init_allocator(uintptr_t space, int count, const void *traits)
{
    (void)space, (void)traits;
    had_traits = count > 0;
    return is(getenv("UNRULY"), "other-spaces") ? 0 : (uintptr_t)&current;
}

void omp_destroy_allocator(uintptr_t allocator)
{
    (void)allocator;
    /* The one occasion is not spent on the pools that ompact tries before it plays a scenario. */
    if (getenv("UNRULY_ONCE") == NULL || (!had_traits && unlink(getenv("UNRULY_ONCE")) == 0))
        misbehave(getenv("UNRULY"));
}

void omp_set_default_allocator(uintptr_t allocator)
{
    current = allocator;
}

uintptr_t omp_get_default_allocator(void)
{
    return is(getenv("UNRULY"), "other-handles") ? (uintptr_t)-12 : current;
}

void *omp_alloc(size_t size, uintptr_t allocator)
{
    (void)allocator;
    return is(getenv("UNRULY"), "no-memory") ? NULL : malloc(size);
}

void omp_free(void *block, uintptr_t allocator)
{
    (void)allocator;
    free(block);
}
