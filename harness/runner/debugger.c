#include "harness/runner/debugger.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/job/debugger.h"
#include "harness/launch/gdb.h"

#include <string.h>
#include <unistd.h>

enum { SESSION_SECONDS = 1000000, PAUSE_MICROSECONDS = 20000, PAUSES_MAX = 3000 };

static struct {
    bool is_wanted;
    struct job job; /* Its task is NULL until one is noted. */
    struct text input;
    char *variable;
    size_t call;
} noted;

void debugger_prepare(void)
{
    gdb_require();
    noted.is_wanted = true;
}

static void ignore_end(const struct job_end *end, void *context)
{
    (void)end, (void)context;
}

void debugger_note(const struct job *job, size_t call)
{
    if (!noted.is_wanted)
        return;
    text_free(&noted.input);
    free(noted.variable);
    text_add_bytes(&noted.input, job->input, job->input_size);
    noted.variable = xstrdup(job->variable);
    noted.call = call;
    noted.job = *job;
    noted.job.input = noted.input.bytes;
    noted.job.variable = noted.variable;
    noted.job.timeout = SESSION_SECONDS;
    noted.job.finished = ignore_end;
}

/* 0 if the job never says who it is. */
static pid_t await_job(const char *path)
{
    pid_t process = 0;

    for (int i = 0; i < PAUSES_MAX && process == 0 && !runner_interrupted(); i++) {
        AUTO_TEXT struct text content = { 0 };

        if (file_read(path, sizeof process, &content, NULL) && content.length == sizeof process)
            memcpy(&process, content.bytes, sizeof process);
        else
            usleep(PAUSE_MICROSECONDS);
    }
    return process;
}

static void attach(pid_t process)
{
    complain("%s", noted.call == DEBUGGER_NO_CALL
                       ? "gdb stops at the crash or the exit. At a hang, press Ctrl-C"
                       : "gdb stops just before the call: break on its routine, and continue");
    gdb_attach(process, (const char *const[]){ "tbreak exit", "continue", NULL });
}

void debugger_run(const struct runner_options *options)
{
    if (noted.job.task == NULL) {
        complain("--gdb: this failure cannot be run again");
        return;
    }

    AUTO_FREE char *scratch = path_make_scratch();
    AUTO_FREE char *path = format_string("%s/process", scratch);
    AUTO_STRINGS struct strings variables = strings_copy(&options->variables);
    struct runner_options own = *options;

    strings_printf(&variables, DEBUGGER_FILE_VARIABLE "=%s", path);
    if (noted.call != DEBUGGER_NO_CALL)
        strings_printf(&variables, DEBUGGER_CALL_VARIABLE "=%zu", noted.call);
    own.variables = variables;

    struct runner *runner = runner_create(&own);
    runner_submit(runner, &noted.job);

    const pid_t process = await_job(path);
    if (process == 0)
        complain("--gdb: the job did not start");
    else
        attach(process);
    runner_destroy(runner);
    path_remove_tree(scratch);
}
