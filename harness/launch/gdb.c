#include "harness/launch/gdb.h"

#include "harness/base/child.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void gdb_require(void)
{
    AUTO_FREE char *gdb = path_of_program("gdb");

    if (gdb == NULL)
        give_up(EXIT_BAD_INPUT, "--gdb needs gdb, which is not in PATH");
}

static void let_signals_in(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void gdb_attach(pid_t process, const char *const commands[])
{
    AUTO_STRINGS struct strings words = { 0 };

    strings_add(&words, "gdb");
    strings_add(&words, "--quiet");
    strings_add(&words, "--init-eval-command=set pagination off");
    strings_add(&words, "--init-eval-command=set width unlimited");
    strings_add(&words, "--init-eval-command=set print symbol-loading off");
    strings_printf(&words, "--pid=%d", process);
    for (; *commands != NULL; commands++)
        strings_printf(&words, "--eval-command=%s", *commands);

    const pid_t gdb =
        child_spawn(&(struct child_options){ .argv = words.items, .prepare = let_signals_in });
    if (gdb < 0)
        complain("cannot start gdb: %s", strerror(errno));
    else
        TEMP_FAILURE_RETRY(waitpid(gdb, NULL, 0));
}
