/*
 * An HBW node of limited size, as this process meets it.
 *
 * Memory counts from its first touch, which is noticed at the next of these calls. So any of them
 * may kill this process, or another that shares the node. They are safe from any thread.
 */
#ifndef HARNESS_SHIM_CAPACITY_CAPACITY_H
#define HARNESS_SHIM_CAPACITY_CAPACITY_H

#include "harness/shared/record/pages.h"

struct range {
    uintptr_t start;
    size_t size;
};

struct hbw_request {
    size_t size;
    enum policy policy;
    struct record_site *site;
    uint64_t promised;
};

/* Before a block is asked of an HBW kind. False means that the request must get NULL. */
bool capacity_admit(struct hbw_request *request);

/* After it was admitted. The address is 0 if no block came. */
void capacity_obtained(const struct hbw_request *request, uintptr_t address);

/* Before the block is freed. */
void capacity_release(struct range block);

/* Before the block is resized. */
void capacity_look_before_change(struct range block);

/* For memory that is tied to the node by mbind, and leaves by munmap or MADV_DONTNEED. */
void capacity_bind(struct range range, enum policy policy, struct record_site *site);
void capacity_unmap(struct range range);
void capacity_discard(struct range range);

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

/* Brings the pages of a range up to date, for capacity_page. */
void capacity_inspect(struct range range);

/* False if the address is in no HBW block. */
bool capacity_page(uintptr_t address, struct page *page);

/* Moves a page that had spilled, if there is room now. True if the page is in HBW then. */
bool capacity_move_in(uintptr_t address);

/* Counts every touched page, since the process may be about to end. */
void capacity_look_thoroughly(void);

/* Takes a last look, and gives back this process's share. */
void capacity_finish(void);

/* Around fork. The child may be NULL, if the record had no room for it. */
void capacity_before_fork(struct record_process *child);
void capacity_in_child(struct record_process *child);

#endif
