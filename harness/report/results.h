/* The one result model. Everything in it is owned by it, and may hold any bytes. */
#ifndef HARNESS_REPORT_RESULTS_H
#define HARNESS_REPORT_RESULTS_H

#include "harness/report/trial_facts.h"
#include "harness/rules/rules.h"
#include "harness/subject/subject.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_NOTE, VERDICT_SKIP, VERDICT_BROKEN };
enum { VERDICT_COUNT = VERDICT_BROKEN + 1 };
enum failure { FAILURE_NONE, FAILURE_WRONG_RESULT, FAILURE_CRASH, FAILURE_HANG, FAILURE_LEAK };
enum strength { STRENGTH_MUST, STRENGTH_ROBUST, STRENGTH_INFO };

/* What a baseline makes of a result. */
enum standing {
    STANDING_UNLISTED,
    STANDING_KNOWN, /* A failure that it expects. */
    STANDING_FIXED, /* It expects a failure, and there was none. */
};

/* Any string but the first two may be NULL. */
struct result {
    char *case_name; /* Unique within its subject; ends in @SETTING. */
    char *rule;
    enum strength strength;
    enum verdict verdict;
    enum failure failure;
    char *cause; /* Of a failure: equal for those that seem to have one cause. */
    char *setting;
    char *given;            /* The set-up. */
    struct strings earlier; /* The latest calls before the failure. */
    char *fault;            /* What was injected. */
    char *expected;
    size_t claim_length;  /* Of `expected` without its reason; or 0. It is not stored. */
    char *observed;       /* Also what a note records. */
    char *reason;         /* Of a skip, or of our own breakage. */
    char *blocked_by;     /* Of a skip: the rule whose defect kept it from being judged. */
    char *where;          /* File and line of the check. */
    char *output;         /* The subject's, or Valgrind's. */
    struct strings stack; /* Of a crash or a hang, innermost first. */
    char *replay;         /* A shell command. */
    char *program;        /* Plain C that shows the failure without ompact. */
    char *scenario;
    size_t order; /* The number of its piece of work, which puts merged shards back in order. */
    struct trial_facts trial; /* Like `order`, these two are stored only in a shard. */
    char *case_rule;          /* If the failure is filed under another rule. */
    enum standing standing;
    char *baseline_reason;
    char *was; /* In a comparison: the earlier verdict or "absent", if this one differs. */
};

struct subject_results {
    char *name;
    char *path;
    char *spec;
    char *claims; /* The version that it reports of itself. */
    char *version;
    char *release; /* With where that comes from. */
    char *build_id;
    char *host;
    char *compiler;         /* With --cc, the other half of the pair. */
    struct strings env;     /* From --env. */
    char *memkind;          /* What was underneath: "real" or "stand-in". Old files do not say. */
    struct strings missing; /* Routines that it lacks. */
    struct strings limits;  /* Those of the machine that left something unjudged. */
    char *unjudged;         /* Why it could not be judged at all. */
    struct result *results;
    size_t result_count;
    struct result *omitted; /* Names and rules of the cases that a filter left out. */
    size_t omitted_count;
};

struct shard {
    size_t index; /* From 1. */
    size_t count; /* 0 when the run is whole. */
};

/* Whether the shard does the piece of work with that number. Work is dealt out in turn. */
static inline bool shard_includes(struct shard shard, uint64_t number)
{
    return shard.count == 0 || number % shard.count == shard.index - 1;
}

struct results {
    char *command; /* check, sweep, fuzz or replay. */
    uint64_t seed;
    struct shard shard;
    bool interrupted;
    struct subject_results *subjects;
    size_t subject_count;
    bool filtered;        /* Only some of the work was asked for, as with --filter. */
    char *compared_with;  /* In a comparison: the file of the earlier results. */
    char *baseline;       /* The path of the one that was applied, or NULL. */
    struct strings stale; /* A message for each of its lines that has lost its purpose. */

    /* These decide the exit status, and are not stored. */
    int signal; /* That interrupted the run, or 0. */
    bool write_failed;
};

/* The pointer holds until the next subject is added. */
struct subject_results *results_add_subject(struct results *results, const struct subject *subject);

/* Takes over the result's strings. */
void results_add(struct subject_results *subject, const struct result *result);

/* Sorts by `order`, as merging shards does. It is quick if few are out of place. */
void results_put_in_order(struct subject_results *subject);

/* Tells baselines of a case that was not asked for, so that they draw no conclusion about it. */
void results_omit(struct results *results, struct subject_results *subject, const char *case_name,
                  const struct rule *rule);

/* A result with its name, rule and strength filled in. */
struct result result_for(const char *case_name, const struct rule *rule);

/* The words that every format uses. NULL ends each list. */
extern const char *const verdict_names[];
extern const char *const failure_names[];
extern const char *const strength_names[];
extern const char *const standing_names[];

enum strength strength_of(const struct rule *rule);

/* A failure that no baseline expects, or an expected one that did not happen. */
bool result_is_unexpected(const struct result *result);

/* Whether it was skipped for that limit of the machine, as a subject's `limits` words it. */
bool result_met_limit(const struct result *result, const char *limit);

/* Neither filtered, nor one shard of several, nor interrupted. */
bool results_are_whole(const struct results *results);

/* Notes the signal that ended the run early. 0 means that none did. */
void results_interrupt(struct results *results, int signal);

enum exit_status results_exit_status(const struct results *results);

void result_free(struct result *result);
void results_free(struct results *results);

#endif
