/* Experiments on twins of an allocator, which tell whether a NULL from it proves anything. */
#ifndef HARNESS_JOB_TWIN_H
#define HARNESS_JOB_TWIN_H

#include "harness/omp/request.h"
#include "harness/omp/traits.h"

#define ROOMY_POOL (16 * MIB)

/* A twin has this space and these traits, but null_fb and a pool of its own size. */
struct original {
    const struct omp_api *api;
    enum constant space;
    const struct omp_traits *traits;
};

/* A pool of 0 means none. Returns the null handle if it is refused. */
uintptr_t twin_create(struct original original, size_t pool);

/* Whether a new twin serves the request. */
bool twin_serves(struct original original, size_t pool, struct omp_request request);

/* A reserve is room that use takes from a pool once. A flaw is a loss that grows, or takes most. */
bool twin_keeps_a_reserve(struct original original);

/* Whether a new pool refuses a size although it serves a larger one. */
bool twin_favours_large_blocks(struct original original);

enum room {
    ROOM_PROMISED,
    ROOM_TOO_SMALL,    /* Not even a new pool serves the request, which a twin without one does. */
    ROOM_RESERVED,     /* Such pools keep a reserve. */
    ROOM_NOT_AT_ISSUE, /* No twin serves it, with a pool or without. */
};

/* What an empty pool of that size owes the request. */
enum room twin_room_for(struct original original, size_t pool, struct omp_request request);

#endif
