/* The queue of jobs, and the slots that run them. */
#include "harness/runner/runner.h"

#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/base/resources.h"
#include "harness/base/sanitizer_report.h"
#include "harness/launch/machine.h"
#include "harness/runner/hangs.h"
#include "harness/runner/worker_link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    DEFAULT_WIDTH_MAX = 32,
    WIDTH_MAX = 96,
    FILES_PER_SLOT = 9,
    OTHER_FILES = 20,
    ODD_JOB_LINK = SETTING_COUNT,
};

enum { DEFAULT_TIMEOUT = 10, VALGRIND_SLOWDOWN = 10, SANITIZER_SLOWDOWN = 5, GUEST_SLOWDOWN = 10 };

#define DEFAULT_JOB_MEMORY (2 * GIB)

struct pending {
    bool gets_full_time;
    struct job job;
    STAILQ_ENTRY(pending) queue;
    char copies[]; /* The job's input, then its variable. */
};

struct slot {
    int area;
    struct worker_link links[SETTING_COUNT + 1];
    struct pending *running;
    struct worker_link *link; /* Of the running job. */
};

struct runner {
    struct hangs hangs;
    struct runner_options options;
    char *scratch;
    char *limits[RESOURCE_COUNT];
    STAILQ_HEAD(, pending) waiting;
    size_t running;
    bool in_callback;
    struct slot slots[WIDTH_MAX];
};

static struct sigaction earlier_actions[COUNT_OF(stop_signals)];
static volatile sig_atomic_t interrupted_by;

static void note_signal(int number)
{
    interrupted_by = number;
}

int runner_interrupted(void)
{
    return interrupted_by;
}

/* Under nohup, SIGHUP stays ignored. */
static void catch_stop_signals(void)
{
    const struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };

    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &earlier_actions[i]);
        /* A shell ignores SIGINT for its background jobs, but kill -INT still means it. */
        if (earlier_actions[i].sa_handler != SIG_IGN || stop_signals[i] == SIGINT)
            sigaction(stop_signals[i], &action, NULL);
    }
}

static unsigned width_for(unsigned wanted)
{
    const uint64_t files = MAX(resource_limit(RESOURCE_FILES), OTHER_FILES + FILES_PER_SLOT);
    const unsigned most = (unsigned)MIN((files - OTHER_FILES) / FILES_PER_SLOT, WIDTH_MAX);

    return MIN(wanted > 0 ? wanted : usable_processors(DEFAULT_WIDTH_MAX), most);
}

static void describe_limits(struct runner *runner)
{
    runner->limits[RESOURCE_JOB_MEMORY] =
        format_string("a job took more than %s of memory: raise --job-memory",
                      size_text(runner->options.job_memory).text);
    for (enum resource resource = RESOURCE_JOB_MEMORY + 1; resource < RESOURCE_COUNT; resource++)
        runner->limits[resource] = resource_describe(resource);
}

const char *runner_describe_limit(const struct runner *runner, enum resource resource)
{
    return runner->limits[resource];
}

struct runner *runner_create(const struct runner_options *options)
{
    struct runner *runner = xcalloc(1, sizeof *runner);

    runner->options = *options;
    runner->options.jobs = width_for(options->jobs);
    if (options->job_memory == 0)
        runner->options.job_memory = DEFAULT_JOB_MEMORY;
    resources_raise_limits();
    describe_limits(runner);
    machine_survey(); /* It takes a process, and the workers may leave none. */
    STAILQ_INIT(&runner->waiting);
    catch_stop_signals();
    runner->scratch = path_make_scratch();
    for (unsigned i = 0; i < runner->options.jobs; i++)
        if ((runner->slots[i].area = memfd_create("ompact-job", MFD_CLOEXEC)) < 0)
            give_up(EXIT_HARNESS_BROKE, "cannot make shared memory: %s", strerror(errno));
    return runner;
}

unsigned runner_width(const struct runner *runner)
{
    return runner->options.jobs;
}

const struct strings *runner_variables(const struct runner *runner)
{
    return &runner->options.variables;
}

static struct pending *take_waiting(struct runner *runner)
{
    struct pending *first = STAILQ_FIRST(&runner->waiting);

    STAILQ_REMOVE_HEAD(&runner->waiting, queue);
    return first;
}

void runner_destroy(struct runner *runner)
{
    while (!STAILQ_EMPTY(&runner->waiting))
        free(take_waiting(runner));
    for (struct slot *slot = runner->slots; slot < runner->slots + runner->options.jobs; slot++) {
        for (size_t i = 0; i < COUNT_OF(slot->links); i++)
            free(worker_link_close(&slot->links[i]));
        free(slot->running);
        close(slot->area);
    }
    path_remove_tree(runner->scratch);
    free(runner->scratch);
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        free(runner->limits[i]);
    free(runner);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaction(stop_signals[i], &earlier_actions[i], NULL);
}

