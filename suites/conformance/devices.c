/* What OpenMP 6.0 adds on devices and memory spaces, as far as the host alone can show it. */
#include "suites/conformance/common.h"

enum { RETRIEVALS = 5, RESOURCES_MAX = 64 };

#define RETRIEVE_SPACES                                                         \
    (ONLY(ROUTINE_DEVICE_MEMSPACE) | ONLY(ROUTINE_DEVICE_AND_HOST_MEMSPACE) |   \
     ONLY(ROUTINE_DEVICES_MEMSPACE) | ONLY(ROUTINE_DEVICES_AND_HOST_MEMSPACE) | \
     ONLY(ROUTINE_DEVICES_ALL_MEMSPACE))
#define RETRIEVE_ALLOCATORS (RETRIEVE_SPACES << RETRIEVALS)

/* The host's number is the count of the other devices. */
static int host_device(void)
{
    const struct omp_api *api = case_calling("omp_get_initial_device()");
    const int device = api->omp_get_initial_device ? api->omp_get_initial_device()
                       : api->omp_get_num_devices  ? api->omp_get_num_devices()
                                                   : 0;

    case_returned();
    return device;
}

static uintptr_t retrieve(enum routine routine)
{
    const int host = host_device();
    const uintptr_t space = case_constant(SPACE_DEFAULT);
    const struct omp_api *api =
        case_calling("%s, for the host and the default space", routine_name(routine));
    const bool spaces = ONLY(routine) & RETRIEVE_SPACES;
    uintptr_t result;

    switch (spaces ? routine : routine - RETRIEVALS) {
    case ROUTINE_DEVICE_MEMSPACE:
        result =
            (spaces ? api->omp_get_device_memspace : api->omp_get_device_allocator)(host, space);
        break;
    case ROUTINE_DEVICE_AND_HOST_MEMSPACE:
        result = (spaces ? api->omp_get_device_and_host_memspace
                         : api->omp_get_device_and_host_allocator)(host, space);
        break;
    case ROUTINE_DEVICES_MEMSPACE:
        result = (spaces ? api->omp_get_devices_memspace : api->omp_get_devices_allocator)(1, &host,
                                                                                           space);
        break;
    case ROUTINE_DEVICES_AND_HOST_MEMSPACE:
        result = (spaces ? api->omp_get_devices_and_host_memspace
                         : api->omp_get_devices_and_host_allocator)(1, &host, space);
        break;
    default:
        result = (spaces ? api->omp_get_devices_all_memspace
                         : api->omp_get_devices_all_allocator)(space);
    }
    case_returned();
    return result;
}

/* The subject may refuse the space, but whatever it serves from it the host can use. */
static void use_space(uintptr_t space)
{
    const struct omp_api *api =
        case_calling("omp_init_allocator or omp_alloc, on the space that was returned");
    const uintptr_t allocator = api->omp_init_allocator(space, 0, NULL);

    if (allocator != case_constant(ALLOCATOR_NULL)) {
        volatile char *block = api->omp_alloc(MODEST, allocator);

        if (block) {
            block[0] = block[MODEST - 1] = 1;
            api->omp_free((void *)block, allocator);
        }
        api->omp_destroy_allocator(allocator);
    }
    case_returned();
}

/* The space that is returned for the host is omp_null_mem_space, or one that the host can use. */
CASE(retrieved_space_is_legal, .rule = RULE_MEMSPACE_RETRIEVE, .routines = RETRIEVE_SPACES,
     .reproducer = "retrieved_space.c")
{
    const uintptr_t space = retrieve(case_routine());

    if (space == case_constant(SPACE_NULL))
        case_note("gives omp_null_mem_space");
    else
        use_space(space);
    EXPECT_SURVIVAL();
}

/* Records which allocator is returned for the host and the default space. */
CASE(retrieved_allocator, .rule = RULE_ALLOCATOR_RETRIEVE, .routines = RETRIEVE_ALLOCATORS,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    case_note("gives %s", name_of_allocator(retrieve(case_routine())));
}

static int resources_of(uintptr_t space)
{
    const int count =
        case_calling("omp_get_memspace_num_resources")->omp_get_memspace_num_resources(space);

    case_returned();
    return count;
}

/* The default space has at least one resource. */
CASE(default_space_has_resources, .rule = RULE_MEMSPACE_NUM_RESOURCES,
     .needs = ONLY(ROUTINE_NUM_RESOURCES), .reproducer = "num_resources.c")
{
    const int count = resources_of(case_constant(SPACE_DEFAULT));

    EXPECT(count >= 1, "omp_get_memspace_num_resources(omp_default_mem_space) is at least 1", "%d",
           count);
}

