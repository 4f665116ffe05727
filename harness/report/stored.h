/* Reading, merging and comparing the results of earlier runs. Errors are the caller's to free. */
#ifndef HARNESS_REPORT_STORED_H
#define HARNESS_REPORT_STORED_H

#include "harness/output/json.h"
#include "harness/report/deliver.h"

struct stored {
    const char *path; /* Borrowed. */
    struct results results;
};

/* Reads what write_json wrote, and consumes it. NULL is an error that has been stored already. */
bool stored_read(const char *path, json_t *root, struct stored *stored, char **error);

/*
 * Joins shards, and runs of one subject that share no case; other subjects stand side by side.
 * What is merged is taken out of the files, which still have to be freed. Bad shards exit.
 */
struct results stored_merge(struct stored *files, size_t count);

/* Whether some case of some subject is in both: then they are an old and a new run. */
bool results_overlap(const struct results *one, const struct results *other);

/* Gives `was` to every result that differs from the old one. Old failures become known ones. */
void results_compare(struct results *results, const struct results *old, const char *old_path);

enum combination { COMBINE_AS_FITS, COMBINE_BY_MERGING, COMBINE_BY_COMPARING };

/* `ompact report`, for results. A comparison takes two paths. Bad input exits. */
enum exit_status stored_report(const struct strings *paths, enum combination how,
                               struct outputs *outputs);

#endif
