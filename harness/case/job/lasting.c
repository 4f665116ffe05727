/* Whether blocks outlast the thread that asked for them, as a check and as a control. */
#include "harness/case/job/trial.h"

#include "harness/base/number.h"

struct bequest {
    size_t size;
    struct block *block;
};

static void bequeath(void *argument)
{
    struct bequest *bequest = argument;
    struct held_block source;

    bequest->block = case_request(case_predefined(ALLOCATOR_DEFAULT), bequest->size);
    if (!bequest->block)
        return;
    bequest->block->in_ledger = case_source_of(bequest->block, &source);
    case_fill(bequest->block, 256);
}

void case_expect_lasting_blocks(void)
{
    static const size_t sizes[] = { 5000, 40, 704, 40000, 200000, 1500000 };
    bool any_was_served = false;

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct bequest bequest = { .size = sizes[i] };

        case_on_posix_thread(bequeath, &bequest);
        if (!bequest.block)
            continue;
        case_expect_still_held(bequest.block, "it has not been freed");
        case_expect_intact(bequest.block, "it has not been freed");
        case_release(bequest.block);
        any_was_served = true;
    }
    if (!any_was_served)
        case_skip("the subject serves no thread that OpenMP did not start");
}

void case_require_lasting_blocks(void)
{
    const unsigned mark = case_begin_control(RULE_ALLOC_LIFETIME, "a block ends with its thread");

    case_expect_lasting_blocks();
    case_end_control(mark);
}

void case_require_blocks_to_outlast_a_team(void)
{
    if (!case_has_real_teams())
        case_require_lasting_blocks();
}
