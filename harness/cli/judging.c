#include "harness/cli/judging.h"

#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/cli/progress.h"
#include "harness/guest/guest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHARDS_MAX = 10000 };

static bool read_spec(const char *value, void *field, char **error)
{
    return spec_level_parse(value, field) ||
           refuse(error, "'%s' is not one of 5.0, 5.1, 5.2 and 6.0", value);
}

static bool read_shard(const char *value, void *field, char **error)
{
    const char *slash = strchr(value, '/');
    char *first = xstrndup(value, strcspn(value, "/"));
    uint64_t index = 0;
    uint64_t count = 0;
    const bool sound = slash != NULL && parse_count(first, &index) &&
                       parse_count(slash + 1, &count) && index >= 1 && index <= count &&
                       count <= SHARDS_MAX;

    free(first);
    *(struct shard *)field = (struct shard){ (unsigned)index, (unsigned)count };
    return sound ||
           refuse(error, "'%s' is not K/N, with K from 1 to N and N up to %d", value, SHARDS_MAX);
}

#define FIELD(member) offsetof(struct judging, member)

const struct command_option judging_options[] = {
    { "spec", "LEVEL", read_spec, FIELD(probe.spec),
      "judge by OpenMP 5.0, 5.1, 5.2 or 6.0 (default: all that the subject offers)" },
    { "header", "OMP_H", read_string, FIELD(probe.header),
      "take the subject's constants from its omp.h" },
    { "host", "SUBJECT", read_string, FIELD(probe.host),
      "the runtime that gives threads to a subject that has none, as the reference" },
    { "valgrind", NULL, read_flag, FIELD(runner.valgrind),
      "run under Valgrind's Memcheck; its findings become verdicts" },
    { "jobs", "N", read_positive, FIELD(runner.jobs),
      "processes at a time (default: one per processor)" },
    { "timeout", "SECONDS", read_seconds, FIELD(runner.timeout),
      "when a process counts as hung (default: 10; 100 under Valgrind)" },
    { "seed", "N", read_number, FIELD(seed), "for all that is random (default: 1)" },
    { "shard", "K/N", read_shard, FIELD(shard),
      "do part K of N; 'ompact report' merges the parts" },
    { 0 },
};

bool judging_includes(const struct judging *judging, size_t index)
{
    return judging->shard.count == 0 || index % judging->shard.count == judging->shard.index - 1;
}

static void refuse_repeats(const struct strings *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (strings_contain(&(struct strings){ names->items, i }, names->items[i]))
            give_up(EXIT_BAD_INPUT, "the subject %s is given twice", names->items[i]);
}

struct subject *judging_open(const struct judging *judging, struct runner *runner,
                             const struct strings *names, struct results *results)
{
    struct strings discovered = names->count == 0 ? subject_discover() : (struct strings){ 0 };
    const struct strings *chosen = names->count == 0 ? &discovered : names;
    struct subject *subjects = xcalloc(chosen->count, sizeof *subjects);

    if (judging->probe.header != NULL && chosen->count > 1)
        give_up(EXIT_BAD_INPUT, "--header describes one subject: name exactly one");
    refuse_repeats(chosen);
    results->seed = judging->seed;
    results->shard = judging->shard;

    for (size_t i = 0; i < chosen->count; i++) {
        char *error = NULL;

        progress_show("loading %s", chosen->items[i]);
        const enum exit_status status =
            probe_subject(runner, chosen->items[i], &judging->probe, &subjects[i], &error);
        progress_clear();
        if (runner_interrupted())
            give_up((enum exit_status)(EXIT_SIGNALLED + runner_interrupted()), "interrupted");
        /* What the user did not ask for is not the user's mistake. */
        if (status == EXIT_BAD_INPUT && (chosen == names || subjects[i].path == NULL))
            give_up(status, "%s", error);
        results_add_subject(results, &subjects[i])->unjudged = error;
    }
    strings_free(&discovered);
    return subjects;
}

void judging_close(struct subject *subjects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        subject_free(&subjects[i]);
    free(subjects);
}

static void add_option(struct text *replay, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(replay, " --%s ", name);
    text_add_shell_word(replay, value);
}

void judging_add_replay(struct text *replay, const struct judging *judging, const char *command,
                        const struct subject *subject)
{
    text_printf(replay, "ompact %s ", command);
    text_add_shell_word(replay, subject->name);
    add_option(replay, "spec", judging->probe.spec ? spec_level_name(judging->probe.spec) : NULL);
    add_option(replay, "header", judging->probe.header);
    add_option(replay, "host", judging->probe.host);
    if (guest_is_inside())
        text_add(replay, " --vm");
    if (judging->runner.valgrind)
        text_add(replay, " --valgrind");
    if (judging->runner.timeout > 0)
        text_printf(replay, " --timeout %g", judging->runner.timeout);
    if (judging->seed != JUDGING_DEFAULTS.seed)
        text_printf(replay, " --seed %" PRIu64, judging->seed);
}
