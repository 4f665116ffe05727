#include "harness/runner/probe.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/resources.h"
#include "harness/job/probe.h"
#include "harness/subject/profile.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_SIZE_MAX MIB

enum { CLAIM_OF_5_1 = 202011, CLAIM_DIGITS = 6 };

struct probe {
    struct runner *runner;
    const struct probe_options *options;
    struct subject *subject;
    char **error;
    const char *limit; /* One that a job met, which voids all that was learnt. */
    bool held;         /* The latest control. */

    /* Of the latest attempt to load the subject. */
    enum setting setting;
    struct loaded_symbols symbols;
    char *problem; /* NULL if it loaded. */
    bool hung;
};

static void run_job(struct probe *probe, struct job job)
{
    job.subject = probe->subject;
    job.setting = probe->setting;
    job.context = probe;
    runner_submit(probe->runner, &job);
    runner_drain(probe->runner);
}

static void note_trouble(struct probe *probe, const struct job_end *end)
{
    if (end->how == JOB_BROKEN)
        give_up(EXIT_HARNESS_BROKE, "%s", end->output);
    if (end->limit != NULL)
        probe->limit = end->limit;
}

static char *describe_load_failure(const struct job_end *end)
{
    const char *missing = strstr(end->output, ": cannot open shared object file");

    if (end->how == JOB_UNAVAILABLE && missing != NULL)
        return format_string(
            "it depends on %.*s, which was not found; add its folder to LD_LIBRARY_PATH",
            (int)(missing - end->output), end->output);
    if (end->how == JOB_UNAVAILABLE)
        return xstrdup(end->output);

    AUTO_FREE char *ending = job_end_describe(end);
    return format_string("the process %s while loading it%s%s", ending, *end->output ? ":\n" : "",
                         end->output);
}

static void note_load(const struct job_end *end, void *context)
{
    struct probe *probe = context;
    const char *sanitizer = probe->subject->file.sanitizer;

    if (sanitizer != NULL && (end->worker_died || (end->how == JOB_UNAVAILABLE &&
                                                   probe->subject->sanitizer_path == NULL)))
        give_up(EXIT_BAD_INPUT,
                "cannot load %s, which needs a shared %s library that can be preloaded (%s). "
                "Name one with --env LD_PRELOAD=PATH; GCC's lib%s.so serves for clang's builds too",
                probe->subject->name, sanitizer, end->output, sanitizer);
    note_trouble(probe, end);
    free(probe->problem);
    probe->problem = end->how == JOB_RETURNED ? NULL : describe_load_failure(end);
    probe->hung = end->how == JOB_TIMED_OUT;
    probe->symbols = *(const struct loaded_symbols *)end->area;
}

/* A subject needs memkind if it loads only with it. A hang is not waited out twice. */
static void try_loading(struct probe *probe)
{
    const struct job job = { .task = "symbols",
                             .area_size = sizeof probe->symbols,
                             .first_load = true,
                             .finished = note_load };

    probe->setting = SETTING_NO_MEMKIND;
    run_job(probe, job);
    if (probe->problem != NULL && !probe->hung) {
        probe->setting = SETTING_NO_HBW;
        run_job(probe, job);
    }
}

static bool choose_host(const struct probe *probe)
{
    const char *chosen = probe->options->host;
    __attribute__((cleanup(subject_free))) struct subject host = { 0 };

    if (chosen != NULL && !subject_find(chosen, &host, probe->error))
        return false;
    probe->subject->host_path = chosen != NULL ? xstrdup(host.path) : subject_default_host();
    return chosen == NULL || host.file.can_be_host ||
           refuse(probe->error, "%s cannot be a host: it lacks teams or the 5.0 allocator routines",
                  chosen);
}

/* A subject that calls OpenMP routines and has no teams of its own expects a runtime beside it. */
static bool load(struct probe *probe)
{
    try_loading(probe);
    if (probe->limit == NULL && probe->subject->file.imports.count > 0 &&
        !probe->symbols.has_teams) {
        if (!choose_host(probe))
            return false;
        try_loading(probe);
    }
    return probe->problem == NULL ||
           refuse(probe->error, "cannot load %s: %s", probe->subject->name, probe->problem);
}

static void note_control(const struct job_end *end, void *context)
{
    struct probe *probe = context;
    const struct control_area *area = end->area;

    note_trouble(probe, end);
    if (job_met_sanitizer(end) && area->is_starting)
        give_up(EXIT_NOTHING_JUDGED,
                "the sanitizer ends %s as it starts up, so nothing can be judged. Fix that, or "
                "suppress it, as with --env UBSAN_OPTIONS=suppressions=FILE\n%s",
                probe->subject->name, end->output);
    probe->held = (end->how == JOB_RETURNED || job_met_sanitizer(end)) && area->held;
}

