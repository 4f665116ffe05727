#include "harness/runner/probe.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/job/symbols.h"
#include "harness/launch/machine.h"
#include "harness/runner/controls.h"
#include "harness/subject/profile.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_SIZE_MAX MIB

struct load_result {
    enum setting setting;
    struct loaded_symbols symbols;
    char *problem; /* NULL if it loaded. */
    bool hung;
};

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
    struct load_result *result = context;

    if (end->how == JOB_BROKEN)
        give_up(EXIT_HARNESS_BROKE, "%s", end->output);
    free(result->problem);
    result->problem = end->how == JOB_RETURNED ? NULL : describe_load_failure(end);
    result->hung = end->how == JOB_TIMED_OUT;
    result->symbols = *(const struct loaded_symbols *)end->area;
}

static void load_in(struct runner *runner, enum setting setting, const struct subject *subject,
                    struct load_result *result)
{
    result->setting = setting;
    runner_submit(runner, &(struct job){ .subject = subject,
                                         .setting = setting,
                                         .task = "symbols",
                                         .area_size = sizeof result->symbols,
                                         .first_load = true,
                                         .finished = note_load,
                                         .context = result });
    runner_drain(runner);
}

/* A subject needs memkind if it loads only with it. A hang is not waited out twice. */
static void try_loading(struct runner *runner, const struct subject *subject,
                        struct load_result *result)
{
    load_in(runner, SETTING_NO_MEMKIND, subject, result);
    if (result->problem != NULL && !result->hung && machine_survey()->memkind[0] != '\0')
        load_in(runner, SETTING_NO_HBW, subject, result);
}

static bool choose_host(const char *chosen, struct subject *subject, char **error)
{
    struct subject host;

    if (chosen == NULL) {
        subject->host_path = subject_default_host();
        return true;
    }
    if (!subject_find(chosen, &host, error))
        return false;
    subject->host_path = xstrdup(host.path);

    const bool fit =
        host.can_be_host ||
        refuse(error, "%s cannot be a host: it lacks teams or the 5.0 allocator routines", chosen);
    subject_free(&host);
    return fit;
}

/* A subject that calls OpenMP routines and has no teams of its own expects a runtime beside it. */
static bool load(struct runner *runner, const struct probe_options *options,
                 struct subject *subject, struct load_result *result, char **error)
{
    try_loading(runner, subject, result);
    if (subject->imports_openmp && !result->symbols.has_teams) {
        if (!choose_host(options->host, subject, error))
            return false;
        try_loading(runner, subject, result);
    }
    return result->problem == NULL ||
           refuse(error, "cannot load %s: %s", subject->name, result->problem);
}

/* A wrapper that forwards to the next library in the search order names no runtime in its file. */
static bool host_if_it_forwards(struct runner *runner, enum setting setting, const char *chosen,
                                struct subject *subject, char **error)
{
    if (subject->host_path != NULL || controls_answered(runner, setting, subject))
        return true;
    if (!choose_host(chosen, subject, error))
        return false;
    if (!controls_answered(runner, setting, subject)) {
        free(subject->host_path);
        subject->host_path = NULL;
    }
    return true;
}

static bool has_all_of(const bool has[ROUTINE_COUNT], enum spec_level level)
{
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        if (routine_since(routine) <= level && !has[routine])
            return false;
    return true;
}

static bool has_5_0_routines(const struct subject *subject, char **error)
{
    AUTO_TEXT struct text missing = { 0 };

    if (has_all_of(subject->has, SPEC_5_0))
        return true;
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++)
        if (routine_since(routine) == SPEC_5_0 && !subject->has[routine])
            text_printf(&missing, "%s%s", missing.length ? ", " : "", routine_name(routine));
    refuse(error, "%s does not have the OpenMP 5.0 allocator routines: it lacks %s", subject->name,
           text_string(&missing));
    return false;
}

static bool read_header(const char *path, const struct profile *exported, struct subject *subject,
                        char **error)
{
    AUTO_TEXT struct text header = { 0 };
    AUTO_FREE char *problem = NULL;

    if (!file_read_text(path, HEADER_SIZE_MAX, &header, error))
        return false;
    subject->header = xstrdup(path);

    return profile_from_header(header.bytes, exported, &subject->profile, &problem) ||
           refuse(error, "cannot use the header %s: %s", path, problem);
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

static enum exit_status settle_profile(struct runner *runner, const char *header,
                                       const struct load_result *result, struct subject *subject,
                                       char **error)
{
    const struct loaded_symbols *symbols = &result->symbols;

    if (header != NULL)
        return read_header(header, &symbols->exported, subject, error) ? EXIT_AS_EXPECTED
                                                                       : EXIT_BAD_INPUT;

    subject->profile = profile_inferred(&symbols->exported, symbols->has, symbols->has_kmpc_alloc);

    const char *doubt = controls_confirm(runner, result->setting, subject);
    if (doubt == NULL)
        return EXIT_AS_EXPECTED;
    refuse(error, "cannot work out the constants of %s: %s. Give its omp.h with --header",
           subject->name, doubt);
    return EXIT_NOTHING_JUDGED;
}

enum exit_status probe_subject(struct runner *runner, const char *name,
                               const struct probe_options *options, struct subject *subject,
                               char **error)
{
    struct load_result result = { 0 };
    const bool loaded =
        subject_find(name, subject, error) && load(runner, options, subject, &result, error);

    free(result.problem);
    if (!loaded)
        return EXIT_BAD_INPUT;
    memcpy(subject->has, result.symbols.has, sizeof subject->has);
    subject->starts_threads = result.symbols.starts_threads;
    subject->needs_memkind = result.setting != SETTING_NO_MEMKIND;
    if (!has_5_0_routines(subject, error))
        return EXIT_NOTHING_JUDGED;
    if (!host_if_it_forwards(runner, result.setting, options->host, subject, error))
        return EXIT_BAD_INPUT;

    const enum exit_status status =
        settle_profile(runner, options->header, &result, subject, error);
    if (status == EXIT_AS_EXPECTED)
        settle_level(subject, options->spec);
    return status;
}
