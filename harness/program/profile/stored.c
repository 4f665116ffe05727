/* The report as JSON, and back. */
#include "harness/base/file.h"
#include "harness/base/number.h"
#include "harness/program/profile/model.h"
#include "harness/program/profile/shape.h"
#include "harness/report/json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define REPORT_BYTES_MAX (256 * MIB)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */
#define MEMBER(owner, name, kind)                                                            \
    {                                                                                        \
        .key = #name, .type = MEMBER_##kind, .offset = offsetof(struct owner##_report, name) \
    }
#define OBJECTS(owner, name, item, count)                                                      \
    {                                                                                          \
        .key = #name, .type = MEMBER_OBJECTS, .offset = offsetof(struct owner##_report, name), \
        .shape = &item##_shape, .count_offset = offsetof(struct owner##_report, count)         \
    }
#define SHAPE(name, ...)                                                  \
    static const struct member name##_members[] = { __VA_ARGS__, { 0 } }; \
    static const struct shape name##_shape = { sizeof(struct name##_report), name##_members }
/* NOLINTEND(bugprone-macro-parentheses) */

SHAPE(site, MEMBER(site, id, TEXT), MEMBER(site, request, TEXT), MEMBER(site, where, TEXT),
      MEMBER(site, stack, TEXTS), MEMBER(site, wants_hbw, FLAG), MEMBER(site, calls, COUNT),
      MEMBER(site, bytes, COUNT), MEMBER(site, failed, COUNT), MEMBER(site, injected, COUNT),
      MEMBER(site, fell_back, COUNT), MEMBER(site, fell_back_bytes, COUNT),
      MEMBER(site, spilled_bytes, COUNT), MEMBER(site, leaked, COUNT),
      MEMBER(site, leaked_bytes, COUNT));

SHAPE(holder, MEMBER(holder, who, TEXT), MEMBER(holder, request, TEXT), MEMBER(holder, where, TEXT),
      MEMBER(holder, stack, TEXTS), MEMBER(holder, bytes, COUNT));

SHAPE(exhaustion, MEMBER(exhaustion, outcome, TEXT), MEMBER(exhaustion, seconds, REAL),
      MEMBER(exhaustion, in_use, COUNT), MEMBER(exhaustion, size, COUNT),
      MEMBER(exhaustion, who, TEXT), MEMBER(exhaustion, request, TEXT),
      MEMBER(exhaustion, where, TEXT), MEMBER(exhaustion, stack, TEXTS));

SHAPE(sample, MEMBER(sample, seconds, REAL), MEMBER(sample, in_use, COUNT),
      MEMBER(sample, wanted, COUNT));

SHAPE(node, MEMBER(node, id, TEXT), MEMBER(node, host, TEXT), MEMBER(node, real, FLAG),
      MEMBER(node, capacity, COUNT), MEMBER(node, when_full, TEXT), MEMBER(node, seconds, REAL),
      MEMBER(node, peak, COUNT), MEMBER(node, enough, COUNT), MEMBER(node, enough_is_exact, FLAG),
      { "exhaustion", MEMBER_OBJECT, offsetof(struct node_report, exhaustion), &exhaustion_shape,
        0 },
      OBJECTS(node, holders, holder, holder_count), OBJECTS(node, timeline, sample, sample_count));

SHAPE(process, MEMBER(process, who, TEXT), MEMBER(process, pid, COUNT),
      MEMBER(process, rank, COUNT), MEMBER(process, program, TEXT), MEMBER(process, runtime, TEXT),
      MEMBER(process, peak, COUNT), MEMBER(process, signal, TEXT),
      MEMBER(process, crashed_at, TEXT), MEMBER(process, stack, TEXTS));

SHAPE(ending, MEMBER(ending, id, TEXT), MEMBER(ending, rank, COUNT),
      MEMBER(ending, rank_count, COUNT), MEMBER(ending, status, COUNT),
      MEMBER(ending, signal, TEXT));

SHAPE(source, MEMBER(source, source, TEXT), MEMBER(source, calls, COUNT),
      MEMBER(source, failures, COUNT), MEMBER(source, bytes_allocated, COUNT),
      MEMBER(source, frees, COUNT), MEMBER(source, unknown_frees, COUNT),
      MEMBER(source, bytes_freed, COUNT), MEMBER(source, peak_bytes, COUNT));

SHAPE(region, MEMBER(region, name, TEXT), MEMBER(region, depth, COUNT),
      MEMBER(region, visits, COUNT), OBJECTS(region, sources, source, source_count));

SHAPE(run, MEMBER(run, program, TEXT), MEMBER(run, replay, TEXT), MEMBER(run, seed, SEED),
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

static json_t *load(const char *path, char **error)
{
    struct text content = { 0 };
    json_error_t fault;
    json_t *json = NULL;

    if (file_read_text(path, REPORT_BYTES_MAX, &content, error)) {
        json = json_loads(text_string(&content), 0, &fault);
        if (json == NULL)
            refuse(error, "%s:%d: %s", path, fault.line, fault.text);
    }
    text_free(&content);
    return json;
}

static bool is_of_run(const json_t *json)
{
    const char *command = json_string_value(json_object_get(json, "command"));

    return command != NULL && strcmp(command, "run") == 0;
}

bool run_report_is_in(const char *path)
{
    struct stat file;
    char *error = NULL;

    /* A pipe could not be read a second time. */
    json_t *json = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? load(path, &error) : NULL;
    bool is_report = is_of_run(json);

    json_decref(json);
    free(error);
    return is_report;
}

static bool read_json(const json_t *json, struct run_report *report, char **error)
{
    if (!is_of_run(json))
        return refuse(error, "it is not a report of `ompact run`, and cannot be merged with one");
    if (json_integer_value(json_object_get(json, "format")) != RUN_REPORT_FORMAT)
        return refuse(error, "this ompact reads only format %d", RUN_REPORT_FORMAT);
    return shape_read(&run_shape, report, json, error) &&
           (report->ending_count > 0 || refuse(error, "it has no \"endings\""));
}

bool run_report_read(const char *path, struct run_report *report, char **error)
{
    json_t *json = load(path, error);
    char *cause = NULL;

    *report = (struct run_report){ 0 };
    if (json == NULL)
        return false;

    bool sound = read_json(json, report, &cause) || refuse(error, "%s: %s", path, cause);
    if (!sound)
        run_report_free(report);
    json_decref(json);
    free(cause);
    return sound;
}

void site_report_free(struct site_report *site)
{
    shape_free(&site_shape, site);
}

void node_report_free(struct node_report *node)
{
    shape_free(&node_shape, node);
}

void run_report_free(struct run_report *report)
{
    shape_free(&run_shape, report);
}
