#include "harness/repro/program.h"

#include "harness/base/embed.h"
#include "harness/base/escape.h"
#include "harness/base/memory.h"

#include <string.h>

#define PART_MARK "// part: "

EMBED_TEXT(helper_source, "harness/repro/embedded/helpers.c");
EMBED_TEXT(plain_source, "harness/repro/embedded/plain.c");
EMBED_TEXT(fault_source, "harness/repro/embedded/faults.c");
EMBED_TEXT(memkind_source, "harness/repro/embedded/memkind.c");

static const char *const parts[HELPER_COUNT] = {
    [HELPER_FAIL] = "fail",
    [HELPER_FAIL_MALLOC] = "fail_malloc",
    [HELPER_FAIL_MMAP] = "fail_mmap",
    [HELPER_FAIL_MLOCK] = "fail_mlock",
    [HELPER_NEVER_FAILS] = "never_fails",
    [HELPER_HAS_HBW] = "has_hbw",
    [HELPER_HAS_NO_HBW] = "has_no_hbw",
    [HELPER_FAKE_MEMKIND] = "fake_memkind",
    [HELPER_HIDE_MEMKIND] = "hide_memkind",
    [HELPER_BULK] = "bulk",
    [HELPER_RESTART_WITH] = "restart_with",
    [HELPER_CREATED] = "created",
    [HELPER_DECLINED] = "declined",
    [HELPER_SERVED] = "served",
    [HELPER_REFUSED] = "refused",
    [HELPER_FILL] = "fill",
    [HELPER_CHANGED] = "changed",
    [HELPER_ALL_ARE] = "all_are",
    [HELPER_TAKE] = "take",
    [HELPER_CHECK_RESIZE] = "check_resize",
    [HELPER_CHECK_POOL] = "check_pool",
    [HELPER_LEFT_OUT] = "left_out",
    [HELPER_MAPPED_BYTES] = "mapped_bytes",
    [HELPER_UNDER_OMPACT] = "under_ompact",
    [HELPER_PREPARE_FOR_FAULTS] = "prepare_for_faults",
    [HELPER_ON_THREAD] = "on_thread",
};

static void add_part(struct text *text, const char *name)
{
    AUTO_FREE char *mark = format_string("\n" PART_MARK "%s\n", name);
    const char *const sources[] = { helper_source, plain_source, fault_source, memkind_source };
    const char *at = NULL;

    for (size_t i = 0; at == NULL; i++)
        at = strstr(sources[i], mark);
    at += strlen(mark);
    for (size_t length; *at != '\0' && !starts_with(at, PART_MARK); at += length) {
        length = strcspn(at, "\n") + 1;
        if (!starts_with(at, "// clang-format") && !starts_with(at, "// NOLINT"))
            text_add_bytes(text, at, length);
    }
    if (!ends_with(text->bytes, "\n\n") && !ends_with(name, "main"))
        text_add(text, "\n");
}

/* Under `ompact run` that is the shim's business. */
static void choose_memkind(bool uses[HELPER_COUNT], const struct c_heading *heading)
{
    if (heading->setting == NULL || heading->run_options != NULL)
        return;
    uses[HELPER_HIDE_MEMKIND] = *heading->setting == SETTING_NO_MEMKIND;
    uses[HELPER_HAS_NO_HBW] = *heading->setting == SETTING_NO_HBW;
    uses[HELPER_HAS_HBW] = *heading->setting == SETTING_HBW;
    uses[HELPER_FAKE_MEMKIND] = !uses[HELPER_HIDE_MEMKIND];
    uses[HELPER_NEVER_FAILS] = uses[HELPER_FAKE_MEMKIND] && !uses[HELPER_FAIL];
}

/* Some parts call earlier ones. */
static void add_helpers(struct text *text, bool uses[HELPER_COUNT])
{
    uses[HELPER_TAKE] |= uses[HELPER_CHECK_RESIZE] || uses[HELPER_CHECK_POOL];
    uses[HELPER_ALL_ARE] |= uses[HELPER_TAKE];
    for (unsigned helper = HELPER_NONE + 1; helper < HELPER_COUNT; helper++)
        if (uses[helper])
            add_part(text, parts[helper]);
}

static void add_fact(struct text *text, const char *label, const char *fact)
{
    text_printf(text, " * %-10s", label);
    text_add_c_comment(text, fact);
    text_add(text, "\n");
}

static void add_heading(struct text *text, const struct c_heading *heading)
{
    text_add(text, "/*\n");
    if (heading->failure) {
        add_fact(text, "Rule:", heading->failure->rule);
        add_fact(text, "Expected:", heading->failure->expected);
        add_fact(text, "Observed:", heading->failure->observed);
    }
    text_add(text,
             " * Build:    cc -fopenmp repro.c -o repro -ldl -pthread\n"
             " *           For a runtime other than cc's own, add -I INCLUDE and LIBRARY.so,\n"
             " *           and run it with LD_PRELOAD=/whole/path/of/LIBRARY.so.\n");
    if (heading->run_options)
        text_printf(text,
                    " * It needs memory to fail, and so has to run under ompact:\n"
                    " *     ompact run%s -- ./repro\n",
                    heading->run_options);
    text_add(
        text,
        " * Exits with 0 if the rule held in steps(), 1 if not, and 77 if it cannot tell.\n */\n");
}

static void add_expectation(struct text *text, const struct c_failure *failure)
{
    const char *expected = failure ? failure->expected : "that the rules hold";
    const char *reason = strstr(expected, ", because ");
    AUTO_FREE char *claim =
        xstrndup(expected, reason ? (size_t)(reason - expected) : strlen(expected));

    text_add(text, "#define EXPECTED ");
    text_add_c_literal(text, claim);
    text_add(text, "\n");
}

char *c_program(struct c_writer *writer, const struct c_heading *heading, unsigned time_limit)
{
    const bool forks = !writer->may_do_without_child || writer->uses[HELPER_RESTART_WITH];
    struct text text = { 0 };

    c_close_to(writer, 0);
    choose_memkind(writer->uses, heading);
    add_heading(&text, heading);
    add_expectation(&text, heading->failure);
    add_part(&text, forks ? "opening" : "plain_opening");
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
    add_part(&text, forks ? "main" : "plain_main");
    text_free(&writer->threads.code);
    text_free(&writer->steps.code);
    return text_take(&text);
}
