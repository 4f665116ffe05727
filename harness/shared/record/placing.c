#include "harness/shared/record/placing.h"

#include "harness/shared/record/policy.h"

#include <signal.h>
#include <stdio.h>

enum { LEAD_MAX = 64 };

bool holder_is_real(const struct holder *holder)
{
    const struct record_run *run = record_at(holder->record, holder->process->run);

    return run->is_real;
}

static struct holder payer_of(const struct holder *holder, const struct page *page)
{
    const struct page_frame *frame = frame_of(holder->record, page);

    return frame != NULL
               ? (struct holder){ holder->record, record_at(holder->record, frame->payer) }
               : *holder;
}

/* Adds so many pages like this one to the accounts, if it is placed. A negative number removes. */
static void count(const struct holder *holder, struct page *page, int64_t pages)
{
    const struct page *contents = page_contents(holder->record, page);
    const struct holder payer = payer_of(holder, page);

    if (contents->state == PAGE_PLACED)
        account_add(&payer, record_at(holder->record, contents->site),
                    &(struct placement){ .node = contents->node, .wanted = contents->wanted },
                    pages * (int64_t)kernel_page_size());
}

struct placement page_placement(const struct holder *holder, struct page *page, struct write write)
{
    const struct record *record = holder->record;
    const uint16_t of_range = *page_policy(record, page);

    return policy_place(
        record, (struct demand){
                    .policy = &record->policies[of_range != 0 ? of_range : write.thread->policy],
                    .home = write.thread->home,
                    .address = write.address,
                    .is_huge = (page->flags & PAGE_HUGE) != 0 });
}

/* One victim at a time: what it gives back may be enough for the others. */
static void refuse(const struct holder *holder, const struct placement *placement,
                   const struct record_site *blamed)
{
    struct findings *findings = &holder->record->findings;
    const bool is_bus_error = placement->outcome == OUTCOME_SIGBUS;

    account_add_unserved(holder->record, placement->wanted, kernel_page_size());
    holder->process->faults_seen = 0;
    if (findings->victim != 0)
        return;
    findings->victim = record_ref_of(holder->record, holder->process);
    findings->signal = is_bus_error ? SIGBUS : SIGKILL;
    account_note_exhaustion(holder, is_bus_error ? OUTCOME_SIGBUS : OUTCOME_SIGKILL,
                            placement->wanted, blamed);
}

/* A few stray pages do not take the blame from the block that is being filled. */
static void vote_for_latest(struct record_process *process, record_ref site)
{
    if (process->latest_lead == 0)
        process->latest_site = site;
    if (process->latest_site != site)
        process->latest_lead--;
    else if (process->latest_lead < LEAD_MAX)
        process->latest_lead++;
}

record_ref site_just_filled(const struct holder *holder)
{
    enum { PAGES_SINCE = 4 };

    return holder->process->latest_lead >= LEAD_MAX - PAGES_SINCE ? holder->process->latest_site
                                                                  : 0;
}

void page_place(const struct holder *holder, struct page *page, struct write write)
{
    struct record *record = holder->record;
    struct page *contents = page_contents(record, page);
    struct page_frame *frame = frame_of(record, page);
    struct record_site *site = record_at(record, contents->site);
    const struct record_site *blamed = write.blamed != 0 ? record_at(record, write.blamed) : site;
    struct placement placement = page_placement(holder, page, write);

    /* The look has asked the real kernel, which lets a dying process have a page anywhere. */
    if (holder_is_real(holder)) {
        placement.node = page->node;
        if (placement.outcome == OUTCOME_SIGKILL && !node_is_hbw(record, page->node))
            placement.wanted = page->node;
    }

    const bool wants_hbw = node_is_hbw(record, placement.wanted);
    if (wants_hbw) {
        if (!holder->process->reached_hbw)
            holder->process->reached_hbw = true;
        if (!write.is_old)
            vote_for_latest(holder->process, contents->site);
    }
    if (placement.node == NODES_MAX) {
        refuse(holder, &placement, blamed);
        return;
    }
    if (wants_hbw && !node_is_hbw(record, placement.node)) {
        account_note_exhaustion(holder, OUTCOME_SPILL, placement.wanted, blamed);
        if (site != NULL)
            site->spilled_bytes += kernel_page_size();
    }
    if (frame != NULL)
        frame->payer = record_ref_of(record, holder->process);
    contents->state = PAGE_PLACED;
    contents->node = placement.node;
    contents->wanted = placement.wanted;
    account_add(holder, site, &placement, (int64_t)kernel_page_size());
}

void page_inherit(const struct holder *holder, struct page *page)
{
    const struct record_thread *thread = record_at(holder->record, holder->process->threads);
    const struct shape *shape = &holder->record->shape;

    page->state = PAGE_PLACED;
    page->flags |= PAGE_INHERITED;
    page->node = page->wanted = (uint8_t)node_nearest(shape, thread->home, nodes_allowed(shape));
    count(holder, page, 1);
}