/* The default space has a positive page size. */
CASE(default_space_has_a_page_size, .rule = RULE_MEMSPACE_PAGESIZE, .needs = ONLY(ROUTINE_PAGESIZE),
     .reproducer = "page_size.c")
{
    const size_t size = case_calling("omp_get_memspace_pagesize")
                            ->omp_get_memspace_pagesize(case_constant(SPACE_DEFAULT));

    case_returned();
    EXPECT(size > 0 && size <= PTRDIFF_MAX,
           "omp_get_memspace_pagesize(omp_default_mem_space) is a positive size", "%td",
           (ptrdiff_t)size);
}

static uintptr_t part_of_default_space(int count, const int *resources)
{
    const uintptr_t space =
        case_calling("omp_get_submemspace(omp_default_mem_space, %d, ...)", count)
            ->omp_get_submemspace(case_constant(SPACE_DEFAULT), count, resources);

    case_returned();
    return space;
}

/* A subspace of no resources is omp_null_mem_space. */
CASE(no_resources_make_no_space, .rule = RULE_SUBMEMSPACE_EMPTY, .needs = ONLY(ROUTINE_SUBMEMSPACE),
     .reproducer = "empty_submemspace.c")
{
    const uintptr_t space = part_of_default_space(0, &(int){ 0 });

    EXPECT(space == case_constant(SPACE_NULL),
           "omp_get_submemspace(omp_default_mem_space, 0, ...) returns omp_null_mem_space", "%s",
           space == case_constant(SPACE_DEFAULT) ? "omp_default_mem_space" : "another space");
}

/* A subspace has as many resources as were listed for it, and the host can use it. */
CASE(subspace_has_the_listed_resources, .rule = RULE_SUBMEMSPACE_SUBSET,
     .needs = ONLY(ROUTINE_SUBMEMSPACE) | ONLY(ROUTINE_NUM_RESOURCES),
     .reproducer = "submemspace.c")
{
    const int all = resources_of(case_constant(SPACE_DEFAULT));
    int resources[RESOURCES_MAX];
    bool any = false;

    for (int count = 1; count <= all && count <= RESOURCES_MAX; count++) {
        resources[count - 1] = all - count;

        const uintptr_t space = part_of_default_space(count, resources);

        if (space == case_constant(SPACE_NULL))
            continue;
        const int found = resources_of(space);

        EXPECT(found == count, "a space made of some resources has that many", "%d for %d", found,
               count);
        use_space(space);
        any = true;
    }
    if (!any)
        case_skip("the subject makes no space of any resources");
}

/* The case puts the host's number in the place of each device number 0. */
static const struct omp_traits device_trait_lists[] = {
    { { NUMBER(KEY_PIN_DEVICE, 0), PINNED } },
    { { NUMBER(KEY_PREFERRED_DEVICE, 0) } },
    { { NAMED(KEY_TARGET_ACCESS, VALUE_MULTIPLE) } },
    { { NAMED(KEY_ATOMIC_SCOPE, VALUE_ALL) } },
    { { NAMED(KEY_TARGET_ACCESS, VALUE_SINGLE) } },
    { { NAMED(KEY_ATOMIC_SCOPE, VALUE_DEVICE) } },
    { { NUMBER(KEY_PIN_DEVICE, 0), NUMBER(KEY_PREFERRED_DEVICE, 0),
        NAMED(KEY_TARGET_ACCESS, VALUE_MULTIPLE), NAMED(KEY_ATOMIC_SCOPE, VALUE_ALL), PINNED } },
};

/* An allocator with traits about devices is either refused or works. */
CASE(device_traits, .rule = RULE_TRAIT_DEVICE_TRAITS, .rows = { EACH(device_trait_lists) },
     .routines = EVERY_ROUTINE, .also_expects = NO_CRASH_IN_CREATION)
{
    const uintptr_t host = (uintptr_t)host_device();
    struct omp_traits traits = ROW(device_trait_lists);

    for (size_t i = 0; i < TRAITS_MAX; i++)
        if (traits.at[i].form == TRAIT_NUMBER)
            traits.at[i].value = host;
    struct allocator *allocator = try_create(SPACE_DEFAULT, traits);

    REQUIRE_SERVES(create(TINY_POOL), MODEST);
    if (allocator)
        EXPECT_SERVES(allocator, MODEST, "an allocator that was created works, or falls back");
    EXPECT_SURVIVAL();
}
