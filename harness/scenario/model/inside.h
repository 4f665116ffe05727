/* What the parts of the model share. */
#ifndef HARNESS_SCENARIO_MODEL_INSIDE_H
#define HARNESS_SCENARIO_MODEL_INSIDE_H

#include "harness/scenario/model/model.h"

#include <sys/param.h>

/* C lets malloc align smaller blocks less. */
#define FULLY_ALIGNED_SIZE ((size_t)32)

static inline size_t saturated_sum(size_t one, size_t other)
{
    return one > SIZE_MAX - other ? SIZE_MAX : one + other;
}

static inline bool resizes(const struct model_request *request)
{
    return request->old.address != 0;
}

static inline bool keeps_allocator(const struct model_request *request)
{
    return resizes(request) && request->step->allocator == SLOT_NULL;
}

/* live_blocks.c */

/* Lets the name stand for a block that overlaps no other; or for none, if its address is 0. */
void live_blocks_add(struct model *model, unsigned slot, const struct model_block *block);
struct model_block live_blocks_remove(struct model *model, unsigned slot);

/* A live block that shares a byte with that range, or NULL. */
const struct model_block *live_blocks_overlap(const struct model *model, uintptr_t address,
                                              size_t size);

/* Whether the request and the blocks that are certainly in these pools are more than they hold. */
bool overdraws(const struct model *model, const struct model_request *request, slot_set pools);

/* forecast.c */

/* Remembers that a request was served, if it is certain by which allocator. */
void known_fit_learn(struct model *model, const struct model_request *request, slot_set servers);

#endif
