/*
 * Job scripts set LD_PRELOAD to a library of their own, such as AutoHBW, and so would shut the shim
 * out. It is put back in front. exec may run after vfork, so it uses nothing but the stack.
 */
#include "harness/shared/prefix.h"
#include "harness/shared/record/record.h"
#include "harness/shim/capacity/threads.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/session.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM_NAME "ompact-shim.so"
#define PRELOAD "LD_PRELOAD="
#define OUR_PRELOAD RECORD_PRELOAD_VARIABLE "="

struct exec_call {
    enum { BY_PATH, BY_SEARCH } finding;
    const char *file;
    char *const *argv;
    bool spawns;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int pass_on(const struct exec_call *call, char *const environment[])
{
    threads_before_new_image();
    if (call->spawns)
        return (call->finding == BY_PATH ? NEXT(posix_spawn) : NEXT(posix_spawnp))(
            call->pid, call->file, call->actions, call->attributes, call->argv, environment);
    session_before_exec();
    return (call->finding == BY_PATH ? NEXT(execve) : NEXT(execvpe))(call->file, call->argv,
                                                                     environment);
}

static const char *value_in(const char *entry, const char *prefix, const char *otherwise)
{
    return starts_with(entry, prefix) ? entry + strlen(prefix) : otherwise;
}

/* It may end before the command has met it, as numactl does when it finds no HBW node. */
static int start_without_shim(const struct exec_call *call, char *const environment[])
{
    if (session.process != NULL)
        strncpy(session.run->shut_out, basename(call->file), sizeof(session.run->shut_out) - 1);
    return pass_on(call, environment);
}

/* A script that empties the variable means to have nothing preloaded. */
static int start_with_shim(const struct exec_call *call, char *const environment[])
{
    const char *theirs = "";
    const char *ours = "";
    size_t count = 0;

    for (; environment != NULL && environment[count] != NULL; count++) {
        theirs = value_in(environment[count], PRELOAD, theirs);
        ours = value_in(environment[count], OUR_PRELOAD, ours);
    }
    if (strstr(theirs, SHIM_NAME) != NULL)
        return pass_on(call, environment);
    if (*theirs == '\0' || *ours == '\0')
        return start_without_shim(call, environment);

    const size_t size = sizeof(PRELOAD ":") + strlen(ours) + strlen(theirs);
    char *both = alloca(size);
    char **mended = alloca((count + 1) * sizeof(*mended));
    snprintf(both, size, PRELOAD "%s:%s", ours, theirs);
    for (size_t i = 0; i < count; i++)
        mended[i] = starts_with(environment[i], PRELOAD) ? both : environment[i];
    mended[count] = NULL;
    return pass_on(call, mended);
}

EXPORTED int execve(const char *path, char *const argv[], char *const environment[])
{
    return start_with_shim(&(struct exec_call){ BY_PATH, path, argv, .spawns = false },
                           environment);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const environment[])
{
    return start_with_shim(&(struct exec_call){ BY_SEARCH, file, argv, .spawns = false },
                           environment);
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

/* The C library's own would go past execve. With `has_environment`, that follows the NULL. */
static int start_listed(struct exec_call call, const char *first, va_list words,
                        bool has_environment)
{
    size_t count = 1;
    va_list counted;

    va_copy(counted, words);
    for (const char *word = first; word != NULL; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char **argv = alloca(count * sizeof(*argv));
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(words, char *);
    call.argv = argv;
    return start_with_shim(&call, has_environment ? va_arg(words, char **) : environ);
}

#define DEFINE_LISTED(name, how, has_environment)                                             \
    EXPORTED int name(const char *file, const char *first, ...)                               \
    {                                                                                         \
        va_list words;                                                                        \
                                                                                              \
        va_start(words, first);                                                               \
        const int result = start_listed((struct exec_call){ .finding = (how), .file = file }, \
                                        first, words, has_environment);                       \
        va_end(words);                                                                        \
        return result;                                                                        \
    }

DEFINE_LISTED(execl, BY_PATH, false)
DEFINE_LISTED(execle, BY_PATH, true)
DEFINE_LISTED(execlp, BY_SEARCH, false)

/* system and popen take no environment, so the program's own is mended. */
static void before_shell(void)
{
    const char *theirs = getenv("LD_PRELOAD");
    const char *ours = getenv(RECORD_PRELOAD_VARIABLE);

    threads_before_new_image();
    if (theirs == NULL || ours == NULL || *theirs == '\0' || strstr(theirs, SHIM_NAME) != NULL)
        return;

    const size_t size = sizeof(":") + strlen(ours) + strlen(theirs);
    char *both = alloca(size);
    snprintf(both, size, "%s:%s", ours, theirs);
    shim_quiet_begin();
    setenv("LD_PRELOAD", both, true);
    shim_quiet_end();
}

EXPORTED int system(const char *command)
{
    before_shell();
    return NEXT(system)(command);
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    before_shell();
    return NEXT(popen)(command, mode);
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[],
                         char *const environment[])
{
    return start_with_shim(
        &(struct exec_call){ BY_PATH, path, argv, true, pid, actions, attributes }, environment);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[],
                          char *const environment[])
{
    return start_with_shim(
        &(struct exec_call){ BY_SEARCH, file, argv, true, pid, actions, attributes }, environment);
}
