/* How one allocator's attempt at a request ended. */
#ifndef ALLOCATOR_OUTCOME_H
#define ALLOCATOR_OUTCOME_H

enum outcome {
    OUTCOME_OK,
    OUTCOME_POOL_FULL,
    OUTCOME_NO_MEMORY,
    OUTCOME_NO_SUCH_MEMORY,
    OUTCOME_SPILLED,
    OUTCOME_NOT_LOCKED,
    OUTCOME_NOT_PARTITIONED,
};

#endif
