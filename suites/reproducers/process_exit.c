#include <signal.h>
#include <sys/wait.h>

enum { SIZES = 2, REFUSED = 3 };

static const size_t sizes[SIZES] = { 200, 1 << 20 };
static char *blocks[SIZES];

static void at_the_end(void)
{
    int damaged = 0, refused = 0;

    for (int i = 0; i < SIZES; i++) {
        char *volatile more = omp_alloc(sizes[i], omp_default_mem_alloc);

        if (more)
            more[0] = 0;
        refused |= more == NULL;
        damaged |= blocks[i][0] != 'x';
        omp_free(blocks[i], omp_default_mem_alloc);
    }
    _exit(damaged ? 1 : refused * REFUSED);
}

/* Like a static object's destructor, the handler is registered before the runtime's first use. */
static void steps(void)
{
    const pid_t process = fork();
    int status = 0;

    assume(process >= 0, "no process can be started");
    if (process == 0) {
        signal(SIGSEGV, SIG_DFL);
        atexit(at_the_end);
        for (int i = 0; i < SIZES; i++) {
            if (!(blocks[i] = omp_alloc(sizes[i], omp_default_mem_alloc)))
                _exit(REFUSED);
            blocks[i][0] = 'x';
        }
        exit(0);
    }
    waitpid(process, &status, 0);
    assume(!WIFEXITED(status) || WEXITSTATUS(status) != REFUSED, "a request was refused");
    assume(!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL, "the process was killed");
    check(status == 0, "the process died there, or a block has lost its contents");
}
