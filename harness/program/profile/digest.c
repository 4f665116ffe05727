#include "harness/program/profile/digest.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/output/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ENDINGS_NAMED = 8, DEATHS_NAMED = 4 };

static void add_code(struct section *section, const char *label, char *text)
{
    *APPEND(section->facts, section->fact_count) = (struct fact){ label, text, true };
}

static void add_stack(struct section *section, const char *label, const struct strings *stack)
{
    struct text lines = { 0 };

    for (size_t i = 0; i < stack->count; i++)
        text_printf(&lines, "%s%s", i > 0 ? "\n" : "", stack->items[i]);
    if (stack->count > 0)
        add_code(section, label, text_take(&lines));
}

static const char *consequence(const struct exhaustion_report *exhaustion)
{
    static const char *const by_outcome[][2] = {
        { "spill", "its pages went to ordinary memory, and nothing told the program" },
        { "null", "it was refused HBW" },
        { "fallback", "the runtime noticed, and followed the allocator's fallback" },
        { "sigkill", "the call succeeded, and touching the memory brought SIGKILL" },
        { "sigbus", "the call succeeded, and touching the memory brought SIGBUS" },
    };

    for (size_t i = 0; i < COUNT_OF(by_outcome); i++) {
        if (strcmp(by_outcome[i][0], or_unknown(exhaustion->outcome)) == 0)
            return by_outcome[i][1];
    }
    return or_unknown(exhaustion->outcome);
}

static void add_exhaustion(struct section *section, const struct exhaustion_report *exhaustion)
{
    struct text request = { 0 };

    section_add_fact(section, "ran out",
                     format_string("after %.3f s, with %s in use", exhaustion->seconds,
                                   size_text(exhaustion->in_use).text));
    if (exhaustion->size > 0)
        text_printf(&request, "%s from ", size_text(exhaustion->size).text);
    text_printf(&request, "%s, by %s", or_unknown(exhaustion->request),
                or_unknown(exhaustion->who));
    section_add_fact(section, "request", text_take(&request));
    add_stack(section, "at", &exhaustion->stack);
    if (exhaustion->lacks_line)
        section_add_fact(section, "hint", xstrdup("build with -g to get the file and line"));
    section_add_fact(section, "outcome", xstrdup(consequence(exhaustion)));
}

static char *describe_enough(const struct node_report *node)
{
    uint64_t mebibytes = node->enough / MIB + (node->enough % MIB != 0);
    bool is_barely_more = node->enough > node->capacity && node->enough - node->capacity < MIB;

    if (node->enough_is_exact)
        return format_string("%s (--hbw %" PRIu64 "M)", size_text(node->enough).text, mebibytes);
    return format_string("%s %s, for the run was cut short; --measure finds all that it needs",
                         is_barely_more ? "more than" : "at least",
                         size_text(is_barely_more ? node->capacity : node->enough).text);
}

static char *describe_capacity(const struct node_report *node)
{
    if (node->capacity == 0)
        return xstrdup("none: this is a machine without HBW");
    if (node->capacity == NO_COUNT)
        return xstrdup(node->real ? "this machine's own" : "no limit (--hbw sets one)");
    if (node->real)
        return format_string("a real node of %s", size_text(node->capacity).text);
    return format_string("%s, --when-full %s", size_text(node->capacity).text,
                         or_unknown(node->when_full));
}

static void add_holders(struct section *section, const struct node_report *node)
{
    struct table *table = section_add_table(
        section, node->exhaustion != NULL ? "Who held it then" : "Who held it at the peak", 1,
        (const char *const[]){ "held", "where", "process", "request", NULL });

    for (size_t i = 0; i < node->holder_count; i++) {
        const struct holder_report *holder = &node->holders[i];
        AUTO_FREE char *place = describe_place(&holder->location);

        strings_add(&table->cells, size_text(holder->bytes).text);
        strings_add(&table->cells, place);
        strings_add(&table->cells, or_unknown(holder->who));
        strings_add(&table->cells, or_unknown(holder->request));
    }
}

static struct section node_section(const struct node_report *node, bool is_one_of_many)
{
    struct section section = {
        .title =
            is_one_of_many ? format_string("HBW on %s", or_unknown(node->host)) : xstrdup("HBW"),
        .node = node,
    };

    section_add_fact(&section, "capacity", describe_capacity(node));
    if (node->exhaustion != NULL)
        add_exhaustion(&section, node->exhaustion);
    if (node->capacity > 0)
        section_add_fact(&section, "peak", xstrdup(size_text(node->peak).text));
    if (node->enough > 0)
        section_add_fact(&section, "enough", describe_enough(node));
    add_holders(&section, node);
    return section;
}

static char *describe_ending(const struct ending_report *ending)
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
    AUTO_TEXT struct text list = { 0 };
    size_t deaths = 0;

    for (size_t i = 0; i < report->process_count; i++) {
        const struct process_report *process = &report->processes[i];

        if (process->runtime != NULL && !strings_contain(&runtimes, process->runtime))
            strings_add(&runtimes, process->runtime);
        if (process->signal == NULL || deaths++ >= DEATHS_NAMED)
            continue;
        section_add_fact(section, "died",
                         format_string("%s, of %s", or_unknown(process->who), process->signal));
        add_stack(section, "at", &process->stack);
    }
    layout_list(&list, &runtimes, runtimes.count);
    if (runtimes.count > 0)
        section_add_fact(section, "runtime", text_take(&list));
}

static struct section run_section(const struct run_report *report)
{
    struct section section = { .title = xstrdup("Run") };
    struct text faults = { 0 };

    add_code(&section, "program", xstrdup(or_unknown(report->program)));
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
    add_code(&section, "replay", xstrdup(or_unknown(report->replay)));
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
        if (report->nodes[i].exhaustion != NULL)
            text_printf(&text, "HBW ran out at %s", or_unknown(report->nodes[i].exhaustion->where));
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

struct digest digest_of(const struct run_report *report)
{
    struct digest digest = { .report = report };

    set_headline(&digest, report);
    for (size_t i = 0; i < report->node_count; i++)
        *APPEND(digest.sections, digest.section_count) =
            node_section(&report->nodes[i], report->node_count > 1);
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
