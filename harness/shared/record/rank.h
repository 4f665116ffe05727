/* What a launcher's variables say about this process. Nothing here allocates. */
#ifndef HARNESS_SHARED_RECORD_RANK_H
#define HARNESS_SHARED_RECORD_RANK_H

/* The rank that a launcher gave it, or -1. A batch script or an interactive shell has none. */
int rank_from_environment(void);

/* How many ranks that launcher says there are, or -1. */
int rank_count_from_environment(void);

#endif
