/* What happens to the pages of a range of our own addresses. Hold the record's lock. */
#ifndef HARNESS_SHIM_CAPACITY_RANGES_H
#define HARNESS_SHIM_CAPACITY_RANGES_H

#include "harness/shim/capacity/capacity.h"
#include "harness/shim/capacity/page_scan.h"

typedef void page_action(struct page_scan *scan, struct chunk *chunk, struct page *page,
                         const struct hbw_request *request);

/* These two need the request. */
page_action page_add_block;
page_action page_bind;

/* These take NULL. */
page_action page_remove_block;
page_action page_unmap;
page_action page_discard;
page_action page_move_in;

void range_apply(struct page_scan *scan, struct range range, page_action *act,
                 const struct hbw_request *request);

/* Finds which of its pages have been touched. */
void range_look(struct page_scan *scan, struct range range);

#endif
