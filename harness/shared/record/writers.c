#include "harness/shared/record/writers.h"

#include "harness/shared/record/kernel.h"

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
                                      .allowed = model->allowed };
    holder->process->threads = record_ref_of(record, thread);
    return thread;
}

/* The last one stays, since an image after exec may still have to inherit from it. */
void writer_remove(const struct holder *holder, struct record_thread *thread)
{
    struct record *record = holder->record;
    const record_ref ref = record_ref_of(record, thread);
    record_ref *link = &holder->process->threads;

    if (*link == ref && thread->next == 0)
        return;
    while (*link != 0 && *link != ref)
        link = &((struct record_thread *)record_at(record, *link))->next;
    if (*link == 0)
        return;
    *link = thread->next;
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

void writer_start_afresh(const struct holder *holder, struct record_thread *thread)
{
    if (holder->process->threads_differ)
        thread->faults_seen = kernel_thread_faults(holder->process->pid, thread->id);
    thread->writes = thread->new_writes = 0;
}

static void start_counting(const struct holder *holder)
{
    RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next)
        writer_start_afresh(holder, thread);
}

void writers_expect_change(const struct holder *holder)
{
    const struct record_thread *first = record_at(holder->record, holder->process->threads);

    if (holder->process->threads_differ || first->next == 0)
        return;
    holder->process->threads_differ = true;
    start_counting(holder);
}

void writers_compare(const struct holder *holder)
{
    struct record_process *process = holder->process;
    const struct record_thread *first = record_at(holder->record, process->threads);
    const bool differed = process->threads_differ;

    process->threads_differ = false;
    RECORD_EACH (const struct record_thread, thread, holder->record, process->threads, next)
        process->threads_differ |= thread->policy != first->policy || thread->home != first->home;
    if (!differed && process->threads_differ)
        start_counting(holder);
}

void writers_count_faults(const struct holder *holder)
{
    if (!holder->process->threads_differ)
        return;
    RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next) {
        const uint64_t faults = kernel_thread_faults(holder->process->pid, thread->id);
        /* The page of a fault during one search is found by the next, or never. */
        const uint64_t left =
            thread->writes < thread->new_writes ? thread->writes : thread->new_writes;

        thread->new_writes = faults > thread->faults_seen ? faults - thread->faults_seen : 0;
        thread->writes = left + thread->new_writes;
        thread->faults_seen += thread->new_writes;
    }
}

struct record_thread *writer_next(const struct holder *holder, struct record_thread *latest)
{
    struct record_thread *next =
        latest != NULL ? latest : record_at(holder->record, holder->process->threads);

    if (!holder->process->threads_differ)
        return next;
    if (latest == NULL || latest->writes == 0) {
        RECORD_EACH (struct record_thread, thread, holder->record, holder->process->threads, next) {
            if (thread->writes > next->writes)
                next = thread;
        }
    }
    next->writes -= next->writes > 0;
    return next;
}