static void run_control(struct probe *probe, enum control control, struct job job)
{
    const struct control_area input = { .control = control };

    job.task = "control";
    job.input = &input;
    job.input_size = sizeof input;
    run_job(probe, job);
}

static bool holds_with(struct probe *probe, enum control control, const char *variable)
{
    probe->held = false;
    run_control(probe, control, (struct job){ .variable = variable, .finished = note_control });
    return probe->held;
}

static bool holds(struct probe *probe, enum control control)
{
    return holds_with(probe, control, NULL);
}

/* A wrapper that forwards to the next library in the search order names no runtime in its file. */
static bool host_if_it_forwards(struct probe *probe)
{
    if (probe->subject->host_path != NULL || holds(probe, GETTER_RETURNS) ||
        probe->symbols.has_teams)
        return true;
    if (!choose_host(probe))
        return false;
    if (!holds(probe, GETTER_RETURNS)) {
        free(probe->subject->host_path);
        probe->subject->host_path = NULL;
    }
    return true;
}

/*
 * What speaks against the inferred numbers, or NULL. One defect must not pass for a wrong number,
 * or it would go unreported: each kind of number needs only one of several calls to work.
 */
static const char *doubt_about_numbers(struct probe *probe)
{
    if (holds(probe, INITIAL_DEFAULT_IS_FOREIGN))
        return "its default allocator has an unknown number";
    if (!holds(probe, DEFAULT_ALLOCATOR_SERVES) && !holds(probe, THREAD_ALLOCATOR_SERVES))
        return "omp_alloc serves nothing under the usual numbers of the predefined allocators";
    if (!holds(probe, PLAIN_CREATION_WORKS) && !holds(probe, CREATION_WITH_TRAIT_WORKS))
        return "omp_init_allocator does not accept the usual number of the default space";
    return NULL;
}

/* A library with only the 5.0 routines may have been built with a header of either age. */
static void settle_default_value(struct probe *probe)
{
    uintptr_t *value = &probe->subject->profile.value[VALUE_DEFAULT];
    const uintptr_t inferred = *value;

    if (probe->subject->has[ROUTINE_CALLOC] || holds(probe, DEFAULT_VALUE_WORKS))
        return;
    *value = inferred == VALUE_DEFAULT_IN_5_0 ? UINTPTR_MAX : VALUE_DEFAULT_IN_5_0;
    if (!holds(probe, DEFAULT_VALUE_WORKS))
        *value = inferred;
}

static bool infer_profile(struct probe *probe)
{
    const struct loaded_symbols *symbols = &probe->symbols;

    probe->subject->profile =
        profile_inferred(&symbols->exported, symbols->has, symbols->has_kmpc_alloc);

    const char *doubt = doubt_about_numbers(probe);
    if (doubt != NULL)
        return refuse(probe->error,
                      "cannot work out the constants of %s: %s. Give its omp.h with --header",
                      probe->subject->name, doubt);
    settle_default_value(probe);
    return true;
}

static bool read_header(const struct probe *probe, const char *path)
{
    AUTO_TEXT struct text header = { 0 };
    AUTO_FREE char *problem = NULL;

    if (!file_read_text(path, HEADER_SIZE_MAX, &header, probe->error))
        return false;
    probe->subject->header = xstrdup(path);

    return profile_from_header(header.bytes, &probe->symbols.exported, &probe->subject->profile,
                               &problem) ||
           refuse(probe->error, "cannot use the header %s: %s", path, problem);
}

static bool has_5_0_routines(const struct subject *subject, char **error)
{
    AUTO_TEXT struct text missing = { 0 };

    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        if (routine_since(routine) == SPEC_5_0 && !subject->has[routine])
            text_printf(&missing, "%s%s", missing.length ? ", " : "", routine_name(routine));
    return missing.length == 0 ||
           refuse(error, "%s does not have the OpenMP 5.0 allocator routines: it lacks %s",
                  subject->name, missing.bytes);
}

static bool has_all_of(const bool has[ROUTINE_COUNT], enum spec_level level)
{
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        if (routine_since(routine) <= level && !has[routine])
            return false;
    return true;
}

