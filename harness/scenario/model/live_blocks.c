/* The live blocks, with running totals, so that most calls need not look at each of them. */
#include "harness/scenario/model/inside.h"

#include <string.h>

/* How many live blocks start below the address. */
static size_t rank_of(const struct model *model, uintptr_t address)
{
    size_t low = 0;

    for (size_t high = model->live.blocks; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (model->blocks[model->by_address[middle]].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void tally(struct live_blocks *live, const struct model_block *block, bool adding)
{
    const size_t one = adding ? 1 : SIZE_MAX; /* Adding its negative takes it away. */

    live->blocks += one;
    live->bytes += one * block->size;
    live->disputed += one * block->disputed;
    for (slot_set left = block->servers; left != 0; left &= left - 1) {
        const int server = __builtin_ctzll(left);

        live->bytes_in[server] += one * block->size;
        live->occupied = live->bytes_in[server] > 0 ? live->occupied | SLOT_BIT(server)
                                                    : live->occupied & ~SLOT_BIT(server);
    }
}

void live_blocks_add(struct model *model, unsigned slot, const struct model_block *block)
{
    while (model->block_limit <= slot)
        model->blocks[model->block_limit++] = (struct model_block){ 0 };
    if (block->address == 0)
        return;

    const size_t rank = rank_of(model, block->address);
    uint16_t *entry = &model->by_address[rank];

    memmove(entry + 1, entry, (model->live.blocks - rank) * sizeof *entry);
    *entry = (uint16_t)slot;
    model->blocks[slot] = *block;
    tally(&model->live, block, true);
}

struct model_block live_blocks_remove(struct model *model, unsigned slot)
{
    const struct model_block block = model->blocks[slot];

    if (block.address != 0) {
        size_t rank = rank_of(model, block.address);

        while (model->by_address[rank] != slot)
            rank++;
        tally(&model->live, &block, false);
        memmove(&model->by_address[rank], &model->by_address[rank + 1],
                (model->live.blocks - rank) * sizeof *model->by_address);
    }
    model->blocks[slot] = (struct model_block){ 0 };
    return block;
}

const struct model_block *live_blocks_overlap(const struct model *model, uintptr_t address,
                                              size_t size)
{
    const size_t rank = rank_of(model, saturated_sum(address, size));
    const struct model_block *last = rank > 0 ? &model->blocks[model->by_address[rank - 1]] : NULL;

    return last != NULL && last->address + last->size > address ? last : NULL;
}

static bool same_pool(enum constant access, const struct pool_scope *one,
                      const struct pool_scope *other)
{
    switch (access) {
    case VALUE_CGROUP:
        return one->group == other->group;
    case VALUE_PTEAM:
        return one->team == other->team;
    case VALUE_THREAD:
        return one->thread == other->thread;
    default:
        return true;
    }
}

bool overdraws(const struct model *model, const struct model_request *request, slot_set pools)
{
    enum constant narrowest = VALUE_ALL;
    size_t room = 0;
    size_t load = request->size;
    size_t most = request->size;

    for (slot_set left = pools; left != 0; left &= left - 1) {
        const struct model_allocator *allocator = &model->allocators[__builtin_ctzll(left)];

        room = saturated_sum(room, allocator->pool);
        most = saturated_sum(most, model->live.bytes_in[__builtin_ctzll(left)]);
        if (allocator->access >= VALUE_THREAD && allocator->access <= VALUE_CGROUP)
            narrowest = narrowest == VALUE_ALL ? allocator->access : VALUE_THREAD;
    }
    if (most <= room)
        return false;
    for (unsigned slot = 0; slot < model->block_limit; slot++) {
        const struct model_block *block = &model->blocks[slot];

        if (block->address != 0 && !block->disputed && (block->servers & ~pools) == 0 &&
            same_pool(narrowest, &block->pool_scope, &request->pool_scope))
            load = saturated_sum(load, block->size);
    }
    return load > room;
}
