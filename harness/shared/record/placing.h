/* What can happen to one page, with its effect on the accounts. Hold the record's lock. */
#ifndef HARNESS_SHARED_RECORD_PLACING_H
#define HARNESS_SHARED_RECORD_PLACING_H

#include "harness/shared/record/frames.h"

/* The first write to a page. */
struct write {
    const struct record_thread *thread;
    uintptr_t address;
    record_ref blamed; /* The site to name if HBW runs out here; 0 for the page's own. */
    bool is_old;       /* It came before pages that are placed already. */
};

bool holder_is_real(const struct holder *holder);

/* Where the write would put the page now. */
struct placement page_placement(const struct holder *holder, struct page *page, struct write write);

/* Places or spills an untouched page, or makes its process the victim. */
void page_place(const struct holder *holder, struct page *page, struct write write);

/* For an untouched page that proves to have been written before a fork, where no policy held. */
void page_inherit(const struct holder *holder, struct page *page);

/* Gives back its memory, or this process's part in it. It is then untouched. */
void page_drop(const struct holder *holder, struct page *page);

/* The same for a page of a shared mapping, which all its users lose. */
void page_drop_for_all(const struct holder *holder, struct page *page);

/* A forked page that no other process uses any more becomes this one's own. */
void page_adopt(const struct holder *holder, struct page *page);

void page_label(const struct holder *holder, struct page *page, record_ref site);

/* These take a row of like pages in one step, since a solver frees thousands at a time. */
void pages_label(const struct holder *holder, struct range range, record_ref site);
void pages_forget(const struct holder *holder, struct range range); /* They are unmapped. */

/* False if the node is full. One whose contents are not placed stays as it is. */
bool page_move(const struct holder *holder, struct page *page, unsigned node);

/* The site for a process's memory outside any block; 0 if the record is full. */
record_ref area_site(const struct holder *holder, enum area area);

/* The latest site, if many pages went to one site and hardly any elsewhere since. Or else 0. */
record_ref site_just_filled(const struct holder *holder);

#endif