static void settle_level(struct subject *subject, enum spec_level asked)
{
    subject->max_level = asked ? asked : SPEC_6_0;
    if (subject->max_level == SPEC_6_0 && !subject->profile.defined[SPACE_NULL] &&
        (subject->has[ROUTINE_DEVICE_MEMSPACE] || subject->has[ROUTINE_NUM_RESOURCES] ||
         subject->has[ROUTINE_SUBMEMSPACE] || subject->has[ROUTINE_INIT_PARTITIONER])) {
        complain("%s has OpenMP 6.0 routines, but their constants are unknown: they are left out. "
                 "Give its omp.h with --header",
                 subject->name);
        subject->max_level = SPEC_5_2;
    }
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        subject->has[routine] &= routine_since(routine) <= subject->max_level;

    if (asked)
        subject->level = subject->max_level;
    else if (has_all_of(subject->has, SPEC_6_0))
        subject->level = SPEC_6_0;
    else
        subject->level = has_all_of(subject->has, SPEC_5_1) ? SPEC_5_1 : SPEC_5_0;
}

/* The specification lays down this line: _OPENMP = '201811'. */
static void note_claim(const struct job_end *end, void *context)
{
    const struct probe *probe = context;
    const char *at = strstr(end->output, "_OPENMP");

    if (at == NULL)
        return;
    at += strlen("_OPENMP");
    at += strspn(at, " ='");
    if (strspn(at, "0123456789") == CLAIM_DIGITS)
        probe->subject->claim = (unsigned)strtoul(at, NULL, 10);
}

static bool ignores_variable_forms(struct probe *probe)
{
    return holds_with(probe, INITIAL_DEFAULT_IS_USUAL,
                      "OMP_ALLOCATOR=omp_default_mem_space:alignment=4096") &&
           holds_with(probe, INITIAL_DEFAULT_IS_USUAL,
                      "OMP_ALLOCATOR=omp_default_mem_space:pool_size=65536,fallback=null_fb");
}

/* A limit that these experiments meet is left for the cases that need the same thing to report. */
static void learn_habits(struct probe *probe)
{
    struct subject *subject = probe->subject;
    const char *limit = probe->limit;

    subject->has_user_threads = holds(probe, MEMBERS_ARE_USER_THREADS);
    subject->keeps_a_quarantine = holds(probe, KEEPS_A_QUARANTINE);
    subject->pools_promise_no_room =
        !probe->options->only_cases && holds(probe, POOLS_PROMISE_NO_ROOM);
    /* Beside a host, it is the host that would answer. */
    if (subject->host_path == NULL)
        run_control(probe, GETTER_RETURNS,
                    (struct job){ .variable = "OMP_DISPLAY_ENV=true", .finished = note_claim });
    subject->lacks_variable_forms = probe->options->spec == 0 && subject->level >= SPEC_5_1 &&
                                    subject->claim != 0 && subject->claim < CLAIM_OF_5_1 &&
                                    ignores_variable_forms(probe);
    probe->limit = limit;
}

static enum exit_status examine(struct probe *probe)
{
    const struct probe_options *options = probe->options;
    struct subject *subject = probe->subject;

    if (!load(probe))
        return EXIT_BAD_INPUT;
    memcpy(subject->has, probe->symbols.has, sizeof subject->has);
    subject->starts_threads = probe->symbols.starts_threads;
    subject->needs_memkind = probe->setting != SETTING_NO_MEMKIND;
    if (!has_5_0_routines(subject, probe->error))
        return EXIT_NOTHING_JUDGED;
    if (!host_if_it_forwards(probe))
        return EXIT_BAD_INPUT;
    if (options->header != NULL && !read_header(probe, options->header))
        return EXIT_BAD_INPUT;
    if (options->header == NULL && !infer_profile(probe))
        return EXIT_NOTHING_JUDGED;
    settle_level(subject, options->spec);
    learn_habits(probe);
    return EXIT_AS_EXPECTED;
}

enum exit_status probe_subject(struct runner *runner, const char *name,
                               const struct probe_options *options, struct subject *subject,
                               char **error)
{
    AUTO_FREE char *complaint = NULL;
    struct probe probe = { .runner = runner,
                           .options = options,
                           .subject = subject,
                           .error = &complaint,
                           .limit = runner_describe_limit(runner, resources_too_low()) };

    if (!subject_find(name, subject, error))
        return EXIT_BAD_INPUT;

    const enum exit_status status = probe.limit == NULL ? examine(&probe) : EXIT_NOTHING_JUDGED;
    free(probe.problem);
    if (probe.limit == NULL && status == EXIT_AS_EXPECTED)
        return status;
    refuse(error, "%s", probe.limit ? probe.limit : complaint);
    return probe.limit ? EXIT_NOTHING_JUDGED : status;
}
