#include "harness/shared/random.h"
#include "harness/shim/core/ledger_table.h"
#include "harness/shim/core/system.h"
#include "suites/self/unit.h"

#include <stdlib.h>
#include <string.h>

enum { ADDRESSES = 30000, STEPS = 300000, STEPS_PER_REPAIR = 20000 };

static struct ledger_table table;
static size_t pages_left = SIZE_MAX;

void *system_take_pages(size_t length)
{
    if (length > pages_left)
        return NULL;
    pages_left -= length;
    return calloc(length, 1);
}

/* Dense, page-aligned and far apart by turns. */
static uintptr_t address_of(size_t index)
{
    static const unsigned spacings[] = { 4, 12, 30 };

    return ((index + 1) << spacings[index % 3]) + ((uintptr_t)(index % 3) << 60);
}

static bool add(size_t index, size_t size)
{
    return ledger_table_add(&table, &(struct allocation){ .address = address_of(index),
                                                          .size = size,
                                                          .flags = BLOCK_OBSERVED });
}

static bool take(size_t index, struct allocation *block)
{
    return ledger_table_take(&table, SOURCE_NEW, address_of(index), block);
}

/* As bad as a thread that vanished in mid-step could leave it. */
static void wreck_and_repair(void)
{
    memset(table.buckets[0], 0xff, 64);
    table.observed[SOURCE_MALLOC].bytes++;
    table.live--;
    ledger_table_repair(&table);
}

UNIT_TEST(it_agrees_with_an_array_through_growth_recycling_and_repair)
{
    static size_t sizes[ADDRESSES];
    struct random random = { 1 };
    size_t disagreements = 0;
    size_t bytes = 0;
    struct allocation block;

    for (size_t step = 1; step <= STEPS; step++) {
        const size_t index = random_below(&random, ADDRESSES);

        bytes -= sizes[index];
        if (random_below(&random, STEPS) > step) {
            bytes += sizes[index] = step;
            disagreements += !add(index, step);
        } else {
            disagreements += (take(index, &block) ? block.size : 0) != sizes[index];
            sizes[index] = 0;
        }
        if (step % STEPS_PER_REPAIR == 0)
            wreck_and_repair();
        disagreements += table.observed[SOURCE_MALLOC].bytes != bytes;
    }
    CU_ASSERT_EQUAL(disagreements, 0);
}

UNIT_TEST(blocks_that_come_and_go_at_new_addresses_take_no_more_room)
{
    struct allocation block;

    for (size_t index = 0; index < ADDRESSES; index++) {
        add(index, 1);
        take(index, &block);
    }
    CU_ASSERT(table.entries < 2000);
    CU_ASSERT(ledger_table_recall(&table, SOURCE_MALLOC, address_of(ADDRESSES - 1000), &block));
    CU_ASSERT_EQUAL(block.address, address_of(ADDRESSES - 1000));
    CU_ASSERT_FALSE(ledger_table_recall(&table, SOURCE_MEMKIND, address_of(ADDRESSES - 1), &block));
}

UNIT_TEST(without_memory_it_refuses_and_keeps_what_it_has)
{
    struct allocation block;
    size_t added = 0;

    pages_left = 0;
    CU_ASSERT_FALSE(add(0, 1));
    pages_left = 100000;
    while (add(added, 1))
        added++;
    CU_ASSERT(added > 1000);
    while (added > 0 && take(added - 1, &block))
        added--;
    CU_ASSERT_EQUAL(added, 0);
}
