#include "harness/scenario/emit/emit.h"

#include "harness/base/escape.h"
#include "harness/repro/helpers.h"
#include "harness/scenario/emit/statements.h"
#include "harness/scenario/emit/support.h"
#include "harness/scenario/legality.h"

#include <stdlib.h>

static void add_run_command(struct text *text, const struct scenario *scenario)
{
    const bool has_faults = scenario->limits_hbw || scenario_uses(scenario, ACTION_FAIL);

    if (has_faults) {
        text_add(text, " * It needs memory to fail, and so has to run under ompact:\n"
                       " *     ompact run");
        if (scenario->limits_hbw)
            text_printf(text, " --hbw %zu --when-full null", scenario->hbw_capacity);
        else if (scenario->has_setting)
            text_printf(text, " --setting %s", setting_name(scenario->setting));
        text_add(text, " -- ./repro\n");
    } else if (!scenario->has_setting) {
        text_add(text, " *     ./repro\n");
    } else if (scenario->setting == SETTING_NO_MEMKIND) {
        text_add(text,
                 " * Run it where the runtime finds no memkind library. Empty files hide one:\n"
                 " *     mkdir hide && touch hide/libmemkind.so hide/libmemkind.so.0\n"
                 " *     LD_LIBRARY_PATH=hide ./repro\n");
    } else if (scenario->setting == SETTING_NO_HBW) {
        text_add(text, " * Run it where the memkind library is installed, and finds no HBW:\n"
                       " *     ./repro\n");
    } else {
        text_add(text, " * Run it where the memkind library is installed. Any node can play HBW:\n"
                       " *     MEMKIND_HBW_NODES=0 MEMKIND_DAX_KMEM_NODES=0 ./repro\n");
    }
}

static void add_opening(struct text *text, const struct scenario *scenario, const char *about,
                        unsigned support)
{
    text_add(text, "/*\n");
    if (about != NULL) {
        text_add(text, " * ");
        text_add_c_comment(text, about);
        text_add(text, "\n *\n");
    }
    text_printf(text, " *     cc -fopenmp%s repro.c -o repro\n",
                support & (1U << SUPPORT_THREADS) ? " -pthread" : "");
    add_run_command(text, scenario);
    text_add(text, " *\n * It exits with 0 if the rule held, 1 if it was broken, and 77 if it "
                   "cannot tell.\n */\n");
    c_add_part(text, "opening");
    if (support & (1U << SUPPORT_THREADS))
        text_add(text, "#include <malloc.h>\n#include <pthread.h>\n#include <semaphore.h>\n");
    text_add(text, "enum { TIME_LIMIT = 60 };\n\n");
}

static void add_blocks(struct text *text, const struct scenario *scenario)
{
    bool declared[BLOCK_SLOTS] = { false };
    struct text names = { 0 };
    unsigned count = 0;

    for (size_t i = 0; i < scenario->count; i++) {
        const struct scenario_step *step = &scenario->steps[i];

        if (step->action != ACTION_REQUEST || declared[step->block])
            continue;

        char *identifier = block_identifier(scenario, step->block);
        text_printf(&names, "static struct block *const %s = &blocks[%u];\n", identifier, count++);
        declared[step->block] = true;
        free(identifier);
    }
    if (count > 0)
        text_printf(text,
                    "static struct block {\n"
                    "    unsigned char *at;\n"
                    "    size_t size;\n"
                    "    omp_allocator_handle_t owner;\n"
                    "    unsigned char tag; /* What it was filled with, if anything. */\n"
                    "} blocks[%u];\n\n%s",
                    count, names.bytes);
    text_free(&names);
}

static void add_allocators(struct text *text, const struct scenario *scenario)
{
    slot_set declared = 0;

    for (size_t i = 0; i < scenario->count; i++) {
        const struct scenario_step *step = &scenario->steps[i];

        if (step->action != ACTION_CREATE || (declared & SLOT_BIT(step->allocator)))
            continue;

        char *identifier = allocator_identifier(scenario, step->allocator);
        text_printf(text, "static omp_allocator_handle_t %s;\n", identifier);
        declared |= SLOT_BIT(step->allocator);
        free(identifier);
    }
}

static void add_main(struct text *text, const struct statements *statements)
{
    text_add(text, "static void steps(void)\n{\n");
    if (statements->support & (1U << SUPPORT_THREADS))
        text_add(text,
                 "    mallopt(M_PERTURB, 0xa5);    /* Storage that is freed too early loses its "
                 "bytes. */\n"
                 "    omp_get_default_allocator(); /* The runtime starts on this thread. */\n");
    if (statements->support & (1U << SUPPORT_FAULTS))
        text_add(text, "    prepare_for_faults();\n");
    text_add(text, text_string(&statements->main));
    text_add(text, "}\n\n");
    c_add_part(text, "main");
}

char *scenario_emit_c(const struct scenario *scenario, const char *about)
{
    struct scenario completed = scenario_completed(scenario);
    struct statements statements = statements_for(&completed);
    struct text text = { 0 };

    add_opening(&text, &completed, about, statements.support);
    add_blocks(&text, &completed);
    add_allocators(&text, &completed);
    text_add(&text, "\n");
    support_add(&text, statements.support, scenario_uses(&completed, ACTION_CONCURRENT));
    text_add(&text, text_string(&statements.functions));
    add_main(&text, &statements);

    text_free(&statements.functions);
    text_free(&statements.main);
    scenario_free(&completed);
    return text_take(&text);
}
