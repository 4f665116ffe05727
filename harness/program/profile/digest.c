#include "harness/program/profile/digest.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/output/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ENDINGS_NAMED = 8, DEATHS_NAMED = 4 };

char *describe_ending(const struct ending_report *ending)
{
    if (ending->signal != NULL)
        return format_string("was killed by %s", ending->signal);
    return format_string("exited with status %" PRIu64, ending->status);
}

static char *describe_endings(const struct run_report *report)
{
    AUTO_STRINGS struct strings endings = { 0 };
    struct text text = { 0 };

    for (size_t i = 0; i < report->ending_count; i++) {
        const struct ending_report *ending = &report->endings[i];
        AUTO_FREE char *how = describe_ending(ending);

        if (ending->rank == NO_COUNT)
            strings_add(&endings, how);
        else if (ending->status != 0 || report->ending_count == 1)
            strings_printf(&endings, "rank %" PRIu64 " %s", ending->rank, how);
    }
    if (endings.count < report->ending_count)
        strings_printf(&endings, "%zu rank%s exited with status 0",
                       report->ending_count - endings.count,
                       plural(report->ending_count - endings.count));
    layout_list(&text, &endings, ENDINGS_NAMED);
    return text_take(&text);
}

static void add_processes(struct section *section, const struct run_report *report)
{
    AUTO_STRINGS struct strings runtimes = { 0 };
    size_t deaths = 0;

    for (size_t i = 0; i < report->process_count; i++) {
        const struct process_report *process = &report->processes[i];

        if (process->runtime != NULL)
            strings_add_new(&runtimes, process->runtime);
        if (process->signal == NULL || deaths++ >= DEATHS_NAMED)
            continue;
        section_add_fact(section, "died",
                         format_string("%s, of %s", or_unknown(process->who), process->signal));
        section_add_stack(section, "at", &process->stack);
    }
    if (runtimes.count > 0)
        section_add_fact(section, "runtime", strings_join(&runtimes, ", "));
}

static struct section run_section(const struct run_report *report)
{
    struct section section = { .title = xstrdup("Run") };
    struct text faults = { 0 };

    section_add_code(&section, "program", xstrdup(or_unknown(report->program)));
    section_add_fact(&section, "ended", describe_endings(report));
    add_processes(&section, report);
    if (report->faults.count > 0) {
        layout_list(&faults, &report->faults, report->faults.count);
        text_printf(&faults, ": fired %" PRIu64 " time%s", report->faults_fired,
                    plural(report->faults_fired));
        section_add_fact(&section, "faults", text_take(&faults));
    }
    if (report->memkind != NULL)
        section_add_fact(&section, "memkind", xstrdup(report->memkind));
    section_add_fact(&section, "seed", format_string("%" PRIu64, report->seed));
    section_add_code(&section, "replay", xstrdup(or_unknown(report->replay)));
    return section;
}

static void set_headline(struct digest *digest, const struct run_report *report)
{
    const struct ending_report *worst = &report->endings[0];
    struct text text = { 0 };
    uint64_t unserved = 0;

    for (size_t i = 0; i < report->site_count; i++)
        unserved +=
            report->sites[i].wants_hbw ? report->sites[i].fell_back + report->sites[i].failed : 0;
    for (size_t i = 0; i < report->node_count && text.length == 0; i++) {
        if (report->nodes[i].exhaustion == NULL)
            continue;
        text_add(&text, "HBW ran out");
        add_place_of_exhaustion(&text, report->nodes[i].exhaustion);
    }
    if (text.length == 0 && unserved > 0)
        text_printf(&text, "%" PRIu64 " request%s for HBW got none", unserved, plural(unserved));
    for (size_t i = 0; i < report->ending_count; i++) {
        if (report->endings[i].status != 0 &&
            (worst->status == 0 || strcmp(or_unknown(worst->signal), "SIGTERM") == 0))
            worst = &report->endings[i]; /* SIGTERM is how the launcher ends the other ranks. */
    }

    AUTO_FREE char *how = describe_ending(worst);
    digest->is_trouble = text.length > 0 || worst->status != 0;
    text_printf(&text, "%s program %s", text.length > 0 ? "; the" : "The", how);
    digest->headline = text_take(&text);
}

/* Of several machines, the first to run out decides, and then one that cannot tell. */
static const struct what_if_report *worst_answer(const struct run_report *report)
{
    const struct what_if_report *worst = NULL;

    for (size_t i = 0; i < report->node_count; i++) {
        const struct what_if_report *what_if = report->nodes[i].what_if;

        if (what_if == NULL)
            continue;
        if (worst == NULL || worst->answer == ANSWER_FITS ||
            (what_if->exhaustion != NULL &&
             (worst->exhaustion == NULL ||
              what_if->exhaustion->seconds < worst->exhaustion->seconds)))
            worst = what_if;
    }
    return worst;
}

static void set_answer_as_headline(struct digest *digest, const struct what_if_report *what_if)
{
    const struct size_text size = size_text(what_if->capacity);
    struct text text = { 0 };

    if (what_if->exhaustion != NULL) {
        text_printf(&text, "With %s, HBW would run out", size.text);
        add_place_of_exhaustion(&text, what_if->exhaustion);
    } else if (what_if->answer == ANSWER_FITS) {
        text_printf(&text, "With %s, HBW would not run out", size.text);
    } else {
        text_printf(&text, "This run cannot tell what would happen with %s of HBW", size.text);
    }
    digest->headline = text_take(&text);
    digest->is_trouble = what_if->answer != ANSWER_FITS;
    digest->is_answer = true;
}

struct digest digest_of(const struct run_report *report)
{
    const struct what_if_report *what_if = worst_answer(report);
    struct digest digest = { .report = report };

    if (what_if != NULL)
        set_answer_as_headline(&digest, what_if);
    else
        set_headline(&digest, report);
    for (size_t i = 0; i < report->node_count; i++)
        digest_add_node(&digest, &report->nodes[i]);
    section_add_site_tables(APPEND(digest.sections, digest.section_count), report);
    section_add_regions(&digest.sections[digest.section_count - 1], report);
    *APPEND(digest.sections, digest.section_count) = run_section(report);
    return digest;
}

void digest_free(struct digest *digest)
{
    for (size_t s = 0; s < digest->section_count; s++) {
        struct section *section = &digest->sections[s];

        for (size_t i = 0; i < section->fact_count; i++)
            free(section->facts[i].text);
        for (size_t i = 0; i < section->table_count; i++) {
            strings_free(&section->tables[i].headings);
            strings_free(&section->tables[i].cells);
        }
        free(section->facts);
        free(section->tables);
        free(section->title);
    }
    free(digest->sections);
    free(digest->headline);
}
