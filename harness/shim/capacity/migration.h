/* Finding and moving pages, as policy_calls.h describes for the other calls. */
#ifndef HARNESS_SHIM_CAPACITY_MIGRATION_H
#define HARNESS_SHIM_CAPACITY_MIGRATION_H

#include "harness/shim/capacity/policy_calls.h"

struct page_list {
    size_t count;
    void *const *pages;
    const int *targets; /* NULL only asks where they are. */
    int *statuses;
};

long model_move_pages(pid_t pid, struct page_list list, unsigned flags);
long model_migrate_pages(pid_t pid, struct user_mask from, struct user_mask to);

/* After a real kernel has moved pages of a process, perhaps only those listed. */
void migration_catch_up(pid_t pid, const struct page_list *list);

/* 0, or the error for these flags of MPOL_MF_MOVE's kind. */
long migration_check_flags(unsigned flags);

/* Tells one call which pages it meets, and which of them it may move. */
struct mover {
    const struct holder *holder;
    bool moves_all;
    struct residency residency;
    uintptr_t start; /* Of the chunk that was read last. */
    enum presence presences[CHUNK_PAGES];
};

struct mover mover_start(const struct holder *holder, unsigned flags);
void mover_end(const struct mover *mover);
#define AUTO_MOVER __attribute__((cleanup(mover_end)))

/* NODES_MAX if the page is nowhere, or is of shared memory and not touched through this mapping. */
unsigned mover_node_of(struct mover *mover, struct page *page, uintptr_t address);

/* A page that is mapped elsewhere too takes MPOL_MF_MOVE_ALL. */
bool mover_may_move(struct mover *mover, struct page *page, uintptr_t address);

/* For a page of this process. Negative if it is nowhere yet. */
int migration_node_of(uintptr_t address);

#endif
