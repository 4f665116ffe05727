/* Memory partitioners: the program's own callbacks say how a block is split. */
#include "suites/conformance/common.h"

#define PARTITIONERS                                                                        \
    .needs = ONLY(ROUTINE_INIT_PARTITIONER) | ONLY(ROUTINE_DESTROY_PARTITIONER) |           \
             ONLY(ROUTINE_INIT_PARTITION) | ONLY(ROUTINE_DESTROY_PARTITION) |               \
             ONLY(ROUTINE_SET_PART) | ONLY(ROUTINE_GET_USER_DATA) | ONLY(ROUTINE_PAGESIZE), \
    .reproducer = "partitioner.c"

enum { PARTITIONS_MAX = 32, ARGUMENT = 0x5eed };

/* A partition's user data is its entry here, which is how the release callback knows it. */
struct computation {
    const struct opaque_object *partition;
    size_t size;
    unsigned releases;
};

/* The callbacks only take notes: they run inside the subject. */
static struct observations {
    const struct omp_api *api;
    uintptr_t space, argument;
    struct computation computations[PARTITIONS_MAX];
    size_t count;
    unsigned releases, wrong_spaces, wrong_arguments, wrong_user_data;
} seen;

static void compute(uintptr_t space, size_t size, uintptr_t argument,
                    struct opaque_object *partition)
{
    const size_t page = seen.api->omp_get_memspace_pagesize(seen.space);
    const size_t first = page > 0 && size > page ? page : size;
    struct computation *entry = &seen.computations[seen.count < PARTITIONS_MAX ? seen.count++ : 0];

    *entry = (struct computation){ partition, size, 0 };
    seen.wrong_spaces += space != seen.space;
    seen.wrong_arguments += argument != seen.argument;
    seen.api->omp_init_mempartition(partition, first < size ? 2 : 1, entry);
    seen.api->omp_mempartition_set_part(partition, 0, 0, first);
    if (first < size)
        seen.api->omp_mempartition_set_part(partition, 1, 0, size - first);
    seen.wrong_user_data += seen.api->omp_mempartition_get_user_data(partition) != entry;
}

static void release_partition(struct opaque_object *partition)
{
    const void *data = seen.api->omp_mempartition_get_user_data(partition);
    struct computation *by_data = NULL, *by_address = NULL;

    for (struct computation *entry = seen.computations; entry < seen.computations + seen.count;
         entry++) {
        if (entry == data)
            by_data = entry;
        if (entry->partition == partition)
            by_address = entry;
    }
    seen.releases++;
    /* The subject may have moved the object, or have reused its address. */
    struct computation *entry = by_data ? by_data : by_address;

    seen.wrong_user_data += !by_data && (!entry || entry->releases == 0);
    if (entry && entry->releases++ == 0)
        seen.api->omp_destroy_mempartition(partition);
}

static bool was_computed_since(size_t first, size_t size)
{
    for (size_t i = first; i < seen.count; i++)
        if (seen.computations[i].size == size)
            return true;
    return false;
}

static const enum constant lifetimes[] = { LIFETIME_STATIC, LIFETIME_ALLOCATOR, LIFETIME_DYNAMIC };

/*
 * Creates a partitioner, requests blocks through it and destroys it. An argument of 0 leaves
 * partitioner_arg out. Returns how many requests lacked a computation that was due.
 */
static unsigned use_partitioner(enum constant lifetime, enum constant space, uintptr_t argument)
{
    static const size_t sizes[] = { 16 * KIB, 16 * KIB, 9000, 64, 16 * KIB };
    static struct opaque_object partitioner;
    struct omp_traits traits = TRAITS(PARTITION(VALUE_PARTITIONER),
                                      NUMBER(KEY_PARTITIONER, (uintptr_t)&partitioner), NULL_FB);
    unsigned missing = 0;

    seen = (struct observations){ .space = case_constant(space), .argument = argument };
    if (seen.argument)
        traits_add(&traits, (struct omp_trait)NUMBER(KEY_PARTITIONER_ARG, ARGUMENT));
    const int lifetime_number = (int)case_constant(lifetime);

    case_given("a partitioner with %s", constant_name(lifetime));
    seen.api = case_calling("omp_init_mempartitioner");
    seen.api->omp_init_mempartitioner(&partitioner, lifetime_number, compute, release_partition);
    case_returned();

    struct allocator *allocator = create_on_from(space, traits);

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const size_t first = lifetime == LIFETIME_DYNAMIC ? seen.count : 0;
        struct block *block = REQUIRE_SERVED(request(allocator, sizes[i]));

        missing += (i == 0 || lifetime == LIFETIME_DYNAMIC) && !was_computed_since(first, sizes[i]);
        fill(block);
        if (i % 2)
            release(block);
    }
    release_all();
    destroy(allocator);
    case_calling("omp_destroy_mempartitioner")->omp_destroy_mempartitioner(&partitioner);
    case_returned();
    return missing;
}

static const struct {
    enum constant space;
    uintptr_t argument;
} setups[] = {
    { SPACE_DEFAULT, 0 },
    { SPACE_DEFAULT, ARGUMENT },
    { SPACE_LOW_LAT, ARGUMENT },
};

/* The compute callback gets the allocator's space, the request's size and partitioner_arg. */
CASE(compute_gets_its_arguments, .rule = RULE_PARTITIONER_COMPUTE,
     .rows = { EACH(setups), EACH(lifetimes) }, .routines = EVERY_ROUTINE, PARTITIONERS,
     .also_expects = NO_CRASH_IN_CREATION)
{
    const unsigned missing =
        use_partitioner(ROW(lifetimes), ROW(setups).space, ROW(setups).argument);

    EXPECT(missing == 0, "the compute callback is called with the size of the request",
           "%u requests were served without such a call", missing);
    EXPECT(seen.wrong_spaces == 0, "the compute callback gets the allocator's space",
           "another space");
    EXPECT(seen.wrong_arguments == 0, "the compute callback gets partitioner_arg, or 0 without it",
           "another value");
}

/* The release callback runs at most once for each partition that was computed. */
CASE(release_runs_at_most_once, .rule = RULE_PARTITIONER_RELEASE, .rows = { EACH(lifetimes) },
     .routines = EVERY_ROUTINE, PARTITIONERS, .also_expects = NO_BAD_RELEASE)
{
    use_partitioner(ROW(lifetimes), SPACE_DEFAULT, 0);
    if (seen.count == 0)
        case_blocked(RULE_PARTITIONER_COMPUTE, "no partition was computed");
    EXPECT(seen.releases <= seen.count, "the release callback runs at most once for a partition",
           "%u times for %zu partitions", seen.releases, seen.count);
    for (size_t i = 0; i < seen.count && seen.wrong_user_data == 0; i++)
        EXPECT(seen.computations[i].releases <= 1,
               "the release callback runs at most once for a partition", "%u times for one",
               seen.computations[i].releases);
}

/* A partition keeps the user data that it was initialised with, in both callbacks. */
CASE(user_data_comes_back, .rule = RULE_PARTITIONER_USER_DATA, .rows = { EACH(lifetimes) },
     PARTITIONERS)
{
    use_partitioner(ROW(lifetimes), SPACE_DEFAULT, 0);
    if (seen.count == 0)
        case_blocked(RULE_PARTITIONER_COMPUTE, "no partition was computed");
    EXPECT(seen.wrong_user_data == 0,
           "omp_mempartition_get_user_data returns what omp_init_mempartition was given",
           "another pointer");
}