static void finish(struct runner *runner, struct slot *slot, struct job_end *end)
{
    const struct job *job = &slot->running->job;
    void *area = mmap(NULL, job->area_size, PROT_READ | PROT_WRITE, MAP_SHARED, slot->area, 0);

    if (area == MAP_FAILED)
        give_up(EXIT_HARNESS_BROKE, "cannot map a job's memory: %s", strerror(errno));
    end->job = job;
    end->area = area;
    if (end->memcheck_log == NULL)
        end->memcheck_log = "";
    if (end->limit != NULL && (!job->handles_limits || end->how == JOB_UNAVAILABLE)) {
        end->how = JOB_UNAVAILABLE;
        end->output = end->limit;
    }

    runner->in_callback = true;
    job->finished(end, job->context);
    runner->in_callback = false;

    munmap(area, job->area_size);
    free(slot->running);
    slot->running = NULL;
    runner->running--;
}

static bool has_shadow(const struct job *job)
{
    const char *sanitizer = job->subject ? job->subject->file.sanitizer : NULL;

    return sanitizer != NULL && strcmp(sanitizer, "ubsan") != 0;
}

double job_limit_seconds(const struct runner_options *options, const struct job *job)
{
    const double slowdown = (options->valgrind && !job->first_load ? VALGRIND_SLOWDOWN : 1) *
                            (guest_is_inside() ? GUEST_SLOWDOWN : 1) *
                            (has_shadow(job) ? SANITIZER_SLOWDOWN : 1);

    if (job->timeout > 0)
        return job->timeout * slowdown;
    return options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT * slowdown;
}

static void send_request(const struct runner *runner, const struct slot *slot)
{
    const struct job *job = &slot->running->job;
    struct job_request request;

    memset(&request, 0, sizeof request);
    SET_TEXT(request.task, "%s", job->task);
    request.api.profile = job->subject->profile;
    request.api.level = job->subject->level;
    request.api.keeps_a_quarantine = job->subject->keeps_a_quarantine;
    request.api.has_user_threads = job->subject->has_user_threads;
    request.api.claim = job->subject->claim;
    request.api.pools_promise_no_room = job->subject->pools_promise_no_room;
    memcpy(request.api.has, job->subject->has, sizeof request.api.has);
    if (!slot->running->gets_full_time && hangs_are_usual(&runner->hangs, job->subject))
        request.progress_offset = job->progress_offset;
    request.has_shadow = has_shadow(job);
    request.counter_writer = job->subject->file.counter_writer;
    request.area_size = job->area_size;
    request.timeout = job_limit_seconds(&runner->options, job);
    request.memory = job->fills_memory ? SIZE_MAX : runner->options.job_memory;

    /* If the worker is gone, waiting for its reply finds that out. */
    send(slot->link->socket, &request, sizeof request, MSG_NOSIGNAL);
}

static void start(struct runner *runner, struct slot *slot)
{
    slot->running = take_waiting(runner);
    runner->running++;

    const struct job *job = &slot->running->job;
    if (ftruncate(slot->area, 0) != 0 || ftruncate(slot->area, (off_t)job->area_size) != 0 ||
        pwrite(slot->area, job->input, job->input_size, 0) != (ssize_t)job->input_size)
        give_up(EXIT_HARNESS_BROKE, "cannot fill a job's memory: %s", strerror(errno));

    const struct worker_site site = { runner->scratch, slot->area, runner->options.valgrind,
                                      runner->options.variables };
    AUTO_FREE char *error = NULL;
    slot->link =
        &slot->links[job->variable || job->other_variable || job->first_load ? ODD_JOB_LINK
                                                                             : job->setting];
    if (worker_link_prepare(slot->link, &site, job, &error))
        send_request(runner, slot);
    else
        finish(runner, slot,
               &(struct job_end){ .how = JOB_UNAVAILABLE,
                                  .output = error,
                                  .limit = runner->limits[slot->link->refused] });
}

static void finish_without_worker(struct runner *runner, struct slot *slot)
{
    AUTO_FREE char *printed = worker_link_close(slot->link);
    AUTO_FREE char *why = format_string("the worker died%s%s", *printed ? ": " : "", printed);

    finish(runner, slot,
           &(struct job_end){ .how = JOB_BROKEN, .output = why, .worker_died = true });
}

static void try_again_in_full(struct runner *runner, struct slot *slot)
{
    slot->running->gets_full_time = true;
    STAILQ_INSERT_HEAD(&runner->waiting, slot->running, queue);
    slot->running = NULL;
    runner->running--;
}

