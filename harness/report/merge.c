#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/output/string_set.h"
#include "harness/report/stored.h"

#include <stdlib.h>
#include <string.h>

enum { MISSING_SHARDS_NAMED = 10 };

/* One subject of one file. */
struct piece {
    const struct stored *file;
    struct subject_results *subject;
};

/* The pieces that make one run of one subject: all its shards, or just itself. */
struct run {
    struct piece *pieces;
    size_t count;
};

static bool differ(const char *one, const char *other)
{
    return strcmp(or_empty(one), or_empty(other)) != 0;
}

static bool lists_differ(const struct strings *one, const struct strings *other)
{
    for (size_t i = 0; i < one->count && i < other->count; i++)
        if (differ(one->items[i], other->items[i]))
            return true;
    return one->count != other->count;
}

static struct shard shard_of(const struct piece *piece)
{
    return piece->file->results.shard;
}

static size_t gather_runs(struct stored *files, size_t file_count, struct run **runs)
{
    AUTO_NAMES struct names keys = { 0 };
    size_t count = 0;

    for (size_t f = 0; f < file_count; f++) {
        const struct results *results = &files[f].results;

        for (size_t s = 0; s < results->subject_count; s++) {
            struct subject_results *subject = &results->subjects[s];
            AUTO_FREE char *key = results->shard.count == 0
                                      ? format_string("%zu %zu", f, s)
                                      : format_string("%s\n%s\n%s", or_empty(results->command),
                                                      subject->name, or_empty(subject->compiler));
            const size_t number = names_add(&keys, key);
            struct run *run = number >= count ? APPEND(*runs, count) : &(*runs)[number];

            *APPEND(run->pieces, run->count) = (struct piece){ &files[f], subject };
        }
    }
    return count;
}

/* An old file does not say, and goes with either. */
static bool memkinds_differ(const struct subject_results *one, const struct subject_results *other)
{
    return one->memkind != NULL && other->memkind != NULL && differ(one->memkind, other->memkind);
}

/* What tells that two shards are not of the same run, or NULL. */
static const char *mismatch(const struct piece *one, const struct piece *other)
{
    if (shard_of(one).count != shard_of(other).count)
        return "number of shards";
    if (one->file->results.seed != other->file->results.seed)
        return "seed";
    if (one->file->results.filtered != other->file->results.filtered)
        return "filter";
    if (differ(one->subject->build_id, other->subject->build_id))
        return "build of the subject";
    if (lists_differ(&one->subject->env, &other->subject->env))
        return "--env";
    if (memkinds_differ(one->subject, other->subject))
        return "memkind underneath";
    return differ(one->subject->spec, other->subject->spec) ? "level" : NULL;
}

static int by_shard_index(const void *one, const void *other)
{
    return (shard_of(one).index > shard_of(other).index) -
           (shard_of(one).index < shard_of(other).index);
}

static _Noreturn void refuse_missing(const struct run *run)
{
    const size_t count = shard_of(run->pieces).count;
    const size_t missing = count - run->count;
    AUTO_TEXT struct text list = { 0 };

    for (size_t index = 1, present = 0, named = 0; named < missing; index++) {
        if (present < run->count && shard_of(&run->pieces[present]).index == index) {
            present++;
        } else if (named == MISSING_SHARDS_NAMED) {
            text_printf(&list, " and %zu more", missing - named);
            break;
        } else {
            text_printf(&list, "%s%zu/%zu", named++ ? ", " : "", index, count);
        }
    }
    give_up(EXIT_BAD_INPUT, "missing shard%s of %s: %s", plural(missing),
            run->pieces->subject->name, list.bytes);
}

/* Sorts the pieces too. */
static void check_shards(struct run *run)
{
    qsort(run->pieces, run->count, sizeof *run->pieces, by_shard_index);
    for (size_t i = 0; i < run->count; i++) {
        const struct piece *piece = &run->pieces[i];
        const struct piece *previous = &run->pieces[i ? i - 1 : 0];
        const struct shard shard = shard_of(piece);

        if (mismatch(previous, piece) != NULL)
            give_up(EXIT_BAD_INPUT, "%s and %s are not shards of one run: the %s differs",
                    previous->file->path, piece->file->path, mismatch(previous, piece));
        if (i > 0 && shard_of(previous).index == shard.index)
            give_up(EXIT_BAD_INPUT, "shard %zu/%zu of %s is given twice: in %s and in %s",
                    shard.index, shard.count, piece->subject->name, previous->file->path,
                    piece->file->path);
        if (shard.count > 1 && piece->file->results.interrupted)
            give_up(EXIT_BAD_INPUT, "shard %zu/%zu in %s was interrupted: run it again",
                    shard.index, shard.count, piece->file->path);
    }
    if (run->count < shard_of(run->pieces).count)
        refuse_missing(run);
}

struct placed {
    struct result result;
    size_t position; /* In its shard. */
    size_t shard;
};

