#include "harness/repro/program.h"

#include "harness/base/embed.h"
#include "harness/base/escape.h"
#include "harness/base/memory.h"

#include <string.h>

#define PART_MARK "// part: "

EMBED_TEXT(helper_source, "harness/repro/embedded/helpers.c");

static const struct {
    const char *part;
    enum c_helper needs;
} helpers[HELPER_COUNT] = {
    [HELPER_RESTART_WITH] = { "restart_with", HELPER_NONE },
    [HELPER_CREATED] = { "created", HELPER_NONE },
    [HELPER_DECLINED] = { "declined", HELPER_NONE },
    [HELPER_SERVED] = { "served", HELPER_NONE },
    [HELPER_REFUSED] = { "refused", HELPER_NONE },
    [HELPER_FILL] = { "fill", HELPER_NONE },
    [HELPER_CHANGED] = { "changed", HELPER_NONE },
    [HELPER_ALL_ARE] = { "all_are", HELPER_NONE },
    [HELPER_TAKE] = { "take", HELPER_ALL_ARE },
    [HELPER_CHECK_RESIZE] = { "check_resize", HELPER_TAKE },
    [HELPER_CHECK_POOL] = { "check_pool", HELPER_TAKE },
    [HELPER_LEFT_OUT] = { "left_out", HELPER_NONE },
    [HELPER_MAPPED_BYTES] = { "mapped_bytes", HELPER_NONE },
    [HELPER_UNDER_OMPACT] = { "under_ompact", HELPER_NONE },
    [HELPER_PREPARE_FOR_FAULTS] = { "prepare_for_faults", HELPER_NONE },
    [HELPER_ON_THREAD] = { "on_thread", HELPER_NONE },
};

static void add_part(struct text *text, const char *name)
{
    AUTO_FREE char *mark = format_string("\n" PART_MARK "%s\n", name);
    const char *start = strstr(helper_source, mark) + strlen(mark);
    const char *end = strstr(start, PART_MARK);

    text_add_bytes(text, start, end ? (size_t)(end - start) : strlen(start));
}

static void add_helpers(struct text *text, bool uses[HELPER_COUNT])
{
    for (unsigned helper = HELPER_COUNT - 1; helper > HELPER_NONE; helper--)
        uses[helpers[helper].needs] |= uses[helper];
    for (unsigned helper = HELPER_NONE + 1; helper < HELPER_COUNT; helper++)
        if (uses[helper])
            add_part(text, helpers[helper].part);
}

static void add_fact(struct text *text, const char *label, const char *fact)
{
    text_printf(text, " * %-10s", label);
    text_add_c_comment(text, fact);
    text_add(text, "\n");
}

static void add_heading(struct text *text, const struct c_heading *heading)
{
    static const char *const ways_to_run[SETTING_COUNT] = {
        [SETTING_NO_MEMKIND] =
            " * Run it where the runtime finds no memkind library. Empty files hide one:\n"
            " *     mkdir hide && touch hide/libmemkind.so hide/libmemkind.so.0\n"
            " *     LD_LIBRARY_PATH=hide ./repro\n",
        [SETTING_NO_HBW] = " * Run it where the memkind library is installed, and finds no HBW:\n"
                           " *     ./repro\n",
        [SETTING_HBW] = " * Run it where the memkind library is installed. Any node can play HBW:\n"
                        " *     MEMKIND_HBW_NODES=0 MEMKIND_DAX_KMEM_NODES=0 ./repro\n",
    };

    text_add(text, "/*\n");
    if (heading->failure) {
        add_fact(text, "Rule:", heading->failure->rule);
        add_fact(text, "Expected:", heading->failure->expected);
        add_fact(text, "Observed:", heading->failure->observed);
        text_add(text, " *\n");
    }
    text_add(text, " *     cc -fopenmp repro.c -o repro\n");
    if (heading->run_options)
        text_printf(text,
                    " * It needs memory to fail, and so has to run under ompact:\n"
                    " *     ompact run%s -- ./repro\n",
                    heading->run_options);
    else
        text_add(text, heading->setting ? ways_to_run[*heading->setting] : " *     ./repro\n");
    text_add(text, " *\n * The calls are in steps(). The program exits with 0 if the rule held,\n"
                   " * 1 if it was broken, and 77 if it cannot tell.\n */\n");
}

char *c_program(struct c_writer *writer, const struct c_heading *heading, unsigned time_limit)
{
    struct text text = { 0 };

    c_close_to(writer, 0);
    add_heading(&text, heading);
    add_part(&text, "opening");
    text_printf(&text, "enum { TIME_LIMIT = %u }; /* Seconds. */\n", time_limit);
    if (writer->allocators > 0)
        text_printf(&text, "static omp_allocator_handle_t a[%u];\n", writer->allocators);
    /* The header lets a compiler take a block's alignment for granted, and drop the check. */
    if (writer->blocks > 0)
        text_printf(&text, "static unsigned char *volatile b[%u];\n", writer->blocks);
    text_add(&text, "\n");
    add_helpers(&text, writer->uses);
    text_add(&text, text_string(&writer->threads.code));
    text_add(&text, text_string(&writer->steps.code));
    add_part(&text, "main");
    text_free(&writer->threads.code);
    text_free(&writer->steps.code);
    return text_take(&text);
}
