#include "harness/runner/worker_link.h"

#include "harness/base/environment.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/base/resources.h"
#include "harness/launch/launch.h"
#include "harness/subject/sanitizer.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOG_READ_MAX (16 * MIB)
#define LOG_KEPT (8 * KIB)

/* From NAME=value, or NULL. */
static void set_variable(struct strings *environment, const char *variable)
{
    if (variable == NULL)
        return;

    AUTO_FREE char *name = xstrndup(variable, strcspn(variable, "="));
    environment_set(environment, name, variable + strlen(name) + 1);
}

/* The caller's environment without what could change a verdict. */
static struct strings worker_environment(const struct strings *variables)
{
    static const char *const steering[] = {
        "OMP_*", "OMPX_*",    "GOMP_*",     "KMP_*",         "LIBOMP*",           "MEMKIND_*",
        "FIU_*", "*MALLOC_*", "LD_PRELOAD", "VALGRIND_OPTS", "OMPACT_DEBUGGER_*", "*SAN_OPTIONS"
    };
    /* Threads that spin or migrate only waste time, and few cases want a device. */
    static const char *const fixed[] = { "OMP_WAIT_POLICY=passive", "KMP_AFFINITY=disabled",
                                         "OMP_TOOL=disabled", "OMP_TARGET_OFFLOAD=disabled" };
    struct strings environment = environment_copy();

    for (size_t i = 0; i < COUNT_OF(steering); i++)
        environment_remove(&environment, steering[i]);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        strings_add(&environment, fixed[i]);
    environment_set(&environment, "LC_ALL", "C");
    environment_set(&environment, "LANG", "C");        /* libomp goes by this one. */
    environment_set(&environment, "LD_BIND_NOW", "1"); /* Once in the worker, not in every job. */
    for (size_t i = 0; i < variables->count; i++)
        set_variable(&environment, variables->items[i]);
    return environment;
}

/*
 * A subject is normally loaded after the fork. There are two reasons to load it before: in real use
 * it precedes its host in the search for symbols, which dlopen cannot arrange; and Valgrind takes
 * long over each library. But threads do not survive a fork, and LD_PRELOAD cannot quote a path.
 */
static void preload_if_useful(struct strings *environment, const struct subject *subject,
                              bool valgrind)
{
    const char *host = subject->host_path;

    if ((host == NULL && !valgrind) || subject->starts_threads || strpbrk(subject->path, " :") ||
        (host != NULL && strpbrk(host, " :")))
        return;
    if (host != NULL)
        environment_prepend(environment, "LD_PRELOAD", host);
    environment_prepend(environment, "LD_PRELOAD", subject->path);
}

static void add_valgrind(struct strings *command, const char *scratch)
{
    static const char *const options[] = {
        "--quiet",
        "--vgdb=no",
        "--leak-check=no",
        "--show-leak-kinds=definite",
        "--num-callers=16",
        "--fair-sched=try",
        "--soname-synonyms=somalloc=nouserintercepts", /* Or it replaces the shim's malloc too. */
    };
    AUTO_FREE char *valgrind = path_of_program("valgrind");
    AUTO_FREE char *suppressions = path_in_tree("lib/ompact/valgrind.supp");

    if (valgrind == NULL)
        give_up(EXIT_BAD_INPUT, "--valgrind needs Valgrind, which is not in PATH");
    strings_add(command, valgrind);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        strings_add(command, options[i]);
    strings_printf(command, "--suppressions=%s", suppressions);
    strings_printf(command, "--log-file=%s/memcheck.%%p", scratch);
}

static void prepare_worker(void)
{
    resources_fix_stack();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
}

