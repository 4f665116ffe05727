#include "harness/shared/record/audit.h"

#include "harness/shared/record/holders.h"

enum { PAGES_AT_A_TIME = 32 };

static bool is_counted_on(const struct record *record, struct page *page, unsigned node)
{
    return page->blocks == 0 && (page->state == PAGE_PLACED || page->state == PAGE_FORKED) &&
           page_contents(record, page)->node == node;
}

/* Returns whether it gave any page back. */
static bool audit_chunk(const struct holder *holder, const struct residency *residency,
                        struct chunk *chunk, unsigned node)
{
    static enum presence presences[CHUNK_PAGES]; /* Under the lock, and off the program's stack. */
    size_t count = 0;

    if (!residency_read(residency, chunk->start, CHUNK_PAGES, presences))
        return false;
    for (size_t i = 0; i < CHUNK_PAGES && count < PAGES_AT_A_TIME; i++) {
        struct page *page = &chunk->pages[i];
        const bool reads_zeros = presences[i] == INHERITED && page->state == PAGE_PLACED;

        if ((presences[i] == ABSENT || reads_zeros) && is_counted_on(holder->record, page, node)) {
            page_drop(holder, page);
            page->flags &= (uint8_t)~PAGE_FOUND;
            chunk_watch(holder, chunk);
            count++;
        }
    }
    return count > 0;
}

static bool audit_process(const struct holder *holder, struct audit *audit)
{
    const struct residency residency = residency_open(holder->process->pid);
    struct chunk *chunk =
        record_at(holder->record, audit->chunk != 0 ? audit->chunk : holder->process->chunks);

    while (chunk != NULL &&
           (chunk->is_quiet || !audit_chunk(holder, &residency, chunk, audit->node)))
        chunk = record_at(holder->record, chunk->next);
    residency_close(&residency);
    audit->chunk = record_ref_of(holder->record, chunk);
    return chunk != NULL;
}

/* It goes on where it last found something. */
static bool audit_node(struct record *record, struct audit *audit, unsigned node)
{
    const struct record_process *last = record_at(record, audit->process);

    if (last == NULL || last->ended || audit->node != node) {
        audit->node = (uint8_t)node;
        audit->process = record->holders;
        audit->chunk = 0;
    }
    RECORD_EACH (struct record_process, process, record, audit->process, next_holder) {
        audit->process = record_ref_of(record, process);
        if (audit_process(&(struct holder){ record, process }, audit))
            return true;
    }
    audit->finished |= node_bit(node);
    return false;
}

bool audit_nodes(const struct holder *holder, node_mask nodes)
{
    struct record *record = holder->record;
    struct audit *audit = &record->findings.audit;

    if (!audit->has_begun) {
        audit->has_begun = true;
        holders_bury(record, holder->process);
        return true;
    }
    EACH_NODE (node, nodes & record->shape.hbw & ~audit->finished) {
        if (audit_node(record, audit, node))
            return true;
    }
    return false;
}

void audit_for_write(const struct holder *holder, struct page *page, struct write write)
{
    const struct record *record = holder->record;

    while (!holder_is_real(holder) && record->findings.audit.finished != record->shape.hbw &&
           account_least_room(record) == 0) {
        const struct placement placement = page_placement(holder, page, write);

        if (placement.node != NODES_MAX || !(audit_nodes(holder, node_bit(placement.wanted)) ||
                                             audit_nodes(holder, record->shape.hbw)))
            return;
    }
}
