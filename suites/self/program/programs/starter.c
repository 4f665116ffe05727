/*
 * starter HOW PROGRAM: a C11 thread binds itself to the last node, replaces LD_PRELOAD, and starts
 * the program. With "from-main" it is the main thread that starts it, whose policy is still the
 * default.
 */
#include <numa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

enum { SIGNAL_BASE = 128, NOT_STARTED = 77 };

static int as_shell_has_it(int status)
{
    return WIFSIGNALED(status) ? SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static int start(void *words)
{
    const char *how = ((char **)words)[1];
    const char *program = ((char **)words)[2];

    numa_set_membind(numa_bitmask_setbit(numa_allocate_nodemask(), (unsigned)numa_max_node()));
    setenv("LD_PRELOAD", "libm.so.6", 1);
    if (strcmp(how, "system") == 0)
        return as_shell_has_it(system(program)); /* NOLINT(cert-env33-c) */
    if (strcmp(how, "popen") == 0)
        return as_shell_has_it(pclose(popen(program, "r"))); /* NOLINT(cert-env33-c) */
    if (strcmp(how, "execl") == 0)
        execl(program, program, "heap", NULL);
    if (strcmp(how, "execle") == 0)
        execle(program, program, "heap", NULL, __environ);
    if (strcmp(how, "execlp") == 0)
        execlp(program, program, "heap", NULL);
    return NOT_STARTED;
}

int main(int argc, char **argv)
{
    thrd_t thread;
    int status = EXIT_FAILURE;

    if (argc == 3 && thrd_create(&thread, start, argv) == thrd_success)
        thrd_join(thread, &status);
    if (status == NOT_STARTED)
        execv(argv[2], &argv[2]);
    return status;
}
