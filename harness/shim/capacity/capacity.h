/*
 * What the program's blocks mean to the model of the machine: whose each page is, and when memkind
 * has no more use for it.
 *
 * Any of these calls may notice a write that did not fit, and so may kill this process or another
 * that shares the machine. They are safe from any thread.
 */
#ifndef HARNESS_SHIM_CAPACITY_CAPACITY_H
#define HARNESS_SHIM_CAPACITY_CAPACITY_H

#include "harness/shared/record/pages.h"

/* Which HBW nodes a request is meant for. */
enum aim { AIM_BY_THREAD, AIM_NEAREST, AIM_ALL };

struct block_request {
    size_t size;
    struct record_site *site;
    enum aim aim;
    bool is_from_memkind;
    bool is_preference;
    bool is_huge;
    uint64_t promised; /* If it is one that could have been refused. */
};

/* Before a block is asked for. False means that the request must get NULL. */
bool capacity_admit(struct block_request *request);

/* After it was admitted, or without that. The address is 0 if no block came. */
void capacity_obtained(const struct block_request *request, uintptr_t address);

/* Before a block from memkind is freed: its pages are free at once. */
void capacity_release(struct range block);

/* Before any other is freed: its allocator keeps the pages until it unmaps them. */
void capacity_disown(struct range block);

/* Before a block is resized. */
void capacity_look_before_change(struct range block);

/* Names the followed pages of a range after a site, unless a block has given them a name. */
void capacity_name(struct range range, struct record_site *site);

/* Bytes that were wanted in HBW and are served by a fallback; negative when they are freed. */
void capacity_add_fallen_back(int64_t bytes);

/* A request for HBW ended in NULL. */
void capacity_note_refusal(size_t size);

/* How things stood before an OpenMP call. */
struct spill_mark {
    uint64_t spilled_bytes; /* Of its site. */
    bool was_exhausted;
};

struct spill_mark capacity_mark(const struct record_site *site);

/* The runtime gave back what spilled during the call, so the program met this outcome instead. */
void capacity_retract_spill(struct record_site *site, struct spill_mark mark,
                            enum exhaustion_outcome outcome);

/* Cheap: call it wherever the program passes by. */
void capacity_poll(void);

/* Whether a policy sends the page at that address to HBW first. */
bool capacity_aims_at_hbw(uintptr_t address);

/* Brings the use of the nodes up to date, for a program that asks about it. */
void capacity_look_at_all(void);

/* Counts every written page, since the process may be about to end. */
void capacity_look_thoroughly(void);

/* Takes a last look, and gives back this process's share. */
void capacity_finish(void);

/* Around fork. The child may be NULL, if the record had no room for it. */
void capacity_before_fork(struct record_process *child);
void capacity_after_fork(const struct record_process *child);
void capacity_after_failed_fork(struct record_process *child);
void capacity_in_child(struct record_process *child);

#endif
