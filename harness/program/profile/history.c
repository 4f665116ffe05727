#include "harness/program/profile/history.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"

#include <inttypes.h>
#include <string.h>

static const char NONE[] = "-";

static const char *const outcome_names[] = { [OUTCOME_SPILL] = "spill",
                                             [OUTCOME_NULL] = "null",
                                             [OUTCOME_SIGKILL] = "sigkill",
                                             [OUTCOME_SIGBUS] = "sigbus",
                                             [OUTCOME_FALLBACK] = "fallback" };

const char *outcome_name(enum exhaustion_outcome outcome)
{
    return (size_t)outcome < COUNT_OF(outcome_names) ? outcome_names[outcome] : NULL;
}

void history_append(struct memory_report *memory, const struct moment_report *moment)
{
    const char *outcome = moment->written != NO_COUNT ? outcome_name(moment->outcome) : NULL;
    AUTO_TEXT struct text line = { 0 };

    text_printf(&line, "%" PRIu64 " %" PRIu64 " ", moment->nanoseconds, moment->in_use);
    if (moment->written != NO_COUNT)
        text_printf(&line, "%" PRIu64, moment->written);
    else
        text_add(&line, NONE);
    text_printf(&line, " %s %" PRIu64, outcome != NULL ? outcome : NONE, moment->spread);
    for (size_t i = 0; i < moment->change_count; i++)
        text_printf(&line, " %zu=%" PRIu64, moment->changes[i].holder, moment->changes[i].held);
    strings_add(&memory->history, line.bytes);
}

static bool read_count(const char *word, uint64_t limit, uint64_t *count)
{
    return word != NULL && parse_count(word, count) && *count < limit;
}

static bool read_written(const char *word, size_t holder_count, uint64_t *written)
{
    *written = NO_COUNT;
    return word != NULL && (strcmp(word, NONE) == 0 || read_count(word, holder_count, written));
}

static bool read_outcome(const char *word, enum exhaustion_outcome *outcome)
{
    for (size_t i = 0; word != NULL && i < COUNT_OF(outcome_names); i++) {
        if (strcmp(word, outcome_names[i] != NULL ? outcome_names[i] : NONE) == 0) {
            *outcome = (enum exhaustion_outcome)i;
            return true;
        }
    }
    return false;
}

static bool read_moment(struct moment_report *moment, const char *line, size_t holder_count)
{
    /* So that the sum over all nodes cannot overflow. */
    const uint64_t bytes_limit = INT64_MAX / NODES_MAX;
    AUTO_FREE char *copy = xstrdup(line);
    char *rest = copy;

    if (!read_count(strsep(&rest, " "), INT64_MAX, &moment->nanoseconds) ||
        !read_count(strsep(&rest, " "), bytes_limit, &moment->in_use) ||
        !read_written(strsep(&rest, " "), holder_count, &moment->written) ||
        !read_outcome(strsep(&rest, " "), &moment->outcome) ||
        !read_count(strsep(&rest, " "), NODES_MAX + 1, &moment->spread) || moment->spread == 0)
        return false;
    while (rest != NULL) {
        struct change_report *change = APPEND(moment->changes, moment->change_count);

        if (!read_count(strsep(&rest, "="), holder_count, &change->holder) ||
            !read_count(strsep(&rest, " "), bytes_limit, &change->held))
            return false;
    }
    return true;
}

bool history_read(struct history *history, const struct memory_report *memory, char **error)
{
    for (size_t i = 0; i < memory->history.count; i++) {
        struct moment_report *moment = APPEND(history->moments, history->count);

        if (!read_moment(moment, memory->history.items[i], memory->holder_count))
            return refuse(error, "moment %zu of \"history\" is damaged", i + 1);
        if (i > 0 && moment->nanoseconds < history->moments[i - 1].nanoseconds)
            return refuse(error, "moment %zu of \"history\" is out of order", i + 1);
    }
    return true;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < history->count; i++)
        free(history->moments[i].changes);
    free(history->moments);
}
