/*
 * The parts that generated programs are made of. This file is embedded as text, not linked.
 * A part runs from its "// part:" line to the next one; helpers.c above says what each needs.
 */

// part: opening
#define _GNU_SOURCE 1
#include <omp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HELD = 0, BROKEN = 1, CANNOT_TELL = 77 };

/* How main is to read the end of the child process that takes the steps. */
static struct {
    _Atomic int has_verdict; /* Its exit status is one of the three. */
    _Atomic int may_end;     /* abort_fb is allowed to end it now. */
    _Atomic int unsure;      /* If abort_fb ends it now, that shows nothing. */
} * child;

static void stop_unless(int holds, int status, const char *message)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", status == BROKEN ? "FAIL" : "cannot tell", message);
    child->has_verdict = 1;
    _exit(status);
}

#define check(holds, otherwise) stop_unless(holds, BROKEN, otherwise)
#define assume(holds, otherwise) stop_unless(holds, CANNOT_TELL, otherwise)

// part: none, since each program has its own
enum { TIME_LIMIT = 10 };
static unsigned char *volatile b[1];
static void steps(void);

// part: restart_with
/* A runtime may read the variable while it is being loaded. */
static void restart_with(const char *omp_allocator)
{
    const char *now = getenv("OMP_ALLOCATOR");

    if (now && strcmp(now, omp_allocator) == 0)
        return;
    setenv("OMP_ALLOCATOR", omp_allocator, 1);
    child->has_verdict = 1;
    execl("/proc/self/exe", "repro", (char *)NULL);
    assume(0, "the program cannot restart itself");
}

// part: main
/* In gdb, "set follow-fork-mode child" leads to the steps. */
int main(void)
{
    int end = 0;

    child = mmap(NULL, sizeof *child, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (child == MAP_FAILED)
        return CANNOT_TELL;
    if (fork() == 0) {
        alarm(TIME_LIMIT);
        steps();
        child->has_verdict = 1;
        return HELD;
    }
    assume(wait(&end) > 0, "no child process can be started");

    const int status = WIFEXITED(end) ? WEXITSTATUS(end) : -1;
    const int killer = WIFSIGNALED(end) ? WTERMSIG(end) : 0;

    if (child->has_verdict && (status == HELD || status == BROKEN || status == CANNOT_TELL))
        return status;
    check(killer != SIGALRM, "the steps hang");
    if (killer)
        fprintf(stderr, "the steps were ended by a signal: %s\n", strsignal(killer));
    else
        fprintf(stderr, "the steps were ended by an exit with status %d\n", status);
    assume(child->may_end || !child->unsure, "abort_fb may have been set off too early");
    assume(child->may_end || killer != SIGKILL, "the system may have run out of memory");
    check(child->may_end, "nothing allows the program to end there");
    return HELD;
}
