#include "harness/shared/record/writers.h"

#include "harness/shared/record/kernel.h"
#include "harness/shared/thread_id.h"

#include <string.h>

struct record_thread *writer_add(const struct holder *holder, const struct record_thread *model)
{
    struct record *record = holder->record;
    struct record_thread *thread = record_at(record, record->spare_threads);

    if (thread != NULL)
        record->spare_threads = thread->next;
    else
        thread = record_allocate(record, sizeof(*thread));
    if (thread == NULL)
        return NULL;
    *thread = (struct record_thread){ .next = holder->process->threads,
                                      .policy = model->policy,
                                      .processor = model->processor,
                                      .home = model->home,
                                      .has_changed = model->has_changed,
                                      .allowed = model->allowed };
    holder->process->threads = record_ref_of(record, thread);
    return thread;
}

/* The last one stays, since an image after exec may still have to inherit from it. */
void writer_remove(const struct holder *holder, struct record_thread *thread)
{
    struct record *record = holder->record;
    const record_ref ref = record_ref_of(record, thread);
    const bool is_last = holder->process->threads == ref && thread->next == 0;

    if (is_last || !record_unlink(record, &holder->process->threads, thread, &thread->next))
        return;
    thread->next = record->spare_threads;
    record->spare_threads = ref;
    if (holder->process->threads_differ)
        writers_compare(holder);
}

struct record_thread *writer_find(const struct holder *holder, pid_t id)
{
    RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next) {
        if (thread->id == id)
            return thread;
    }
    return NULL;
}

static uint64_t count_new_faults(const struct holder *holder, struct record_thread *thread)
{
    const uint64_t faults = kernel_thread_faults(holder->process->pid, thread->id);
    const uint64_t count = faults > thread->faults_seen ? faults - thread->faults_seen : 0;

    thread->faults_seen += count;
    return count;
}

/* The faults of the thread that searches are the model's own. */
static void count_faults_in_search(const struct holder *holder)
{
    const pid_t searcher = kernel_thread_id();

    RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next) {
        const uint64_t count = count_new_faults(holder, thread);

        thread->credits[CREDIT_IN_SEARCH] += thread->id != searcher ? count : 0;
    }
}

void writers_compare(const struct holder *holder)
{
    struct record_process *process = holder->process;
    const struct record_thread *first = record_at(holder->record, process->threads);
    const bool differed = process->threads_differ;

    process->threads_differ = false;
    RECORD_EACH (const struct record_thread, thread, holder->record, process->threads, next)
        process->threads_differ |= thread->policy != first->policy || thread->home != first->home;
    RECORD_EACH (struct record_thread, thread, holder->record, process->threads, next) {
        thread->has_changed &= process->threads_differ;
        if (!differed && process->threads_differ) {
            count_new_faults(holder, thread);
            memset(thread->credits, 0, sizeof(thread->credits));
        }
    }
}

void writers_before_search(const struct holder *holder)
{
    if (!holder->process->threads_differ)
        return;
    RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next) {
        thread->credits[CREDIT_BEFORE_SEARCH] = count_new_faults(holder, thread);
        thread->credits[CREDIT_IN_LAST_SEARCH] = thread->credits[CREDIT_IN_SEARCH];
        thread->credits[CREDIT_IN_SEARCH] = 0;
    }
}

void writers_after_placing(const struct holder *holder)
{
    struct record_thread *searcher =
        holder->process->threads_differ ? writer_find(holder, kernel_thread_id()) : NULL;

    if (searcher != NULL)
        count_new_faults(holder, searcher);
}

static void choose_richest(const struct holder *holder, struct writer_choice *choice)
{
    RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next) {
        if (thread->credits[choice->credit] > choice->thread->credits[choice->credit])
            choice->thread = thread;
    }
}

/* A page without a fault to account for it was written before faults were counted. */
static void choose_unchanged(const struct holder *holder, struct writer_choice *choice)
{
    RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next) {
        if (!thread->has_changed)
            choice->thread = thread;
    }
}

/* In turn, so that the threads' own few pages, such as stacks, are not all put down to one. */
void writer_choose_for(const struct holder *holder, struct writer_choice *choice, uint64_t pages)
{
    struct record_thread *thread = choice->thread;

    if (!holder->process->threads_differ || thread == NULL || choice->credit == CREDIT_COUNT)
        return;
    do
        thread =
            record_at(holder->record, thread->next != 0 ? thread->next : holder->process->threads);
    while (thread != choice->thread && thread->credits[choice->credit] < pages);
    choice->thread = thread;
}

const struct record_thread *writer_next(const struct holder *holder, struct writer_choice *choice)
{
    if (choice->thread == NULL)
        choice->thread = record_at(holder->record, holder->process->threads);
    while (holder->process->threads_differ && choice->credit < CREDIT_COUNT) {
        if (choice->thread->credits[choice->credit] == 0)
            choose_richest(holder, choice);
        if (choice->thread->credits[choice->credit] > 0) {
            choice->thread->credits[choice->credit]--;
            break;
        }
        if (++choice->credit == CREDIT_IN_SEARCH)
            count_faults_in_search(holder);
        else if (choice->credit == CREDIT_COUNT)
            choose_unchanged(holder, choice);
    }
    return choice->thread;
}
