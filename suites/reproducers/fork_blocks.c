#include <sys/wait.h>

enum { SIZES = 3 };

static void steps(void)
{
    static const size_t sizes[SIZES] = { 40, 9000, 1 << 20 };
    volatile char *blocks[SIZES];
    int status = 0;

    for (int i = 0; i < SIZES; i++) {
        blocks[i] = omp_alloc(sizes[i], omp_default_mem_alloc);
        assume(blocks[i] != NULL, "a request was refused");
        blocks[i][0] = blocks[i][sizes[i] - 1] = 'p';
    }

    const pid_t process = fork();
    assume(process >= 0, "no process can be started");
    for (int i = 0; process == 0 && i < SIZES; i++) {
        status |= blocks[i][0] != 'p' || blocks[i][sizes[i] - 1] != 'p';
        blocks[i][0] = 'c';
    }
    if (process == 0)
        _exit(status);
    waitpid(process, &status, 0);
    assume(!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL, "the child was killed");
    check(status == 0, "the child cannot read what a block held");
    for (int i = 0; i < SIZES; i++) {
        check(blocks[i][0] == 'p', "the child's write has changed the parent's block");
        omp_free((void *)blocks[i], omp_default_mem_alloc);
    }
}