/* False if the machine grants no further process. */
static bool spawn(struct worker_link *link, int area, char **command, char **environment)
{
    int ends[2];

    link->complaints = memfd_create("ompact-worker-output", MFD_CLOEXEC);
    if (link->complaints < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        give_up(EXIT_HARNESS_BROKE, "cannot start a worker: %s; try fewer --jobs", strerror(errno));
    link->socket = ends[0];

    /* Outside our process group, it outlives whatever kills that, and can clear up. */
    link->process = child_spawn(&(struct child_options){ .argv = command,
                                                         .environment = environment,
                                                         .output = &link->complaints,
                                                         .passed = { ends[1], area },
                                                         .passed_count = 2,
                                                         .group = CHILD_IN_OWN_GROUP,
                                                         .may_be_refused = true,
                                                         .prepare = prepare_worker });
    if (link->process == CHILD_REFUSED) {
        const enum resource refused = resource_behind_error(errno);

        close(ends[0]);
        close(ends[1]);
        close(link->complaints);
        *link = (struct worker_link){ .refused = refused };
        return false;
    }
    if (link->process < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot start %s: %s", command[0], strerror(errno));
    close(ends[1]);
    return true;
}

static bool start(struct worker_link *link, const struct worker_site *site, const struct job *job,
                  char **error)
{
    AUTO_STRINGS struct strings environment = worker_environment(&site->variables);
    AUTO_STRINGS struct strings command = { 0 };

    set_variable(&environment, job->variable);
    set_variable(&environment, job->other_variable);
    sanitizer_add_to_environment(&environment, job->subject);
    if (!job->first_load)
        preload_if_useful(&environment, job->subject, site->valgrind);
    if (!shim_add_to_environment(&environment, job->setting, site->scratch, error))
        return false;

    AUTO_FREE char *self = path_of_self();
    if (site->valgrind && !job->first_load)
        add_valgrind(&command, site->scratch);
    strings_add(&command, self);
    strings_add(&command, "worker");
    strings_add(&command, setting_name(job->setting));
    strings_add(&command, job->subject->path);
    if (job->subject->host_path != NULL)
        strings_add(&command, job->subject->host_path);
    return spawn(link, site->area, command.items, environment.items);
}

bool worker_link_prepare(struct worker_link *link, const struct worker_site *site,
                         const struct job *job, char **error)
{
    AUTO_FREE char *purpose = format_string(
        "%s %d\n%s\n%s\n%s\n%s", setting_name(job->setting), job->first_load, job->subject->path,
        or_empty(job->subject->host_path), or_empty(job->variable), or_empty(job->other_variable));

    if (link->process != 0 && strcmp(link->purpose, purpose) == 0)
        return true;
    free(worker_link_close(link));
    link->refused = RESOURCE_NONE;
    if (!start(link, site, job, error))
        return false;
    link->purpose = xstrdup(purpose);
    return true;
}

char *worker_link_close(struct worker_link *link)
{
    if (link->process == 0)
        return NULL;

    close(link->socket);
    TEMP_FAILURE_RETRY(waitpid(link->process, NULL, 0));

    char *printed = file_tail(link->complaints, OUTPUT_KEPT);
    close(link->complaints);
    free(link->purpose);
    *link = (struct worker_link){ 0 };
    return printed;
}

char *worker_link_take_log(const char *scratch, pid_t process)
{
    AUTO_FREE char *path = format_string("%s/memcheck.%d", scratch, process);
    AUTO_TEXT struct text whole = { 0 };
    struct text log = { 0 };

    if (file_read(path, LOG_READ_MAX, &whole, NULL)) {
        const char *mark = strstr(whole.bytes, MEMCHECK_START_MARK);
        const char *at = mark ? mark + strlen(MEMCHECK_START_MARK) : whole.bytes;

        /* Each line starts with the process's number, which differs from run to run. */
        while (*at != '\0' && log.length < LOG_KEPT) {
            at += strspn(at, "=0123456789");
            at += *at == ' ';

            const size_t length = strcspn(at, "\n");
            text_printf(&log, "%.*s\n", (int)length, at);
            at += length + (at[length] != '\0');
        }
    }
    unlink(path);
    return text_take(&log);
}
