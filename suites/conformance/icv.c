/* The default allocator: def-allocator-var, which belongs to the implicit task. */
#include "suites/conformance/common.h"

enum { TEAM_SIZE = 3, LARGE_TEAM_SIZE = 17 };

/* Records which allocator is the default when a program starts. */
CASE(initial_value, .rule = RULE_ICV_INITIAL)
{
    case_note("%s", name_of_allocator(case_handle(get_default())));
}

static const struct route defaults[] = {
    EVERY_PREDEFINED_ROUTE,
    { CREATED(NO_TRAIT) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
};

/* The getter returns what the setter was given last, whatever other calls came between. */
CASE(getter_returns_what_was_set, .rule = RULE_ICV_SET_GET, .rows = { EACH(defaults) },
     .settings = EVERY_SETTING, .vary = VARY_THREAD)
{
    struct allocator *chosen = create_route(ROW(defaults));
    struct allocator *other = create(NO_TRAIT);

    set_default(chosen);
    EXPECT_DEFAULT(chosen, "it was set last");
    release(request(NULL_HANDLE, MODEST));
    release(request(NULL_HANDLE, IMPOSSIBLE));
    destroy(create(NO_TRAIT));
    EXPECT_DEFAULT(chosen, "only the setter changes it");
    set_default(other);
    EXPECT_DEFAULT(other, "it was set last");
    set_default(chosen);
    EXPECT_DEFAULT(chosen, "it was set last");
}

/* Requires that the setter works at all. */
static struct allocator *choose(struct allocator *allocator)
{
    set_default(allocator);
    if (case_handle(get_default()) != case_handle(allocator))
        case_blocked(RULE_ICV_SET_GET, "the getter does not return what was set");
    return allocator;
}

struct region {
    unsigned threads;
    struct allocator *inherited;
    struct allocator *own[LARGE_TEAM_SIZE];
    unsigned level;
};

static struct region region_of(unsigned threads, struct allocator *inherited)
{
    case_require_real_teams();
    return (struct region){
        .threads = threads,
        .inherited = inherited,
        .own = { case_predefined(ALLOCATOR_LOW_LAT), create(NO_TRAIT), create_pool() },
    };
}

static void expect_inherited(void *argument)
{
    const struct region *region = argument;

    for (unsigned thread = 0; thread < region->threads; thread++) {
        case_turn_to(thread);
        EXPECT_DEFAULT(region->inherited, "the task that opened the region had it");
    }
}

static void set_on_every_thread(void *argument)
{
    const struct region *region = argument;

    for (unsigned thread = 0; thread < region->threads; thread++) {
        case_turn_to(thread);
        set_default(region->own[thread]);
    }
}

static const unsigned team_sizes[] = { TEAM_SIZE, 1 };

/* Each thread of a parallel region starts with the default allocator of the task that opened it. */
CASE(regions_inherit, .rule = RULE_ICV_INHERIT, .rows = { EACH(team_sizes) }, .vary = VARY_THREAD)
{
    struct region region = region_of(ROW(team_sizes), NULL);
    struct allocator *values[] = { create(NO_TRAIT), case_predefined(ALLOCATOR_LARGE_CAP),
                                   DEFAULT_MEM };

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        region.inherited = choose(values[i]);
        in_team(region.threads, expect_inherited, &region);
        /* The same threads serve the next region, which must not see this. */
        in_team(region.threads, set_on_every_thread, &region);
    }
}

static void set_and_nest(void *argument)
{
    struct region *region = argument;

    region->inherited = choose(region->own[1]);
    in_team(region->threads, expect_inherited, region);
}

static const bool opened_by_thread_0[] = { true, false };

/* A nested region inherits what the thread that opened it has set, not an outer value. */
CASE(nested_regions_inherit, .rule = RULE_ICV_INHERIT, .rows = { EACH(opened_by_thread_0) })
{
    struct region region = region_of(2, NULL);

    choose(case_predefined(ALLOCATOR_LARGE_CAP));
    if (ROW(opened_by_thread_0))
        in_team(2, set_and_nest, &region);
    else
        case_on_second_thread(set_and_nest, &region);
}

/* Every thread of a team of 17 inherits the default allocator. */
CASE(large_teams_inherit, .rule = RULE_ICV_INHERIT, .settings = ONLY(SETTING_NO_MEMKIND))
{
    struct region region = region_of(LARGE_TEAM_SIZE, choose(create(NO_TRAIT)));

    in_team(region.threads, expect_inherited, &region);
}

