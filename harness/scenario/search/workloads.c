#include "harness/scenario/search/workloads.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/format/words.h"

#include <string.h>

#define USUAL_SIZE (16 * KIB)

/* Larger than the heap in which a runtime may keep small blocks. */
#define LARGE_SIZE (2 * MIB)

struct shape {
    const char *name;
    const char *fallback; /* The traits of the allocator under test. */
    const char *spare;    /* The fallback of a second pool that it falls back to, or NULL. */
    bool pooled;
    bool aborts;
};

static const struct shape shapes[] = {
    { "null", "fallback=null_fb", NULL, true, false },
    { "default", "fallback=default_mem_fb", NULL, true, false },
    { "abort", "fallback=abort_fb", NULL, true, true },
    { "unpooled", "", NULL, false, false },
    { "to-predefined", "fallback=allocator_fb fb_data=high_bw_mem_alloc", NULL, true, false },
    { "chain-null", "fallback=allocator_fb fb_data=spare", "fallback=null_fb", true, false },
    { "chain-abort", "fallback=allocator_fb fb_data=spare", "fallback=abort_fb", true, true },
    { "chain-of-three", "fallback=allocator_fb fb_data=spare", "fallback=allocator_fb fb_data=last",
      true, false },
};

enum { PLAIN_SHAPES = 2 };

struct design {
    enum constant space;
    const struct shape *shape;
    enum routine routine;
    const char *trait; /* One more, or "". */
    size_t size;
};

static void add_request(struct text *text, const char *name, enum routine routine, size_t size,
                        const char *allocator)
{
    switch (routine) {
    case ROUTINE_ALLOC:
        text_printf(text, "%s = alloc %zu %s\n", name, size, allocator);
        break;
    case ROUTINE_ALIGNED_ALLOC:
        text_printf(text, "%s = aligned_alloc 256 %zu %s\n", name, size, allocator);
        break;
    case ROUTINE_CALLOC:
        text_printf(text, "%s = calloc 16 %zu %s\n", name, size / 16, allocator);
        break;
    case ROUTINE_ALIGNED_CALLOC:
        text_printf(text, "%s = aligned_calloc 256 4 %zu %s\n", name, size / 4, allocator);
        break;
    default:
        text_printf(text, "%s = alloc %zu %s\n%s = realloc %s %zu %s\n", name, size / 4, allocator,
                    name, name, size, allocator);
    }
}

/* Two blocks fit the pool. The third falls back, unless that would end the program. */
static void add_use(struct text *text, enum routine routine, size_t size, const char *allocator,
                    bool aborts)
{
    add_request(text, "first", routine, size, allocator);
    add_request(text, "second", routine, size, allocator);
    if (!aborts)
        add_request(text, "third", routine, size, allocator);
    if (routine == ROUTINE_REALLOC)
        text_printf(text,
                    "second = realloc second %zu default_mem_alloc\n"
                    "first = realloc first %zu %s null\n",
                    size, size / 2, allocator);
    text_add(text, aborts ? "free first\nfree second null\n"
                          : "free first\nfree third\nfree second null\n");
}

/*
 * Before the faults these show the model what fits the pool, and afterwards it demands the same
 * again. There are several sizes because the overhead is unknown.
 */
static void add_probes(struct text *text, const char *allocator, size_t pool, size_t less)
{
    const size_t sizes[] = { pool - 64 - less, pool - 256 - less, pool / 5 * 4, pool / 5 * 2 };

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        text_printf(text, "probe = alloc %zu %s\nfree probe\n", sizes[i], allocator);
}

static void add_creation(struct text *text, const char *name, const struct design *design,
                         const char *fallback)
{
    text_printf(text, "%s = init_allocator %s %s %s", name, constant_word(design->space),
                design->trait, fallback);
    if (design->shape->pooled)
        text_printf(text, " pool_size=%zu", design->size / 2 * 5);
    text_add(text, "\n");
}

static void add_all_probes(struct text *text, const struct design *design, size_t less)
{
    if (design->shape->pooled && !design->shape->aborts)
        add_probes(text, "tested", design->size / 2 * 5, less);
    if (design->shape->spare != NULL && !design->shape->aborts)
        add_probes(text, "spare", design->size / 2 * 3, less);
}

static void add_design(struct text *text, const struct design *design)
{
    const struct shape *shape = design->shape;

    if (shape->spare != NULL && strstr(shape->spare, "last") != NULL)
        text_add(text, "last = init_allocator high_bw_mem_space\n");
    if (shape->spare != NULL)
        text_printf(text, "spare = init_allocator default_mem_space pool_size=%zu %s\n",
                    design->size / 2 * 3, shape->spare);
    add_creation(text, "tested", design, shape->fallback);
    add_all_probes(text, design, 0);
    if (shape->aborts) {
        add_creation(text, "twin", design, "fallback=null_fb");
        add_probes(text, "twin", design->size / 2 * 5, 0);
    }

    text_add(text, "drain\nfail memory\n");
    add_use(text, design->routine, design->size, "tested", shape->aborts);
    add_creation(text, "latecomer", design, shape->fallback);
    text_add(text, "heal\n");

    add_all_probes(text, design, 64);
    add_request(text, "again", design->routine, design->size, "tested");
    add_request(text, "late", design->routine, design->size, "latecomer");
}