/* Work is dealt out in turn, so position and shard stand in where there is no order. */
static int by_unsharded_order(const void *left, const void *right)
{
    const struct placed *one = left;
    const struct placed *other = right;

    if (one->result.order != other->result.order)
        return one->result.order < other->result.order ? -1 : 1;
    if (one->position != other->position)
        return one->position < other->position ? -1 : 1;
    return (one->shard > other->shard) - (one->shard < other->shard);
}

/* The shards of a sweep meet the same causes, and shrink them to the same scenarios. */
static bool repeats_a_finding(struct names *findings, const struct result *result)
{
    return result->verdict == VERDICT_FAIL && result->scenario != NULL &&
           !names_add_new(findings, result->scenario);
}

/* Moves all the run's results into its first piece. */
static void join_shards(const struct run *run)
{
    AUTO_NAMES struct names findings = { 0 };
    AUTO_FREE struct placed *all = NULL;
    size_t count = 0;

    for (size_t p = 0; p < run->count; p++) {
        struct subject_results *subject = run->pieces[p].subject;

        for (size_t i = 0; i < subject->result_count; i++)
            *APPEND(all, count) = (struct placed){ subject->results[i], i, p };
        subject->result_count = 0;
        strings_merge(&run->pieces->subject->limits, &subject->limits);
    }
    if (count > 0)
        qsort(all, count, sizeof *all, by_unsharded_order);
    for (size_t i = 0; i < count; i++) {
        if (run->count > 1 && repeats_a_finding(&findings, &all[i].result))
            result_free(&all[i].result);
        else
            results_add(run->pieces->subject, &all[i].result);
    }
}

/* The subjects of the merged results. */
struct columns {
    struct results *merged;
    struct names names;  /* Numbered as the subjects are. */
    struct names *cases; /* Of each subject. */
    size_t count;
};

static bool can_join(const struct subject_results *column, const struct names *cases,
                     const struct subject_results *subject)
{
    if (differ(column->path, subject->path) || differ(column->build_id, subject->build_id) ||
        differ(column->compiler, subject->compiler) || differ(column->spec, subject->spec) ||
        differ(column->unjudged, subject->unjudged) || lists_differ(&column->env, &subject->env) ||
        memkinds_differ(column, subject))
        return false;
    for (size_t i = 0; i < subject->result_count; i++)
        if (names_contain(cases, subject->results[i].case_name))
            return false;
    return true;
}

static void add_column(struct columns *columns, const struct piece *piece)
{
    struct subject_results *subject = piece->subject;
    size_t number = 0;

    /* Namesakes that cannot be joined are told apart by their files. */
    while (names_find(&columns->names, subject->name, &number) &&
           !can_join(&columns->merged->subjects[number], &columns->cases[number], subject)) {
        AUTO_FREE char *name = subject->name;

        subject->name = format_string("%s (%s)", name, piece->file->path);
    }
    number = names_add(&columns->names, subject->name);
    if (number == columns->count)
        (void)APPEND(columns->cases, columns->count);
    for (size_t i = 0; i < subject->result_count; i++)
        names_add(&columns->cases[number], subject->results[i].case_name);

    if (number == columns->merged->subject_count) {
        *APPEND(columns->merged->subjects, columns->merged->subject_count) = *subject;
        *subject = (struct subject_results){ 0 };
    }
    for (size_t i = 0; i < subject->result_count; i++)
        results_add(&columns->merged->subjects[number], &subject->results[i]);
    subject->result_count = 0;
    strings_merge(&columns->merged->subjects[number].limits, &subject->limits);
}

/* A label that the files agree on, or `mixed`. */
static void merge_label(char **merged, const char *label, const char *mixed)
{
    if (label == NULL || (*merged != NULL && !differ(*merged, label)))
        return;
    label = *merged ? mixed : label;
    free(*merged);
    *merged = xstrdup(label);
}

static void merge_headers(const struct stored *files, size_t count, struct results *merged)
{
    AUTO_NAMES struct names stale = { 0 };

    merged->seed = files[0].results.seed;
    for (size_t f = 0; f < count; f++) {
        const struct results *results = &files[f].results;

        merge_label(&merged->command, results->command, "report");
        merge_label(&merged->baseline, results->baseline, "their baselines");
        merge_label(&merged->compared_with, results->compared_with, "earlier results");
        merged->filtered |= results->filtered;
        merged->interrupted |= results->interrupted;
        for (size_t i = 0; i < results->stale.count; i++)
            names_add(&stale, results->stale.items[i]);
    }
    merged->stale = strings_copy(&stale.list);
}

struct results stored_merge(struct stored *files, size_t count)
{
    struct results merged = { 0 };
    struct columns columns = { .merged = &merged };
    AUTO_FREE struct run *runs = NULL;
    const size_t run_count = gather_runs(files, count, &runs);

    for (size_t r = 0; r < run_count; r++) {
        check_shards(&runs[r]);
        join_shards(&runs[r]);
        add_column(&columns, runs[r].pieces);
        free(runs[r].pieces);
    }
    merge_headers(files, count, &merged);
    for (size_t i = 0; i < columns.count; i++)
        names_free(&columns.cases[i]);
    free(columns.cases);
    names_free(&columns.names);
    return merged;
}
