/* The steps that write to blocks and look at them. */
#include "harness/case/job/trial.h"

#include <stdio.h>
#include <string.h>

enum { CHUNK = 16 * PATTERN_PERIOD };

struct pass {
    const struct block *block;
    bool writing;
    size_t first_wrong; /* SIZE_MAX if none. */
};

/* Byte i of block n is 1 + (i + 17 n) % PATTERN_PERIOD, as in the programs that we write. */
static const unsigned char *pattern_from(const struct block *block, size_t offset)
{
    static unsigned char pattern[CHUNK + PATTERN_PERIOD];

    if (pattern[0] == 0)
        for (size_t i = 0; i < sizeof pattern; i++)
            pattern[i] = (unsigned char)(1 + i % PATTERN_PERIOD);
    return &pattern[(offset + (size_t)17 * block->id) % PATTERN_PERIOD];
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t first_difference(const unsigned char *a, const unsigned char *b)
{
    size_t index = 0;

    while (a[index] == b[index])
        index++;
    return index;
}

static void pass_over(struct pass *pass, size_t from, size_t to)
{
    for (size_t at = from; at < to && pass->first_wrong == SIZE_MAX; at += CHUNK) {
        const unsigned char *pattern = pattern_from(pass->block, at);
        unsigned char *bytes = pass->block->address + at;
        const size_t length = smaller(CHUNK, to - at);

        if (pass->writing)
            memcpy(bytes, pattern, length);
        else if (memcmp(bytes, pattern, length) != 0)
            pass->first_wrong = at + first_difference(bytes, pattern);
    }
}

static void pass_over_ends(void *argument)
{
    struct pass *pass = argument;
    const struct block *block = pass->block;
    const size_t edge = block->filling.count;
    const size_t tail = block->filling.size - edge;

    pass_over(pass, 0, smaller(edge, block->kept));
    pass_over(pass, tail > edge ? tail : edge, block->kept);
}

void case_fill(struct block *block, size_t edge)
{
    if (!block || block->constant)
        return;
    block->kept = block->size;
    block->filling = (struct journal_step){ .kind = STEP_FILL,
                                            .block = block->id,
                                            .size = block->size,
                                            .count = smaller(edge, block->size) };
    trial.journal->call = block->request;
    record_touch(&block->filling, pass_over_ends, &(struct pass){ block, true, SIZE_MAX });
}

void case_expect_intact(const struct block *block, const char *why)
{
    struct pass pass = { block, false, SIZE_MAX };
    struct journal_step check = block->filling;

    if (block->kept == 0)
        return;
    check.kind = EXPECT_STEP_INTACT;
    check.limit = block->kept;
    record_expectation(&check, &block->request);
    record_touch(NULL, pass_over_ends, &pass);
    if (pass.first_wrong != SIZE_MAX)
        record_failure("gives a block that keeps its bytes", why, "byte %zu of b[%u] has changed",
                       pass.first_wrong, block->id);
    record_held();
}

static void find_nonzero(void *argument)
{
    static const unsigned char zeros[CHUNK];
    struct pass *pass = argument;
    const struct block *block = pass->block;

    for (size_t at = 0; at < block->size && pass->first_wrong == SIZE_MAX; at += CHUNK)
        if (memcmp(block->address + at, zeros, smaller(CHUNK, block->size - at)) != 0)
            pass->first_wrong = at + first_difference(block->address + at, zeros);
}

void case_expect_zeroed(const struct block *block)
{
    struct pass pass = { block, false, SIZE_MAX };

    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_ZEROED,
                                               .block = block->id,
                                               .size = block->size },
                       &block->request);
    record_touch(NULL, find_nonzero, &pass);
    if (pass.first_wrong != SIZE_MAX)
        record_failure("returns only zeros", NULL, "byte %zu is not zero", pass.first_wrong);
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
        record_failure(claim, why, "an address that is not");
    }
    record_held();
}

bool case_source_of(const struct block *block, struct held_block *source)
{
    return trial.job->shim->find_block(block->address, source);
}

void case_expect_backed(struct block *block)
{
    struct held_block source;
    size_t room;

    block->in_ledger = case_source_of(block, &source);
    /* A block that has no room at all starts just past what it was cut from. */
    if (!block->in_ledger && !(trial.job->shim->find_block(block->address - 1, &source) &&
                               source.backend == BACKEND_MALLOC))
        return;
    /* Neighbouring mappings may lawfully be used as one. */
    if (source.backend == BACKEND_MMAP)
        return;
    room = source.address + source.size - (uintptr_t)block->address;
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
    char expected[sizeof(trial.journal->expectation)];

    snprintf(expected, sizeof(expected), "the block keeps its pages, because %s", why);
    case_expect(trial.job->shim->unwatch_all() == 0, expected,
                "some were given back to the system, with munmap, mremap, brk or madvise");
}
