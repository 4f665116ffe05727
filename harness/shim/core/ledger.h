/*
 * Every live block of the process, observed or not, by source and address. Thread-safe and
 * fork-safe. It takes its own memory straight from the kernel, and holds no pointer that a leak
 * checker would follow.
 */
#ifndef HARNESS_SHIM_CORE_LEDGER_H
#define HARNESS_SHIM_CORE_LEDGER_H

#include "harness/shared/block.h"

/* Replaces any entry of that source and address. Here new is malloc, and libnuma is mmap. */
void ledger_add(const struct allocation *block);

bool ledger_find(enum source source, uintptr_t address, struct allocation *block);

/* Finds and removes. */
bool ledger_take(enum source source, uintptr_t address, struct allocation *block);

/* The block that was last taken at this address, if it is still remembered. */
bool ledger_recall(enum source source, uintptr_t address, struct allocation *block);

typedef void block_visitor(const struct allocation *block, void *context);

/* A visit holds no lock. Blocks that come or go meanwhile may be visited or not. */
void ledger_each(block_visitor *visit, void *context);

/* The same, for the blocks from mmap and libnuma alone. */
void ledger_each_mapping(block_visitor *visit, void *context);

/* Of the observed blocks. */
struct holdings ledger_holdings(enum source source);

/* For want of memory. */
bool ledger_has_lost_entries(void);

/* If entries were lost, or blocks are older than the ledger, an unknown pointer proves nothing. */
bool ledger_is_complete(void);
void ledger_note_older_blocks(void);

#endif
