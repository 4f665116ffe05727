#include "harness/shim/tracer/misuses.h"

#include "harness/shim/tracer/session.h"
#include "harness/shim/tracer/stack.h"

/* Each takes an unwinding, and a program may have millions. */
enum { MISUSES_NOTED = 64 };

void misuses_note(const struct misuse *misuse)
{
    static _Atomic uint64_t count;
    struct named_stack released;
    struct named_stack obtained;
    struct backtrace backtrace;

    if (session.process == NULL || ++count > MISUSES_NOTED)
        return;
    backtrace_take(&backtrace, misuse->released_by);
    backtrace_name(&backtrace, &released);
    backtrace = backtrace_of_caller(misuse->obtained_by);
    backtrace_name(&backtrace, &obtained);

    record_lock(session.record);
    struct record_misuse *entry = record_allocate(session.record, sizeof(*entry));
    if (entry != NULL) {
        *entry = (struct record_misuse){ session.process->misuses, misuse->kind, released.stack,
                                         obtained.stack };
        session.process->misuses = record_ref_of(session.record, entry);
    }
    record_unlock(session.record);
}
