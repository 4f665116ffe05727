/* A scenario in the making. Steps are proposed at random, and kept if legality lets them pass. */
#ifndef HARNESS_SCENARIO_GENERATOR_BUILDER_H
#define HARNESS_SCENARIO_GENERATOR_BUILDER_H

#include "harness/scenario/generator/choices.h"
#include "harness/scenario/legality.h"

struct builder {
    struct generator generator;
    struct scenario scenario;
    struct legality legality;
    struct recipe recipes[ALLOCATOR_SLOTS];
    unsigned allocator_limit;
    unsigned focus; /* The allocator that most requests go to. */
    unsigned thread_count;
    size_t bytes[BLOCK_SLOTS];
};

bool builder_propose(struct builder *builder, struct scenario_step step);
unsigned builder_pick_allocator(struct builder *builder);
unsigned builder_pick_thread(struct builder *builder);

void builder_allocate(struct builder *builder);
void builder_resize(struct builder *builder);
void builder_release(struct builder *builder);
void builder_release_all(struct builder *builder);

/* Equal blocks, until they are more than a pool holds. */
void builder_fill(struct builder *builder);

/* Enough equal blocks to fill slabs and overflow caches. Most of them go, and as many come anew. */
void builder_crowd(struct builder *builder);

/*
 * Asks an empty pool for sizes near its limit. Done early, this shows the model what fits; done
 * late, with a little less, it shows whether room was lost.
 */
void builder_probe(struct builder *builder, unsigned slot, bool late);

#endif