static void nest_down_to_level_four(void *argument)
{
    struct region *region = argument;

    EXPECT_DEFAULT(region->inherited, "the task that opened the region had it");
    if (++region->level < 4)
        in_team(region->threads, nest_down_to_level_four, region);
}

static const unsigned nested_team_sizes[] = { 1, 2 };

/* The default allocator is inherited through four levels of nested regions. */
CASE(deep_regions_inherit, .rule = RULE_ICV_INHERIT, .rows = { EACH(nested_team_sizes) })
{
    struct region region = region_of(ROW(nested_team_sizes), choose(create(NO_TRAIT)));

    in_team(region.threads, nest_down_to_level_four, &region);
}

static void expect_inherited_traits(void *argument)
{
    (void)argument;
    EXPECT_REFUSES(NULL_HANDLE, MODEST,
                   "the default allocator that this task inherited is too small");
}

/* A request with omp_null_allocator inside a region goes to the inherited default allocator. */
CASE(requests_use_the_inherited, .rule = RULE_ICV_INHERIT)
{
    case_require_real_teams();
    choose(create(TINY_POOL, NULL_FB));
    if (serves(NULL_HANDLE, MODEST))
        case_blocked(RULE_ALLOC_NULL_ALLOCATOR, "the default allocator's traits do not act anyway");
    case_on_second_thread(expect_inherited_traits, NULL);
}

static void set_and_read_back(void *argument)
{
    const struct region *region = argument;

    for (unsigned thread = 0; thread < region->threads; thread++) {
        case_turn_to(thread);
        choose(region->own[thread]);
    }
    for (unsigned thread = 0; thread < region->threads; thread++) {
        case_turn_to(thread);
        EXPECT_DEFAULT(region->own[thread], "the other threads set copies of their own");
    }
}

/* Setting the default allocator on one thread of a team does not change it on the others. */
CASE(each_implicit_task_has_a_copy, .rule = RULE_ICV_PER_IMPLICIT_TASK, .vary = VARY_THREAD)
{
    struct region region = region_of(TEAM_SIZE, NULL);

    choose(DEFAULT_MEM);
    in_team(region.threads, set_and_read_back, &region);
}

/* Each thread of a team of 17 has a default allocator of its own. */
CASE(each_task_of_a_large_team_has_a_copy, .rule = RULE_ICV_PER_IMPLICIT_TASK,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    struct region region = region_of(LARGE_TEAM_SIZE, NULL);

    for (unsigned thread = TEAM_SIZE; thread < region.threads; thread++)
        region.own[thread] = create(ALIGNMENT(64));
    choose(DEFAULT_MEM);
    in_team(region.threads, set_and_read_back, &region);
}

static void set_the_same_everywhere(void *argument)
{
    const struct region *region = argument;

    for (unsigned thread = 0; thread < region->threads; thread++) {
        case_turn_to(thread);
        set_default(region->own[0]);
        EXPECT_DEFAULT(region->own[0], "it was set last");
    }
}

/* The setter acts even if its thread has given it the same handle before, in another task. */
CASE(same_value_in_another_task, .rule = RULE_ICV_SET_GET, .settings = ONLY(SETTING_NO_MEMKIND))
{
    struct region region = region_of(2, NULL);

    choose(region.own[1]);
    for (int round = 0; round < 2; round++)
        in_team(region.threads, set_the_same_everywhere, &region);
    set_default(region.own[0]);
    EXPECT_DEFAULT(region.own[0], "it was set last");
}

static const struct route outer_defaults[] = {
    { CREATED(NO_TRAIT) },
    { PREDEFINED(ALLOCATOR_DEFAULT) },
};

/* What the threads of a region set as their default allocator is gone when the region ends. */
CASE(outer_value_returns, .rule = RULE_ICV_OUTER_UNCHANGED,
     .rows = { EACH(outer_defaults), EACH(team_sizes) }, .vary = VARY_THREAD)
{
    struct region region = region_of(ROW(team_sizes), NULL);
    struct allocator *outer = choose(create_route(ROW(outer_defaults)));

    in_team(region.threads, set_on_every_thread, &region);
    EXPECT_DEFAULT(outer, "the changes were made by the region's own tasks");
}