static void collect(struct runner *runner, struct slot *slot)
{
    struct job_reply reply;

    if (recv(slot->link->socket, &reply, sizeof reply, 0) != sizeof reply) {
        finish_without_worker(runner, slot);
        return;
    }

    AUTO_FREE char *log =
        runner->options.valgrind ? worker_link_take_log(runner->scratch, reply.process) : NULL;
    const enum likeness likeness =
        reply.stood_still ? hangs_compare(&runner->hangs, reply.stack) : LIKE_NO_HANG;
    if (reply.stood_still && likeness == LIKE_NO_HANG) {
        try_again_in_full(runner, slot);
        return;
    }
    if (reply.how == JOB_TIMED_OUT && !reply.stood_still && slot->running->job.progress_offset)
        hangs_add(&runner->hangs, slot->running->job.subject, reply.stack);
    finish(runner, slot,
           &(struct job_end){ .how = reply.how,
                              .process = reply.ending,
                              .stood_still = reply.stood_still,
                              .may_have_paused = likeness == LIKE_A_HANG,
                              .stack = reply.stack,
                              .output = reply.output,
                              .limit = runner->limits[reply.refused],
                              .memcheck_leaked_bytes = reply.memcheck_leaked_bytes,
                              .memcheck_log = log });
}

static void start_waiting_jobs(struct runner *runner)
{
    for (struct slot *slot = runner->slots; slot < runner->slots + runner->options.jobs; slot++)
        while (slot->running == NULL && !STAILQ_EMPTY(&runner->waiting) && !runner_interrupted())
            start(runner, slot);
}

static void await_replies(struct runner *runner)
{
    struct pollfd sources[WIDTH_MAX];
    const unsigned width = runner->options.jobs;
    sigset_t usual;

    for (unsigned i = 0; i < width; i++) {
        const struct slot *slot = &runner->slots[i];

        sources[i] =
            (struct pollfd){ .fd = slot->running ? slot->link->socket : -1, .events = POLLIN };
    }

    /* A plain poll could sleep through an interrupt that came just before. */
    signals_hold(HOLD_STOP, &usual);
    if (!runner_interrupted())
        ppoll(sources, width, NULL, &usual);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    for (unsigned i = 0; i < width && !runner_interrupted(); i++)
        if (sources[i].revents != 0)
            collect(runner, &runner->slots[i]);
}

static void work(struct runner *runner, bool to_the_end)
{
    for (start_waiting_jobs(runner); !runner_interrupted(); start_waiting_jobs(runner)) {
        if (STAILQ_EMPTY(&runner->waiting) && (!to_the_end || runner->running == 0))
            return;
        await_replies(runner);
    }
}

void runner_submit(struct runner *runner, const struct job *job)
{
    if (runner_interrupted())
        return;

    const size_t variable_size = job->variable ? strlen(job->variable) + 1 : 0;
    struct pending *pending = xcalloc(1, sizeof *pending + job->input_size + variable_size);

    pending->job = *job;
    if (job->input_size > 0)
        memcpy(pending->copies, job->input, job->input_size);
    pending->job.input = pending->copies;
    if (job->variable != NULL)
        pending->job.variable =
            memcpy(pending->copies + job->input_size, job->variable, variable_size);
    if (job->area_size <= job->input_size)
        pending->job.area_size = job->input_size + 1; /* Nothing cannot be mapped. */
    STAILQ_INSERT_TAIL(&runner->waiting, pending, queue);
    if (!runner->in_callback)
        work(runner, false);
}

void runner_drain(struct runner *runner)
{
    work(runner, true);
}

bool job_met_sanitizer(const struct job_end *end)
{
    return (end->how == JOB_SIGNALLED || end->how == JOB_EXITED) && end->job != NULL &&
           end->job->subject->file.sanitizer != NULL && sanitizer_report_in(end->output) != NULL;
}

bool job_met_race_outside_calls(const struct job_end *end)
{
    return job_met_sanitizer(end) && end->process.exit_status == EXIT_RACE_OUTSIDE_CALLS;
}

char *job_end_describe(const struct job_end *end)
{
    if (!job_began(end))
        return format_string("could not be run: %s", end->output);
    if (end->how == JOB_TIMED_OUT && end->stood_still)
        return xstrdup("stood still where earlier cases have hung,");
    if (job_met_sanitizer(end)) {
        AUTO_FREE char *title = sanitizer_report_title(end->output);

        return format_string("was ended by %s", title);
    }
    return end->how == JOB_RETURNED ? xstrdup("returned") : child_ending_describe(end->process);
}
