/* The steps that write to blocks and look at them. */
#include "harness/case/job/trial.h"

#include "harness/job/backend.h"
#include "harness/job/contents.h"

#include <sys/param.h>

struct reading {
    const struct block *block;
    size_t first_wrong;
};

static struct filling filling_of(const struct block *block)
{
    /* What an earlier trial left in recycled memory must not pass for a copy. */
    const unsigned tag = block->id + trial.journal->trial * BLOCK_IDS;

    return (struct filling){ block->filling.size, block->filling.count, 0, tag };
}

static void write_pattern(void *argument)
{
    const struct block *block = argument;

    contents_fill(block->address, filling_of(block));
}

static void find_change(void *argument)
{
    struct reading *reading = argument;
    const struct block *block = reading->block;

    reading->first_wrong = contents_first_change(block->address, filling_of(block), block->kept);
}

void case_fill(struct block *block, size_t edge)
{
    if (!block || block->constant)
        return;
    block->kept = block->size;
    block->filling = (struct journal_step){
        .kind = STEP_FILL, .block = block->id, .size = block->size, .count = MIN(edge, block->size)
    };
    trial.journal->call = block->request;
    record_step(&block->filling);
    touch_block(write_pattern, block);
}

void case_expect_intact(const struct block *block, const char *why)
{
    struct reading reading = { .block = block };
    struct journal_step check = block->filling;

    if (block->kept == 0)
        return;
    check.kind = EXPECT_STEP_INTACT;
    check.limit = block->kept;
    record_expectation(&check, &block->request);
    touch_block(find_change, &reading);
    if (reading.first_wrong != CONTENTS_INTACT)
        record_failure("gives a block that keeps its bytes", why, "byte %zu of b[%u] has changed",
                       reading.first_wrong, block->id);
    record_held();
}

static void find_nonzero(void *argument)
{
    struct reading *reading = argument;
    const struct filling whole = { .size = reading->block->size, .edge = SIZE_MAX };

    reading->first_wrong = contents_first_nonzero(reading->block->address, whole);
}

void case_expect_zeroed(const struct block *block)
{
    struct reading reading = { .block = block };

    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_ZEROED,
                                               .block = block->id,
                                               .size = block->size },
                       &block->request);
    touch_block(find_nonzero, &reading);
    if (reading.first_wrong != CONTENTS_INTACT)
        record_failure("returns only zeros", NULL, "byte %zu is not zero", reading.first_wrong);
    record_held();
}

void case_expect_aligned(const struct block *block, size_t alignment, const char *why)
{
    char claim[64];

    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_ALIGNED,
                                               .block = block->id,
                                               .alignment = alignment },
                       &block->request);
    if ((uintptr_t)block->address % alignment != 0) {
        SET_TEXT(claim, "returns a multiple of %zu", alignment);
        record_failure(claim, why, "an address that leaves a remainder of %zu",
                       (size_t)((uintptr_t)block->address % alignment));
    }
    record_held();
}

bool case_source_of(const struct block *block, struct held_block *source)
{
    return trial.job->shim->find_block(block->address, source);
}

void case_expect_backed(struct block *block)
{
    const size_t room = backend_room(trial.job->shim, block->address);
    struct held_block source;

    block->in_ledger = case_source_of(block, &source);
    if (room == ROOM_UNKNOWN)
        return;
    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_BACKED,
                                               .block = block->id,
                                               .size = block->size },
                       &block->request);
    if (room < block->size)
        record_failure("returns as many bytes as were asked for", NULL,
                       "what the subject took from its back end ends %zu bytes early",
                       block->size - room);
    record_held();
}

void case_expect_still_held(const struct block *block, const char *why)
{
    struct held_block source;

    if (!block->in_ledger)
        return;
    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_BACKED, .block = block->id },
                       &block->request);
    if (!case_source_of(block, &source))
        record_failure("gives a block that stays allocated", why,
                       "the subject has given its memory back to the back end");
    record_held();
}

void case_watch_pages(const struct block *block)
{
    trial.job->shim->unwatch_all(); /* A trial that was cut short may have left its own. */
    trial.job->shim->watch(block->address, block->size);
}

void case_expect_pages_kept(const char *why)
{
    if (trial.job->shim->unwatch_all() > 0)
        record_failure("the block keeps its pages", why,
                       "some were given back to the system, with munmap, mremap, brk or madvise");
    record_held();
}
