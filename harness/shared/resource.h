/* What a machine may refuse a job. A verdict must not rest on such a refusal. */
#ifndef HARNESS_SHARED_RESOURCE_H
#define HARNESS_SHARED_RESOURCE_H

/* If a job met several, the first is named: the later ones often follow from it. */
enum resource {
    RESOURCE_NONE,
    RESOURCE_JOB_MEMORY, /* Our own cap on what a job keeps resident. */
    RESOURCE_MEMORY,     /* The machine's or a cgroup's, for lack of which the kernel kills. */
    RESOURCE_ADDRESS_SPACE,
    RESOURCE_LOCKED_MEMORY,
    RESOURCE_PROCESSES,
    RESOURCE_FILES,
    RESOURCE_FILE_SIZE,
    RESOURCE_PROCESSOR_TIME,
    RESOURCE_SHARED_MEMORY, /* Room in /dev/shm. */
    RESOURCE_STACK,
    RESOURCE_COUNT
};

#endif
