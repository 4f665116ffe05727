#include "harness/shared/record/holders.h"

#include "harness/shared/record/placing.h"

#include <errno.h>
#include <signal.h>

void holder_join(const struct holder *holder)
{
    if (holder->process->is_holder)
        return;
    holder->process->is_holder = true;
    holder->process->next_holder = holder->record->holders;
    holder->record->holders = record_ref_of(holder->record, holder->process);
    holder->record->holder_count++;
}

void holder_retire(const struct holder *holder)
{
    struct record *record = holder->record;
    struct record_process *process = holder->process;

    process->ended = true;
    if (record->findings.changed) /* The level before the drop belongs in the timeline too. */
        account_sample(record);
    RECORD_EACH (struct chunk, chunk, record, process->chunks, next) {
        for (struct page *page = chunk->pages; page < chunk->pages + CHUNK_PAGES; page++) {
            if (page->state > PAGE_UNTOUCHED)
                page_drop(holder, page);
        }
    }
    chunks_release(holder);
    if (!process->is_holder)
        return;
    account_add_fallen_back(holder, -(int64_t)process->fallen_back);
    account_add_promised(holder, -(int64_t)process->promised);
    if (record_unlink(record, &record->holders, process, &process->next_holder))
        record->holder_count--;
    process->is_holder = false;
}

static uint64_t untouched_pages_of_blocks(const struct holder *holder)
{
    uint64_t count = 0;

    RECORD_EACH (const struct chunk, chunk, holder->record, holder->process->chunks, next) {
        for (size_t i = 0; i < CHUNK_PAGES; i++)
            count += chunk->pages[i].state == PAGE_UNTOUCHED && chunk->pages[i].blocks > 0;
    }
    return count;
}

/* One that crashed has had its last look, and one that only inherited blocks has none to lose. */
void holder_write_off(const struct holder *holder)
{
    struct record_process *process = holder->process;

    if (process->signal == 0 && process->reached_hbw)
        process->uncounted_pages = untouched_pages_of_blocks(holder);
    holder->record->cut_short |= process->uncounted_pages > 0;
    holder_retire(holder);
}

bool holder_awaits_huge_page(const struct holder *holder)
{
    RECORD_EACH (const struct chunk, chunk, holder->record, holder->process->chunks, next) {
        for (size_t i = 0; i < CHUNK_PAGES; i++) {
            if (chunk->pages[i].state == PAGE_UNTOUCHED && (chunk->pages[i].flags & PAGE_HUGE) != 0)
                return true;
        }
    }
    return false;
}

bool holder_has_gone(const struct record_process *process)
{
    struct process_stats stats;

    errno = 0;
    if (!kernel_process_stats(process->pid, &stats))
        return errno != EMFILE && errno != ENFILE;
    return stats.started != process->started || (process->is_forked && !stats.is_forked);
}

bool holder_has_relatives(const struct holder *holder)
{
    if (holder->process->family == 0)
        return false;
    RECORD_EACH (const struct record_process, other, holder->record, holder->record->processes,
                 next) {
        if (other != holder->process && other->family == holder->process->family && !other->ended &&
            !holder_has_gone(other))
            return true;
    }
    return false;
}

void holders_bury(struct record *record, const struct record_process *except)
{
    for (record_ref next = record->holders; next != 0;) {
        const struct holder holder = { record, record_at(record, next) };

        next = holder.process->next_holder;
        /* What a real kernel killed is left for the command, which finds out why. */
        if (holder.process != except && !holder_is_real(&holder) && holder_has_gone(holder.process))
            holder_write_off(&holder);
    }
}

static void copy_chunk(const struct holder *own, struct chunk *chunk, const struct holder *child)
{
    struct page *page = chunk->pages;

    for (struct page_walk walk = page_walk_adding(child, chunk_range(chunk)); page_walk_next(&walk);
         page++) {
        if (page->state == PAGE_PLACED)
            frame_make(own, page);

        struct page_frame *frame = frame_of(own->record, page);
        *walk.page = *page;
        if (frame != NULL)
            frame_add_user(own->record, frame);
        else if (page->state == PAGE_PLACED)
            walk.page->state = PAGE_UNTOUCHED;
        chunk_watch(child, walk.chunk);
    }
    chunk_watch(own, chunk);
}

void holder_copy_to_child(const struct holder *own, struct record_process *child)
{
    if (own->process->family == 0)
        own->process->family = record_ref_of(own->record, own->process);
    child->family = own->process->family;
    child->is_followed_whole = own->process->is_followed_whole;
    own->process->copies_owed = 0;
    own->process->frontier = 0;
    RECORD_EACH (struct chunk, chunk, own->record, own->process->chunks, next)
        copy_chunk(own, chunk, &(struct holder){ own->record, child });
}

/* Under --gdb, the first to run out is only stopped. The command does the rest. */
static void stop_for_debugger(struct record *record, struct due_signal *signal)
{
    const struct record_process *process = record_at(record, record->exhaustion.process);
    struct record_run *run = record_at(record, process->run);

    if (run->debugger == 0)
        return;
    *signal = (struct due_signal){ process->pid, SIGSTOP };
    run->has_stopped = true;
}

void signal_send(struct due_signal signal)
{
    if (signal.process != 0)
        kill(signal.process, signal.number);
}

struct due_signal findings_settle(struct record *record)
{
    struct record_process *victim = record_at(record, record->findings.victim);
    struct due_signal signal = { 0 };

    if (record->findings.changed || record->findings.unserved > 0)
        account_sample(record);
    record->findings.unserved = 0;
    if (victim != NULL) {
        record->cut_short = true;
        victim->signal = record->findings.signal;
        holder_retire(&(struct holder){ record, victim });
        account_sample(record);
        signal = (struct due_signal){ victim->pid, victim->signal };
    }
    if (record->findings.ran_out)
        stop_for_debugger(record, &signal);
    record->findings = (struct findings){ 0 };
    return signal;
}
