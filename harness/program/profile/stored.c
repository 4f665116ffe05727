/* The report as JSON, and back. */
#include "harness/base/memory.h"
#include "harness/output/shape.h"
#include "harness/program/profile/history.h"

#include <string.h>
#include <sys/stat.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */
#define MEMBER(owner, name, kind)             \
    {                                         \
        MEMBER_OF(owner##_report, name, kind) \
    }
#define INNER(owner, part, name, kind)                                             \
    {                                                                              \
#name, MEMBER_##kind, .offset = offsetof(struct owner##_report, part.name) \
    }
#define OBJECTS(owner, name, item, count)                                                  \
    {                                                                                      \
        MEMBER_OF(owner##_report, name, OBJECTS),                                          \
            .shape = &item##_shape, .count_offset = offsetof(struct owner##_report, count) \
    }
#define SHAPE(name, completion, ...)                                                     \
    static const struct shape_member name##_members[] = { __VA_ARGS__, { 0 } };          \
    static const struct json_shape name##_shape = { #name, sizeof(struct name##_report), \
                                                    name##_members, .complete = completion }
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * Reports of the first release have no `caller` and no `lacks_line`. Their frames are always
 * "PLACE" or "PLACE (FUNCTION)", where PLACE is FILE:LINE or MODULE+0xOFFSET, and that tells both.
 */
static void recover_caller(void *site_or_holder, const json_t *json)
{
    struct location *location = site_or_holder;

    (void)json;
    if (location->caller != NULL || location->stack.count < 2)
        return;

    const char *frame = location->stack.items[1];
    const char *function = strstr(frame, " (");
    location->caller =
        function != NULL ? xstrndup(frame, (size_t)(function - frame)) : xstrdup(frame);
}

_Static_assert(offsetof(struct site_report, location) + offsetof(struct holder_report, location) ==
                   0,
               "recover_caller takes either for its location");

static void complete_exhaustion(void *object, const json_t *json)
{
    struct exhaustion_report *exhaustion = object;

    if (json_object_get(json, "node") == NULL)
        exhaustion->node = NO_COUNT;
    if (json_object_get(json, "lacks_line") == NULL && exhaustion->where != NULL)
        exhaustion->lacks_line = strstr(exhaustion->where, "+0x") != NULL;
}

SHAPE(site, recover_caller, MEMBER(site, id, TEXT), MEMBER(site, request, TEXT),
      INNER(site, location, where, TEXT), INNER(site, location, caller, TEXT),
      INNER(site, location, stack, TEXTS), MEMBER(site, wants_hbw, FLAG),
      MEMBER(site, calls, COUNT), MEMBER(site, bytes, COUNT), MEMBER(site, failed, COUNT),
      MEMBER(site, injected, COUNT), MEMBER(site, fell_back, COUNT),
      MEMBER(site, fell_back_bytes, COUNT), MEMBER(site, spilled_bytes, COUNT),
      MEMBER(site, leaked, COUNT), MEMBER(site, leaked_bytes, COUNT));

SHAPE(holder, recover_caller, MEMBER(holder, who, TEXT), MEMBER(holder, request, TEXT),
      INNER(holder, location, where, TEXT), INNER(holder, location, caller, TEXT),
      INNER(holder, location, stack, TEXTS), MEMBER(holder, bytes, COUNT));

SHAPE(exhaustion, complete_exhaustion, MEMBER(exhaustion, outcome, TEXT),
      MEMBER(exhaustion, seconds, REAL), MEMBER(exhaustion, node, COUNT),
      MEMBER(exhaustion, in_use, COUNT), MEMBER(exhaustion, size, COUNT),
      MEMBER(exhaustion, who, TEXT), MEMBER(exhaustion, request, TEXT),
      MEMBER(exhaustion, where, TEXT), MEMBER(exhaustion, stack, TEXTS),
      MEMBER(exhaustion, lacks_line, FLAG));

SHAPE(sample, NULL, MEMBER(sample, seconds, REAL), MEMBER(sample, in_use, COUNT),
      MEMBER(sample, wanted, COUNT));

static const struct shape_member share_members[] = {
    MEMBER(holder, who, TEXT),
    MEMBER(holder, request, TEXT),
    INNER(holder, location, where, TEXT),
    INNER(holder, location, caller, TEXT),
    INNER(holder, location, stack, TEXTS),
    INNER(holder, location, lacks_line, FLAG),
    MEMBER(holder, peak, COUNT),
    { 0 },
};
static const struct json_shape share_shape = { .name = "holder",
                                               .size = sizeof(struct holder_report),
                                               .members = share_members };

static bool check_memory(const void *memory, char **error)
{
    AUTO_HISTORY struct history history = { 0 };

    return history_read(&history, memory, error);
}

static const struct shape_member memory_members[] = {
    MEMBER(memory, number, COUNT),
    MEMBER(memory, capacity, COUNT),
    MEMBER(memory, peak, COUNT),
    MEMBER(memory, enough, COUNT),
    OBJECTS(memory, holders, share, holder_count),
    MEMBER(memory, history_is_whole, FLAG),
    MEMBER(memory, history, TEXTS),
    { 0 },
};
static const struct json_shape memory_shape = { "memory", sizeof(struct memory_report),
                                                memory_members, .check = check_memory };

static const char *const answers[] = {
    [ANSWER_UNKNOWN] = "unknown", [ANSWER_FITS] = "fits", [ANSWER_RUNS_OUT] = "runs_out", NULL
};

SHAPE(what_if, NULL, MEMBER(what_if, capacity, COUNT),
      { MEMBER_OF(what_if_report, answer, WORD), .words = answers }, MEMBER(what_if, reason, TEXT),
      { MEMBER_OF(what_if_report, exhaustion, OBJECT), .shape = &exhaustion_shape },
      OBJECTS(what_if, holders, holder, holder_count));

SHAPE(node, NULL, MEMBER(node, id, TEXT), MEMBER(node, host, TEXT), MEMBER(node, real, FLAG),
      MEMBER(node, capacity, COUNT), MEMBER(node, when_full, TEXT), MEMBER(node, seconds, REAL),
      MEMBER(node, peak, COUNT), MEMBER(node, enough, COUNT), MEMBER(node, enough_is_exact, FLAG),
      { MEMBER_OF(node_report, exhaustion, OBJECT), .shape = &exhaustion_shape },
      OBJECTS(node, holders, holder, holder_count), OBJECTS(node, timeline, sample, sample_count),
      OBJECTS(node, spilled, holder, spilled_count), OBJECTS(node, memories, memory, memory_count),
      { MEMBER_OF(node_report, what_if, OBJECT), .shape = &what_if_shape });

SHAPE(process, NULL, MEMBER(process, who, TEXT), MEMBER(process, pid, COUNT),
      MEMBER(process, rank, COUNT), MEMBER(process, program, TEXT), MEMBER(process, runtime, TEXT),
      MEMBER(process, peak, COUNT), MEMBER(process, signal, TEXT),
      MEMBER(process, crashed_at, TEXT), MEMBER(process, stack, TEXTS));

SHAPE(ending, NULL, MEMBER(ending, id, TEXT), MEMBER(ending, rank, COUNT),
      MEMBER(ending, rank_count, COUNT), MEMBER(ending, status, COUNT),
      MEMBER(ending, signal, TEXT));

SHAPE(source, NULL, MEMBER(source, source, TEXT), INNER(source, usage, calls, COUNT),
      INNER(source, usage, failures, COUNT), INNER(source, usage, bytes_allocated, COUNT),
      INNER(source, usage, frees, COUNT), INNER(source, usage, unknown_frees, COUNT),
      INNER(source, usage, bytes_freed, COUNT), INNER(source, usage, peak_bytes, COUNT));

SHAPE(region, NULL, MEMBER(region, name, TEXT), MEMBER(region, depth, COUNT),
      MEMBER(region, visits, COUNT), OBJECTS(region, sources, source, source_count));

SHAPE(run, NULL, MEMBER(run, program, TEXT), MEMBER(run, replay, TEXT), MEMBER(run, memkind, TEXT),
      { MEMBER_OF(run_report, seed, SEED), .largest_number = INT64_MAX },
      MEMBER(run, faults, TEXTS), MEMBER(run, faults_fired, COUNT), MEMBER(run, leaks_sought, FLAG),
      MEMBER(run, warnings, TEXTS), MEMBER(run, misuses, TEXTS),
      OBJECTS(run, endings, ending, ending_count), OBJECTS(run, nodes, node, node_count),
      OBJECTS(run, processes, process, process_count), OBJECTS(run, sites, site, site_count),
      OBJECTS(run, regions, region, region_count));

void run_report_write_json(struct text *out, const struct run_report *report)
{
    enum { DIGITS = 9 };
    json_t *json = json_pack("{si ss}", "format", RUN_REPORT_FORMAT, "command", "run");

    json_object_update_new(json, shape_write(&run_shape, report));
    text_add_json(out, json, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS));
    text_add(out, "\n");
}

static bool is_of_run(const json_t *json)
{
    const char *command = json_string_value(json_object_get(json, "command"));

    return command != NULL && strcmp(command, "run") == 0;
}

bool run_report_is_in(const char *path)
{
    struct stat file;

    /* A pipe could not be read a second time. */
    json_t *json =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? json_from_file(path, NULL) : NULL;
    bool is_report = is_of_run(json);

    json_decref(json);
    return is_report;
}

static bool read_json(const json_t *json, struct run_report *report, char **error)
{
    if (!is_of_run(json))
        return refuse(error,
                      "it is not a report of `ompact run`, so it cannot be merged with one or "
                      "answer for --hbw");
    if (json_integer_value(json_object_get(json, "format")) != RUN_REPORT_FORMAT)
        return refuse(error, "this ompact reads only format %d", RUN_REPORT_FORMAT);
    return shape_read(&run_shape, report, json, error) &&
           (report->ending_count > 0 || refuse(error, "it has no \"endings\""));
}

struct run_report run_report_read(const char *path)
{
    struct run_report report = { 0 };
    char *error = NULL;
    json_t *json = json_from_file(path, &error);

    if (json == NULL)
        give_up(EXIT_BAD_INPUT, "%s", error);
    if (!read_json(json, &report, &error))
        give_up(EXIT_BAD_INPUT, "%s: %s", path, error);
    json_decref(json);
    return report;
}

void site_report_free(struct site_report *site)
{
    shape_free(&site_shape, site);
}

void node_report_drop_answer(struct node_report *node)
{
    if (node->what_if != NULL)
        shape_free(&what_if_shape, node->what_if);
    free(node->what_if);
    node->what_if = NULL;
}

void node_report_free(struct node_report *node)
{
    shape_free(&node_shape, node);
}

void run_report_free(struct run_report *report)
{
    shape_free(&run_shape, report);
}
