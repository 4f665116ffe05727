#include "harness/program/profile/profile.h"

#include "harness/base/memory.h"
#include "harness/program/profile/digest.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void require_supported(enum format format)
{
    if (format == FORMAT_TAP || format == FORMAT_JUNIT)
        give_up(EXIT_BAD_INPUT, "the report of a run has no %s form: use text, json or html",
                output_format_name(format));
}

/* report.json becomes report.3.json. */
static char *path_for_rank(const char *path, int rank)
{
    const char *extension = strrchr(basename(path), '.');
    int stem = (int)(extension != NULL ? (size_t)(extension - path) : strlen(path));

    return format_string("%.*s.%d%s", stem, path, rank, path + stem);
}

void run_report_prepare(struct destinations *to, int rank)
{
    for (size_t i = 0; i < to->files.count; i++) {
        char **path = &to->files.items[i];

        require_supported(output_format_of(to, *path));
        if (rank >= 0 && !output_is_standard(*path) && !starts_with(*path, "/dev/std") &&
            strcmp(*path, "/dev/null") != 0) {
            AUTO_FREE char *common = *path;

            *path = path_for_rank(common, rank);
        }
    }
    require_supported(output_format_of(to, ""));
    output_prepare(to);
}

static void write_as(struct text *out, const void *content, enum format format, struct style style)
{
    const struct digest *digest = content;

    if (format == FORMAT_JSON)
        run_report_write_json(out, digest->report);
    else if (format == FORMAT_HTML)
        digest_write_html(out, digest);
    else
        digest_write_text(out, digest, style);
}

static void point_to_files(const struct destinations *to, const struct digest *digest)
{
    const struct run_report *report = digest->report;
    AUTO_FREE char *files = strings_join(&to->files, ", ");

    if (digest->is_trouble || digest->is_answer)
        complain("%s", digest->headline);
    for (size_t i = 0; i < report->warnings.count; i++)
        complain("warning: %s", report->warnings.items[i]);
    complain("seed %" PRIu64 "; the report is in %s", report->seed, files);
}

bool run_report_deliver(const struct destinations *to, const struct run_report *report,
                        int descriptor)
{
    __attribute__((cleanup(digest_free))) struct digest digest = digest_of(report);
    const struct document document = { &digest, write_as };

    signal(SIGPIPE, SIG_IGN);
    if (to->files.count == 0)
        return output_deliver(to, document, descriptor);

    const bool saved = output_deliver(to, document, -1);
    if (saved)
        point_to_files(to, &digest);
    else /* The temporary file may be on a node that the user cannot get back to. */
        output_deliver(&(struct destinations){ .verbose = to->verbose }, document, descriptor);
    return saved;
}

static void require_history(const struct run_report *report, const char *path)
{
    for (size_t i = 0; i < report->node_count; i++) {
        if (report->nodes[i].memory_count == 0 && report->nodes[i].capacity != 0)
            give_up(EXIT_BAD_INPUT,
                    "%s was written by an older ompact, which kept no history for --hbw to go by: "
                    "run the program again, with no limit",
                    path);
    }
}

enum exit_status run_report_merge(const struct strings *paths, uint64_t hbw,
                                  struct destinations *to)
{
    struct run_report merged = { 0 };

    run_report_prepare(to, -1);
    for (size_t i = 0; i < paths->count; i++) {
        struct run_report report = run_report_read(paths->items[i]);

        if (hbw != NO_COUNT)
            require_history(&report, paths->items[i]);
        run_report_drop_rank_warnings(&report);
        if (i == 0)
            merged = report;
        else if (!run_report_absorb(&merged, &report))
            give_up(EXIT_BAD_INPUT, "%s repeats a run that an earlier file has", paths->items[i]);
    }
    warn_of_ranks(&merged.warnings, &merged);
    /* A stored answer was for one file alone. */
    for (size_t i = 0; paths->count > 1 && i < merged.node_count; i++)
        node_report_drop_answer(&merged.nodes[i]);
    if (hbw != NO_COUNT)
        run_report_answer(&merged, hbw);

    bool delivered = run_report_deliver(to, &merged, STDOUT_FILENO);
    run_report_free(&merged);
    return delivered ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE;
}
