/* The digest's sections on a machine's HBW. */
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/program/profile/digest.h"

#include <inttypes.h>
#include <string.h>

/* Static data, a stack or the like: its name stands for both the place and the request. */
static bool is_blockless(const char *where, const char *request)
{
    return where != NULL && request != NULL && strcmp(where, request) == 0;
}

void add_place_of_exhaustion(struct text *out, const struct exhaustion_report *exhaustion)
{
    if (is_blockless(exhaustion->where, exhaustion->request))
        text_printf(out, " in the program's %s", exhaustion->where);
    else if (exhaustion->where != NULL)
        text_printf(out, " %s%s", starts_with(exhaustion->where, "inside ") ? "" : "at ",
                    exhaustion->where);
}

static char *describe_outcome(const struct exhaustion_report *exhaustion, bool is_supposed)
{
    static const struct {
        const char *outcome, *was, *would_be;
    } phrases[] = {
        { "spill", "its pages went to ordinary memory, and nothing told the program",
          "its pages would go to ordinary memory, and nothing would tell the program" },
        { "null", "it was refused HBW", "it would be refused HBW" },
        { "fallback", "the runtime noticed, and followed the allocator's fallback",
          "the runtime would notice, and follow the allocator's fallback" },
        { "sigkill", "touching the memory brought SIGKILL",
          "touching the memory would bring SIGKILL" },
        { "sigbus", "touching the memory brought SIGBUS",
          "touching the memory would bring SIGBUS" },
    };
    const char *outcome = or_unknown(exhaustion->outcome);
    const char *call = is_supposed ? "the call would succeed, and " : "the call succeeded, and ";
    const bool names_call = starts_with(outcome, "sig") && exhaustion->request != NULL &&
                            !is_blockless(exhaustion->where, exhaustion->request);

    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (strcmp(phrases[i].outcome, outcome) == 0)
            return format_string("%s%s", names_call ? call : "",
                                 is_supposed ? phrases[i].would_be : phrases[i].was);
    }
    return xstrdup(outcome);
}

static void add_written(struct section *section, const struct exhaustion_report *exhaustion)
{
    struct text text = { 0 };
    const bool is_request =
        exhaustion->request != NULL && !is_blockless(exhaustion->where, exhaustion->request);

    if (is_request && exhaustion->size > 0)
        text_printf(&text, "%s from ", size_text(exhaustion->size).text);
    text_add(&text, exhaustion->request != NULL ? exhaustion->request : "an unknown part");
    if (exhaustion->who != NULL)
        text_printf(&text, "%s %s", is_request ? ", by" : " of", exhaustion->who);
    else if (exhaustion->request == NULL)
        text_add(&text, " of an unknown process");
    section_add_fact(section, is_request ? "request" : "memory", text_take(&text));
}

static void add_exhaustion(struct section *section, const struct node_report *node,
                           const struct exhaustion_report *exhaustion)
{
    const bool is_supposed = exhaustion != node->exhaustion;
    struct text when = { 0 };

    if (node->memory_count > 1 && exhaustion->node != NO_COUNT)
        text_printf(&when, "on node %" PRIu64 ", ", exhaustion->node);
    text_printf(&when, "after %.3f s, with %s in use%s", exhaustion->seconds,
                size_text(exhaustion->in_use).text,
                node->memory_count > 1 && !is_supposed ? " on all HBW nodes together" : "");
    section_add_fact(section, is_supposed ? "runs out" : "ran out", text_take(&when));
    add_written(section, exhaustion);
    section_add_stack(section, "at", &exhaustion->stack);
    if (exhaustion->lacks_line)
        section_add_fact(section, "hint", xstrdup("build with -g to get the file and line"));
    section_add_fact(section, "outcome", describe_outcome(exhaustion, is_supposed));
}

/* --hbw gives every node one size, so the node that needs most decides. */
static uint64_t largest_need(const struct node_report *node)
{
    uint64_t need = 0;

    for (size_t i = 0; i < node->memory_count; i++)
        need = node->memories[i].enough > need ? node->memories[i].enough : need;
    return node->memory_count > 1 ? need : node->enough;
}

static char *describe_enough(const struct node_report *node)
{
    const uint64_t need = largest_need(node);
    const uint64_t capacity = node->capacity / (node->memory_count > 1 ? node->memory_count : 1);
    const uint64_t mebibytes = need / MIB + (need % MIB != 0);
    const bool is_barely_more = need > capacity && need - capacity < MIB;
    const char *each = node->memory_count > 1 ? " on each node" : "";

    if (node->enough_is_exact)
        return format_string("%s%s (--hbw %" PRIu64 "M)", size_text(need).text, each, mebibytes);
    return format_string("%s %s%s, since the run was cut short%s",
                         is_barely_more ? "more than" : "at least",
                         size_text(is_barely_more ? capacity : need).text, each,
                         node->real ? "" : "; add --measure to learn the full amount");
}

static char *describe_capacity(const struct node_report *node)
{
    const char *size = node->memory_count > 1 ? " in all" : "";

    if (node->capacity == 0)
        return xstrdup("none: this is a machine without HBW");
    if (node->capacity == NO_COUNT)
        return xstrdup(node->real ? "this machine's own" : "no limit (--hbw sets one)");
    if (node->real)
        return format_string("%s of %s%s", node->memory_count > 1 ? "real nodes" : "a real node",
                             size_text(node->capacity).text, size);
    return format_string("%s%s, --when-full %s", size_text(node->capacity).text, size,
                         or_unknown(node->when_full));
}

