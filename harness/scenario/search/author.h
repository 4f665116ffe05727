/* A scenario in the making. Steps are proposed at random, and kept if legality lets them pass. */
#ifndef HARNESS_SCENARIO_SEARCH_AUTHOR_H
#define HARNESS_SCENARIO_SEARCH_AUTHOR_H

#include "harness/scenario/legality.h"
#include "harness/scenario/search/choices.h"

enum { BLOCKS_USED = 48 };

struct author {
    struct dice dice;
    struct scenario scenario;
    struct legality legality;
    struct recipe recipes[ALLOCATOR_SLOTS];
    unsigned allocator_limit;
    unsigned focus; /* The allocator that most requests go to. */
    unsigned thread_count;
    size_t bytes[BLOCKS_USED + 1];
};

bool author_propose(struct author *author, struct step step);
unsigned author_pick_allocator(struct author *author);
unsigned author_pick_thread(struct author *author);

void author_allocate(struct author *author);
void author_resize(struct author *author);
void author_release(struct author *author);
void author_release_all(struct author *author);

/* Equal blocks, until they are more than a pool holds. */
void author_fill(struct author *author);

/*
 * Asks an empty pool for sizes near its limit. Done early, this shows the model what fits; done
 * late, with a little less, it shows whether room was lost.
 */
void author_probe(struct author *author, unsigned slot, bool late);

#endif
