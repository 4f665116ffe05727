#include "harness/cli/common_options.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"

#include <ctype.h>
#include <fnmatch.h>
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
    AUTO_FREE char *first = xstrndup(value, strcspn(value, "/"));
    uint64_t index = 0;
    uint64_t count = 0;
    const bool sound = slash != NULL && parse_count(first, &index) &&
                       parse_count(slash + 1, &count) && index >= 1 && index <= count &&
                       count <= SHARDS_MAX;

    *(struct shard *)field = (struct shard){ index, count };
    return sound ||
           refuse(error, "'%s' is not K/N, with K from 1 to N and N up to %d", value, SHARDS_MAX);
}

static bool read_variable(const char *value, void *field, char **error)
{
    /* Cases and settings rest on these: another value would make their verdicts false. */
    static const char *const reserved[] = { "OMP_ALLOCATOR", "OMP_ALLOCATOR_ALL", "MEMKIND_*",
                                            "FIU_*", "OMPACT_*" };
    AUTO_FREE char *name = xstrndup(value, strcspn(value, "="));
    bool sound = value[strlen(name)] == '=' && *name != '\0';

    for (const char *at = name; *at != '\0'; at++)
        sound &= isalnum((unsigned char)*at) || *at == '_';
    if (!sound)
        return refuse(error, "'%s' is not NAME=VALUE", value);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (fnmatch(reserved[i], name, 0) == 0)
            return refuse(error, "%s cannot be given, since ompact controls it for each case",
                          name);
    strings_add(field, value);
    return true;
}

static bool read_job_memory(const char *value, void *field, char **error)
{
    return (parse_size(value, field) && *(size_t *)field > 0) ||
           refuse(error, "'%s' is not a size above 0, such as 512M or 4G", value);
}

static bool read_export(const char *value, void *field, char **error)
{
    struct export_options *options = field;

    options->program_of = judge_standalone_program;
    return read_string(value, &options->folder, error);
}

#define FIELD(member) offsetof(struct judging, member)

const struct command_option judging_options[] = {
    { "spec", "LEVEL", read_spec, FIELD(probe.spec),
      "judge by OpenMP 5.0, 5.1, 5.2 or 6.0 (default: all that the subject offers)" },
    { "header", "OMP_H", read_string, FIELD(probe.header),
      "take the subject's constants from its omp.h" },
    { "host", "SUBJECT", read_string, FIELD(probe.host),
      "the runtime that gives threads to a subject that has none, as the reference" },
    { "env", "NAME=VALUE", read_variable, FIELD(runner.variables),
      "set a variable for the subject; may be repeated" },
    { "valgrind", NULL, read_flag, FIELD(runner.valgrind),
      "run under Valgrind's Memcheck; its findings become verdicts" },
    { "jobs", "N", read_positive, FIELD(runner.jobs),
      "processes at a time (default: one per processor)" },
    { "timeout", "SECONDS", read_seconds, FIELD(runner.timeout),
      "when a process counts as hung (default: 10; 100 under Valgrind)" },
    { "job-memory", "SIZE", read_job_memory, FIELD(runner.job_memory),
      "end a process that takes more memory, and skip its work (default: 2G)" },
    { "seed", "N", read_number, FIELD(seed), "for all that is random (default: 1)" },
    { "shard", "K/N", read_shard, FIELD(shard),
      "do part K of N; 'ompact report' merges the parts" },
    { 0 },
};

const struct command_option output_options[] = {
    { "format", "FORMAT", read_string, offsetof(struct outputs, to.format),
      "text, json, tap, junit or html" },
    { "output", "FILE", read_strings, offsetof(struct outputs, to.files),
      "also write FILE, as its extension implies; may be repeated" },
    { "verbose", NULL, read_flag, offsetof(struct outputs, to.verbose),
      "show every case, and every failure in full with its C program" },
    { "brief", NULL, read_flag, offsetof(struct outputs, to.brief),
      "print only each subject's verdict and its list of causes" },
    { "baseline", "FILE", read_string, offsetof(struct outputs, baseline_path),
      "expect the failures that FILE lists, and no others" },
    { "write-baseline", "FILE", read_string, offsetof(struct outputs, new_baseline_path),
      "list this run's failures in FILE, keeping the reasons already there" },
    { "export", "DIR", read_export, offsetof(struct outputs, tests),
      "write a standalone C test for each cause, for lit and DejaGnu" },
    { 0 },
};