static void read_and_set(void *argument)
{
    const struct region *region = argument;

    EXPECT_DEFAULT(region->inherited, "an explicit task sees the value of its implicit task");
    set_default(region->own[1]);
    EXPECT_DEFAULT(region->own[1], "it was set last");
}

/* An explicit task reads and sets the default allocator of the implicit task that runs it. */
CASE(explicit_tasks_have_no_copy, .rule = RULE_ICV_EXPLICIT_TASK, .vary = VARY_THREAD)
{
    struct region region = region_of(1, NULL);

    choose(region.own[1]);
    region.inherited = choose(case_predefined(ALLOCATOR_LARGE_CAP));
    case_in_task(read_and_set, &region);
    EXPECT_DEFAULT(region.own[1], "the explicit task set the value of this implicit task");
}

/* Of two default allocators, one refuses a modest request and the other serves it. */
struct contrast {
    struct allocator *refusing, *serving, *outer;
    unsigned threads;
};

static struct allocator *opposite(const struct contrast *contrast, const struct allocator *one)
{
    return one == contrast->refusing ? contrast->serving : contrast->refusing;
}

static void expect_requests_to_reach(const struct contrast *contrast, struct allocator *allocator)
{
    if (case_handle(get_default()) != case_handle(allocator))
        case_blocked(RULE_ICV_SET_GET, "not even the getter gives the right default allocator");
    if (allocator == contrast->refusing)
        EXPECT_REFUSES(NULL_HANDLE, MODEST, "the getter names a pool that is too small");
    else if (serves(allocator, MODEST))
        EXPECT_SERVES(NULL_HANDLE, MODEST, "the allocator that the getter names serves it");
}

static void request_as_inherited(void *argument)
{
    const struct contrast *contrast = argument;

    for (unsigned thread = 0; thread < contrast->threads; thread++) {
        case_turn_to(thread);
        expect_requests_to_reach(contrast, contrast->outer);
    }
}

/* All set first, so that each thread's last request comes after the last change. */
static void request_from_the_opposite(void *argument)
{
    struct contrast inner = *(struct contrast *)argument;

    inner.outer = opposite(&inner, inner.outer);
    for (unsigned thread = 0; thread < inner.threads; thread++) {
        case_turn_to(thread);
        set_default(inner.outer);
    }
    request_as_inherited(&inner);
}

static void request_around_regions(void *argument)
{
    struct contrast *contrast = argument;

    choose(contrast->outer);
    expect_requests_to_reach(contrast, contrast->outer);
    in_team(contrast->threads, request_from_the_opposite, contrast);
    expect_requests_to_reach(contrast, contrast->outer);
    in_team(contrast->threads, request_as_inherited, contrast);
}

static const bool outer_refuses[] = { true, false };
static const bool is_nested[] = { false, true };

/* Requests follow the default allocator when the start or the end of a region changes it. */
CASE(requests_follow_the_regions, .rule = RULE_ALLOC_NULL_ALLOCATOR,
     .rows = { EACH(outer_refuses), EACH(nested_team_sizes), EACH(is_nested) },
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_NO_MEMKIND))
{
    case_require_real_teams();
    struct contrast contrast = { .refusing = create(TINY_POOL, NULL_FB),
                                 .serving = create(NO_TRAIT),
                                 .threads = ROW(nested_team_sizes) };

    if (serves(contrast.refusing, MODEST))
        case_blocked(RULE_POOL_OVERSIZE, "a tiny pool serves the request when it is named");
    contrast.outer = ROW(outer_refuses) ? contrast.refusing : contrast.serving;
    if (ROW(is_nested))
        in_team(2, request_around_regions, &contrast);
    else
        request_around_regions(&contrast);
}

/* Requests reach a new default allocator that may have the handle of the one before it. */
CASE(requests_follow_a_reused_handle, .rule = RULE_ALLOC_NULL_ALLOCATOR, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    for (int round = 0; round < 4; round++) {
        struct allocator *allocator = round % 2 ? create(TINY_POOL, NULL_FB) : create(NULL_FB);
        const struct contrast contrast = { .refusing = round % 2 ? allocator : NULL };

        if (contrast.refusing && serves(allocator, MODEST))
            case_blocked(RULE_POOL_OVERSIZE, "a tiny pool serves the request when it is named");
        expect_requests_to_reach(&contrast, choose(allocator));
        choose(DEFAULT_MEM);
        destroy(allocator);
    }
}