/* Shared memory keeps all its pages for as long as any of them is mapped. */
static void leave_object(const struct holder *holder, struct page_frame *object)
{
    if (--object->users > 0)
        return;
    for (record_ref next = object->next_of_object; next != 0;) {
        struct page_frame *frame = record_at(holder->record, next);

        count(holder, &(struct page){ .frame = next, .state = PAGE_COMMON }, -1);
        next = frame->next_of_object;
        frame_discard(holder->record, frame);
    }
    frame_discard(holder->record, object);
}

void page_drop(const struct holder *holder, struct page *page)
{
    struct page_frame *frame = frame_of(holder->record, page);
    const record_ref site = page_contents(holder->record, page)->site;

    if (page->state == PAGE_COMMON) {
        leave_object(holder, record_at(holder->record, frame->object));
    } else if (frame == NULL || --frame->users == 0) {
        count(holder, page, -1);
        if (frame != NULL)
            frame_discard(holder->record, frame);
    }
    page->site = site;
    page->state = PAGE_UNTOUCHED;
    page->flags &= (uint8_t)~PAGE_INHERITED;
}

void page_drop_for_all(const struct holder *holder, struct page *page)
{
    count(holder, page, -1);
    page_contents(holder->record, page)->state = PAGE_UNTOUCHED;
}

void page_adopt(const struct holder *holder, struct page *page)
{
    struct page_frame *frame = frame_of(holder->record, page);

    if (page->state != PAGE_FORKED || frame->users > 1)
        return;

    const bool changes_payer = payer_of(holder, page).process != holder->process;
    if (changes_payer)
        count(holder, page, -1);
    page->site = frame->page.site;
    page->node = frame->page.node;
    page->wanted = frame->page.wanted;
    page->state = PAGE_PLACED;
    frame_discard(holder->record, frame);
    if (changes_payer)
        count(holder, page, 1);
}

void page_label(const struct holder *holder, struct page *page, record_ref site)
{
    page_adopt(holder, page);

    struct page *contents = page_contents(holder->record, page);
    if (contents->site == site || page->state == PAGE_FORKED)
        return;
    count(holder, page, -1);
    contents->site = site;
    count(holder, page, 1);
}

/* Takes the walk to the last of the pages that are placed like its own, and counts them. */
static int64_t walk_over_run(struct page_walk *walk)
{
    const struct page *first = walk->page;
    const struct page *end = walk->chunk->pages + CHUNK_PAGES;

    for (const struct page *page = first + 1; page < end && walk->next < walk->end; page++) {
        if (page->state != PAGE_PLACED || page->site != first->site || page->node != first->node ||
            page->wanted != first->wanted)
            break;
        page_walk_next(walk);
    }
    return walk->page - first + 1;
}

void pages_label(const struct holder *holder, struct range range, record_ref site)
{
    for (struct page_walk walk = page_walk(holder, range); page_walk_next(&walk);) {
        struct page *first = walk.page;

        if (first->state == PAGE_PLACED && first->site != site) {
            const int64_t run = walk_over_run(&walk);

            count(holder, first, -run);
            for (int64_t i = 0; i < run; i++)
                first[i].site = site;
            count(holder, first, run);
        } else if (first->state != PAGE_UNKNOWN) {
            page_label(holder, first, site);
        }
    }
}

void pages_forget(const struct holder *holder, struct range range)
{
    for (struct page_walk walk = page_walk(holder, range); page_walk_next(&walk);) {
        struct page *first = walk.page;

        if (first->state == PAGE_PLACED)
            count(holder, first, -walk_over_run(&walk));
        else if (first->state != PAGE_UNKNOWN)
            page_drop(holder, first);
        for (struct page *page = first; page <= walk.page; page++)
            *page = (struct page){ 0 };
        walk.chunk->is_all_known = false;
    }
}

bool page_move(const struct holder *holder, struct page *page, unsigned node)
{
    struct record *record = holder->record;
    struct page *contents = page_contents(record, page);
    const struct holder payer = payer_of(holder, page);
    const struct placement placement = { (uint8_t)node, (uint8_t)node, 1, OUTCOME_SPILL };

    if (contents->node == node || contents->state != PAGE_PLACED)
        return true;
    if (node_is_hbw(record, node) && !holder_is_real(holder) &&
        account_room(record, node_bit(node)) == 0)
        return false;
    count(holder, page, -1);
    contents->node = contents->wanted = (uint8_t)node;
    account_add(&payer, record_at(record, contents->site), &placement, (int64_t)kernel_page_size());
    if (node_is_hbw(record, node))
        holder->process->reached_hbw = true;
    return true;
}

record_ref area_site(const struct holder *holder, enum area area)
{
    static const char *const names[AREA_COUNT] = {
        [AREA_STATIC] = "static data",     [AREA_STACK] = "stack",          [AREA_HEAP] = "heap",
        [AREA_MAPPING] = "other mappings", [AREA_SHARED] = "shared memory",
    };
    struct record *record = holder->record;
    record_ref *known = &holder->process->areas[area];
    struct record_site *site = *known == 0 ? record_allocate(record, sizeof(*site)) : NULL;

    if (site != NULL) {
        site->id = SITE_ID_LIMIT - area;
        site->process = record_ref_of(record, holder->process);
        snprintf(site->routine, sizeof(site->routine), "%s", names[area]);
        site->next = record->sites;
        record->sites = *known = record_ref_of(record, site);
    }
    return *known;
}