static void add_text(struct workloads *workloads, const char *name, const struct text *body)
{
    AUTO_FREE char *text =
        format_string("scenario %d\nbystander = alloc 1000 default_mem_alloc\n%s",
                      SCENARIO_FORMAT_VERSION, body->bytes);
    struct scenario scenario;
    char *error = NULL;

    if (!scenario_parse(text, name, &scenario, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    workloads_add(workloads, name, scenario);
}

static void add_created(struct workloads *workloads, struct design design)
{
    const char *space = constant_word(design.space);
    AUTO_TEXT struct text body = { 0 };
    AUTO_FREE char *name =
        format_string("%.*s/%s/%s%s%s%s", (int)(strlen(space) - strlen("_mem_space")), space,
                      design.shape->name, routine_word(design.routine), *design.trait ? "/" : "",
                      design.trait, design.size == LARGE_SIZE ? "/large" : "");

    add_design(&body, &design);
    add_text(workloads, name, &body);
}

static void add_predefined(struct workloads *workloads, enum constant allocator,
                           enum routine routine, bool as_default)
{
    const char *handle = as_default ? "null" : constant_word(allocator);
    AUTO_FREE char *name = format_string("%s/%s%s", constant_word(allocator), routine_word(routine),
                                         as_default ? "/as-default" : "");
    AUTO_TEXT struct text body = { 0 };

    if (as_default)
        text_printf(&body, "set_default_allocator %s\n", constant_word(allocator));
    text_add(&body, "drain\nfail memory\n");
    add_use(&body, routine, USUAL_SIZE, handle, false);
    text_add(&body, "heal\n");
    add_request(&body, "again", routine, USUAL_SIZE, handle);
    add_text(workloads, name, &body);
}

struct workloads workloads_built_in(void)
{
    static const char *const traits[] = {
        "alignment=4096",        "pinned=true",   "partition=nearest", "partition=blocked",
        "partition=interleaved", "access=thread", "sync_hint=private",
    };
    struct workloads workloads = { 0 };

    for (size_t number = 0; number < REQUEST_ROUTINE_COUNT; number++) {
        const enum routine routine = request_routines[number];
        const bool everywhere = !routine_is_aligned(routine);

        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            for (enum constant space = SPACE_DEFAULT; space <= SPACE_LOW_LAT; space++)
                if (space == SPACE_DEFAULT || space == SPACE_HIGH_BW ||
                    (everywhere && i < PLAIN_SHAPES))
                    add_created(&workloads,
                                (struct design){ space, &shapes[i], routine, "", USUAL_SIZE });
            for (size_t j = 0; everywhere && i < PLAIN_SHAPES && j < COUNT_OF(traits); j++)
                add_created(&workloads, (struct design){ SPACE_DEFAULT, &shapes[i], routine,
                                                         traits[j], USUAL_SIZE });
            if (routine == ROUTINE_ALLOC || (routine == ROUTINE_REALLOC && i < PLAIN_SHAPES))
                add_created(&workloads,
                            (struct design){ SPACE_DEFAULT, &shapes[i], routine, "", LARGE_SIZE });
        }
        for (enum constant allocator = ALLOCATOR_DEFAULT; allocator <= ALLOCATOR_THREAD;
             allocator++)
            if (everywhere || allocator == ALLOCATOR_HIGH_BW)
                add_predefined(&workloads, allocator, routine, false);
        add_predefined(&workloads, ALLOCATOR_HIGH_BW, routine, true);
    }
    return workloads;
}

void workloads_add(struct workloads *workloads, const char *name, struct scenario scenario)
{
    if (!scenario_uses(&scenario, ACTION_FAIL)) {
        const struct scenario_step fail = { .action = ACTION_FAIL,
                                            .fault = { .pattern = "memory" } };

        scenario_add(&scenario, &fail);
        memmove(scenario.steps + 1, scenario.steps, (scenario.count - 1) * sizeof fail);
        scenario.steps[0] = fail;
    }
    *APPEND(workloads->items, workloads->count) = (struct workload){ xstrdup(name), scenario };
}

void workloads_free(struct workloads *workloads)
{
    for (size_t i = 0; i < workloads->count; i++) {
        free(workloads->items[i].name);
        scenario_free(&workloads->items[i].scenario);
    }
    free(workloads->items);
    *workloads = (struct workloads){ 0 };
}