static void add_holders(struct section *section, const char *title, const char *amount,
                        const struct holder_report *holders, size_t count)
{
    struct table *table = section_add_table(
        section, title, 1, (const char *const[]){ amount, "where", "process", "request", NULL });

    for (size_t i = 0; i < count; i++) {
        const struct holder_report *holder = &holders[i];
        AUTO_FREE char *place = describe_place(&holder->location);

        strings_add(&table->cells, size_text(holder->peak > 0 ? holder->peak : holder->bytes).text);
        strings_add(&table->cells, place);
        strings_add(&table->cells, or_unknown(holder->who));
        strings_add(&table->cells, is_blockless(holder->location.where, holder->request)
                                       ? "outside any block"
                                       : or_unknown(holder->request));
    }
}

static void add_memories(struct section *section, const struct node_report *node)
{
    struct table *table =
        section_add_table(section, "Each HBW node", 4,
                          (const char *const[]){ "node", "capacity", "peak", "enough", NULL });

    table->is_tree = true;
    for (size_t i = 0; i < node->memory_count; i++) {
        const struct memory_report *memory = &node->memories[i];

        strings_printf(&table->cells, "%" PRIu64, memory->number);
        strings_add(&table->cells,
                    memory->capacity == NO_COUNT ? "no limit" : size_text(memory->capacity).text);
        strings_add(&table->cells, size_text(memory->peak).text);
        strings_add(&table->cells, size_text(memory->enough).text);
    }
}

static struct section what_if_section(const struct node_report *node, const char *on_host)
{
    const struct what_if_report *what_if = node->what_if;
    struct section section = {
        .title = format_string("With %s %s%s", size_text(what_if->capacity).text,
                               node->memory_count > 1 ? "on each HBW node" : "of HBW", on_host),
    };

    if (what_if->exhaustion != NULL) {
        add_exhaustion(&section, node, what_if->exhaustion);
        add_holders(&section, "Who would hold it then", "held", what_if->holders,
                    what_if->holder_count);
    } else if (what_if->answer != ANSWER_FITS) {
        section_add_fact(&section, "unknown", xstrdup(or_unknown(what_if->reason)));
    } else if (largest_need(node) <= what_if->capacity) {
        section_add_fact(&section, "fits",
                         format_string("with %s to spare",
                                       size_text(what_if->capacity - largest_need(node)).text));
    } else {
        section_add_fact(&section, "fits", xstrdup("once a full node overflows into another"));
    }
    return section;
}

static const char *title_of_holders(const struct node_report *node)
{
    if (node->memory_count > 1)
        return node->exhaustion != NULL ? "Who held it then, on all HBW nodes"
                                        : "Who held it at the peak, on all HBW nodes";
    return node->exhaustion != NULL ? "Who held it then" : "Who held it at the peak";
}

static struct section node_section(const struct node_report *node, const char *on_host)
{
    struct section section = {
        .title = format_string("HBW%s%s", on_host, node->what_if != NULL ? ", as recorded" : ""),
    };
    bool has_history = false;

    for (size_t i = 0; i < node->memory_count; i++)
        has_history |= node->memories[i].history.count > 0;
    /* The charts of the memories show all that the timeline does, except what did not fit. */
    if (node->enough > (has_history ? node->peak : 0))
        section.node = node;

    section_add_fact(&section, "capacity", describe_capacity(node));
    if (node->exhaustion != NULL)
        add_exhaustion(&section, node, node->exhaustion);
    if (node->capacity > 0)
        section_add_fact(&section, "peak", xstrdup(size_text(node->peak).text));
    if (node->enough > 0)
        section_add_fact(&section, "enough", describe_enough(node));
    if (node->memory_count > 1)
        add_memories(&section, node);
    add_holders(&section, title_of_holders(node), "held", node->holders, node->holder_count);
    add_holders(&section, "Spilled from outside any block", "size", node->spilled,
                node->spilled_count);
    return section;
}

static struct section memory_section(const struct node_report *node,
                                     const struct memory_report *memory, const char *on_host)
{
    struct section section = {
        .title = format_string("HBW node %" PRIu64 "%s", memory->number, on_host),
        .node = node,
        .memory = memory,
        .is_detail = true,
    };

    section_add_fact(&section, "peak", xstrdup(size_text(memory->peak).text));
    add_holders(&section, "The most that each held", "peak", memory->holders, memory->holder_count);
    return section;
}

void digest_add_node(struct digest *digest, const struct node_report *node)
{
    AUTO_FREE char *on_host = digest->report->node_count > 1
                                  ? format_string(" on %s", or_unknown(node->host))
                                  : xstrdup("");

    if (node->what_if != NULL)
        *APPEND(digest->sections, digest->section_count) = what_if_section(node, on_host);
    *APPEND(digest->sections, digest->section_count) = node_section(node, on_host);
    for (size_t i = 0; i < node->memory_count; i++) {
        if (node->memories[i].holder_count > 0)
            *APPEND(digest->sections, digest->section_count) =
                memory_section(node, &node->memories[i], on_host);
    }
}
