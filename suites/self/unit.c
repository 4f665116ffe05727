/* The main of every unit test program: a child per test, and a TAP line for each. */
#include "suites/self/unit.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIPPED = 77, LIMIT_SECONDS = 300 };

static CU_pSuite suite;
static const char *running;

void unit_register(const char *name, CU_TestFunc test)
{
    if (suite == NULL && CU_initialize_registry() == CUE_SUCCESS)
        suite = CU_add_suite("unit", NULL, NULL);
    if (CU_add_test(suite, name, test) == NULL) {
        printf("not ok - %s: %s\n", name, CU_get_error_msg());
        exit(EXIT_FAILURE);
    }
}

void unit_skip(const char *reason)
{
    printf("ok - %s # SKIP %s\n", running, reason);
    exit(SKIPPED);
}

static _Noreturn void run_here(CU_pTest test)
{
    running = test->pName;
    alarm(LIMIT_SECONDS);
    CU_run_test(suite, test);
    for (CU_pFailureRecord at = CU_get_failure_list(); at != NULL; at = at->pNext)
        printf("# %s:%u: %s\n", at->strFileName, at->uiLineNumber, at->strCondition);
    if (CU_get_number_of_asserts() == 0)
        puts("# the test asserted nothing");
    exit(CU_get_number_of_asserts() == 0 || CU_get_number_of_failures() > 0);
}

static bool run_in_child(CU_pTest test)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        run_here(test);

    int status = -1;
    if (child > 0)
        waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED)
        return true;
    if (WIFSIGNALED(status))
        printf("# ended by signal %d\n", WTERMSIG(status));
    printf("%s - %s\n", status == 0 ? "ok" : "not ok", test->pName);
    return status == 0;
}

int main(void)
{
    const char *only = getenv("ONLY");
    bool passed = true;

    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    for (CU_pTest test = suite ? suite->pTest : NULL; test != NULL; test = test->pNext)
        if (only == NULL || fnmatch(only, test->pName, 0) == 0)
            passed &= run_in_child(test);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
