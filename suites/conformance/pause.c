/* A soft pause, after which all but threadprivate data has to be as it was. */
#include "suites/conformance/common.h"

enum { PAUSE_SOFT = 1 };

static void pause_softly(void)
{
    const struct omp_api *api = case_calling("omp_pause_resource(omp_pause_soft, the host)");
    const bool has_paused = api->omp_pause_resource && api->omp_get_initial_device &&
                            api->omp_pause_resource(PAUSE_SOFT, api->omp_get_initial_device()) == 0;

    case_returned();
    if (!has_paused)
        case_skip("the subject does not pause");
    case_given("then a soft pause");
}

static void obtain_and_keep(void *block)
{
    fill(*(struct block **)block = REQUIRE_SERVED(request(DEFAULT_MEM, MODEST)));
}

/* Blocks, pools and the default allocator outlast a soft pause, also what a worker obtained. */
CASE(state_outlasts_a_soft_pause, .rule = RULE_PAUSE_SOFT, .reproducer = "soft_pause.c")
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create_pool();
    struct block *own = REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    struct block *of_worker = NULL;

    fill(own);
    case_require_real_teams();
    case_on_second_thread(obtain_and_keep, &of_worker);
    set_default(pool);
    if (case_handle(get_default()) != case_handle(pool) || serves(pool, MOST_OF_POOL))
        case_skip("the default allocator or its pool goes wrong before any pause");

    pause_softly();
    EXPECT_DEFAULT(pool, "a soft pause keeps the state");
    EXPECT_REFUSES(pool, MOST_OF_POOL, "its block is still live");
    fill(request(DEFAULT_MEM, MODEST));
    EXPECT_INTACT(own, "a soft pause keeps the state");
    EXPECT_INTACT(of_worker, "a soft pause keeps the state");
    release(own);
    EXPECT_SERVES(pool, MOST_OF_POOL, "its block from before the pause is freed");
}
